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
_WRAP_STEP = 1.3
_WIDEST_PITCH = 2.2


def widen_between_walls(sheet: Sheet, header: int) -> None:
    """Where a rule that parts two columns elsewhere is missing, they are one cell."""
    drawn = sheet.columns.drawn
    if not any(drawn[1:-1]):
        return
    mostly_walled = sheet.walls[:, 1:-1].any(axis=1).mean() > 0.5
    for number, (line, walls) in enumerate(zip(sheet.lines, sheet.walls.tolist(), strict=True)):
        stops = [0, *(edge for edge in range(1, len(walls) - 1) if walls[edge]), len(walls) - 1]
        if len(stops) == len(walls) or not (any(walls[1:-1]) or (mostly_walled and (any(walls) or len(line) == 1))):
            continue
        result: Line = []
        beside = _beside(sheet, number) + (_beside(sheet, number - 2) if number > 1 else [])
        for room, group in groupby(line, lambda phrase: bisect_left(stops, phrase.first + 1)):  # noqa: B023
            phrases, first, last = list(group), stops[room - 1], stops[room] - 1
            shared = any(first <= phrase.first <= last for phrase in beside)
            result += phrases if shared else _fill_room(phrases, first, last, sheet, number < header)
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
    loose = [[] if _widen_to_repeats(sheet, n) else _widen_to_rules(sheet, n, header) for n in range(header - 1)]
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


def _beside(sheet: Sheet, number: int) -> Line:
    """The next line, if it only holds cells that are centred on the height of this line and the one after."""
    if number + 2 >= len(sheet.lines) or sheet.middles[number + 2] - sheet.middles[number] > _WIDEST_PITCH * sheet.em:
        return []
    above, line, below = sheet.lines[number : number + 3]
    taken = {column for phrase in above + below for column in phrase.columns}
    floors = sheet.floors[sheet.bands[number] : sheet.bands[number + 2]]
    return [] if any(phrase.first in taken or floors[:, phrase.first].any() for phrase in line) else line


