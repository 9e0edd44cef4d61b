"""What rules do and do not say about a grid."""

import textwrap

import pytest

from docparse.model.document import BlockType
from tests.support.pdfs import HEIGHT, PARAGRAPHS
from tests.unit.tables.sketches import sketch, table, tables_in

CROPS = """
    +========+=======+=======+
    | Crop   | Tons  | Bins  |
    +========+=======+=======+
    | Apple  | 120   | 41    |
    +========+=======+=======+
    | Pear   | 64    | 17    |
    +========+=======+=======+
"""
OWNERS = """
    +========+===============+
    | Field  | Owner         |
    +========+===============+
    | North  | Abbey         |
    +========+===============+
    | South  | Mill          |
    +========+===============+
"""


def test_an_underlined_link_does_not_cut_its_cell():
    grid = sketch("""
        +========+=====================+
        | Rules  | See the full list   |
        |        | of growers online   |
        +========+=====================+
        | Fees   | None                |
        +========+=====================+
        | Term   | One year            |
        +========+=====================+
    """)
    (found,) = tables_in(grid, lambda canvas: canvas.line(120, HEIGHT - 116.2, 222, HEIGHT - 116.2))
    assert found == ["Rules|See the full list of growers online", "Fees|None", "Term|One year"]


@pytest.mark.parametrize("bordered", [False, True])
def test_a_line_between_grids_parts_them_though_one_has_all_the_rules_of_the_other(bordered):
    def border(canvas):
        if bordered:
            canvas.rect(55, HEIGHT - 238, 147.5, 137)

    drawings = sketch(CROPS), sketch("Others", left=71, top=160), sketch(OWNERS, top=172), border
    assert tables_in(*drawings) == [
        ["Crop|Tons|Bins", "Apple|120|41", "Pear|64|17"],
        ["Field|Owner", "North|Abbey", "South|Mill"],
    ]


def test_a_boxed_paragraph_between_rows_stays_in_its_grid():
    lines = textwrap.wrap(PARAGRAPHS[0], 24)[:5]
    picture = (
        CROPS.rstrip()
        + "".join(f"\n    |{line:24}|" for line in lines)
        + CROPS.replace("Crop   | Tons  | Bins", "Plum   | 12    | 5   ")
    )
    found = table(picture)
    assert found[2:5] == ["Pear|64|17", " ".join(lines) + " >3", "Plum|12|5"]


def test_a_heading_above_a_grid_with_open_sides_is_not_its_first_row():
    page = sketch("""
          Harvest
        =========+=======+========
          Crop   | Tons  | Bins
        =========+=======+========
          Apple  | 120   | 41
        =========+=======+========
          Pear   | 64    | 17
        =========+=======+========
    """)
    assert tables_in(page, kind=BlockType.PARAGRAPH) == [["Crop|Tons|Bins", "Apple|120|41", "Pear|64|17"]]


def test_figures_with_an_empty_place_between_them_stay_apart_though_their_rules_are_missing():
    found = table("""
        +========+=======+=======+=======+
        | Crop   | Tons  | Bins  | Price |
        +========+=======+=======+=======+
        | Apple  | 120             4.10  |
        +========+=======+=======+=======+
        | Pear   | 64    | 17    | 3.25  |
        +========+=======+=======+=======+
        | Plum   | 12    | 5     | 6.00  |
        +========+=======+=======+=======+
    """)
    assert found[1] == "Apple|120 >2|4.10"


def test_two_tall_cells_of_prose_under_a_header_are_a_table():
    lines = textwrap.wrap(" ".join(PARAGRAPHS * 9), 42)
    rule, rows = f"+{'=' * 44}+{'=' * 44}+", [("Matter", "Response"), *zip(lines[:24], lines[24:48], strict=True)]
    head, *body = (f"| {left:43}| {right:43}|" for left, right in rows)
    (found,) = tables_in(sketch("\n".join([rule, head, rule, *body, rule])), kind=BlockType.PARAGRAPH)
    assert found == ["Matter|Response", f"{' '.join(lines[:24])}|{' '.join(lines[24:48])}"]


def test_two_unruled_columns_are_found_without_the_layout_model():
    rows = [("Colour", "15 points"), ("Size", "5 points"), ("Taste", "25 points"), ("Skin", "10 points")]
    rows += [("Stalk", "5 points"), ("Keeping", "20 points")]
    picture = "\n".join(f"{name:16}{points}" for name, points in rows)
    assert tables_in(sketch(picture), kind=BlockType.PARAGRAPH) == [["|".join(row) for row in rows]]


def test_the_end_of_a_cut_row_is_no_header_for_later_rows_to_repeat():
    rule, end = "+==========+================+=======+", "|          | day            |       |"
    rows = [
        f"| {name:9}| Until the last | {n}00   |\n{end}\n{rule}"
        for n, name in enumerate(("Ash", "Elm", "Oak", "Yew"), 1)
    ]
    assert len(table("\n".join([rule, end, rule, *rows]))) == 5


def test_the_values_in_one_cell_follow_their_labels_in_the_cell_beside_it():
    invoice = """
        +========+===========+===============+
        | Item   | Count     | Price         |
        +========+===========+===============+
        | Pears  | 12        | 4.50          |
        +========+===========+===============+
        | Seller | Name:     | Orchard Ltd   |
        |        | Address:  | 4 Mill Lane   |
        |        | Bank:     | County Bank   |
        +========+===========+===============+
    """
    (found,) = tables_in(sketch(invoice))
    assert "Address: 4 Mill Lane Bank: County Bank" in found[-1]
