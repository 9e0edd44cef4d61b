"""What each node of a line says about being in a formula, and whether a linked stretch of them is one."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from docparse.formulas.fonts import BOLD, ITALIC, UPRIGHT
from docparse.formulas.nodes import Node
from docparse.formulas.writing import TYPED_PRIMES, gap
from docparse.model.math_symbols import FUNCTIONS, GREEK, UNKNOWN, Kind

TOUCHING = 0.13
"""In ems."""
OPERATORS = (Kind.OPERATOR, Kind.RELATION)
_MARKS = frozenset("*†‡•⋆§¶,∘")
_RAISED = frozenset("′'²³")
_LABEL = re.compile(r"[(（]?(?:[A-Ha-h]|[ivx]{1,4}|[A-Z]?\d{1,2})(?:\.\d{1,2})*[)）]|(?:[A-H]|[ivx]{1,4}|\d{1,2})\.")
_LONGEST_LABEL, _BEFORE_OPTION, _AFTER_LABEL, _BEFORE_PRIME = 6, 0.7, 0.2, 0.21
_NUMBER = re.compile(r"[-−+±∼≈<>≤≥]?[\d.,]*%?([±×/−-][\d.,]+%?)*×?")


class Role(Enum):
    MATH = auto()
    """Proof of a formula."""
    VARIABLE = auto()
    """An italic, bold or Greek letter of a text font: a formula if it has a script or an operator."""
    NEUTRAL = auto()
    """Digits, signs, brackets and function names, which text uses too."""
    WORD = auto()
    """Text, unless an operator or a bracket binds it to a formula."""
    PROSE = auto()


def find_roles(nodes: Sequence[Node], gaps: Sequence[float]) -> list[Role]:
    roles = [_role(node) for node in nodes]
    for index, (before, node) in enumerate(pairwise(nodes)):
        is_possessive = node.text in "’'" and "".join(each.text for each in nodes[index + 2 : index + 3]) in ("s", "t")
        reach = _BEFORE_PRIME if node.text == "'" and before.style == ITALIC else TOUCHING
        if node.text in TYPED_PRIMES and before.kind is Kind.LETTER and gaps[index] < reach and not is_possessive:
            roles[index + 1] = Role.NEUTRAL  # Typed for a prime.
    for start in (0, *(index + 1 for index, width in enumerate(gaps) if width > _BEFORE_OPTION)):
        is_operand = start > 0 and nodes[start - 1].kind in OPERATORS
        count = 0 if is_operand else label_length(nodes[start : start + _LONGEST_LABEL + 1])
        roles[start : start + count] = [Role.PROSE] * count
    runs: list[list[int]] = []
    for index, role in enumerate(roles):
        if role in (Role.VARIABLE, Role.WORD):
            if not runs or runs[-1][-1] != index - 1 or gaps[index - 1] > TOUCHING:
                runs.append([])
            runs[-1].append(index)
    for run in runs:
        if any(roles[index] is Role.VARIABLE for index in run) and _spells_a_word(nodes, run[0], run[-1] + 1):
            roles[run[0] : run[-1] + 1] = [Role.WORD] * len(run)
    return roles


def label_length(nodes: Sequence[Node]) -> int:
    """How many of the first nodes number an item or one of its options, as (a), 2. and (B) do."""
    text = ""
    for count, (node, after) in enumerate(pairwise(nodes[: _LONGEST_LABEL + 1]), 1):
        if node.scripts or (node.kind is Kind.LETTER and node.math):
            break
        text += node.text
        is_set_off = gap(node, after) > _AFTER_LABEL or node.text == "）" or after.kind is Kind.PROSE
        if is_set_off and _LABEL.fullmatch(text) and after.text not in "=<>≤≥":
            return count
    return 0


def _role(node: Node) -> Role:
    if node.kind is Kind.PROSE and node.text not in _RAISED:
        return Role.PROSE
    if node.scripts and any(_is_variable(s) and (s.math or node.kind is not Kind.WORD) for s in node.scripts):
        return Role.MATH
    if node.kind is Kind.WORD:
        return Role.NEUTRAL if node.text in FUNCTIONS else Role.WORD
    if node.kind is Kind.LETTER:
        return Role.MATH if node.math else Role.VARIABLE if _is_variable(node) or node.style == BOLD else Role.WORD
    is_proof = node.kind is Kind.LARGE or node.tall or node.text in "∞∂∇∀∃∅" or _is_variable(node)
    return Role.MATH if is_proof else Role.NEUTRAL


def _is_variable(node: Node) -> bool:
    if node.kind is Kind.LETTER:
        return node.math or node.style in (ITALIC, "boldsymbol") or _is_accented(node)
    return node.kind is Kind.COMPOUND and node.math


def _is_accented(letter: Node) -> bool:
    return letter.text.startswith("\\")


def _spells_a_word(nodes: Sequence[Node], start: int, stop: int) -> bool:
    """Short italic or bold words, such as "of" or "et al.", reach us as separate letters."""
    first = nodes[start]
    is_differential = (
        stop - start == 2 and first.text == "d" and any("\\int" in n.text or n.text == "∫" for n in nodes[:start])
    )
    if is_differential or any(node.scripts or node.text in GREEK for node in nodes[start:stop]):
        return False
    in_phrase = any(n.kind is Kind.WORD and n.style == first.style for n in nodes[max(start - 1, 0) : stop + 1])
    return stop - start > 1 or (in_phrase and (first.text in "aAI" or first.style == BOLD))


def is_formula(line: Sequence[Node], roles: Sequence[Role], span: slice, italic_variables: bool) -> bool:
    nodes = line[span]
    if Role.MATH in roles[span]:
        is_unit = len(nodes) == 2 and nodes[0].text == "μ" and nodes[1].style == UPRIGHT
        return not is_unit
    inner = [node for node in nodes[1:-1] if node.kind in OPERATORS and node.text not in "-/"]
    if variables := [node for node, role in zip(nodes, roles[span], strict=True) if role is Role.VARIABLE]:
        return bool(inner) or _variables_make_formula(
            variables, nodes, line[span.stop : span.stop + 2], italic_variables
        )
    if Role.WORD in roles[span]:
        lettered = any(node.style == ITALIC and node.kind in (Kind.LETTER, Kind.WORD) for node in nodes)
        related = any(node.kind is Kind.RELATION for node in inner)
        return bool(inner and lettered and italic_variables) or (
            related and (_is_typeset(nodes) or _has_scripts(nodes))
        )
    runs_on = span.stop == len(line) and len(nodes) > 1 and nodes[-1].kind in OPERATORS and _is_typeset(nodes[-1:])
    return runs_on or _figures_make_formula(nodes, inner)


def _is_typeset(nodes: Sequence[Node]) -> bool:
    return any(part.math and part.text not in _MARKS for node in nodes for part in (node, *node.scripts))


def _has_scripts(nodes: Sequence[Node]) -> bool:
    return any(script.text not in _MARKS for node in nodes for script in node.scripts)


def _variables_make_formula(
    variables: Sequence[Node], nodes: Sequence[Node], following: Sequence[Node], italic_variables: bool
) -> bool:
    if _has_scripts(variables) or any(map(_is_accented, variables)):
        return italic_variables or not any(node.kind is Kind.WORD and node.text not in FUNCTIONS for node in nodes)
    if _is_typeset(nodes):
        return True
    dotted = any(node.text == "." for node in [*nodes, *following[:1]])
    is_initial = variables[0].text.isupper() and any(n.style == ITALIC and n.text.isalpha() for n in following)
    is_abbreviation = dotted and (len(variables) > 1 or is_initial)
    return italic_variables and not is_abbreviation and any(node.style == ITALIC for node in variables)


def _figures_make_formula(nodes: Sequence[Node], inner: Sequence[Node]) -> bool:
    """An amount, a range or a tolerance is text. A sum, an equation or a tuple is not."""
    text, scripted = "".join(node.text for node in nodes), _has_scripts(nodes)
    if UNKNOWN in text or (_NUMBER.fullmatch(text) and not (scripted and inner)):
        return False
    if nodes[0].kind is Kind.OPEN and nodes[-1].kind is Kind.CLOSE and any(n.math and n.text == "," for n in nodes):
        return True
    if any(node.kind is Kind.RELATION for node in inner):
        return len(inner) > 1 or scripted or _is_typeset(nodes)
    applied = any(node.text in FUNCTIONS for node in nodes) and any(node.kind is Kind.DIGIT for node in nodes)
    return _is_typeset(nodes) and len(nodes) > 2 and (bool(inner) or applied or scripted)
