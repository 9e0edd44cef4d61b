"""Where a formula begins and ends on a line, judged by spacing, brackets and what stands beside each operator."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from docparse.formulas.fonts import UPRIGHT
from docparse.formulas.nodes import Node
from docparse.formulas.roles import OPERATORS, TOUCHING, Role, find_roles, is_formula
from docparse.formulas.words import SMALL_WORDS
from docparse.formulas.writing import gap
from docparse.model.math_symbols import FUNCTIONS, Kind, word_set

# All in ems.
_THIN, _WORD_GAP, _WIDEST = 0.215, 0.33, 1.45
_LOPSIDED, _SET_OFF, _LEANING, _AFTER_POINT = 0.11, 0.4, 0.08, 0.6
_AS_RELATION = {":": 0.09, "|": 0.18, "‖": 0.18}
_MOST_WORDS_IN_BRACKETS = 4
_ALSO_PRODUCTS = word_set("an as at by")
_SUFFIXES = word_set("th s st nd rd")


def find_spans(nodes: Sequence[Node], italic_variables: bool) -> list[slice]:
    line = _Line(nodes)
    ends = [index + 1 for index in range(len(nodes) - 1) if not line.links(index)]
    spans = (
        line.trimmed(start, stop) for start, stop in pairwise([0, *ends, len(nodes)]) if not line.is_word(start, stop)
    )
    return [span for span in spans if span.start < span.stop and is_formula(nodes, line.roles, span, italic_variables)]


class _Line:
    """Gap `i` lies between node `i` and the next."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.gaps = [gap(before, after) for before, after in pairwise(nodes)]
        self.roles = find_roles(nodes, self.gaps)
        spaces = [width for i, width in enumerate(self.gaps) if nodes[i].kind is nodes[i + 1].kind is Kind.WORD]
        self.word_gap = median(spaces) if spaces else _WORD_GAP
        self.thin = min(_THIN, self.word_gap - 0.035)
        self.partner = _pair_brackets(nodes)
        pairs = [(start, stop) for start, stop in self.partner.items() if start < stop and self._holds(start, stop)]
        self.bracketed = {index for pair in pairs for index in range(*pair)}
        self.typeset = {index for pair in pairs if self._holds_ideographs(*pair) for index in range(*pair)}

    def is_word(self, start: int, stop: int) -> bool:
        return stop - start == 1 and self.roles[start] in (Role.WORD, Role.PROSE)

    def _holds(self, start: int, stop: int) -> bool:
        """Whether a pair of brackets is a formula's own, and no aside of the sentence."""
        words = sum(self.nodes[i].kind is Kind.WORD and self.roles[i] is Role.WORD for i in range(start + 1, stop))
        applied = start > 0 and self.gaps[start - 1] < TOUCHING and self.roles[start - 1] is not Role.PROSE
        operand = start > 0 and self.nodes[start - 1].kind in OPERATORS
        is_set = self.nodes[start].text == "{" and self.nodes[start].math and self.nodes[stop].math
        return (
            not words
            or (is_set and self.roles[start + 1] is not Role.WORD)
            or (words <= _MOST_WORDS_IN_BRACKETS and (applied or operand or self.nodes[start].text in "{⟨"))
        )

    def _holds_ideographs(self, start: int, stop: int) -> bool:
        """Brackets in a math font keep a few in their formula, as in {x | x < 0 且 x ≠ 1}."""
        roles = self.roles[start:stop]
        return self.nodes[start].math and self.nodes[stop].math and roles.count(Role.PROSE) <= _MOST_WORDS_IN_BRACKETS

    def links(self, index: int) -> bool:
        """Whether this node and the next would be in one formula, if either were in any."""
        before, after, width = self.nodes[index], self.nodes[index + 1], self.gaps[index]
        if index in self.typeset or (index in self.bracketed and Role.PROSE not in self.roles[index : index + 2]):
            return True
        if Role.PROSE in self.roles[index : index + 2]:
            return False
        between_words = self.roles[index] is self.roles[index + 1] is Role.WORD and width > self.thin
        if width > _WIDEST or (between_words and width < self.word_gap + _SET_OFF):
            return False
        if self._is_decimal_point(index) or self._is_connective(index) or self._is_connective(index + 1):
            return True
        if self._is_prose(index, index - 1, width) or self._is_prose(index + 1, index + 2, width):
            return False
        if "-" in (before.text, after.text):
            return self._hyphen_is_minus(index + (after.text == "-"))
        if width < TOUCHING:
            return self._touching_link(index)
        if self._is_operator(index) or self._is_operator(index + 1):
            return self._operator_binds(index)
        return self._spaced_link(index)

    def _least_gap(self, index: int) -> float:
        return min(self.gaps[index - 1 : index + 1]) if 0 < index < len(self.gaps) else 0

    def _text(self, index: int) -> str:
        return self.nodes[index].text if 0 <= index < len(self.nodes) else ""

    def _is_decimal_point(self, index: int) -> bool:
        """Founder's typesetter leaves a space after it. A Chinese sentence seldom starts with a digit."""
        if self._text(index) != "." or not index or self.gaps[index - 1] > TOUCHING or self.gaps[index] > _AFTER_POINT:
            return False
        between_digits = self.nodes[index - 1].kind is self.nodes[index + 1].kind is Kind.DIGIT
        return between_digits and any(node.kind is Kind.PROSE and node.text.isalpha() for node in self.nodes)

    def _is_connective(self, index: int) -> bool:
        """A word set off by quads, as between two equations."""
        return self.roles[index] is Role.WORD and self._least_gap(index) > self.word_gap + _SET_OFF

    def _is_prose(self, index: int, other: int, width: float) -> bool:
        """A word with another word on one side, and a space as wide on this side. Tight lines have no thinner ones."""
        if not 0 <= other < len(self.nodes) or not all(self._is_plain_word(each) for each in (index, other)):
            return False
        space = self.gaps[min(index, other)]
        return width > max(space - _LEANING, space / 2) and not self._is_operator(2 * index - other)

    def _is_plain_word(self, index: int) -> bool:
        return self.nodes[index].kind is Kind.WORD and self.roles[index] is Role.WORD and not self.nodes[index].scripts

    def _is_operator(self, index: int) -> bool:
        text = self._text(index)
        if self.nodes[index].kind in OPERATORS or ":=" in (text + self._text(index + 1), text + self._text(index - 1)):
            return True
        return text in _AS_RELATION and self._least_gap(index) > _AS_RELATION[text]

    def _hyphen_is_minus(self, index: int) -> bool:
        around = slice(index - 1, index + 2)
        if not 0 < index < len(self.gaps) or Role.WORD in self.roles[around]:
            return False
        return self.gaps[index] < TOUCHING or not any(node.math for node in self.nodes[around])

    def _touching_link(self, index: int) -> bool:
        before, after = self.nodes[index : index + 2]
        ends_clause = before.kind is Kind.PUNCTUATION and not before.math and self.roles[index + 1] is Role.WORD
        is_suffix = after.text in _SUFFIXES and after.style == UPRIGHT and self.roles[index] is Role.MATH
        letter, word = sorted((before, after), key=lambda node: node.kind is Kind.WORD)
        leans_on_word = letter.kind is Kind.LETTER and word.text.lower() in SMALL_WORDS and not word.scripts
        return not (ends_clause or is_suffix or leans_on_word or after.text + self._text(index + 2) == "'s")

    def _operator_binds(self, index: int) -> bool:
        """It binds a word only if it is spaced alike on both sides: "rate = α", but not "take −x"."""
        before = self.nodes[index]
        if before.kind is Kind.PUNCTUATION and not self._is_operator(index):
            return before.math or self.gaps[index] < self.thin
        if Role.WORD not in self.roles[index : index + 2]:
            return index > 0 or before.text != "•"
        if self.roles[index] is Role.WORD:
            word, far = before, index + 1 + (self._text(index + 2) == "=")
        else:
            word, far = self.nodes[index + 1], index - 1
        is_small = word.text.lower() in SMALL_WORDS and (word.style == UPRIGHT or word.text not in _ALSO_PRODUCTS)
        if not 0 <= far < len(self.gaps) or is_small or self._text(max(index, far)) in "•⋆":
            return False
        is_name = word.kind is Kind.LETTER or bool(word.scripts)
        return abs(self.gaps[far] - self.gaps[index]) < _LOPSIDED * (1.5 if is_name else 1)

    def _spaced_link(self, index: int) -> bool:
        (before, after), roles, width = self.nodes[index : index + 2], self.roles[index : index + 2], self.gaps[index]
        if after.kind is Kind.PUNCTUATION:
            return width < _THIN or after.math
        if before.kind is Kind.PUNCTUATION:
            is_name = roles[1] is not Role.WORD or (after.kind is Kind.LETTER and after.style != UPRIGHT)
            return before.text != "." and ((before.math and is_name) or width < self.thin or after.text == "…")
        if Role.WORD in roles:
            return width < self.thin and self._is_name(index + (roles[0] is not Role.WORD), index)
        if "⋯" in (before.text, after.text):
            return True
        if width < _THIN or before.kind is Kind.LARGE or before.text in FUNCTIONS or before.text in "∀∃":
            return True
        if after.kind is Kind.OPEN:
            inside = range(index + 2, self.partner.get(index + 1, 0))
            return index + 1 in self.bracketed and any(
                self.roles[i] is Role.MATH or self._text(i) == "mod" for i in inside
            )
        return self._is_operand(index + 1) and (self._is_operand(index) or bool(before.scripts) or after.text == "mod")

    def _is_name(self, index: int, link: int) -> bool:
        """Whether a word close to a formula is an operator's name or a unit. Italic letters lean close too."""
        word = self.nodes[index]
        follows_letter = index > link and word.style == UPRIGHT and self.nodes[link].kind is Kind.LETTER
        applied = bool(word.scripts) or word.kind is Kind.LETTER or self._text(index + 1) == "("
        return word.text.lower() not in SMALL_WORDS and (applied or not follows_letter)

    def _is_operand(self, index: int) -> bool:
        node = self.nodes[index]
        return self.roles[index] is not Role.NEUTRAL or node.kind is Kind.CLOSE or node.text in FUNCTIONS

    def trimmed(self, start: int, stop: int) -> slice:
        """Without the sentence's own punctuation, brackets and footnote marks."""
        while start < stop:
            is_mark = self._text(start) == "{}" and start + 1 < stop and self.nodes[start + 1].kind is Kind.WORD
            if self._is_stray(stop - 1, start, stop) and not self.nodes[stop - 1].scripts:
                stop -= 1
            elif self._is_stray(start, start, stop) or (is_mark and self.roles[start] is Role.NEUTRAL):
                start += 1
            else:
                break
        return slice(start, stop)

    def _is_stray(self, index: int, start: int, stop: int) -> bool:
        node = self.nodes[index]
        if node.kind is Kind.OPEN and index not in self.partner and self.nodes[stop - 1].kind in OPERATORS:
            return False  # The formula goes on, and closes it, on the next line.
        if node.kind in (Kind.OPEN, Kind.CLOSE):
            unpaired = not start <= self.partner.get(index, -1) < stop
            return unpaired and node.text in "()[]" and not node.tall and (index in self.partner or not node.math)
        is_prime = node.text == "'" and index > start and self.roles[index - 1] is Role.VARIABLE
        if is_prime or (node.text == ":" and self._text(index - 1) == "="):
            return False
        return (node.kind is Kind.PUNCTUATION or node.text in "?'-") and (not node.math or stop - start == 1)


def _pair_brackets(nodes: Sequence[Node]) -> dict[int, int]:
    partner: dict[int, int] = {}
    waiting: list[int] = []
    for index, node in enumerate(nodes):
        if node.kind is Kind.OPEN:
            waiting.append(index)
        elif node.kind is Kind.CLOSE and waiting:
            partner[index] = waiting.pop()
            partner[partner[index]] = index
    return partner
