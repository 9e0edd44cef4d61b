"""Tall glyphs of fonts that we know nothing about, told by their shape. Journals are full of them."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from docparse.formulas.evidence import readable
from docparse.formulas.fonts import EXTENSION_FONT, extension_code, is_large_operator, math_family
from docparse.model.document import Box
from docparse.model.glyphs import Flag, Font, Glyphs
from docparse.model.math_symbols import UNKNOWN
from docparse.model.page import Canvas, PageContent

# In ems.
_HANGING, _TALL, _WIDEST_FENCE, _THIN = 0.85, 1.13, 0.85, 0.13
_TALLEST_BRACE, _NARROWEST_UNION = 2.7, 0.5
_ROWS = 96
_OTHER_HEIGHT, _OTHER_WIDTH = 60, 0.25
_T = TypeVar("_T")


def with_tall_glyphs_named(content: PageContent, look: bool) -> PageContent:
    """Recode them as glyphs of TeX's extension font. Without `look`, nothing is drawn and delimiters stay unknown."""
    glyphs = _with_mapped_brackets(content.glyphs)
    content = replace(content, glyphs=glyphs)
    height = (glyphs.ink[:, 3] - glyphs.ink[:, 1]) / glyphs.size
    # Only TeX's large symbols hang below their baseline, so such a font is a copy of that one under another name.
    hangs = (height > _HANGING) & (glyphs.ink[:, 1] > glyphs.baseline - 0.15 * glyphs.size) & (glyphs.code != ord("√"))
    foreign = np.array([math_family(font.name) is None for font in glyphs.fonts])[glyphs.font]
    rows = np.flatnonzero((hangs | ((height > _TALL) & glyphs.has(Flag.UNMAPPED))) & foreign & readable(glyphs))
    if not len(rows):
        return content
    code, font, flags = glyphs.code.copy(), glyphs.font.copy(), glyphs.flags.copy()
    known: dict[tuple[int, int, float], int] = {}
    for row in rows.tolist():
        key = int(font[row]), int(code[row]), round(float(height[row]), 2)
        if key not in known:
            shape = delimiter_in(content.canvas, tuple(glyphs.ink[row].tolist()), glyphs.size[row]) if look else UNKNOWN
            known[key] = (
                key[1] if shape == UNKNOWN and hangs[row] and is_large_operator(key[1]) else extension_code(shape)
            )
        code[row] = known[key]
    font[rows] = len(glyphs.fonts)
    flags[rows] |= Flag.UNMAPPED
    fonts = (*glyphs.fonts, Font(EXTENSION_FONT))
    return replace(content, glyphs=replace(glyphs, code=code, font=font, flags=flags, fonts=fonts))


def with_corners_named(content: PageContent) -> PageContent:
    """OCR knows no ceiling or floor, so where it has repaired a font it has put square brackets for them."""
    glyphs = content.glyphs
    repaired = (glyphs.confidence < 1) & readable(glyphs)
    rows = np.flatnonzero(repaired & ((glyphs.code == ord("[")) | (glyphs.code == ord("]"))))
    if not len(rows):
        return content
    code = glyphs.code.copy()
    for row in rows.tolist():
        shape = delimiter_in(content.canvas, tuple(glyphs.ink[row].tolist()), glyphs.size[row])
        if shape in ("⌈⌊" if code[row] == ord("[") else "⌉⌋"):
            code[row] = ord(shape)
    return replace(content, glyphs=replace(glyphs, code=code))


