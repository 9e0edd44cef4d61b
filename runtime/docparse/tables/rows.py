"""Which lines of text make up each row."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import or_
from statistics import fmean, median

from docparse.tables import cues
from docparse.tables.phrases import Phrase
from docparse.tables.sheet import Sheet

_MOST_LINES_IN_A_ROW = 9
WIDER_PITCH = 1.13
_INTERLEAVED = 0.8
_OVERLAPPING = 0.72
_PROSE_WORDS = 3
# Distances are in ems.
_OUTDENT = 0.4
_TIGHTEST_PADDED_ROW = 1.3
_LOOSEST_LEADING = 1.7

# Evidence that a line begins a row: above zero it does. Where rules or gaps mark the rows, it must be `_CERTAIN`.
LIKELY, _CERTAIN = 1.2, 2.0
_MISSED_SHARE = 0.3


@dataclass(slots=True)
class Row:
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


def body_rows(sheet: Sheet, start: int) -> tuple[list[Row], bool]:
    """The rows from line `start` on, and whether rules mark each one."""
    units = _interleave(sheet, start)
    steps = list(pairwise(units))
    scores = _running_scores(units, sheet)
    pitches = [_pitch(upper, lower, sheet) for upper, lower in steps]
    ruled = [upper.band != lower.band for upper, lower in steps]
    boxed = bool(sheet.walls[:, 1:-1].any())
    if _marks_rows(ruled, scores, _CERTAIN if boxed and sum(ruled) > 1 else LIKELY) or (
        boxed and _is_one_row(steps, scores)
    ):
        return _gather(units, _with_faded_rules(ruled, pitches, scores, sheet.em), sheet, _CERTAIN), True
    shaded = [sheet.shades[a.lines[-1]] != sheet.shades[b.lines[0]] for a, b in steps]
    marked = list(map(or_, ruled, shaded))
    if any(shaded) and _marks_rows(marked, scores, _CERTAIN if sum(shaded) > 1 else LIKELY):
        return _gather(units, marked, sheet, _CERTAIN), False
    leading = min((pitch for pitch in pitches if pitch > 0.9 * sheet.em), default=0)
    spaced = [
        rule or (pitch > WIDER_PITCH * leading and not _is_next_paragraph(unit, score))
        for rule, pitch, unit, score in zip(ruled, pitches, units[1:], scores, strict=True)
    ]
    if leading > _LOOSEST_LEADING * sheet.em or not _marks_rows(spaced, scores, LIKELY):
        return _gather(units, spaced, sheet, 0), False
    headed = [0 in unit.opening and score > LIKELY for unit, score in zip(units[1:], scores, strict=True)]
    return _gather(units, list(map(or_, spaced, headed)), sheet, _CERTAIN), False


def _with_faded_rules(ruled: list[bool], pitches: list[float], scores: list[float], em: float) -> list[bool]:
    """A scan loses rules. One was there if a whole row follows at the distance that ruled rows keep."""
    usual = median([pitch for pitch, rule in zip(pitches, ruled, strict=True) if rule] or [0])
    padded = usual > _TIGHTEST_PADDED_ROW * em
    steps = zip(ruled, pitches, scores, strict=True)
    return [rule or (padded and score > LIKELY and 0.93 < pitch / usual < 1.15) for rule, pitch, score in steps]


def _running_scores(units: list[Row], sheet: Sheet) -> list[float]:
    """Each unit's separation from the row that the text alone suggests before it."""
    scores = []
    row = Row(0)
    for upper, lower in pairwise(units):
        row.add(upper)
        scores.append(separation(row, lower, sheet))
        if scores[-1] > 0 or upper.band != lower.band:
            row = Row(0)
    return scores


def _is_one_row(steps: list[tuple[Row, Row]], scores: list[float]) -> bool:
    ragged = not steps or any(upper.opening.keys() != lower.opening.keys() for upper, lower in steps)
    return ragged and len(steps) < _MOST_LINES_IN_A_ROW and all(score <= LIKELY for score in scores)


def _pitch(upper: Row, lower: Row, sheet: Sheet) -> float:
    shared = upper.closing.keys() & lower.opening.keys()
    steps = (lower.opening[column].baseline - upper.closing[column].baseline for column in shared)
    return min(steps, default=sheet.middles[lower.lines[0]] - sheet.middles[upper.lines[-1]])


def _is_next_paragraph(unit: Row, score: float) -> bool:
    column, phrase = next(iter(unit.opening.items()))
    return len(unit.opening) == 1 and column > 0 and score < 1 and cues.word_count(phrase.text) > _PROSE_WORDS


def _marks_rows(marks: list[bool], scores: list[float], doubt: float) -> bool:
    """Whether these marks part all rows, and not only groups of rows. Scores above `doubt` say that they do not."""
    missed = sum(score > doubt for mark, score in zip(marks, scores, strict=True) if not mark)
    return any(marks) and missed <= _MISSED_SHARE * sum(marks)


def _gather(units: list[Row], marks: list[bool], sheet: Sheet, threshold: float) -> list[Row]:
    rows = units[:1]
    for unit, mark in zip(units[1:], marks, strict=True):
        if mark or separation(rows[-1], unit, sheet) > threshold:
            rows.append(unit)
        else:
            rows[-1].add(unit)
    return rows


