"""Which lines of text make up each row of a table's body."""

from itertools import compress, groupby, pairwise
from operator import or_
from statistics import median

from docparse.tables import cues
from docparse.tables.separation import CERTAIN, LIKELY, Row, is_row_to_a_line, label_wraps, row_of, separation
from docparse.tables.sheet import Sheet

_MOST_LINES_IN_A_ROW = 9
_PROSE_WORDS = 3
_MISSED_SHARE = 0.3
# Ratios of one distance between baselines to another.
WIDER_PITCH = 1.13
_NARROWER_PITCH = 0.93
_HALF_PITCH, _INTERLEAVED = 0.6, 0.8
# Distances are in ems.
_TIGHTEST_LEADING, _LOOSEST_LEADING = 0.9, 1.7
_TIGHTEST_PADDED_ROW, _LOOSEST_ROW = 1.3, 2.4


def body_rows(sheet: Sheet, start: int) -> tuple[list[Row], bool]:
    """The rows from line `start` on, and whether rules mark each one."""
    units = _interleave(sheet, start)
    steps = list(pairwise(units))
    scores = _running_scores(units, sheet)
    pitches = [_pitch(upper, lower, sheet) for upper, lower in steps]
    ruled = [upper.band != lower.band for upper, lower in steps]
    shaded = [sheet.shades[a.lines[-1]] != sheet.shades[b.lines[0]] for a, b in steps]
    leading = min((pitch for pitch in pitches if pitch > _TIGHTEST_LEADING * sheet.em), default=0)
    spaced = [
        rule or (pitch > WIDER_PITCH * leading and not _is_next_paragraph(unit, score))
        for rule, pitch, unit, score in zip(ruled, pitches, units[1:], scores, strict=True)
    ]
    if _labels_mark_rows(units, ruled, list(map(or_, spaced, shaded)), scores):
        opened = [mark or _opens_record(*step) for mark, step in zip(spaced, steps, strict=True)]
        return _gather(units, opened, sheet, 0), False
    if _only_group(ruled, pitches) and is_row_to_a_line(sheet, start):
        return units, False
    boxed = bool(sheet.walls[:, 1:-1].any())
    marked = list(map(or_, ruled, shaded))
    if _marks_rows(ruled, scores, CERTAIN if boxed and sum(ruled) > 1 else LIKELY) or (
        boxed and _is_one_row(units, scores, sheet)
    ):
        return _gather(units, _with_faded_rules(steps, marked, pitches, scores, sheet.em), sheet, CERTAIN), True
    if any(shaded) and _marks_rows(marked, scores, CERTAIN if sum(shaded) > 1 else LIKELY):
        return _gather(units, marked, sheet, CERTAIN), False
    # Rows of several lines would leave at least every other step unspaced. Formulas just space lines unevenly.
    if (spaced == ruled or 2 * sum(spaced) > len(spaced)) and is_row_to_a_line(sheet, start):
        return units, False
    if leading > _LOOSEST_LEADING * sheet.em or not _marks_rows(spaced, scores, LIKELY):
        return _gather(units, spaced, sheet, 0), False
    return _gather(units, spaced, sheet, CERTAIN, if_labelled=LIKELY), False


def _labels_mark_rows(units: list[Row], ruled: list[bool], marks: list[bool], scores: list[float]) -> bool:
    """Whether no label wraps, so that each begins a row, as in a list of options that rules only group."""
    openers = compress(units, [True, *ruled])
    if any(0 not in unit.opening for unit in openers):
        return False
    steps = zip(pairwise(units), marks, scores, strict=True)
    labelled = [(upper, lower, score) for (upper, lower), mark, score in steps if not mark and 0 in lower.opening]
    clear = sum(score > LIKELY for _, _, score in labelled)
    return (
        clear >= max(2, len(labelled) / 2)
        and len(labelled) > _MISSED_SHARE * sum(marks)
        and all(len(lower.opening) > 1 for _, lower, _ in labelled)
        and not any(label_wraps(a.closing[0], b.opening[0]) for a, b, _ in labelled if 0 in a.closing)
    )


