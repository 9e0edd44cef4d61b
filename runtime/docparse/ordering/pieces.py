"""What is known of a page when its reading order is chosen."""

import numpy as np
from msgspec import Struct

from docparse.model.document import BlockType, Box
from docparse.model.geometry import Floats, as_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import PageContent, Region

FLOATS = frozenset({BlockType.TABLE, BlockType.FIGURE, BlockType.CAPTION, BlockType.FOOTNOTE})
_OPENING, _CLOSING = 8, 3
"""In characters."""
_SHORTEST_DIVIDER, _MOST_DIVIDERS = 25.0, 200


class Piece(Struct):
    type: BlockType
    box: Box
    drawn: tuple[float, float] | None = None
    """The places in the file of its first and last characters."""
    size: float = 0.0
    """Of its type, or 0 if it has no text."""
    opening: str = ""
    closing: str = ""
    bold: bool = False
    indent: float = 0.0
    slack: float = 0.0
    """The room that its last line leaves."""


def piece_of(region: Region, box: Box, glyphs: Glyphs) -> Piece:
    """`box` is the region's, as its reader holds the page."""
    rows = region.glyphs
    if not len(rows):
        return Piece(region.type, box)
    first, middle, last = int(rows[0]), int(rows[len(rows) // 2]), int(rows[-1])
    opening, closing = ("".join(map(chr, glyphs.code[end].tolist())) for end in (rows[:_OPENING], rows[-_CLOSING:]))
    flags = int(glyphs.flags[middle])
    return Piece(
        region.type,
        box,
        None if flags & Flag.OCR else (first, last),
        float(glyphs.size[middle]),
        (region.marker or "") + opening,
        closing,
        bool(flags & Flag.BOLD),
        float(glyphs.box[first, 0]) - region.box[0],
        region.box[2] - float(glyphs.box[last, 2]),
    )


def dividers_of(content: PageContent) -> Floats:
    """The longest of the page's rules, and of the sides of its frames and tints."""
    lines = np.vstack([content.rules, sides_of(content.fills), sides_of(content.drawings)])
    length = (lines[:, 2:] - lines[:, :2]).max(axis=1)
    longest = np.argsort(-length, kind="stable")[:_MOST_DIVIDERS]
    return as_boxes(lines[longest[length[longest] > _SHORTEST_DIVIDER]])


def sides_of(frames: Floats) -> Floats:
    return frames[:, [0, 1, 2, 1, 0, 3, 2, 3, 0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 4)
