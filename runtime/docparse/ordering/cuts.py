"""Cutting a group of blocks along its white space, into the parts that are read one after another."""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate, chain, pairwise
from math import inf
from operator import attrgetter, or_

from msgspec import Struct

UNRANKED = -1
_ALIGNED, _WIDE_GAP = 4.0, 30.0
"""In points."""
_SLIM, _NARROW, _MOSTLY, _FEWEST_PAIRS = 0.15, 0.5, 0.75, 4
_ONE_LINE = 14.0


class Piece(Struct, frozen=True):
    number: int
    left: float
    top: float
    right: float
    bottom: float
    rank: int
    is_float: bool
    is_heading: bool


Group = list[Piece]


def cut(group: Group, in_order: bool) -> list[Group]:
    """Only the group itself, if no cut is sound."""
    stacks, bands = _stacks(group), _bands(group)
    if len(stacks) == 1:
        return _rejoin_columns(_sections(bands)) if in_order else _sections(bands)
    gutters = [n for n in range(1, len(stacks)) if _are_side_by_side(_joined(stacks[:n]), _joined(stacks[n:]))]
    if not gutters:
        return bands
    columns = _split(stacks, gutters)
    if in_order and len(columns) == 2 and _are_values(*columns) and len(bands) > 1:
        return bands
    if breaks := _section_breaks(bands, columns, in_order):
        return _split(bands, breaks)
    if gutters := [n for n in range(1, len(columns)) if not _are_keys(columns[n - 1], columns[n])]:
        return _split(columns, gutters)
    rows = _keyed_rows(group, columns[0])
    return rows if len(rows) > 1 else columns


def _stacks(group: Group) -> list[Group]:
    return _runs(group, attrgetter("left", "right"))


def _bands(group: Group) -> list[Group]:
    return _runs(group, attrgetter("top", "bottom"))


def _runs(group: Group, extent: Callable[[Piece], tuple[float, float]]) -> list[Group]:
    """The pieces along one axis, parted wherever none covers it."""
    runs: list[Group] = []
    reach = -inf
    for piece in sorted(group, key=extent):
        start, stop = extent(piece)
        if start > reach:
            runs.append([])
        runs[-1].append(piece)
        reach = max(reach, stop)
    return runs


def _joined(groups: list[Group]) -> Group:
    return list(chain.from_iterable(groups))


def _split(groups: list[Group], places: list[int]) -> list[Group]:
    return [_joined(groups[start:stop]) for start, stop in pairwise([0, *places, len(groups)])]


def _gap(above: Group, below: Group) -> float:
    return min(piece.top for piece in below) - max(piece.bottom for piece in above)


def _ranks(group: Group) -> list[int]:
    """Of the running text. Floats are often drawn out of turn."""
    return [piece.rank for piece in group if piece.rank != UNRANKED and not piece.is_float]


def _is_drawn_before(first: Group, second: Group) -> bool:
    return max(_ranks(first), default=inf) < min(_ranks(second), default=-inf)


def _are_side_by_side(left: Group, right: Group) -> bool:
    return len(_bands(left + right)) < len(_bands(left)) + len(_bands(right))


def _sections(bands: list[Group]) -> list[Group]:
    """Bands that leave a gutter open belong together. The closest are joined first."""
    sections, gaps = list(bands), [_gap(*pair) for pair in pairwise(bands)]
    untried = list(gaps)
    while untried and (gap := min(untried)) < inf:
        n = untried.index(gap)
        untried[n] = inf
        if len(_stacks(both := sections[n] + sections[n + 1])) > 1:
            sections[n : n + 2] = [both]
            del gaps[n], untried[n]
            around = slice(max(n - 1, 0), n + 1)
            untried[around] = gaps[around]
    return sections


def _rejoin_columns(sections: list[Group]) -> list[Group]:
    """A figure or quotation across the gutter ends no section if the columns are drawn on past it."""
    joined: list[Group] = []
    for section in sections:
        for start in reversed(range(len(joined))):
            if _ranks(joined[start]):
                if not _runs_on(joined[start], section):
                    break
                section = _joined(joined[start:]) + section
                del joined[start:]
        joined.append(section)
    return joined


def _runs_on(above: Group, below: Group) -> bool:
    """Whether the text goes down into `below` before it comes back up to another column of `above`."""
    text = [piece for piece in below if _ranks([piece])]
    if not text:
        return False
    first = min(text, key=lambda piece: piece.rank)
    if first.is_heading:
        return False
    later = [piece for piece in above if piece.rank > first.rank and not piece.is_float]
    return any(piece.left > first.right for piece in later) and not any(
        piece.left < first.left + _ALIGNED for piece in later
    )


