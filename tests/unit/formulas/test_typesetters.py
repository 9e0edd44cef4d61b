"""Ways of setting formulas that are not TeX's."""

import pytest
from msgspec.structs import replace

import docparse
from docparse.model.geometry import as_boxes
from docparse.readers.pdf.codes import plain_character
from docparse.recover.fonts.known import mend_known_faults
from tests.unit.formulas.glyphs import as_display, glyph, latex_of, latex_on, page, run
from tests.unit.formulas.pages import inline, read_display, read_inline, typeset


def test_full_width_letters_stand_where_their_ink_does():
    content = page(
        glyph("E-BX", "ｆ", 0, baseline=102, ink=(-0.89, 0)),
        glyph("E-BX", "ｒ", 6, baseline=102, size=5.5, ink=(-0.55, -0.12)),
        glyph("E-BZ", "＝", 11, baseline=101, ink=(-0.6, -0.4), width=1),
        glyph("E-BX", "ｈ", 22, baseline=101.3, ink=(-0.8, -0.13)),
    )
    assert as_display(content)[0].latex == "f_{r}=h"


def test_founders_private_signs_and_its_slash():
    assert mend_known_faults(glyph("DY3+ZFBCQU-8", "\ue02f", 0)).text == "∀"
    assert mend_known_faults(glyph("DY19+ZDOHAq", "?", 0, width=0.27, ink=(-0.96, 0))).text == "/"
    assert mend_known_faults(glyph("DY19+ZDOHAq", "?", 0, width=0.4, ink=(-0.7, 0))).text != "/"


def _extra(code, x, **shape):
    return glyph("MT-Extra", plain_character(0xF000 + ord(code), "MT-Extra"), x, **shape)


def test_mathtypes_tilde():
    tilde = _extra("%", 1, width=0.4, ink=(-0.85, -0.75))
    assert latex_of(glyph("CambriaMath", "𝑄", 0), tilde) == [r"\tilde{Q}"]


def test_mathtypes_arrow_over_two_letters():
    shaft = [_extra("u", x, width=0.4, ink=(-0.82, -0.78)) for x in (0, 3, 6)]
    head = _extra("r", 8, width=0.4, ink=(-0.9, -0.7))
    assert latex_of(run("CambriaMath", "𝐴𝐵", 0, width=0.6), *shaft, head) == [r"\overrightarrow{AB}"]


def test_a_skewed_fraction():
    found = latex_of(
        run("CambriaMath", "𝑤=", 0, width=0.8),
        run("CambriaMath", "𝑎𝑏", 19, baseline=95),
        glyph("CambriaMath", "/", 28, width=0.8, ink=(-1.2, 0.7)),
        glyph("CambriaMath", "𝑐", 35, baseline=105.5),
    )
    assert found == [r"w=\frac{ab}{c}"]


def test_a_root_whose_bar_is_no_longer_than_its_fractions():
    content = page(
        glyph("CambriaMath", "√", 0, width=1, ink=(-1.4, 0.9)),
        glyph("CambriaMath", "𝑎", 11, baseline=95),
        glyph("CambriaMath", "𝑏", 11, baseline=106),
        rules=[(10, 86, 17, 86.5), (10.5, 97.2, 17.6, 97.7)],
    )
    assert latex_on(content) == [r"\sqrt{\frac{a}{b}}"]


def test_a_tight_matrix_keeps_its_columns():
    assert read_display("A = mat(column-gap: #0.25em, 1, t; t, 1)") == r"A=\begin{pmatrix} 1 & t \\ t & 1 \end{pmatrix}"


def test_a_column_of_sums_is_one_column():
    assert read_display("v = mat(a + b; a + b; a + b)") == r"v=\begin{pmatrix} a+b \\ a+b \\ a+b \end{pmatrix}"


def test_a_matrix_of_figures_in_a_sentence():
    def bracket(pieces, x):
        return [glyph("Symbol", p, x, y, width=0.38, ink=(-0.95, 0.08)) for p, y in zip(pieces, (97, 107), strict=True)]

    figures = [run("Times", "2   4", 5, baseline=95), run("Times", "4   5", 5, baseline=107)]
    found = latex_of(*bracket("⎡⎣", 0), *figures, *bracket("⎤⎦", 24))
    assert found == [r"\begin{bmatrix} 2 & 4 \\ 4 & 5 \end{bmatrix}"]


