"""Tables whose rules are typed."""

import docparse
from tests.unit.formulas.pages import typeset

SALES = """
+---------+----------+--------+
| name    | city     | amount |
+---------+----------+--------+
| Alice   | New York |  12.50 |
| Bob     | Paris    |   7.00 |
| Carol M | Rome     | 130.25 |
| Dan     | Oslo     |   9.10 |
+---------+----------+--------+
"""


def test_typed_bars_and_corners_are_rules():
    assert docparse.parse(typeset(f"Table 1: Sales\n\n```{SALES}```")).markdown.splitlines()[2:] == [
        "| name | city | amount |",
        "| --- | --- | --- |",
        "| Alice | New York | 12.50 |",
        "| Bob | Paris | 7.00 |",
        "| Carol M | Rome | 130.25 |",
        "| Dan | Oslo | 9.10 |",
    ]


def test_a_column_of_operators_is_no_rule():
    cells = "[Sign], [Meaning], `|`, [Bitwise or], `|=`, [Assign or], `|>`, [Pipe], `&`, [Bitwise and]"
    (table,) = docparse.parse(typeset(f"#table(columns: 2, inset: 3pt, {cells})")).blocks
    assert [cell.text for cell in table.table.cells][::2] == ["Sign", "|", "|=", "|>", "&"]
