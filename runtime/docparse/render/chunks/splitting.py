"""Cutting a block into parts that fit."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Protocol

from msgspec.structs import replace

from docparse.model.document import Block, Cell, Span, Table
from docparse.patterns import regex
from docparse.render.tables import header_depth, rows_of
from docparse.text.joining import append_span
from docparse.text.spans import plain_text, spans_of, styled_only

SizeOf = Callable[[Block], int]

# From the best place to cut to the worst: after a line, a sentence, a word, a run of letters, a letter.
_CUTS = [regex(cut) for cut in (r"(?<=\n)", r"(?<=[.!?] )|(?<=[。！？])", r"(?<=[ ，、；])", "(.{32})", "")]
_FIRST_GUESS = 8


class Splitter(Protocol):
    """Gives a block's parts in turn. A unit is what is never cut: a row, a formula, a figure."""

    def __bool__(self) -> bool:
        """Whether anything is left."""

    def count_fitting(self, room: int) -> int:
        """How many of the next units to take for this much room."""

    def take(self, count: int) -> Block: ...


def splitter_for(block: Block, size_of: SizeOf) -> Splitter:
    if block.table and block.table.rows:
        return _Rows(block, block.table, size_of)
    return _Whole(block, size_of) if block.table or block.latex or block.image else _Text(block, size_of)


def end_of(block: Block, room: int, size_of: SizeOf) -> Block | None:
    """The last sentences of a text that fit, or else its last words."""
    spans = spans_of(block.text, block.spans)

    def last(count: int) -> Block:
        return _with_spans(replace(block, marker=None), spans[-count:])

    for cut in _CUTS[1:3]:
        spans = [part for span in spans for part in _cut(span, cut)]
        if count := _most(len(spans), lambda count: size_of(last(count)), room):
            return last(count)
    return None


def _most(available: int, size_of: Callable[[int], int], room: int, guess: int = _FIRST_GUESS) -> int:
    """The largest count that fits. The search spreads out from `guess`, so a right guess is measured only twice."""
    fits, too_many, count, step = 0, available + 1, min(guess, available), 1
    while fits < count < too_many:
        if size_of(count) <= room:
            fits, count = count, min(count + step, available)
        else:
            too_many, count = count, count - step
        step *= 2
    return fits + bisect_right(range(fits + 1, too_many), room, key=size_of)


def _cut(span: Span, cut: re.Pattern[str]) -> list[Span]:
    return [span] if span.math else [replace(span, text=text) for text in cut.split(span.text) if text]


def _with_spans(block: Block, spans: Iterable[Span]) -> Block:
    joined: list[Span] = []
    for span in spans:
        append_span(joined, span)
    return replace(block, text=plain_text(joined), spans=styled_only(joined))


class _Whole:
    def __init__(self, block: Block, size_of: SizeOf) -> None:
        self._left, self._size = [block], size_of(block)

    def __bool__(self) -> bool:
        return bool(self._left)

    def count_fitting(self, room: int) -> int:
        return int(self._size <= room)

    def take(self, count: int) -> Block:
        return self._left.pop()


class _Text:
    def __init__(self, block: Block, size_of: SizeOf) -> None:
        self._block, self._size_of = block, size_of
        # A stack, with the next unit last. Each has the number of the cuts that it has been through.
        self._units = [(span, 0) for span in reversed(spans_of(block.text, block.spans))]
        for _ in _CUTS[:2]:
            self._units = [part for unit in self._units for part in self._finer(*unit)]

    def __bool__(self) -> bool:
        return bool(self._units)

    def count_fitting(self, room: int) -> int:
        """A sentence is cut only where half of the room would stay empty."""
        while True:
            count = _most(len(self._units), lambda count: self._size_of(self._part(count)), room)
            if count == len(self._units) or (count and 2 * self._size_of(self._part(count)) >= room):
                return count
            position = len(self._units) - count - 1
            if self._units[position][1] == len(_CUTS):
                return count
            self._units[position : position + 1] = self._finer(*self._units[position])

    def take(self, count: int) -> Block:
        part = self._part(count)
        del self._units[-count:]
        self._block = replace(self._block, marker=None)
        return part

    def _part(self, count: int) -> Block:
        return _with_spans(self._block, (span for span, _ in reversed(self._units[-count:])))

    @staticmethod
    def _finer(span: Span, cuts: int) -> list[tuple[Span, int]]:
        return [(part, cuts + 1) for part in reversed(_cut(span, _CUTS[cuts]))]


class _Rows:
    """Each part is a table with the whole header. A cell that spans a cut stands on both sides of it."""

    def __init__(self, block: Block, table: Table, size_of: SizeOf) -> None:
        self._block, self._table, self._size_of = block, table, size_of
        self._rows = rows_of(table)
        depth = header_depth(table)
        self._depth = self._next = depth if depth < table.rows else 0
        self._header = [cell for row in self._rows[: self._depth] for cell in row]
        self._from_above: list[Cell] = []
        self._last_count = _FIRST_GUESS

    def __bool__(self) -> bool:
        return self._next < self._table.rows

    def count_fitting(self, room: int) -> int:
        left = self._table.rows - self._next
        return _most(left, lambda count: self._size_of(self._part(count)), room, self._last_count)

    def take(self, count: int) -> Block:
        part, end = self._part(count), self._next + count
        self._from_above = [cell for cell in self._cells(end) if cell.row + cell.row_span > end]
        self._next, self._last_count = end, count
        return part

    def _cells(self, end: int) -> list[Cell]:
        return [*self._from_above, *(cell for row in self._rows[self._next : end] for cell in row)]

    def _part(self, count: int) -> Block:
        first, end, body = self._next, self._next + count, []
        for cell in self._cells(end):
            top, bottom = max(cell.row, first), min(cell.row + cell.row_span, end)
            body.append(replace(cell, row=top - first + self._depth, row_span=bottom - top))
        cells = self._header + sorted(body, key=lambda cell: (cell.row, cell.column))
        table = replace(self._table, rows=self._depth + count, header_rows=self._depth, cells=cells, row_pages=[])
        pages = set(self._table.row_pages[first:end])
        origins = [origin for origin in self._block.origins if origin.page in pages]
        return replace(self._block, table=table, origins=origins or self._block.origins)
