"""Tables that a page break cuts."""

import pytest

from docparse.model.document import Cell, Table
from tests.unit.assemble.drafts import blocks_of, table

EDGES = (72, 150, 450, 532)
HEADER = ["Asset", "Work", "Cost"]


def part(rows, full=(), header_rows=1, edges=EDGES):
    draft = table(rows, edges, full_cells=[column in full for column in range(len(rows[0]))])
    draft.block.table.header_rows = header_rows
    return draft


def tables_of(*parts):
    found = [block.table for block in blocks_of(*([each] for each in parts))]
    return [[[c.text for c in each.cells if c.row == row] for row in range(each.rows)] for each in found]


@pytest.mark.parametrize(
    ("last", "full", "first", "whole"),
    [
        (["Pump", "Flush the", "9.50"], (), ["", "housing.", ""], ["Pump", "Flush the housing.", "9.50"]),
        (["水泵", "购建固定资产支付", "9.50"], (1,), ["", "的现金", ""], ["水泵", "购建固定资产支付的现金", "9.50"]),
        (["Pump", "Flush", "1,234,5"], (2,), ["", "", "67.89"], ["Pump", "Flush", "1,234,567.89"]),
    ],
)
@pytest.mark.parametrize("repeated", [[], [HEADER]])
def test_a_row_that_the_break_cuts_is_one(last, full, first, whole, repeated):
    after = ["Fan", "Oil", "2.00"]
    parts = part([HEADER, last], full), part([*repeated, first, after], header_rows=len(repeated))
    assert tables_of(*parts) == [[HEADER, whole, after]]
    assert blocks_of(*([each] for each in parts))[0].table.row_pages == [1, 1, 2]


@pytest.mark.parametrize(
    ("last", "full", "first"),
    [
        (["Pump", "Flush the housing", "9.50"], (0, 1, 2), ["Fan", "Oil the bearing", "2.00"]),
        (["Pump", "Flush", "9.50"], (), ["Cooling", "", ""]),
        (["水泵", "购建固定资产支付", "9.50"], (1,), ["", "（二）其他收益", ""]),
        (["Pump", "Flush the", ""], (1,), ["", "housing", "2.00"]),
    ],
)
def test_a_new_row_after_the_break_stays_its_own(last, full, first):
    assert tables_of(part([HEADER, last], full), part([first], header_rows=0)) == [[HEADER, last, first]]


def test_a_label_that_spans_rows_goes_on_over_the_break():
    before, after = part([HEADER], ()), part([["", "Oil", "2.00"]], header_rows=0)
    before.block.table.cells += [Cell(1, 0, "Pump", row_span=2), Cell(1, 1, "Flush"), Cell(1, 2, "9.50")]
    before.block.table.cells += [Cell(2, 1, "Seal"), Cell(2, 2, "4.00")]
    before.block.table.rows = 3
    (block,) = blocks_of([before], [after])
    assert [(cell.text, cell.row_span) for cell in block.table.cells if cell.column == 0] == [("Asset", 1), ("Pump", 3)]


def test_a_row_of_figures_is_kept_though_it_repeats_the_first():
    rows = [["12.00", "0.50", "12.50"], ["31.00", "1.50", "32.50"]]
    assert tables_of(part(rows, header_rows=0), part(rows, header_rows=0)) == [rows * 2]


def test_a_table_with_a_header_of_its_own_is_another_though_its_columns_agree():
    first, second = [HEADER, ["Pump", "Flush", "9.50"]], [["Debtor", "Town", "Owed"], ["Mill", "Leeds", "50"]]
    assert tables_of(part(first), part(second)) == [first, second]


@pytest.mark.parametrize("sides", [(72, 532), (90, 400)], ids=["closed", "open"])
def test_a_header_that_the_break_cuts_after_its_first_row_stays_with_its_table(sides):
    top, rest = [["Asset", "Bought and sold"]], [["", "Bought", "Sold"], ["Pumps", "12", "7"]]
    (block,) = blocks_of([part(top, header_rows=0, edges=(sides[0], 150, sides[1]))], [part(rest)])
    assert block.table.header_rows == 2
    assert block.table.cells[:4] == [
        Cell(0, 0, "Asset", row_span=2),
        Cell(0, 1, "Bought and sold", column_span=2),
        Cell(1, 1, "Bought"),
        Cell(1, 2, "Sold"),
    ]


def test_parts_that_each_have_a_rule_of_their_own_share_a_grid():
    first, second = [["Asset", "Work", "Cost"], ["Pump", "Flush", "9.50"]], [["Fan", "1", "2", "3"]]
    (block,) = blocks_of([part(first)], [part(second, header_rows=0, edges=(72, 150, 300, 400, 532))])
    places = [(cell.column, cell.column_span) for cell in block.table.cells[3:]]
    assert places == [(0, 1), (1, 3), (4, 1), (0, 1), (1, 1), (2, 1), (3, 2)]


def test_a_part_with_other_rules_and_sides_is_another_table():
    other = part([["Fan", "1", "2", "3"]], header_rows=0, edges=(100, 190, 300, 400, 500))
    assert len(tables_of(part([HEADER, ["Pump", "Flush", "9.50"]]), other)) == 2


def test_a_part_whose_cells_all_span_columns_continues_the_grid():
    remark = part([["Remarks", "None"]], header_rows=0, edges=(72, 150, 532))
    (block,) = blocks_of([part([HEADER, ["Pump", "Flush", "9.50"]])], [remark])
    assert block.table == Table(
        3, 3, 1, [*block.table.cells[:6], Cell(2, 0, "Remarks"), Cell(2, 1, "None", column_span=2)], [1, 1, 2]
    )


def test_a_row_of_new_sentences_is_not_the_rest_of_the_last():
    said = "The version of the schema in which this field was first added to it."
    last, first = ["SinceVersion", said, said], ["deprecated", "Says when it was withdrawn.", "Must be lower."]
    assert tables_of(part([HEADER, last], (0,)), part([HEADER, first])) == [[HEADER, last, first]]
