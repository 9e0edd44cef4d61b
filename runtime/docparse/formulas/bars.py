"""Structures that hang on a horizontal rule: fractions, roots, overlines and underlines."""

from collections.abc import Sequence
from itertools import pairwise

from docparse.formulas.fonts import ITALIC
from docparse.formulas.nodes import SCRIPT_SIZE, Node, Sheet, combine, drawn_between, extent
from docparse.formulas.writing import TYPED_PRIMES, gap, write_nodes
from docparse.model.document import Box
from docparse.model.math_symbols import UNKNOWN, Kind

_FARTHEST, _FARTHEST_IN_BARS = 14.0, 22.0
"""No numerator or denominator starts farther from its bar: in points, or in thicknesses of the bar if that is more."""
_OVERHANG, _OFF_CENTRE, _SLACK = 0.25, 0.22, 0.75
_FRACTION_GAP, _LINE_GAP, _SHORT_OVERLINE, _LINE_ABOVE = 0.85, 0.33, 0.42, 0.65
_FRACTION_PADDING, _LONGEST_BAR = 0.12, 44
_SMALLEST_RADICAL, _TALLEST_RADICAL = 5.0, 60.0
_MOST_BETWEEN = 2
_SIGNS = (Kind.OPERATOR, Kind.RELATION, Kind.OPEN, Kind.CLOSE)
_FOUNDER_ROOT = "槡"
"""The code of the hook that Founder's typesetter puts before a drawn radical sign."""
ABOVE, BELOW = -1, 1


def as_bar(left: float, top: float, right: float, bottom: float) -> Node:
    return Node("", Kind.COMPOUND, left, top, right, bottom, (top + bottom) / 2, 1.0, [])


def read_bar(bar: Node, sheet: Sheet, bars: Sheet) -> None:
    """`bars` holds this one and those that are still to be read."""
    whole = _root(bar, sheet)
    if whole is None:
        above, below = (side_of(bar, direction, sheet, bars) for direction in (ABOVE, BELOW))
        over, under = _line(bar, below, BELOW), _line(bar, above, ABOVE)
        is_underline = under and any(n.math for n in above) and not any(n.math and n.kind is Kind.LETTER for n in below)
        whole = under if is_underline and drawn_between(above, below) else over or under
        if not (whole and _are_two_lines(bar, above, below, sheet)):
            whole = _fraction(bar, above, below, sheet) or whole
    if whole:
        node, parts = whole
        sheet.replace(parts, node)
        bars.remove(bar)


def _are_two_lines(bar: Node, above: list[Node], below: list[Node], sheet: Sheet) -> bool:
    """Whatever sets math fonts draws a denominator straight after its numerator. MathType does not."""
    math, em = [node for node in above + below if node.math], _em(above + below)
    if above and min(distance(bar, node, ABOVE) for node in above) > _LINE_ABOVE * em and not _on_axis(bar, em, sheet):
        return True
    signs = [n for n in _on_axis(bar, em, sheet) if n.kind in _SIGNS and not n.math and abs(n.size / em - 1) < 0.1]
    if not math or (signs and all(node.kind is Kind.COMPOUND for node in math)):
        return False
    return len(drawn_between(above, below)) > _MOST_BETWEEN


def _on_axis(bar: Node, em: float, sheet: Sheet) -> list[Node]:
    beside = sheet.touching(bar.left - 0.9 * em, bar.top - 1, bar.right + 0.9 * em, bar.bottom + 1)
    return [node for node in beside if abs(node.axis - bar.axis) < 0.1 * em]


def add_drawn_radical(drawing: Box, sheet: Sheet, bars: Sheet) -> None:
    """Some editors stroke the radical sign, either up to a rule or in one path with its bar."""
    left, top, right, bottom = drawing
    if not _SMALLEST_RADICAL < bottom - top < _TALLEST_RADICAL or right - left > 10 * _TALLEST_RADICAL:
        return
    signs = (node for node in sheet.touching(*drawing) if node.kind is Kind.RADICAL)
    if any(abs(sign.bottom - bottom) < 1 and 0 <= sign.left - left < 0.5 * (bottom - top) for sign in signs):
        return  # MathType strokes the sign, and then fills it too.
    under = [
        node
        for node in sheet.touching(*drawing)
        if node.rows and left < node.middle < right and top < node.axis < bottom
    ]
    if under:
        inner_left, inner_top, inner_right, inner_bottom = extent(under)
        em = _em(under)
        snug = (
            max(abs(right - inner_right), min(inner_top, inner_bottom - 0.7 * em) - top, abs(bottom - inner_bottom))
            < 0.45 * em
        )
        if not snug or not 0.45 * em < inner_left - left < 1.2 * em:
            return
        bars.add(as_bar(inner_left - 0.1 * em, top, right, top + 0.5))
        right = inner_left - 0.1 * em
    elif right - left > bottom - top or not any(
        abs(bar.left - right) < 1 for bar in bars.touching(right - 1, top - 1, right + 1, top + 1)
    ):
        return
    sheet.add(Node("√", Kind.RADICAL, left, top, right, bottom, (top + bottom) / 2, min(bottom - top, _FARTHEST), []))


