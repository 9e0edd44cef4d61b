"""Whether a line of text begins a row or continues the last one, judged by the text alone."""

from itertools import pairwise
from statistics import fmean

from msgspec import Struct, field

from docparse.tables import cues
from docparse.tables.phrases import Line, Phrase
from docparse.tables.sheet import Sheet

LIKELY, CERTAIN = 1.2, 2.0
"""Above zero a line begins a row. Where rules or gaps mark the rows, it takes more."""

# What two phrases, one under the other, say.
_FIGURES, _UNLIKE, _COULD_HAVE_FITTED, _NEW_ITEM = 3.0, 1.5, 1.0, 0.5
_MAY_WRAP, _PROBABLY_WRAPS, _ASIDE, _WRAPS, _SAME_LINE = -0.2, -0.7, -1.0, -2.0, -3.0
# What the line as a whole adds.
_FILLS_THE_ROW, _LACKS_A_LABEL = 0.5, -1.0

_OPENING = "([（"
_PROSE_WORDS = 3
_FEWEST_WHOLE_LINES = 3
# Distances are in ems.
_OVERLAPPING = 0.72
_NEXT_LINE = 0.9
_OUTDENT = 0.4
_DEEPEST_INDENT = 3.0
_SPACE = 0.3
_EXACT = 0.1


class Row(Struct):
    band: int
    lines: list[int] = field(default_factory=list)
    opening: dict[int, Phrase] = field(default_factory=dict)
    closing: dict[int, Phrase] = field(default_factory=dict)
    """With `opening`, the last and first phrase in each column."""

    def add(self, other: "Row") -> None:
        self.lines += other.lines
        self.opening = other.opening | self.opening
        self.closing |= other.closing


def row_of(sheet: Sheet, number: int) -> Row:
    phrases = {phrase.first: phrase for phrase in sheet.lines[number]}
    return Row(sheet.bands[number], [number], phrases, dict(phrases))


def separation(upper: Row, lower: Row, sheet: Sheet) -> float:
    """How sure it is that `lower` begins a row, from the pairs of phrases that would share a cell if it did not."""
    pairs = [(upper.closing[column], below) for column, below in lower.opening.items() if column in upper.closing]
    if not pairs:
        return _COULD_HAVE_FITTED
    votes = [_vote(upper.opening[below.first], above, below, sheet) for above, below in pairs]
    if _FIGURES in votes and len(pairs) > 1 and 2 * len(pairs) >= len(upper.closing):
        return _FIGURES
    if _has_own_figures(upper, lower, pairs):
        return _FIGURES
    if 0 in lower.opening and 0 in upper.closing and _has_ended(upper, lower):
        return CERTAIN
    score = (max(votes) + fmean(votes)) / 2
    if len(pairs) > 1 and len(pairs) == len(upper.closing):
        score += _FILLS_THE_ROW
    elif 0 not in lower.opening and 2 * len(pairs) <= len(upper.closing):
        score += _LACKS_A_LABEL
    return min(score, CERTAIN)


def _has_own_figures(upper: Row, lower: Row, pairs: list[tuple[Phrase, Phrase]]) -> bool:
    """Whether a label and its figures follow a section's heading, or another label with figures in other columns."""
    if any(below.value for _, below in pairs):
        return False
    figures = [column for column, phrase in lower.opening.items() if phrase.value]
    if 2 * len(figures) < len(lower.opening):
        return False
    return any((p.value and p.first > 0) or p.first < figures[0] <= p.last for p in upper.closing.values())


def is_row_to_a_line(sheet: Sheet, start: int) -> bool:
    """Cells that wrap leave holes beside them. With no hole from line `start` on, a full line is only a long one."""
    lines, width = sheet.lines[start:], len(sheet.columns)
    if len(lines) < _FEWEST_WHOLE_LINES or any(len(line) < width for line in lines):
        return False
    steps = zip(pairwise(lines), pairwise(sheet.bands[start:]), strict=True)
    return not any(_may_be_one_row(upper, lower, sheet) for (upper, lower), (a, b) in steps if a == b)


