"""Tables: where they are, and the rows, columns and cells of each."""

from collections.abc import Container

import numpy as np

from docparse.document import FURNITURE, BlockType
from docparse.geometry import Mask
from docparse.page import PageContent, Region
from docparse.tables.alignment import find_aligned, may_be_cells
from docparse.tables.areas import Area, find_areas
from docparse.tables.placing import place
from docparse.tables.reading import Found, read_area
from docparse.tables.view import View
from docparse.text.segments import Segments

__all__ = ["build_tables"]

_FEWEST_SEGMENTS = 2
_FEWEST_FILLS = 4
_NOT_TEXT = FURNITURE | {BlockType.FIGURE, BlockType.FORMULA, BlockType.CODE}


def build_tables(content: PageContent, segments: Segments, regions: list[Region]) -> list[Region]:
    """The regions with a grid on every table. Tables that were missed are added, and false ones become text."""
    owner = np.full(len(content.glyphs), -1)
    for number, region in enumerate(regions):
        owner[region.glyphs] = number
    region_of = owner[segments.main]

    def typed(kinds: Container[BlockType]) -> Mask:
        return np.array([region.type in kinds for region in regions] + [False])[region_of]

    proposal, in_figure = np.where(typed([BlockType.TABLE]), region_of, -1), typed([BlockType.FIGURE])
    is_text, taken = ~typed(_NOT_TEXT), np.zeros(len(owner), bool)
    found: list[Found] = []

    def read(view: View, areas: list[Area]) -> None:
        free = is_text.copy()
        for area in areas:
            free[area.segments] &= area.frame is None
        for area in areas:
            for each in read_area(
                view, area, taken, free & ~taken[segments.main], in_figure[area.segments].mean() > 0.5
            ):
                taken[each.table.glyphs] = taken[each.ornaments] = True
                found.append(each)

    has_proposals = any(region.type is BlockType.TABLE for region in regions)
    if has_proposals or len(content.rules) >= 2 or len(content.fills) >= _FEWEST_FILLS:
        for turn in np.flatnonzero(np.bincount(segments.turn) >= _FEWEST_SEGMENTS).tolist():
            view = View.of(content, segments, turn)
            read(view, find_areas(view, proposal))
    free = is_text & ~taken[segments.main]
    if (short := may_be_cells(segments, free)).any():
        view = View.of(content, segments, 0)
        read(view, [Area(block, None, False) for block in find_aligned(view, free, short)])
    return place(content, segments, regions, owner, found) if found or has_proposals else regions
