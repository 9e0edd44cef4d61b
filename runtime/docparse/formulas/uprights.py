"""The bars of absolute values, norms and determinants, which MathType draws as lines."""

from collections.abc import Iterator

import numpy as np

from docparse.formulas.fences import Fence, read_fence
from docparse.formulas.nodes import Node, Sheet
from docparse.model.geometry import Floats, bounds, centres_inside
from docparse.model.math_symbols import Kind

# All in ems.
_THICKEST, _SHORTEST, _TALLEST = 0.1, 0.9, 8.0
_SNUG, _LEVEL, _DOUBLED, _TOUCHING = 0.45, 0.05, 0.3, 0.02
_MOST_UPRIGHTS = 200


def drawn_fences(rules: Floats, ink: Floats, em: float) -> Iterator[Fence]:
    """Pairs of equal upright rules that fit closely around some of this ink. A table's rules touch other rules."""
    width, height = (rules[:, 2:] - rules[:, :2]).T / em
    is_upright = (width < _THICKEST) & (height > _SHORTEST) & (height < _TALLEST)
    if np.count_nonzero(is_upright) < 2:
        return
    uprights = rules[is_upright & centres_inside(rules, bounds(ink), em)]
    if not 2 <= len(uprights) <= _MOST_UPRIGHTS:
        return
    free = [rule for rule in uprights[np.argsort(uprights[:, 0])] if stands_free(rule, rules, em)]
    taken: set[int] = set()
    for index, opening in enumerate(free):
        level = [n for n, rule in enumerate(free) if np.abs(rule - opening)[1::2].max() < _LEVEL * em]
        after = next((n for n in level if n > index), None)
        if index in taken or after is None or not _fits(opening, closing := free[after], ink, em):
            continue
        reach = _DOUBLED * em
        outer = [n for n in level if n not in taken and opening[0] - reach < free[n][0] < closing[0] + reach]
        is_doubled = len(outer) == 4
        taken.update(outer if is_doubled else (index, after))
        if is_doubled:
            opening, closing = (np.append(free[a][:2], free[b][2:]) for a, b in (outer[:2], outer[2:]))
        yield Fence(*(_as_node("‖" if is_doubled else "|", rule, em) for rule in (opening, closing)))


def read_drawn_fence(fence: Fence, sheet: Sheet) -> None:
    """Its ends have no glyphs, so no other structure may find them on the sheet."""
    ends = [end for end in (fence.opening, fence.closing) if end]
    for end in ends:
        sheet.add(end)
    read_fence(fence, sheet)
    for end in ends:
        sheet.remove(end)


def stands_free(rule: Floats, rules: Floats, em: float) -> bool:
    slack = _TOUCHING * em
    meets = (rules[:, :2] < rule[2:] + slack) & (rules[:, 2:] > rule[:2] - slack)
    return bool(np.count_nonzero(meets.all(axis=1)) == 1)


def _fits(opening: Floats, closing: Floats, ink: Floats, em: float) -> bool:
    inside = ink[centres_inside(ink, (opening[2], opening[1], closing[0], closing[3]))]
    return bool(len(inside)) and max(inside[:, 0].min() - opening[2], closing[0] - inside[:, 2].max()) < _SNUG * em


def _as_node(text: str, rule: Floats, em: float) -> Node:
    left, top, right, bottom = rule.tolist()
    return Node(text, Kind.BAR, left, top, right, bottom, (top + bottom) / 2, em, [], centred=True, tall=True)
