"""What FrameMaker, MathType, KaTeX and typists do that TeX does not."""

from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw

from docparse.formulas import find_inline, read_display, restore_symbols
from docparse.model.document import BlockType
from docparse.model.geometry import as_boxes, bounds
from docparse.model.page import Region
from tests.unit.formulas.glyphs import NO_PIXELS, as_display, glyph, latex_of, latex_on, page, run


def italic(text, x, baseline=100, size=10):
    return run("Times-Italic", text, x, baseline, size, italic=True)


def roman(text, x, baseline=100, size=10, **shape):
    return run("Times-Roman", text, x, baseline, size, **shape)


def sign(text, x, baseline=100, size=10):
    return glyph("SymbolMT", text, x, baseline, size, ink=(-0.4, -0.1))


def displayed(content):
    return [region.latex for region in as_display(content)]


def region(content, kind, rows):
    return Region(kind, bounds(content.glyphs.box[list(rows)]), np.array(rows))


def dashes(x, count, step):
    return [roman("-", x + step * index, width=0.3, ink=(-0.28, -0.22)) for index in range(count)]


def test_hyphens_that_overlap_are_a_fraction_bar():
    content = page(italic("y", 0), sign("=", 7), roman("1", 17, 94), roman("2", 17, 107), *dashes(16.5, 3, 1.5))
    assert displayed(restore_symbols(content)) == [r"y=\frac{1}{2}"]


@pytest.mark.parametrize(("step", "below"), [(3, 107), (1.5, 140)])
def test_a_typed_line_stays_text(step, below):
    content = page(roman("1", 17, 94), roman("2", 17, below), *dashes(16.5, 3, step))
    assert restore_symbols(content).glyphs.text == "12---"


def test_a_dash_of_overlapping_hyphens_between_two_lines_of_prose_stays():
    content = page(roman("1", 17, 88), *dashes(16.5, 2, 1.5), roman("2", 17, 112))
    assert restore_symbols(content).glyphs.text == "1--2"


def test_a_root_that_is_drawn_long_after_its_numerator_is_a_denominator():
    glyphs = roman("1", 21, 94), italic("y", 0), sign("=", 7), sign("+", 33), italic("z", 41), roman("2", 23.5, 109)
    content = page(*glyphs, rules=[(16, 97.2, 30, 97.8)])
    assert displayed(replace(content, drawings=as_boxes([17, 100, 29, 110]))) == [r"y=\frac{1}{\sqrt{2}}+z"]


def test_the_strips_of_a_gradient_hide_no_fraction():
    strips = [(0, y, 26, y + 0.8) for y in np.arange(88, 108, 0.8)]
    glyphs = italic("y", 0), sign("=", 7), roman("1", 17, 94), roman("2", 17, 107)
    assert displayed(page(*glyphs, rules=[*strips, (16.5, 97.2, 22.5, 97.8)])) == [r"y=\frac{1}{2}"]


@pytest.mark.parametrize(
    ("heights", "expected"), [((102.5,), r"y=\left\lfloor x\right\rfloor"), ((90, 102.5), r"y=\left[x\right]")]
)
def test_brackets_of_rules(heights, expected):
    serifs = [(x, y, x + 2.5, y + 0.5) for x in (16, 23.5) for y in heights]
    rules = [(16, 90, 16.5, 103), (25.5, 90, 26, 103), *serifs]
    assert latex_on(page(italic("y", 0), sign("=", 7), italic("x", 18.5), rules=rules)) == [expected]


def test_a_lone_drawn_bar_parts_a_set():
    glyphs = (
        roman("{", 0),
        italic("x", 5),
        italic("x", 13),
        sign(">", 20),
        roman("0}", 28),
        sign("∈", 40),
        italic("A", 48),
    )
    assert latex_on(page(*glyphs, rules=[(11.2, 90, 11.7, 103)])) == [r"\{x|x>0\}\in A"]


def test_katex_draws_the_middle_of_a_tall_bar():
    ends = [[glyph("KaTeX_Size1", "∣", x, y, width=0.05, ink=(-0.62, 0)) for y in (112, 90)] for x in (0, 31)]
    cells = [glyph("KaTeX_Math-Italic", c, x, y) for c, x, y in zip("𝑎𝑐𝑏𝑑", (3, 3, 22, 22), (94, 107) * 2, strict=True)]
    content = page(*ends[0], *cells, *ends[1], rules=[(x, 89.9, x + 0.5, 106) for x in (0, 31)])
    assert displayed(content) == [r"\begin{vmatrix} a & b \\ c & d \end{vmatrix}"]


def test_a_typists_square_is_no_script_of_the_subscript():
    glyphs = italic("v", 0), roman("0", 5, 100.4, 6.5), roman("2", 8.3, 96.5, 6.5), sign("=", 14), sign("α", 22)
    assert latex_of(*glyphs) == [r"v_{0}{}^{2}=\alpha"]


def test_scripts_that_are_drawn_before_their_letter_make_a_formula():
    first = italic("t", 5, 96, 6), italic("m", 5, 102.5, 6), italic("r", 0)
    content = page(*first, italic("y", 0, 200), sign("=", 7, 200), roman("1", 15, 200))

    assert [each.latex for each in find_inline(content, [np.arange(3)], None, NO_PIXELS)] == ["r_{m}^{t}"]


def test_the_smaller_and_lower_stop_of_the_sentence_is_no_subscript():
    glyphs = (
        sign("α", 0, size=12),
        sign("=", 9, size=12),
        italic("x", 18, size=12),
        roman(".", 24.5, 102, 9.9, ink=(-0.1, 0)),
    )
    assert latex_of(*glyphs) == [r"\alpha=x"]