def _section_breaks(bands: list[Group], columns: list[Group], in_order: bool) -> list[int]:
    """The bands at which reading starts again from the left, though the gutters run on."""
    column = {piece.number: number for number, stack in enumerate(columns) for piece in stack}
    spread = [{column[piece.number] for piece in band} for band in bands]
    above, below = list(accumulate(spread, or_)), list(accumulate(spread[::-1], or_))[::-1]
    # A heading below the end of the columns belongs to what follows them, and so does text under a row of floats.
    breaks = [len(bands) - 1] * all(piece.is_heading for piece in bands[-1])
    text = next((n for n, band in enumerate(bands) if not all(piece.is_float for piece in band)), 0)
    breaks += [text] * (len(below[text]) == 1)
    if not (in_order and _is_drawn_by_column(_joined(bands), column)):
        breaks += [
            n
            for n in range(1, len(bands))
            if len(above[n - 1]) > 1 and _gap(*bands[n - 1 : n + 1]) > _WIDE_GAP and len(below[n]) > 1
        ]
        breaks += _drawn_breaks(bands, column) if in_order else []
    # A row of titles stays with the columns under it.
    titles = {n + 1 for n, band in enumerate(bands) if len(spread[n]) > 1 and _are_titles(band, columns[-1])}
    return sorted(set(breaks) - {0} - titles)


def _are_titles(band: Group, last_column: Group) -> bool:
    """One that is flush right, such as a bill's number, heads the page and not its column."""
    left, right = min(piece.left for piece in last_column), max(piece.right for piece in last_column)
    return all(
        piece.is_heading and not (piece.right > right - _ONE_LINE and piece.left > left + _WIDE_GAP) for piece in band
    )


def _is_drawn_by_column(group: Group, column: dict[int, int]) -> bool:
    text = sorted((piece for piece in group if _ranks([piece])), key=lambda piece: piece.rank)
    visited = [column[piece.number] for piece in text]
    return visited == sorted(visited) and len(set(visited)) > 1


def _drawn_breaks(bands: list[Group], column: dict[int, int]) -> list[int]:
    """Where the content stream finishes all that is above before it starts on what is below."""
    rows, ends, by_chance = [], [], 0
    for n in range(1, len(bands)):
        above, below = _joined(bands[:n]), _joined(bands[n:])
        if not _is_drawn_before(above, below):
            continue
        upper, lower = ({column[piece.number] for piece in part if _ranks([piece])} for part in (above, below))
        if len(upper) > 1 and len(lower) > 1:
            # Cards start level with each other. Paragraphs that merely end at one height do not.
            opening = {column[piece.number] for piece in bands[n] if piece.top < bands[n][0].top + _ALIGNED}
            is_row = len(opening) > 1 and not all(piece.is_heading for piece in bands[n - 1])
            is_row |= len(upper | lower) > 2 and len(bands) > _FEWEST_PAIRS and len(bands[n]) > 2
            rows += [n] * is_row
            by_chance += not is_row
        elif (_ranks(bands[n]) and _is_drawn_by_column(above, column)) or (
            _ranks(bands[n - 1]) and _is_drawn_by_column(below, column)
        ):
            ends.append(n)
    # A single row of short lines on top is the columns' titles.
    if rows == [1] and all(piece.bottom - piece.top < 2 * _ONE_LINE for piece in bands[0]) and len(bands) > 2:
        return []
    return rows if len(rows) > by_chance else [] if by_chance else ends[:1]


def _are_keys(left: Group, right: Group) -> bool:
    """Whether the left column is labels, numbers or side headings, each level with what it belongs to."""
    if _width(left) < _SLIM * _width(right) and len(left) > 1:
        return True
    aligned = sum(any(_starts_with(key, piece) for piece in right) for key in left)
    if aligned < max(_MOSTLY * len(left), 2):
        return False
    are_lines = sum(key.bottom - key.top < _ONE_LINE for key in left) >= max(_MOSTLY * len(left), _FEWEST_PAIRS)
    return _width(left) < _NARROW * _width(right) or (are_lines and not _is_drawn_before(left, right))


def _are_values(left: Group, right: Group) -> bool:
    """Whether the right column is narrow, and each piece of it is drawn straight after the one beside it."""
    if len(right) < _FEWEST_PAIRS or _width(right) > _MOSTLY * _width(left):
        return False
    drawn = sorted((piece for piece in left + right if _ranks([piece])), key=attrgetter("rank"))
    values = {piece.number for piece in right}
    return len(right) == sum(
        value.number in values and key.number not in values and key.top < value.bottom and value.top < key.bottom
        for key, value in pairwise(drawn)
    )


def _starts_with(key: Piece, piece: Piece) -> bool:
    is_icon = key.is_float and key.top < piece.top < key.bottom
    return is_icon or abs(key.top - piece.top) < _ALIGNED or abs(key.bottom - piece.bottom) < _ALIGNED / 2


def _width(group: Group) -> float:
    return max(piece.right for piece in group) - min(piece.left for piece in group)


def _keyed_rows(group: Group, keys: Group) -> list[Group]:
    starts = [band[0].top for band in _bands(keys)]
    rows: list[Group] = [[] for _ in range(len(starts) + 1)]
    for piece in group:
        rows[bisect(starts, min(piece.top + _ONE_LINE, piece.bottom) if piece not in keys else piece.top)].append(piece)
    return [row for row in rows if row]
