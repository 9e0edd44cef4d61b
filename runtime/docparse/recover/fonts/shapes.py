"""Whether a glyph's ink has the proportions of the character that its font says it is."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from docparse.model.geometry import Floats, Mask, turn_boxes
from docparse.model.glyphs import DESCENT, Glyphs
from docparse.model.grouping import median_of
from docparse.recover import letters
from docparse.recover.letters import among, codes_of, is_han

_ANY = (-np.inf, np.inf)
_SITS = (-0.1, 0.1)
# The top, bottom and width of the ink, in ems from the baseline. Nearly every typeface keeps within these.
_SHAPES = {
    letters.SHORT: ((0.25, 0.66), _SITS, _ANY),
    letters.ASCENDING + letters.CAPITALS + "ðÞ¼½": ((0.55, 1.1), _SITS, _ANY),
    letters.DESCENDING: ((0.25, 0.66), (-0.5, -0.06), _ANY),
    "þ": ((0.55, 1.1), (-0.5, -0.06), _ANY),
    letters.DIGITS: ((0.38, 1.1), (-0.3, 0.1), _ANY),
    "iIl": ((0.55, 1.1), _SITS, (0, 0.56)),
    "mw": ((0.25, 0.66), _SITS, (0.38, 1.3)),
    "MW": ((0.55, 1.1), _SITS, (0.45, 1.3)),
    "t": ((0.45, 0.9), _SITS, _ANY),
    ".,": ((-0.1, 0.35), _ANY, _ANY),
    "'\"^`": (_ANY, (0.2, 1.0), _ANY),
    "!?#%&": ((0.58, 1.1), (-0.15, 0.1), _ANY),
}
_LEAST_HAN_SIDE, _HIGHEST_FLAT = 0.56, 0.45
_TALLER_THAN_LETTERS = 0.8
"""An ideograph that is condensed to fit a cell is still this high."""
_THICKEST_DASH, _WIDEST_HYPHEN = 0.12, 0.7
_CAPITAL_HEIGHT = 0.7
_FEWEST_TO_RESCALE = 3


def ink_shapes(glyphs: Glyphs) -> Floats:
    """(n, 3): top and bottom above the baseline, and width, in ems."""
    box, ink = glyphs.box, glyphs.ink
    if glyphs.turn.any():
        box, ink = box.copy(), ink.copy()
        for turn in (1, 2, 3):
            rows = glyphs.turn == turn
            box[rows], ink[rows] = turn_boxes(box[rows], turn), turn_boxes(ink[rows], turn)
    baseline = box[:, 3] - np.float32(DESCENT) * glyphs.size
    lengths = np.stack([baseline - ink[:, 1], baseline - ink[:, 3], ink[:, 2] - ink[:, 0]], axis=1)
    return np.asarray(lengths / glyphs.size[:, None], np.float32)


def is_inkless(glyphs: Glyphs) -> Mask:
    return np.asarray((glyphs.ink[:, 1] == glyphs.box[:, 1]) & (glyphs.ink[:, 3] == glyphs.box[:, 3]))


def is_ligated(glyphs: Glyphs) -> Mask:
    """The characters of a ligature share its ink."""
    same = (glyphs.ink[1:, 0] == glyphs.ink[:-1, 0]) & (glyphs.ink[1:, 1] == glyphs.ink[:-1, 1])
    return np.asarray(np.append(same, False) | np.append(False, same))


@cache
def _shape_limits() -> Floats:
    limits = np.tile(np.array(_ANY, np.float32), (257, 3, 1))
    for characters, shape in _SHAPES.items():
        limits[codes_of(characters)] = shape
    return np.ascontiguousarray(limits.transpose(2, 0, 1))


def compare_shapes(code: NDArray[np.uint32], shape: Floats) -> tuple[Mask, Mask]:
    """Which glyphs claim a character whose shape is known, and which of those have another."""
    least, most = _shape_limits().take(np.minimum(code, 256), axis=1)
    outside = (shape < least) | (shape > most)
    tested, misfit = among(code, "".join(_SHAPES)), outside[:, 0] | outside[:, 1] | outside[:, 2]
    if (han := is_han(code)).any():
        height = shape[:, 0] - shape[:, 1]
        flat = (code == ord("一")) | among(code, ".,") | (code == ord("，")) | (code == ord("。")) | (code == ord("、"))
        small = (np.minimum(height, shape[:, 2]) < _LEAST_HAN_SIDE) & (height < _TALLER_THAN_LETTERS)
        tested, misfit = tested | han | flat, misfit | np.where(flat, height > _HIGHEST_FLAT, han & small)
    return tested, misfit


def dash_of(shape: Floats) -> str:
    """The dash that has this shape, if any. The recogniser reads none that stands alone."""
    top, bottom, width = shape.tolist()
    if top - bottom > _THICKEST_DASH or width < 2 * _THICKEST_DASH or not 0.1 < bottom < 0.5:
        return ""
    return "—" if width > _WIDEST_HYPHEN else "-"


def misfit_share(code: NDArray[np.uint32], shape: Floats) -> tuple[float, int]:
    """The share of one font's testable glyphs that have the wrong shape, and how many were tested.

    It takes the kindest view: a font may be drawn off scale or off its baseline, or have capitals for small letters.
    """
    tested, misfit = compare_shapes(code, shape)
    if not misfit[tested].any():
        return 0.0, int(tested.sum())
    small = among(code, letters.SHORT + letters.ASCENDING + "gpyit")
    if len(set(code[small].tolist())) >= 2:
        top, bottom = np.median(shape[small, :2], axis=0).tolist()
        level = np.abs(shape[small, :2] - (top, bottom)).max(axis=1) < 0.05
        if level.mean() > 0.9 and abs(bottom) < 0.1:
            misfit = misfit & ~small
    share = float(misfit[tested].mean())
    sitting = among(code, letters.SITTING + letters.DIGITS)
    if len(set(code[sitting].tolist())) >= _FEWEST_TO_RESCALE:
        lift = median_of(shape[sitting, 1])
        if (tall := float(np.quantile(shape[sitting, 0], 0.9)) - lift) > 0:
            usual = (shape - np.array([lift, lift, 0])) * (_CAPITAL_HEIGHT / tall)
            share = min(share, float(compare_shapes(code, usual.astype(np.float32))[1][tested].mean()))
    return share, int(tested.sum())
