"""Where rules and shading outline something that may be a table."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby, pairwise

import numpy as np
from msgspec.structs import replace

from docparse.model.document import Box
from docparse.model.geometry import Floats, Mask, as_boxes, bounds, overlap_areas
from docparse.model.grouping import components, group_bounds, renumber
from docparse.model.page import PageContent
from docparse.tables import cues
from docparse.tables.ruling import TOUCH, Ruling, crossed, outermost, ranges
from docparse.tables.view import BoxIndex, View

_MOST_CROSSINGS = 4_000_000
_FEWEST_FILLS = 3
_PROSE_WORDS, _MOST_LONG_LINES = 6, 12
_PROPOSED_SHARE, _DIVIDED_SHARE, _FULL_LINE = 0.8, 0.15, 0.85
_LONG_LABELS = 0.15
_CHART_WIDTH = 0.5
"""As a share of the table's."""
_SAME_END = 4.0
# Distances are in ems.
_NARROWEST_TABLE = 4.0
_TALLEST_BLANK = 1.3
_TALLEST_ROW = 1.7
_TALLEST_LABEL = 3.0
_LOWEST_CHART = 3.0
_OVERHANG = 1.5
_ROOMY_ROW = 12.0


class _Band(Enum):
    """What lies between two horizontal rules."""

    BLANK = auto()
    LABEL = auto()
    CELLS = auto()
    BOXED = auto()
    OTHER = auto()


def may_have_frames(content: PageContent) -> bool:
    return len(content.rules) > 1 or len(content.fills) >= _FEWEST_FILLS


def find_frames(view: View, proposed: Mask) -> tuple[list[Box], list[Box]]:
    """Frames that do not overlap, and parts of them to try if the whole is no table.

    `proposed` says which segments the layout model takes for table text.
    """
    lattices = _lattices(view, view.ruling, proposed)
    parts = [*lattices, *_stacks(view, view.ruling, proposed, BoxIndex.of(as_boxes(lattices)))]
    frames = _unite(parts)
    wholes = {tuple(round(side / TOUCH) for side in box) for box in frames}
    parts = [box for box in parts if tuple(round(side / TOUCH) for side in box) not in wholes]
    if len(view.fill_index.boxes) >= _FEWEST_FILLS:
        edges = Ruling.around(outermost(view.fill_index.boxes))
        stripes = _stacks(view, replace(edges, vertical=edges.vertical[:0]), proposed, BoxIndex.of(as_boxes([])))
        ruled = as_boxes(frames)
        frames += [
            box
            for box in _unite([*_lattices(view, edges, proposed), *stripes])
            if not overlap_areas(ruled, box).any() and not proposed[view.segment_index.inside(box)].any()
        ]
    frames, parts = ([box for box in some if view.faces(view.segment_index.inside(box))] for some in (frames, parts))
    return frames, parts


def _lattices(view: View, ruling: Ruling, proposed: Mask) -> list[Box]:
    """Groups of rules that cross, and that are more than a plain box or a page's borders."""
    horizontal, vertical = ruling.horizontal, ruling.vertical
    if len(horizontal) < 2 or not len(vertical):
        return []
    first, last = np.searchsorted(vertical[:, 0], [horizontal[:, 1] - TOUCH, horizontal[:, 2] + TOUCH])
    if (last - first).sum() > _MOST_CROSSINGS:
        return []
    across, down = ranges(first, last)
    meet = (vertical[down, 1] - TOUCH <= horizontal[across, 0]) & (horizontal[across, 0] <= vertical[down, 2] + TOUCH)
    across, down = across[meet], down[meet] + len(horizontal)
    group = renumber(components(len(horizontal) + len(vertical), across, down))
    lines = ruling.boxes()
    outlines = group_bounds(lines, group)
    own = outlines[group[len(horizontal) :]]
    inner = (vertical[:, 0] > own[:, 0] + 2 * TOUCH) & (vertical[:, 0] < own[:, 2] - 2 * TOUCH)
    divided = np.bincount(group[len(horizontal) :][inner], minlength=len(outlines)) > 0
    rungs = np.bincount(group[: len(horizontal)], minlength=len(outlines))
    outlines, rungs = outlines[divided & (rungs >= 2)], rungs[divided & (rungs >= 2)]
    roomy = outlines[:, 3] - outlines[:, 1] > _ROOMY_ROW * view.em * (rungs - 1)
    index = BoxIndex.of(outlines)
    return [
        box
        for box, doubtful in zip(map(tuple, outlines.tolist()), roomy.tolist(), strict=True)
        if not doubtful or (_holds_cells(view, ruling, box, proposed) and not _encloses(box, index))
    ]


