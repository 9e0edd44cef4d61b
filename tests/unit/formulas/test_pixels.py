"""The shipped model, on scans and on pictures."""

import json
import re
import shutil

import cv2
import numpy as np
import pytest
import typst
from PIL import Image, ImageDraw, ImageOps
from reportlab.lib.utils import ImageReader

import docparse
from docparse.api.inference import EngineSettings
from docparse.formulas.pixels.brackets import entries_of, find_matrices
from docparse.formulas.pixels.cutting import parts_of, rows_of, sides_of, whole_reading
from docparse.formulas.pixels.ink import Ink
from docparse.formulas.pixels.inline import _glyphs_under, _Stretch
from docparse.formulas.pixels.reader import Reading
from docparse.formulas.pixels.tokens import align_rows, is_mathematical, spell
from docparse.formulas.scanned import ScannedLine
from docparse.inference import create_engine
from docparse.inference.models import PACKAGE
from docparse.inference.models.formula import DECODER, ENCODER
from docparse.model.document import BlockType
from docparse.model.geometry import as_boxes
from docparse.model.glyphs import Glyphs
from tests.support import pdfs
from tests.unit.formulas.pages import AFTER, BEFORE, displays, in_prose, inline, typeset


def test_a_scan_gives_its_display_with_its_number_and_its_inline_formula(ocr_models):
    source = f"""#set math.equation(numbering: "(1)")
{BEFORE} {AFTER} We know that $a_n = x^2 + 1$ holds. {AFTER}
$ y = sum_(k=1)^n 1/k $
{AFTER} {BEFORE}"""
    document = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models)
    assert displays(document) == [r"y=\sum_{k=1}^{n}\frac{1}{k} \tag{1}"]
    assert inline(document) == ["a_{n}=x^{2}+1"]
    assert "We know that $a_{n}=x^{2}+1$ holds." in document.blocks[0].text


def test_the_number_of_an_exercise_is_no_part_of_its_formula(ocr_models):
    source = f"{BEFORE} {AFTER}\n\n#h(4em) 12\\. #h(1em) $y = x^2 + 3 x$\n\n{AFTER} {BEFORE}"
    document = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models)
    assert inline(document) + displays(document) == ["y=x^{2}+3x"]
    assert "12" in document.markdown


def test_scanned_exercises_side_by_side_keep_their_numbers(ocr_models):
    cells = "[6\\. #h(1em) $display((a + b)/2)$], [8\\. #h(1em) $display((x^2 - y^2)/x)$]"
    source = (
        f"{BEFORE} Let $a = 1$ and $b = 2$. {AFTER}\n\n#pad(left: 3em, grid(columns: (7em, 9em), {cells}))\n\n{AFTER}"
    )
    text = re.sub(r"[\s$]", "", docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models).markdown)
    assert re.search(r"6\\?\.\\frac\{a\+b\}\{2\}", text) and re.search(r"8\\?\.\\frac\{x", text)


def test_a_scanned_equation_at_the_margin_is_a_display_if_it_is_built_up(ocr_models):
    source = f"{BEFORE} {AFTER}\n\n$display(y = (x^2 + 1)/(x - 1) = (a + b)/(c + d))$\n\n{AFTER} {BEFORE}"
    document = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models)
    assert displays(document) == [r"y=\frac{x^{2}+1}{x-1}=\frac{a+b}{c+d}"]


def test_a_scanned_matrix_of_numbers_is_one_display(ocr_models):
    source = (
        "#set math.mat(column-gap: 1.8em)\n"
        + f"{BEFORE} {AFTER}\n$ mat(1, 0, 4; 0, 1, 7; 2, 5, 3) $\n{AFTER} {BEFORE} $x = 1$"
    )
    document = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models)
    assert displays(document) == [r"\begin{pmatrix} 1 & 0 & 4 \\ 0 & 1 & 7 \\ 2 & 5 & 3 \end{pmatrix}"]


