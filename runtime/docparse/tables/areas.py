"""Where to look for tables: in the frames that rules draw, and in the layout model's proposals."""

import math

import numpy as np
from msgspec import Struct

from docparse.model.document import Box
from docparse.model.geometry import Indexes, Mask, bounds
from docparse.model.page import Region
from docparse.tables.frames import find_frames
from docparse.tables.ruling import TOUCH, crossed
from docparse.tables.view import View

_TRUSTED = 0.65
"""With less confidence, a proposal only says where to look."""
_PROPOSED = 1.5
_FEWEST_ALONE, _FEWEST_LABELS = 10, 3
_IN_LINE_SHARE, _FIGURES_SHARE = 0.6, 0.45
# Distances are in ems.
_SAME_LINE = 0.3
_WIDEST_GAP = 5.0
_FIRST_COLUMN, _HEADING_REACH = 5.0, 1.8
LABEL_REACH = 3.5


class Area(Struct, frozen=True):
    segments: Indexes
    frame: Box | None
    prior: float = 0.0
    """What the layout model adds to the log odds that it holds a table."""


def find_areas(view: View, proposal: Indexes, regions: list[Region]) -> list[Area]:
    """`proposal` is the region of each segment that is in a proposed table, and otherwise negative.

    Areas overlap. The likeliest come first, and each later one gets what is left.
    """
    frames, parts = find_frames(view, proposal >= 0)
    members = [view.segment_index.inside(frame) for frame in frames]
    sizes, unframed, framed = np.bincount(proposal + 1), proposal.copy(), []
    unframed[np.concatenate([proposal[:0], *members])] = -1
    for frame, own in zip(frames, members, strict=True):
        if len(own) and _is_proposed(proposal[own], sizes):
            # Rules may frame only some of a table's columns.
            level = view.segment_index.inside((-math.inf, frame[1], math.inf, frame[3]))
            beside = level[unframed[level] == np.sort(proposal[own])[len(own) // 2]]
            beside = _row_labels(view, frame, beside) if is_boxed(view, frame) else beside
            framed.append(Area(np.concatenate([own, beside]), frame, _PROPOSED))
        elif len(own):
            framed.append(Area(own, frame))
    framed.sort(key=lambda area: -len(area.segments))
    loose = []
    for number in np.unique(proposal[proposal >= 0]).tolist():
        if view.faces(own := np.flatnonzero(proposal == number)):
            loose.append(Area(own, None, _PROPOSED * (regions[number].confidence >= _TRUSTED)))
    return framed + [Area(view.segment_index.inside(part), part) for part in parts] + loose


def _is_proposed(proposals: Indexes, sizes: Indexes) -> bool:
    """A box with a few labels, in a proposal that holds much else, is part of a diagram."""
    commonest = int(np.sort(proposals)[len(proposals) // 2])
    return commonest >= 0 and len(proposals) >= min(_FEWEST_ALONE, int(sizes[commonest + 1]) / 2)


def _row_labels(view: View, frame: Box, beside: Indexes) -> Indexes:
    """Forms number their rows just outside the box."""
    left: Indexes = beside[view.segment_index.boxes[beside, 0] < frame[0]]
    are_near = view.segment_index.boxes[left, 0] > frame[0] - LABEL_REACH * view.em
    return left if len(left) >= _FEWEST_LABELS and are_near.all() else left[:0]


def is_boxed(view: View, frame: Box) -> bool:
    """Whether rules close the frame's sides from top to bottom, so that its table is all inside it."""
    x0, y0, x1, y1 = frame
    x, y = np.array([[x0, x0, x1, x1], [y0 + TOUCH, y1 - TOUCH] * 2], np.float32)
    return bool(crossed(view.ruling.vertical, x - TOUCH, x + TOUCH, y).all()) and _has_words(view, frame)


def _has_words(view: View, frame: Box) -> bool:
    """Statements box the parts of a sum. Their labels and headings are outside."""
    texts = (view.segments.text[segment] for segment in view.segment_index.inside(frame).tolist())
    return any(character.isalpha() for text in texts for character in text)


def is_closed(view: View, frame: Box) -> bool:
    """Whether several columns' rules end on a rule at the frame's top and at its foot, so that its table does too."""
    ruling, (x0, y0, x1, y1) = view.ruling.within(frame, TOUCH), frame
    (y, left, right), (_, top, bottom) = ruling.horizontal.T, ruling.vertical.T
    across = y[(left < x0 + TOUCH) & (right > x1 - TOUCH)]
    ends = np.count_nonzero(top < y0 + TOUCH), np.count_nonzero(bottom > y1 - TOUCH)
    closed = min(ends) > 1 and len(across) > 1 and across[0] < y0 + TOUCH and across[-1] > y1 - TOUCH
    return bool(closed) and _has_words(view, frame)


def headings_above(view: View, frame: Box, free: Mask) -> Mask:
    """The segments of the line above a box, if there are several: they may head its columns."""
    above = view.segment_index.inside((frame[0], frame[1] - _HEADING_REACH * view.em, frame[2], frame[1]))
    chosen = np.zeros_like(free)
    chosen[above] = free[above] & (np.count_nonzero(np.diff(view.segment_index.boxes[above, 3]) < 1) > 1)
    return chosen


def widened(view: View, own: Indexes, free: Mask) -> Indexes:
    """With the columns beside it that share its lines. Rules over totals frame only the figures of a statement."""
    boxes, texts = view.segment_index.boxes, view.segments.text
    x0, y0, x1, y1 = bounds(boxes[own])
    level = view.segment_index.inside((-math.inf, y0, math.inf, y1))
    level = level[free[level] & (view.segments.turn[level] == view.turn)]
    lines, slack = np.sort(boxes[own, 3]), _SAME_LINE * view.em
    centres, columns = (boxes[level, 0] + boxes[level, 2]) / 2, []
    columns.append(level[(centres >= x0) & (centres <= x1)])
    for side, outwards in ((level[centres < x0], -1), (level[centres > x1], 1)):
        side = side[np.argsort(boxes[side, 0])]
        gutters = np.flatnonzero(boxes[side[1:], 0] > np.maximum.accumulate(boxes[side, 2])[:-1]) + 1
        for column in np.split(side, gutters)[::outwards]:
            feet = boxes[column, 3]
            in_line = np.searchsorted(lines, feet - slack) < np.searchsorted(lines, feet + slack)
            # Left to right, a table has its labels and then its figures. Labels after figures begin another.
            inner = np.concatenate([own, *columns])
            first = inner[boxes[inner, 0] < boxes[inner, 0].min() + _FIRST_COLUMN * view.em] if outwards < 0 else column
            if not len(column) or not _are_figures([texts[segment] for segment in first.tolist()]):
                break
            if in_line.mean() < _IN_LINE_SHARE / (1 + (outwards < 0)):
                break
            columns.append(column)
    return np.union1d(own, np.concatenate(columns))


def _are_figures(texts: list[str]) -> bool:
    return sum(sum(map(str.isalpha, text)) < 2 for text in texts) > _FIGURES_SHARE * len(texts)


def context(view: View, own: Indexes, free: Mask, reach: float) -> tuple[Indexes, tuple[float, float]]:
    """The free segments above and below, up to a wide gap, and the heights past which a table may be cut short."""
    boxes, em = view.segment_index.boxes, max(view.em, float(view.segments.size[own].min()))
    x0, y0, x1, y1 = bounds(boxes[own])
    near = np.flatnonzero((boxes[:, 2] > x0) & (boxes[:, 0] < x1) & (view.segments.turn == view.turn))
    added, limits = [], []
    for sign, edge in ((-1, y0), (1, y1)):
        distance = sign * ((boxes[near, 1] + boxes[near, 3]) / 2 - edge) / em
        order = np.argsort(distance)[np.count_nonzero(distance <= 0) :]
        ends = (np.diff(distance[order], prepend=0) > _WIDEST_GAP) | ~free[near[order]]
        reachable = order[: np.append(ends, True).argmax()]
        chosen = reachable[distance[reachable] < reach]
        added.append(near[chosen])
        limits.append(edge + sign * em * (distance[chosen].max() - 1 if 0 < len(chosen) < len(reachable) else math.inf))
    return np.concatenate(added), (limits[0], limits[1])
