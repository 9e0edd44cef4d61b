"""One wrong map is so common in journals that it is put right without a model: `ðxÞ ¼ y þ 1` for `(x) = y + 1`."""

import numpy as np
from msgspec.structs import replace

from docparse.glyphs import Flag, Glyphs
from docparse.ocr.letters import among
from docparse.ocr.shapes import ink_shapes, is_inkless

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


def restore_operators(glyphs: Glyphs) -> Glyphs:
    rows = np.flatnonzero(
        among(glyphs.code, "".join(_DISGUISES)) & ~glyphs.has(Flag.UNMAPPED | Flag.INVISIBLE) & ~is_inkless(glyphs)
    )
    if not len(rows):
        return glyphs
    code = glyphs.code.copy()
    for row, (top, bottom, width) in zip(rows.tolist(), ink_shapes(glyphs[rows]).tolist(), strict=True):
        operator, (lowest, highest, narrowest, widest) = _DISGUISES[chr(code[row])]
        if lowest < top - bottom < highest and narrowest < width < widest:
            code[row] = ord(operator)
    return replace(glyphs, code=code)
