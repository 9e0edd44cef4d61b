"""Glyphs whose text the file spells out (ActualText), as browsers do for every shaped cluster of Hindi, Thai or Arabic.

PDFium gives that text the bounds of the cluster's first glyph, and sometimes repeats it for the others.
"""

import unicodedata
from itertools import accumulate, pairwise, repeat

import numpy as np
import pypdfium2.raw as pdfium

from docparse.model.geometry import Affine, as_boxes
from docparse.model.glyphs import ASCENT, DESCENT, Flag
from docparse.model.grouping import ranks
from docparse.model.scripts import is_shaped
from docparse.readers.pdf import calls
from docparse.readers.pdf.characters import TextLayer
from docparse.readers.pdf.objects import PageObjects, innermost_marks, read_bounds, read_matrices
from docparse.text.runs import starts_of

_KEY = b"ActualText"
_SAME_LINE, _BEARING = 0.9, 0.22
"""In ems."""
_WIDEST_SPELLED, _LOWEST_PRINT = 10.0, 3.0
"""How wide the pieces of one character may be, as in a long brace, in their own heights; and in points."""


def drop_overreaching(layer: TextLayer, objects: PageObjects) -> bool:
    """Remove each spelling that is far too short for its glyphs, and say whether the text must be read again.

    A bullet whose sequence is never closed would otherwise stand for the rest of the page.
    """
    is_unread = objects.type == pdfium.FPDF_PAGEOBJ_TEXT
    is_unread[objects.rows_of(layer.owner[np.diff(layer.owner, prepend=0) != 0])] = False
    unread = objects[is_unread]
    if not len(unread.address) or not (marks := innermost_marks(unread.address, lambda m: bool(_spelling(m)))).any():
        return False
    inks = read_bounds(unread, np.eye(3))
    width, height = (inks[:, 2:] - inks[:, :2]).T
    distinct, which = np.unique(marks, return_inverse=True)
    spans = np.bincount(which, (height > _LOWEST_PRINT) * width / height.clip(_LOWEST_PRINT))
    lengths = [len(_spelling(calls.handles(distinct[[n]])[0])) if mark else np.inf for n, mark in enumerate(distinct)]
    swallowed = unread.address[(spans > _WIDEST_SPELLED * np.array(lengths))[which]]
    for each in calls.handles(swallowed):
        numbers = range(calls.bound("FPDFPageObj_CountMarks")(each))
        for mark in calls.handles(calls.addresses("FPDFPageObj_GetMark", repeat(each), numbers)):
            calls.bound("FPDFPageObjMark_RemoveParam")(each, mark, _KEY)
    return bool(len(swallowed))


def place_replacements(layer: TextLayer, objects: PageObjects, to_display: Affine) -> TextLayer:
    """Each such text once, spread over the whole advance of its glyphs."""
    if not is_shaped(layer.glyphs.code).any():
        return layer
    texts = objects.of_type(pdfium.FPDF_PAGEOBJ_TEXT)
    marks = innermost_marks(texts.address, lambda mark: bool(_spelling(mark)))
    if not marks.any():
        return layer
    matrices = to_display @ texts.to_page @ read_matrices(calls.handles(texts.address))
    origins, inks = matrices[:, :2, 2], read_bounds(texts, to_display)
    glyphs, owner = layer.glyphs, texts.rows_of(layer.owner)
    starts = starts_of(marks[1:] != marks[:-1])
    counts, spelled, cells = np.ones(len(glyphs), np.intp), [], []
    replaced = np.zeros(len(glyphs), bool)
    for start, stop in pairwise([*starts.tolist(), len(marks)]):
        first, last = np.searchsorted(owner, [start, stop]).tolist()
        if not marks[start] or first == last or glyphs.turn[first] or glyphs.flags[first] & Flag.SLANTED:
            continue
        text, em = _spelling(calls.handles(marks[[start]])[0]), float(glyphs.size[first])
        own = origins[start:stop]
        if not text.isprintable() or " " in text or np.ptp(own[:, 1]) > _SAME_LINE * em:
            continue
        # The widest glyph is the letter, and the others are marks that may stand above or below the baseline.
        base = int((inks[start:stop, 2] - inks[start:stop, 0]).argmax())
        left, right, baseline = float(own[:, 0].min()), float(inks[start:stop, 2].max()), float(own[base, 1])
        if stop < len(marks) and abs(origins[stop, 0] - right) < _BEARING * em and origins[stop, 0] > left:
            right = float(origins[stop, 0])
        counts[first:last], counts[first], replaced[first] = 0, len(text), True
        spelled.append(text)
        cells += [(x0, baseline - ASCENT * em, x1, baseline + DESCENT * em) for x0, x1 in _shares(text, left, right)]
    source = np.repeat(np.arange(len(glyphs)), counts)
    rows = replaced[source]
    glyphs = glyphs[source].unflagged(rows, Flag.UNMAPPED).unflagged(ranks(counts) > 0, Flag.SPACE_BEFORE)
    glyphs.code[rows] = [ord(character) for character in "".join(spelled)]
    glyphs.box[rows] = glyphs.ink[rows] = as_boxes(cells)
    return TextLayer(glyphs, layer.owner[source])


def _shares(text: str, left: float, right: float) -> list[tuple[float, float]]:
    """Each character's part of the advance. In right-to-left text, a mark has that of its letter."""
    leftward = unicodedata.bidirectional(text[0]) in ("R", "AL")
    places = list(accumulate(not (leftward and unicodedata.category(c) == "Mn") for c in text))
    share = (right - left) / places[-1]
    starts = (right - share * place if leftward else left + share * (place - 1) for place in places)
    return [(start, start + share) for start in starts]


def _spelling(mark: calls.Handle) -> str:
    raw = calls.measured_buffer("FPDFPageObjMark_GetParamBlobValue", mark, _KEY)
    return raw[2:].decode("utf-16-be", "replace") if raw.startswith(b"\xfe\xff") else raw.decode("utf-8-sig", "replace")
