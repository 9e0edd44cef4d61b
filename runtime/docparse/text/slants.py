"""Text that stands at an angle: a watermark, or a label of a column or an axis."""

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats, Indexes, Mask, run_bounds
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import median_of, ranks, run_lengths
from docparse.text.runs import starts_of

_LARGE, _LARGEST_LABEL, _PALE = 1.5, 3.0, 150
_FEWEST_TILES = 3
# Lengths are in ems.
_JUMP, _SAME_LEVEL, _ADVANCE, _SPACE = 1.6, 1.0, 0.5, 0.6
_USUAL_SIZE = 12.0


def find_watermarks(glyphs: Glyphs) -> Mask:
    """Slanted text that is large, pale or said again and again. Labels stand in a row, and differ from each other."""
    watermark, seen = np.zeros(len(glyphs), bool), ~glyphs.has(Flag.UNSEEN)
    if not len(rows := np.flatnonzero(glyphs.has(Flag.SLANTED) & seen)):
        return watermark
    level = seen & ~glyphs.has(Flag.SLANTED)
    slanted = glyphs[rows]
    starts, counts = _phrases(slanted)
    texts = np.array([slanted[start : start + count].text for start, count in zip(starts, counts, strict=True)])
    _, wording, repeats = np.unique(texts, return_inverse=True, return_counts=True)
    size, boxes = slanted.size[starts], run_bounds(slanted.ink, starts)
    tones = slanted.color[starts, None] >> np.array([16, 8, 0], np.uint32) & 0xFF
    # White is for dark ground: on paper, it would not be visible.
    pale = ((tones.mean(axis=1) > _PALE) & (tones.min(axis=1) < 0xF8)) | slanted.has(Flag.TRANSLUCENT)[starts]
    scale = size / (median_of(glyphs.size[level]) if level.any() else _USUAL_SIZE)
    large = scale > _LARGE
    in_row = np.zeros(len(starts), bool)
    for edge in (boxes[:, 1], boxes[:, 3]):
        order = np.argsort(edge)
        beside = (np.diff(edge[order]) < _SAME_LEVEL * size[order[1:]]) & (np.diff(wording[order]) != 0)
        in_row[order[1:][beside]] = in_row[order[:-1][beside]] = True
    in_row &= scale < _LARGEST_LABEL
    tiled = repeats[wording] >= _FEWEST_TILES
    watermark[rows] = np.repeat((pale & (tiled | large)) | ((large | pale) & ~in_row), counts)
    # Where all the text is slanted and dark, the page itself is askew.
    return watermark if level.any() or pale.any() or len(starts) < _FEWEST_TILES else np.zeros(len(glyphs), bool)


def straightened(glyphs: Glyphs) -> Glyphs:
    """With each steep phrase upright at its foot, which is in the column that it heads, and each flat one level."""
    if not len(rows := np.flatnonzero(glyphs.has(Flag.SLANTED))):
        return glyphs
    slanted = glyphs[rows]
    starts, counts = _phrases(slanted)
    centres, em = _centres(slanted), np.repeat(slanted.size[starts], counts)
    first, last = (np.repeat(centres[at], counts, axis=0) for at in (starts, starts + counts - 1))
    across, down = (last - first).T
    steep = np.abs(down) > 0.45 * np.abs(across)
    turn = np.where(steep, np.where(down < 0, 3, 1), np.where(across < 0, 2, 0))
    # Letters are set evenly, since the upright boxes of slanted glyphs do not show the gaps between them.
    spaces = np.cumsum(slanted.has(Flag.SPACE_BEFORE) & (ranks(counts) > 0))
    along = ranks(counts) + _SPACE * (spaces - np.repeat(spaces[starts], counts))
    span = np.repeat(along[starts + counts - 1], counts)
    advance = np.where(span > 0, np.where(steep, np.abs(down), np.abs(across)) / span.clip(1), _ADVANCE * em)
    foot = np.where(down < 0, first[:, 0], last[:, 0])
    x = np.where(steep, foot, first[:, 0] + np.where(across < 0, -1, 1) * along * advance)
    y = np.where(steep, first[:, 1] + np.sign(down) * along * advance, (first[:, 1] + last[:, 1]) / 2)
    half_width, half_height = np.where(steep, em, advance) / 2, np.where(steep, advance, em) / 2
    box, turns = glyphs.box.copy(), glyphs.turn.copy()
    box[rows], turns[rows] = np.stack([x - half_width, y - half_height, x + half_width, y + half_height], axis=1), turn
    return replace(glyphs, box=box, turn=turns)


def _centres(glyphs: Glyphs) -> Floats:
    centres: Floats = (glyphs.ink[:, :2] + glyphs.ink[:, 2:]) / 2
    return centres


def _phrases(glyphs: Glyphs) -> tuple[Indexes, Indexes]:
    starts = starts_of(np.hypot(*np.diff(_centres(glyphs), axis=0).T) > _JUMP * glyphs.size[1:])
    return starts, run_lengths(starts, len(glyphs))
