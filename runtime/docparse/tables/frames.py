"""Where rules and shading outline something that may be a table."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby, pairwise

import numpy as np

from docparse.document import Box
from docparse.geometry import Floats, Mask, as_boxes, overlap_areas
from docparse.layout.neighbours import components, group_bounds, renumber
from docparse.tables import cues
from docparse.tables.ruling import TOUCH, Ruling, outermost, ranges
from docparse.tables.view import View

_MOST_CROSSINGS = 4_000_000
_SAME_END = 4.0
# Distances are in ems.
_NARROWEST_TABLE = 4.0
_TALLEST_BLANK = 1.3
_TALLEST_LABEL = 3.0
_OVERHANG = 1.5
_PROSE_WORDS = 6


class _Band(Enum):
    """What lies between two level rules."""

    BLANK = auto()
    LABEL = auto()
    CELLS = auto()
    OTHER = auto()


def find_frames(view: View, proposed: Mask) -> list[Box]:
    """`proposed` says which segments the layout model takes for table text."""
    frames = _unite([*_lattices(view.ruling), *_stacks(view, proposed)])
    if len(view.fill_index.boxes) >= 4:
        tiled = _lattices(Ruling.around(outermost(view.fill_index.boxes)))
        frames += [box for box in tiled if not overlap_areas(as_boxes(frames), box).any()]
    return [box for box in frames if view.faces(view.segment_index.inside(box))]


def _lattices(ruling: Ruling) -> list[Box]:
    """Groups of rules that cross, and that are more than a plain box."""
    level, plumb = ruling.level, ruling.plumb
    if len(level) < 2 or not len(plumb):
        return []
    first, last = np.searchsorted(plumb[:, 0], [level[:, 1] - TOUCH, level[:, 2] + TOUCH])
    if (last - first).sum() > _MOST_CROSSINGS:
        return []
    across, down = ranges(first, last)
    meet = (plumb[down, 1] - TOUCH <= level[across, 0]) & (level[across, 0] <= plumb[down, 2] + TOUCH)
    across, down = across[meet], down[meet] + len(level)
    group = renumber(components(len(level) + len(plumb), across, down))
    lines = ruling.boxes()
    outlines = group_bounds(lines, group)
    own = outlines[group[len(level) :]]
    inner = (plumb[:, 0] > own[:, 0] + 2 * TOUCH) & (plumb[:, 0] < own[:, 2] - 2 * TOUCH)
    divided = np.bincount(group[len(level) :][inner], minlength=len(outlines)) > 0
    rungs = np.bincount(group[: len(level)], minlength=len(outlines))
    return [tuple(box) for box in outlines[divided & (rungs >= 2)].tolist()]


def _stacks(view: View, proposed: Mask) -> Iterator[Box]:
    """Level rules of one length, one under another, with cells between them."""
    level = view.ruling.level
    level = level[level[:, 2] - level[:, 1] >= _NARROWEST_TABLE * view.em]
    for rules in _of_one_length(level):
        x0, x1 = float(rules[:, 1].min()), float(rules[:, 2].max())
        boxes = [(x0, top, x1, bottom) for top, bottom in pairwise(rules[:, 0].tolist())]
        bands = [(_classify(view, box, proposed), box) for box in boxes]
        for is_break, run in groupby(bands, lambda band: band[0] is _Band.OTHER):
            filled = [band for band in run if band[0] is not _Band.BLANK]
            if not is_break and any(kind is _Band.CELLS for kind, _ in filled):
                yield x0, filled[0][1][1], x1, filled[-1][1][3]


def _of_one_length(level: Floats) -> list[Floats]:
    groups = [level] if len(level) > 1 else []
    for end in (1, 2):
        ordered = [rules[np.argsort(rules[:, end], kind="stable")] for rules in groups]
        cuts = [np.flatnonzero(np.diff(rules[:, end]) > _SAME_END) + 1 for rules in ordered]
        groups = [
            part for rules, at in zip(ordered, cuts, strict=True) for part in np.split(rules, at) if len(part) > 1
        ]
    return [rules[np.argsort(rules[:, 0], kind="stable")] for rules in groups]


def _classify(view: View, band: Box, proposed: Mask) -> _Band:
    x0, top, x1, bottom = band
    inside = view.segment_index.inside(band)
    if not len(inside):
        return _Band.BLANK if bottom - top < _TALLEST_BLANK * view.em else _Band.OTHER
    boxes, em = view.segment_index.boxes[inside], float(view.segments.size[inside].max())
    if boxes[:, 0].min() < x0 - _OVERHANG * em or boxes[:, 2].max() > x1 + _OVERHANG * em:
        return _Band.OTHER
    texts = [view.segments.text[segment] for segment in inside.tolist()]
    if cues.is_caption(texts[0]) or cues.is_note(texts[0]):
        return _Band.OTHER
    reach = np.maximum.accumulate(boxes[:, 3])
    blanks = np.append(boxes[:, 1], bottom) - np.append(top, reach)
    if len(inside) == 1 and not _holds_figures(texts[0]):
        return _Band.LABEL if bottom - top < _TALLEST_LABEL * em else _Band.OTHER
    if proposed[inside].mean() > 0.8:
        return _Band.CELLS
    return _Band.CELLS if blanks.max() < 3 * em and _is_tabular(boxes, texts, x1 - x0) else _Band.OTHER


def _holds_figures(text: str) -> bool:
    words = text.split()
    return 2 * sum(map(cues.is_number, words)) >= max(len(words), 4)


def _is_tabular(boxes: Floats, texts: list[str], width: float) -> bool:
    long = np.array([cues.word_count(text) >= _PROSE_WORDS and not _holds_figures(text) for text in texts])
    if (long & (boxes[:, 2] - boxes[:, 0] > 0.85 * width)).any():
        return False
    beside = boxes[1:, 1] < boxes[:-1, 3] - 0.3 * (boxes[:-1, 3] - boxes[:-1, 1])
    opens_line = boxes[:, 0] < boxes[:, 0].min() + 0.1 * width
    divided = beside.sum() + sum(map(_holds_figures, texts))
    return bool(divided >= 0.15 * len(texts) and (long[opens_line].mean() < 0.5 or long.mean() < 0.5))


def _unite(boxes: list[Box]) -> list[Box]:
    """Boxes that overlap become one."""
    if len(boxes) < 2:
        return boxes
    ordered = as_boxes(sorted(boxes, key=lambda box: box[1]))
    one, other = ranges(np.arange(1, len(boxes) + 1), np.searchsorted(ordered[:, 1], ordered[:, 3] + 1))
    meet = (ordered[one, 0] < ordered[other, 2] - TOUCH) & (ordered[other, 0] < ordered[one, 2] - TOUCH)
    group = renumber(components(len(boxes), one[meet], other[meet]))
    return [tuple(box) for box in group_bounds(ordered, group).tolist()]
