"""The shipped model, on pages from a typesetter that it was not trained on."""

import numpy as np
import pytest
from msgspec.structs import replace

from docparse.model.glyphs import Flag, Font
from tests.support.pdfs import CHINESE, HEIGHT, PARAGRAPHS, TITLE, article, paragraph, write
from tests.unit.structure.pages import content_of, described, photograph, read, regions_of, squeezed

BODY = [("paragraph", squeezed(text)) for text in PARAGRAPHS]


def between_paragraphs(draw, height):
    """`draw(canvas, top)` fills a gap of this height."""

    def page(canvas):
        top = paragraph(canvas, PARAGRAPHS[0], top=120)
        draw(canvas, top + 6)
        top = paragraph(canvas, PARAGRAPHS[1], top=top + height + 20)
        paragraph(canvas, PARAGRAPHS[2], top=top)

    return page


def inserted(draw, height):
    first, *middle, second, third = read(between_paragraphs(draw, height))
    assert [first, second, third] == BODY
    return middle


def furnished(canvas):
    write(canvas, "17", x=300, top=750, size=9)
    write(canvas, "Journal of Pomology 12 (2021) 15-29", top=45, font="Helvetica-Oblique", size=8)
    article()(canvas)


def test_furniture_surrounds_the_body():
    assert read(furnished) == [
        ("header", "JournalofPomology12(2021)15-29"),
        ("heading", squeezed(TITLE)),
        *BODY,
        ("page_number", "17"),
    ]


def test_a_page_read_by_ocr_gives_the_same_regions():
    content = content_of(furnished)
    glyphs = content.glyphs
    flags = np.full_like(glyphs.flags, Flag.OCR) | glyphs.flags & Flag.SPACE_BEFORE
    scanned = replace(glyphs, flags=flags, font=np.zeros_like(glyphs.font), fonts=(Font(""),))
    assert described(replace(content, glyphs=scanned)) == described(content)


def test_each_list_item_holds_its_marker():
    items = ["Prune the old wood in winter.", "Thin the fruit in June.", "Pick before the first frost."]

    def draw(canvas, top):
        for n, item in enumerate(items):
            write(canvas, f"{n + 1}.", x=90, top=top + 16 * n)
            write(canvas, item, x=112, top=top + 16 * n)

    assert inserted(draw, 40) == [("list_item", squeezed(f"{n + 1}.{item}")) for n, item in enumerate(items)]


def test_a_table_with_no_rules_is_one_region():
    rows = [("Variety", "Trees", "Yield", "Price"), ("Cox", "120", "4.5", "1.10"), ("Gala", "85", "3.9", "0.95")]
    rows += [("Russet", "40", "1.2", "1.35"), ("Bramley", "66", "5.8", "0.80")]

    def draw(canvas, top):
        for n, row in enumerate(rows):
            for column, cell in enumerate(row):
                write(canvas, cell, 130 + 90 * column, top + 16 * n, "Helvetica" if n else "Helvetica-Bold", 10)

    assert inserted(draw, 80) == [("table", "".join(cell for row in rows for cell in row))]


def test_a_chart_holds_its_labels_and_is_followed_by_its_caption():
    def draw(canvas, top):
        base = HEIGHT - top - 130
        canvas.lines([(150, base, 450, base), (150, base, 150, base + 125)])
        for n in range(5):
            canvas.rect(170 + 55 * n, base, 30, 30 + 20 * n, stroke=0, fill=1)
            write(canvas, str(2020 + n), 175 + 55 * n, top + 142, size=8)
            write(canvas, str(10 * n), 135, top + 133 - 30 * n, size=8)
        write(canvas, "Figure 2. Tonnes picked each year", 200, top + 168, size=9)

    (kind, labels), caption = inserted(draw, 185)
    assert (kind, labels) == ("figure", "".join(f"{2020 + n}{10 * n}" for n in range(5)))
    assert caption == ("caption", "Figure2.Tonnespickedeachyear")


