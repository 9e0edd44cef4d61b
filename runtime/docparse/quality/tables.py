"""Doubts about a table's grid."""

import math
from collections import defaultdict

from docparse.model.document import Cell, Table
from docparse.patterns import regex
from docparse.quality.signals import Amounts, Signal

_HOPELESS = 0.02
_AMOUNT = r"[-−(]?[$€£¥]?\d[\d,.]*%?\)?"
_SEVERAL_AMOUNTS = regex(rf"(?:^|(?<=\d ))(?:[$€£¥] )?{_AMOUNT} (?:[$€£¥] )?(?!\(){_AMOUNT}(?!\S)")


def doubts_of_table(table: Table, confidence: float, gaps: int) -> Amounts:
    """`gaps` counts the wide gaps inside its cells."""
    yield Signal.TABLE, min(len(table.cells) / 40, 2)
    yield Signal.TABLE_ODDS, -math.log(max(confidence, _HOPELESS)) / 2
    body = [cell for cell in table.cells if cell.row >= table.header_rows]
    yield Signal.CROWDED_CELLS, gaps / 2 + sum(bool(_SEVERAL_AMOUNTS.search(cell.text)) for cell in body)
    yield Signal.RAGGED_TABLE, _raggedness(table, body)


def _raggedness(table: Table, body: list[Cell]) -> float:
    """Columns with no heading or next to no text, and rows that go on with the row above."""
    of_column, of_row = defaultdict(list), defaultdict(list)
    for cell in body:
        if cell.text:
            of_column[cell.column].append(cell)
            of_row[cell.row].append(cell)
    unnamed = sum(not name for name in table.column_names()[1:]) if table.header_rows else 0
    sparse = sum(0 < 4 * len(cells) < len(of_row) for cells in of_column.values())
    torn = sum(
        cells[0].column > 0 and 2 * len(cells) <= table.columns and not cells[0].text[0].isdigit()
        for cells in of_row.values()
    )
    return (unnamed + sparse + torn) / 2
