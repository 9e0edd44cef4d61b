"""Text that is drawn more than once."""

import numpy as np
import pypdfium2.raw as pdfium
from msgspec.structs import replace

from docparse.model.geometry import Affine, Floats, Indexes, Mask
from docparse.model.glyphs import Flag, Glyphs
from docparse.readers.pdf import calls
from docparse.readers.pdf.characters import TextLayer
from docparse.readers.pdf.objects import PageObjects, read_bounds, read_colors

_REACH = 0.12
_BAND = 6.0
_LEAST_ADVANCE, _ALIKE = 0.2, 0.01
"""In ems."""


def find_overprints(glyphs: Glyphs) -> tuple[Indexes, Mask]:
    """The rows to keep, one for each character on each spot, and the glyphs whose copies make them look bold.

    A visible copy stands for a covered one, and for no other that is unseen.
    """
    rows, thickened = np.arange(len(glyphs)), np.zeros(len(glyphs), bool)
    covered = glyphs.has(Flag.COVERED)
    identities = glyphs.code * 2.0 + (glyphs.has(Flag.UNSEEN) & ~covered)
    # Two passes over staggered bands find the pairs that straddle a band's edge.
    for stagger in (0.0, 0.5):
        identity, (x, y, right, _) = identities[rows], glyphs.box.take(rows, axis=0).T
        band = np.floor(y / _BAND + stagger).clip(-500, 3500)
        key = (identity * 4096 + band) * 32768 + x.clip(-8000, 24000)
        if not (np.diff(np.sort(key)) <= _REACH * glyphs.size.max(initial=0)).any():
            continue
        order = np.argsort(key)
        before, after = order[:-1], order[1:]
        size, same_sight = glyphs.size[rows[after]], covered[rows[after]] == covered[rows[before]]
        reach = np.minimum(_REACH * size, 0.5 * (right[after] - x[after]))
        shift = np.maximum(np.abs(x[after] - x[before]), np.abs(y[after] - y[before]))
        twin = (identity[after] == identity[before]) & (shift <= reach)
        twin &= np.abs(size - glyphs.size[rows[before]]) < reach
        starts = np.flatnonzero(np.concatenate([[True], ~twin]))
        first_seen = np.minimum.reduceat((rows + covered[rows] * len(glyphs))[order], starts) % len(glyphs)
        thickened[first_seen] |= np.logical_or.reduceat(np.append(False, twin & same_sight & (shift > 0.01)), starts)
        rows = np.sort(first_seen)
    return rows, thickened


def with_doubled_letters(layer: TextLayer, objects: PageObjects, to_display: Affine) -> TextLayer:
    """An italic f reaches so far over the next that PDFium drops that one as a copy, if each is drawn by itself."""
    glyphs = layer.glyphs
    rows = np.flatnonzero((glyphs.code == ord("f")) & glyphs.has(Flag.ITALIC) & (glyphs.turn == 0))
    if not len(rows):
        return layer
    alone = np.diff(layer.owner, prepend=0, append=0) != 0
    rows = rows[alone[rows] & alone[rows + 1]]
    following = np.minimum(objects.rows_of(layer.owner[rows]) + 1, len(objects.type) - 1)
    dropped = (objects.type[following] == pdfium.FPDF_PAGEOBJ_TEXT) & ~np.isin(objects.address[following], layer.owner)
    if not len(rows := rows[dropped]):
        return layer
    first, second = objects[following[dropped] - 1], objects[following[dropped]]
    shift = read_bounds(second, to_display) - read_bounds(first, to_display)
    size = glyphs.size[rows]
    is_next = np.abs(shift - shift[:, :1] * (1, 0, 1, 0)).max(axis=1) < _ALIKE * size
    is_next &= shift[:, 0] > _LEAST_ADVANCE * size
    # The second is taken to be as visible as the first.
    is_next &= (_paint(first) == _paint(second)).all(axis=1)
    rows, shift = rows[is_next], shift[is_next]
    doubled, seconds = layer[np.insert(np.arange(len(glyphs)), rows + 1, rows)], rows + 1 + np.arange(len(rows))
    box, ink = doubled.glyphs.box, doubled.glyphs.ink
    box[seconds] += shift
    ink[seconds] += shift
    box[seconds - 1, 2] = box[seconds, 0]
    return replace(doubled, glyphs=doubled.glyphs.unflagged(seconds, Flag.SPACE_BEFORE))


def _paint(texts: PageObjects) -> Floats:
    handles = calls.handles(texts.address)
    mode = calls.integers("FPDFTextObj_GetTextRenderMode", handles)
    return np.column_stack([mode, read_colors("FPDFPageObj_GetFillColor", handles), texts.clip])
