"""Delimiters that are taller than their type, in one glyph or built from pieces."""

from itertools import takewhile

from docparse.formulas.nodes import AXIS, Node, combine
from docparse.model.math_symbols import KINDS, PIECES, Kind

_TALL, _LARGEST_HOLE = 1.13, 8.0
_FENCES = (Kind.OPEN, Kind.CLOSE, Kind.BAR)
_CORNERS = {"⎡": "⌈", "⎣": "⌊", "⎤": "⌉", "⎦": "⌋"}
_TOPS, _BOTTOMS = "⎛⎞⎡⎤⎧⎫", "⎝⎠⎣⎦⎩⎭"
_MOST_ENCLOSED = 500


def build_delimiters(nodes: list[Node]) -> list[Node]:
    _raise_bottom_pieces(nodes)
    result = [node for node in nodes if node.kind not in (Kind.PIECE, Kind.BAR)]
    for stack in _stacks([node for node in nodes if node.kind in (Kind.PIECE, Kind.BAR)]):
        result.append(stack[0] if len(stack) == 1 and stack[0].kind is Kind.BAR else _built(stack))
    for node in result:
        if (node.kind in _FENCES or node.text == "/") and node.bottom - node.top > _TALL * node.size:
            node.centre()
            node.tall, node.math = node.text != "/", True
    return result


def _raise_bottom_pieces(nodes: list[Node]) -> None:
    """Some producers give text to a built delimiter's lowest piece alone. What follows it shows how high it goes."""
    for index, node in enumerate(nodes):
        if node.kind is not Kind.OPEN or not _is_bottom_piece(node):
            continue
        inside = _enclosed(node, nodes[index + 1 : index + _MOST_ENCLOSED])
        closing = next((n for n in inside if n.kind is Kind.CLOSE and abs(n.bottom - node.bottom) < 0.1), None)
        inside = inside[: inside.index(closing)] if closing else inside
        top = min(other.body[0] for other in [node, *inside])
        margin = node.bottom - max((other.body[1] for other in inside), default=node.bottom)
        for end in filter(None, (node, closing)):
            end.top = top - margin - AXIS * end.size / 2


def _enclosed(opening: Node, following: list[Node]) -> list[Node]:
    return list(takewhile(lambda node: node.left > opening.left and node.top < opening.bottom, following))


def _is_bottom_piece(node: Node) -> bool:
    """A whole bracket reaches below its baseline."""
    return node.math and not node.centred and abs(node.bottom - node.axis - AXIS * node.size) < 0.02 * node.size


def _stacks(pieces: list[Node]) -> list[list[Node]]:
    columns: list[list[Node]] = []
    for piece in sorted(pieces, key=lambda node: node.left):
        if not columns or piece.left - columns[-1][0].left > 0.1 * piece.size:
            columns.append([])
        columns[-1].append(piece)
    stacks: list[list[Node]] = []
    for column in columns:
        last = None
        for piece in sorted(column, key=lambda node: node.top):
            # PDFium drops some repeated pieces as duplicates, so an unfinished delimiter may have a hole.
            is_unfinished = bool(stacks) and stacks[-1][0].text in _TOPS and piece.text not in _TOPS
            slack = (_LARGEST_HOLE if is_unfinished and piece.kind is Kind.PIECE else 0.04) * piece.size
            if last and last.kind is piece.kind is Kind.BAR and last.rows[0] - piece.rows[0] == 1:
                slack = _LARGEST_HOLE * piece.size  # KaTeX types the two ends of a bar, from below, and draws the rest.
            if not last or piece.top > last.bottom + slack or last.text in _BOTTOMS:
                stacks.append([])
            stacks[-1].append(last := piece)
    return stacks


def _built(pieces: list[Node]) -> Node:
    shaped = [piece.text for piece in pieces if PIECES.get(piece.text, "|") != "|"]
    text = PIECES[shaped[0]] if shaped else "‖" if pieces[0].text == "‖" else "|"
    if len(shaped) == 1:
        text = _CORNERS.get(shaped[0], text)
    whole = combine(text, pieces, pieces[0], KINDS[text])
    whole.centre()
    return whole
