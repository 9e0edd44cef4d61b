"""Nodes into lines: a sweep from left to right that makes each node the next on a line, or a script of the last."""

import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from docparse.formulas.nodes import AXIS, SCRIPT_SIZE, Node, bands, drawn_between, with_scripts
from docparse.model.math_symbols import Kind

_SAME_AXIS, _SHIFTED_AXIS, _SHIFTED_FRACTION = 0.13, 0.2, 0.3
SMALLEST_BODY, _IDEOGRAPH_SCRIPT, _SMALL_CAPITAL = 7.5, 0.81, 0.62
_WIDEST_GAP, _SCRIPT_GAP, _PRESCRIPT_GAP, _HIGH_SCRIPT, _GRAZING = 0.75, 0.3, 0.15, 0.45, 0.1


class MathLine(Struct, eq=False):
    nodes: list[Node]
    axis: float
    size: float
    right: float
    tail: tuple[float, float]
    """The top and bottom of the last node with its scripts."""

    @property
    def left(self) -> float:
        return self.nodes[0].left

    @property
    def top(self) -> float:
        return min(node.body[0] for node in with_scripts(self.nodes))

    @property
    def bottom(self) -> float:
        return max(node.body[1] for node in with_scripts(self.nodes))

    def is_level_with(self, other: "MathLine") -> bool:
        return abs(self.axis - other.axis) < 0.22 * min(self.size, other.size)

    def extend(self, other: "MathLine") -> None:
        self.nodes = sorted(self.nodes + other.nodes, key=lambda node: node.left)
        self.right, self.size = max(self.right, other.right), max(self.size, other.size)


def find_pieces(nodes: Iterable[Node]) -> list[MathLine]:
    """Lines, cut at every gap wide enough to be a gutter. They hold copies, so the nodes can be swept again."""
    pieces: dict[MathLine, None] = {}
    nearby: defaultdict[int, dict[MathLine, None]] = defaultdict(dict)
    for original in sorted(nodes, key=lambda node: node.left):
        node = original.bare()
        band = nearby[bands(node.axis, node.axis).start]
        for ended in [line for line in band if node.left - line.right > _WIDEST_GAP * max(line.size, node.size)]:
            del band[ended]
        line = _place(node, [line for line in band if line.nodes])
        pieces[line] = None
        for number in bands(line.tail[0] - node.size, line.tail[1] + node.size):
            nearby[number][line] = None
    return [piece for piece in pieces if piece.nodes]


def find_lines(nodes: Iterable[Node]) -> list[MathLine]:
    """Whole lines, top to bottom, of nodes that stand in one column."""
    lines: list[MathLine] = []
    for piece in sorted(find_pieces(nodes), key=lambda piece: piece.axis):
        if lines and lines[-1].is_level_with(piece):
            lines[-1].extend(piece)
        else:
            lines.append(piece)
    return lines


def _place(node: Node, lines: list[MathLine]) -> MathLine:
    line = next((line for line in lines if _continues(line, node)), None)
    if line is None and (owners := [line for line in lines if _is_script(line, node)]):
        line = min(owners, key=lambda line: abs(line.axis - node.axis))
        line.nodes[-1].scripts.append(node)
        line.right = max(line.right, node.right)
        line.tail = min(line.tail[0], node.body[0]), max(line.tail[1], node.body[1])
        return line
    before = [other for other in lines if other is not line and _is_prescript(other, node)]
    line = line or MathLine([], node.axis, node.size, -math.inf, node.body)
    if before:
        scripts = [part.bare() for other in before for part in with_scripts(other.nodes)]
        left = min(script.left for script in scripts)
        line.nodes.append(
            replace(node, text="{}", kind=Kind.COMPOUND, left=left, right=left, rows=[], math=False, scripts=scripts)
        )
        for other in before:
            other.nodes = []
    line.nodes.append(node)
    line.right, line.tail = max(line.right, node.right), node.body
    # Founder's commas stand higher than its letters.
    if not node.centred and not (node.kind is Kind.PUNCTUATION and node.size == line.size):
        line.axis, line.size = node.axis, node.size
    else:
        line.size = max(line.size, node.size)
    return line


