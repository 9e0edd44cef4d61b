"""The shipped model, on scans and on pictures."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from reportlab.lib.utils import ImageReader

import docparse
from docparse.api.inference import EngineSettings
from docparse.document import BlockType
from docparse.formulas.models import DECODER, ENCODER
from docparse.formulas.pixels.tokens import is_mathematical, spell
from docparse.inference import create_engine
from docparse.inference.catalogue import PACKAGE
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
        ("x ^{ a } ^{ b }", "x^{a}{}^{b}"),
        (r"\frac{ a }", None),
        ("x ^{ a", None),
        ("a } b", None),
        ("a & b", None),
        ("a <pad>", None),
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
    ],
)
def test_figures_units_and_words_are_not_mathematics(tokens):
    assert not is_mathematical(tokens.split())
