"""Digits that are not what their font says. All have the same size, so only their outlines can tell."""

import ctypes
from functools import cache
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pypdfium2.raw as pdfium

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.glyphs import Flag
from docparse.model.grouping import ranks
from docparse.readers.pdf import calls
from docparse.readers.pdf.characters import TextLayer
from docparse.readers.pdf.objects import read_points

ROWS, COLUMNS = 12, 6
PROTOTYPES = "digits.npy"
"""(10, n, ROWS * COLUMNS): typical pictures of each digit, from `python -m hack.train.digits`."""
_NEAR, _CLEARLY_NEARER = 0.06, 0.5
"""A mean squared difference, and a ratio of two."""
_MOST_SEGMENTS, _MOST_KEPT = 400, 20_000


class DigitChecks:
    """For one document, so that each glyph is looked at once."""

    def __init__(self) -> None:
        self._disputed: dict[tuple[int, str, int, int], bool] = {}

    def find_disputed(self, layer: TextLayer) -> Mask:
        glyphs = layer.glyphs
        disputed = np.zeros(len(glyphs), bool)
        outlined = np.array([font.embedded and not font.is_type_3 for font in glyphs.fonts])
        rows = np.flatnonzero((glyphs.code >= ord("0")) & (glyphs.code <= ord("9")))
        if not len(
            rows := rows[outlined[glyphs.font[rows]] & (glyphs.flags[rows] & (Flag.UNSEEN | Flag.UNMAPPED) == 0)]
        ):
            return disputed
        _, firsts, kind = np.unique(glyphs.font[rows] * 256 + glyphs.code[rows], return_index=True, return_inverse=True)
        examples = rows[firsts]
        fonts, codes = (
            calls.addresses("FPDFTextObj_GetFont", calls.handles(layer.owner[examples])),
            glyphs.code[examples],
        )
        # PDFium may put another font at the same address, so the name and the glyph's size are part of the key.
        sizes = (
            np.ptp(glyphs.ink[examples].reshape(-1, 2, 2), axis=1).sum(axis=1) / glyphs.size[examples] * 500
        ).round()
        names = [glyphs.fonts[font].name for font in glyphs.font[examples].tolist()]
        keys = list(zip(fonts.tolist(), names, codes.tolist(), sizes.astype(int).tolist(), strict=True))
        if len(self._disputed) > _MOST_KEPT:
            self._disputed.clear()
        if new := [number for number, key in enumerate(keys) if key not in self._disputed]:
            verdicts = looks_like_another(draw_outlines(fonts[new], codes[new].tolist()), codes[new] - ord("0"))
            self._disputed.update(zip((keys[number] for number in new), verdicts.tolist(), strict=True))
        disputed[rows] = np.array([self._disputed[key] for key in keys])[kind]
        return disputed


def looks_like_another(pictures: Floats, digits: Indexes) -> Mask:
    prototypes = _prototypes()
    squares = np.square(prototypes).sum(axis=2) + np.square(pictures).sum(axis=1)[:, None, None]
    distances = (squares - 2 * np.tensordot(pictures, prototypes, (1, 2))).min(axis=2) / (ROWS * COLUMNS)
    nearest, claimed = distances.min(axis=1), distances[np.arange(len(digits)), digits]
    # A glyph that fills its box, or none of it, is no digit of any kind.
    inked = pictures.mean(axis=1)
    return np.asarray((nearest < _NEAR) & (nearest < _CLEARLY_NEARER * claimed) & (inked > 0.1) & (inked < 0.8))


def draw_outlines(fonts: Indexes, codes: list[int]) -> Floats:
    """How much of each cell of its bounds each glyph covers. Control points lie close enough to a curve for that."""
    paths = calls.addresses("FPDFFont_GetGlyphPath", calls.handles(fonts), codes, repeat(ctypes.c_float(1)))
    counts = calls.integers("FPDFGlyphPath_CountGlyphSegments", calls.handles(paths)).clip(0)
    counts[counts > _MOST_SEGMENTS] = 0
    glyph, drawn = np.repeat(np.arange(len(codes)), counts), counts > 0
    if not drawn.any():
        return np.zeros((len(codes), ROWS * COLUMNS), np.float32)
    repeated = chain.from_iterable(map(repeat, calls.handles(paths), counts.tolist()))
    segments = calls.handles(calls.addresses("FPDFGlyphPath_GetGlyphPathSegment", repeated, ranks(counts).tolist()))
    points, starts = read_points(segments), (counts.cumsum() - counts)[drawn]
    low, high = (np.repeat(side.reduceat(points, starts), counts[drawn], axis=0) for side in (np.minimum, np.maximum))
    x, y = ((points - low) / (high - low).clip(1e-6) * (COLUMNS, ROWS)).T
    # Edges that cross the middle of a row: from there on, the row is inside or outside.
    row_below = np.floor(y + 0.5).astype(np.intp)
    steps = np.diff(row_below) * (calls.integers("FPDFPathSegment_GetType", segments[1:]) != pdfium.FPDF_SEGMENT_MOVETO)
    edge = np.repeat(np.arange(len(steps)), np.abs(steps))
    row = np.minimum(row_below[edge], row_below[edge + 1]) + ranks(np.abs(steps))
    at = x[edge] + (x[edge + 1] - x[edge]) * (row + 0.5 - y[edge]) / (y[edge + 1] - y[edge])
    cover = np.zeros((len(codes) * ROWS, COLUMNS))
    np.add.at(
        cover,
        glyph[edge] * ROWS + row,
        (np.arange(1, COLUMNS + 1) - at[:, None]).clip(0, 1) * np.sign(steps[edge, None]),
    )
    return np.abs(cover).clip(max=1).reshape(len(codes), -1).astype(np.float32)


@cache
def _prototypes() -> Floats:
    return np.asarray(np.load(Path(__file__).with_name(PROTOTYPES)) / np.float32(255), np.float32)