def _continues(line: MathLine, node: Node) -> bool:
    smaller, em = (line.size, node.size) if line.size < node.size else (node.size, line.size)
    shift, centred = abs(node.axis - line.axis), node.centred or line.nodes[-1].centred
    if node.centred and line.nodes[-1].kind in (Kind.OPERATOR, Kind.RELATION) and smaller > SCRIPT_SIZE * em:
        return shift < 0.4 * em  # A sign takes no script of its own size.
    if shift > _SAME_AXIS * em:
        # Chinese typesetters shift Latin and Greek fonts off the baseline of the ideographs, and Word's fields more so.
        is_fraction = any(each.centred and each.text.startswith(r"\frac") for each in (node, line.nodes[-1]))
        return shift <= (_SHIFTED_FRACTION if is_fraction else _SHIFTED_AXIS) * em and smaller > max(
            SMALLEST_BODY, 0.95 * em
        )
    if centred or node.size > SCRIPT_SIZE * line.size or line.nodes[-1].kind is Kind.OPEN:
        return True
    # Small type on the line's own baseline is no script, but a subscript's superscript can fall there by chance.
    drop = abs(node.axis + AXIS * node.size - line.axis - AXIS * line.size) / em
    on_baseline = drop < (0.015 if node.size < 0.75 * em else 0.04)  # Word lowers a subscript by only 0.035 em.
    on_baseline &= node.size > _SMALL_CAPITAL * em or line.nodes[-1].kind is not Kind.LETTER
    return (on_baseline and not line.nodes[-1].scripts) or node.left - line.right > 0.2 * em


def _is_script(line: MathLine, node: Node) -> bool:
    base, (top, bottom) = line.nodes[-1], node.body
    gap = (node.left - line.right) / line.size
    if gap > _SCRIPT_GAP + 0.15 * (base.kind is Kind.LARGE) or node.left < base.left + 0.25 * base.width:
        return False
    is_larger = bool(base.scripts) and node.size > 1.2 * base.scripts[0].size and not base.scripts[0].centred
    # Word often lifts a formula above the smaller text that follows it.
    is_text_size = node.size > max(_IDEOGRAPH_SCRIPT * line.size, SMALLEST_BODY) and not node.centred
    if (
        (base.kind is Kind.PUNCTUATION and (node.kind is Kind.COMPOUND or is_text_size))
        or (is_larger and (node.kind in (Kind.PROSE, Kind.WORD) or is_text_size))
        or (is_text_size and node.kind is Kind.PUNCTUATION and not base.scripts)
    ):
        return False
    clear = max(top - line.tail[1], line.tail[0] - bottom) / line.size
    if clear > _HIGH_SCRIPT or (clear > _GRAZING and not _is_next(base, node)):
        return False
    if node.kind is Kind.PROSE:
        return node.size < _IDEOGRAPH_SCRIPT * line.size
    if node.size < SCRIPT_SIZE * line.size or (base.centred and node.size < 1.01 * line.size and gap < 0.15):
        return True
    # Scripts stop shrinking at the second level, and some fonts have large operators in one size only.
    follows = node.left > base.right - 0.15 * line.size and node.size < 1.5 * line.size
    return (
        follows
        and gap < 0.15
        and (node.size < min(1.01 * line.size, SMALLEST_BODY) or node.centred)
        and abs(node.axis - line.axis) < 0.6 * line.size
    )


def _is_next(base: Node, node: Node) -> bool:
    """A script that holds a fraction is lifted clear of its base, but is still the next thing drawn."""
    follows = node.left > base.right - 0.1 * base.size and node.size < SCRIPT_SIZE * base.size
    return follows and not drawn_between([base], [node])


def _is_prescript(line: MathLine, node: Node) -> bool:
    if (
        line.size >= SCRIPT_SIZE * node.size
        or node.centred
        or any(n.centred or n.kind is Kind.PROSE for n in line.nodes)
    ):
        return False
    top, bottom = node.body
    touches = -0.1 < (node.left - line.right) / node.size < _PRESCRIPT_GAP
    return touches and line.tail[0] < bottom and line.tail[1] > top and len(line.nodes) < 6
