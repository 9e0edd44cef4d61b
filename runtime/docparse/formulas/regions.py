"""The page's regions, redrawn around the formulas that were found."""

from dataclasses import replace

import numpy as np

from docparse.document import BlockType
from docparse.formulas.display import Display
from docparse.geometry import Indexes, bounds
from docparse.glyphs import Glyphs
from docparse.page import Region


def redraw(glyphs: Glyphs, regions: list[Region], displays: list[Display], lines: list[Indexes]) -> list[Region]:
    """Each display becomes a region, parting the one that held most of it. Each of `lines` is gathered into one."""
    before = np.full(len(glyphs), -1)
    for number, region in enumerate(regions):
        before[region.glyphs] = number
    owner = before.copy()
    for line in lines:
        owner[line] = np.bincount(before[line]).argmax()
    hosted: dict[int, list[Display]] = {}
    for display in displays:
        hosted.setdefault(int(np.bincount(before[display.glyphs]).argmax()), []).append(display)
        owner[display.glyphs] = -1
    moved = owner != before
    touched = {*before[moved].tolist(), *owner[moved].tolist()}
    result: list[Region] = []
    for number, region in enumerate(regions):
        if number in touched:
            result += _parted(glyphs, region, np.flatnonzero(owner == number), hosted.get(number, []))
        else:
            result.append(region)
    return result


def _parted(glyphs: Glyphs, region: Region, rows: Indexes, displays: list[Display]) -> list[Region]:
    displays = sorted(displays, key=lambda display: display.box[1])
    middles = [(display.box[1] + display.box[3]) / 2 for display in displays]
    part = np.searchsorted(np.maximum.accumulate(middles or [np.inf]), (glyphs.ink[rows, 1] + glyphs.ink[rows, 3]) / 2)
    kind = BlockType.PARAGRAPH if region.type is BlockType.TABLE else region.type
    result = []
    for number, display in enumerate([*displays, None]):
        if len(text := rows[part == number]):
            result.append(replace(region, type=kind, box=bounds(glyphs.box[text]), glyphs=text, grid=None))
            kind = BlockType.PARAGRAPH if kind is BlockType.LIST_ITEM else kind
        if display:
            result.append(
                Region(BlockType.FORMULA, display.box, display.glyphs, display.confidence, latex=display.latex)
            )
    return result
