"""From glyphs to nodes: letters joined into words, and symbols that were drawn in parts made whole."""

import numpy as np

from docparse.formulas.fonts import IDENTITY_FLAGS, UPRIGHT, Identity, identify
from docparse.formulas.nodes import AXIS, Node, combine
from docparse.formulas.symbols import HOOK, KINDS, LATEX, MAPS, NOT, PIECES, Kind
from docparse.geometry import Indexes, run_bounds
from docparse.glyphs import Glyphs
from docparse.text.runs import starts_of

_LETTER_GAP, _TALL = 0.1, 1.13
_SHORTEST_STYLED_WORD = 4
"""Fewer italic or bold letters than this may be a product of variables, each with its own accent."""
_FENCES = (Kind.OPEN, Kind.CLOSE, Kind.BAR)
_OVERLAPPED = {
    "−→": "⟶", "−⟶": "⟶", "←−": "⟵", "⟵−": "⟵", "←→": "⟷", "⟵→": "⟷", "=⇒": "⟹", "⇐=": "⟸", "⇐⇒": "⟺", "−−": "−",
    MAPS + "→": "↦", MAPS + "−": "↦", "↦→": "⟼", HOOK + "→": "↪", "|=": "⊨", "∼=": "≅", ".=": "≐", "▷◁": "⋈",
    "↽−": "↽", "−⇀": "⇀", "↽⇀": "⇌", "⇀↽": "⇌", "∈/": "∉", "/∈": "∉", "=/": "≠", "/=": "≠", "∫∫": "∬", "∬∫": "∭",
    "¯h": "ℏ",
}  # fmt: skip
_NEGATED = {"=": "≠", "∈": "∉", "≡": "≢", "⊂": "⊄", "≈": "≉", "|": "∤", "∼": "≁", "≤": "≰", "≥": "≱", "⊆": "⊈"}
_CORNERS = {"⎡": "⌈", "⎣": "⌊", "⎤": "⌉", "⎦": "⌋"}


def identify_all(glyphs: Glyphs, rows: Indexes) -> tuple[list[Identity], Indexes]:
    """The distinct identities among these glyphs, and which one each has."""
    flags = (glyphs.flags[rows] & IDENTITY_FLAGS).astype(np.int64)
    keys, which = np.unique(
        glyphs.font[rows].astype(np.int64) << 40 | flags << 24 | glyphs.code[rows], return_inverse=True
    )
    return [identify(glyphs.fonts[key >> 40].name, key & 0xFFFFFF, key >> 24 & 0xFFFF) for key in keys.tolist()], which


def read_atoms(glyphs: Glyphs, rows: Indexes) -> list[Node]:
    """`rows` are of upright glyphs, in drawing order."""
    identities, which = identify_all(glyphs, rows)
    box, ink, size, baseline = glyphs.box[rows], glyphs.ink[rows], glyphs.size[rows], glyphs.baseline[rows]
    starts = _word_starts(glyphs, rows, identities, which)
    spans = run_bounds(np.column_stack([box[:, 0], ink[:, 1], box[:, 2], ink[:, 3]]), starts).tolist()
    text, all_rows = "".join([identities[index].text for index in which.tolist()]), rows.tolist()
    nodes: list[Node] = []
    last_drawn = None
    columns = (starts, np.append(starts[1:], len(rows)), which[starts], size[starts], baseline[starts], ink[starts])
    for span, start, stop, index, em, base, drawn in zip(spans, *(column.tolist() for column in columns), strict=True):
        identity = identities[index]
        kind = Kind.WORD if stop - start > 1 else identity.kind
        node = Node(
            text[start:stop], kind, *span, base - AXIS * em, em, all_rows[start:stop], identity.style, identity.math
        )
        if kind is Kind.ACCENT or node.text in (NOT, MAPS):
            node.left, node.right = drawn[0], drawn[2]
        elif kind in (Kind.LARGE, Kind.RADICAL) or (identity.hangs and kind is not Kind.RELATION and node.text != "∞"):
            _centre(node)
        if drawn == last_drawn and kind is Kind.LETTER and node.text == nodes[-1].text and node.math:
            # Word maps each letter of Cambria Math to two characters.
            nodes[-1].rows, nodes[-1].right = nodes[-1].rows + node.rows, node.right
        elif not (nodes and _fuse(nodes, node)):
            nodes.append(node)
        last_drawn = drawn
    return _with_delimiters_built(nodes)


