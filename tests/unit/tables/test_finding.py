"""Tables that the layout model missed, misplaced or imagined."""

from itertools import product

import numpy as np
import pytest

from docparse.model.document import BlockType
from docparse.model.geometry import bounds
from docparse.model.page import Region
from docparse.readers.pdf import PdfFile
from docparse.tables import extents
from tests.support.pdfs import HEIGHT, PARAGRAPHS, paragraph, pdf, write
from tests.unit.tables.sketches import parse, rows_of, sketch, tables_in, texts, with_tables

ROWS = ["Crop|Tons|Bins", "Apple|120|41", "Pear|64|17", "Plum|12|5"]
GRID = """
    +========+=======+=======+
    | Crop   | Tons  | Bins  |
    +========+=======+=======+
    | Apple  | 120   | 41    |
    +========+=======+=======+
    | Pear   | 64    | 17    |
    +========+=======+=======+
    | Plum   | 12    | 5     |
    +========+=======+=======+
"""
THREE_RULES = """
    =======================
    Crop     Tons    Bins
    =======================
    Apple    120     41
    Pear     64      17
    Plum     12      5
    =======================
"""
HEADER_RULES_ONLY = THREE_RULES.rsplit("=" * 23, 1)[0]
UNRULED = THREE_RULES.replace("    " + "=" * 23 + "\n", "")
STYLES = {"grid": GRID, "three rules": THREE_RULES, "header rules only": HEADER_RULES_ONLY, "unruled": UNRULED}
every_style = pytest.mark.parametrize("picture", STYLES.values(), ids=STYLES)
whatever_proposed = pytest.mark.parametrize("kind", [BlockType.TABLE, BlockType.PARAGRAPH])


def prose(top, **settings):
    return lambda canvas: paragraph(canvas, PARAGRAPHS[0], **{"x": 60, "top": top, "size": 10, **settings})


@every_style
@whatever_proposed
def test_prose_caption_and_note_stay_outside_and_in_order(picture, kind):
    caption, note = sketch("Table 2: Harvest", top=186), sketch("Source: the packing shed", top=284)
    content, regions = parse(prose(140), caption, sketch(picture, top=200), note, prose(330), kind=kind)
    (place,) = [number for number, region in enumerate(regions) if region.grid]
    before, after = (
        " ".join(texts(content, [r.glyphs for r in part])) for part in (regions[:place], regions[place + 1 :])
    )
    assert before == f"{PARAGRAPHS[0]} Table 2: Harvest"
    assert after == f"Source: the packing shed {PARAGRAPHS[0]}"


@every_style
@whatever_proposed
def test_two_tables_with_a_caption_between_stay_two(picture, kind):
    drawings = sketch(picture), sketch("Table 3: Again", top=190), sketch(picture, top=204)
    assert tables_in(*drawings, kind=kind) == [ROWS, ROWS]


def test_a_heading_between_two_grids_does_not_join_them():
    drawings = sketch(GRID), sketch("Later harvest", top=180), sketch(GRID, top=194)
    assert tables_in(*drawings, kind=BlockType.PARAGRAPH) == [ROWS, ROWS]


@pytest.mark.parametrize("picture", [GRID, THREE_RULES, HEADER_RULES_ONLY])
def test_tables_side_by_side_are_split(picture):
    assert tables_in(sketch(picture), sketch(picture, left=260)) == [ROWS, ROWS]


def test_row_labels_outside_the_box_are_the_first_column():
    picture = "\n".join(" " * 12 + line[13:] if "=" in line else line.replace("|", " ", 1) for line in GRID.split("\n"))
    assert tables_in(sketch(picture.replace("            =", "             +"))) == [ROWS]


@pytest.mark.parametrize("picture", [GRID, THREE_RULES])
def test_a_sideways_table_on_an_upright_page(picture):
    def sideways(canvas):
        canvas.translate(HEIGHT + 100, 100)
        canvas.rotate(90)
        sketch(picture)(canvas)

    assert tables_in(prose(100), sideways, kind=BlockType.PARAGRAPH) == [ROWS]


def test_a_title_and_note_inside_the_frame_are_not_rows():
    top, bottom = "\n    +========================+\n    | Exhibit 4: Harvest     |", "    | Note: tons are metric  |\n"
    assert tables_in(sketch(top + GRID + bottom + "    +========================+")) == [ROWS]


def test_a_ruled_off_heading_is_not_the_first_row():
    def heading(canvas):
        canvas.line(60, HEIGHT - 80, 181, HEIGHT - 80)
        write(canvas, "Harvest", x=60, top=96, size=15)

    assert tables_in(heading, sketch(THREE_RULES), kind=BlockType.PARAGRAPH) == [ROWS]


def test_borders_round_a_page_do_not_swallow_its_table():
    def borders(canvas):
        canvas.lines([(0, 40, 612, 40), (0, 750, 612, 750), (570, 40, 570, 750)])

    assert tables_in(borders, prose(100), sketch(GRID, top=200), prose(330), kind=BlockType.PARAGRAPH) == [ROWS]


