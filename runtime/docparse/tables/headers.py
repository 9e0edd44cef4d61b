"""Where a table's header ends, and its rows."""

from itertools import pairwise
from statistics import median

from docparse.tables import cues
from docparse.tables.heights import Board
from docparse.tables.phrases import Line
from docparse.tables.rows import WIDER_PITCH, Row, row_of
from docparse.tables.sheet import Sheet

_MOST_HEADER_LINES = 12
_MOST_UNRULED_HEADER_LINES = 4
_FULL_RULE = 0.8


def count_header_lines(sheet: Sheet) -> int:
    lines, bands = sheet.lines, sheet.bands
    full = sheet.floors[:, 0] & (sheet.floors.mean(axis=1) >= _FULL_RULE)
    ruled = [n for n in range(1, len(lines)) if full[bands[n - 1] : bands[n]].any()]
    shaded = [n for n in range(1, len(lines)) if sheet.shades[n - 1] != sheet.shades[n]]
    data = next((n for n in range(1, len(lines)) if _is_data(lines[n])), len(lines))
    for stops in (ruled, shaded):
        if stops and stops[0] <= _MOST_HEADER_LINES and sum(map(_is_data, lines[1 : stops[0]])) < 2:
            if stops[0] > data and sum(map(_is_data, lines[: stops[0]])) > 1 and lines[0][0].first == 0:
                continue
            grouped = len(lines[stops[0] - 1]) < len(lines[stops[0]]) and lines[stops[0] - 1][-1].first > 0
            return stops[1] if grouped and len(stops) > 1 and stops[1] <= min(data, stops[0] + 3) else stops[0]
    pitches = [b - a for a, b in pairwise(sheet.middles)]
    count = 1
    while count < min(data, _MOST_UNRULED_HEADER_LINES, len(lines) - 1):
        above, below = lines[count - 1], lines[count]
        under_groups = len(above) < len(below) and above[-1].first > 0
        if not (under_groups or pitches[count - 1] * WIDER_PITCH < median(pitches)):
            break
        count += 1
    return count


def _is_data(line: Line) -> bool:
    values = sum(phrase.value and not cues.is_date(phrase.text) for phrase in line[1:])
    return values > 0 and 2 * values >= len(line) - 1


def header_rows(sheet: Sheet, count: int) -> list[Row]:
    """In a header, stacked lines are one heading unless a rule parts them or the upper one covers more columns."""
    rows: list[Row] = []
    for number in range(count):
        row = row_of(sheet, number)
        if rows and rows[-1].band == row.band and not _is_subdivided(rows[-1], row):
            rows[-1].add(row)
        else:
            rows.append(row)
    return rows


def _is_subdivided(upper: Row, lower: Row) -> bool:
    for above in upper.closing.values():
        under = [below for column in above.columns if (below := lower.opening.get(column))]
        if len(under) > 1 or (
            under and under[0].last < above.last and abs(under[0].centre - above.centre) > above.size
        ):
            return True
    return False


def count_header_rows(board: Board) -> int:
    """Headings that span reach down to those that they group. A table that opens with a row of data has none."""
    if len(board.rows) == 1 or (board.header == 1 and _opens_with_data(board)):
        return 0
    count = board.header
    while count < len(board.rows) - 1 and not _is_data([patch.phrases[0] for patch in board.patches(count)]):
        above, finer = board.patches(count - 1), len(board.patches(count)) > len(board.patches(count - 1))
        if not any(patch.bottom >= count or (finer and patch.first < patch.last) for patch in above):
            break
        count += 1
    return count


def _opens_with_data(board: Board) -> bool:
    """Whether the first row has figures where the next has, and nothing sets it apart."""
    first, second = ({patch.first: patch.phrases[0] for patch in board.patches(row)} for row in (0, 1))
    figures = [c for c, phrase in first.items() if cues.is_number(phrase.text) and not cues.is_date(phrase.text)]
    named = [c for c, phrase in second.items() if c in first and cues.is_number(phrase.text) and not first[c].value]
    bolder = all(phrase.bold for phrase in first.values()) and not all(phrase.bold for phrase in second.values())
    ruled_off = not board.ruled and board.rows[0].band != board.rows[1].band
    return bool(figures) and 0 in first and len(named) < len(figures) and not bolder and not ruled_off
