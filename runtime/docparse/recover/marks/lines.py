"""Rules that belong to a line of text: they strike it out, join its words, or leave a blank in it."""

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats, Indexes, Mask, as_boxes, grown
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import held_by_any, held_pairs, median_of
from docparse.model.page import PageContent
from docparse.text.inserting import insert_beside, stand_in

# Lengths are in ems.
_STRIKE_HEIGHT, _STRIKE_REACH = 0.32, 0.17
_OVERHANG, _LEAST_FILLED = 0.8, 0.5
_COLUMN_GAP, _LETTER_GAP = 1.5, 0.1
_SHORTEST_BLANK, _FURTHEST_LABEL, _BLANK_DROP = 1.4, 1.3, (-0.1, 0.42)
_LARGEST_LABEL, _BRIGHT = 1.25, 0x808080
_UNDERSCORE_WIDTHS, _UNDERSCORE_GAP, _UNDERSCORE_DROP, _MOST_UNDERSCORES = (0.25, 0.65), 0.2, 0.12, 2000
_WIDEST_UNDERSCORE = 12.0
"""In points."""
_FEWEST_RULED, _WIDEST_RULING = 8, 4.0
_BLANK = "____"
_NOT_LEVEL_PRINT = Flag.UNSEEN | Flag.SLANTED
_TOUCHING = 1.5
"""In points."""


def with_strikes(content: PageContent) -> PageContent:
    if not (strikes := find_strikes(content.glyphs, content.rules)):
        return content
    glyphs = content.glyphs.flagged(np.concatenate(list(strikes.values())), Flag.STRUCK)
    return replace(content, glyphs=glyphs, rules=np.delete(content.rules, list(strikes), axis=0))


def find_strikes(glyphs: Glyphs, rules: Floats) -> dict[int, Indexes]:
    """The glyphs of each rule that runs through the middle of words and ends with them, as no table's line does."""
    if not len(level := _horizontal(rules)):
        return {}
    x, y = (glyphs.box[:, 0] + glyphs.box[:, 2]) / 2, glyphs.baseline - _STRIKE_HEIGHT * glyphs.size
    bands = grown(rules[level], 0, _STRIKE_REACH * float(glyphs.size.max()))
    rule, row = map(np.concatenate, zip(*held_pairs(bands, np.stack([x, y, x, y], axis=1)), strict=True))
    rule, height = level[rule], (rules[level[rule], 1] + rules[level[rule], 3]) / 2
    crossed = np.abs(height - y[row]) < _STRIKE_REACH * glyphs.size[row]
    crossed &= (glyphs.turn[row] == 0) & (glyphs.flags[row] & _NOT_LEVEL_PRINT == 0)
    if not crossed.any():
        return {}
    numbers, starts = np.unique(rule[crossed], return_index=True)
    return {
        number: rows
        for number, rows in zip(numbers.tolist(), np.split(row[crossed], starts[1:]), strict=True)
        if _spans_words(rules[number], glyphs[rows]) and not _meets_vertical(rules[number], rules)
        if not _passes_through(rows, glyphs)
    }


def with_underscores(content: PageContent) -> PageContent:
    """TeX draws the underscore of a name as a short rule on the baseline, between two characters."""
    glyphs, rules = content.glyphs, content.rules
    level = _horizontal(rules)
    level = level[rules[level, 2] - rules[level, 0] < _WIDEST_UNDERSCORE]
    if not 0 < len(level) <= _MOST_UNDERSCORES:
        return content
    ends = np.stack([glyphs.box[:-1, 2], glyphs.baseline[:-1]] * 2, axis=1)
    rule, row = map(np.concatenate, zip(*held_pairs(grown(rules[level], _WIDEST_UNDERSCORE / 3), ends), strict=True))
    (left, top, right, _), em = rules[level[rule]].T, glyphs.size[row]
    fits = (right - left > _UNDERSCORE_WIDTHS[0] * em) & (right - left < _UNDERSCORE_WIDTHS[1] * em)
    for neighbour, gap in ((row, left - glyphs.box[row, 2]), (row + 1, glyphs.box[row + 1, 0] - right)):
        fits &= (np.abs(gap) < _UNDERSCORE_GAP * em) & (
            np.abs(top - glyphs.baseline[neighbour]) < _UNDERSCORE_DROP * em
        )
        fits &= (glyphs.turn[neighbour] == 0) & (glyphs.flags[neighbour] & (_NOT_LEVEL_PRINT | Flag.OCR) == 0)
    if not fits.any():
        return content
    used, (rows, first) = level[rule[fits]], np.unique(row[fits], return_index=True)
    glyphs = glyphs[np.sort(np.concatenate([np.arange(len(glyphs)), rows]))]
    added = rows + np.arange(1, len(rows) + 1)
    glyphs.code[added] = ord("_")
    glyphs.box[added, 0], glyphs.box[added, 2] = glyphs.box[added - 1, 2], glyphs.box[added + 1, 0]
    glyphs.ink[added] = rules[used[first]]
    glyphs = glyphs.unflagged(np.concatenate([added, added + 1]), Flag.SPACE_BEFORE)
    return replace(content, glyphs=glyphs, rules=np.delete(rules, used, axis=0))


