"""Tables: where they are, and the rows, columns and cells of each."""

import numpy as np

from docparse.document import BlockType
from docparse.page import PageContent, Region
from docparse.tables.areas import find_areas
from docparse.tables.placing import place
from docparse.tables.reading import Found, read_area
from docparse.tables.view import View
from docparse.text.segments import Segments

__all__ = ["build_tables"]

_FEWEST_SEGMENTS = 2
_FEWEST_FILLS = 4


def build_tables(content: PageContent, segments: Segments, regions: list[Region]) -> list[Region]:
    """The regions with a grid on every table. Tables that were missed are added, and false ones become text."""
    proposed = np.array([region.type is BlockType.TABLE for region in regions] + [False])
    if not proposed.any() and len(content.rules) < 2 and len(content.fills) < _FEWEST_FILLS:
        return regions
    owner = np.full(len(content.glyphs), -1)
    for number, region in enumerate(regions):
        owner[region.glyphs] = number
    region_of = owner[segments.main]
    proposal = np.where(proposed[region_of], region_of, -1)
    in_figure = np.array([region.type is BlockType.FIGURE for region in regions] + [False])[region_of]
    taken = np.zeros(len(owner), bool)
    found: list[Found] = []
    for turn in np.flatnonzero(np.bincount(segments.turn) >= _FEWEST_SEGMENTS).tolist():
        view = View.of(content, segments, turn)
        for area in find_areas(view, proposal):
            for each in read_area(view, area, taken, in_figure[area.segments].mean() > 0.5):
                taken[each.table.glyphs] = taken[each.ornaments] = True
                found.append(each)
    return place(content, segments, regions, owner, found) if found or proposed.any() else regions
