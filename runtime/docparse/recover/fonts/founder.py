"""Founder's typesetter, which sets many Chinese standards and journals, stores Latin letters as ideographs.

`GB/T 1` comes out as `犌犅／犜１`, with each letter in the middle of a square that overlaps its neighbours. Its other
fonts number their glyphs as they come, or have `?` and rare ideographs for signs.
"""

import re
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.glyphs import ASCENT, DESCENT, Flag, Glyphs
from docparse.model.scripts import is_lower_case
from docparse.recover.fonts.shapes import ink_shapes, is_inkless
from docparse.recover.fonts.suspicion import NUMBERED_AS_USED, is_nameless
from docparse.recover.letters import DIGITS, among, codes_of, is_han
from docparse.text.math_fonts import FOUNDER_SUBSET

_LATIN_FONT, _ANY_FONT = re.compile(r"E-[A-Z][A-Z0-9]\d?(-PK\w+)?"), re.compile(r".+-PK748\w+")
_SIGN_FONT = re.compile(r"DLF-3277\d-")
_FULL_WIDTH = range(0xFF01, 0xFF5F)
_SYMBOLS = {0xE014: "∂", 0xE020: "⊆", 0xE02F: "∀", 0xE067: "⊗", 0xE785: "∂"}
"""Its private codes for the signs that GBK lacks."""
_ROWS = (0xA0, 0xA3)
"""Of GBK. The second byte is the ASCII code with its top bit set."""
# Lengths are in ems.
_STRETCHED, _SQUARE, _BEARING, _DIGIT, _NARROWEST = 0.6, 0.95, 0.05, 0.5, 0.3
_THIN, _WIDEST_STOP, _WIDEST_HYPHEN, _LOW = 0.18, 0.18, 0.4, 0.3
_SLASH_HEIGHT, _SLASH_WIDTHS = 0.92, (0.2, 0.5)
_RAISED, _LIFT, _TALLEST_LETTER, _STOP_MARGIN = 0.07, 0.125, 0.8, 0.4


def restore_latin(glyphs: Glyphs) -> Glyphs:
    return with_stops_closed(_without_false_codes(_decoded(glyphs)))


def in_founder_font(glyphs: Glyphs) -> Mask:
    founder = [bool(NUMBERED_AS_USED.match(font.name) or FOUNDER_SUBSET.match(font.name)) for font in glyphs.fonts]
    return np.array(founder, bool)[glyphs.font]


def with_stops_closed(glyphs: Glyphs) -> Glyphs:
    """A stop has the same wide margin inside a number or an address as it has after a sentence."""
    if not (founder := in_founder_font(glyphs)).any():
        return glyphs
    code, box = glyphs.code, glyphs.box.copy()
    digit, gap = among(code, DIGITS), (box[2:, 0] - box[1:-1, 2]) / glyphs.size[1:-1]
    inner = (among(code[1:-1], ".,") & digit[:-2] & digit[2:]) | ((code[1:-1] == ord(".")) & is_lower_case(code[2:]))
    inner &= founder[1:-1] & (gap > 0) & (gap < _STOP_MARGIN) & ~glyphs.has(Flag.UNMAPPED)[1:-1]
    box[1:-1, 2] = np.where(inner, box[2:, 0], box[1:-1, 2])
    return replace(glyphs, box=box)


def _without_false_codes(glyphs: Glyphs) -> Glyphs:
    """They are marked, to be read from pixels."""
    for number, font in enumerate(glyphs.fonts):
        if NUMBERED_AS_USED.match(font.name):
            rows = np.flatnonzero((glyphs.font == number) & (glyphs.code < 0x2E80))
            glyphs = _with_raised_letters_fitted(glyphs.flagged(rows, Flag.UNMAPPED), rows, _LIFT)
        elif FOUNDER_SUBSET.match(font.name):
            false = (glyphs.code == ord("?")) | (is_han(glyphs.code) & bool(_SIGN_FONT.match(font.name)))
            own = glyphs.font == number
            glyphs = _with_raised_letters_fitted(glyphs.flagged(false & own, Flag.UNMAPPED), np.flatnonzero(own))
    return glyphs


