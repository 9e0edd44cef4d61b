"""Which stretches of a line are formulas, judged by fonts, by spacing and by what stands beside each operator."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from statistics import median

from docparse.formulas.fonts import ITALIC, UPRIGHT
from docparse.formulas.nodes import Node
from docparse.formulas.symbols import FUNCTIONS, GREEK, UNKNOWN, Kind
from docparse.formulas.writing import gap

_TOUCHING, _THIN, _WIDEST = 0.13, 0.215, 1.45
_SMALL_WORDS = frozenset(
    "a an and are as at be by for from has if in is it of on or so than that the then to we when where with".split()
)
_SUFFIXES = frozenset(("th", "s", "st", "nd", "rd"))
_NUMBER = re.compile(r"[-−+±∼≈<>≤≥]?[\d.,]*%?([±×/−-][\d.,]+%?)*×?")
_MARKS = frozenset("*†‡•⋆§¶,∘")
_OPERATORS = (Kind.OPERATOR, Kind.RELATION)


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


def find_spans(nodes: Sequence[Node], italic_variables: bool) -> list[slice]:
    line = _Line(nodes)
    spans, start = [], 0
    for index in range(len(nodes)):
        if index + 1 == len(nodes) or not line.links(index):
            span = line.trimmed(start, index + 1)
            if span.start < span.stop and line.is_formula(span, italic_variables):
                spans.append(span)
            start = index + 1
    return spans


def _role(node: Node) -> Role:
    if node.kind is Kind.PROSE and node.text not in "′'’²³":
        return Role.PROSE
    if any(_is_variable(script) and (script.math or node.kind is not Kind.WORD) for script in node.scripts):
        return Role.MATH
    if node.kind is Kind.LETTER:
        return Role.MATH if node.math else Role.VARIABLE if _is_variable(node) or node.style == "mathbf" else Role.WORD
    if node.kind is Kind.WORD:
        return Role.NEUTRAL if node.text in FUNCTIONS else Role.WORD
    if node.kind in (Kind.COMPOUND, Kind.LARGE) or node.tall or node.text in "∞∂∇∀∃∅":
        return Role.MATH if node.math or node.kind is not Kind.COMPOUND else Role.NEUTRAL
    return Role.NEUTRAL


def _is_variable(node: Node) -> bool:
    is_letter = node.kind is Kind.LETTER and (node.math or node.style in (ITALIC, "boldsymbol") or node.text[0] == "\\")
    return is_letter or (node.kind is Kind.COMPOUND and node.math)


class _Line:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.gaps = [gap(before, after) for before, after in pairwise(nodes)]
        self.roles = [_role(node) for node in nodes]
        self._demote_styled_words()
        words = [
            g for g, pair in zip(self.gaps, pairwise(nodes), strict=True) if pair[0].kind is pair[1].kind is Kind.WORD
        ]
        self.thin = min(_THIN, median(words) - 0.035) if words else _THIN
        self.partner = self._pair_brackets()
        self.bracketed = self._bracketed()

    def _demote_styled_words(self) -> None:
        """Short italic or bold words, such as "of" or "et al.", reach us as separate letters."""
        runs: list[list[int]] = []
        for index, (node, role) in enumerate(zip(self.nodes, self.roles, strict=True)):
            if role is Role.VARIABLE or (role is Role.WORD and node.kind in (Kind.WORD, Kind.LETTER)):
                if not runs or runs[-1][-1] != index - 1 or self.gaps[index - 1] > _TOUCHING:
                    runs.append([])
                runs[-1].append(index)
        for run in runs:
            nodes = [self.nodes[index] for index in run]
            text = "".join(node.text for node in nodes)
            beside = [self.nodes[i] for i in (run[0] - 1, run[-1] + 1) if 0 <= i < len(self.nodes)]
            in_phrase = any(node.kind is Kind.WORD and node.style == nodes[0].style for node in beside)
            is_word = len(run) > 1 or (in_phrase and text in "aAI") or (in_phrase and nodes[0].style == "mathbf")
            if is_word and not any(node.scripts or node.text in GREEK for node in nodes):
                for index in run:
                    self.roles[index] = Role.WORD

    def _pair_brackets(self) -> dict[int, int]:
        partner: dict[int, int] = {}
        waiting: list[int] = []
        for index, node in enumerate(self.nodes):
            if node.kind is Kind.OPEN:
                waiting.append(index)
            elif node.kind is Kind.CLOSE and waiting:
                partner[index] = waiting.pop()
                partner[partner[index]] = index
        return partner

    def _bracketed(self) -> set[int]:
        """Nodes that link to the next because a formula's own brackets hold them both."""
        held: set[int] = set()
        for start, stop in self.partner.items():
            if start > stop or start in held:
                continue
            inside = range(start + 1, stop)
            words = sum(self.nodes[index].kind is Kind.WORD and self.roles[index] is Role.WORD for index in inside)
            applied = start > 0 and self.gaps[start - 1] < _TOUCHING and self.roles[start - 1] is not Role.PROSE
            operand = start > 0 and self.nodes[start - 1].kind in _OPERATORS
            if not words or ((applied or operand or self.nodes[start].text in "{⟨") and words < 5):
                held.update(range(start, stop))
        return held

    def links(self, index: int) -> bool:
        """Whether this node and the next would be in one formula, if either were in any."""
        (before, after), roles, width = self.nodes[index : index + 2], self.roles[index : index + 2], self.gaps[index]
        if Role.PROSE in roles:
            return False
        if index in self.bracketed:
            return True
        if width > _WIDEST:
            return False
        if "-" in (before.text, after.text):
            return self._hyphen_is_minus(index + (after.text == "-"))
        if width < _TOUCHING:
            ends_clause = before.kind is Kind.PUNCTUATION and not before.math and roles[1] is Role.WORD
            return not ends_clause and not (
                after.text in _SUFFIXES and after.style == UPRIGHT and roles[0] is Role.MATH
            )
        if (
            before.kind in _OPERATORS
            or after.kind in _OPERATORS
            or self._is_relation_sign(index)
            or self._is_relation_sign(index + 1)
        ):
            return self._operator_binds(index)
        return self._spaced_link(index)

    def _is_relation_sign(self, index: int) -> bool:
        """A colon or a bar with space on both sides."""
        is_inner = 0 < index < len(self.gaps)
        return is_inner and self.nodes[index].text in (":", "|", "‖") and self.gaps[index - 1] > 0.18

    def _hyphen_is_minus(self, index: int) -> bool:
        beside = self.roles[max(index - 1, 0) : index + 2]
        typeset = any(node.math for node in self.nodes[max(index - 1, 0) : index + 2])
        return 0 < index < len(self.gaps) and Role.WORD not in beside and not (typeset and self.gaps[index] > _TOUCHING)

    def _operator_binds(self, index: int) -> bool:
        before, after = self.nodes[index : index + 2]
        if (
            before.kind is Kind.PUNCTUATION
            and not self._is_relation_sign(index)
            and not self._is_relation_sign(index + 1)
        ):
            return before.math or self.gaps[index] < self.thin
        if before.text == "•" and index == 0:
            return False
        word = next((i for i in (index, index + 1) if self.roles[i] is Role.WORD), None)
        if word is None:
            return True
        operator = index + 1 if word == index else index
        while word == index and operator < len(self.gaps) and self.nodes[operator + 1].kind is Kind.RELATION:
            operator += 1
        far = operator if word == index else operator - 1
        if not 0 <= far < len(self.gaps) or self.nodes[operator].text in _MARKS - {"∘", "*"}:
            return False
        is_name = self.nodes[word].kind is Kind.LETTER or bool(self.nodes[word].scripts)
        is_small = self.nodes[word].text.lower() in _SMALL_WORDS and self.nodes[word].kind is Kind.WORD
        return not is_small and abs(self.gaps[far] - self.gaps[index]) < (0.16 if is_name else 0.11)

    def _spaced_link(self, index: int) -> bool:
        (before, after), roles, width = self.nodes[index : index + 2], self.roles[index : index + 2], self.gaps[index]
        if after.kind is Kind.PUNCTUATION:
            return width < _THIN or after.math
        if before.kind is Kind.PUNCTUATION:
            is_name = roles[1] is not Role.WORD or after.kind is Kind.LETTER and after.style != UPRIGHT
            return before.text != "." and ((before.math and is_name) or width < self.thin or "…" in after.text)
        if Role.WORD in roles:
            word = before if roles[0] is Role.WORD else after
            return width < self.thin and word.text.lower() not in _SMALL_WORDS - {"a"} and not word.text.endswith("f")
        if width < _THIN or before.kind is Kind.LARGE or before.text in FUNCTIONS or before.text in "∀∃":
            return True
        if after.kind is Kind.OPEN:
            inside = range(index + 2, self.partner.get(index + 1, 0))
            return index + 1 in self.bracketed and any(
                self.roles[i] is Role.MATH or self.nodes[i].text == "mod" for i in inside
            )
        is_operand = [
            role is not Role.NEUTRAL or n.kind is Kind.CLOSE or n.text in FUNCTIONS
            for n, role in zip((before, after), roles, strict=True)
        ]
        return is_operand[1] and (is_operand[0] or bool(before.scripts) or after.text == "mod")

    def trimmed(self, start: int, stop: int) -> slice:
        """Without the sentence's own punctuation and brackets."""
        while start < stop:
            first, last = self.nodes[start], self.nodes[stop - 1]
            if self._is_stray(stop - 1, start, stop) and not last.scripts:
                stop -= 1
            elif self._is_stray(start, start, stop) or (
                first.text == "{}"
                and self.roles[start] is Role.NEUTRAL
                and start + 1 < stop
                and self.nodes[start + 1].kind is Kind.WORD
            ):
                start += 1
            else:
                break
        return slice(start, stop)

    def _is_stray(self, index: int, start: int, stop: int) -> bool:
        node = self.nodes[index]
        if node.kind in (Kind.OPEN, Kind.CLOSE):
            unpaired = not start <= self.partner.get(index, -1) < stop
            return unpaired and node.text in "()[]" and not node.tall and (index in self.partner or not node.math)
        return (node.kind is Kind.PUNCTUATION or node.text in "?’'-") and (not node.math or stop - start == 1)

    def is_formula(self, span: slice, italic_variables: bool) -> bool:
        nodes, roles = self.nodes[span], self.roles[span]
        text = "".join(node.text for node in nodes)
        if Role.MATH in roles:
            return not (len(nodes) == 2 and text[0] == "μ" and nodes[1].style == UPRIGHT)  # µm and µg are units.
        inner = [node for node in nodes[1:-1] if node.kind in _OPERATORS and node.text not in "-/"]
        related = any(node.kind is Kind.RELATION for node in inner)
        scripts = [script for node in nodes for script in node.scripts]
        if Role.VARIABLE in roles:
            return self._variables_make_formula(span, italic_variables) or bool(inner)
        if _NUMBER.fullmatch(text) and not (scripts and inner) or UNKNOWN in text:
            return False
        typeset = any(node.math and node.text not in _MARKS for node in [*nodes, *scripts])
        applied = any(node.text in FUNCTIONS for node in nodes) and any(node.kind is Kind.DIGIT for node in nodes)
        lettered = any(node.style == ITALIC and node.kind in (Kind.LETTER, Kind.WORD) for node in nodes)
        if Role.WORD in roles:
            return bool(inner) and ((lettered and italic_variables) or (related and (typeset or bool(scripts))))
        return (related and (len(inner) > 1 or typeset or bool(scripts))) or (
            typeset and len(nodes) > 2 and bool(inner or applied or scripts)
        )

    def _variables_make_formula(self, span: slice, italic_variables: bool) -> bool:
        nodes = self.nodes[span]
        variables = [node for node, role in zip(nodes, self.roles[span], strict=True) if role is Role.VARIABLE]
        if any(node.text[0] == "\\" or any(s.text not in _MARKS for s in node.scripts) for node in variables):
            return not any(node.kind is Kind.WORD and node.text not in FUNCTIONS for node in nodes) or italic_variables
        if any(node.math and node.text not in _MARKS for node in nodes):
            return True
        italic = any(node.style == ITALIC for node in variables)
        abbreviation = any(node.text == "." for node in self.nodes[span.start : span.stop + 1]) and (
            len(variables) > 1 or variables[0].text.isupper() and self._italic_follows(span)
        )
        return italic and italic_variables and not abbreviation

    def _italic_follows(self, span: slice) -> bool:
        return any(
            node.style == ITALIC and node.kind in (Kind.WORD, Kind.LETTER)
            for node in self.nodes[span.stop : span.stop + 2]
        )