def _may_be_one_row(upper: Line, lower: Line, sheet: Sheet) -> bool:
    """Of two whole lines. Ideographs have no case to show that they wrap, but every cell would have to be full."""
    pairs = list(zip(upper, lower, strict=False))
    if label_wraps(*pairs[0]) and (lower[0].text[0] in _OPENING or _is_full(*pairs[0], sheet)):
        return True
    if any(cues.is_unfinished(above.text) for above in upper):
        return True
    caseless = any(cues.is_ideograph(below.text[0]) for below in lower)
    return caseless and all(a.text != b.text and _is_full(a, b, sheet) for a, b in pairs)


def label_wraps(above: Phrase, below: Phrase) -> bool:
    return below.text[0] in _OPENING or (above.text[0].isupper() and below.text[0].islower())


def reads_on(above: Phrase, below: Phrase, sheet: Sheet) -> bool:
    return _vote(above, above, below, sheet) == _WRAPS


def _has_ended(upper: Row, lower: Row) -> bool:
    """Whether the first column's text stopped short of the row's last line, so that more of it is another cell."""
    label, next_label = upper.closing[0], lower.opening[0]
    last = max(phrase.baseline for phrase in upper.closing.values())
    return len(lower.opening) > 1 and min(last - label.baseline, next_label.baseline - last) > _NEXT_LINE * label.size


def _vote(opening: Phrase, above: Phrase, below: Phrase, sheet: Sheet) -> float:
    """`opening` is the first line of the cell that `above` is in."""
    if below.baseline - above.baseline < _OVERLAPPING * max(above.size, below.size):
        return _SAME_LINE
    if above.last != below.last:
        return _UNLIKE
    if cues.is_unfinished(above.text):
        return _WRAPS
    aside = below.text[0] in _OPENING
    if above.value and below.value:
        if aside and above.text[0] not in _OPENING:
            return _UNLIKE
        cut = cues.is_cut_amount(above.text, below.text) and _is_full(above, below, sheet)
        return _NEW_ITEM if cut else _FIGURES
    if (above.style != below.style and not aside) or above.text[-1] in ":：" or below.text[-1] in ":：":
        return _UNLIKE
    return _ASIDE if aside else _vote_on_text(opening, above, below, sheet)


def _vote_on_text(opening: Phrase, above: Phrase, below: Phrase, sheet: Sheet) -> float:
    full, long, initial = _is_full(above, below, sheet), cues.word_count(above.text) >= _PROSE_WORDS, below.text[0]
    if initial.islower() and below.text[:2].isascii() and (opening.text[0].isupper() or (long and full)):
        return _WRAPS if full else _PROBABLY_WRAPS
    if cues.is_ideograph(initial) and cues.ends_with_unit(above.text):
        return _COULD_HAVE_FITTED
    if not initial.islower() and _is_outdented(opening, below, sheet) and not (full and cues.is_ideograph(initial)):
        return _UNLIKE
    if above.value and full and initial.islower() and not below.value:
        return _MAY_WRAP  # Its unit.
    if above.value or below.value or not full:
        return _COULD_HAVE_FITTED
    if initial.isupper() and (above.text[-1] in ".?!" or (above.text[0].islower() and above is not opening)):
        return _COULD_HAVE_FITTED
    if initial.isupper() and long and above.text.rsplit(" ", 1)[-1].islower():
        return _NEW_ITEM
    return _PROBABLY_WRAPS if long else _MAY_WRAP if above.words else _NEW_ITEM


def _is_outdented(above: Phrase, below: Phrase, sheet: Sheet) -> bool:
    """A centred or right-aligned line begins further out only by being longer."""
    flush_left = min(abs(above.centre - below.centre), abs(above.x1 - below.x1)) > _EXACT * sheet.em
    return below.first == 0 and flush_left and below.x0 < above.x0 - _OUTDENT * below.size


def _is_full(above: Phrase, below: Phrase, sheet: Sheet) -> bool:
    """Whether the next line's first word would not have fitted on this one."""
    word, em = below.words[0] if below.words else below, sheet.em
    needed = below.size if cues.is_ideograph(word.text[0]) else word.x1 - word.x0 + _SPACE * below.size
    left, right = sheet.columns.left[above.first], sheet.columns.right[above.last]
    indented = abs(above.centre - below.centre) > _EXACT * em and above.x0 - left < _DEEPEST_INDENT * em
    return above.x1 - above.x0 + needed > right - (above.x0 if indented else left) - _EXACT * em