def test_a_minimum_in_italics_has_its_limit():
    glyphs = italic("min", 0), italic("w", 6, 107, 6), italic("f", 17), sign("=", 24), roman("0", 32)
    assert displayed(page(*glyphs)) == [r"\operatorname*{min}_{w}f=0"]


def test_an_overline_covers_a_typed_prime():
    glyphs = italic("V", 0), roman("'", 6.7, width=0.2, ink=(-0.65, -0.4)), sign("=", 11), italic("T", 19)
    assert latex_on(page(*glyphs, rules=[(0.5, 90.5, 8.5, 91)])) == [r"\overline{V'}=T"]


def test_an_isotope_keeps_its_numbers_after_an_arrow():
    glyphs = italic("I", 0), sign("→", 7), roman("4", 15, 96, 6), roman("2", 15, 102.5, 6), italic("X", 18)
    assert latex_of(*glyphs, sign("+", 25), sign("γ", 33)) == [r"I\to{}_{2}^{4}X+\gamma"]


def test_words_typed_in_the_math_font_keep_their_spaces():
    assert latex_of(run("CambriaMath", "𝑥=𝑛𝑒𝑡 𝑠𝑎𝑙𝑒𝑠", 0)) == [r"x=net\ sales"]


def test_a_line_that_ends_in_a_sign_goes_on_after_a_wide_space():
    lines = run("CambriaMath", "𝑦=𝑎+𝑏+", 0), run("CambriaMath", "𝑐+𝑑", 0, 121)
    assert displayed(page(*lines)) == [r"\begin{aligned} &y=a+b+ \\ &c+d \end{aligned}"]


def test_a_brace_on_the_right_gathers_two_statements():
    lines = [part for c, y in (("a", 93), ("b", 107)) for part in (italic(c, 0, y), sign("=", 7, y), roman("1", 15, y))]
    brace = glyph("CMEX10", 27, 21, 85.5, ink=(0, 2.4))
    assert displayed(page(*lines, brace, sign("⇒", 30), italic("c", 39))) == [
        r"\left.\begin{matrix} a=1 \\ b=1 \end{matrix}\right\}\Rightarrow c"
    ]


def test_a_decimal_point_with_a_space_after_it_stays_in_a_chinese_formula():
    glyphs = (
        glyph("SimSun", "当", -10, width=1),
        sign("α", 0),
        sign(">", 8),
        roman("0", 16),
        roman(". 5", 21, width=0.3),
    )
    assert latex_of(*glyphs) == [r"\alpha>0.5"]


def test_a_numerator_at_the_top_of_a_page_is_no_page_number():
    glyphs = glyph("CambriaMath", "1", 17, 94), run("CambriaMath", "𝑦=", 3), glyph("CambriaMath", "2", 17, 107)
    content = page(*glyphs, rules=[(17, 97.2, 23, 97.8)])
    regions = [region(content, BlockType.PAGE_NUMBER, [0]), region(content, BlockType.FORMULA, [1, 2, 3])]
    assert [each.latex for each in read_display(content, regions, None, NO_PIXELS)] == [r"y=\frac{1}{2}"]


def test_an_overline_makes_no_fraction_with_the_line_above():
    lines = [part for y in (100, 118) for part in (italic("M", 0, y), sign("=", 8, y), roman("1", 16, y))]
    assert latex_on(page(*lines, rules=[(0, 109.3, 5, 109.7)])) == ["M=1", r"\overline{M}=1"]


def test_the_bars_of_two_sets_are_no_pair():
    sets = [
        part for x in (0, 50) for part in (roman("{", x), italic("x", x + 5), sign("α", x + 13), roman("}", x + 19))
    ]
    content = page(*sets, sign("=", 35), rules=[(x + 11.2, 90, x + 11.7, 103) for x in (0, 50)])
    assert "".join(latex_on(content)).count(r"\{x|\alpha\}") == 2


def test_a_display_goes_before_the_text_under_it():
    content = page(roman("hence", 0, 122), italic("y", 5), sign("=", 12), sign("α", 20))
    regions = [region(content, BlockType.PARAGRAPH, range(5)), region(content, BlockType.FORMULA, [5, 6, 7])]
    assert [each.latex for each in read_display(content, regions, None, NO_PIXELS)] == [r"y=\alpha", None]


def test_a_fraction_that_sits_high_is_no_script_of_the_word_before():
    glyphs = (
        glyph("SimSun", "以", 6.5, width=1),
        sign("α", 16.7, 92),
        roman("2", 17, 105),
        sign("=", 26),
        roman("1", 34),
    )
    assert latex_on(page(*glyphs, rules=[(16.5, 94.9, 22.8, 95.5)])) == [r"\frac{\alpha}{2}=1"]


@pytest.mark.parametrize(("rules", "text"), [([], "y=a/b"), ([(25, 90, 32, 90.4)], "y=ab")])
def test_a_slanted_stroke_is_a_slash_unless_it_rises_to_a_bar(rules, text):
    stroke = Image.new("RGB", (30, 96), "white")
    ImageDraw.Draw(stroke).line((29, 0, 0, 95), fill="black", width=5)
    content = page(italic("y", 0), sign("=", 7), italic("a", 15), italic("b", 26), rules=rules)
    canvas = SimpleNamespace(render=lambda *_: np.array(stroke))
    assert restore_symbols(replace(content, canvas=canvas, drawings=as_boxes([21, 90, 25, 103]))).glyphs.text == text
