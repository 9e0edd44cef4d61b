"""Whether a page's text layer holds formulas at all, and where. Most pages stop here."""

import numpy as np
from msgspec import Struct

from docparse.formulas.atoms import identify_all
from docparse.formulas.fonts import math_family
from docparse.model.geometry import Indexes, Mask, as_boxes
from docparse.model.glyphs import DESCENT, Flag, Glyphs
from docparse.model.grouping import held_pairs, median_of
from docparse.model.math_symbols import Kind
from docparse.model.page import PageContent
from docparse.text.runs import find_runs

_TELLING = [*range(0x391, 0x3BC), *range(0x3BD, 0x3F6), *range(0x2200, 0x2212), *range(0x221D, 0x22FF), 0x210E]
_TELLING += range(0x239B, 0x23AE)  # The pieces of tall brackets.
_IS_TELLING = np.isin(np.arange(0x2400), _TELLING, kind="table")
_MATH_ALPHABETS = 0x1D400 >> 10
_ALSO_IN_TEXT = frozenset("•*†‡§¶∘⋆★■□✓◊♣♠,.|{}∖⋅")
"""Bullets, footnote marks and punctuation that typesetters borrow from math fonts."""
_PLAIN_LINE, _PLAIN_LETTERS, _LINE_REACH = 25, 0.8, 0.9
_SIGNS = np.array([ord(sign) for sign in "=+−<>＝"])
_SCRIPT_STEP = -np.log(0.8)
_MOST_SIGNS, _LONGEST_PLAIN_BAR = 100, 3.0


class Evidence(Struct, frozen=True):
    seeds: Mask
    """Glyphs around which a formula is worth looking for."""
    italic_variables: bool
    """The page's formulas borrow their letters from the text's italic, as they do with Times."""
    under_roots: tuple[int, ...] = ()
    """The glyph after each radical. That hangs from a baseline of its own, so it does not mark the line it is in."""


def readable(glyphs: Glyphs) -> Mask:
    """The glyphs whose geometry is exact enough to rebuild a formula from."""
    return np.asarray(~glyphs.has(Flag.OCR | Flag.SLANTED | Flag.INVISIBLE) & (glyphs.turn == 0))


def without_plain_lines(glyphs: Glyphs, rows: Indexes, seeds: Mask) -> Indexes:
    """The rows of one block, less its long lines of words with no seed near: most of a paragraph needs no study."""
    heights = np.sort(glyphs.box[rows[seeds[rows]], 3])
    if len(rows) < 2 * _PLAIN_LINE or not len(heights):
        return rows
    runs = find_runs(glyphs.box[rows], glyphs.size[rows], np.zeros(len(rows), np.intp))
    foot = runs.baseline + DESCENT * runs.size
    near = np.searchsorted(heights, foot - _LINE_REACH * runs.size) < np.searchsorted(
        heights, foot + _LINE_REACH * runs.size
    )
    letters = np.add.reduceat(glyphs.code[rows] >= ord("A"), runs.starts, dtype=np.intp)
    plain = ~near & (runs.counts >= _PLAIN_LINE) & (letters > _PLAIN_LETTERS * runs.counts)
    studied: Indexes = rows[~np.repeat(plain, runs.counts)]
    return studied


def find_evidence(content: PageContent) -> Evidence | None:
    glyphs, code = content.glyphs, content.glyphs.code
    seeds = _IS_TELLING.take(code, mode="clip") | (code >> 10 == _MATH_ALPHABETS)
    in_math_font = [math_family(font.name) is not None for font in glyphs.fonts]
    if any(in_math_font):
        seeds |= np.array(in_math_font)[glyphs.font]
    seeds[_typeset_equals(content)] = True
    if not seeds.any():
        return None
    usable = readable(glyphs)
    rows = np.flatnonzero(seeds & usable)
    identities, which = identify_all(glyphs, rows)
    seeds[rows] = np.array([each.text not in _ALSO_IN_TEXT for each in identities], bool)[which]
    if not (seeds & usable).any():
        return None
    radicals = rows[np.array([each.kind is Kind.RADICAL for each in identities], bool)[which]]
    typeset = any(each.math and each.text not in _ALSO_IN_TEXT for each in identities)
    own_letters = any(
        each.kind is Kind.LETTER and each.math and each.text.isascii() and not each.style for each in identities
    )
    italic_variables = typeset and not own_letters
    seeds |= np.isin(code, _SIGNS)
    # MathType draws a formula's scripts first, and their letters last.
    steps = np.abs(np.diff(np.log(glyphs.size))) > _SCRIPT_STEP
    seeds |= glyphs.has(Flag.ITALIC) & (italic_variables | np.append(steps, False) | np.append(False, steps))
    seeds[_beside_bars(content)] = True
    return Evidence(seeds & usable, italic_variables, tuple((radicals[radicals + 1 < len(seeds)] + 1).tolist()))


def _typeset_equals(content: PageContent) -> list[int]:
    """The equals signs that MathType has set, and those that a fraction bar follows."""
    glyphs, (left, top, _, bottom) = content.glyphs, content.rules.T
    found = []
    for row in np.flatnonzero((glyphs.code == ord("=")) | (glyphs.code == ord("＝")))[:_MOST_SIGNS].tolist():
        (_, upper, right, lower), em = glyphs.ink[row], glyphs.size[row]
        follows = (np.abs(left - right - 0.4 * em) < 0.4 * em) & (top > upper - 0.2 * em) & (bottom < lower)
        if "Symbol" in glyphs.fonts[glyphs.font[row]].name or follows.any():
            found.append(row)
    return found


def _beside_bars(content: PageContent) -> Indexes:
    """The glyphs right over and under a rule that is as short as the bar of a plain fraction, and has both."""
    em = median_of(content.glyphs.size[::16])
    width, height = (content.rules[:, 2:] - content.rules[:, :2]).T
    bars = content.rules[(width < _LONGEST_PLAIN_BAR * em) & (width > 3 * height)]
    found = [np.empty(0, np.intp)]
    if not len(bars):
        return found[0]
    for fractions, below in held_pairs(bars + as_boxes([0, 0, 0, 1.1 * em]), content.glyphs.ink):
        for topped, above in held_pairs(bars[fractions] - as_boxes([0, em, 0, 0]), content.glyphs.ink):
            found += [above, below[topped]]
    return np.concatenate(found)