def _holds_cells(view: View, ruling: Ruling, box: Box, proposed: Mask) -> bool:
    """Tall rows may be prose, under a header row of their own."""
    heights = ruling.within(box, TOUCH).horizontal[:, 0]
    headed = len(heights) > 2 and _classify(view, (*box[:3], float(heights[1])), proposed) is _Band.CELLS
    return headed or _classify(view, box, proposed) is _Band.CELLS


def _stacks(view: View, ruling: Ruling, proposed: Mask, lattices: BoxIndex) -> Iterator[Box]:
    """Horizontal rules of one length, one under another, with cells between them."""
    horizontal = ruling.horizontal[ruling.horizontal[:, 2] - ruling.horizontal[:, 1] >= _NARROWEST_TABLE * view.em]
    for rules in _of_one_length(horizontal):
        x0, x1 = float(rules[:, 1].min()), float(rules[:, 2].max())
        bands = [(x0, top, x1, bottom) for top, bottom in pairwise(rules[:, 0].tolist())]
        kinds = list(_classify_all(view, ruling, bands, proposed, lattices))
        for number in _charts(view, bands, kinds, proposed):
            kinds[number] = _Band.OTHER
        for is_break, run in groupby(zip(kinds, bands, strict=True), lambda pair: pair[0] is _Band.OTHER):
            filled = [pair for pair in run if pair[0] is not _Band.BLANK]
            if filled and not is_break:
                whole = (x0, filled[0][1][1], x1, filled[-1][1][3])
                if any(kind is _Band.CELLS for kind, _ in filled) or len(lattices.inside(whole)) > 1:
                    yield whole


def _charts(view: View, bands: list[Box], kinds: list[_Band], proposed: Mask) -> list[int]:
    """The bands that hold a chart or its title. A sidebar rules these off just as it does the rows of its tables."""
    if not len(view.art_index.boxes):
        return []
    charts = [n for n, band in enumerate(bands) if kinds[n] is not _Band.BOXED and _holds_chart(view, band)]
    titles = [n - 1 for n in charts if n and kinds[n - 1] is _Band.LABEL]
    return [n for n in charts + titles if not proposed[view.segment_index.inside(bands[n])].any()]


def _holds_chart(view: View, band: Box) -> bool:
    """Art that reaches the rules is the table's background."""
    x0, y0, x1, y1 = view.art_index.boxes[view.art_index.inside(band)].T
    large = (x1 - x0 > _CHART_WIDTH * (band[2] - band[0])) & (y1 - y0 > _LOWEST_CHART * view.em)
    return bool((large & (y0 > band[1]) & (y1 < band[3])).any())


def _classify_all(view: View, ruling: Ruling, bands: list[Box], proposed: Mask, lattices: BoxIndex) -> Iterator[_Band]:
    """A table with borders at its sides ends where they do."""
    boxes = as_boxes(bands)
    middles = boxes[:, 1::2].mean(axis=1)
    left, right = (crossed(ruling.vertical, x - _SAME_END, x + _SAME_END, middles) for x in boxes[:, ::2].T)
    closed = [False, *(left & right).tolist(), False]
    in_lattices = len(lattices.inside(bounds(boxes))) > 0
    for band, above, own, below in zip(bands, closed, closed[1:], closed[2:], strict=False):
        if own and in_lattices:
            yield _Band.BOXED
        elif (
            own
            or band[3] - band[1] <= 2 * TOUCH
            or (above and below and _is_a_row_without_walls(ruling, band, view.em))
        ):
            yield _classify(view, band, proposed)
        else:
            yield _Band.OTHER if above or below or _encloses(band, lattices) else _classify(view, band, proposed)