def _widen_to_repeats(sheet: Sheet, number: int) -> bool:
    """Where the line below says the same several times over, each heading covers one round of it."""
    below = next((line for line in sheet.lines[number + 1 : number + 3] if len(line) > 3), None)
    if below is None or sheet.walls[number, 1:-1].any():
        return False
    texts, edges = [phrase.text for phrase in below], sheet.columns.edges
    period = next((step for step in range(2, len(texts) // 2 + 1) if texts[-step:] == texts[-2 * step : -step]), 0)
    if not period or len(set(texts[-period:])) < period:
        return False
    count = 2
    while texts[-(count + 1) * period : -count * period] == texts[-period:]:
        count += 1
    rounds = [(below[-n * period].first, below[-n * period + period - 1].last) for n in range(count, 0, -1)]
    headings = [phrase for phrase in sheet.lines[number] if phrase.last >= rounds[0][0]]
    pairs = list(zip(headings, rounds, strict=False))
    if len(headings) != count or not all(edges[first] < p.centre < edges[last + 1] for p, (first, last) in pairs):
        return False
    if len({phrase.text for phrase in headings}) < count:
        return False
    for phrase, columns in pairs:
        phrase.first, phrase.last = columns
    return True


def _widen_to_rules(sheet: Sheet, number: int, header: int) -> list[Phrase]:
    """Returns the phrases that have neither a short rule under them nor shading of their own."""
    line, band, columns = sheet.lines[number], sheet.bands[number], sheet.columns
    loose = dict.fromkeys(line)
    fills, middle = sheet.fills, sheet.middles[number]
    shaded = fills[(fills[:, 1] < middle) & (middle < fills[:, 3]) & (fills[:, 3] < sheet.middles[header - 1])]
    underlines = sheet.floor_pieces[band] if band != sheet.bands[header - 1] else []
    for x0, x1 in underlines or shaded[:, ::2].tolist():
        over = [index for index, phrase in enumerate(line) if x0 < phrase.centre < x1]
        if not over:
            continue
        room = range(_room(sheet, number, over[0])[0], _room(sheet, number, over[-1])[1] + 1)
        under = [column for column in room if x0 < columns.centre(column, column) < x1]
        if len(over) <= len(under) < len(columns) and not _has_headings_before_rule(sheet, number, under, len(over)):
            _share_columns(sheet, number, [line[index] for index in over], range(under[0], under[-1] + 1))
            for index in over:
                loose.pop(line[index], None)
    return list(loose)


def _share_columns(sheet: Sheet, number: int, phrases: list[Phrase], columns: range) -> None:
    """Headings over one unbroken rule each take the columns that they are nearest to the middle of."""
    walls = sheet.walls[number]
    if walls[columns.start + 1 : columns.stop].any():
        return
    first = columns.start
    for index, phrase in enumerate(phrases, 1):
        ends = range(first, columns.stop - (len(phrases) - index))
        last = ends[-1] if index == len(phrases) else min(ends, key=lambda end: _offset(phrase, first, end, sheet))
        phrase.first, phrase.last, first = first, last, last + 1


def _has_headings_before_rule(sheet: Sheet, number: int, under: list[int], count: int) -> bool:
    below = number + 1
    return sheet.bands[below] == sheet.bands[number] and sum(p.first in under for p in sheet.lines[below]) > count


def _widen_to_centre(sheet: Sheet, number: int, loose: list[Phrase], header: int, by_rules: bool) -> None:
    line = sheet.lines[number]
    below = [phrase for lower in sheet.lines[number + 1 : header] for phrase in lower]
    beside = _beside(sheet, number)
    headed = {column for phrase in below if phrase not in beside for column in phrase.columns}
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
    wrapped = len(spanning) == 1 and not all(phrase.value for phrase in below if phrase.first >= spanning[0].first)
    if (
        by_rules
        or not tiled
        or (wrapped and sheet.middles[number + 1] - sheet.middles[number] < _WRAP_STEP * sheet.em)
        or any(phrase.first == phrase.last >= spanning[0].first for phrase in line)
    ):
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
        if len(line) > 1 or 0 < number < header or sheet.walls[number, 1:-1].any() or _beside(sheet, number):
            continue
        alone = sheet.bands[max(number - 1, 0) : number + 2].count(sheet.bands[number]) == 1
        if header <= number < len(sheet.lines) - 1 and sheet.middles[number + 1] - sheet.middles[number] > sheet.em:
            alone = (sheet.bands[number], sheet.shades[number]) != (sheet.bands[number - 1], sheet.shades[number - 1])
        crosses = phrase.first < phrase.last
        if _is_centred(phrase, 0, last, sheet) and (crosses or alone or not _is_aligned(phrase, sheet)):
            if crosses or number >= header or alone:
                phrase.first, phrase.last = 0, last
        elif phrase.first == 0 and crosses and number >= header:
            phrase.last = last


def widen_remarks(sheet: Sheet, header: int) -> None:
    """Words in place of figures, such as "out of memory", cover the empty cells that they are centred on."""
    for number, line in enumerate(sheet.lines[header:], header):
        for index, phrase in enumerate(line[1:], 1):
            if phrase.first < phrase.last and not phrase.value:
                first, last = _room(sheet, number, index)
                if _is_centred(phrase, first, last, sheet):
                    phrase.first, phrase.last = first, last


def _offset(phrase: Phrase, first: int, last: int, sheet: Sheet) -> float:
    """How far a phrase is from the middle of these columns. Unruled ones have several, and the nearest counts."""
    columns = sheet.columns
    middles = (
        columns.centre(first, last),
        (columns.edges[first] + columns.edges[last + 1]) / 2,
        ((columns.right[first - 1] if first else columns.left[0]) + columns.right[last]) / 2,
    )
    return min(abs(middle - phrase.centre) for middle in middles)


def _is_centred(phrase: Phrase, first: int, last: int, sheet: Sheet) -> bool:
    width = sheet.columns.right[last] - sheet.columns.left[first]
    return _offset(phrase, first, last, sheet) < max(_OFF_CENTRE * sheet.em, _OFF_CENTRE_SHARE * width)


def _is_aligned(phrase: Phrase, sheet: Sheet) -> bool:
    """Whether it lines up with text of its own column on a line nearby."""
    return any(
        min(abs(phrase.x0 - other.x0), abs(phrase.x1 - other.x1), abs(phrase.centre - other.centre))
        < _SAME_ALIGNMENT * sheet.em
        for line in sheet.lines[max(phrase.line - 2, 0) : phrase.line + 3]
        for other in line
        if other.line != phrase.line and other.first == other.last == phrase.first
    )
