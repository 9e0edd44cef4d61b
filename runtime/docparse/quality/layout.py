"""Doubts about what each block is, and where it is read."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from docparse.model.document import ASIDES, FURNITURE, BlockType
from docparse.model.geometry import Indexes, areas, as_boxes, overlap_areas
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import median_of
from docparse.model.page import Region
from docparse.quality.signals import LINE, Doubt, Signal

RUNNING_TEXT = frozenset({BlockType.PARAGRAPH, BlockType.LIST_ITEM, BlockType.HEADING, BlockType.CAPTION})
_WIDE_GAP, _SAME_LINE, _NEXT_LINE = 2.0, 0.4, 0.8
"""In ems."""
_LABEL, _LARGER = 8, 1.1
_MOST_COMPARED = 300


def count_gaps(glyphs: Glyphs, regions: list[Region]) -> Indexes:
    """For each region, the wide gaps within a line of it or of one of its cells."""
    owner, group = np.full(len(glyphs), len(regions)), np.zeros(len(glyphs), np.intp)
    for number, region in enumerate(regions):
        owner[region.glyphs] = number
        for position, cell in enumerate(region.grid.cells if region.grid else ()):
            group[cell.glyphs] = position
    is_word = np.strings.isalnum(glyphs.code.view("U1")) | (glyphs.code == ord("."))
    rows = np.flatnonzero(is_word & (glyphs.turn == 0))
    left, right, baseline, size = glyphs.box[rows, 0], glyphs.box[rows, 2], glyphs.baseline[rows], glyphs.size[rows]
    together = (
        (np.diff(owner[rows]) == 0) & (np.diff(group[rows]) == 0) & (np.abs(np.diff(baseline)) < _SAME_LINE * size[1:])
    )
    between = np.diff(rows) - 1
    is_wide = left[1:] - right[:-1] > (_WIDE_GAP + between) * size[1:]
    return np.bincount(owner[rows[1:][together & is_wide]], minlength=len(regions) + 1)[:-1]


def doubts_of_arrangement(glyphs: Glyphs, regions: list[Region]) -> Iterator[Doubt]:
    text = [(n, region) for n, region in enumerate(regions) if region.type in RUNNING_TEXT and len(region.glyphs)]
    yield from _against_the_stream(glyphs, text)
    text = text[:_MOST_COMPARED]
    yield from _doubts_of_furniture(glyphs, regions)
    boxes = as_boxes([region.box for _, region in text])
    shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    others, heights = ~np.eye(len(text), dtype=bool), boxes[:, 3] - boxes[:, 1]
    is_short = np.array([len(region.glyphs) < LINE for _, region in text], bool)
    # Short blocks that share a line are the cells of a table that was missed, or the labels and values of a form.
    abreast = (others & is_short & (shared[..., 1] > np.maximum.outer(heights, heights) / 2)).any(axis=1) & is_short
    overlaps = (others & (shared.clip(0).prod(axis=2) > areas(boxes)[:, None] / 2)).any(axis=1)
    for signal, found, amount in ((Signal.SIDE_BY_SIDE, abreast, 0.25), (Signal.OVERLAPS, overlaps, 1.0)):
        yield from (Doubt(signal, amount, text[at][1].box, text[at][0]) for at in np.flatnonzero(found))


def _doubts_of_furniture(glyphs: Glyphs, regions: list[Region]) -> Iterator[Doubt]:
    """A header or footer is left out of the Markdown. If it is unsure, large or next to the body, it may be body."""
    body = as_boxes([region.box for region in regions if region.type not in FURNITURE | ASIDES | {BlockType.FIGURE}])
    for number, region in enumerate(regions):
        if region.type in (BlockType.HEADER, BlockType.FOOTER) and len(region.glyphs):
            (left, top, right, bottom), em = region.box, float(glyphs.size[region.glyphs].max())
            touches = overlap_areas(body, (left, top - _NEXT_LINE * em, right, bottom + _NEXT_LINE * em)).any()
            if amount := min(2 * len(region.glyphs) / LINE, 2) * (touches + 2 * (1 - region.confidence)):
                yield Doubt(Signal.FURNITURE_ODDS, float(amount), region.box, number)
            if region.type is BlockType.HEADER and len(region.glyphs) > _LABEL and em >= median_of(glyphs.size):
                is_prominent = em > _LARGER * median_of(glyphs.size) or glyphs.has(Flag.BOLD)[region.glyphs].all()
                yield Doubt(Signal.LARGE_HEADER, 1.0 if is_prominent else 0.3, region.box, number)


def _against_the_stream(glyphs: Glyphs, text: list[tuple[int, Region]]) -> Iterator[Doubt]:
    """Blocks that the file draws by turns with others, or before the one that they follow and do not lie below."""
    drawn = ~glyphs.has(Flag.OCR)
    text = [pair for pair in text if drawn[pair[1].glyphs].any()]
    owner = np.full(len(glyphs), -1)
    for position, (_, region) in enumerate(text):
        owner[region.glyphs] = position
    owner = owner[owner >= 0]
    for (number, region), runs in zip(text, np.bincount(owner[np.diff(owner, prepend=-1) != 0]).tolist(), strict=True):
        if runs > 1:
            yield Doubt(Signal.INTERLEAVED, min(runs - 1, 3) / 3, region.box, number)
    for (_, before), (number, after) in pairwise(text):
        is_below = after.box[1] >= before.box[1] and after.box[0] < before.box[2] and before.box[0] < after.box[2]
        if after.glyphs[0] < before.glyphs[-1] and not is_below:
            yield Doubt(Signal.ORDER, 1.0, after.box, number)
