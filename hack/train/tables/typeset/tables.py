"""Sets a table on a canvas."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hack.train.tables.pages import Truth
from hack.train.tables.typeset.arrangement import Arrangement
from hack.train.tables.typeset.canvas import Canvas, Line
from hack.train.tables.typeset.design import GRIDS, RULED_COLUMNS, Design
from hack.train.tables.typeset.material import Cell, Content
from hack.train.tables.typeset.strokes import fills_of, rules_of

_LONGEST_CENTRED = 70


def set_table(canvas: Canvas, content: Content, design: Design, x: float, y: float, width: float) -> Truth:
    a = Arrangement(content, design)
    a.place_columns(x, width)
    lines = a.place_rows(y)
    canvas.rules += rules_of(a)
    canvas.fills += fills_of(a)
    if content.pictured is not None:
        left, right = a.xs[content.pictured : content.pictured + 2]
        canvas.art += [(left + 3, top + 3, right - 3, bottom - 3) for top, bottom in pairwise(a.ys[a.top :])]
    writer = _Writer(canvas, a, lines)
    for number in sorted(range(len(lines)), key=lambda n: (a.cells[n].row, a.cells[n].column)):
        a.cells[number] = writer.write(number)
    canvas.tables.append(Truth((x, y, a.xs[-1], a.ys[-1]), a.grid(), content.header_rows))
    return canvas.tables[-1]


class _Writer:
    def __init__(self, canvas: Canvas, a: Arrangement, lines: list[list[Line]]) -> None:
        dice, design = a.dice, a.design
        self.canvas, self.a, self.lines = canvas, a, lines
        self.signs_apart, self.brackets_hang = dice.chance(0.8), dice.chance(0.6)
        self.tall_rise = dice.pick(0.5, 0.5, 0.5, design.rise * (design.rules in GRIDS))
        self.tall_heading_rise = dice.pick(design.heading_rise, design.heading_rise, 0.5, 0)
        self.group_align = dice.pick(*["centre"] * 4, design.headings)
        self.inset = dice.pick(0, 0, 0, dice.random() * 0.5)
        # In a word processor, each column's paragraphs may have their own spacing.
        uneven = dice.chance(0.1) * a.em
        self.drops = [dice.pick(0, 0, dice.uniform(-0.25, 0.25)) * uneven for _ in range(a.columns)]
        self.widest = np.zeros(a.columns)
        for cell, own in zip(a.cells, lines, strict=True):
            if own and cell.columns == 1 and cell.row >= a.top:
                self.widest[cell.column] = max(self.widest[cell.column], own[0][-1][2])

    def write(self, number: int) -> Cell:
        """Returns the cell with only those spans that a reader can see."""
        a, design, cell, own = self.a, self.a.design, self.a.cells[number], self.lines[number]
        type_, x, room = a.type_of(cell), a.xs[cell.column] + design.side, a.room(cell)
        top, bottom = a.ys[cell.row] + a.before[cell.row] + design.end, a.ys[cell.row + cell.rows] - design.end
        if a.is_turned(cell):
            self.canvas.put_turned(cell.text[:20], x + room / 2, bottom, type_, number)
            return cell
        in_body, align = cell.row >= a.top, self._align(cell)
        rise = ((design.heading_rise, self.tall_heading_rise), (design.rise, self.tall_rise))[in_body][cell.rows > 1]
        y = top + rise * (bottom - top - len(own) * type_.leading) + self.drops[cell.column]
        if in_body and own and align in ("right", "point"):
            room -= (room - self.widest[cell.column]) * (0.5 if align == "point" else self.inset)
            self._write_figure(number, x, y, room)
        else:
            self.canvas.write(own, x, y, room, type_, align, number)
        if in_body and rise == 0 and design.rules not in (*GRIDS, "rows", "boxed groups"):
            cell = replace(cell, rows=1)
        fits_first_column = not cell.column and align == "left" and all(line[-1][2] < a.xs[1] - x for line in own)
        return replace(cell, columns=1) if in_body and fits_first_column and design.rules not in RULED_COLUMNS else cell

    def _align(self, cell: Cell) -> str:
        a, seed = self.a, self.a.design.seed
        if cell.row < a.top:
            align = (
                self.group_align if cell.columns > 1 else a.design.headings if cell.column or not seed % 3 else "same"
            )
            align = a.aligns[cell.column].replace("point", "centre") if align == "same" else align
            return "centre" if align == "right" and cell.columns > 1 else align
        if cell.columns > 1:
            centred = cell.column or a.content.kind == "centred" or (a.content.kind != "statement" and not seed % 5)
            centred = centred or (cell.row in a.content.totals and a.content.kind != "statement" and seed % 3)
            return "centre" if centred and len(cell.text) < _LONGEST_CENTRED else "left"
        return a.aligns[cell.column]

    def _write_figure(self, number: int, x: float, y: float, room: float) -> None:
        """Flush right. Its currency sign may stand at the left, and its bracket or note mark outside."""
        a, canvas, cell, own = self.a, self.canvas, self.a.cells[number], self.lines[number]
        type_, first = a.type_of(cell), own[0]
        if self.brackets_hang:
            room += min(type_.width(cell.text[len(cell.text.rstrip(")% *")) :]), a.design.side * 1.2)
        if len(own) == 1 and len(first) > 1 and re.fullmatch(r"\([a-d]\)", first[-1][0]):
            small = replace(type_, size=type_.size * 0.7)
            canvas.put([(first[-1][0], 0, small.size)], x + room + a.em / 5, y - a.em / 4, small, number)
            first = first[:-1]
        if self.signs_apart and len(own) == 1 and len(first) > 1 and first[0][0] in "$€":
            canvas.put(first[:1], x, y, type_, number)
            first = first[1:]
        canvas.write([first, *own[1:]], x, y, room, type_, "right", number)
