"""What the equations of Word, PowerPoint and MathType lose on their way into a PDF, put back from their ink."""

from itertools import groupby

import numpy as np
from msgspec.structs import replace

from docparse.formulas.evidence import readable
from docparse.formulas.outlines import MOST_SHAPES
from docparse.formulas.shapes import delimiter_in, nearest_shape
from docparse.formulas.uprights import stands_free
from docparse.model.cambria_metrics import fitting_characters
from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, Mask, as_boxes, bounds, grown, overlap_areas
from docparse.model.glyphs import ASCENT, DESCENT, Flag, Glyphs
from docparse.model.grouping import held_pairs
from docparse.model.math_symbols import UNKNOWN
from docparse.model.page import PageContent
from docparse.text.inserting import insert_beside
from docparse.text.math_fonts import OFFICE_MATH

# All in ems.
_BESIDE, _SHORTEST, _TALLEST_BAR, _THICKEST_BAR = 2.5, 0.85, 1.13, 0.1
_OFFICE_AXIS, _BEARING = 0.29, 0.04
_TALLEST_SIGN, _SNUG = 2.5, 0.4
_BACKDROP, _DARK = 6, 200
_SHAPES = {
    (709, -209, 634): "∑", (1259, -668, 1228): "∑", (709, -209, 724): "∏", (890, -205, 473): "∫", (935, -41, 700): "√"
}  # fmt: skip
_PIECES = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎪⎩", "}": "⎫⎪⎭", "|": "⏐⏐⏐"}


def in_office_font(glyphs: Glyphs) -> Mask:
    found: Mask = np.array([OFFICE_MATH.match(font.name) is not None for font in glyphs.fonts], bool)[glyphs.font]
    return found


def with_office_symbols(content: PageContent) -> PageContent:
    if not in_office_font(content.glyphs).any():
        return content
    mended = _with_single_letters(_with_stretched_named(content))
    # Either fault also makes PDFium drop glyphs.
    return _with_drawn_brackets(content if mended is content else _with_missing_glyphs(mended))


def _with_stretched_named(content: PageContent) -> PageContent:
    """Word 2007 maps every symbol that it has stretched to a space."""
    glyphs = content.glyphs
    rows = np.flatnonzero(in_office_font(glyphs) & glyphs.has(Flag.UNMAPPED))[:MOST_SHAPES]
    if not len(rows):
        return content
    code = glyphs.code.copy()
    for _, column in groupby(rows.tolist(), key=lambda row: round(float(glyphs.box[row, 0]), 1)):
        own = np.array(list(column))
        code[own] = [ord(each) for each in _stretched(content, own)]
    named = rows[code[rows] != ord(UNKNOWN)]
    return replace(content, glyphs=replace(glyphs, code=code).unflagged(named, Flag.UNMAPPED))


def _stretched(content: PageContent, rows: Indexes) -> str:
    """A character for each of these glyphs, which stand one over the other."""
    own = content.glyphs[rows]
    em = float(own.size[0])
    is_piece = np.abs(own.ink[:, 3] - own.baseline) < 0.01 * em
    if len(own) > 1 and is_piece.all():
        pieces = _PIECES.get(delimiter_in(content.canvas, bounds(own.ink), 2 * em), 3 * UNKNOWN)
        heights = own.ink[:, 3]
        return "".join(pieces[0 if y == heights.min() else 2 if y == heights.max() else 1] for y in heights)
    return "".join(
        nearest_shape(own, row, _SHAPES) or delimiter_in(content.canvas, tuple(own.ink[row].tolist()), em)
        for row in range(len(own))
    )


