"""Accents drawn as glyphs of their own."""

import unicodedata
from dataclasses import replace

import numpy as np

from docparse.geometry import Mask
from docparse.glyphs import Flag, Glyphs

_COMBINING = dict(zip(map(ord, "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛"), map(ord, "̧̨̀́̂̂̃̃̄̄̆̇̈̊̋̌"), strict=True))
_DOTTED = {ord("ı"): ord("i"), ord("ȷ"): ord("j")}
_LAST_CHECKED = 0x1100
_MAY_BE_MARK = np.array(
    [code in _COMBINING or unicodedata.category(chr(code)) == "Mn" for code in range(_LAST_CHECKED)] + [False]
)
_NEIGHBOURS = (-1, 1, -2, 2, -3, 3)


def attach_marks(glyphs: Glyphs) -> tuple[Glyphs, Mask]:
    """Turn each accent over a letter into a combining mark with that letter's box; and say which glyphs are marks."""
    attached = np.zeros(len(glyphs), bool)
    candidates = np.flatnonzero(_MAY_BE_MARK[np.minimum(glyphs.code, _LAST_CHECKED)] & ~glyphs.has(Flag.OCR))
    if not len(candidates):
        return glyphs, attached
    code, source = glyphs.code.copy(), np.arange(len(glyphs))
    for mark in candidates.tolist():
        if (base := _base_of(glyphs, mark)) is not None:
            code[mark] = _COMBINING.get(int(code[mark]), code[mark])
            code[base] = _DOTTED.get(int(code[base]), code[base])
            source[mark], attached[mark] = base, True
    moved = glyphs[source]
    flags = np.where(attached, moved.flags & ~np.uint16(Flag.SPACE_BEFORE), moved.flags)
    return replace(moved, code=code, flags=flags), attached


def _base_of(glyphs: Glyphs, mark: int) -> int | None:
    along = int(glyphs.turn[mark]) % 2
    ink = glyphs.ink[mark].tolist()
    middle, height = (ink[along] + ink[along + 2]) / 2, (ink[1 - along] + ink[3 - along]) / 2
    for row in (mark + step for step in _NEIGHBOURS):
        if 0 <= row < len(glyphs) and unicodedata.category(chr(glyphs.code[row])) in ("Ll", "Lu", "Lo"):
            box, reach = glyphs.box[row].tolist(), 0.5 * float(glyphs.size[row])
            if box[along] < middle < box[along + 2] and box[1 - along] - reach < height < box[3 - along] + reach:
                return row
    return None
