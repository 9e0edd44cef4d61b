"""How wide a table's columns are, where its text wraps, and how tall its rows are."""

import re
from dataclasses import replace
from itertools import accumulate

import numpy as np

from docparse.model.glyphs import Flag
from hack.train.layout.typeset.dice import Dice
from hack.train.tables.typeset.canvas import Line, Type
from hack.train.tables.typeset.design import GRIDS, RULED_COLUMNS, Design
from hack.train.tables.typeset.material import CHINESE, Cell, Content

_FIGURE = re.compile(r"[^\w]{0,3}\d[^a-zA-Z\u4e00-\u9fff]*[a-zA-Z]{0,2}\)?|[$€ ]*[-–—]")


class Arrangement:
    def __init__(self, content: Content, design: Design) -> None:
        self.content, self.design, self.dice = content, design, Dice(design.seed)
        self.top, self.em = content.header_rows, design.type.size
        self.cells = [cell for cell in content.cells if cell.text.strip() or content.kind == "form"]
        self.rows = max(cell.row + cell.rows for cell in self.cells)
        self.columns = max(cell.column + cell.columns for cell in self.cells)
        body = [cell for cell in self.cells if cell.row >= self.top and cell.columns == 1]
        votes = (
            np.bincount([c.column for c in body], [1 if _FIGURE.fullmatch(c.text) else -1 for c in body], self.columns)
            if body
            else np.zeros(self.columns)
        )
        self.numeric = (votes > 0).tolist()
        self.aligns = [design.figures if numeric else design.text for numeric in self.numeric]
        if self.dice.chance(0.3):
            self.aligns[1:] = [
                design.figures if not self.numeric[n] and design.figures == "centre" else self.aligns[n]
                for n in range(1, self.columns)
            ]
        if design.rules == "underlines" and design.figures == "right" and self.dice.chance(0.6):
            self.aligns[1:] = ["right"] * (self.columns - 1)
        if self.dice.chance(0.7):
            self.aligns[0] = design.text
        self.step = self.dice.uniform(0.5, 1.6) * self.em
        self.turned = self.top == 1 and self.columns > 4 and self.dice.chance(0.04)
        plain, smaller = design.type, self.dice.pick(1, 1, 1, 1, 0.85)
        self.bold = replace(plain, flags=plain.flags | self.dice.pick(Flag.BOLD, Flag.BOLD, Flag.BOLD, Flag.ITALIC))
        white = 0xFFFFFF * (design.shading != "none" and self.dice.chance(0.4))
        self.heading = replace(
            self.bold if design.bold_headings else plain,
            size=plain.size * smaller,
            leading=plain.leading * smaller,
            color=white,
            underlined=self.dice.chance(0.35 if design.typed else 0.2 if design.rules == "none" else 0.02),
        )
        self.bold = replace(self.bold, underlined=self.dice.chance(0.4 if design.typed else 0.06))
        self.linked = self.dice.randrange(self.columns) if self.dice.chance(0.04) else None
        self.xs: list[float] = []
        self.ys: list[float] = []
        self.before = np.zeros(self.rows)
        """Space above each row, outside its cells."""

    def type_of(self, cell: Cell) -> Type:
        own = self.heading if cell.row < self.top else self.bold if cell.bold else self.design.type
        return (
            replace(own, underlined=True, color=0xFF)
            if cell.column == self.linked and cell.row >= self.top and cell.row % 5
            else own
        )

    def is_turned(self, cell: Cell) -> bool:
        return self.turned and cell.row == 0 and cell.column > 0

    def place_columns(self, x: float, width: float) -> None:
        dice, design, em = self.dice, self.design, self.em
        least, most = np.full((2, self.columns), em)
        squeezed, broken = dice.chance(0.5), dice.chance(0.15 if design.rules in GRIDS else 0.02)
        for cell in self.cells:
            if cell.columns == 1 and not self.is_turned(cell):
                word, whole = (size + cell.indent * self.step for size in self.type_of(cell).extremes(cell.text))
                rigid = self.numeric[cell.column] and cell.row >= self.top and dice.chance(0.9)
                word = (
                    max(whole * 0.6, em)
                    if rigid and broken
                    else whole
                    if rigid
                    else min(word + design.hang * (whole > word), 14 * em)
                )
                whole = (
                    word
                    if (rigid and broken) or (cell.row < self.top and squeezed and self.numeric[cell.column])
                    else whole
                )
                least[cell.column], most[cell.column] = max(least[cell.column], word), max(most[cell.column], whole)
        least = np.maximum(least, np.minimum(most, dice.uniform(2, 6) * em))
        most = np.maximum(least, np.minimum(most, dice.pick(60, 60, 60, 25, 25, 14, dice.uniform(5, 12)) * em))
        if self.content.kind == "grouped" and dice.chance(0.4):
            most[0] = least[0]
        if design.typed and dice.chance(0.7):
            least[0] = most[0] = max(min(most[0], dice.uniform(7, 16) * em), least[0])
        if self.content.kind == "fields":
            least[:] = most[:] = width / self.columns - 2 * design.side
        if (pictured := self.content.pictured) is not None:
            least[pictured] = most[pictured] = dice.uniform(5, 16) * em
        room = width - 2 * design.side * self.columns
        if most.sum() > room:
            want = (most - least) ** dice.pick(0.5, 1)
            widths = least + want * max(room - least.sum(), 0) / max(want.sum(), 1e-3)
        elif design.filling:
            shares = dice.pick(
                np.ones(self.columns), most, most.max() - most + 1, np.append(self.columns, np.ones(self.columns - 1))
            )
            widths = most + (room - most.sum()) * shares / shares.sum()
        else:
            widths = most + dice.pick(0, 0, 1) * em * np.array([dice.random() * 2 for _ in most])
        for cell in self.cells:
            own = slice(cell.column, cell.column + cell.columns)
            if cell.columns > 1 and cell.row < self.top:
                need = self.type_of(cell).extremes(cell.text)[not squeezed] - 2 * design.side * (cell.columns - 1)
                widths[own] += max(min(need, 16 * em) - widths[own].sum(), 0) / cell.columns
        self.xs = list(accumulate((widths + 2 * design.side).tolist(), initial=x))

    def room(self, cell: Cell) -> float:
        return self.xs[cell.column + cell.columns] - self.xs[cell.column] - 2 * self.design.side

    def place_rows(self, y: float) -> list[list[Line]]:
        dice, design, lines = self.dice, self.design, []
        heights = np.full(self.rows, design.type.leading + 2 * design.end)
        overhangs = design.rules not in RULED_COLUMNS and dice.chance(0.5)
        by_hand = dice.uniform(8, 24) * self.em
        for number, cell in enumerate(self.cells):
            alone = (
                overhangs
                and cell.column == 0
                and cell.rows == 1
                and cell.row in self.content.groups
                and self.content.kind == "statement"
            )
            if alone and self.type_of(cell).extremes(cell.text)[1] > self.room(cell) + 4 * self.em:
                cell = self.cells[number] = replace(cell, columns=self.columns)
            indent, body = cell.indent * self.step, cell.row >= self.top
            hang = (
                design.type.width(cell.text[: len(cell.text) - len(cell.text[1:].lstrip())])
                if cell.text[:1] in "•▪"
                else indent + design.hang * (body and not self.numeric[cell.column])
            )
            text = cell.text
            if (
                len(text) == 2
                and len(CHINESE.findall(text)) == 2
                and design.seed % 4 == 0
                and (not body or cell.row == self.rows - 1)
            ):
                text = (
                    " "
                    * int(min(self.room(cell) - 2 * self.em, self.em * (1 + design.seed % 3)) / design.type.width(" "))
                ).join(text)
            # Lines that are broken by hand stop short of their column's edge.
            room = self.room(cell)
            if design.typed and cell.columns == 1 and not self.numeric[cell.column] and body:
                room = min(room, max(by_hand * dice.uniform(0.8, 1), hang + 5 * self.em))
            lines.append([] if self.is_turned(cell) else self.type_of(cell).wrap(text, room, hang, indent))
        for cell, own in sorted(zip(self.cells, lines, strict=True), key=lambda pair: pair[0].rows):
            need = self.heading.width(cell.text[:20]) if self.is_turned(cell) else len(own) * self.type_of(cell).leading
            rows = slice(cell.row, cell.row + cell.rows)
            heights[rows] += max(need + 2 * design.end - heights[rows].sum(), 0) / cell.rows
        if self.content.pictured is not None:
            heights[self.top :] = [max(each, dice.uniform(3, 12) * self.em) for each in heights[self.top :]]
        if dice.chance(0.1):
            heights += [dice.pick(0, 0, dice.random()) * self.em for _ in heights]
        if design.rules not in GRIDS:
            self.before[1 : self.top + 1] = dice.pick(0, 0.3, 0.5, dice.random()) * self.em
            spaced = [row for row in self.content.groups if self.top < row < self.rows]
            self.before[spaced] = (
                dice.pick(0, 0, 0.5, 1.2) * self.em if design.rules != "groups" else dice.pick(0.1, 0.5) * self.em
            )
            after_totals = [row + 1 for row in self.content.totals if 0 <= row < self.rows - 1]
            self.before[after_totals] += dice.pick(0, 0.3, 1.2) * self.em
            if self.content.kind == "statement" and dice.chance(0.8 if design.typed else 0.15):
                # Typists leave whole lines blank.
                blank = [
                    self.top,
                    *spaced,
                    *after_totals,
                    *self.content.totals,
                    dice.randrange(self.rows),
                    self.rows - 1,
                ]
                rows = [row for row in blank if self.top <= row < self.rows and row and dice.chance(0.6)]
                self.before[rows] = dice.pick(1, 1, 2) * heights.min()
        self.ys = list(accumulate((heights + self.before).tolist(), initial=y))
        return lines

    def grid(self) -> np.ndarray:
        cells = len(self.cells) + np.arange(self.rows * self.columns).reshape(self.rows, self.columns)
        for number, cell in enumerate(self.cells):
            cells[cell.row : cell.row + cell.rows, cell.column : cell.column + cell.columns] = number
        return cells