@pytest.mark.parametrize(
    ("sentence", "latex"),
    [
        ("So $x_1 thick dots.c thick x_n$ is a word.", r"x_{1}\ \cdots x_{n}"),
        (
            'Let ${x : x < s "for some" s "with a unit that is" u}$ be a set.',
            r"\{x:x<s\ \text{for some}\ s\ \text{with a unit that is}\ u\}",
        ),
    ],
)
def test_where_an_inline_formula_ends(sentence, latex):
    assert read_inline(f"#linebreak() {sentence}") == [latex]


def test_a_prime_in_a_script_is_no_script_of_its_own():
    scripts = [glyph("CMMI7", "♯", 6, 96, 7), glyph("CMSY7", "′", 10.2, 96, 7, width=0.3, ink=(-0.56, -0.04))]
    assert latex_of(glyph("CMMI10", "μ", 0), *scripts) == [r"\mu^{\sharp\prime}"]


def test_a_differential_in_the_texts_italic_is_no_word():
    integral = glyph("CMEX10", 82, 0, baseline=92, ink=(0, 1.1))
    letters = run("Times-Italic", "f", 7, italic=True), run("Times-Italic", "dt", 13.7, italic=True)
    assert latex_of(integral, *letters) == [r"\int fdt"]


def test_an_underlined_variable_in_the_texts_italic():
    content = page(glyph("CMSY10", "∈", 0), run("Times-Italic", "F", 8, italic=True), rules=[(8, 101.5, 13, 102)])
    assert latex_on(content) == [r"\in\underline{F}"]


def test_a_matrix_in_a_table_stays_in_one_cell():
    matrix = '$mat(delim: "[", column-gap: #2em, row-gap: #0.6em, 1, 0, 3; 4, 5, 6; 7, 8, 9)$'
    source = f"#table(columns: 4, inset: 16pt, align: horizon, ..([First], [{matrix}], [Second], [{matrix}]) * 2)"
    document = docparse.parse(typeset(source))
    (table,) = (block.table for block in document.blocks if block.table)
    assert (table.rows, table.columns) == (2, 4)
    assert inline(document) == 4 * [r"\begin{bmatrix} 1 & 0 & 3 \\ 4 & 5 & 6 \\ 7 & 8 & 9 \end{bmatrix}"]


def test_a_root_within_a_root_has_its_bar_high_above_the_letters():
    letters = [glyph("CambriaMath", each, x, ink=(-0.45, 0)) for each, x in (("𝑎", 8), ("𝑥", 23))]
    content = page(*letters, rules=[(8, 89, 30, 89.4), (22, 93, 29, 93.4)])
    signs = as_boxes([(1, 89, 8, 102), (16, 93, 22, 101)])
    assert latex_on(replace(content, drawings=signs)) == [r"\sqrt{a\sqrt{x}}"]


def test_a_roots_degree_that_is_nearly_as_large_as_the_root():
    content = page(
        glyph("CambriaMath", "3", 1, baseline=95, size=8.2, width=0.5),
        glyph("CambriaMath", "√", 2, width=0.8, ink=(-1, 0.2)),
        glyph("CambriaMath", "𝑥", 10),
        rules=[(10, 90, 16, 90.5)],
    )
    assert latex_on(content) == [r"\sqrt[3]{x}"]


def test_smaller_chinese_text_before_a_formula_is_no_script():
    text = glyph("SimSun", "解", 0, baseline=97.5, size=10, width=1)
    assert latex_of(text, run("CambriaMath", "𝑥=4", 10.5, size=12)) == ["x=4"]


def test_a_line_with_a_label_like_p3_stays_text():
    content = page(run("CMR10", "(P3)", 0), glyph("CMMI10", "x", 25), glyph("CMR10", "=", 33), glyph("CMR10", "1", 41))
    assert [region.latex for region in as_display(content)] == [None]


def test_a_short_sentence_stays_text_even_if_the_layout_takes_it_for_a_formula():
    sentence = run("Times-Italic", "Let", 0, italic=True)
    content = page(sentence, glyph("CMMI10", "x", 19), glyph("CMR10", "=", 27), glyph("CMR10", "1", 35))
    assert [region.latex for region in as_display(content)] == [None]