def _only_group(ruled: list[bool], pitches: list[float]) -> bool:
    """Whether many lines with no rule between them are as far apart as those with one. Wrapped lines are closer."""
    across = list(compress(pitches, ruled))
    within = [pitch for pitch, rule in zip(pitches, ruled, strict=True) if not rule]
    return len(within) > max(1, len(across) / 2) and bool(across) and min(within) > _NARROWER_PITCH * median(across)


def _opens_record(upper: Row, lower: Row) -> bool:
    return 0 in lower.opening and not any(cues.is_unfinished(phrase.text) for phrase in upper.closing.values())


def _with_faded_rules(
    steps: list[tuple[Row, Row]], ruled: list[bool], pitches: list[float], scores: list[float], em: float
) -> list[bool]:
    """A scan loses rules. One was there if a whole row follows at the distance that ruled rows keep."""
    usual = median([pitch for pitch, rule in zip(pitches, ruled, strict=True) if rule] or [0])
    padded = usual > _TIGHTEST_PADDED_ROW * em
    whole = (0 in b.opening or len(a.closing.keys() & b.opening.keys()) > 1 for a, b in steps)
    return [
        rule or (padded and is_whole and score > LIKELY and _NARROWER_PITCH < pitch / usual < WIDER_PITCH)
        for rule, is_whole, pitch, score in zip(ruled, whole, pitches, scores, strict=True)
    ]


def _running_scores(units: list[Row], sheet: Sheet) -> list[float]:
    """Each unit's separation from the row that the text alone suggests before it."""
    scores = []
    row = Row(0)
    for upper, lower in pairwise(units):
        row.add(upper)
        score = separation(row, lower, sheet)
        # One more line of a cell, such as the next item of a list, is never likely to be a row.
        lone = len(lower.opening) == 1 and 0 not in lower.opening
        scores.append(min(score, LIKELY) if lone and score <= CERTAIN else score)
        if scores[-1] > 0 or upper.band != lower.band:
            row = Row(0)
    return scores


def _is_one_row(units: list[Row], scores: list[float], sheet: Sheet) -> bool:
    """Whether a box's lines are the cells of one row, some longer than others."""
    whole = sum(len(unit.opening) == len(sheet.columns) for unit in units)
    ragged = len(sheet.floor_heights) > 1 and 2 * whole <= len(units) + 1
    return ragged and len(units) < _MOST_LINES_IN_A_ROW and all(score <= LIKELY for score in scores)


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


def _gather(
    units: list[Row], marks: list[bool], sheet: Sheet, needed: float, if_labelled: float = CERTAIN
) -> list[Row]:
    """Rows begin at marks, and where the separation exceeds `needed`, or for a labelled line `if_labelled`."""
    rows = units[:1]
    for unit, mark in zip(units[1:], marks, strict=True):
        if mark or separation(rows[-1], unit, sheet) > (min(needed, if_labelled) if 0 in unit.opening else needed):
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
    pitch = min(median(pitches), _LOOSEST_ROW * sheet.em) if pitches else sheet.em
    reach = max(_HALF_PITCH * pitch, min(_INTERLEAVED * pitch, sheet.em))
    units: list[Row] = []
    for _, band in groupby(lines, lambda line: line.band):
        chained = False
        for line in band:
            number = line.lines[0]
            near = chained and sheet.middles[number] - sheet.middles[number - 1] < reach
            apart = near and not line.opening.keys() & {phrase.first for phrase in sheet.lines[number - 1]}
            if apart and not _starts_record(units[-1], line, sheet):
                units[-1].add(line)
            else:
                units.append(line)
            chained = True
    return units


def _starts_record(upper: Row, lower: Row, sheet: Sheet) -> bool:
    shared = len(upper.closing.keys() & lower.opening.keys())
    return shared > 0 and separation(upper, lower, sheet) > (0.0 if 2 * shared > len(sheet.columns) else CERTAIN)
