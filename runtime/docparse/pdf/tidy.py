"""From what PDFium reports to one glyph per character that a reader sees."""

from dataclasses import replace

import numpy as np

from docparse.geometry import Indexes, turn_boxes
from docparse.glyphs import Flag, Glyphs
from docparse.pdf.calls import ranks
from docparse.pdf.characters import TextLayer
from docparse.pdf.codes import plain_codes
from docparse.scripts import is_ideographic

_LAM, _ALEFS = 0x644, (0x622, 0x623, 0x625, 0x627)
_OVERPRINT_REACH = 0.12
_OVERPRINT_BAND = 6.0


def tidy(layer: TextLayer) -> TextLayer:
    if not len(layer.glyphs):
        return layer
    layer = _join_surrogates(layer)
    glyphs = _spread_ligatures(layer.glyphs, layer.owner)
    glyphs = replace(glyphs, code=plain_codes(glyphs.code, glyphs.font, glyphs.fonts))
    return _drop_overprints(TextLayer(_mark_vertical(glyphs, layer.owner), layer.owner))


def _join_surrogates(layer: TextLayer) -> TextLayer:
    code = layer.glyphs.code
    halves = code >> 11 == 0xD800 >> 11
    if not halves.any():
        return layer
    high = np.flatnonzero((code[:-1] >> 10 == 0xD800 >> 10) & (code[1:] >> 10 == 0xDC00 >> 10))
    joined, flags = np.where(halves, np.uint32(0xFFFD), code), layer.glyphs.flags.copy()
    joined[high] = 0x10000 + ((code[high] & 0x3FF) << 10 | code[high + 1] & 0x3FF)
    flags[halves & (joined == 0xFFFD)] |= Flag.UNMAPPED
    kept = np.delete(np.arange(len(code)), high + 1)
    return TextLayer(replace(layer.glyphs, code=joined, flags=flags)[kept], layer.owner[kept])


def _spread_ligatures(glyphs: Glyphs, owner: Indexes) -> Glyphs:
    """The characters of one glyph all get its box; give each a share, so that sorting by position keeps their order."""
    ink = glyphs.ink
    same = (ink[1:, 0] == ink[:-1, 0]) & (ink[1:, 1] == ink[:-1, 1]) & (owner[1:] == owner[:-1])
    if not same.any():
        return glyphs
    starts = np.flatnonzero(np.concatenate([[True], ~same]))
    counts = np.diff(starts, append=len(glyphs))
    starts, counts = starts[counts > 1], counts[counts > 1]
    rank, parts = ranks(counts), np.repeat(counts, counts)
    rows = np.repeat(starts, counts) + rank
    # PDFium turns right-to-left ligatures into visual order, except those that it expands itself.
    expanded = (glyphs.code[starts] == _LAM) & np.isin(glyphs.code[starts + 1], _ALEFS)
    rank = np.where(np.repeat(expanded, counts), parts - 1 - rank, rank)
    box = glyphs.box.copy()
    for turn in set(glyphs.turn[rows].tolist()):
        chosen = glyphs.turn[rows] == turn
        whole = turn_boxes(glyphs.box[np.repeat(starts, counts)[chosen]], turn)
        share = (whole[:, 2] - whole[:, 0]) / parts[chosen]
        whole[:, 0] += share * rank[chosen]
        whole[:, 2] = whole[:, 0] + share
        box[rows[chosen]] = turn_boxes(whole, -turn)
    return replace(glyphs, box=box)


def _mark_vertical(glyphs: Glyphs, owner: Indexes) -> Glyphs:
    """PDFium does not tell a font's writing mode, so look for upright ideographs that follow each other downwards."""
    ideographic = is_ideographic(glyphs.code) & (glyphs.turn == 0)
    if not ideographic.any():
        return glyphs
    step = (glyphs.box[1:, :2] - glyphs.box[:-1, :2]) / glyphs.size[1:, None]
    below = (np.abs(step[:, 0]) < 0.3) & (step[:, 1] > 0.4) & (step[:, 1] < 1.3) & ideographic[1:] & ideographic[:-1]
    vertical = np.isin(glyphs.font, glyphs.font[1:][below & (owner[1:] == owner[:-1])]) & (glyphs.turn == 0)
    if 2 * below.sum() > len(glyphs):
        vertical[1:] |= below
        vertical[:-1] |= below
    square = glyphs.box.copy()
    square[:, 2] = square[:, 0] + glyphs.size
    return replace(
        glyphs,
        box=np.where(vertical[:, None], square, glyphs.box),
        turn=np.where(vertical, np.uint8(1), glyphs.turn),
        flags=glyphs.flags | (vertical * Flag.VERTICAL).astype(np.uint16),
    )


def _drop_overprints(layer: TextLayer) -> TextLayer:
    """Keep one of each character that is drawn again on the same spot, for boldness or a shadow."""
    # Two passes over staggered bands find the pairs that straddle a band's edge.
    for stagger in (0.0, 0.5):
        glyphs = layer.glyphs
        x, y = glyphs.box[:, 0], glyphs.box[:, 1]
        unseen = glyphs.has(Flag.INVISIBLE | Flag.CLIPPED)
        identity = glyphs.code.astype(np.int64) * 2 + unseen
        band = np.floor(y / _OVERPRINT_BAND + stagger).clip(-500, 3500)
        order = np.argsort((identity * 4096.0 + band) * 32768 + x.clip(-8000, 24000))
        before, after = order[:-1], order[1:]
        size = glyphs.size[after]
        reach = np.minimum(_OVERPRINT_REACH * size, 0.5 * (glyphs.box[after, 2] - x[after]))
        shift = np.maximum(np.abs(x[after] - x[before]), np.abs(y[after] - y[before]))
        twin = (identity[after] == identity[before]) & (shift <= reach) & (np.abs(size - glyphs.size[before]) < reach)
        if not twin.any():
            continue
        starts = np.flatnonzero(np.concatenate([[True], ~twin]))
        first_drawn = np.minimum.reduceat(order, starts)
        thickened = np.logical_or.reduceat(np.concatenate([[False], twin & (shift > 0.01)]), starts)
        flags = glyphs.flags.copy()
        flags[first_drawn[thickened]] |= Flag.BOLD
        kept = np.sort(first_drawn)
        layer = TextLayer(replace(glyphs, flags=flags)[kept], layer.owner[kept])
    return layer