def test_hatching_elsewhere_on_the_page_leaves_a_grid_whole():
    def hatching(canvas):
        canvas.lines([(40 + step * 0.8, 100, 40 + step * 0.8, 200) for step in range(300)])

    assert tables_in(sketch(GRID), hatching, kind=BlockType.PARAGRAPH) == [ROWS]
    _, (region,) = parse(sketch(GRID), hatching)
    assert region.grid.column_edges == pytest.approx([60, 109.5, 153.5, 197.5], abs=0.5)


def test_columns_of_prose_on_tinted_panels_are_not_a_table():
    def panels(canvas):
        canvas.setFillGray(0.8)
        for x, top in product((50, 210, 370), (88, 188, 288)):
            canvas.rect(x, HEIGHT - top - 100, 160, 100, stroke=0, fill=1)
        canvas.setFillGray(0)

    columns = (prose(top, x=x, columns=32) for x, top in product((55, 215, 375), (100, 200, 300)))
    assert tables_in(panels, *columns, kind=BlockType.PARAGRAPH) == []


def bar_chart(canvas):
    sketch("\n".join(f"{tick}\n\n" for tick in (40, 30, 20, 10)) + "\n      North   South   West    East")(canvas)
    canvas.grid([50, 85, 270], [HEIGHT - y for y in range(94, 240, 30)])
    for number, height in enumerate((35, 80, 55, 100)):
        canvas.rect(95 + 44 * number, HEIGHT - 214, 20, height, stroke=0, fill=1)


CONTENTS = (
    "Planting the orchard     3\nPruning and grafting     11\nPests                    24\nHarvest                  30"
)
NOT_TABLES = {
    "contents": [sketch(CONTENTS)],
    "list": [sketch("1.   Prune in winter\n2.   Spray in spring\n3.   Pick in autumn")],
    "two columns of prose": [prose(100, columns=45), prose(100, x=320, columns=45)],
    "framed paragraph": [prose(100), lambda canvas: canvas.rect(50, HEIGHT - 140, 480, 55)],
    "chart": [bar_chart],
}


@pytest.mark.parametrize("drawings", NOT_TABLES.values(), ids=NOT_TABLES)
@whatever_proposed
def test_what_only_lines_up_is_text(drawings, kind):
    content, regions = parse(*drawings, kind=kind)
    assert {region.type for region in regions} == {BlockType.PARAGRAPH}
    assert sum(len(region.glyphs) for region in regions) == len(content.glyphs)


def test_a_demoted_contents_page_keeps_one_entry_a_line():
    content, regions = parse(sketch(CONTENTS))
    assert texts(content, [region.glyphs for region in regions])[:2] == [
        "Planting the orchard 3",
        "Pruning and grafting 11",
    ]


def test_rising_figures_under_a_heading_are_not_page_numbers():
    assert len(tables_in(sketch("Crop grown               Tons\n" + CONTENTS))) == 1


def test_a_total_two_blank_lines_down_stays_with_the_rows_that_were_proposed():
    body = sketch("               2026      2025\nOpening       1,317     1,365\nAdded           205       330")
    with PdfFile(pdf(lambda canvas: (body(canvas), sketch("Closing       1,522     1,695", top=168)(canvas)))) as file:
        content = file.read(1)
    above = content.glyphs.box[:, 1] < 160
    regions = [Region(BlockType.TABLE, bounds(content.glyphs.box[own]), np.flatnonzero(own)) for own in (above, ~above)]
    (found,) = with_tables(content, regions)
    assert rows_of(content, found.grid)[-1] == "Closing|1,522|1,695"


def test_the_model_is_not_shown_the_scattered_labels_of_a_drawing(monkeypatch):
    def drawing(canvas):
        canvas.grid([50, 300, 560], [HEIGHT - y for y in range(90, 700, 20)])
        for number in range(60):
            write(canvas, f"R{number}", 55 + number * 4, 100 + (number * 37 % 60) * 9, "Helvetica", 2)
            write(canvas, "V", 545 - number * 4, 100 + (number * 37 % 60) * 9, "Helvetica", 2)

    monkeypatch.delattr(extents, "predict")
    assert tables_in(drawing, kind=BlockType.FIGURE) == []


def test_a_box_around_the_parts_of_a_sum_is_no_table_of_its_own():
    rows = [("", "2026", "2025", "2024"), ("Unsecured", "349", "276", "251"), ("Secured", "622", "544", "490")]
    rows += [("Land", "339", "283", "260"), ("Shares", "182", "160", "150"), ("Other", "101", "101", "80")]
    rows += [("Stock", "10", "11", "12"), ("Total", "981", "831", "753")]

    def statement(canvas):
        for (row, cells), column in product(enumerate(rows), range(4)):
            write(canvas, cells[column], (60, 200, 260, 320)[column], 110 + 14 * row, "Helvetica", 10)
        canvas.grid([190, 250, 310, 370], [HEIGHT - 142, HEIGHT - 198])

    assert tables_in(statement) == [["|".join(row) for row in rows]]