def _word_starts(glyphs: Glyphs, rows: Indexes, identities: list[Identity], which: Indexes) -> Indexes:
    letter = np.array([each.kind is Kind.LETTER and not each.math for each in identities])[which]
    upright = np.array([each.style in (UPRIGHT, "mathsf", "mathtt") for each in identities])[which]
    box, size, font = glyphs.box[rows], glyphs.size[rows], glyphs.font[rows]
    gap = (box[1:, 0] - box[:-1, 2]) / size[1:]
    level = (np.abs(box[1:, 3] - box[:-1, 3]) < 0.03 * size[1:]) & (np.abs(size[1:] - size[:-1]) < 0.03 * size[1:])
    alike = (font[1:] == font[:-1]) | (upright[1:] & upright[:-1])  # Ligatures may come from a font of their own.
    joined = letter[1:] & letter[:-1] & alike & level & (gap < _LETTER_GAP) & (gap > -0.4)
    counts = np.diff(starts_of(~joined), append=len(rows))
    joined &= (np.repeat(counts, counts)[1:] >= _SHORTEST_STYLED_WORD) | upright[1:]
    return starts_of(~joined)


def _centre(node: Node) -> None:
    node.axis, node.centred = (node.top + node.bottom) / 2, True


def _fuse(nodes: list[Node], node: Node) -> bool:
    """Merge `node` into the end of `nodes` if together they draw one symbol."""
    last, em = nodes[-1], node.size
    if node.text in ".⋅" and len(nodes) > 1 and (dots := _dots(nodes[-2], last, node)):
        nodes[-2:] = [
            combine(dots, [*nodes[-2:], node], node if dots != "⋮" else _lowest(nodes[-2], node), Kind.SYMBOL)
        ]
        nodes[-1].math = node.math or dots != "…"
        return True
    overlaps = node.left < last.right - 0.06 * em or (last.text in (MAPS, NOT) and node.left < last.right + 0.2 * em)
    if not overlaps or node.right < last.left or abs(node.axis - last.axis) > 0.6 * em:
        return False
    like = last if node.text == NOT else node
    if NOT in (last.text, node.text):
        other = like.text
        nodes[-1] = combine(_NEGATED.get(other) or rf"\not{LATEX.get(other, '=')}", [last, node], like, Kind.RELATION)
        return True
    whole = _OVERLAPPED.get(last.text + node.text)
    if whole is None or (whole == "ℏ" and last.top < node.top) or (whole not in "≅≐⇌ℏ" and not _level(last, node)):
        return False
    nodes[-1] = combine(whole, [last, node], like, KINDS[whole])
    if whole == "⇌":
        _centre(nodes[-1])
    return True


def _level(first: Node, second: Node) -> bool:
    return abs(first.axis - second.axis) < 0.1 * first.size


def _lowest(first: Node, second: Node) -> Node:
    return max(first, second, key=lambda node: node.axis)


def _dots(first: Node, second: Node, third: Node) -> str:
    """Three evenly spaced dots: level, plumb or diagonal."""
    if not first.text == second.text == third.text:
        return ""
    across, down = (second.left - first.left) / third.size, (second.top - first.top) / third.size
    uneven = abs(third.left - 2 * second.left + first.left) + abs(third.top - 2 * second.top + first.top)
    if uneven > 0.15 * third.size or not -0.05 < across < 0.7 or not -0.05 < down < 0.55:
        return ""
    if down < 0.05:
        return "…" if third.text == "." else "⋯"
    return "⋮" if across < 0.05 else "⋱"


def _with_delimiters_built(nodes: list[Node]) -> list[Node]:
    """Stack pieces into delimiters, and mark those that are taller than their type."""
    result = [node for node in nodes if node.kind not in (Kind.PIECE, Kind.BAR)]
    columns: list[list[Node]] = []
    for piece in sorted((node for node in nodes if node.kind in (Kind.PIECE, Kind.BAR)), key=lambda node: node.left):
        if not columns or piece.left - columns[-1][0].left > 0.1 * piece.size:
            columns.append([])
        columns[-1].append(piece)
    for column in columns:
        stacks: list[list[Node]] = []
        for piece in sorted(column, key=lambda node: node.top):
            if not stacks or piece.top > stacks[-1][-1].bottom + 0.04 * piece.size or stacks[-1][-1].text in "⎝⎠⎣⎦⎩⎭":
                stacks.append([])
            stacks[-1].append(piece)
        result += [stack[0] if len(stack) == 1 and stack[0].kind is Kind.BAR else _built(stack) for stack in stacks]
    for node in result:
        if node.kind in _FENCES and node.bottom - node.top > _TALL * node.size:
            _centre(node)
            node.tall = node.math = True
    return result


def _built(pieces: list[Node]) -> Node:
    shaped = [piece.text for piece in pieces if PIECES.get(piece.text, "|") != "|"]
    text = PIECES[shaped[0]] if shaped else "‖" if pieces[0].text == "‖" else "|"
    if len(shaped) == 1:
        text = _CORNERS.get(shaped[0], text)
    whole = combine(text, pieces, pieces[0], KINDS[text])
    _centre(whole)
    return whole
