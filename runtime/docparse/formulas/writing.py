"""Lines of nodes, written as LaTeX."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from msgspec.structs import replace

from docparse.formulas.fonts import BOLD, ITALIC, UPRIGHT
from docparse.formulas.lines import SMALLEST_BODY, MathLine, find_lines
from docparse.formulas.nodes import Node
from docparse.model.math_symbols import FUNCTIONS, GREEK, KINDS, LATEX, UNKNOWN, Kind, escape_text

_SPACE, _QUAD, _TIGHT_COLUMN_GAP, _OWN_SCRIPT = 0.21, 0.85, 0.19, 0.18
_SELF_SPACING = (Kind.OPERATOR, Kind.RELATION, Kind.LARGE)
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")
_RAISED = {"′": "′", "'": "′", "’": "′", "ʹ": "′", '"': "′′", "″": "′′", "‴": "′′′", "°": "∘"} | dict(
    zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+−n", strict=True)
)
TYPED_PRIMES = "'’ʹ"
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True))
_LOOK_ALIKES = str.maketrans("ΑΒΕΖΗΙΚΜΝΟΡΤΧο–‐，；：（）", "ABEZHIKMNOPTXo−−,;:()")
_TYPED_OPERATORS = {"Σ": r"\sum", "Π": r"\prod"}
_DELIMITER_SIZES = ((2.7, r"\Bigg"), (2.1, r"\bigg"), (1.5, r"\Big"), (0, r"\big"))


def join(parts: Iterable[str]) -> str:
    """With a space only where a command's name would run on."""
    result: list[str] = []
    for part in filter(None, parts):
        result.append(" " + part if result and part[0].isalpha() and _ENDS_IN_COMMAND.search(result[-1]) else part)
    return "".join(result)


def write_nodes(nodes: Iterable[Node], may_stack: bool = False) -> str:
    """Loose nodes, such as a numerator's. Only limits run to several lines; elsewhere that means we have misread."""
    rows = [write_line(line.nodes) for line in find_lines(nodes)]
    if len(rows) < 2:
        return "".join(rows)
    return rf"\substack{{{join_rows(rows)}}}" if may_stack else UNKNOWN


def join_rows(rows: Sequence[str]) -> str:
    # A bracket or star straight after a line break would be read as its argument.
    return r" \\ ".join("{}" + row if row.startswith(("[", "*")) else row for row in rows)


def environment(name: str, rows: Sequence[str]) -> str:
    return rf"\begin{{{name}}} {join_rows(rows)} \end{{{name}}}"


def write_cells(lines: Sequence[MathLine], column_gap: float, may_be_tight: bool) -> list[str]:
    """Rows of cells, parted wherever a gap of `column_gap` ems runs down through all the lines.

    In a tight matrix a narrower one will do, if no operator or comma explains it.
    """
    em = max(line.size for line in lines)
    edges: list[float] = []
    spans = sorted((node.left, node.reach) for line in lines for node in line.nodes)
    reach = spans[0][1]
    for left, right in spans:
        is_narrow = may_be_tight and len(lines) > 1 and left - reach > _TIGHT_COLUMN_GAP * em
        if left - reach > column_gap * em or (is_narrow and all(_parts_operands(line, left) for line in lines)):
            edges.append(left)
        reach = max(reach, right)
    rows = []
    for line in lines:
        cells: list[list[Node]] = [[] for _ in range(len(edges) + 1)]
        for node in line.nodes:
            cells[bisect(edges, node.left)].append(node)
        rows.append(" & ".join(map(write_line, cells)))
    return rows


def _parts_operands(line: MathLine, edge: float) -> bool:
    at = bisect([node.left for node in line.nodes], edge - 0.01)
    if not 0 < at < len(line.nodes):
        return False
    before, after = line.nodes[at - 1 : at + 1]
    is_signed = (
        after.text in "−-" and at + 1 < len(line.nodes) and gap(after, line.nodes[at + 1]) < gap(before, after) / 2
    )
    return not {before.kind, Kind.DIGIT if is_signed else after.kind} & {*_SELF_SPACING, Kind.PUNCTUATION, Kind.WORD}


def write_line(nodes: Sequence[Node]) -> str:
    nodes = _with_phrases(_with_raised_characters(nodes))
    parts = []
    for index, node in enumerate(nodes):
        before, after = nodes[index - 1] if index else None, nodes[index + 1] if index + 1 < len(nodes) else None
        base = "{}" if after and _are_prescripts(node, after) else ""
        parts += [_space(before, node) if before else "", _spell(node, after), base, _scripts(node)]
    return join(parts)


