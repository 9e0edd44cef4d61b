"""Lines just above and below a table that fit its columns, and that its frame or the layout model left out."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

import numpy as np

from docparse.geometry import Indexes, Mask
from docparse.tables import cues
from docparse.tables.sheet import Sheet
from docparse.tables.view import View

_MOST_LONE_LINES = 2
_PROSE_WORDS = 8
# Distances are in ems.
_FIRST_LOOK = 6.0
_OVERHANG = 2.5
_WIDEST_STEP = 2.2
_ALIGNED = 0.6
_STEP_GROWTH = 1.6


def grow(view: View, sheet: Sheet, free: Mask) -> Indexes:
    """The segments to add. `free` says which may be taken."""
    added: list[int] = []
    if len(sheet.columns) > 1:
        for end, direction in ((0, -1), (-1, 1)):
            if not (sheet.walls[end, 0] and sheet.walls[end, -1]):
                added += _grow_from(view, sheet, free, end, direction)
    return np.array(added, np.intp)


def _grow_from(view: View, sheet: Sheet, free: Mask, end: int, direction: int) -> list[int]:
    pitch = median([b - a for a, b in pairwise(sheet.middles)] or [sheet.em])
    widest = max(_WIDEST_STEP * sheet.em, _STEP_GROWTH * pitch)
    added: list[int] = []
    waiting: list[list[int]] = []
    last = sheet.middles[end]
    for middle, line in _lines_beyond(view, sheet, last, direction):
        texts = [view.segments.text[segment] for segment in line]
        if abs(middle - last) > widest or not free[line].all() or cues.is_label(texts[0]) or cues.is_label(texts[-1]):
            break
        columns = _columns_met(view, sheet, line)
        if columns is None:
            break
        last = middle
        waiting.append(line)
        if len(columns) > 1 and 2 * len(columns) >= len(sheet.columns) - 1:
            added += [segment for some in waiting for segment in some]
            waiting = []
        elif len(waiting) > _MOST_LONE_LINES:
            break
    return added


def _lines_beyond(view: View, sheet: Sheet, start: float, direction: int) -> Iterator[tuple[float, list[int]]]:
    """Lines of segments that reach into the table's width, going away from it."""
    index, em = view.segment_index, sheet.em
    x0, x1 = sheet.columns.edges[0], sheet.columns.edges[-1]
    position = int(np.searchsorted(index.y, start + direction * em / 2)) - (direction < 0)
    line: list[int] = []
    middle = start
    while 0 <= position < len(index.y):
        segment, y = int(index.order[position]), float(index.y[position])
        position += direction
        if abs(y - middle) > em / 3 and line:
            yield middle, sorted(line, key=lambda s: index.boxes[s, 0])
            line = []
        if abs(y - middle) > _FIRST_LOOK * em:
            return
        if index.boxes[segment, 0] < x1 and index.boxes[segment, 2] > x0:
            middle = middle if line else y
            line.append(segment)
    if line:
        yield middle, sorted(line, key=lambda s: index.boxes[s, 0])


def _columns_met(view: View, sheet: Sheet, line: list[int]) -> set[int] | None:
    """The columns that the line's text lines up with, or None if some of it could be in no cell."""
    columns, em = sheet.columns, sheet.em
    met: set[int] = set()
    for segment in line:
        x0, _, x1, _ = view.segment_index.boxes[segment].tolist()
        text = view.segments.text[segment]
        if x0 < columns.edges[0] - _OVERHANG * em or x1 > columns.edges[-1] + _OVERHANG * em:
            return None
        if not 0.75 < view.segments.size[segment] / em < 1.3:
            return None
        first, last = (bisect_right(columns.edges, x, 1, len(columns)) - 1 for x in (x0 + em / 2, x1 - em / 2))
        touched = [
            c for c in range(min(first, last), max(first, last) + 1) if x0 < columns.right[c] and columns.left[c] < x1
        ]
        if len(touched) > 1 and cues.holds_figures(text):
            met.update(touched)
        elif len(touched) > 1 and (touched[0] == 0 and len(line) > 1 or cues.word_count(text) >= _PROSE_WORDS):
            return None
        elif len(touched) == 1 and (touched[0] == 0 or columns.lines_up(touched[0], x0, x1, _ALIGNED * em)):
            met.update(touched)
    return met