def _interleave(sheet: Sheet, start: int) -> list[Row]:
    """Join lines that lie between each other's baselines, as vertically centred cells do."""
    lines = [row_of(sheet, number) for number in range(start, len(sheet.lines))]
    last_seen: dict[int, float] = {}
    pitches = []
    for line in lines:
        middle = sheet.middles[line.lines[0]]
        pitches += [middle - last_seen[column] for column in line.opening if column in last_seen]
        last_seen |= dict.fromkeys(line.opening, middle)
    pitch = min(median(pitches), 2.4 * sheet.em) if pitches else sheet.em
    units: list[Row] = []
    for _, band in groupby(lines, lambda line: line.band):
        chained = False
        for line in band:
            number = line.lines[0]
            near = chained and sheet.middles[number] - sheet.middles[number - 1] < _INTERLEAVED * pitch
            apart = near and not line.opening.keys() & {phrase.first for phrase in sheet.lines[number - 1]}
            if apart and not _starts_record(units[-1], line, sheet):
                units[-1].add(line)
            else:
                units.append(line)
            chained = True
    return units


def _starts_record(upper: Row, lower: Row, sheet: Sheet) -> bool:
    shared = len(upper.closing.keys() & lower.opening.keys())
    return shared > 0 and separation(upper, lower, sheet) > (0.0 if 2 * shared > len(sheet.columns) else _CERTAIN)


def separation(upper: Row, lower: Row, sheet: Sheet) -> float:
    """How sure it is that `lower` begins a row, from the pairs of phrases that would share a cell if it did not."""
    pairs = [(upper.closing[column], below) for column, below in lower.opening.items() if column in upper.closing]
    if not pairs:
        return 1.0
    votes = [_vote(upper.opening[below.first], above, below, sheet) for above, below in pairs]
    values = sum(vote > _CERTAIN for vote in votes)
    if values and len(pairs) > 1 and 2 * len(pairs) >= len(upper.closing):
        return _CERTAIN + values / len(pairs)
    score = (max(votes) + fmean(votes)) / 2
    if 0 in lower.opening and 0 in upper.closing and _has_ended(upper, lower):
        return _CERTAIN
    if len(pairs) > 1 and len(pairs) == len(upper.closing):
        score += 0.5
    elif 0 not in lower.opening and 2 * len(pairs) <= len(upper.closing):
        score -= 1.0
    return min(score, _CERTAIN)


def _has_ended(upper: Row, lower: Row) -> bool:
    """Whether the first column's text stopped short of the row's last line, so that more of it is another cell."""
    label, next_label = upper.closing[0], lower.opening[0]
    last = max(phrase.baseline for phrase in upper.closing.values())
    return len(lower.opening) > 1 and min(last - label.baseline, next_label.baseline - last) > 0.9 * label.size


def _vote(opening: Phrase, above: Phrase, below: Phrase, sheet: Sheet) -> float:
    if below.baseline - above.baseline < _OVERLAPPING * max(above.size, below.size):
        return -3.0
    if above.last != below.last:
        return 1.5
    if cues.is_unfinished(above.text):
        return -2.0
    if above.value and below.value:
        return _vote_on_values(above, below, sheet)
    if (
        (above.style != below.style and below.text[0] not in "(（")
        or above.text[-1] in ":："
        or below.text[-1] in ":："
    ):
        return 1.5
    return _vote_on_text(opening, above, below, sheet)


def _vote_on_text(opening: Phrase, above: Phrase, below: Phrase, sheet: Sheet) -> float:
    full = _is_full(above, below, sheet)
    if (
        below.x0 < opening.x0 - _OUTDENT * below.size
        and below.first == 0
        and not (full and cues.is_ideograph(above.text[-1]))
        and not below.text[0].islower()
        and _is_flush(opening, below, sheet)
    ):
        return 1.5
    long = cues.word_count(above.text) >= _PROSE_WORDS
    if below.text[0].islower() and below.text[:2].isascii() and (opening.text[0].isupper() or (long and full)):
        return -2.0 if full else -0.5
    if below.text[0] in "(（":
        return -1.0
    if above.value or below.value or not full:
        return 1.0
    if below.text[0].isupper() and (above.text[-1] in ".?!" or (above.text[0].islower() and above is not opening)):
        return 1.0
    if below.text[0].isupper() and long and above.text.rsplit(" ", 1)[-1].islower():
        return 0.5
    return -0.7 if long else -0.2 if above.words else 0.5


def _is_flush(above: Phrase, below: Phrase, sheet: Sheet) -> bool:
    """Whether they are set from the left: a centred line begins further out only by being longer."""
    return min(abs(above.centre - below.centre), abs(above.x1 - below.x1)) > 0.1 * sheet.em


def _vote_on_values(above: Phrase, below: Phrase, sheet: Sheet) -> float:
    if below.text[0] in "([" and above.text[0] not in "([":
        return 1.5
    # An amount too long for its cell wraps like a word.
    tail = (
        2 * len(below.text) < len(above.text)
        and below.text[-1].isdigit()
        and cues.is_cut_amount(above.text, below.text)
    )
    return 0.5 if tail and _is_full(above, below, sheet) else 3.0


def _is_full(above: Phrase, below: Phrase, sheet: Sheet) -> bool:
    """Whether the next line's first word would not have fitted on this one."""
    word = below.words[0] if below.words else below
    needed = below.size if cues.is_ideograph(word.text[0]) else word.x1 - word.x0 + 0.3 * below.size
    columns = sheet.columns
    left = columns.left[above.first]
    start = above.x0 if abs(above.centre - below.centre) > 0.1 * sheet.em and above.x0 - left < 3 * sheet.em else None
    return above.x1 - above.x0 + needed > columns.right[above.last] - (start or left) - 0.1 * sheet.em