def distance(bar: Node, node: Node, direction: int) -> float:
    return node.top - bar.bottom if direction == BELOW else bar.top - node.bottom


def side_of(bar: Node, direction: int, sheet: Sheet, bars: Sheet) -> list[Node]:
    """The line of nodes, scripts and all, that lies next to a bar or a wide accent and between its ends."""
    reach = _FARTHEST if bar.rows else max(_FARTHEST, _FARTHEST_IN_BARS * (bar.bottom - bar.top))
    top, bottom = sorted((bar.axis, bar.axis + direction * reach))
    near = [node for node in _between(bar, top, bottom, sheet) if distance(bar, node, direction) > -0.1 * node.size]
    if not near:
        return []
    nearest = min(near, key=lambda node: distance(bar, node, direction))
    edge = nearest.top if direction == BELOW else nearest.bottom
    top, bottom = sorted((bar.axis, edge))
    if any(abs(other.axis - bar.axis) > 0.5 for other in bars.touching(bar.middle, top, bar.middle, bottom)):
        return []
    found, (top, bottom) = {nearest: None}, nearest.body
    while more := [
        node
        for node in _between(bar, top - nearest.size, bottom + nearest.size, sheet)
        if node not in found and (node.axis - bar.axis) * direction > 0 and _joins(node, top, bottom, nearest)
    ]:
        found |= dict.fromkeys(more)
        top, bottom = min(top, *(node.body[0] for node in more)), max(bottom, *(node.body[1] for node in more))
    return list(found)


def _joins(node: Node, top: float, bottom: float, nearest: Node) -> bool:
    overlap = min(node.body[1], bottom) - max(node.body[0], top)
    return overlap > 0.05 * min(node.size, nearest.size)


def _between(bar: Node, top: float, bottom: float, sheet: Sheet) -> list[Node]:
    return [
        node
        for node in sheet.touching(bar.left, top, bar.right, bottom)
        if bar.left < node.middle < bar.right and node is not bar
    ]


def _em(nodes: Sequence[Node]) -> float:
    return max([node.size for node in nodes if not node.centred] or [node.size for node in nodes])


def main_node(nodes: Sequence[Node]) -> Node:
    """The first that is no script."""
    em = _em(nodes)
    return min((node for node in nodes if node.centred or node.size > SCRIPT_SIZE * em), key=lambda node: node.left)


def _margins(bar: Node, nodes: Sequence[Node]) -> tuple[float, float]:
    """In ems, how far the bar runs on past the nodes, at its left and right."""
    left, _, right, _ = extent(nodes)
    return (left - bar.left) / _em(nodes), (bar.right - right) / _em(nodes)


def _fraction(bar: Node, above: list[Node], below: list[Node], sheet: Sheet) -> tuple[Node, list[Node]] | None:
    if not above or not below:
        return None
    margins = [_margins(bar, side) for side in (above, below)]
    if any(min(pair) < -_OVERHANG or abs(pair[0] - pair[1]) > 2 * _OFF_CENTRE for pair in margins):
        return None
    em = _em(above + below)
    gaps = [
        min(distance(bar, node, direction) for node in side) for side, direction in ((above, ABOVE), (below, BELOW))
    ]
    if bar.width > _LONGEST_BAR * em:  # The rule under a running head.
        return None
    if min(map(sum, margins)) > _SLACK or max(gaps) > _FRACTION_GAP * em * 1.3 or min(gaps) > _FRACTION_GAP * em:
        return None
    if _runs_on(bar, above, sheet) or _runs_on(bar, below, sheet):
        return None
    parts = [*above, *below, bar]
    node = combine(rf"\frac{{{write_nodes(above)}}}{{{write_nodes(below)}}}", parts, bar)
    node.size, node.centred, node.tall = em, True, False
    node.left, node.right = bar.left - _FRACTION_PADDING * em, bar.right + _FRACTION_PADDING * em
    return node, parts


