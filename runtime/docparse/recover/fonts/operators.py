"""One wrong map is so common in journals that it is put right without a model: `ðxÞ ¼ y þ 1` for `(x) = y + 1`."""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from docparse.model.glyphs import Flag, Glyphs
from docparse.model.tex_codes import SYMBOL_FONT
from docparse.recover.fonts.shapes import ink_shapes, is_inkless
from docparse.recover.letters import LATIN, among

# Each character's disguise, and the least and most height and width of its ink in ems. The real characters do not fit.
_BRACKET = (0.85, 1.15, 0.08, 0.34)
_DISGUISES = {
    "¼": ("=", (0.1, 0.36, 0.4, 0.9)),
    "þ": ("+", (0.4, 0.72, 0.45, 0.8)),
    "ð": ("(", _BRACKET),
    "Þ": (")", _BRACKET),
    "½": ("[", _BRACKET),
    "=": ("/", (0.85, 1.15, 0.25, 0.5)),
    ":": (".", (0.07, 0.16, 0.07, 0.16)),
    ";": (",", (0.22, 0.34, 0.08, 0.18)),
}
_TELLING = "¼þðÞ"
# A font that has those is TeX's symbol font under another name, and its other symbols are at their TeX codes.
_SYMBOL_CODES = "0128!$()/?[\\bcdefghijkpry"
_ONLY_IN_TEXT = "alostu345"


def restore_operators(glyphs: Glyphs) -> Glyphs:
    code = _undisguised(glyphs)
    if np.array_equal(code, glyphs.code):
        return glyphs
    named = ~glyphs.has(Flag.UNMAPPED)
    for font in set(glyphs.font[(code != glyphs.code) & among(glyphs.code, _TELLING)].tolist()):
        rows = np.flatnonzero((glyphs.font == font) & named)
        if not among(glyphs.code[rows], _ONLY_IN_TEXT).any():
            rows = rows[among(glyphs.code[rows], _SYMBOL_CODES)]
            code[rows] = [ord(SYMBOL_FONT[claimed]) for claimed in glyphs.code[rows].tolist()]
    # Likewise, the font that disguises punctuation is TeX's math italic.
    italic = np.isin(glyphs.font, glyphs.font[(code != glyphs.code) & among(glyphs.code, ":;")]) & among(code, LATIN)
    return replace(glyphs, code=code, flags=glyphs.flags | (italic * Flag.ITALIC).astype(np.uint16))


def _undisguised(glyphs: Glyphs) -> NDArray[np.uint32]:
    rows = np.flatnonzero(
        among(glyphs.code, "".join(_DISGUISES)) & ~glyphs.has(Flag.UNMAPPED | Flag.INVISIBLE) & ~is_inkless(glyphs)
    )
    if not len(rows):
        return glyphs.code
    code = glyphs.code.copy()
    for row, (top, bottom, width) in zip(rows.tolist(), ink_shapes(glyphs[rows]).tolist(), strict=True):
        operator, (lowest, highest, narrowest, widest) = _DISGUISES[chr(code[row])]
        if lowest < top - bottom < highest and narrowest < width < widest:
            code[row] = ord(operator)
    return code