def test_code_is_one_region():
    code = ["def pick(trees):", "    for tree in trees:", "        if tree.ripe():", "            yield tree.fruit"]

    def draw(canvas, top):
        for n, line in enumerate(code):
            write(canvas, line, 90, top + 12 * n, "Courier", 9.5)

    assert inserted(draw, 45) == [("code", squeezed("".join(code)))]


def test_contents_entries_are_blocks_and_no_table():
    entries = ["Introduction", "The eastern orchard", "Water and soil", "Prices", "Cold storage", "Next season"]

    def draw(canvas):
        write(canvas, "Contents", top=130, font="Helvetica-Bold", size=18)
        for n, entry in enumerate(entries):
            for text, x in ((str(n + 1), 72), (entry, 96), (str(11 + 7 * n), 520)):
                write(canvas, text, x, 170 + 20 * n)

    wanted = [("contents_entry", squeezed(f"{n + 1}{entry}{11 + 7 * n}")) for n, entry in enumerate(entries)]
    assert read(draw) == [("heading", "Contents"), *wanted]


def test_chinese_paragraphs_are_told_apart_by_their_indents():
    text = "调查组在早春走遍了东部果园的每一行果树，清点了经受住霜冻的树木，"
    text += "大部分老树状况良好，去年嫁接的枝条也已经成活，今年的收成有望超过往年。"

    def draw(canvas):
        write(canvas, "一、调查情况", 90, 130, CHINESE, 15)
        for n in range(3):
            for line, (x, part) in enumerate(((114, text[:28]), (90, text[28:58]), (90, text[58:]))):
                write(canvas, part, x, 165 + 20 * (3 * n + line), CHINESE, 12)

    assert read(draw) == [("heading", "一、调查情况"), *[("paragraph", text)] * 3]


@pytest.mark.parametrize("drawn", [(0, 1), (1, 0)])
def test_columns_are_read_from_the_left_whichever_is_drawn_first(drawn):
    def draw(canvas):
        for column in drawn:
            top = 110
            for text in PARAGRAPHS[column : column + 2]:
                top = paragraph(canvas, text, 60 + 260 * column, top, columns=46, size=10)

    assert read(draw) == [*BODY[:2], *BODY[1:]]


def test_a_picture_that_fills_the_margins_is_a_figure_though_its_caption_overlaps_it():
    def page(canvas):
        photograph(canvas, 56, 30, 500, 620)
        write(canvas, "The orchard", x=270, top=642)

    assert [kind for kind, _ in read(page)].count("figure") == 1


def test_a_background_and_a_text_box_are_not_figures():
    def draw(canvas):
        photograph(canvas, 0, 0, 612, 792)
        canvas.setFillGray(0.9)
        canvas.roundRect(60, HEIGHT - 330, 490, 182, 8, stroke=1, fill=1)
        canvas.setFillGray(0)
        article()(canvas)

    assert read(draw) == [("heading", squeezed(TITLE)), *BODY]


def test_sideways_text_is_laid_out_in_its_own_direction():
    def draw(canvas):
        article()(canvas)
        canvas.translate(900, 60)
        canvas.rotate(90)
        top = 60
        for text in PARAGRAPHS:
            top = paragraph(canvas, text, x=0, top=top, columns=60)

    content = content_of(draw)
    assert described(content) == [("heading", squeezed(TITLE)), *BODY, *BODY]
    for region in regions_of(content):
        boxes = content.glyphs.box[region.glyphs]
        assert region.box == pytest.approx((*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)), abs=0.01)


def test_pages_with_no_text():
    assert read(lambda canvas: None) == []
    assert read(lambda canvas: photograph(canvas, 100, 100, 400, 300)) == [("figure", "")]


def test_a_diagram_that_a_paragraph_runs_round_keeps_its_labels():
    def draw(canvas):
        write(canvas, " ".join(PARAGRAPHS)[:98], 72, 100)
        paragraph(canvas, " ".join(PARAGRAPHS)[98:640], 72, 114, columns=66)
        for radius in (20, 40):
            canvas.circle(470, HEIGHT - 160, radius)
        for label, x, top in (("O", 468, 164), ("A", 494, 156), ("C", 468, 194)):
            write(canvas, label, x, top)

    assert ("figure", "OAC") in read(draw)
