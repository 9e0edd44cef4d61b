"""Charts, addresses, answers and ruled paper: what stands near tables, or looks like one."""

import numpy as np
import pytest
from msgspec.structs import replace

from docparse.model.document import BlockType
from docparse.tables.grid import Structure
from docparse.tables.reading import _is_lined_paper
from tests.support.pdfs import HEIGHT
from tests.unit.tables.sketches import parse, sketch, table, tables_in, texts

SIDEBAR = """
    ==============================
    Sector                 Banks
    ==============================
    Shares                 2,741
    ==============================
    Market value             196
    ==============================
    Debt ratio              92.1
    ==============================
    Share price
    ==============================
    10%     Bank    Index
    5%
    0%
    -5%
            2022    2023    2024
    ==============================
"""
BOX = """
    +========+=======+
    | Bill   | Count |
    +========+=======+
    | $5     | 5     |
    +========+=======+
    | $10    | 3     |
    +========+=======+
    | $20    | 2     |
    +========+=======+
"""
BILLS = ["Bill|Count", "$5|5", "$10|3", "$20|2"]


def curve(canvas):
    path = canvas.beginPath()
    path.moveTo(90, HEIGHT - 240)
    for step in range(1, 13):
        path.lineTo(90 + 10 * step, HEIGHT - (206 if step % 2 else 240))
    canvas.drawPath(path)


def test_a_table_ends_before_a_chart_and_its_title_that_are_ruled_off_like_its_rows():
    assert tables_in(sketch(SIDEBAR), curve, kind=BlockType.PARAGRAPH) == [
        ["Sector|Banks", "Shares|2,741", "Market value|196", "Debt ratio|92.1"]
    ]


def test_a_boxed_table_leaves_out_the_lines_that_stick_out_under_it():
    answers = sketch("F 5/22        H 5/11\nG 3/11        J 8/11", left=70, top=184)
    assert tables_in(sketch(BOX, left=100), answers) == [BILLS]


def test_a_box_on_ruled_paper_leaves_out_the_heading_above_it():
    def paper(canvas):
        for y in range(85, 176, 18):
            canvas.line(40, HEIGHT - y, 400, HEIGHT - y)

    assert tables_in(paper, sketch("3. Birthday money", top=87), sketch(BOX, left=100)) == [BILLS]


def test_notes_on_ruled_paper_are_no_table_though_their_title_has_a_gap():
    cells = np.array([[0, 1], *([row, row] for row in range(2, 12))])
    notes = Structure(cells, np.arange(12), 1, np.arange(2), False, 0.0)
    assert _is_lined_paper(notes)
    assert not _is_lined_paper(replace(notes, cells=np.arange(22).reshape(11, 2)))


def test_a_rule_that_has_faded_at_one_end_still_parts_two_cells():
    faded = """
        +==================+=======+
        | Grade            | Index |
        +==================+=======+
        | One              | 50    |
        +==================+=======+
        | Two              | 100   |
        |      ============+=======+
        | Six              | 200   |
        +==================+=======+
    """
    assert table(faded) == ["Grade|Index", "One|50", "Two|100", "Six|200"]


@pytest.mark.parametrize("form", ["{} ", "{}  ", "{}. ", "({}) "])
def test_lettered_answers_are_no_table(form):
    a, b, c, d = map(form.format, "ABCD")
    assert tables_in(sketch(f"{a}12        {c}16\n{b}14        {d}18\n==========================")) == []


def test_names_beside_their_addresses_are_a_paragraph_each():
    contacts = """
        ==================================
        Analyst     Licence S106052
                    one@example.com
        Assistant   Licence S106012
                    two@example.com
        ==================================
    """
    content, regions = parse(sketch(contacts))
    assert [region.type for region in regions] == [BlockType.PARAGRAPH] * 2
    assert texts(content, [region.glyphs for region in regions]) == [
        "Analyst Licence S106052 one@example.com",
        "Assistant Licence S106012 two@example.com",
    ]


def test_a_directory_of_addresses_is_a_table():
    directory = """
        Desk       Address
        Sales      one@example.com
        Support    two@example.com
    """
    assert table(directory) == ["Desk|Address", "Sales|one@example.com", "Support|two@example.com"]


def test_line_numbers_outside_a_box_label_its_rows():
    form = """
             +==========+=======+=======+
             | Name     | Age   | Months|
             +==========+=======+=======+
        10a  | Ann      | 5     | 12    |
             +==========+=======+=======+
        10b  | Ben      | 7     | 11    |
             +==========+=======+=======+
        10c  | Cy       | 9     | 10    |
             +==========+=======+=======+
    """
    assert table(form) == ["|Name|Age|Months", "10a|Ann|5|12", "10b|Ben|7|11", "10c|Cy|9|10"]


def test_rules_and_shading_written_as_curves_that_do_not_bend_are_no_art():
    def draw(canvas):
        for y, height in ((300, 0.4), (400, 30)):
            path = canvas.beginPath()
            path.moveTo(100, y)
            path.curveTo(150, y, 150, y, 200, y)
            path.lineTo(200, y + height)
            path.curveTo(150, y + height, 150, y + height, 100, y + height)
            path.close()
            canvas.drawPath(path, stroke=0, fill=1)

    content, _ = parse(sketch("Some text"), draw)
    assert (len(content.rules), len(content.fills), len(content.drawings)) == (1, 1, 0)
