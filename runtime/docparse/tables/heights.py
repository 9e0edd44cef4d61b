"""Row spans: cells that reach over the rows above and below their text."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from docparse.tables import cues
from docparse.tables.phrases import Phrase
from docparse.tables.separation import Row, reads_on
from docparse.tables.sheet import Sheet

_OFF_CENTRE = 0.6
"""In rows."""
_OFF_THE_ROW = 0.25
"""In ems."""


class Patch(Struct, eq=False):
    """A cell in the making. Its bounds are inclusive."""

    top: int
    bottom: int
    first: int
    last: int
    phrases: list[Phrase]

    @property
    def middle(self) -> float:
        return (min(p.y0 for p in self.phrases) + max(p.y1 for p in self.phrases)) / 2

    @property
    def value(self) -> bool:
        return all(phrase.value for phrase in self.phrases)


class Board(Struct):
    """The cell at each position of a table."""

    sheet: Sheet
    rows: list[Row]
    header: int
    ruled: bool
    """Whether rules mark every row."""
    at: list[list[Patch | None]]

    def put(self, patch: Patch) -> None:
        for row in range(patch.top, patch.bottom + 1):
            self.at[row][patch.first : patch.last + 1] = [patch] * (patch.last + 1 - patch.first)

    def patches(self, row: int) -> list[Patch]:
        return [patch for patch in dict.fromkeys(self.at[row]) if patch]

    def has_floor(self, row: int, column: int) -> bool:
        """Whether a rule runs above this position."""
        above, below = self.rows[row - 1].band, self.rows[row].band
        return above != below and bool(self.sheet.floors[above:below, column].any())

    def middle(self, row: int) -> float:
        """The height of the row's fullest line."""
        lines, band = self.rows[row].lines, self.rows[row].band
        if not lines:
            return sum(self.sheet.floor_heights[band - 1 : band + 1]) / 2
        return self.sheet.middles[max(lines, key=lambda number: len(self.sheet.lines[number]))]


def lay_out(sheet: Sheet, rows: list[Row], header: int, ruled: bool) -> Board:
    board = Board(sheet, rows, header, ruled, [[None] * len(sheet.columns) for _ in rows])
    for index, row in enumerate(rows):
        patches: list[Patch] = []
        for phrase in sorted((p for number in row.lines for p in sheet.lines[number]), key=lambda p: p.first):
            if patches and phrase.first <= patches[-1].last:
                patches[-1].phrases.append(phrase)
                patches[-1].last = max(patches[-1].last, phrase.last)
            else:
                patches.append(Patch(index, index, phrase.first, phrase.last, [phrase]))
        for patch in patches:
            board.put(patch)
    for column in range(len(sheet.columns)):
        for run, patches in list(_open_runs(board, column)):
            for span, parts in _spans(board, run, patches):
                phrases = [phrase for part in parts for phrase in part.phrases]
                board.put(Patch(span[0], span[-1], parts[0].first, parts[0].last, phrases))
    return board


def _open_runs(board: Board, column: int) -> Iterator[tuple[range, list[Patch]]]:
    """Runs of rows with no rule between them in this column, and their cells, which are all as wide."""
    row = floor = 0
    while row < len(board.rows):
        patch = board.at[row][column]
        if patch is None or patch.first != column:
            row += 1
            continue
        top = row
        while top > floor and _is_open(board, top, top - 1, patch):
            top -= 1
        patches = [patch]
        while row + 1 < len(board.rows) and _is_open(board, row + 1, row + 1, patch):
            row += 1
            if following := board.at[row][column]:
                patches.append(following)
        row = floor = row + 1
        if row - top > 1:
            yield range(top, row), patches


def _is_open(board: Board, boundary: int, row: int, patch: Patch) -> bool:
    """Whether a cell like `patch` could cross the boundary above row `boundary` into `row`."""
    columns = range(patch.first, patch.last + 1)
    if boundary == board.header or any(board.has_floor(boundary, column) for column in columns):
        return False
    other = board.at[row][patch.first]
    if other is None:
        return all(board.at[row][column] is None for column in columns)
    return row > patch.top and (other.first, other.last) == (patch.first, patch.last)


def _spans(board: Board, run: range, patches: list[Patch]) -> list[tuple[range, list[Patch]]]:
    if run[0] < board.header:
        return [(run, patches)]
    first, last = patches[0].first, patches[0].last
    line = patches[0].phrases[0].line
    walled = bool(board.sheet.walls[line, first] or board.sheet.walls[line, last + 1])
    if board.ruled and all(board.rows[a].band != board.rows[b].band for a, b in pairwise(run)):
        one_per_row = len(patches) > max(2, len(run) / 2) or (len(patches) == len(run) and not walled)
        wraps = walled and any(reads_on(a.phrases[-1], b.phrases[0], board.sheet) for a, b in pairwise(patches))
        apart = (
            one_per_row
            and not wraps
            and all(abs(p.middle - board.middle(p.top)) < _OFF_THE_ROW * board.sheet.em for p in patches)
        )
        several_values = len(patches) > 1 and all(patch.value for patch in patches)
        return [] if several_values or apart or (len(patches) > 1 and not walled) else [(run, patches)]
    marks = any(patch.value and not cues.is_number(patch.phrases[0].text) for patch in patches)
    if len(patches) == len(run) or first < last or marks:
        return []
    return _label_spans(board, run, patches, walled)


def _label_spans(board: Board, run: range, patches: list[Patch], walled: bool) -> list[tuple[range, list[Patch]]]:
    """Labels that are centred on a group of rows, or that head a boxed group."""
    em = board.sheet.em
    labels = [[patches[0]]]
    for previous, patch in pairwise(patches):
        gap = patch.phrases[0].baseline - previous.phrases[-1].baseline
        if patch.top == previous.top + 1 and not patch.value and gap < 2 * em:
            labels[-1].append(patch)
        else:
            labels.append([patch])
    to_the_left = {cell for row in run for cell in board.at[row][: patches[0].first]}
    leading = all(cell and cell.top <= run[0] and cell.bottom >= run[-1] for cell in to_the_left)
    between_rows = any(abs(board.middle(p.top) - p.middle) > _OFF_THE_ROW * em for p in patches if len(p.phrases) == 1)
    at_top = patches[0].top == run[0]
    if leading and len(patches) == 1 and (walled or (not at_top and patches[0].top < run[-1])):
        return [(run, patches)]
    if not (between_rows or (leading and not at_top)):
        return []
    spans, top = [], run[0]
    for label in labels:
        bottom = _mirror(board, top, (label[0].middle + label[-1].middle) / 2, run)
        if bottom is None or top > label[0].top or bottom < label[-1].top:
            return []
        spans.append((range(top, bottom + 1), label))
        top = bottom + 1
    return spans if top == run.stop else []


def _mirror(board: Board, top: int, middle: float, run: range) -> int | None:
    """The row that is as far below `middle` as `top` is above it."""
    if top >= run.stop:
        return None
    target = 2 * middle - board.middle(top)
    bottom = top
    while bottom + 1 < run.stop and abs(board.middle(bottom + 1) - target) < abs(board.middle(bottom) - target):
        bottom += 1
    pitch = (board.middle(run[-1]) - board.middle(run[0])) / (len(run) - 1)

    return bottom if abs(board.middle(bottom) - target) < _OFF_CENTRE * pitch else None
