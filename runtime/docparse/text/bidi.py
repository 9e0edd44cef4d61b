"""From the order in which right-to-left text stands on the page to the order in which it is read."""

import re
import unicodedata

from docparse.model.scripts import RIGHT_TO_LEFT
from docparse.patterns import regex

_RUNS_RIGHT = regex(r"L(?:[LN .-]*[LN])?|N(?:\.?N)*")
_RUNS_LEFT = regex(r"R(?:[RN .-]*R)?")
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "ET": "N", "CS": ".", "ES": ".", "WS": " "}
_MIRRORED = str.maketrans("()[]«»", ")(][»«")
_FACING_ONE_WAY = regex(rf"(?<!\S)([()])(?=\w)([^()]*[{RIGHT_TO_LEFT}])\1(?!\w)")


def logical_order(visual: str, right_to_left: bool) -> list[int]:
    """The positions of a line's characters in reading order. Each mark must come straight after its letter."""
    starts = [i for i, character in enumerate(visual) if i == 0 or unicodedata.category(character) != "Mn"]
    clusters = [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(visual)], strict=True)]
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(visual[start]), "-") for start in starts)
    # After Arabic letters, a percent sign is read after its number and so stands to the left of it.
    for sign in re.finditer(r"[%٪](?=\d)", "".join(visual[start] for start in starts)) if right_to_left else ():
        classes = f"{classes[: sign.start()]}-{classes[sign.end() :]}"
    order = list(range(len(clusters)))
    for run in [re.match(".*", classes)] if right_to_left else _RUNS_LEFT.finditer(classes):
        assert run is not None
        for inner in _RUNS_RIGHT.finditer(classes, run.start(), run.end()):
            order[inner.start() : inner.end()] = order[inner.start() : inner.end()][::-1]
        order[run.start() : run.end()] = order[run.start() : run.end()][::-1]
    return [position for cluster in order for position in clusters[cluster]]


def face_brackets(logical: str) -> str:
    """Producers disagree on whether a mirrored bracket maps to its shape or its meaning; pairs tell which."""
    backwards = re.search(r"(^|\s)[)\]]\w|\w[(\[](\s|$)", _paired(logical))
    return _paired(logical.translate(_MIRRORED) if backwards else logical)


def _paired(logical: str) -> str:
    """In a left-to-right line, PDFium mirrors the bracket after a right-to-left word, but not the one before it."""
    return _FACING_ONE_WAY.sub(r"(\2)", logical)
