"""Lines that OCR has read, and the signs in them that it was looking at a formula."""

import re
from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec import Struct

from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, as_boxes, bounds, run_bounds
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.math_symbols import FUNCTIONS
from docparse.model.scripts import is_ideographic
from docparse.patterns import regex
from docparse.text.lines import find_lines
from docparse.text.runs import spaced_text

_SIGNS = np.isin(
    np.arange(0x2400),
    [ord("="), *range(0x391, 0x3BC), *range(0x3BD, 0x3F6), *range(0x2200, 0x2212), *range(0x221A, 0x22FF)],
)
_WORD = regex(r"(?<![^\s(“\"])[A-Za-z][a-z]{2,}(?![^\s.,;:!?)”\"-])")
_IDEOGRAPHS = regex(r"[\u3040-\u9fff]{2}")
_TEXT = regex(
    r"[(\[“\"‘']*(?:[^\W\d_α-ωΑ-Ω]{2,}|[aAI]|[A-Z]\.|[-−$€£¥]?\d[\d.,:/]*(?:%|[a-z]{1,2})?|[&•·–—-])"
    r"(?:[-–—’'/.][^\W_]*)*[)\]”\"’.,;:!?]*"
)
"""A word, number or mark as running text has them."""
_NUMBERS = regex(r"(?=.*\d.*\d)[-−–+±<>≤≥~$€£¥%*†\d.,() ]{3,}")
_MARKER = regex(r"(?:Ex\. ?(?:\d{1,2}\.)?|\d{1,3}\.(?![\d.,])|[(（][A-D][)）]) ?")
_ONLY_IN_CODE = regex(r"[;{}_\"#]|[=:!<>+]=|[a-z]{2}\.[a-z]|[a-z]{4}\(|[a-z]{4} ?=")
_IDENTIFIER = regex(r"[A-Za-z]{3}_[A-Za-z]{3}")
_NAME = regex("[A-Za-z]{4,}")
_SURE, _MOSTLY = 0.8, 0.6
_COLUMN_GAP = 2.0
"""In ems."""
_MATHEMATICAL_PAGE, _MATHEMATICAL_SHARE = 3, 0.02


class ScannedLine(Struct, frozen=True, eq=False, dict=True):
    rows: Indexes
    """Left to right."""
    text: str
    offsets: Indexes
    """Of each glyph in `text`."""
    box: Box
    baseline: float
    size: float
    group: int

    @cached_property
    def words(self) -> list[re.Match[str]]:
        plain = [word for word in _WORD.finditer(self.text) if word[0] not in FUNCTIONS]
        return plain + list(_IDEOGRAPHS.finditer(self.text))

    @property
    def is_numbers(self) -> bool:
        """Amounts or measurements, as in the cells of a table."""
        return bool(_NUMBERS.fullmatch(self.text))

    @property
    def marker(self) -> re.Match[str] | None:
        """What numbers an exercise or one of its answers."""
        return _MARKER.match(self.text)

    def markers(self, glyphs: Glyphs) -> list[Indexes]:
        """The glyphs of each. Exercises can stand side by side."""
        left, _, right, _ = glyphs.ink[self.rows].T
        starts = self.offsets[np.append(True, left[1:] - right[:-1] > _COLUMN_GAP * self.size)].tolist()
        return [self.rows_in(*found.span()) for start in starts if (found := _MARKER.match(self.text, start))]

    def has_sign(self, glyphs: Glyphs) -> bool:
        return bool(_SIGNS.take(glyphs.code[self.rows], mode="clip").any())

    def rows_in(self, start: int, stop: int) -> Indexes:
        """The glyphs of part of `text`."""
        return self.rows[np.searchsorted(self.offsets, start) : np.searchsorted(self.offsets, stop)]

    def word_boxes(self, glyphs: Glyphs) -> Floats:
        """Of the words that OCR is sure of."""
        words = (self.rows_in(*word.span()) for word in self.words)
        return as_boxes([bounds(glyphs.box[rows]) for rows in words if glyphs.confidence[rows].min() > _SURE])

    def oddities(self, glyphs: Glyphs) -> list[Indexes]:
        """The glyphs of each word that does not look like text, or that was hard to read."""
        odd = []
        for word in re.finditer(r"[^\s\u3000-\u9fff，；：！？]+", self.text):
            rows = self.rows_in(*word.span())
            uneven = np.ptp(glyphs.size[rows]) > 0.1 * self.size
            leaning = len(rows) < 4 and glyphs.has(Flag.ITALIC)[rows].any()
            if (
                not _TEXT.fullmatch(word[0])
                or glyphs.confidence[rows].min() < _SURE
                or uneven
                or leaning
                or re.search("[a-z][A-Z]", word[0])
            ):
                odd.append(rows)
        return odd