def _runs_on(bar: Node, side: list[Node], sheet: Sheet) -> bool:
    """Whether these nodes are part of a longer line, as the text over an overline or under an underline is."""
    main = main_node(side)
    em, (left, top, right, bottom) = main.size, extent(side)
    if _on_axis(bar, em, sheet):
        return False
    level = (
        node
        for node in sheet.touching(left - 0.45 * em, top, right + 0.45 * em, bottom)
        if node not in side and abs(node.axis - main.axis) < 0.04 * em and abs(node.size - em) < 0.1
    )
    # The next fraction's numerator is level too, but it does not touch.
    return any(n.kind in (Kind.WORD, Kind.RELATION) or max(n.left - right, left - n.right) < 0.1 * em for n in level)


def _line(bar: Node, side: list[Node], direction: int) -> tuple[Node, list[Node]] | None:
    is_variable = len(side) == 1 and side[0].kind is Kind.LETTER and side[0].style == ITALIC
    short = _SHORT_OVERLINE if is_variable and direction == BELOW else _OVERHANG
    if not side or not all(-short < margin < _OVERHANG for margin in _margins(bar, side)):
        return None
    if min(distance(bar, node, direction) for node in side) > _LINE_GAP * _em(side):
        return None
    if not (is_variable or any(node.math for node in side)) and (direction == ABOVE or any(map(_is_text, side))):
        return None
    if any(gap(*pair) > 1 for pair in pairwise(sorted(side, key=lambda node: node.left))):  # Two cells of a table.
        return None
    if any(node.kind is Kind.RELATION and node.size == _em(side) for node in side):  # A table's border.
        return None
    command = r"\overline" if direction == BELOW else r"\underline"
    return combine(f"{command}{{{write_nodes(side)}}}", [*side, bar], main_node(side)), side


def _is_text(node: Node) -> bool:
    return len(node.text) > 3 or (node.kind is Kind.PROSE and node.text not in TYPED_PRIMES)


def radical_of(bar: Node, sheet: Sheet) -> Node | None:
    corner = sheet.touching(bar.left - 2, bar.top - 1, bar.left + 1, bar.bottom + 1.5)
    signs = (
        n
        for n in corner
        if (n.kind is Kind.RADICAL or (n.text == UNKNOWN and n.centred))
        and abs(n.top - bar.top) < 0.25 * n.size
        and n.left < bar.left
    )
    return next(signs, None)


def _root(bar: Node, sheet: Sheet) -> tuple[Node, list[Node]] | None:
    sign = radical_of(bar, sheet)
    if sign is None:
        return None
    inside = [
        n for n in _between(bar, bar.bottom, sign.bottom, sheet) if bar.axis < n.axis < sign.bottom and n is not sign
    ]
    if not inside:
        return None
    degree = _degree(sign, sheet, _em(inside))
    index = f"[{{{write_nodes(degree)}}}]" if len(degree) > 1 else f"[{write_nodes(degree)}]" if degree else ""
    marks = [n for n in sheet.touching(sign.left - 1, sign.top, sign.right, sign.bottom) if n.text == _FOUNDER_ROOT]
    parts = [sign, *marks, *degree, *inside, bar]
    node = combine(rf"\sqrt{index}{{{write_nodes(inside)}}}", parts, main_node(inside))
    node.tall = False
    return node, parts


def _degree(sign: Node, sheet: Sheet, em: float) -> list[Node]:
    """Small type in the crook of a radical sign, and whatever leads up to it."""
    middle = sign.top + 0.6 * (sign.bottom - sign.top)
    small = [
        node
        for node in sheet.touching(sign.left - 2 * em, sign.top, sign.right, middle)
        if node.size < SCRIPT_SIZE * sign.size and sign.top - 0.2 * em < node.axis < middle and node.middle < sign.right
    ]
    degree: list[Node] = []
    for node in sorted(small, key=lambda node: -node.right):
        if degree and (degree[-1].left - node.right > 0.1 * em or abs(node.axis - degree[0].axis) > 0.05 * em):
            break
        if degree or node.right > sign.left + 0.25 * em:
            degree.append(node)
    return degree