def _are_prescripts(sign: Node, after: Node) -> bool:
    """Those of an isotope, which a sign before it has taken for its own."""
    if not sign.scripts or sign.kind not in (Kind.OPERATOR, Kind.RELATION) or after.kind is not Kind.LETTER:
        return False
    return min(script.left for script in sign.scripts) - sign.right > max(after.left - sign.reach, 0.1 * sign.size)


def gap(before: Node, after: Node) -> float:
    """In ems."""
    return (after.left - before.reach) / max(before.size, after.size)


def _with_raised_characters(nodes: Sequence[Node]) -> list[Node]:
    """Characters such as ² and ° stand on the baseline, but are scripts."""
    result: list[Node] = []
    for node in nodes:
        plain = _RAISED.get(node.text) or _LOWERED.get(node.text)
        is_typeset_prime = node.text == "′" and node.bottom > node.axis  # TeX's own stands on the line, as a script.
        if not plain or not result or result[-1].text == "′" or (is_typeset_prime and node.size <= result[-1].size):
            result.append(_in_plain_form(node))
            continue
        base = result[-1]
        axis = base.axis + base.size * (0.25 if node.text in _LOWERED else -0.35)
        kept = base.scripts + node.scripts
        axis = next((script.axis for script in kept if (script.axis < base.axis) == (axis < base.axis)), axis)
        added = [replace(node, text=c, kind=Kind.SYMBOL, axis=axis, size=0.7 * base.size, scripts=[]) for c in plain]
        result[-1] = replace(base, scripts=kept + added)
    return result


def _in_plain_form(node: Node) -> Node:
    text = node.text.translate(_LOOK_ALIKES) if len(node.text) == 1 else node.text
    return node if text == node.text else replace(node, text=text, kind=KINDS.get(text, node.kind))


def _is_upright(node: Node) -> bool:
    is_text = node.kind is Kind.PROSE and node.text not in LATEX and node.text not in _RAISED
    return is_text or (node.kind in (Kind.WORD, Kind.LETTER) and node.style == UPRIGHT and node.text not in FUNCTIONS)


def _with_phrases(nodes: list[Node]) -> list[Node]:
    """Join upright words into phrases, letters of one alphabet into runs, and the two words of `lim sup`."""
    result: list[Node] = []
    for node in nodes:
        last = result[-1] if result and not result[-1].scripts else None
        space = gap(last, node) if last else _QUAD
        if last and space < _QUAD and _is_upright(last) and _is_upright(node):
            text = last.text + " " * (space > 0.14) + node.text
        elif last and space < _SPACE and _are_one_name(last, node):
            text = last.text + node.text
        else:
            result.append(node)
            continue
        style = UPRIGHT if _is_upright(last) else last.style
        result[-1] = replace(node, text=text, kind=Kind.WORD, left=last.left, style=style)
    return result


def _are_one_name(first: Node, second: Node) -> bool:
    if first.text == "lim":
        return second.text in ("sup", "inf")
    return gap(first, second) < 0.1 and first.style == second.style != ITALIC and _is_latin(first) and _is_latin(second)


def _is_latin(node: Node) -> bool:
    return node.kind in (Kind.LETTER, Kind.WORD, Kind.DIGIT) and node.text.isascii() and node.text not in FUNCTIONS


def _space(before: Node, node: Node) -> str:
    width = gap(before, node)
    is_sign = node.text == ":" or (node.text == "|" and before.kind is not Kind.WORD)
    spaces_itself = before.kind in _SELF_SPACING or node.kind in _SELF_SPACING or is_sign
    if width > _QUAD + 0.3 * spaces_itself:
        return r"\qquad" if width > 2 * _QUAD else r"\quad"
    if (
        spaces_itself
        or width < 0.12
        or node.kind is Kind.PUNCTUATION
        or node.text in FUNCTIONS
        or before.text in FUNCTIONS
    ):
        return ""
    if _is_upright(before) or _is_upright(node):
        return r"\ " if width > _SPACE else r"\,"
    are_words = before.kind is node.kind is Kind.LETTER and _are_small_latin(before, node)
    if are_words or before.kind is node.kind is Kind.DIGIT:
        return r"\ " if width > _SPACE else ""
    return r"\ " if width > 0.3 and before.text not in ",;:|" and not (before.centred or node.centred) else ""


def _are_small_latin(before: Node, node: Node) -> bool:
    text = before.text + node.text
    return text.isascii() and text.islower() and not before.scripts


