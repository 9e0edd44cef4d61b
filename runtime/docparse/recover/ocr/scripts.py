"""Exponents, indices and note marks. The recogniser writes them on the line, so they are told by their ink."""

import re

import numpy as np

from docparse.model.geometry import Floats, Mask
from docparse.model.scripts import is_lower_case
from docparse.recover import letters
from docparse.recover.letters import among
from docparse.recover.ocr.image import spans
from docparse.recover.ocr.placement import Characters
from docparse.text.lexicon import is_english

# Lengths are in ems, and heights are above the baseline.
_TALL, _SHORT, _FULL_SIZE = 0.69, 0.47, 0.85
_ON_BASELINE, _NEAR = 0.18, 3.0
_SMALLEST, _LARGEST, _LARGEST_INDEX = 0.22, 0.66, 0.6
_RAISED_FOOT, _RAISED_TOP = 0.22, 0.58
_LOWERED_FOOT, _LOWERED_TOP = -0.04, 0.46
_RAISED_SIGN, _OVERHANG, _LEVEL = 0.44, 0.3, 0.1
_POWER_REACH, _NARROWEST = 1.1, 0.14
_SHORTEST_WORD = 6
_POWER_OF_TEN = re.compile(r"(?<=\d)[×xX]10([-−]?[1-9]\d?)")
_OVERHANGING = ("FPTVWYf", letters.SHORT)
"""The letters that reach over a small digit, and under one."""
_TALL_CHARACTERS = letters.ASCENDING + letters.CAPITALS + letters.DIGITS + "it"


def find_scripts(characters: Characters, size: Floats, baseline: Floats) -> tuple[Mask, Mask]:
    """Which characters are raised, and which lowered. `size` and `baseline` are those of each one's line."""
    code, follows = characters.code, ~characters.opens_line
    digit = among(code, letters.DIGITS)
    ink = characters.ink.copy()
    for side, reaching in enumerate(_OVERHANGING):
        rows = digit & follows & np.roll(among(code, reaching), 1)
        ink[rows, 1 + 2 * side] = _past_overhang(characters, rows, side)
    height, tall, short = (ink[:, 3] - ink[:, 1]) / size, among(code, _TALL_CHARACTERS), among(code, letters.SHORT)
    full = height > _FULL_SIZE * np.where(tall, _TALL, _SHORT)
    base = (tall | short) & full & (np.abs(ink[:, 3] - baseline) < _ON_BASELINE * size)
    # Latin type among ideographs has a baseline of its own, and a line may sag.
    last = np.maximum.accumulate(np.where(base, np.arange(len(code)), 0))
    near = base[last] & (characters.line[last] == characters.line) & (ink[:, 0] - ink[last, 2] < _NEAR * size)
    foot, top = ((np.where(near, ink[last, 3], baseline) - ink[:, side]) / size for side in (3, 1))

    small = (height > _SMALLEST) & (height < _LARGEST)
    raised = (tall | short) & small & (foot > _RAISED_FOOT) & (top > _RAISED_TOP)
    # Old-style digits descend too, but they are taller.
    lowered = tall & small & (height < _LARGEST_INDEX) & (foot < _LOWERED_FOOT) & (top < _LOWERED_TOP)
    attached = follows & ~characters.spaced
    lowered &= attached & ~_is_in_number(characters)
    # A letter that was given part of its neighbour's ink looks small too.
    letter, lower_case = among(code, letters.LATIN), is_lower_case(code)
    in_word = letter & np.roll(attached & letter & base, -1)
    # The last letter of a quotation can be given half of the closing mark.
    before_quote = letter & attached & np.roll(letter, 1) & np.roll(follows & np.isin(code, letters.codes_of('"”')), -1)
    mid_word = letter & attached & np.roll(letter, 1) & np.roll(attached & lower_case & ~raised, -1)
    raised &= ~in_word & ~before_quote & ~mid_word
    lowered &= ~in_word & ~(lower_case & np.roll(lower_case & attached, 1))
    for at in np.flatnonzero((raised | lowered) & letter).tolist():
        if _is_in_english_word(characters, at):
            raised[at] = lowered[at] = False
    # The digits of one exponent or index stand level, though only some are clearly off the line.
    level = digit & np.roll(digit, 1) & attached & (np.abs(np.diff(ink[:, 3], prepend=0)) < _LEVEL * size) & ~base
    level &= ~np.roll(base, 1)
    raised, lowered = (own | (level & np.roll(own, 1)) | np.roll(level & own, -1) for own in (raised, lowered))
    raised &= ~(digit & np.roll(digit & base & attached, -1))
    after_base = attached & np.roll(base | raised | lowered, 1)
    bracket = among(code, "()[]") & (foot > _RAISED_FOOT / 2) & (height < 0.75)
    raised |= bracket & (np.roll(raised, 1) | np.roll(raised, -1))
    sign = np.isin(code, letters.codes_of("+-−–")) & ((foot + top) / 2 > _RAISED_SIGN)
    raised |= sign & after_base & (np.roll(raised, -1) | ((code == ord("+")) & (foot > _RAISED_FOOT)))
    raised |= np.roll(raised, 1) & np.roll(raised, -1) & among(code, ",-.") & follows
    for found in _POWER_OF_TEN.finditer(characters.text):
        start, stop = found.span(1)
        stop = next((at for at in range(start + 1, stop) if not attached[at]), stop)
        raised[start:stop] |= follows[start] and _has_raised_ink(characters, start, size[start], baseline[start])
    plain = np.array([not line.mark for line in characters.lines])[characters.line]
    return raised & plain, lowered & plain


