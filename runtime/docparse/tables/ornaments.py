"""Characters that only draw: leader dots, and rules typed as dashes or bars."""

import numpy as np

from docparse.model.geometry import Floats, Indexes, run_bounds
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import run_lengths
from docparse.text.runs import starts_of

_DOTS = np.array([ord(dot) for dot in ".·…‥⋅․"])
_DASHES = np.array([ord(dash) for dash in "-_=─━═–—"])
_CORNERS = np.array([ord(corner) for corner in "+┌┬┐├┼┤└┴┘"])
_BARS = np.array([ord(bar) for bar in "|│┃║"])
_FEWEST_DOTS, _FEWEST_DASHES, _FEWEST_BARS = 4, 8, 3


def find_ornaments(glyphs: Glyphs, rows: Indexes, box: Floats) -> tuple[Indexes, Floats]:
    """Which of these rows are ornaments, as positions among them, and the typed rules as (y, x0, x1)."""
    code = glyphs.code[rows]
    if (corners := np.isin(code, _CORNERS) & (glyphs.flags[rows] & Flag.MONOSPACE > 0)).any():
        for beside in (np.roll(code, -1), np.roll(code, 1)):
            code = np.where(corners & np.isin(beside, _DASHES), beside, code)
    height = box[1:, 3] - box[1:, 1]
    apart = (np.abs(np.diff(box[:, 3])) > 0.2 * height) | (np.abs(box[1:, 0] - box[:-1, 2]) > 1.5 * height)
    starts = starts_of((code[1:] != code[:-1]) | apart)
    counts = run_lengths(starts, len(code))
    if counts.max() < _FEWEST_DOTS:
        return rows[:0], box[:0, :3]
    outline = run_bounds(box, starts)
    unbroken = np.add.reduceat(box[:, 2] - box[:, 0], starts) > 0.8 * (outline[:, 2] - outline[:, 0])
    typed = np.isin(code[starts], _DASHES) & (counts >= _FEWEST_DASHES) & unbroken
    leader = np.isin(code[starts], _DOTS) & (counts >= _FEWEST_DOTS)
    x0, y0, x1, y1 = outline[typed].T
    return np.flatnonzero(np.repeat(typed | leader, counts)), np.column_stack([(y0 + y1) / 2, x0, x1])


def find_typed_uprights(glyphs: Glyphs, rows: Indexes, box: Floats) -> tuple[Indexes, Floats]:
    """The typewriter bars that stand one over the other, as positions among these rows, and their rules (x, y0, y1)."""
    bars = np.flatnonzero(np.isin(glyphs.code[rows], _BARS) & (glyphs.flags[rows] & Flag.MONOSPACE > 0))
    if len(bars) < _FEWEST_BARS:
        return rows[:0], box[:0, :3]
    bars = bars[np.lexsort((box[bars, 1], np.round(box[bars, 0])))]
    own = box[bars]
    # A typed rule across the table has a + where the bar would be.
    apart = (np.abs(np.diff(own[:, 0])) > 1) | (own[1:, 1] - own[:-1, 3] > 2 * (own[1:, 3] - own[1:, 1]))
    starts = starts_of(apart)
    counts = run_lengths(starts, len(bars))
    x0, y0, x1, y1 = run_bounds(own, starts)[counts >= _FEWEST_BARS].T
    return bars[np.repeat(counts >= _FEWEST_BARS, counts)], np.column_stack([(x0 + x1) / 2, y0, y1])
