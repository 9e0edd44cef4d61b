"""Cells that a page break cuts in two."""

from enum import Enum, auto

from msgspec.structs import replace

from docparse.model.document import Cell, Table
from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex
from docparse.text.joining import append_line, word_test
from docparse.text.numbering import read_numbers
from docparse.text.spans import plain_text, spans_of, styled_only

_FIGURE = regex(r"[^\w]{0,3}\d[\d\W]*")
_AMOUNT = regex(r"[-(]?\d{1,3}(,\d{3})*(\.\d\d)?%?\)?")
_IDEOGRAPH = regex(f"[{IDEOGRAPHIC}]")
_OPEN_END = regex(r"(?:[a-z]-|[,，、(（]|\b(?:and|or|of|the|for|to|in|on|with|by|from|at|than|as|an?))$")
_CLOSED_END = regex(r"[.。;；:：!?]$")
_OPENS_ENTRY = regex(r"其中|[加减][:：]|[合小总]计")
_PROSE_LENGTH = 60
_TALLEST_SPAN = 2000
"""In cells: how far back those that reach the last row are sought."""


class _Sign(Enum):
    """What two cells, one on each side of the break, say about being one."""

    ONE = auto()
    LIKELY = auto()
    EITHER = auto()
    TWO = auto()


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text) is not None


def mend_cut(table: Table, cells: list[Cell], full: list[bool]) -> tuple[list[Cell], bool]:
    """Gives the table's last cells the rest of their text, from the `cells` that are to follow it.

    `full` says which of the last cells, from the left, have no room left on their last line.
    Returns the cells that remain, and whether their first row was the rest of the table's last.
    """
    recent = range(max(len(table.cells) - _TALLEST_SPAN, 0), len(table.cells))
    last = sorted(
        (n for n in recent if table.cells[n].row + table.cells[n].row_span == table.rows),
        key=lambda n: table.cells[n].column,
    )
    first = [cell for cell in cells if cell.row == table.rows]
    places = [[(cell.column, cell.column_span) for cell in row] for row in ([table.cells[n] for n in last], first)]
    if places[0] != places[1] or len(full) != len(last):
        return cells, False
    pairs = [(table.cells[n], cell) for n, cell in zip(last, first, strict=True)]
    signs = [_sign(above.text, below.text, is_full) for (above, below), is_full in zip(pairs, full, strict=True)]
    # A new row would fill the columns that the last one fills.
    left_blank = any(above.text and not below.text for above, below in pairs)
    likely = signs.count(_Sign.LIKELY)
    new_sentences = sum(bool(_CLOSED_END.search(above.text)) and below.text[:1].isupper() for above, below in pairs)
    is_new_row = _Sign.TWO in signs or (new_sentences > 1 and not left_blank)
    is_cut = not is_new_row and (_Sign.ONE in signs or likely > 1 or (likely > 0 and (left_blank or _alone(pairs))))
    rest = []
    for index, (above, below), sign in zip(last, pairs, signs, strict=True):
        spans_rows = above.row_span > 1 or below.row_span > 1
        if is_cut or (
            spans_rows and above.text and above.row >= table.header_rows and (not below.text or sign is _Sign.ONE)
        ):
            table.cells[index] = _joined(above, below, above.row_span + below.row_span - is_cut)
        else:
            rest.append(below)
    return rest + [replace(cell, row=cell.row - is_cut) for cell in cells[len(first) :]], is_cut


def _alone(pairs: list[tuple[Cell, Cell]]) -> bool:
    return sum(bool(below.text) for _, below in pairs) == 1


def _sign(above: str, below: str, is_full: bool) -> _Sign:
    if not below:
        return _Sign.EITHER
    if not above:
        return _Sign.TWO
    if is_figure(above) and is_figure(below):
        is_cut = _AMOUNT.fullmatch(above + below) and not (_AMOUNT.fullmatch(above) and _AMOUNT.fullmatch(below))
        return _Sign.ONE if is_cut else _Sign.LIKELY if is_full and 2 * len(below) <= len(above) else _Sign.TWO
    is_prose = len(above) + 2 * len(_IDEOGRAPH.findall(above)) > _PROSE_LENGTH
    if _CLOSED_END.search(above) or (read_numbers(below) and not _OPEN_END.search(above)) or _OPENS_ENTRY.match(below):
        return _Sign.EITHER if is_prose else _Sign.TWO
    unclosed = above.count("（") + above.count("(") > above.count("）") + above.count(")")
    if unclosed or _OPEN_END.search(above) or (below[0].islower() and above[0].isupper() and (is_full or " " in above)):
        return _Sign.ONE
    if is_full and above != below:
        return _Sign.LIKELY
    return _Sign.EITHER if is_prose else _Sign.TWO


def _joined(above: Cell, below: Cell, row_span: int) -> Cell:
    spans = list(spans_of(above.text, above.spans))
    append_line(spans, spans_of(below.text, below.spans), word_test(f"{above.text[-2000:]}\n{below.text}"))
    return replace(above, text=plain_text(spans), spans=styled_only(spans), row_span=row_span)
