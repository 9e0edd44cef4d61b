"""The promise that no character disappears, kept and then checked."""

import numpy as np
from msgspec.structs import replace

from docparse.errors import Reason
from docparse.model.document import BlockType, Page, Problem, Route
from docparse.model.geometry import Indexes, Mask, as_boxes, bounds, centres_inside
from docparse.model.glyphs import Glyphs
from docparse.model.grouping import held_by_any
from docparse.model.page import PageContent, Region
from docparse.model.records import UnreadMargin
from docparse.pipeline.drafts import displayed_boxes
from docparse.quality import Rating
from docparse.text.runs import senseless
from docparse.text.segments import Segments

_UNCLAIMED_CONFIDENCE = 0.0
_GARBLED_LIMIT, _GARBLED_LEAST = 0.1, 20
_MAY_HAVE_NO_TEXT = frozenset({BlockType.FIGURE, BlockType.FORMULA})


def claim_every_glyph(glyphs: Glyphs, segments: Segments, regions: list[Region]) -> list[Region]:
    """Regions that hold each glyph once: what no region or cell claims becomes paragraphs."""
    free = np.ones(len(glyphs), bool)

    def take(rows: Indexes) -> Indexes:
        rows = rows[free[rows]]
        free[rows] = False
        return rows

    result = []
    for region in regions:
        if grid := region.grid:
            cells = [replace(cell, glyphs=take(cell.glyphs)) for cell in grid.cells]
            result.append(replace(region, grid=replace(grid, cells=cells)))
        elif len(rows := take(region.glyphs)) or region.type in _MAY_HAVE_NO_TEXT:
            kind = BlockType.PARAGRAPH if region.type is BlockType.TABLE else region.type
            result.append(replace(region, type=kind, glyphs=rows))
    for segment in np.flatnonzero(segments.share(free)).tolist() if free.any() else ():
        rows = take(segments.glyphs_of([segment]))
        result.append(Region(BlockType.PARAGRAPH, bounds(glyphs.box[rows]), rows, _UNCLAIMED_CONFIDENCE))
    return result


def senseless_glyphs(glyphs: Glyphs, in_latex: list[Indexes]) -> Mask:
    garbled = senseless(glyphs)
    for rows in in_latex:
        garbled[rows] = False
    return garbled


def unread_margins(content: PageContent, regions: list[Region]) -> list[UnreadMargin]:
    """With boxes as a viewer shows them, and without the pictures that were read or that a block shows."""
    if not content.unread:
        return []
    shown = as_boxes([region.box for region in regions if region.type in _MAY_HAVE_NO_TEXT])
    left = content.pictures[~held_by_any(shown, content.pictures)]
    margins = [margin for margin in content.unread if margin.problem or centres_inside(left, margin.box).any()]
    boxes = displayed_boxes(content, [margin.box for margin in margins]) if margins else []
    return [replace(margin, box=box) for margin, box in zip(margins, boxes, strict=True)]


def audit_page(
    number: int,
    size: tuple[float, float],
    content: PageContent,
    characters: int,
    placed: int,
    garbled: int,
    rating: Rating,
) -> Page:
    """`placed` is how many of the page's `characters` the text of its blocks holds."""
    glyphs, errors, warnings = content.glyphs, list(content.problems), [*content.warnings, *rating.warnings]
    if not errors and garbled > max(_GARBLED_LIMIT * characters, _GARBLED_LEAST):
        errors.append(Problem(Reason.UNREADABLE_TEXT, f"{garbled} of {characters} characters have no known meaning"))
    if placed != characters:
        errors.append(Problem(Reason.INTERNAL, f"blocks hold {placed} of the page's {characters} characters"))
    read = glyphs.from_pixels()
    boxes = displayed_boxes(content, [warning.box for warning in warnings]) if warnings else []
    return Page(
        number=number,
        width=round(size[0], 1),
        height=round(size[1], 1),
        route=Route.NONE if not len(glyphs) else Route.OCR if read.all() else Route.MIXED if read.any() else Route.TEXT,
        characters=characters,
        coverage=round(min(placed / characters, 1.0), 4) if characters else 1.0,
        garbled=round(garbled / max(characters, 1), 4),
        ocr_confidence=round(float(glyphs.confidence[read].mean()), 2) if read.any() else None,
        errors=errors,
        warnings=[replace(warning, box=box) for warning, box in zip(warnings, boxes, strict=True)],
        quality=0.0 if errors else rating.quality,
    )
