"""Tables: where they are, and the rows, columns and cells of each."""

from collections.abc import Container
from functools import cache, partial

import numpy as np
from msgspec.structs import replace

from docparse.inference.engine import Engine
from docparse.model.document import FURNITURE, BlockType
from docparse.model.geometry import Indexes, Mask, bounds, overlap_areas
from docparse.model.glyphs import Flag
from docparse.model.page import PageContent, Region
from docparse.tables.alignment import find_aligned, may_be_cells
from docparse.tables.areas import Area, find_areas
from docparse.tables.frames import may_have_frames
from docparse.tables.placing import place
from docparse.tables.reading import Found, read_area
from docparse.tables.view import View
from docparse.text import cues
from docparse.text.segments import Segments

__all__ = ["build_tables"]

_NOT_TEXT = frozenset({BlockType.FIGURE, BlockType.FORMULA, BlockType.CODE, BlockType.CONTENTS_ENTRY})
_MISTAKEN = frozenset({BlockType.CODE, BlockType.LIST_ITEM, BlockType.PARAGRAPH})
_COVERED = 0.8
_UNLIKELY = -2.0
"""Added to the log odds that an area holds a table, where the layout model sees a figure, a formula or code."""


def build_tables(content: PageContent, segments: Segments, regions: list[Region], engine: Engine) -> list[Region]:
    """The regions with a grid on every table. Tables that were missed are added, and false ones become text."""
    owner = np.full(len(content.glyphs), -1)
    for number, region in enumerate(regions):
        owner[region.glyphs] = number
    region_of = owner[segments.main]
    regions = [_as_figure(content, segments, regions, region_of, n) or region for n, region in enumerate(regions)]
    proposed = [number for number, region in enumerate(regions) if region.type is BlockType.TABLE]
    proposed += _captioned(content, segments, regions, region_of)
    chosen = np.zeros(len(regions) + 1, bool)
    chosen[proposed] = True
    proposal = np.where(chosen[region_of], region_of, -1)
    free, unlikely = ~_typed(regions, region_of, FURNITURE), _typed(regions, region_of, _NOT_TEXT)
    taken = np.zeros(len(owner), bool)
    found: list[Found] = []
    view_of = cache(partial(View.of, content, segments))
    if proposed or may_have_frames(content):
        for turn in np.flatnonzero(np.bincount(segments.turn) > 1).tolist():
            view = view_of(turn)
            found += _read(view, find_areas(view, proposal, regions), taken, free, unlikely, engine)
    if (short := may_be_cells(segments, free & ~unlikely)).any():
        view = view_of(0)
        blocks = [Area(block, None) for block in find_aligned(view, free & ~unlikely, short)]
        found += _read(view, blocks, taken, free, unlikely, engine)
    return place(content, segments, regions, owner, found) if found or proposed else regions


def _as_figure(
    content: PageContent, segments: Segments, regions: list[Region], region_of: Indexes, number: int
) -> Region | None:
    """A scan does not say that a screenshot is a picture. Its caption does, and what is left without text and rules."""
    region = regions[number]
    if region.type is not BlockType.TABLE or not content.glyphs.has(Flag.OCR)[region.glyphs].all():
        return None
    x0, y0, x1, y1 = region.box
    art = content.drawings[overlap_areas(content.drawings, region.box) > _COVERED * (x1 - x0) * (y1 - y0)]
    below = [segments.text[segment] for segment in np.flatnonzero(region_of == number + 1)[:1].tolist()]
    if not len(art) or not any(cues.is_caption(text) and not cues.is_table_caption(text) for text in below):
        return None
    return replace(region, type=BlockType.FIGURE, box=bounds(np.vstack([art, region.box])))


def _captioned(content: PageContent, segments: Segments, regions: list[Region], region_of: Indexes) -> set[int]:
    """Text next to a table's caption, if it is a ruled listing or the caption has nothing else to describe."""
    found = set()
    for number in (number for number, region in enumerate(regions) if region.type is BlockType.CAPTION):
        opening = np.flatnonzero(region_of == number)[:1].tolist()
        if any(cues.is_table_caption(segments.text[segment]) for segment in opening):
            sides = {other: regions[other] for other in (number - 1, number + 1) if 0 <= other < len(regions)}
            served = any(side.type in (BlockType.TABLE, BlockType.FIGURE) for side in sides.values())
            for other, side in sides.items():
                if side.type in _MISTAKEN and (not served or _is_ruled_listing(content, side)):
                    found.add(other)
    return found


def _is_ruled_listing(content: PageContent, region: Region) -> bool:
    (x0, y0, x1, y1), (left, top, right, _) = region.box, content.rules.T
    return region.type is BlockType.CODE and bool(((left <= x0) & (right >= x1) & (top > y0) & (top < y1)).any())


def _typed(regions: list[Region], region_of: Indexes, kinds: Container[BlockType]) -> Mask:
    """Which segments are in regions of these kinds. One that is in no region has the number -1."""
    return np.array([*(region.type in kinds for region in regions), False]).take(region_of)


def _read(view: View, areas: list[Area], taken: Mask, free: Mask, unlikely: Mask, engine: Engine) -> list[Found]:
    """Marks the glyphs that it uses as `taken`, and their segments as no longer `free`."""
    found = []
    for area in areas:
        prior = (
            _UNLIKELY if len(area.segments) and not area.prior and unlikely[area.segments].mean() > 0.5 else area.prior
        )
        for each in read_area(view, replace(area, prior=prior), taken, free, engine):
            taken[each.table.glyphs] = taken[each.ornaments] = True
            found.append(each)
        free &= ~taken[view.segments.main]
    return found
