"""Column spans: how far a phrase's cell reaches beyond its ink."""

from bisect import bisect_left
from itertools import groupby

from docparse.tables import cues
from docparse.tables.columns import disjoint
from docparse.tables.phrases import Line, Phrase, join
from docparse.tables.sheet import Sheet

# Distances are in ems.
_OFF_CENTRE = 0.9
_OFF_CENTRE_SHARE = 0.06
_SAME_ALIGNMENT = 0.25


def widen_between_walls(sheet: Sheet, header: int) -> None:
    """Where a rule that parts two columns elsewhere is missing, they are one cell."""
    drawn = sheet.columns.drawn
    if not any(drawn[1:-1]):
        return
    for number, (line, walls) in enumerate(zip(sheet.lines, sheet.walls.tolist(), strict=True)):
        stops = [0, *(edge for edge in range(1, len(walls) - 1) if walls[edge]), len(walls) - 1]
        if len(stops) == len(walls) or not (any(walls) or len(line) == 1):
            continue
        result: Line = []
        for room, group in groupby(line, lambda phrase: bisect_left(stops, phrase.first + 1)):  # noqa: B023
            result += _fill_room(list(group), stops[room - 1], stops[room] - 1, sheet, number < header)
        line[:] = disjoint(result)


def _fill_room(phrases: Line, first: int, last: int, sheet: Sheet, in_header: bool) -> Line:
    if first == last:
        return phrases
    all_drawn = all(sheet.columns.drawn[first + 1 : last + 1])
    if len(phrases) == 1:
        phrase = phrases[0]
        one_cell = all_drawn or _is_centred(phrase, first, last, sheet)
        if not all_drawn and phrase.first == phrase.last and not in_header:
            one_cell = one_cell and not phrase.value and not _is_aligned(phrase, sheet)
    else:
        spread_out = all(cues.is_ideograph(phrase.text) for phrase in phrases)
        one_cell = all_drawn and (spread_out or 2 * len(phrases) <= last - first)
    if not one_cell:
        return phrases
    whole = join(phrases)
    whole.first, whole.last = first, max(last, whole.last)
    return [whole]


def widen_headings(sheet: Sheet, header: int) -> None:
    """A heading covers the columns that its short rule underlines, or else those that it is centred over."""
    loose = [
        [phrase for index, phrase in enumerate(line) if not _widen_to_rule(sheet, number, index, header)]
        for number, line in enumerate(sheet.lines[: header - 1])
    ]
    by_rules = any(len(some) < len(line) for some, line in zip(loose, sheet.lines, strict=False))
    for number in reversed(range(header - 1)):
        _widen_to_centre(sheet, number, loose[number], header, by_rules)


def _room(sheet: Sheet, number: int, index: int) -> tuple[int, int]:
    """The columns that a phrase could take before it meets a neighbour or a wall."""
    line, walls = sheet.lines[number], sheet.walls[number]
    low = line[index - 1].last + 1 if index else 0
    high = line[index + 1].first - 1 if index + 1 < len(line) else len(sheet.columns) - 1
    first, last = line[index].first, line[index].last
    while first > low and not walls[first]:
        first -= 1
    while last < high and not walls[last + 1]:
        last += 1
    return first, last


def _widen_to_rule(sheet: Sheet, number: int, index: int, header: int) -> bool:
    line, band, columns = sheet.lines[number], sheet.bands[number], sheet.columns
    phrase = line[index]
    if band == sheet.bands[header - 1]:
        return False
    for x0, x1 in sheet.floor_pieces[band]:
        if x0 < phrase.centre < x1 and sum(x0 < other.centre < x1 for other in line) == 1:
            low, high = _room(sheet, number, index)
            under = [c for c in range(low, high + 1) if x0 < columns.centre(c, c) < x1]
            if under and len(under) < len(columns) and not _has_headings_before_rule(sheet, number, under):
                phrase.first, phrase.last = under[0], under[-1]
                return True
    return False


def _has_headings_before_rule(sheet: Sheet, number: int, under: list[int]) -> bool:
    below = number + 1
    return sheet.bands[below] == sheet.bands[number] and sum(p.first in under for p in sheet.lines[below]) > 1


