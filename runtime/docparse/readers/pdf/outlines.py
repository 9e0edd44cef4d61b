"""Digits and small letters that are not what their font says. Many have one size, so only their outlines can tell."""

import ctypes
from functools import cache
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pypdfium2.raw as pdfium

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import ranks
from docparse.readers.pdf import calls
from docparse.readers.pdf.characters import TextLayer
from docparse.readers.pdf.objects import read_points

ROWS, COLUMNS = 12, 6
ALPHABETS = {"digits.npy": range(ord("0"), ord("9") + 1), "letters.npy": range(ord("a"), ord("z") + 1)}
"""Each file has typical pictures as (characters, n, ROWS * COLUMNS), from `python -m hack.train.outlines`."""
_DIGITS, _LETTERS = ALPHABETS
_FEWEST_LETTERS, _LETTERS_PER_THE = 60, 300
_NEAR, _CLEARLY_NEARER = 0.06, 0.5
"""A mean squared difference, and a ratio of two."""
_MOST_SEGMENTS, _MOST_KEPT = 400, 20_000


class OutlineChecks:
    """For one document, so that each glyph is looked at once."""

    def __init__(self) -> None:
        self._seen: dict[tuple[int, str, int, int], int] = {}

    def find_disputed(self, layer: TextLayer) -> Mask:
        glyphs = layer.glyphs
        code, disputed = glyphs.code, np.zeros(len(glyphs), bool)
        outlined = np.array([font.embedded and not font.is_type_3 for font in glyphs.fonts], bool)[glyphs.font]
        outlined &= glyphs.flags & (Flag.UNSEEN | Flag.UNMAPPED) == 0
        if len(rows := np.flatnonzero(outlined & (code >= ord("0")) & (code <= ord("9")))):
            disputed[rows] = self._seen_as(layer, rows, _DIGITS) != code[rows]
        if len(rows := _foreign_letters(glyphs, outlined)):
            font = glyphs.font[rows] * 256
            claimed, seen = font + code[rows], font + self._seen_as(layer, rows, _LETTERS)
            # An odd design may look like another letter, but then the font has that other as well.
            disputed[rows] = ~np.isin(seen, claimed[claimed == seen])
        return disputed

    def _seen_as(self, layer: TextLayer, rows: Indexes, alphabet: str) -> Indexes:
        glyphs = layer.glyphs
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
        if len(self._seen) > _MOST_KEPT:
            self._seen.clear()
        if new := [number for number, key in enumerate(keys) if key not in self._seen]:
            seen = recognise(draw_outlines(fonts[new], codes[new].tolist()), codes[new].astype(np.intp), alphabet)
            self._seen.update(zip((keys[number] for number in new), seen.tolist(), strict=True))
        return np.asarray(np.array([self._seen[key] for key in keys])[kind])


def _foreign_letters(glyphs: Glyphs, outlined: Mask) -> Indexes:
    """The small letters of each font that has many, unless the page is in English. Its words show a swap for less."""
    code = glyphs.code
    rows = np.flatnonzero(outlined & (code >= ord("a")) & (code <= ord("z")))
    articles = np.count_nonzero((code[:-2] == ord("t")) & (code[1:-1] == ord("h")) & (code[2:] == ord("e")))
    if articles * _LETTERS_PER_THE >= len(rows):
        return rows[:0]
    return rows[np.bincount(glyphs.font[rows])[glyphs.font[rows]] >= _FEWEST_LETTERS]


def recognise(pictures: Floats, codes: Indexes, alphabet: str) -> Indexes:
    """The codes, but for those whose picture is clearly that of another character of the alphabet."""
    prototypes, first = _prototypes(alphabet), ALPHABETS[alphabet].start
    squares = np.square(prototypes).sum(axis=2) + np.square(pictures).sum(axis=1)[:, None, None]
    distances = (squares - 2 * np.tensordot(pictures, prototypes, (1, 2))).min(axis=2) / (ROWS * COLUMNS)
    nearest, claimed = distances.min(axis=1), distances[np.arange(len(codes)), codes - first]
    # A glyph that fills its box, or none of it, is no character of any kind.
    inked = pictures.mean(axis=1)
    is_other = (nearest < _NEAR) & (nearest < _CLEARLY_NEARER * claimed) & (inked > 0.1) & (inked < 0.8)
    return np.where(is_other, first + distances.argmin(axis=1), codes)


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
def _prototypes(alphabet: str) -> Floats:
    return np.asarray(np.load(Path(__file__).with_name(alphabet)) / np.float32(255), np.float32)