def _with_single_letters(content: PageContent) -> PageContent:
    """Acrobat's plug-in gives a run of letters the text of its first, twice. The others are misnamed or missing."""
    glyphs = content.glyphs
    is_same = in_office_font(glyphs)[1:] & (np.diff(glyphs.code) == 0)
    firsts = np.flatnonzero(is_same & ~np.diff(glyphs.ink, axis=0).any(axis=1))
    if not len(firsts):
        return content
    code, box = glyphs.code.copy(), glyphs.box.copy()
    box[firsts, 2] = box[firsts + 1, 2]
    follows = np.abs(glyphs.box[firsts, 0] - glyphs.box[firsts - 1, 2]) < 0.2 * glyphs.size[firsts]
    follows &= np.abs(glyphs.box[firsts, 3] - glyphs.box[firsts - 1, 3]) < 0.1
    misnamed = firsts[np.append(False, is_same)[firsts] & follows]
    fits = fitting_characters(replace(glyphs, box=box)[misnamed])
    code[misnamed] = [ord(each if len(each) == 1 else UNKNOWN) for each in fits]
    glyphs = replace(glyphs, code=code, box=box).flagged(misnamed[code[misnamed] == ord(UNKNOWN)], Flag.UNMAPPED)
    return replace(content, glyphs=glyphs[np.delete(np.arange(len(glyphs)), firsts + 1)])


def _with_missing_glyphs(content: PageContent) -> PageContent:
    """One for each dark blot among the glyphs of an equation that nothing on the page explains."""
    from docparse.formulas.pixels.ink import Ink

    math = content.glyphs[in_office_font(content.glyphs)]
    em = float(np.quantile(math.size, 0.75))
    kept = np.ones(len(content.glyphs), bool)
    for _, rows in held_pairs(grown(math.box, 0.8 * em, 0.2 * em), content.glyphs.box):
        kept[rows] = ~content.glyphs.has(Flag.OCR)[rows]  # OCR has tried the same blots, one by one.
    content = replace(content, glyphs=content.glyphs[kept])
    ink = Ink.draw(content.canvas, tuple(grown(as_boxes(bounds(math.ink)), 2 * em, em)[0].tolist()), em)
    is_lost = ink.solid & (np.bincount(ink.labels[ink.darkness > _DARK], minlength=len(ink.boxes) + 1)[1:] > 0)
    shapes = np.concatenate([content.drawings, content.pictures])
    known = np.concatenate([content.glyphs.ink, content.rules, shapes[shapes[:, 3] - shapes[:, 1] < _BACKDROP * em]])
    for _, blots in held_pairs(grown(known, 0.08 * em), ink.boxes):
        is_lost[blots] = False
    found = (_lost_glyph(content, tuple(box), math) for box in ink.boxes[is_lost][:MOST_SHAPES].tolist())
    return replace(content, glyphs=insert_beside(content.glyphs, [each for each in found if each]))


def _lost_glyph(content: PageContent, box: Box, math: Glyphs) -> Glyphs | None:
    if (like := _largest_beside(box, math)) is not None:
        em = float(like.size[0])
        if (text := delimiter_in(content.canvas, box, em)) != UNKNOWN:
            return _glyph(text, box, like)
    near = np.flatnonzero(overlap_areas(grown(math.box, 0.5 * math.size[0], 0), box))
    return (
        _glyph(UNKNOWN, box, math[near[[math.size[near].argmax()]]]).flagged(slice(1), Flag.UNMAPPED)
        if len(near)
        else None
    )


def _with_drawn_brackets(content: PageContent) -> PageContent:
    """PowerPoint draws every bracket that could stretch."""
    math = content.glyphs[in_office_font(content.glyphs)]
    drawn = {row: _bracket(content, box, math) for row, box in _narrow(content.drawings)}
    ruled = {row: _bar(content.rules, box, math) for row, box in _narrow(content.rules)}
    return replace(
        content,
        glyphs=insert_beside(content.glyphs, [each for each in (*drawn.values(), *ruled.values()) if each]),
        drawings=np.delete(content.drawings, [row for row in drawn if drawn[row]], axis=0),
        rules=np.delete(content.rules, [row for row in ruled if ruled[row]], axis=0),
    )


