"""What each part of a page is, and the order in which the parts are read."""

import numpy as np

from docparse.document import BlockType
from docparse.geometry import as_boxes, bounds
from docparse.glyphs import Flag
from docparse.inference.engine import Engine
from docparse.layout.art import DRAWING, PICTURE, find_art
from docparse.layout.neighbours import NONE, components, find_neighbours, holds
from docparse.layout.order import UNRANKED, reading_order
from docparse.page import PageContent, Region
from docparse.text.segments import Segments


def find_regions(content: PageContent, segments: Segments, engine: Engine) -> list[Region]:
    """The page's regions in reading order. Every glyph is in exactly one."""
    art = find_art(content, segments.box, segments.counts)
    figures = (art.shapes[:, PICTURE] > 0) | (art.shapes[:, DRAWING] > 5)
    figures &= (holds(art.box, segments.box) @ segments.counts < 200) & (art.box[:, 3] - art.box[:, 1] > 40)
    regions = [Region(BlockType.FIGURE, tuple(box), segments.glyphs[:0]) for box in art.box[figures].tolist()]
    if len(segments):
        regions += _text_regions(content, segments)
    ranks = np.array([region.glyphs[0] if len(region.glyphs) else UNRANKED for region in regions])
    return [regions[index] for index in reading_order(as_boxes([region.box for region in regions]), ranks)]


def _text_regions(content: PageContent, segments: Segments) -> list[Region]:
    box, size, em = segments.box, segments.size, float(np.median(content.glyphs.size))
    bold = segments.share(content.glyphs.has(Flag.BOLD)) > 0.9
    up = find_neighbours(box, em).nearest[:, 0]
    joined = (up != NONE) & (box[:, 1] - box[up, 3] < 0.6 * size) & (np.abs(size - size[up]) < 0.1 * size)
    joined &= (bold == bold[up]) & (box[:, 2] - box[up, 2] < 4 * size)
    block = components(len(box), np.flatnonzero(joined), up[joined])
    regions = []
    for first in np.unique(block):
        rows = np.flatnonzero(block == first)
        outline, kind = bounds(box[rows]), BlockType.PARAGRAPH
        if outline[3] < 0.08 * content.height:
            kind = BlockType.HEADER
        elif outline[1] > 0.92 * content.height:
            kind = BlockType.FOOTER
        elif len(rows) < 3 and (bold[first] or size[first] > 1.15 * em):
            kind = BlockType.HEADING
        regions.append(Region(kind, outline, segments.glyphs_of(rows)))
    return regions
