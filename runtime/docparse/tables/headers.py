"""Where a table's header ends, and its rows."""

from itertools import pairwise

from docparse.tables import cues
from docparse.tables.heights import Board
from docparse.tables.phrases import Line
from docparse.tables.rows import WIDER_PITCH
from docparse.tables.separation import CERTAIN, LIKELY, Row, is_row_to_a_line, row_of, separation
from docparse.tables.sheet import Sheet

_MOST_HEADER_LINES = 12
_MOST_UNRULED_HEADER_LINES = 4
_FULL_RULE = 0.8
_WRAP_STEP = 1.3
"""In ems."""


def count_header_lines(sheet: Sheet) -> int:
    """Up to the first rule across the table, the first edge of shading, or else the first row of data."""
    lines, bands = sheet.lines, sheet.bands
    top = range(1, min(len(lines), 2 * _MOST_HEADER_LINES))
    first_ruled = int(sheet.floors.any(axis=0).argmax()) if sheet.walls.any() else 0
    full = sheet.floors[:, first_ruled] & (sheet.floors.mean(axis=1) >= _FULL_RULE)
    ruled = [n for n in top if full[bands[n - 1] : bands[n]].any()]
    shaded = [n for n in top if sheet.shades[n - 1] != sheet.shades[n]]
    data = next((n for n in top if _is_data(lines[n])), len(lines))
    # A filled header or a thick bar needs no rule under it, and the first rule is then under the first row.
    early = bool(ruled and shaded) and shaded[0] < ruled[0] and lines[0][0].bold and not lines[shaded[0]][-1].bold
    for stops in (shaded, ruled) if early else (ruled, shaded):
        if stops and _may_be_header(sheet, stops[0]):
            last = lines[stops[0] - 1]
            above = lines[max(stops[0] - 2, 0)][0]
            if stops is shaded and last[-1].last == above.last == 0 and above.bold and not last[0].bold:
                return stops[0] - 1  # The first stripe comes after a section's label.
            later = (stop for stop in stops[1:] if stop <= min(data, stops[0] + _MOST_UNRULED_HEADER_LINES))
            return next(
                (stop for stop in later if len(last) < len(lines[stop - 1]) and _groups(last, lines[stop - 1])),
                stops[0],
            )
    figures_follow = data <= _MOST_UNRULED_HEADER_LINES and data < len(lines)
    if is_row_to_a_line(sheet, 0) and 2 * sum(map(_is_data, lines[data:])) <= len(lines) - data:
        figures_follow = False  # A figure here and there, as in a list of settings.
    count = 1
    while count < min(data, _MOST_UNRULED_HEADER_LINES, len(lines) - 1) and _runs_on(sheet, count, figures_follow):
        count += 1
    return count


def _groups(above: Line, below: Line) -> bool:
    """Whether the lower line has headings, besides the first column's, where the upper one has none."""
    return above[-1].first > 0 and bool({p.first for p in below} - {p.first for p in above} - {0})


def _may_be_header(sheet: Sheet, count: int) -> bool:
    """Sub-headings can be figures, and a second line can be whole, but not line after line."""
    lines = sheet.lines[:count]
    allowed = 1 if lines[0][0].first == 0 and _is_data(lines[0]) else 2
    if count > _MOST_HEADER_LINES or sum(map(_is_data, lines[1:])) >= allowed:
        return False
    rows = [row_of(sheet, number) for number in range(count)]
    if sum(separation(*pair, sheet) > CERTAIN for pair in pairwise(rows)) > 1:
        return False
    labelled = [(upper, lower) for upper, lower in pairwise(rows) if 0 in upper.opening and 0 in lower.opening]
    return sheet.walls[0].sum() > 2 or sum(separation(*pair, sheet) > LIKELY for pair in labelled) < 2


def _runs_on(sheet: Sheet, number: int, figures_follow: bool) -> bool:
    """Whether this line is more of a header that has no rule under it."""
    above, below = sheet.lines[number - 1], sheet.lines[number]
    upper, lower = row_of(sheet, number - 1), row_of(sheet, number)
    if below[0].bold != above[0].bold:
        return False
    if _groups(above, below):
        return True
    pitch, *later = (b - a for a, b in pairwise(sheet.middles[number - 1 : number + 5]))
    if figures_follow and below[-1].first > 0 and pitch < _WRAP_STEP * sheet.em:
        return True
    if pitch * WIDER_PITCH < max(later):
        return separation(upper, lower, sheet) < LIKELY
    return separation(upper, lower, sheet) < 0 and not is_row_to_a_line(sheet, 0)


def _is_data(line: Line) -> bool:
    cells = [phrase for phrase in line if phrase.first > 0]
    values = sum(p.value and not cues.is_date(p.text) and not cues.opens_range(p.text) for p in cells)
    return values > 0 and 2 * values >= len(cells)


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
    while count < len(board.rows) - 1 and not _holds_figures(board, count):
        above, finer = board.patches(count - 1), len(board.patches(count)) > len(board.patches(count - 1))
        if not any(patch.bottom >= count or (finer and patch.first < patch.last) for patch in above):
            break
        count += 1
    return count


def _holds_figures(board: Board, row: int) -> bool:
    line = [patch.phrases[0] for patch in board.patches(row)]
    return _is_data(line) and any(cues.is_number(phrase.text) for phrase in line)


def _opens_with_data(board: Board) -> bool:
    """Whether the first row has figures where the next has, and nothing sets it apart."""
    first, second = ({patch.first: patch.phrases[0] for patch in board.patches(row)} for row in (0, 1))
    figures = [c for c, phrase in first.items() if cues.is_number(phrase.text) and not cues.is_date(phrase.text)]
    named = [c for c, phrase in second.items() if c in first and cues.is_number(phrase.text) and not first[c].value]
    bolder = all(phrase.bold for phrase in first.values()) and not all(phrase.bold for phrase in second.values())
    ruled_off = not board.ruled and board.rows[0].band != board.rows[1].band
    return bool(figures) and 0 in first and len(named) < len(figures) and not bolder and not ruled_off