def test_a_matrix_is_cut_into_its_entries():
    image = Image.new("L", (100, 60), 255)
    draw = ImageDraw.Draw(image)
    for box in [(10, 10, 11, 45), (60, 10, 61, 45), *((x, y, x + 5, y + 7) for x in (18, 48) for y in (14, 34))]:
        draw.rectangle(box, fill=0)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((np.array(image) == 0).view(np.uint8))
    boxes = as_boxes(np.hstack([stats[1:, :2], stats[1:, :2] + stats[1:, 2:4]]))
    ink = Ink(np.array(image), labels, boxes, np.ones(6, bool), (0, 0), 1)
    parts = entries_of(ink, np.arange(6), find_matrices(ink, 10), Glyphs.of("", as_boxes([])), 10)
    spelled = "".join(part.latex if isinstance(part, Reading) else "x" for part in parts)
    assert spelled == r"\begin{vmatrix} x & x \\ x & x \end{vmatrix}"


def test_a_word_between_scanned_equations_stays_between_them(ocr_models):
    rows = "#set block(spacing: 0pt)\n$ x^2 + 3 x = y $\n#place(dy: 0.5em)[hence]\n#v(0.6em)\n$ x = y - 4 z $"
    document = docparse.parse(
        pdfs.scanned(typeset(f"{BEFORE} {AFTER}\n#v(1em)\n{rows}\n#v(1em)\n{AFTER}"), 200), models=ocr_models
    )
    assert displays(document) == ["x^{2}+3x=y", "x=y-4z"]


def test_a_scanned_definition_in_words_stays_text(ocr_models):
    source = f"{BEFORE} {AFTER}\n\n#align(center)[personNameForm NAME-FORM ::= Other]\n\n{AFTER} {BEFORE}"
    document = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models)
    assert "personNameForm NAME-FORM" in document.markdown and not displays(document)


def test_a_scanned_formula_that_cannot_be_read_is_kept_as_a_picture(ocr_models):
    page = in_prose("y = ♞ ⨳ ⫷ ⨈ ⧉ + ⟒ ⨝ ⧖ ⩩ ⦼ = ⧆ ⨌ ⫸", numbered=True)
    (block,) = [
        b for b in docparse.parse(pdfs.scanned(page, 200), models=ocr_models).blocks if b.type is BlockType.FORMULA
    ]
    assert block.latex is None
    assert block.image
    assert block.confidence < 0.5


def test_words_in_a_scanned_fraction_are_not_taken_for_lines_of_text(ocr_models):
    page = in_prose('r = "total weight" / "planted area" times 100')
    (latex,) = displays(docparse.parse(pdfs.scanned(page, 200), models=ocr_models))
    assert re.fullmatch(r"r=\\frac\{.*weight.*\}\{.*area.*\}\\times100", latex)


def test_close_rows_of_a_scanned_table_are_not_read_as_fractions(ocr_models):
    rows = [[f"Zr#sub[{n}]", *(f"{31 + 7 * n + k}.{n} ± 0.{k}8" for k in range(1, 4))] for n in range(2, 9)]
    cells = ", ".join(f"[{cell}]" for row in [["Oxide", "North", "South", "East"], *rows] for cell in row)
    table = f"#table(columns: 4, stroke: none, inset: (x: 12pt, y: 1.6pt), table.hline(), {cells}, table.hline())"
    source = f"{BEFORE} We know that $a_n = x^2 + 1$ holds. {AFTER}\n\n{table}\n\n{AFTER}"
    markdown = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models).markdown
    assert r"\frac" not in markdown
    assert all(cell.replace(" ", "") in markdown.replace(" ", "") for row in rows for cell in row[1:])


def test_a_number_in_italic_text_keeps_its_digits(ocr_models):
    source = f"{BEFORE} We know that $a_n = x^2 + 1$ holds, by _arXiv preprint arXiv:2305.10403_, 2023. {AFTER}"
    page = typeset(f'#set text(font: "New Computer Modern")\n{source}')
    assert "2305.10403" in docparse.parse(pdfs.scanned(page, 200), models=ocr_models).markdown


