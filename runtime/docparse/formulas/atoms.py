"""From glyphs to nodes: letters joined into words, and symbols that were drawn in parts made whole."""

import numpy as np
from msgspec.structs import replace

from docparse.formulas.delimiters import build_delimiters
from docparse.formulas.fonts import IDENTITY_FLAGS, Identity, identify, math_family
from docparse.formulas.full_width import is_full_width, is_narrow_bracket, level_signs, place_by_ink
from docparse.formulas.nodes import AXIS, Node, combine
from docparse.formulas.words import FLAT, overhangs, word_starts
from docparse.model.geometry import Floats, Indexes, Mask, run_bounds
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.math_symbols import HOOK, KINDS, LATEX, MAPS, NOT, STRIKE, Kind

_SCALED = 1.25
_OVERLAPPED = {
    "−→": "⟶", "−⟶": "⟶", "←−": "⟵", "⟵−": "⟵", "←→": "⟷", "⟵→": "⟷", "=⇒": "⟹", "⇐=": "⟸", "⇐⇒": "⟺", "−−": "−",
    MAPS + "→": "↦", MAPS + "−": "↦", "↦→": "⟼", HOOK + "→": "↪", "|=": "⊨", "∼=": "≅", ".=": "≐", "▷◁": "⋈",
    "↽−": "↽", "−⇀": "⇀", "↽⇀": "⇌", "⇀↽": "⇌", "∈/": "∉", "/∈": "∉", "=/": "≠", "/=": "≠", "∫∫": "∬", "∬∫": "∭",
    "¯h": "ℏ", "ℏh": "ℏ", "¯¯": "¯", "¯\u20d7": "\u20d7",
}  # fmt: skip
_SELECTORS = "\ufe00\ufe01\ufe0e"
_NEGATED = {"=": "≠", "∈": "∉", "≡": "≢", "⊂": "⊄", "≈": "≉", "|": "∤", "∼": "≁", "≤": "≰", "≥": "≱", "⊆": "⊈"}


def identify_all(glyphs: Glyphs, rows: Indexes) -> tuple[list[Identity], Indexes]:
    """The distinct identities among these glyphs, and which one each has."""
    flags = (glyphs.flags[rows] & IDENTITY_FLAGS).astype(np.int64)
    keys, which = np.unique(
        glyphs.font[rows].astype(np.int64) << 40 | flags << 24 | glyphs.code[rows], return_inverse=True
    )
    return [identify(glyphs.fonts[key >> 40].name, key & 0xFFFFFF, key >> 24 & 0xFFFF) for key in keys.tolist()], which


def with_true_characters(glyphs: Glyphs) -> Glyphs:
    """For the text outside formulas, where only the font shows that a k is ‖, or that 6= is ≠."""
    is_coded = np.array([bool((family := math_family(font.name)) and family.encoding) for font in glyphs.fonts], bool)
    if not is_coded.any():
        return glyphs
    rows = np.flatnonzero(is_coded[glyphs.font])
    identities, which = identify_all(glyphs, rows)
    true = np.array([ord(each.text) * each.was_miscoded for each in identities], np.uint32)[which]
    rows, code = rows[true > 0], glyphs.code.copy()
    code[rows] = true[true > 0]
    # TeX draws the stroke before the relation, and Unicode puts it after.
    strokes = rows[(code[rows] == ord(NOT)) & (rows + 1 < len(code))]
    code[strokes], code[strokes + 1] = code[strokes + 1], ord(NOT)
    return replace(glyphs, code=code).unflagged(rows, Flag.UNMAPPED)


