"""Equation numbers."""

from collections.abc import Sequence

from docparse.formulas.nodes import Node, with_scripts
from docparse.formulas.writing import gap
from docparse.model.math_symbols import escape_text
from docparse.patterns import regex

TAG = regex(r"[(（]((?:[A-Z]{1,3}[.\-]?)?\d{1,3}(?:[.\-–−]\d{1,3}){0,3}\.?[a-z]?['′*]?|[*†]{1,3})[)）]")
_CIRCLED = regex("[①-⑳][,，.。;；]?")
_LONGEST = 12
_GAP_BEFORE, _GAP_AFTER = 0.45, 1.35


def printed(nodes: Sequence[Node]) -> str:
    return "".join(node.text for node in with_scripts(nodes))


def is_tag(nodes: Sequence[Node]) -> bool:
    return len(nodes) <= _LONGEST and TAG.fullmatch(printed(nodes)) is not None


def split_tag(nodes: list[Node]) -> tuple[list[Node], list[Node]]:
    """A line without the number at its end or its start, and that number."""
    for count in (1, 2):
        if len(nodes) > count and _CIRCLED.fullmatch(printed(nodes[-count:])):
            return nodes[:-count], nodes[-count:]
    for count in range(3, min(_LONGEST, len(nodes) - 1) + 1):
        if (
            nodes[-count].text in "(（"
            and is_tag(nodes[-count:])
            and gap(nodes[-count - 1], nodes[-count]) > _GAP_BEFORE
        ):
            return nodes[:-count], nodes[-count:]
        if nodes[0].text in "(（" and is_tag(nodes[:count]) and gap(nodes[count - 1], nodes[count]) > _GAP_AFTER:
            return nodes[count:], nodes[:count]
    return nodes, []


def write_tag(text: str) -> str:
    if _CIRCLED.fullmatch(text):
        return rf" \tag*{{{text[0]}}}"
    label = text[1:-1].replace("−", "-").replace("′", "'")
    return rf" \tag{{{escape_text(label)}}}"