def test_small_designations_on_a_poor_scan_stay_text(ocr_models):
    names = ["Ti-0.3Mo-0.8Ni", "Ti-6Al-2Sn-4Zr-6Mo", "Ti-4.75Mo-4.75V-1Cr", "Ti-6Al-4V-0.05Pd", "Ti-6Al-7Nb", "TC4ELI"]
    cells = ", ".join(f"[TB{n}], [{name}], [{n}.5]" for n, name in enumerate(names))
    table = f"#text(6pt, tracking: -0.02em, table(columns: 3, {cells}))"
    source = f"{BEFORE} We know that $a_n = x^2 + 1$ holds. {AFTER}\n\n{table}"
    assert inline(docparse.parse(pdfs.scanned(typeset(source), 100), models=ocr_models)) == ["a_{n}=x^{2}+1"]


def test_a_ruled_table_whose_labels_are_sums_stays_a_table(ocr_models):
    labels = ["$R_E$", "$R_E + R_R$", "$R_E + E C$", "$R_E + R_R + E_E$"]
    cells = ", ".join(f"[{label}], [4{n}.94], [6{n}.11]" for n, label in enumerate(labels))
    table = f"#table(columns: 3, stroke: (x: none, y: 0.5pt), inset: 6pt, [Run], [$F_1$], [$F_2$], {cells})"
    source = f"{BEFORE} We know that $a_n = x^2 + 1$ holds. {AFTER}\n\n#align(center, {table[1:]})\n\n{AFTER}"
    document = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models)
    assert not displays(document)
    assert "| 43.94 | 63.11 |" in document.markdown


def test_the_dots_of_scripts_and_matrices_are_not_taken_for_dust(ocr_models):
    page = in_prose(
        "x = (m_i / M_i) / 2", "A = mat(a, b, dots.c, c; dots.v, dots.v, dots.down, dots.v; d, e, dots.c, f)"
    )
    fraction, matrix = displays(docparse.parse(pdfs.scanned(page, 200), models=ocr_models))
    assert fraction == r"x=\frac{\frac{m_{i}}{M_{i}}}{2}"
    assert r"\vdots & \vdots & \ddots & \vdots" in matrix


def test_chinese_words_in_a_scanned_formula_come_from_ocr(ocr_models):
    prose = "果园在编制年度报告时，应当按照规定计算各项指标，并在附注中说明计算的方法和主要的假设。" * 2
    face = '"Noto Serif CJK SC"'
    fonts = f'#set text(font: {face})\n#show math.equation: set text(font: ("New Computer Modern Math", {face}))'
    source = f'{fonts}\n{prose}\n$ "单位产量" = "总产量" / "种植面积" times 100% $\n{prose}'
    document = docparse.parse(pdfs.scanned(typst.compile(source.encode()), 200), models=ocr_models)
    assert displays(document) == [r"\text{单位产量}=\frac{\text{总产量}}{\text{种植面积}}\times100\%"]


def _pasted(image):
    def draw(canvas):
        top = pdfs.paragraph(canvas, pdfs.PARAGRAPHS[0])
        width, height = (side * 72 / 200 for side in image.size)
        canvas.drawImage(ImageReader(image), 250, pdfs.HEIGHT - top - height, width, height)
        pdfs.paragraph(canvas, pdfs.PARAGRAPHS[1], top=top + height + 25)

    return docparse.parse(pdfs.pdf(draw))


def test_a_formula_pasted_as_a_picture_is_read():
    (page,) = pdfs.page_images(typeset("$ E = (a + b) / 2 + x^2 $"), 200)
    picture = ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 6, 255)
    assert displays(_pasted(picture)) == [r"E=\frac{a+b}{2}+x^{2}"]


def test_a_line_drawing_stays_a_figure():
    picture = Image.new("L", (360, 110), 255)
    for step in range(4):
        ImageDraw.Draw(picture).regular_polygon((50 + 85 * step, 55, 35), 3 + step, outline=0, width=2)
    assert [block.type for block in _pasted(picture).blocks][1] is BlockType.FIGURE