def read_atoms(glyphs: Glyphs, rows: Indexes) -> list[Node]:
    """`rows` are of upright glyphs, in drawing order."""
    identities, which = identify_all(glyphs, rows)
    own = glyphs[rows]
    box, ink = own.box, own.ink
    is_wide, stretches = is_full_width(own), np.array([each.stretches for each in identities])[which]
    size = _unscaled(own.size, stretches | (is_wide & is_narrow_bracket(own)) if is_wide.any() else stretches)
    text, numbers = "".join([identities[index].text for index in which.tolist()]), rows.tolist()
    starts = word_starts(own, identities, which, text)
    stops = np.append(starts[1:], len(rows))
    spans = run_bounds(np.column_stack([box[:, 0], ink[:, 1], np.maximum(box[:, 2], ink[:, 2]), ink[:, 3]]), starts)
    spans[:, 2] -= (overhangs(identities, which) * size)[stops - 1] * (stops - starts > 1)
    axes = own.baseline - AXIS * size
    columns = (spans, starts, stops, which[starts], size[starts], axes[starts], ink[starts], is_wide[starts])

    nodes: list[Node] = []
    last_drawn = None
    for span, start, stop, index, em, axis, drawn, wide in zip(*(column.tolist() for column in columns), strict=True):
        identity, (left, top, right, bottom) = identities[index], span
        kind = Kind.WORD if stop - start > 1 else identity.kind
        node = Node(text[start:stop], kind, left, top, right, bottom, axis, em, numbers[start:stop])
        node.style, node.math, node.hangs = identity.style, identity.math, identity.hangs
        if kind is not Kind.WORD:
            _correct_by_ink(node, identity, drawn)
        if wide:
            place_by_ink(node, drawn)
        if drawn == last_drawn and node.text in _SELECTORS:  # One glyph, two characters.
            nodes[-1].rows, nodes[-1].right = nodes[-1].rows + node.rows, node.right
        elif not (nodes and _fuse(nodes, node)):
            nodes.append(node)
        last_drawn = drawn
    if is_wide.any():
        level_signs(nodes, set(rows[is_wide].tolist()))
    return build_delimiters(nodes)


def _correct_by_ink(node: Node, identity: Identity, ink: list[float]) -> None:
    height = (node.bottom - node.top) / node.size
    if node.kind is Kind.LETTER and height <= FLAT:  # The font lies: no letter is so flat.
        node.text, node.kind = ("¯", Kind.ACCENT) if node.axis - node.top > 0.2 * node.size else ("−", Kind.OPERATOR)
        node.left, node.right = (ink[0], ink[2]) if node.kind is Kind.ACCENT else (node.left, node.right)
    elif node.text == ":" and height < 0.2:  # TeX's full stop, by its raw code.
        node.text = "."
    elif node.text == "." and node.width > 0.7 * node.size:  # A full-width stop holds the space after it.
        node.right = ink[2]
    elif node.kind is Kind.ACCENT or node.text in (NOT, MAPS):
        node.left, node.right = ink[0], ink[2]
    elif node.text in ("φ", "ϕ"):  # Fonts disagree on which code is which; the straight one is the taller.
        node.text = "ϕ" if node.axis - node.top > 0.35 * node.size else "φ"
    elif node.kind in (Kind.LARGE, Kind.RADICAL) or (
        identity.hangs and node.kind is not Kind.RELATION and node.text != "∞"
    ):
        node.centre()


def _unscaled(size: Floats, stretches: Mask) -> Floats:
    """MathType makes a bracket tall, or an operator large, by scaling the ordinary one."""
    if stretches.all() or not stretches.any():
        return size
    em = np.quantile(size[~stretches], 0.75, method="higher")
    return np.where(stretches & (size > _SCALED * em), em, size)


def _fuse(nodes: list[Node], node: Node) -> bool:
    """Merge `node` into the end of `nodes` if together they draw one symbol."""
    last, em = nodes[-1], node.size
    if node.text == last.text == STRIKE and abs(node.left - last.right) < em and abs(node.bottom - last.top) < em / 2:
        nodes[-1] = combine(STRIKE, [last, node], last, Kind.ACCENT)
        return True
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
        nodes[-1].centre()
    return True


def _level(first: Node, second: Node) -> bool:
    return abs(first.axis - second.axis) < 0.1 * first.size


def _lowest(first: Node, second: Node) -> Node:
    return max(first, second, key=lambda node: node.axis)


def _dots(first: Node, second: Node, third: Node) -> str:
    """Three evenly spaced dots: horizontal, vertical or diagonal."""
    if not first.text == second.text == third.text:
        return ""
    across, down = (second.left - first.left) / third.size, (second.top - first.top) / third.size
    uneven = abs(third.left - 2 * second.left + first.left) + abs(third.top - 2 * second.top + first.top)
    if uneven > 0.15 * third.size or not -0.05 < across < 0.7 or not -0.05 < down < 0.55:
        return ""
    if down < 0.05:
        return "…" if third.text == "." else "⋯"
    return "⋮" if across < 0.05 else "⋱"
