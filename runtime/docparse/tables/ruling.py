"""Rules and shading, mended into whole lines."""

from typing import Self

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view

from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, Mask, areas, as_boxes, turn_boxes
from docparse.model.grouping import run_lengths

TOUCH = 3.0
"""In points: rules this near each other meet."""
_SAME_LINE = 1.0
_SHORTEST = 4.0
_MOST_FILLS_COMPARED = 64
_INWARD = np.array([1, 1, -1, -1], np.float32)


class Ruling(Struct, frozen=True):
    horizontal: Floats
    """(n, 3): y, x0, x1, sorted by y."""
    vertical: Floats
    """(n, 3): x, y0, y1, sorted by x."""

    @classmethod
    def of(cls, rules: Floats) -> Self:
        width, height = (rules[:, 2:] - rules[:, :2]).T
        middle = (rules[:, :2] + rules[:, 2:]) / 2
        # The dots of a dotted line and the corner pieces of a border run both ways.
        dot = np.maximum(width, height) < TOUCH
        horizontal = np.column_stack([middle[:, 1], rules[:, 0], rules[:, 2]])[(width >= height) | dot]
        vertical = np.column_stack([middle[:, 0], rules[:, 1], rules[:, 3]])[(width < height) | dot]
        return cls(mend(horizontal), mend(vertical))

    @classmethod
    def around(cls, fills: Floats) -> Self:
        """The edges of shaded areas."""
        horizontal = np.vstack([fills[:, [1, 0, 2]], fills[:, [3, 0, 2]]])
        vertical = np.vstack([fills[:, [0, 1, 3]], fills[:, [2, 1, 3]]])
        return cls(mend(horizontal), mend(vertical))

    def boxes(self) -> Floats:
        return np.vstack([self.horizontal[:, [1, 0, 2, 0]], self.vertical[:, [0, 1, 0, 2]]])

    def turned(self, turn: int) -> Self:
        return self.of(turn_boxes(self.boxes(), turn)) if turn else self

    def within(self, box: Box, margin: float) -> Self:
        x0, y0, x1, y1 = box
        return type(self)(_clip(self.horizontal, y0, y1, x0, x1, margin), _clip(self.vertical, x0, x1, y0, y1, margin))


def _clip(lines: Floats, low: float, high: float, start: float, stop: float, margin: float) -> Floats:
    first, last = np.searchsorted(lines[:, 0], [low - margin, high + margin])
    lines = lines[first:last]
    return lines[(lines[:, 2] > start + TOUCH) & (lines[:, 1] < stop - TOUCH)]


def mend(lines: Floats, gap: float = TOUCH) -> Floats:
    """Join the pieces of each line. A row is (position, start, stop)."""
    if not len(lines):
        return lines
    lines = lines[np.argsort(lines[:, 0], kind="stable")]
    opens = np.concatenate([[True], np.diff(lines[:, 0]) > _SAME_LINE])
    # Hatching elsewhere on the page must not chain a table's rules into one track.
    drift = (lines[:, 0] - lines[opens, 0][np.cumsum(opens) - 1]) // TOUCH
    opens[1:] |= drift[1:] != drift[:-1]
    track = np.cumsum(opens)
    # Each track is moved clear of the last, so that one running maximum serves them all.
    shift = track * (float(lines[:, 2].max() - lines[:, 1].min()) + 2 * gap)
    order = np.argsort(lines[:, 1] + shift, kind="stable")
    lines, shift = lines[order], shift[order]
    reach = np.maximum.accumulate(lines[:, 2] + shift)
    starts = np.flatnonzero(np.concatenate([[True], (lines[:, 1] + shift)[1:] > reach[:-1] + gap]))
    position = np.add.reduceat(lines[:, 0], starts) / run_lengths(starts, len(lines))
    whole = np.column_stack([position, lines[starts, 1], np.maximum.reduceat(lines[:, 2], starts)]).astype(np.float32)
    whole = whole[whole[:, 2] - whole[:, 1] >= _SHORTEST]
    return whole[np.argsort(whole[:, 0], kind="stable")]


def outermost(fills: Floats) -> Floats:
    """Without the strips that word processors paint behind each line of a shaded cell."""
    if len(fills) < 2:
        return fills
    fills = fills[np.lexsort((-areas(fills), np.round(fills[:, 1] / TOUCH)))]
    # Each is compared with those just before it. With two sides negated, the inner box has the higher numbers.
    inward, reach = np.ascontiguousarray((fills * _INWARD).T), min(len(fills), _MOST_FILLS_COMPARED) - 1
    before = np.hstack([np.full((4, reach), np.inf, np.float32), inward[:, :-1] - _SAME_LINE])
    nested = (inward[:, None] >= sliding_window_view(before, len(fills), axis=1)).all(axis=0).any(axis=0)
    return as_boxes(fills[~nested])


def ranges(first: Indexes, last: Indexes) -> tuple[Indexes, Indexes]:
    """Every (i, j) with first[i] <= j < last[i]."""
    counts = (last - first).clip(0)
    owner = np.repeat(np.arange(len(first)), counts)
    return owner, np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts - first, counts)


def crossed(vertical: Floats, low: Floats, high: Floats, y: Floats) -> Mask:
    """For each stretch from `low` to `high` at height `y`, whether a vertical rule crosses it."""
    walled = np.zeros(len(low), bool)
    if not len(vertical):
        return walled
    gap, rule = ranges(np.searchsorted(vertical[:, 0], low), np.searchsorted(vertical[:, 0], high))
    walled[gap[(vertical[rule, 1] <= y[gap]) & (vertical[rule, 2] >= y[gap])]] = True
    return walled