def test_rows_of_one_batch_are_read_as_they_are_alone():
    engine = create_engine()
    images = np.zeros((2, 1, 32, 64), np.uint8)
    images[0, 0, 15:17, 8:24] = images[1, 0, 12:14, 8:24] = images[1, 0, 18:20, 8:24] = images[1, 0, 6:26, 34:36] = 255

    def read(batch):
        (output,) = engine.run(DECODER.name, engine.run(ENCODER.name, [{"image": batch}]))
        return output["tokens"].tolist()

    alone = [read(image[None])[0] for image in images]
    assert alone[0] != alone[1]
    assert [row[: len(own)] for row, own in zip(read(images), alone, strict=True)] == alone


@pytest.mark.parametrize("tokenizer", [None, {"model": {}}, {"model": {"vocab": {"a": 0}}}])
def test_a_replacement_decoder_needs_its_tokenizer(tmp_path, tokenizer):
    shutil.copy(PACKAGE / "formulas" / DECODER.file, tmp_path)
    if tokenizer:
        (tmp_path / "formula_decoder.tokenizer.json").write_text(json.dumps(tokenizer))
    with pytest.raises(docparse.DocumentError, match=r"tokenizer\.json"):
        create_engine(EngineSettings(models=tmp_path)).metadata(DECODER.name)


@pytest.mark.parametrize(
    ("tokens", "latex"),
    [
        (r"\alpha x ^{ \prime }", r"\alpha x'"),
        (r"( \frac{ a }{ b } )", r"\left(\frac{a}{b}\right)"),
        (r"[ \begin{matrix} a & b \\ c & d \end{matrix} ]", r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}"),
        (r"\{ \begin{matrix} a & b \\ c & d \end{matrix}", r"\begin{cases} a & b \\ c & d \end{cases}"),
        (r"\begin{aligned} a = b \\ = c \end{aligned}", r"\begin{aligned} a &=b \\ &=c \end{aligned}"),
        (r"\mathrm{ n e t } \mathrm{ p a y }", r"\mathrm{net}\ \mathrm{pay}"),
        (r"1 + \mathrm{ c o s } x", r"1+\cos x"),
        (r"| A \models 2", "|A|=2"),
        (r"| A | \models B", r"|A|\models B"),
        ("x ^{ a } ^{ b }", "x^{a}{}^{b}"),
        (r"\frac{ a }", None),
        (r"\sqrt{ }", None),
        ("x ^{ a", None),
        ("a } b", None),
        ("a & b", None),
        ("a <pad>", None),
        ("v _{ 平 均 }", r"v_{\text{平均}}"),
        ("v _{ <ideograph> }", None),
        ("x " + "+ 1 " * 20, None),
    ],
)
def test_tokens_become_latex_only_if_they_make_sense(tokens, latex):
    assert spell(tokens.split()) == latex


@pytest.mark.parametrize(
    "tokens",
    [
        r"5 0 \%",
        r"\mathrm{ N a C l }",
        r"5 \pm 2 \mu \mathrm{ m }",
        r"\mathrm{ m } ^{ 2 }",
        r"1 4 \langle \mathrm{ I } \rangle",
        "a",
        "a r X i v",
        "( i m p o r t e d / l o c a l ) , 2 0 0 7",
        r"\mathbf{ V }",
        r"品 _{ \circ }",
    ],
)
def test_figures_units_and_words_are_not_mathematics(tokens):
    assert not is_mathematical(tokens.split())


@pytest.mark.parametrize(("seen", "latex"), [("R=6.4×106", "R=6.4"), ("R=6,4", "R=6,4"), ("R=16.4", "R=6,4")])
def test_a_decimal_point_that_ocr_saw_is_no_comma(seen, latex):
    assert Reading("R=6,4").with_points_of(seen).latex == latex


def test_rows_that_were_read_as_aligned_join_their_neighbours_without_nesting():
    rows = ["a=b", r"\begin{aligned} &=c \\ &=d \end{aligned}"]
    assert align_rows(rows) == r"\begin{aligned} a &=b \\ &=c \\ &=d \end{aligned}"


