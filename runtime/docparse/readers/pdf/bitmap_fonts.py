"""TeX's bitmap fonts. They have no name and no sound Unicode map, but their codes are those of TeX's text encodings."""

from functools import cache

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Mask
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.scripts import is_lower_case

_DINGBATS = range(0x2190, 0x27C0)
_FEWEST_DINGBATS = 12
_LETTER_SHARE = 0.5
_ASCENDER = 0.6
_LIGATURES = {first + rank: text for first in (11, 27) for rank, text in enumerate(("ff", "fi", "fl", "ffi", "ffl"))}
"""From 11 in the old encoding and from 27 in T1. Each has other, mostly short, glyphs at the other's codes."""
_T1_PUNCTUATION = {16: "“", 17: "”", 21: "–", 22: "—"}
_ACCENTS = {18: "`", 19: "´", 20: "ˇ", 21: "˘", 22: "¯", 23: "˚", 127: "¨"}
"""Of the old encoding. They float above the letters."""
_FLATTEST_LETTER, _FLOATING = 0.36, 0.45


def without_dingbats(glyphs: Glyphs) -> Glyphs:
    """pdfTeX calls the glyph for code 97 `a97`. That is also a dingbat's name, which Ghostscript then maps it to."""
    code = glyphs.code
    rows = np.flatnonzero((code >= _DINGBATS.start) & (code < _DINGBATS.stop) & _is_in_bitmap_font(glyphs))
    if len(rows) < _FEWEST_DINGBATS:
        return glyphs
    raw = np.array([_dingbat_numbers().get(claimed, claimed) for claimed in code[rows].tolist()], np.uint32)
    if is_lower_case(raw).mean() < _LETTER_SHARE / 2 or len(set(raw.tolist())) < _FEWEST_DINGBATS / 2:
        return glyphs
    code, flags = code.copy(), glyphs.flags.copy()
    code[rows] = raw
    flags[rows[raw < 0x100]] |= Flag.UNMAPPED
    return replace(glyphs, code=code, flags=flags)


def spell_beyond_ascii(glyphs: Glyphs) -> dict[int, str]:
    """Ligatures, accents and punctuation by row, in the bitmap fonts whose codes are mostly small letters."""
    bitmap = _is_in_bitmap_font(glyphs)
    totals = np.bincount(glyphs.font)
    spells = np.bincount(glyphs.font, is_lower_case(glyphs.code)) > _LETTER_SHARE * totals
    is_text, small = bitmap & spells[glyphs.font], is_lower_case(glyphs.code)
    rows = np.flatnonzero(is_text & glyphs.has(Flag.UNMAPPED) & ((glyphs.code < 32) | (glyphs.code == 127)))
    rises = (glyphs.baseline[rows] - glyphs.ink[rows, 1]) / glyphs.size[rows]
    heights = (glyphs.ink[rows, 3] - glyphs.ink[rows, 1]) / glyphs.size[rows]
    # Some producers give the code of this ligature the name of another.
    capital = (glyphs.code >= ord("A")) & (glyphs.code <= ord("Z"))
    inner_ash = (glyphs.code == ord("Æ")) & (np.roll(small, 1) | (np.roll(capital, 1) & np.roll(small, -1)))
    inner_ash &= np.abs(glyphs.box[:, 0] - np.roll(glyphs.box[:, 2], 1)) < 1
    texts = dict.fromkeys(np.flatnonzero(is_text & inner_ash).tolist(), "ffi")
    for row, code, rise, height in zip(rows.tolist(), glyphs.code[rows].tolist(), rises, heights, strict=True):
        flat = _T1_PUNCTUATION | _ACCENTS if rise > _FLOATING else _T1_PUNCTUATION
        table = flat if height < _FLATTEST_LETTER else _LIGATURES if rise > _ASCENDER else {}
        if code in table:
            texts[row] = table[code]
    return texts


def _is_in_bitmap_font(glyphs: Glyphs) -> Mask:
    return np.array([font.is_type_3 for font in glyphs.fonts])[glyphs.font]


@cache
def _dingbat_numbers() -> dict[int, int]:
    from fontTools.agl import toUnicode

    return {ord(text): number for number in range(256) if (text := toUnicode(f"a{number}", isZapfDingbats=True))}