def _widen_to_centre(sheet: Sheet, number: int, loose: list[Phrase], header: int, by_rules: bool) -> None:
    line = sheet.lines[number]
    below = [phrase for lower in sheet.lines[number + 1 : header] for phrase in lower]
    headed = {column for phrase in below for column in phrase.columns}
    before = {phrase: (phrase.first, phrase.last) for phrase in loose}
    doubtful = [phrase for phrase in loose if phrase.first == phrase.last and _tops_a_heading(phrase, below, sheet)]
    for phrase in loose:
        low, high = _room(sheet, number, line.index(phrase))
        low = max(low, min(1, phrase.first))
        options = [
            (last - first, -abs(sheet.columns.centre(first, last) - phrase.centre), first, last)
            for first in range(low, phrase.first + 1)
            for last in range(phrase.last, high + 1)
            if _is_centred(phrase, first, last, sheet)
            and headed.issuperset(range(first, last + 1))
            and _leaves_room(line, phrase, last, sheet)
        ]
        if options and phrase.first > 0:
            _, _, phrase.first, phrase.last = max(options)
    spanning = [phrase for phrase in line if phrase.first < phrase.last]
    covered = sum(len(phrase.columns) for phrase in spanning)
    tiled = bool(spanning) and spanning[-1].last == len(sheet.columns) - 1 and covered > len(sheet.columns) / 2
    if by_rules or not tiled or any(phrase.first == phrase.last >= spanning[0].first for phrase in line):
        for phrase in doubtful:
            phrase.first, phrase.last = before[phrase]


def _leaves_room(line: Line, phrase: Phrase, last: int, sheet: Sheet) -> bool:
    """Whether the next heading, if it is centred between columns, keeps those that it needs."""
    following = line[line.index(phrase) + 1 :][:1]
    if not following or last == phrase.last:
        return True
    other, ends = following[0], range(following[0].last, len(sheet.columns))
    return any(_is_centred(other, first, end, sheet) for first in range(last + 1, other.first + 1) for end in ends)


def _tops_a_heading(phrase: Phrase, below: list[Phrase], sheet: Sheet) -> bool:
    """Whether it may be only the first line of one column's heading."""
    under = next((other for other in below if phrase.first in other.columns), None)
    if under is None:
        return True
    offsets = (phrase.x0 - under.x0, phrase.x1 - under.x1, phrase.centre - under.centre)
    return min(map(abs, offsets)) < _SAME_ALIGNMENT * sheet.em


def widen_sections(sheet: Sheet, header: int) -> None:
    """A label alone on its line, across or between columns, heads the rows below it."""
    last = len(sheet.columns) - 1
    for number, line in enumerate(sheet.lines):
        phrase = line[0]
        if len(line) > 1 or 0 < number < header or sheet.walls[number, 1:-1].any():
            continue
        alone = sheet.bands[max(number - 1, 0) : number + 2].count(sheet.bands[number]) == 1
        crosses = phrase.first < phrase.last
        if _is_centred(phrase, 0, last, sheet) and (crosses or alone or not _is_aligned(phrase, sheet)):
            if crosses or number >= header or alone:
                phrase.first, phrase.last = 0, last
        elif phrase.first == 0 and crosses and number >= header:
            phrase.last = last


def _is_centred(phrase: Phrase, first: int, last: int, sheet: Sheet) -> bool:
    columns = sheet.columns
    width = columns.right[last] - columns.left[first]
    between_edges = (columns.edges[first] + columns.edges[last + 1]) / 2
    offset = min(abs(columns.centre(first, last) - phrase.centre), abs(between_edges - phrase.centre))
    return offset < max(_OFF_CENTRE * sheet.em, _OFF_CENTRE_SHARE * width)


def _is_aligned(phrase: Phrase, sheet: Sheet) -> bool:
    """Whether it lines up with text of its own column on a line nearby."""
    return any(
        min(abs(phrase.x0 - other.x0), abs(phrase.x1 - other.x1), abs(phrase.centre - other.centre))
        < _SAME_ALIGNMENT * sheet.em
        for line in sheet.lines[max(phrase.line - 2, 0) : phrase.line + 3]
        for other in line
        if other.line != phrase.line and other.first == other.last == phrase.first
    )