def _with_raised_letters_fitted(glyphs: Glyphs, rows: Indexes, lift: float = 0) -> Glyphs:
    """A font whose glyphs stand above the baseline is one of the Latin ones, and its advances hide the spaces."""
    rows = rows[(glyphs.turn[rows] == 0) & ~is_inkless(glyphs)[rows]]
    if not len(rows):
        return glyphs
    top, bottom, _ = ink_shapes(glyphs[rows]).T
    if np.median(bottom) < _RAISED or np.median(top - bottom) > _TALLEST_LETTER:
        return glyphs
    box, code = glyphs.box.copy(), glyphs.code.copy()
    code[rows] -= np.uint32(_FULL_WIDTH.start - ord("!")) * np.isin(code[rows], _FULL_WIDTH)
    is_digit = among(code[rows], DIGITS) & ~glyphs.has(Flag.UNMAPPED)[rows]
    box[rows, ::2] = _around_ink(glyphs.ink[rows], glyphs.size[rows], np.where(is_digit, _DIGIT, _NARROWEST))
    box[rows, 1::2] -= lift * glyphs.size[rows, None]
    return replace(glyphs, box=box, code=code)


def _around_ink(ink: Floats, size: Floats, least: Floats) -> Floats:
    """The left and right of an advance that is at least so many ems."""
    advance = np.maximum(ink[:, 2] - ink[:, 0] + 2 * _BEARING * size, least * size)
    return np.asarray((ink[:, ::2].sum(axis=1, keepdims=True) + advance[:, None] * (-1, 1)) / 2, np.float32)


def _decoded(glyphs: Glyphs) -> Glyphs:
    latin, founder = ([bool(name.fullmatch(font.name)) for font in glyphs.fonts] for name in (_LATIN_FONT, _ANY_FONT))
    if not any(latin + founder):
        return glyphs
    level = (glyphs.turn == 0) & ~is_inkless(glyphs)
    box, ink, baseline = glyphs.box.copy(), glyphs.ink, glyphs.baseline
    # Its TrueType fonts state twice their size. Every glyph is one em wide.
    width = box[:, 2] - box[:, 0]
    is_stretched = np.array(founder)[glyphs.font] & level & (width > 0) & (width < _STRETCHED * glyphs.size)
    size = np.where(is_stretched, width, glyphs.size)
    box[:, 1], box[:, 3] = np.where(is_stretched, (baseline - ASCENT * size, baseline + DESCENT * size), box.T[1::2])
    is_latin = np.array(latin)[glyphs.font] & level

    code, named = glyphs.code.copy(), is_latin & ~is_nameless(glyphs)
    code[named] = list(map(_ascii, code[named].tolist()))
    across, down = (ink[:, 2:] - ink[:, :2]).T / size
    is_sign = is_latin & ~named & (down < _THIN)
    is_stop = is_sign & (across < _WIDEST_STOP) & (baseline - ink[:, 3] < _LOW * size)
    is_hyphen = is_sign & (across > 2 * down) & (across < _WIDEST_HYPHEN)
    code[is_stop], code[is_hyphen] = ord("."), ord("-")
    joins = np.flatnonzero(is_latin[:-2] & np.isin(code[1:-1], codes_of("／＿")) & is_latin[2:]) + 1
    code[joins] = list(map(_ascii, code[joins].tolist()))

    rows = np.flatnonzero(is_latin & (width > _SQUARE * size))
    box[rows, ::2] = _around_ink(ink[rows], size[rows], np.where(among(code[rows], DIGITS), _DIGIT, _NARROWEST))
    return replace(glyphs.unflagged(is_stop | is_hyphen, Flag.UNMAPPED), code=code, box=box, size=size)


def name_symbols(glyphs: Glyphs) -> Glyphs:
    fonts = [number for number, font in enumerate(glyphs.fonts) if FOUNDER_SUBSET.match(font.name)]
    if not fonts:
        return glyphs
    rows, code = np.flatnonzero(np.isin(glyphs.font, fonts) & np.isin(glyphs.code, list(_SYMBOLS))), glyphs.code.copy()
    code[rows] = [ord(_SYMBOLS[each]) for each in code[rows].tolist()]
    asked = np.flatnonzero(np.isin(glyphs.font, fonts) & (code == ord("?")))
    top, bottom, width = ink_shapes(glyphs[asked]).T
    code[asked[(top - bottom > _SLASH_HEIGHT) & (width > _SLASH_WIDTHS[0]) & (width < _SLASH_WIDTHS[1])]] = ord("/")
    return replace(glyphs, code=code).unflagged(rows, Flag.UNMAPPED)


@lru_cache(256)
def _ascii(code: int) -> int:
    pair = chr(code).encode("gbk", "ignore")
    return pair[1] & 0x7F if len(pair) == 2 and pair[0] in _ROWS and pair[1] > 0xA0 else code
