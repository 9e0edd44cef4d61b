"""Pictures and vector shapes gathered into clusters, each of which may be a figure or part of one."""

import numpy as np
from msgspec import Struct

from docparse.model.geometry import Floats, Indexes, Mask, areas
from docparse.model.grouping import components, group_bounds, holds, renumber, touching
from docparse.model.page import PageContent

LEVEL_RULE, PLUMB_RULE, FILL, DRAWING, PICTURE = range(5)
_KINDS = 5
_MOST_SHAPES = 300
_MOST_CLUSTERS = 100
_VECTOR_GAP, _TILE_GAP = 4.0, 1.0
_SMALLEST_SIDE = 9.0
PAGE_SPAN = 0.9
BACKDROP_AREA = 0.6
"""The share of the page above which a shape is its background."""
_PROSE_LINE, _PANEL_PROSE = 30, 100
"""In characters: a shape is a text panel if its lines of this length add up to that much."""
_LARGEST_PANELS = 40


class Art(Struct, frozen=True):
    box: Floats
    shapes: Floats
    """(n, 5): how many shapes of each kind it has."""

    def __len__(self) -> int:
        return len(self.box)


def find_art(content: PageContent, text: Floats, lengths: Indexes) -> Art:
    """`text` and `lengths` are the boxes and glyph counts of the page's segments."""
    rules = content.rules
    if not len(rules) + len(content.fills) + len(content.drawings) + len(content.pictures):
        return Art(rules, np.empty((0, _KINDS), np.float32))
    sides = rules[:, 2:] - rules[:, :2]
    inner = (sides < PAGE_SPAN * np.array([content.width, content.height])).all(axis=1)
    fills, drawings = (
        shapes[~_is_backdrop(shapes, content, text, lengths)] for shapes in (content.fills, content.drawings)
    )
    kinds = [(sides[inner, 1] > sides[inner, 0]), np.full(len(fills), FILL), np.full(len(drawings), DRAWING)]
    vectors = _cluster(np.vstack([rules[inner], fills, drawings]), np.concatenate(kinds), _VECTOR_GAP)
    # A background must not swallow the pictures on it.
    large = areas(content.pictures) > BACKDROP_AREA * content.width * content.height
    pictures = [
        _cluster(boxes, np.full(len(boxes), PICTURE), _TILE_GAP)
        for boxes in (content.pictures[large], content.pictures[~large])
    ]
    box, shapes = (np.vstack(column) for column in zip(*((a.box, a.shapes) for a in (vectors, *pictures)), strict=True))
    kept = np.flatnonzero((box[:, 2:] - box[:, :2]).min(axis=1) >= _SMALLEST_SIDE)
    kept = kept[largest(box[kept], _MOST_CLUSTERS)]
    return Art(box[kept], shapes[kept])


def largest(boxes: Floats, count: int) -> Indexes:
    """The rows of at most `count` boxes, those with the longest outlines, ascending."""
    if len(boxes) <= count:
        return np.arange(len(boxes))
    return np.sort(np.argsort((boxes[:, :2] - boxes[:, 2:]).sum(axis=1), kind="stable")[:count])


def _is_backdrop(shapes: Floats, content: PageContent, text: Floats, lengths: Indexes) -> Mask:
    backdrop = areas(shapes) > BACKDROP_AREA * content.width * content.height
    if len(shapes):
        panels, prose = largest(shapes, _LARGEST_PANELS), lengths >= _PROSE_LINE
        backdrop[panels] |= holds(shapes[panels], text[prose]) @ lengths[prose] >= _PANEL_PROSE
    return backdrop


def _cluster(boxes: Floats, kinds: Indexes, gap: float) -> Art:
    if len(boxes) < 2:
        return Art(boxes, (kinds[:, None] == np.arange(_KINDS)).astype(np.float32))
    coarse = _coarsen(boxes)
    pieces = group_bounds(boxes, coarse)
    joined = touching(pieces, gap)
    if kinds[0] == PICTURE and len(pieces) == len(boxes):
        # The tiles of one picture line up. Pictures that merely overlap would enclose the text beside them.
        joined &= (np.abs(pieces[:, None] - pieces) <= gap).sum(axis=2) >= 2
    cluster = renumber(components(len(pieces), *np.nonzero(joined)))
    counts = np.bincount(cluster[coarse] * _KINDS + kinds, minlength=(cluster.max() + 1) * _KINDS)
    return Art(group_bounds(pieces, cluster), counts.reshape(-1, _KINDS).astype(np.float32))


def _coarsen(boxes: Floats) -> Indexes:
    """Number the boxes so that near twins share a number, and there are few enough to compare all pairs."""
    group, step = np.arange(len(boxes)), 2 * _VECTOR_GAP
    cells = boxes
    while len(cells) > _MOST_SHAPES:
        snapped = (cells // step).clip(0, 0x7FFF).astype(np.int64)
        _, first, merged = np.unique(snapped @ (1 << 15 * np.arange(4)), return_index=True, return_inverse=True)
        group, cells, step = merged[group], cells[first], step * 1.5
    return group