def with_drawn_signs(content: PageContent) -> PageContent:
    """MathType draws its angle brackets, and the slash of a fraction that stays on its line."""
    glyphs = content.glyphs
    is_symbol = ["Symbol" in font.name for font in glyphs.fonts]
    if not (
        len(content.drawings) and any(is_symbol) and (glyphs.code[np.array(is_symbol)[glyphs.font]] == ord("=")).any()
    ):
        return content
    letters = glyphs[glyphs.has(Flag.ITALIC) & readable(glyphs)]
    signs = {row: sign for row, box in _narrow(content.drawings) if (sign := _sign(content, box, letters))}
    if not signs:
        return content
    drawings = np.delete(content.drawings, list(signs), axis=0)
    return replace(content, glyphs=insert_beside(glyphs, list(signs.values())), drawings=drawings)


def _sign(content: PageContent, box: Box, letters: Glyphs) -> Glyphs | None:
    if (like := _largest_beside(box, letters)) is None or box[3] - box[1] > _TALLEST_SIGN * (em := float(like.size[0])):
        return None
    if (np.abs(content.rules[:, :2] - (box[2], box[1])) < 0.1 * em).all(axis=1).any():
        return None  # It rises to the bar of a root.
    ink = np.concatenate([content.glyphs.ink, content.rules])
    ink = ink[overlap_areas(ink, (box[0] - _SNUG * em, box[1], box[2] + _SNUG * em, box[3])) > 0]
    before, after = (ink[:, 0] < box[0]).any(), (ink[:, 2] > box[2]).any()
    text = delimiter_in(content.canvas, box, em) if before or after else UNKNOWN
    return _glyph(text, box, like) if {"/": before and after, "⟨": after, "⟩": before}.get(text) else None


def _narrow(shapes: Floats) -> list[tuple[int, Box]]:
    rows = np.flatnonzero(shapes[:, 2] - shapes[:, 0] < 0.55 * (shapes[:, 3] - shapes[:, 1]))[:MOST_SHAPES]
    return [(row, tuple(box)) for row, box in zip(rows.tolist(), shapes[rows].tolist(), strict=True)]


def _bracket(content: PageContent, box: Box, math: Glyphs) -> Glyphs | None:
    like = _largest_beside(box, math)
    if like is None or (text := delimiter_in(content.canvas, box, float(like.size[0]))) in (UNKNOWN, "|", "/"):
        return None
    return _glyph(text, box, like)


def _bar(rules: Floats, box: Box, math: Glyphs) -> Glyphs | None:
    """Taller ones come in pairs, and are read as such."""
    if (like := _largest_beside(box, math)) is None:
        return None
    em = float(like.size[0])
    fits = box[2] - box[0] < _THICKEST_BAR * em and box[3] - box[1] < _TALLEST_BAR * em
    return _glyph("|", box, like) if fits and stands_free(np.array(box), rules, em) else None


def _largest_beside(box: Box, math: Glyphs) -> Glyphs | None:
    """Of the glyphs that a bracket of this height could enclose."""
    left, top, right, bottom = box
    apart = np.maximum(math.box[:, 0] - right, left - math.box[:, 2]) / math.size
    middle = (math.ink[:, 1] + math.ink[:, 3]) / 2
    level = (middle > top) & (middle < bottom) & (_SHORTEST * math.size < bottom - top)
    near = np.flatnonzero(level & (apart < _BESIDE))
    return math[near[[math.size[near].argmax()]]] if len(near) else None


def _glyph(text: str, box: Box, like: Glyphs) -> Glyphs:
    em = float(like.size[0])
    baseline = (box[1] + box[3]) / 2 + _OFFICE_AXIS * em
    cell = (box[0] - _BEARING * em, baseline - ASCENT * em, box[2] + _BEARING * em, baseline + DESCENT * em)
    font = like.fonts[like.font[0]]
    return Glyphs.of(text, as_boxes(cell), ink=as_boxes(box), size=em, color=like.color, fonts=(font,))
