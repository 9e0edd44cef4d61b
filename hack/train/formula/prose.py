"""Running text, with the figures, citations and capitals that must not be taken for formulas."""

from collections.abc import Sequence

from hack.train.formula.grammar import Grammar
from hack.train.formula.normalise import ideograph

_CHINESE_MARKS = "，，。、；：（）"


def english(grammar: Grammar, text: Sequence[str], count: int) -> str:
    start = grammar.random.randrange(len(text) - count)
    return " ".join(_word(grammar, word) for word in text[start : start + count])


def chinese(grammar: Grammar, count: int) -> str:
    characters = "".join(grammar.ideographs(3) + grammar.common(["", "", *_CHINESE_MARKS]) for _ in range(count))
    return "".join(map(ideograph, characters))


def _word(grammar: Grammar, word: str) -> str:
    other, figure = grammar.random.choice(grammar.words), grammar.random.randrange(10 ** grammar.random.randint(1, 4))
    figures = [f"{figure}", f"{figure / 10}", rf"{figure / 10}\%", rf"\${figure * 37:,}", f"({figure})", f"[{figure}]"]
    punctuated = [f"({word}", f"{word})", f"{word}-", f"``{word}''", f"{word}'s", "e.g.,", "I", "A", "(a)", "(ii)"]
    return grammar.one_of(
        (50, lambda: word),
        (15, lambda: other + grammar.common(["", "", "."])),
        (13, other.capitalize),
        (7, lambda: grammar.common([*figures, f"{figure}--{figure + 9}", f"{figure % 30}/{figure % 12}"])),
        (3, lambda: grammar.common([word.upper(), f"{word[:2].upper()}-{figure}", f"({word[:4].upper()})"])),
        (3, lambda: grammar.common(punctuated)),
        (2.5, lambda: rf"\textit{{{word} {other}}}"),
        (1.5, lambda: rf"\textbf{{{other}}}"),
        (0.7, lambda: rf"{other}.\textsuperscript{{{figure % 40}}}"),
    )
