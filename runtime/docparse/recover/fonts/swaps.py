"""Letters that a font gives the code of another of like shape. The commonest English words show it: `thet`, `wes`."""

from functools import cache

import numpy as np

from docparse.model.glyphs import Flag, Glyphs
from docparse.recover import letters
from docparse.text.runs import spaced_text

_COMMON = frozenset(
    "the and that for with are was this from have not but they which you were had has been their will would there can "  # noqa: SIM905
    "all any each its may more most must other our shall should such than then these those under when where who also "
    "into only over some one two use used about after before between does because could made make year years".split()
)
_ALIKE = {letter: alike for alike in (letters.SHORT, letters.ASCENDING + "it", letters.DESCENDING) for letter in alike}
_FEWEST_GLYPHS, _MOST_GLYPHS, _FEWEST_WORDS, _SPACE = 60, 1200, 3, 0.13


def with_swaps_disputed(glyphs: Glyphs) -> Glyphs:
    counts = np.bincount(glyphs.font[(glyphs.code >= ord("a")) & (glyphs.code <= ord("z"))])
    for font in np.flatnonzero(counts >= _FEWEST_GLYPHS).tolist():
        rows = np.flatnonzero((glyphs.font == font) & (glyphs.flags & (Flag.UNSEEN | Flag.UNMAPPED | Flag.OCR) == 0))
        some = rows[:_MOST_GLYPHS]
        gaps = np.abs(glyphs.box[some, 0] - glyphs.box[some - 1, 2]) > _SPACE * glyphs.size[some]
        if claimed := _claimed(set(spaced_text(glyphs.code[some], gaps)[0].split())):
            glyphs = glyphs.flagged(rows[letters.among(glyphs.code[rows], claimed)], Flag.DISPUTED)
    return glyphs


def _claimed(words: set[str]) -> str:
    """Letters that stand for another in several common words, where no common word has that other."""
    spelled, found = set("".join(words & _COMMON)), set[str]()
    for meant in _ALIKE.keys() - spelled:
        for written, wrong in _misspellings(meant).items():
            if len(words & wrong) >= _FEWEST_WORDS:
                found |= {meant, written}
    return "".join(sorted(found))


@cache
def _misspellings(meant: str) -> dict[str, set[str]]:
    """By the letter that stands in its place."""
    words, found = [word for word in _COMMON if meant in word], {}
    for written in _ALIKE[meant].replace(meant, ""):
        swap = str.maketrans(meant + written, written + meant)
        spellings = {wrong for word in words for wrong in (word.translate(swap), word.replace(meant, written))}
        found[written] = spellings - _COMMON
    return found
