"""What a sample says: a formula, alone or within a line of text."""

import re
from collections.abc import Callable
from random import Random

from hack.train.formula import prose
from hack.train.formula.corpus import Corpus
from hack.train.formula.grammar import Grammar
from hack.train.formula.normalise import Piece, UnsupportedError, normalise
from hack.train.formula.vocabulary import IDEOGRAPH

STRUCTURE, OTHER_FORMULA = 254, 255
"""The greens of bars and brackets that a group draws, and of a second formula, which is to be spotted but not read."""
_MOST_TOKENS, _MOST_INLINE, _MOST_IN_OTHER = 190, 45, 12
_PAPERS, _MANUALS, _GRAMMAR, _LONG = 19, 13, 62, 6
_ONLY_PROSE, _IN_PROSE, _INLINE_STYLE = 0.03, 0.4, 0.3
_CHINESE, _ITALIC, _WITH_OTHER = 0.12, 0.05, 0.25


class Writer:
    def __init__(self, seed: str, corpus: Corpus) -> None:
        self.corpus, self.random = corpus, Random(seed)
        self.grammar = Grammar(self.random, corpus.words)

    def line(self) -> tuple[list[Piece], str]:
        """The formula's pieces, and the LaTeX that sets each in a colour of its own."""
        chance = self.grammar.chance
        if chance(_ONLY_PROSE):
            return [], self._language()(self.random.randint(3, 7))
        pieces = self._formula(self.random.triangular(20, _MOST_TOKENS, 60))
        formula = self._spacing() + "".join(_coloured(piece, green) for green, piece in enumerate(pieces, 1))
        if _stands_out_in_prose(pieces) and len(pieces) < _MOST_INLINE and chance(_IN_PROSE):
            return pieces, self._within_prose(formula)
        return pieces, f"${formula}$" if chance(_INLINE_STYLE) else rf"$\displaystyle {formula}$"

    def _spacing(self) -> str:
        stretch = self.random.uniform(0.3, 1.5)
        return rf"\thickmuskip={5 * stretch:.1f}mu\medmuskip={4 * stretch:.1f}mu "

    def _formula(self, most_tokens: float) -> list[Piece]:
        (make,) = self.random.choices(
            [
                lambda: self._excerpt(self.corpus.papers),
                lambda: self._excerpt(self.corpus.manuals),
                self.grammar.formula,
                self._long,
            ],
            (_PAPERS, _MANUALS, _GRAMMAR, _LONG),
        )
        while True:
            try:
                pieces = normalise(make())
            except UnsupportedError:
                continue
            tokens = [piece.token for piece in pieces if piece.token]
            fits = len(tokens) <= most_tokens and len(pieces) < STRUCTURE
            if any(piece.inked for piece in pieces) and fits and r"\quad" not in (tokens[0], tokens[-1]):
                return pieces

    def _long(self) -> str:
        sources = (lambda: self._excerpt(self.corpus.papers), self.grammar.statement)
        parts = [self.random.choice(sources)().rstrip(",. ") for _ in range(self.random.randint(2, 4))]
        if self.grammar.chance(0.5):
            return self.grammar.common([" = ", r",\quad ", " + "]).join(parts[:3])
        rows = (part.replace("=", "&=", 1) if self.grammar.chance(0.7) else f"&= {part}" for part in parts)
        return r"\begin{aligned}" + r"\\".join(rows) + r"\end{aligned}"

    def _excerpt(self, formulas: list[str]) -> str:
        sides = self.random.choice(formulas).split(" = ")
        start = self.random.randrange(len(sides)) if self.grammar.chance(0.5) else 0
        return " = ".join(sides[start : start + self.random.randint(1, 4)])

    def _language(self) -> Callable[[int], str]:
        if self.grammar.chance(_CHINESE):
            return lambda count: prose.chinese(self.grammar, count)
        return lambda count: prose.english(self.grammar, self.corpus.prose, count)

    def _within_prose(self, formula: str) -> str:
        words, counts = self._language(), [self.random.randint(0, 3), self.random.randint(0, 3)]
        before, after = map(words, counts)
        if self.grammar.chance(_WITH_OTHER) and _stands_out_in_prose(pieces := self._formula(_MOST_IN_OTHER)):
            other = rf"\K1${''.join(_ended(piece.source) for piece in pieces)}$\K0"
            if counts[0] > counts[1]:
                before = f"{words(self.random.randint(0, 1))} {other} {before}"
            elif after:
                after = f"{after} {other} {words(self.random.randint(0, 1))}"
        stop = self.grammar.common(["", "", ",", "."]) if after else ""
        shape = r"\itshape" if self.grammar.chance(_ITALIC) else ""
        return rf"{shape}\spaceskip={self.random.uniform(0.2, 0.55):.2f}em {before} ${formula}$\K0{stop} {after}"


def _stands_out_in_prose(pieces: list[Piece]) -> bool:
    """Whether a reader could tell where it starts and ends."""
    tokens = [piece.token for piece in pieces if piece.token]
    is_figure = all(token in "0123456789.,-\\%\\$()[]" for token in tokens)
    is_word = len(tokens) > 3 and all(map(str.isalpha, tokens))
    return not (is_figure or is_word or tokens[-1] in ",." or IDEOGRAPH in tokens or r"\begin{aligned}" in tokens)


def _coloured(piece: Piece, green: int) -> str:
    draws_structure = re.match(r"\\[a-zA-Z]+[{\[]", piece.source)
    colour = rf"\K{{{(green if piece.inked else STRUCTURE) / 255:.4f}}}" if piece.inked or draws_structure else ""
    return colour + _ended(piece.source)


def _ended(source: str) -> str:
    """A space ends a command's name; anywhere else inside `\\text` it would be set."""
    return re.sub(r"(\\[a-zA-Z]+)$", r"\1 ", source)