def _with_mapped_brackets(glyphs: Glyphs) -> Glyphs:
    """In TeX's extension font, the raw code of `(` is the tallest brace, and that of `[` a wide union.

    A font in which they have other shapes has a true Unicode map.
    """
    hangs = np.array([bool((family := math_family(font.name)) and family.hangs) for font in glyphs.fonts])
    if not hangs.any():
        return glyphs
    width, height = (glyphs.ink[:, 2:] - glyphs.ink[:, :2]).T / glyphs.size
    round_, square, curly = (np.isin(glyphs.code, [ord(each) for each in pair]) for pair in ("()", "[]", "{}"))
    mapped = hangs[glyphs.font] & ~glyphs.has(Flag.UNMAPPED)
    true = mapped & (
        (round_ & (height < _TALLEST_BRACE)) | (square & (width < _NARROWEST_UNION)) | (curly & (height > 1))
    )
    rows = np.flatnonzero(mapped & (round_ | square | curly) & np.isin(glyphs.font, glyphs.font[true]))
    code, flags = glyphs.code.copy(), glyphs.flags.copy()
    code[rows] = [extension_code(character) for character in glyphs[rows].text]
    flags[rows] |= Flag.UNMAPPED
    return replace(glyphs, code=code, flags=flags)


def nearest_shape(glyphs: Glyphs, row: int, shapes: Mapping[tuple[int, int, int], _T]) -> _T | None:
    """`shapes` are by the top, bottom and width of their ink, in thousandths of an em. Smaller type is wider."""
    (left, top, right, bottom), baseline = glyphs.ink[row], glyphs[row : row + 1].baseline[0]
    shape = 1000 * np.array([baseline - top, baseline - bottom, right - left]) / glyphs.size[row]
    differences = np.abs(np.array(list(shapes)) - shape)
    nearest = int((differences @ (1, 1, 0.05)).argmin())
    fits = differences[nearest, :2].max() < _OTHER_HEIGHT and differences[nearest, 2] < _OTHER_WIDTH * shape[2]
    return list(shapes.values())[nearest] if fits else None


def delimiter_in(canvas: Canvas, box: Box, em: float) -> str:
    """The delimiter or integral sign whose ink fills the box, or UNKNOWN."""
    width, height = box[2] - box[0], box[3] - box[1]
    if width > _WIDEST_FENCE * em or width > 0.55 * height:
        return UNKNOWN
    if width < _THIN * em:
        return "|"
    ink = 255.0 - canvas.render(box, 72 * _ROWS / height).min(axis=2)
    ink[ink < 60] = 0
    inked = np.flatnonzero(ink.any(axis=1))
    if len(inked) < 0.9 * _ROWS:
        return UNKNOWN
    # A slash shares its box with what stands beside it.
    if ink[inked, (ink.shape[1] * np.linspace(0.96, 0.04, len(inked))).astype(int)].astype(bool).mean() > 0.9:
        return "/"
    across = (np.arange(ink.shape[1]) + 0.5) / ink.shape[1]
    # Where the stroke is, from 0 at the left to 1 at the right, at seven heights.
    rows = ink[inked[np.rint(np.array([0.015, 0.2, 0.35, 0.5, 0.65, 0.8, 0.985]) * (len(inked) - 1)).astype(int)]]
    stroke = rows @ across / rows.sum(axis=1)
    ends = ink[inked[:3]].max(axis=0), ink[inked[-3:]].max(axis=0)
    serifs = tuple(bool(np.mean(end > 0) > 0.8) for end in ends)
    return _delimiter(stroke.tolist(), serifs)


def _delimiter(stroke: list[float], serifs: tuple[bool, ...]) -> str:
    top, high, upper, middle, lower, low, bottom = stroke
    if any(serifs) and max(stroke[1:-1]) - min(stroke[1:-1]) < 0.1:
        return {(True, True): "[]", (True, False): "⌈⌉", (False, True): "⌊⌋"}[serifs[0], serifs[1]][middle > 0.5]
    if top > 0.7 and bottom < 0.3 and abs(middle - 0.5) < 0.15:
        return "/" if high - low > 0.45 else "∫"
    if abs(top - bottom) > 0.15 or abs(high - low) > 0.12 or abs(upper - lower) > 0.12 or abs(top - middle) < 0.4:
        return UNKNOWN
    closes = middle > top
    depth = [abs(place - top) / abs(middle - top) for place in (high, upper)]
    return ("{}" if depth[1] - depth[0] < 0.1 else "⟨⟩" if depth[0] < 0.5 else "()")[closes]
