"""The page's regions, redrawn around the formulas that were found."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.model.document import BlockType, Box
from docparse.model.geometry import Floats, Indexes, areas, as_boxes, bounds, overlap_areas
from docparse.model.glyphs import Glyphs
from docparse.model.page import Region

UNREAD = 0.1
"""The confidence of a formula that is kept as a picture."""
_COVERED = 0.6
_NEXT_LINE = 24.0
"""In points."""


class Display(Struct, frozen=True):
    glyphs: Indexes
    box: Box
    latex: str | None
    confidence: float = 1.0
    tag: str = ""
    """The `\\tag` that follows the LaTeX."""
    tag_glyphs: Sequence[int] = ()

    @property
    def region(self) -> Region:
        return Region(
            BlockType.FORMULA, self.box, self.glyphs, self.confidence, latex=self.latex and self.latex + self.tag
        )


def redraw(glyphs: Glyphs, regions: list[Region], displays: list[Display], lines: list[Indexes]) -> list[Region]:
    """Each display becomes a region, parting the one that held most of it. Each of `lines` is gathered into one.

    What is left of a proposed formula is text.
    """
    before = np.full(len(glyphs), -1)
    for number, region in enumerate(regions):
        before[region.glyphs] = number
    owner = before.copy()
    heights = glyphs.ink[:, 1::2].copy()
    for line in lines:
        owner[line], heights[line] = np.bincount(before[line]).argmax(), np.median(heights[line], axis=0)
    hosted = defaultdict(list)
    for display in displays:
        owner[display.glyphs] = -1
        hosted[_host(display, before, regions)].append(display)
    moved = owner != before
    touched = {*before[moved].tolist(), *owner[moved].tolist()}
    shown = as_boxes([display.box for display in displays])
    result: list[Region] = []
    for number, region in enumerate(regions):
        if region.type is BlockType.FORMULA and len(region.glyphs):
            region = replace(region, type=BlockType.PARAGRAPH)
        if number in touched:
            result += _parted(glyphs, region, np.flatnonzero(owner == number), hosted[number], heights)
            continue
        # A scan's large brackets and unread formulas arrive as pictures.
        covered = (
            not len(region.glyphs)
            and overlap_areas(shown, region.box).sum() > _COVERED * areas(as_boxes(region.box))[0]
        )
        around = [*([] if covered else [region]), *(display.region for display in hosted[number])]
        result += sorted(around, key=lambda each: each.box[1])
    return _in_height_order(result)


def _in_height_order(regions: list[Region]) -> list[Region]:
    """A display goes before the text that lies under it. The region that it came from may have reached lower."""
    result: list[Region] = []
    for region in regions:
        at = len(result)
        while at and region.latex and _is_under(result[at - 1].box, region.box):
            at -= 1
        result.insert(at, region)
    return result


def _is_under(box: Box, other: Box) -> bool:
    return 0 <= box[1] - other[3] < _NEXT_LINE and box[0] < other[2] and box[2] > other[0]


def _host(display: Display, owner: Indexes, regions: list[Region]) -> int:
    """The region whose place in the reading order a display shares."""
    if len(display.glyphs):
        return int(np.bincount(owner[display.glyphs]).argmax())
    boxes = as_boxes([region.box for region in regions])
    apart = np.maximum(boxes[:, :2] - display.box[2:], display.box[:2] - boxes[:, 2:]).clip(0)
    return int((apart @ (10, 1)).argmin())


def _parted(glyphs: Glyphs, region: Region, rows: Indexes, displays: list[Display], heights: Floats) -> list[Region]:
    """`heights` are the top and bottom of each glyph's line, so that no fraction is parted."""
    displays = sorted(displays, key=lambda display: display.box[1] + display.box[3])
    middles = [(display.box[1] + display.box[3]) / 2 for display in displays]
    top, right, bottom = heights[rows, 0], glyphs.ink[rows, 2], heights[rows, 1]
    part = np.searchsorted(middles, top)
    # What stands to the left of a display, such as its number, goes just before it.
    for number, box in sorted(enumerate(each.box for each in displays), key=lambda pair: -pair[1][0]):
        part[(right <= box[0]) & (bottom > box[1]) & (top < box[3])] = number
    kind = BlockType.PARAGRAPH if region.type is BlockType.TABLE else region.type
    result = []
    for number, display in enumerate([*displays, None]):
        if len(text := rows[part == number]):
            result.append(replace(region, type=kind, box=bounds(glyphs.box[text]), glyphs=text, grid=None))
            kind = BlockType.PARAGRAPH if kind is BlockType.LIST_ITEM else kind
        if display:
            result.append(display.region)
    return result