def _is_in_english_word(characters: Characters, row: int) -> bool:
    text, opens = characters.text, characters.spaced | characters.opens_line
    start, stop = row, row + 1
    while not opens[start] and text[start - 1].isalpha():
        start -= 1
    while stop < len(text) and not opens[stop] and text[stop].isalpha():
        stop += 1
    word = text[start:stop]
    # One capital before small letters may be a symbol with its index, as in Tests or Prate.
    is_plain = word.islower() or word.isupper() or (word.istitle() and row > start + 1)
    return len(word) >= _SHORTEST_WORD and is_plain and is_english(word)


def _past_overhang(characters: Characters, rows: Mask, side: int) -> Floats:
    """The top of these characters for side 0, or their bottom, found without their left edges."""
    ink, line = characters.ink[rows], characters.line[rows]
    widths = np.array([each.width + 1 for each in characters.lines])
    left, right = ink[:, ::2].T + (widths.cumsum() - widths)[line]
    limits = np.column_stack([left + _OVERHANG * (right - left), right]).astype(np.intp).clip(max=widths.sum() - 1)
    margin = np.minimum.reduceat(characters.edges[side], limits.ravel())[::2]
    edge = characters.line_heights[line] - margin if side else margin
    return np.where(np.isfinite(margin), edge, ink[:, 1 + 2 * side])


def _has_raised_ink(characters: Characters, row: int, size: float, baseline: float) -> bool:
    """In small print, an exponent's share of the line can hold some of its neighbours' ink too."""
    start = characters.cuts[row] - round(_RAISED_FOOT * size)
    top, from_bottom = characters.edges[:, max(start, 0) : start + round(_POWER_REACH * size)]
    foot = baseline - (characters.lines[characters.line[row]].height - from_bottom)
    runs = spans(np.isfinite(top) & (foot > _RAISED_FOOT * size)).tolist()
    return any(
        b - a >= _NARROWEST * size and baseline - top[a:b].min() - foot[a:b].min() > _SMALLEST * size for a, b in runs
    )


def _is_in_number(characters: Characters) -> Mask:
    """An index follows a letter or a bracket, so a low digit in a word that starts with a digit is none."""
    code = characters.code
    numeric = among(code, letters.DIGITS + ".,")
    start = np.maximum.accumulate(
        np.where(characters.opens_line | characters.spaced | ~numeric, np.arange(len(code)), 0)
    )
    return np.asarray(
        numeric & ~among(code[start], letters.LATIN + ")]") & ~((code[start] > 0x390) & (code[start] < 0x3CA))
    )
