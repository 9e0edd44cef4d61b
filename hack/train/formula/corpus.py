"""Formulas and prose as people write them, from the HTML manuals of mathematical software."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lxml import html

from hack.train.debian import unpack

_MANUALS = (
    *("python-scipy-doc", "python-sympy-doc", "python-sklearn-doc", "python-statsmodels-doc", "python-mpmath-doc"),
    *("python-cvxopt-doc", "sagemath-doc", "lammps-doc", "ceres-solver-doc"),
)
_WORD = re.compile(r"[A-Za-z][a-z]*[,.;:]?")
_MATHJAX = re.compile(r"\\[(\[](.*)\\[)\]]", re.S)
_SHORTEST_FORMULA, _FEWEST_WORDS = 4, 8


@dataclass(frozen=True)
class Corpus:
    papers: list[str]
    manuals: list[str]
    prose: list[str]
    """Words, in the order of their sentences."""

    @cached_property
    def words(self) -> list[str]:
        return sorted({word.lower() for word in self.prose if word.isalpha() and 1 < len(word) < 11})


def gather(papers: Path, work: Path) -> Corpus:
    formulas: dict[str, None] = {}
    paragraphs: dict[str, None] = {}
    for name in _MANUALS:
        for path in sorted(path for path in unpack(name, work).rglob("*.html") if path.is_file()):
            if b'class="math' not in (page := path.read_bytes()):
                continue
            tree = html.fromstring(page)
            found = (_MATHJAX.search(node.text_content()) for node in tree.find_class("math"))
            latex = [each[1] for each in found if each] + tree.xpath(
                "//img[@class='math']/@alt | //*[@class='math']/p/img/@alt"
            )
            formulas |= dict.fromkeys(" ".join(each.split()) for each in latex if len(each) >= _SHORTEST_FORMULA)
            words = ([word for word in node.text_content().split() if _WORD.fullmatch(word)] for node in tree.iter("p"))
            paragraphs |= dict.fromkeys(" ".join(some) for some in words if len(some) >= _FEWEST_WORDS)
    return Corpus(papers.read_text().splitlines(), list(formulas), " ".join(paragraphs).split())
