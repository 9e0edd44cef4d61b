"""Ideographs in Ghostscript's bitmap fonts. Each has an origin of its own, so only the ink tells its place."""

import numpy as np
from msgspec.structs import replace

from docparse.model.glyphs import ASCENT, DESCENT, Flag, Glyphs

_FEWEST, _MOSTLY = 8, 0.6
# Lengths are in ems.
_INK, _FULL, _MIDDLE, _ERRATIC, _BLANK = 0.95, 0.8, 0.33, 0.08, 0.015


def without_blanks(glyphs: Glyphs) -> Glyphs:
    """A bitmap cannot be empty, so a space in such a font is one row of white dots."""
    if not any(font.is_type_3 for font in glyphs.fonts):
        return glyphs
    is_bitmap = np.array([font.is_type_3 for font in glyphs.fonts])[glyphs.font]
    is_flat = glyphs.ink[:, 3] - glyphs.ink[:, 1] < _BLANK * glyphs.size
    blank = is_bitmap & is_flat & (glyphs.code == ord(" ")) & (glyphs.turn == 0)
    return glyphs.flagged(np.append(False, blank[:-1]), Flag.SPACE_BEFORE)[~blank] if blank.any() else glyphs


def align_ideographs(glyphs: Glyphs) -> Glyphs:
    bitmap = [number for number, font in enumerate(glyphs.fonts) if font.is_type_3]
    if not bitmap:
        return glyphs
    rows = np.flatnonzero(np.isin(glyphs.font, bitmap) & glyphs.has(Flag.UNMAPPED) & (glyphs.turn == 0))
    if len(rows) < _FEWEST:
        return glyphs
    ink = glyphs.ink[rows]
    sides, middle = ink[:, 2:] - ink[:, :2], (ink[:, :2] + ink[:, 2:]) / 2
    side = float(np.median(sides.max(axis=1)))
    is_full = (sides.min(axis=1) > _FULL * sides.max(axis=1)) & (sides.min(axis=1) > _FULL * side)
    rise = glyphs.baseline[rows] - middle[:, 1]
    if is_full.mean() < _MOSTLY or np.ptp(np.quantile(rise[is_full], [0.1, 0.9])) < _ERRATIC * side:
        return glyphs
    # A comma or a flat character takes after the full one that is nearest.
    full = np.flatnonzero(is_full)
    around = full[(np.searchsorted(full, np.arange(len(rows)))[:, None] + (-1, 0)).clip(0, len(full) - 1)]
    model = around[np.arange(len(rows)), np.abs(middle[around] - middle[:, None]).sum(axis=2).argmin(axis=1)]
    longest = sides[model].max(axis=1)
    em = np.where(longest > side / _FULL, longest, side) / _INK
    baseline = middle[model, 1] + _MIDDLE * em
    half = np.where(is_full, em, sides[:, 0] + (1 - _INK) * em) / 2
    box, size = glyphs.box.copy(), glyphs.size.copy()
    box[rows] = np.stack([middle[:, 0] - half, baseline - ASCENT * em, middle[:, 0] + half, baseline + DESCENT * em], 1)
    size[rows] = em
    return replace(glyphs, box=box, size=size)