def test_a_pictured_line_of_code_is_not_searched_for_formulas(ocr_models):
    source = f"{BEFORE} We know that $a_n = x^2 + 1$ holds. {AFTER}\n\n`WHERE ((info_type.id <=> 49`\n\n{AFTER}"
    document = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models)
    assert inline(document) + displays(document) == ["a_{n}=x^{2}+1"]


def _ink(*boxes):
    """Blots at these places, with an em of 10."""
    return Ink(np.zeros((1, 1), np.uint8), np.zeros((1, 1), np.int32), as_boxes(boxes), None, (0, 0), 1)


def test_close_rows_are_read_apart_but_fractions_and_limits_stay_whole():
    fraction = (0, 0, 6, 7), (0, 10, 12, 10.5), (0, 14, 6, 21)
    with_limit = (0, 26, 10, 38), (1, 40, 9, 44)
    rows = rows_of(_ink(*fraction, *with_limit, (0, 49, 6, 57)), np.arange(6), 10)
    assert [sorted(row.tolist()) for row in rows] == [[0, 1, 2], [3, 4], [5]]


def test_a_formula_with_a_stray_blot_of_the_next_line_does_not_take_that_line():
    boxes = [(x, y, x + 8, y + 8) for y in (0, 12) for x in (0, 10, 20)]
    line = ScannedLine(np.arange(3), "x=1", np.arange(3), (0, 0, 28, 8), 8, 10, 0)
    formula = _Stretch(line, _ink(*boxes), np.array([0, 1, 2, 4]), 10)
    assert _glyphs_under(Glyphs.of("x=1y=2", as_boxes(boxes)), formula, np.arange(6)).tolist() == [0, 1, 2, 4]


def test_an_equation_is_cut_before_its_equals_signs_but_not_in_a_limit():
    equals, limit = ((10, 4, 17, 5), (10, 7, 17, 8)), ((20, 0, 32, 10), (23, 13, 29, 14), (23, 15, 29, 16))
    sides = sides_of(_ink((0, 2, 6, 9), *equals, *limit), [np.arange(6), "and"], 10)
    assert [side if isinstance(side, str) else side.tolist() for side in sides] == [[0], [1, 2, 3, 4, 5], "and"]


def test_chinese_words_beside_a_formula_are_kept_from_the_model():
    seen = Glyphs.of("故收入", as_boxes([(0, 10, 10, 20), (22, 2, 32, 12), (32, 2, 42, 12)]))
    ink = _ink((1, 11, 9, 19), (12, 12, 18, 19), (23, 3, 31, 11), (33, 3, 41, 11), (21, 14, 43, 15), (29, 17, 35, 25))
    word, formula = parts_of(ink, np.arange(6), seen, 10)
    assert word == "故" and sorted(formula.tolist()) == [1, 2, 3, 4, 5]


def test_one_doubtful_part_spoils_its_row():
    sure, doubtful = Reading("x=1", ["x", "=", "1"], 0.9), Reading("y", ["y"], 0.2)
    assert whole_reading(["故", sure]).latex == r"\text{故}x=1"
    assert not whole_reading([sure, "且", doubtful]).is_trusted


@pytest.mark.parametrize(
    ("tokens", "latex"),
    [(r"\frac{ a }{ }", None), ("F _{ _{ p } }", "F_{p}"), (r"\mathbf{ 1 } + \mathbf{ v }", r"1+\mathbf{v}")],
)
def test_the_marks_of_a_poor_scan_are_not_written(tokens, latex):
    assert spell(tokens.split()) == latex


def test_a_scanned_inline_formula_keeps_its_tall_brackets(ocr_models):
    source = (
        f"{BEFORE} {AFTER}\n\nWe know that $display(y = (a/b + e^(x/2)))$ holds in all of these.\n\n{AFTER} {BEFORE}"
    )
    document = docparse.parse(pdfs.scanned(typeset(source), 200), models=ocr_models)
    assert inline(document) == [r"y=\left(\frac{a}{b}+e^{\frac{x}{2}}\right)"]
