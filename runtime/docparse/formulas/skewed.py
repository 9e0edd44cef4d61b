"""Word's skewed fractions, which have a raised numerator, a slash and a lowered denominator."""

from docparse.formulas.bars import ABOVE, BELOW, main_node
from docparse.formulas.nodes import SCRIPT_SIZE, Node, Sheet, combine
from docparse.formulas.writing import write_nodes

# In ems.
_WIDEST_SIDE, _WIDEST_GAP, _LEAST_STEP = 20.0, 0.3, 0.35


def read_skewed(slash: Node, sheet: Sheet) -> None:
    above, below = (_side(slash, direction, sheet) for direction in (ABOVE, BELOW))
    if not above or not below:
        return
    upper, lower = main_node(above), main_node(below)
    if lower.axis - upper.axis < _LEAST_STEP * slash.size or min(upper.size, lower.size) < SCRIPT_SIZE * slash.size:
        return
    parts = [*above, slash, *below]
    whole = combine(rf"\frac{{{write_nodes(above)}}}{{{write_nodes(below)}}}", parts, slash)
    whole.axis, whole.centred = (upper.axis + lower.axis) / 2, True
    sheet.replace(parts, whole)


def _side(slash: Node, direction: int, sheet: Sheet) -> list[Node]:
    """Outwards from the slash, up to a gap or to what stands on the line between the two sides."""
    em, middle = slash.size, (slash.top + slash.bottom) / 2
    left, right = sorted((slash.middle, slash.middle + direction * _WIDEST_SIDE * em))
    near = sheet.touching(left, slash.top, right, slash.bottom)
    side: list[Node] = []
    edge = direction * (slash.right if direction == BELOW else slash.left)
    for node in sorted(near, key=lambda node: min(direction * node.left, direction * node.right)):
        if node is slash or not left < node.middle < right or not slash.top < node.axis < slash.bottom + em / 2:
            continue
        start, stop = sorted((direction * node.left, direction * node.right))
        is_off_side = node.size > SCRIPT_SIZE * em and direction * (node.axis - middle) < _LEAST_STEP * em / 3
        if is_off_side and side and start < edge - _WIDEST_GAP * em / 2:
            return []  # The two halves of an upright fraction.
        if start - edge > _WIDEST_GAP * em or is_off_side:
            break
        side.append(node)
        edge = max(edge, stop)
    return side