def _is_a_row_without_walls(ruling: Ruling, band: Box, em: float) -> bool:
    """Whether the gap between two boxes is one line high, and their vertical rules carry on across it."""
    vertical = ruling.within((band[0], band[1] - 3 * TOUCH, band[2], band[3] + 3 * TOUCH), TOUCH).vertical
    ending, starting = (
        vertical[np.abs(vertical[:, 2] - band[1]) < TOUCH, 0],
        vertical[np.abs(vertical[:, 1] - band[3]) < TOUCH, 0],
    )
    return (
        band[3] - band[1] < _TALLEST_ROW * em and len(ending) == len(starting) and np.allclose(ending, starting, atol=1)
    )


def _encloses(band: Box, lattices: BoxIndex) -> bool:
    """Whether the rules only happen to be above and below a table that has its own."""
    boxes = lattices.boxes[lattices.inside(band)]
    return bool(((boxes[:, 1] > band[1] + TOUCH) & (boxes[:, 3] < band[3] - TOUCH)).any())


def _of_one_length(horizontal: Floats) -> list[Floats]:
    groups = [horizontal] if len(horizontal) > 1 else []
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
    if cues.is_label(texts[0]):
        return _Band.OTHER
    reach = np.maximum.accumulate(boxes[:, 3])
    blanks = np.hstack([boxes[:, 1], bottom]) - np.hstack([top, reach])
    if len(inside) == 1 and not cues.holds_figures(texts[0]):
        return _Band.LABEL if bottom - top < _TALLEST_LABEL * em else _Band.OTHER
    long = np.array([cues.word_count(text) >= _PROSE_WORDS and not cues.holds_figures(text) for text in texts])
    if proposed[inside].mean() > _PROPOSED_SHARE and proposed[inside[long]].all():
        return _Band.CELLS
    return (
        _Band.CELLS if blanks.max() < _TALLEST_LABEL * em and _is_tabular(boxes, texts, long, x1 - x0) else _Band.OTHER
    )


def _is_tabular(boxes: Floats, texts: list[str], long: Mask, width: float) -> bool:
    if (long & (boxes[:, 2] - boxes[:, 0] > _FULL_LINE * width)).any():
        return False
    beside = boxes[1:, 1] < boxes[:-1, 3] - 0.3 * (boxes[:-1, 3] - boxes[:-1, 1])
    opens_line = boxes[:, 0] < boxes[:, 0].min() + 0.1 * width
    wordy = long.sum() > _MOST_LONG_LINES and np.average(long, weights=[len(text) for text in texts]) > 0.5
    if wordy and long[opens_line].mean() > _LONG_LABELS:
        return False
    divided = beside.sum() + sum(map(cues.holds_figures, texts))
    return bool(divided >= _DIVIDED_SHARE * len(texts) and (long[opens_line].mean() < 0.5 or long.mean() < 0.5))


def _unite(boxes: list[Box]) -> list[Box]:
    """Boxes that overlap become one."""
    if len(boxes) < 2:
        return boxes
    ordered = as_boxes(sorted(boxes, key=lambda box: box[1]))
    one, other = ranges(np.arange(1, len(boxes) + 1), np.searchsorted(ordered[:, 1], ordered[:, 3] + 1))
    meet = (ordered[one, 0] < ordered[other, 2] - TOUCH) & (ordered[other, 0] < ordered[one, 2] - TOUCH)
    group = renumber(components(len(boxes), one[meet], other[meet]))
    return [tuple(box) for box in group_bounds(ordered, group).tolist()]