def with_blanks(content: PageContent) -> PageContent:
    """A blank is a rule on the baseline of the text beside it, with nothing written on it."""
    glyphs, rules = content.glyphs, content.rules
    if not len(level := _horizontal(rules)):
        return content
    em = median_of(glyphs.size[:: len(glyphs) // 64 + 1])
    level = level[rules[level, 2] - rules[level, 0] > _SHORTEST_BLANK * em]
    written, labelled = np.zeros((2, len(level)), bool)
    for rule, row in held_pairs(grown(_above(rules[level], 1.2 * em), (_FURTHEST_LABEL + 0.5) * em, 0), glyphs.box):
        (left, top, right, _), (x0, _, x1, _) = rules[level[rule]].T, glyphs.box[row].T
        shown = glyphs.flags[row] & _NOT_LEVEL_PRINT == 0
        above = ((x0 + x1) / 2 > left) & ((x0 + x1) / 2 < right)
        drop = (top - glyphs.baseline[row]) / glyphs.size[row]
        beside = (drop > _BLANK_DROP[0]) & (drop < _BLANK_DROP[1]) & (glyphs.turn[row] == 0)
        # A radical hangs from its bar, and a heading may have a rule beside it.
        beside &= (glyphs.ink[row, 3] < top + 0.3 * em) & (glyphs.size[row] < _LARGEST_LABEL * em)
        is_plain = (glyphs.flags[row] & Flag.BOLD == 0) & (glyphs.color[row] & _BRIGHT == 0)
        beside &= is_plain | (x0 > left) | (glyphs.code[row] == ord(":")) | (glyphs.code[row] == ord("："))
        written[rule[shown & above]] = labelled[rule[shown & ~above & beside]] = True
    if not len(found := level[labelled & ~written]):
        return content
    # Under a row of a table, the rules of the cells that hold text run on at the same height.
    underlines = rules[level[written]]
    if glyphs.has(Flag.OCR).any():
        found = level[labelled & ~written & ~_is_ruling(rules[level], written, em)]
    blanks = [
        number
        for number in found.tolist()
        if not _meets_vertical(rules[number], rules)
        and not _continues(rules[number], underlines, em).any()
        and not held_by_any(_above(rules[[number]], 2 * em), _art(content)).any()
    ]
    boxes = [(x0, y0 - em, x1, y0) for x0, y0, x1, _ in np.unique(rules[blanks].round(), axis=0).tolist()]
    glyphs = insert_beside(glyphs, [stand_in(_BLANK, box, glyphs) for box in boxes])
    return replace(content, glyphs=glyphs, rules=np.delete(rules, blanks, axis=0))


def _is_ruling(rules: Floats, written: Mask, em: float) -> Mask:
    """The pieces of the lines on ruled paper, which the writing breaks up. Many run between the same two margins."""
    order = np.argsort(rules[:, 1])
    opens = np.diff(rules[order, 1], prepend=-np.inf) > em / 2
    starts = np.flatnonzero(opens)
    ends = np.stack([np.minimum.reduceat(rules[order, 0], starts), np.maximum.reduceat(rules[order, 2], starts)], 1)
    margins = np.median(ends, axis=0)
    full = (np.abs(ends - margins) < em).all(axis=1)
    heights, used = rules[order[starts[full]], 1], np.logical_or.reduceat(written[order], starts)[full]
    if used.sum() < _FEWEST_RULED or np.median(np.diff(heights)) > _WIDEST_RULING * em:
        return np.zeros(len(rules), bool)
    # A form's blanks may line up too, but each is whole.
    is_piece = (np.abs(rules[:, ::2] - margins) < em).sum(axis=1) == 1
    return np.asarray(is_piece & (rules[:, 1] >= heights[0]) & (rules[:, 1] < heights[-1] + em / 2))


def _horizontal(rules: Floats) -> Indexes:
    return np.flatnonzero(rules[:, 2] - rules[:, 0] > 2 * (rules[:, 3] - rules[:, 1]))


def _above(rules: Floats, height: float) -> Floats:
    return as_boxes(rules - np.array([0, height, 0, 0]))


def _art(content: PageContent) -> Floats:
    return np.vstack([content.drawings, content.pictures])


def _spans_words(rule: Floats, crossed: Glyphs) -> bool:
    left, right, em = crossed.box[:, 0].min(), crossed.box[:, 2].max(), crossed.size.max()
    length, letters = rule[2] - rule[0], crossed.is_alphanumeric()
    return bool(
        max(left - rule[0], rule[2] - right) < _OVERHANG * em
        and 0.9 * (right - left) < length < (crossed.box[:, 2] - crossed.box[:, 0]).sum() / _LEAST_FILLED + em
        and (letters & (crossed.ink[:, 1] < rule[3]) & (crossed.ink[:, 3] > rule[3])).sum() > 0.8 * letters.sum()
    )


def _passes_through(rows: Indexes, glyphs: Glyphs) -> bool:
    """A diagram's line may cross several labels. A strike over so many would not stop in the middle of one."""
    rows = rows[np.argsort(glyphs.box[rows, 0])]
    em = float(glyphs.size[rows].max())
    if not (glyphs.box[rows[1:], 0] - glyphs.box[rows[:-1], 2] > _COLUMN_GAP * em).any():
        return False
    level = glyphs.box[(np.abs(glyphs.baseline - glyphs.baseline[rows[0]]) < em / 4) & glyphs.is_alphanumeric()]
    gaps = np.concatenate([glyphs.box[rows[0], 0] - level[:, 2], level[:, 0] - glyphs.box[rows[-1], 2]])
    return bool((np.abs(gaps) < _LETTER_GAP * em).any())


def _meets_vertical(rule: Floats, rules: Floats) -> bool:
    near = (rules[:, :2] <= rule[2:] + _TOUCHING) & (rules[:, 2:] >= rule[:2] - _TOUCHING)
    return bool((near.all(axis=1) & (rules[:, 3] - rules[:, 1] > 2 * (rules[:, 2] - rules[:, 0]))).any())


def _continues(rule: Floats, others: Floats, em: float) -> Mask:
    gap = np.maximum(others[:, 0] - rule[2], rule[0] - others[:, 2])
    return np.asarray((np.abs(others[:, 1] - rule[1]) < _TOUCHING) & (gap < 2 * em))
