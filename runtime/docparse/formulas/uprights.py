"""The bars of absolute values and determinants, and the square brackets, that equation editors draw as lines."""

import numpy as np
from msgspec.structs import replace

from docparse.formulas.fences import Fence, pair_fences, read_fence
from docparse.formulas.nodes import Node, Sheet
from docparse.model.geometry import Floats, bounds, centres_inside, grown, overlap_areas
from docparse.model.glyphs import Glyphs
from docparse.model.math_symbols import KINDS, Kind

# All in ems.
_THICKEST, _SHORTEST, _TALLEST = 0.1, 0.9, 8.0
_SNUG, _LEVEL, _DOUBLED, _TOUCHING = 0.45, 0.05, 0.3, 0.02
_WIDEST_BRACKET = 0.5
_MOST_UPRIGHTS = 200
_BY_SERIFS = {(False, False): "||", (True, True): "[]", (True, False): "⌈⌉", (False, True): "⌊⌋"}


def drawn_fences(rules: Floats, glyphs: Glyphs, em: float) -> tuple[list[Fence], list[Node]]:
    """Pairs of equal upright rules that fit closely around some of this ink, and the plain bars that are in none."""
    ink = glyphs.ink
    width, height = (rules[:, 2:] - rules[:, :2]).T / em
    is_upright = (width < _THICKEST) & (height > _SHORTEST) & (height < _TALLEST)
    if not is_upright.any():
        return [], []
    uprights = np.unique(rules[is_upright & centres_inside(rules, bounds(ink), em)], axis=0)
    if len(uprights) > _MOST_UPRIGHTS:
        return [], []
    typed = grown(ink[ink[:, 2] - ink[:, 0] < _THICKEST * em], 0.3)
    drawn = [rule for rule in uprights if not overlap_areas(typed, tuple(rule)).any()]  # The rest lengthen typed bars.
    ends = [end for rule in drawn if (end := _as_delimiter(rule, rules, em))]
    free = [end for end in ends if end.kind is Kind.BAR]
    fences = [each for each in pair_fences([end for end in ends if end not in free]) if _fits(each, glyphs, em)]
    taken: set[Node] = set()
    for index, opening in enumerate(free):
        level = [end for end in free if max(abs(end.top - opening.top), abs(end.bottom - opening.bottom)) < _LEVEL * em]
        closing = next((end for end in free[index + 1 :] if end in level), None)
        if opening in taken or closing is None or not _fits(fence := Fence(opening, closing), glyphs, em):
            continue
        reach = _DOUBLED * em
        outer = [end for end in level if end not in taken and opening.left - reach < end.left < closing.left + reach]
        is_doubled = len(outer) == 4
        taken.update(outer if is_doubled else (opening, closing))
        if is_doubled:
            fence = Fence(*(replace(first, text="‖", right=second.right) for first, second in (outer[:2], outer[2:])))
        fences.append(fence)
    return fences, [end for end in free if end not in taken]


def add_lone_bar(bar: Node, sheet: Sheet) -> None:
    """That of a set, a condition, or the bounds of an integral. It stands close to symbols on both sides."""
    reach = _SNUG * bar.size
    before, after = (
        [node for node in sheet.touching(left, bar.top, right, bar.bottom) if node.rows]
        for left, right in ((bar.left - reach, bar.left), (bar.right, bar.right + reach))
    )
    if before and after and not any(node.kind in (Kind.WORD, Kind.PROSE) for node in before + after):
        axis = max(before, key=lambda node: (node.size, -abs(node.axis - bar.axis))).axis
        sheet.add(replace(bar, kind=Kind.RELATION, axis=axis, tall=False))


def read_drawn_fence(fence: Fence, sheet: Sheet) -> None:
    """Its ends have no glyphs, so no other structure may find them on the sheet."""
    ends = [end for end in (fence.opening, fence.closing) if end]
    for end in ends:
        sheet.add(end)
    read_fence(fence, sheet)
    for end in ends:
        sheet.remove(end)


def stands_free(rule: Floats, rules: Floats, em: float) -> bool:
    return len(_meeting(rule, rules, em)) == 1


def _meeting(rule: Floats, rules: Floats, em: float) -> Floats:
    slack = _TOUCHING * em
    return np.unique(rules[((rules[:, :2] < rule[2:] + slack) & (rules[:, 2:] > rule[:2] - slack)).all(axis=1)], axis=0)


def _as_delimiter(rule: Floats, rules: Floats, em: float) -> Node | None:
    """A bar, or with short rules at its ends a bracket, a floor or a ceiling. A table's rules meet longer ones."""
    meeting = _meeting(rule, rules, em)
    left, top, right, bottom = bounds(meeting)
    serifs = meeting[meeting[:, 3] - meeting[:, 1] < _THICKEST * em]
    at_top, at_bottom = (bool((np.abs(serifs[:, side] - rule[side]) < _THICKEST * em).any()) for side in (1, 3))
    if right - left > _WIDEST_BRACKET * em or len(meeting) != 1 + at_top + at_bottom:
        return None
    text = _BY_SERIFS[at_top, at_bottom][int(rule[0] - left > right - rule[2])]
    return Node(text, KINDS[text], left, top, right, bottom, (top + bottom) / 2, em, [], centred=True, tall=True)


def _fits(fence: Fence, glyphs: Glyphs, em: float) -> bool:
    opening, closing = fence.opening, fence.closing
    if closing is None:
        return False
    held = glyphs[centres_inside(glyphs.ink, (opening.middle, opening.top, closing.middle, closing.bottom))]
    inside, braces = held.ink, [c for c in held[np.argsort(held.ink[:, 0])].text if c in "{}"]
    if braces[:1] == ["}"]:  # They are the bars of two sets.
        return False
    return bool(len(inside)) and max(inside[:, 0].min() - opening.right, closing.left - inside[:, 2].max()) < _SNUG * em