def shows_math(glyphs: Glyphs) -> bool:
    """Whether OCR saw an equals sign, a Greek letter or the like anywhere on the page."""
    read = glyphs.has(Flag.OCR)
    return bool(read.any() and _SIGNS.take(glyphs.code[read], mode="clip").any())


def is_working(glyphs: Glyphs, rows: Indexes) -> bool:
    """Whether what passes for code on a scan is a worked example: equations, and no names or signs of a program."""
    own = glyphs[rows]
    text = spaced_text(own.code, own.has(Flag.SPACE_BEFORE))[0]
    return bool(own.has(Flag.OCR).all()) and text.count("=") > 1 + 3 * len(_ONLY_IN_CODE.findall(text))


def is_mostly_names(glyphs: Glyphs) -> bool:
    """Whether OCR surely read long words here, as in a line of code. It spells those better than the formula model."""
    text = spaced_text(glyphs.code, glyphs.has(Flag.SPACE_BEFORE))[0]
    letters = sum(len(name) for name in _NAME.findall(text) if name not in FUNCTIONS)
    return letters > _MOSTLY * len(glyphs) and bool(glyphs.confidence.mean() > _SURE)


def lines_worth_a_look(glyphs: Glyphs, lines: list[ScannedLine]) -> list[ScannedLine]:
    """On a page with only a sign or two, such as a form or a receipt, just the lines that have one."""
    lines = [line for line in lines if not _IDENTIFIER.search(line.text)]  # A name in snake case marks code.
    with_sign = [line for line in lines if line.has_sign(glyphs)]
    return lines if len(with_sign) >= max(_MATHEMATICAL_PAGE, _MATHEMATICAL_SHARE * len(lines)) else with_sign


def scanned_lines(glyphs: Glyphs, groups: list[Indexes]) -> list[ScannedLine]:
    read = glyphs.has(Flag.OCR) & (glyphs.turn == 0)
    groups = [group[read[group]] for group in groups]
    rows = np.concatenate([np.empty(0, np.intp), *groups])
    if not len(rows):
        return []
    group = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    lines = find_lines(glyphs[rows], group, np.zeros(len(rows), bool))
    rows, group = rows[lines.order], group[lines.order]
    spaced = glyphs.has(Flag.SPACE_BEFORE)[rows] & ~is_ideographic(glyphs.code[rows])
    spaced[1:] |= lines.boxes[1:, 0] - lines.boxes[:-1, 2] > 0.5 * glyphs.size[rows[1:]]
    spaced[lines.starts] = False
    boxes, baseline = run_bounds(lines.boxes, lines.starts).tolist(), glyphs.baseline
    result = []
    for (start, stop), box, main in zip(pairwise([*lines.starts, len(rows)]), boxes, rows[lines.main], strict=True):
        text, offsets = spaced_text(glyphs.code[rows[start:stop]], spaced[start:stop])
        measures = float(baseline[main]), float(glyphs.size[main]), int(group[start])
        result.append(ScannedLine(rows[start:stop], text, offsets, tuple(box), *measures))
    return result


def usual_size(lines: list[ScannedLine]) -> float:
    """That of the running text: OCR cannot measure a formula's."""
    weights = [1 + 20 * len(line.words) for line in lines]
    return float(np.quantile([line.size for line in lines], 0.5, weights=weights, method="inverted_cdf"))
