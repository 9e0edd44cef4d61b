"""A table's rules and shading."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from docparse.model.document import Box
from hack.train.tables.typeset.arrangement import Arrangement
from hack.train.tables.typeset.design import GRIDS, RULED_COLUMNS
from hack.train.tables.typeset.material import Cell


def rules_of(a: Arrangement) -> list[Box]:
    ys = [y + before / 2 for y, before in zip(a.ys, [*a.before, 0], strict=True)]
    rows = _ruled_rows(a)
    return [*_horizontal(a, ys, rows), *_short_rules(a, ys), *_vertical(a, ys, rows)]


def _ruled_rows(a: Arrangement) -> set[int]:
    """Those with a rule above them."""
    style = a.design.rules
    rows = set(range(a.rows)) if style in (*GRIDS, "rows") else set() if style in ("none", "underlines") else {a.top}
    if "groups" in style:
        rows |= a.content.groups
    if style in ("three lines", "columns") and a.dice.chance(0.5):
        rows |= a.content.totals
    if style in RULED_COLUMNS:
        rows |= set(range(a.top))
    if style == "groups" and a.dice.chance(0.4):
        rows |= {cell.row + 1 for cell in a.cells if cell.columns == a.columns}
    if style in ("groups", "some columns") and a.dice.chance(0.4):
        rows.add(a.rows - 1)
    return {row for row in rows if 0 < row < a.rows}


def _horizontal(a: Arrangement, ys: list[float], rows: set[int]) -> Iterator[Box]:
    style, xs, cells, ends = a.design.rules, a.xs, a.grid(), [0, a.rows]
    if style in ("none", "header", "underlines") or (style == "columns" and a.dice.chance(0.15 if a.top else 0.5)):
        ends = []
    elif style not in (*RULED_COLUMNS, "box") and a.columns > 1:
        ends = a.dice.pick(*[ends] * 6, [0], [a.rows], [])
    for shift in (0, 2)[: 1 + a.dice.chance(0.1)]:
        yield from ((xs[0], y, xs[-1], y) for y in (ys[row] + (shift if row else -shift) for row in ends))
    # Labels may stand beside a grid of figures with no rules between them.
    open_stub = a.columns > 2 and a.numeric[-1] and a.dice.chance(0.07)
    for row in rows:
        for column in np.flatnonzero(cells[row] != cells[row - 1]).tolist():
            if open_stub and not column and row > a.top:
                continue
            if row >= a.top or style in RULED_COLUMNS or cells[row - 1, column] < len(a.cells):
                yield xs[column], ys[row], xs[column + 1], ys[row]


def _short_rules(a: Arrangement, ys: list[float]) -> Iterator[Box]:
    """Under headings that span columns, and around the totals of a statement."""
    dice, style, side, xs, totals = a.dice, a.design.rules, a.design.side, a.xs, a.content.totals
    if style not in (*RULED_COLUMNS, "rows") and dice.chance(0.2 if style == "none" else 0.75):
        trim = dice.pick(side, side, 2.0, 2.0, 0)
        for cell in a.cells:
            if cell.row + cell.rows < a.top and (cell.columns > 1 or (cell.column and style == "underlines")):
                y = ys[cell.row + cell.rows]
                yield xs[cell.column] + trim, y, xs[cell.column + cell.columns] - trim, y
    if a.design.typed and a.rows > a.top + 3 and dice.chance(0.12):
        # The parts of a sum, in a box.
        row, step = dice.randint(a.top + 1, a.rows - 3), dice.pick(1, max(a.columns - 1, 1))
        for left, right in pairwise(xs[1::step]):
            x0, y0, x1, y1 = left + side / 2, ys[row], right - side / 2, ys[row + 2]
            yield from ((x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1))
    if style == "underlines":
        trim, first, below = dice.pick(side, side, 0), dice.pick(1, 1, 1, 0), dice.chance(0.6)
        rows = {a.top * (not a.design.typed or dice.chance(0.4)), a.rows, *totals, *(row + below for row in totals)}
        for row, y in [*((row, a.ys[row]) for row in rows if 0 < row <= a.rows), (a.rows, a.ys[-1] + 2)]:
            yield from ((xs[c] + trim, y, xs[c + 1] - trim, y) for c in range(first if row == a.top else 1, a.columns))


def _vertical(a: Arrangement, ys: list[float], rows: set[int]) -> Iterator[Box]:
    dice, style, xs, cells = a.dice, a.design.rules, a.xs, a.grid()
    inner, short = set(range(1, a.columns)), 0.0
    if style == "some columns":
        groups = {1, *(cell.column for cell in a.cells if cell.columns > 1)}
        inner &= groups if dice.chance(0.6) else {column for column in inner if dice.chance(0.6)}
        short = dice.pick(0, 2.5)
    reach = a.top if style == "columns" and a.top and dice.chance(0.2) else a.rows
    for column in inner if style in (*RULED_COLUMNS, "some columns") else ():
        for row in np.flatnonzero(cells[:reach, column] != cells[:reach, column - 1]).tolist():
            yield xs[column], ys[row] + short * (row in rows), xs[column], ys[row + 1] - short * (row + 1 in rows)
    if dice.chance({"grid": 1, "box": 1, "columns": 0.6, "boxed groups": 0.6, "rows": 0.15}.get(style, 0)):
        yield from ((x, ys[0], x, ys[-1]) for x in (xs[0], xs[-1]))


def fills_of(a: Arrangement) -> Iterator[Box]:
    dice, style, xs, ys = a.dice, a.design.shading, a.xs, a.ys
    by_cell, headed, odd = dice.chance(0.6), dice.chance(0.5) or style != "stripes", dice.randrange(2)
    gap = dice.pick(0, 0.7) * (style == "cells")
    covered = {(c.row + r, c.column + k): c for c in a.cells for r in range(c.rows) for k in range(c.columns)}
    for row in range(a.rows if style != "none" else 0):
        whole = headed if row < a.top else style == "cells" or (style == "stripes" and row % 2 == odd)
        whole |= style == "header" and odd and covered.get((row, 0), Cell("", row, 0)).columns > 1
        if whole and not by_cell and not gap:
            yield xs[0], ys[row], xs[-1], ys[row + 1]
            continue
        for column in range(a.columns if whole else int(style == "labels")):
            cell = covered.get((row, column), Cell("", row, column))
            if (cell.row, cell.column) == (row, column):
                yield xs[column] + gap, ys[row] + gap, xs[column + cell.columns] - gap, ys[row + cell.rows] - gap