def _spell(node: Node, after: Node | None) -> str:
    text = node.text
    if node.kind is Kind.COMPOUND or text.startswith("\\"):
        return text
    if node.tall:
        height = (node.bottom - node.top) / node.size
        return join([next(size for least, size in _DELIMITER_SIZES if height > least), LATEX[text]])
    if node.kind is Kind.ACCENT:
        return UNKNOWN
    if text in FUNCTIONS and node.style != BOLD:
        return r"\bmod" if text == "mod" else rf"\operatorname*{{{text}}}" if text.startswith("argm") else "\\" + text
    if text in _TYPED_OPERATORS and any(script.text == "=" for script in node.scripts):
        return _TYPED_OPERATORS[text]
    if text == "∖" and after and gap(node, after) < 0.1:
        return r"\backslash"
    if text in LATEX and text not in "°″‴":
        return rf"\boldsymbol{{{LATEX[text]}}}" if node.style == "boldsymbol" and text in GREEK else LATEX[text]
    if plain := _RAISED.get(text) or _LOWERED.get(text):  # It is first on its line, so it may be a script already.
        return join(LATEX.get(character, character) for character in plain)
    return _spell_letters(node, after)


def _spell_letters(node: Node, after: Node | None) -> str:
    text = (
        unicodedata.normalize("NFKC", node.text)
        if node.kind is Kind.WORD and "ﬀ" <= max(node.text) <= "ﬆ"
        else node.text
    )
    if all(c in GREEK or (c.isascii() and c.isalnum()) for c in text):
        letters = join(GREEK.get(c, c) for c in text)
        if node.style == UPRIGHT and len(text) > 1 and after and after.text == "(" and gap(node, after) < _SPACE:
            return rf"\operatorname{{{letters}}}"
        return rf"\{node.style}{{{letters}}}" if node.style else letters
    return text if node.kind is Kind.SYMBOL else rf"\text{{{escape_text(text)}}}"


def _script_lines(base: Node) -> list[MathLine]:
    """A typist sets the 2 of v₀² after the 0, and as large. It is no script of that, as it lies on the other side."""
    lines = find_lines(base.scripts)
    pairs = ((node, script) for line in lines for node in line.nodes for script in node.scripts)
    if base.size < SMALLEST_BODY or not any(
        script.size > 0.97 * node.size
        and (script.axis > base.axis) != (node.axis > base.axis)
        and abs(script.axis - base.axis) > _OWN_SCRIPT * base.size
        for node, script in pairs
    ):
        return lines
    sides = ([node for node in base.scripts if (node.axis > base.axis) == is_lower] for is_lower in (True, False))
    return [line for side in sides for line in find_lines(side)]


def _scripts(base: Node) -> str:
    if not base.scripts:
        return ""
    lines = sorted(_script_lines(base), key=lambda line: line.left)
    lower = [node for line in lines if line.axis > base.axis for node in line.nodes]
    upper = [node for line in lines if line.axis <= base.axis for node in line.nodes]
    below = f"_{{{write_line(lower)}}}" if lower else ""
    primed = all(node.text == "′" and not node.scripts for node in upper)
    above = "'" * len(upper) if primed else f"^{{{write_line(upper)}}}"
    if lower and upper and base.kind is not Kind.LARGE:  # Tensor indices, one after the other.
        if lower[0].left > upper[-1].reach - 0.03 * base.size:
            return above + ("" if primed else "{}") + below
        if upper[0].left > max(lower[-1].reach - 0.03 * base.size, base.right + 0.25 * base.size):
            return below + "{}" + above
    return below + above


def aligned(lines: Sequence[MathLine]) -> str:
    """Lines of one display, aligned where they align on the page: at a relation, at the left, or by their middles."""
    em = lines[0].size
    relations = [_outer_relations(line.nodes) for line in lines]
    places = [node.left for nodes in relations for node in nodes]
    shared = [x for x in places if sum(abs(x - other) < 0.1 * em for other in places) > 1]
    middles = [line.left + line.right for line in lines]
    if len(shared) < len(lines) and all(abs(first - second) < 0.5 * em for first, second in pairwise(middles)):
        return environment("gathered", [write_line(line.nodes) for line in lines])
    continued = places and all(line.left > places[0] - 0.1 * em for line in lines[1:])
    edge = (shared[0] if shared else places[0] if continued else min(line.left for line in lines)) - 0.1 * em
    halves = [([n for n in line.nodes if n.left < edge], [n for n in line.nodes if n.left >= edge]) for line in lines]
    return environment("aligned", [f"{write_line(left)} &{write_line(right)}".strip() for left, right in halves])


def _outer_relations(nodes: Sequence[Node]) -> list[Node]:
    depths = accumulate((node.kind is Kind.OPEN) - (node.kind is Kind.CLOSE) for node in nodes)
    return [node for node, depth in zip(nodes, depths, strict=True) if node.kind is Kind.RELATION and depth <= 0]
