"""A page that is being set."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from reportlab.pdfbase.pdfmetrics import stringWidth

from docparse.model.document import Box
from docparse.model.geometry import as_boxes, bounds
from docparse.model.glyphs import ASCENT, DESCENT, Flag
from docparse.tables.ruling import Ruling
from docparse.tables.words import Crop, Words
from hack.train.tables.pages import NO_TABLE, Page, Truth

_WIDE = "\u2e80-\u9fff\uff00-\uffef“”"
_UNIT = re.compile(f"( *)([（“]?[{_WIDE}][，。、；：）”]?|[^ {_WIDE}]+)")

Line = list[tuple[str, float, float]]
"""Words, each with where it starts and ends."""


@dataclass(frozen=True)
class Type:
    font: str
    size: float
    leading: float
    """In points."""
    stretch: float = 1.0
    flags: int = 0
    color: int = 0
    spaces_scripts: bool = False
    """A thin space parts Chinese from digits and Latin letters."""
    underlined: bool = False
    space: float = 1.0
    """How much wider than usual a space is. Chinese fonts make it half an em."""

    def width(self, text: str) -> float:
        return _width(text, self.font) * self.size * (self.stretch if text < "\u2e80" else 1)

    def wrap(self, text: str, width: float, hang: float = 0.0, indent: float = 0.0) -> list[Line]:
        """Lines start at `indent`, and then at `hang`. Only a word that is wider than a line is cut.

        A paragraph of one space is a blank line.
        """
        lines: list[Line] = []
        for paragraph in filter(None, text.split("\n")):
            line: Line = [("", 0, 0)] * (paragraph == " ")
            x, space = indent, self.space * self.width(" ")
            for spaces, unit in _UNIT.findall(paragraph):
                gap, length = space * len(spaces), self.width(unit)
                if self.spaces_scripts and line and not gap and (unit < "\u2e80") != (line[-1][0][-1] < "\u2e80"):
                    gap = self.size / 4
                if line and x + gap + length > width + 0.01:
                    lines.append(line)
                    line, x = [], hang
                while not line and len(unit) > 3 and x + length > width + 0.01:
                    cut = max(int(len(unit) * (width - x) / length), 2)
                    lines.append([(unit[:cut], x, x + self.width(unit[:cut]))])
                    unit, length = unit[cut:], self.width(unit[cut:])
                if line and not gap:
                    line[-1] = line[-1][0] + unit, line[-1][1], x + length
                elif unit:
                    x += gap * bool(line)
                    line.append((unit, x, x + length))
                x += length
            lines += [line] * bool(line)
        return lines

    def extremes(self, text: str) -> tuple[float, float]:
        """The widths of the longest word, and of the longest paragraph."""
        longest = max((self.width(unit) for _, unit in _UNIT.findall(text.replace("\n", " "))), default=0.0)
        return longest, max((line[-1][2] for line in self.wrap(text, 1e6)), default=0.0)


@lru_cache(maxsize=1 << 16)
def _width(text: str, font: str) -> float:
    return sum(_advance(character, font) for character in text)


@cache
def _advance(character: str, font: str) -> float:
    return 1.0 if character >= "\u2e80" else stringWidth(character if character < "\xff" else "0", font, 1)


class Canvas:
    def __init__(self) -> None:
        self.words: list[tuple[str, Box, float, float, int, int, int, int]] = []
        self.rules: list[Box] = []
        self.fills: list[Box] = []
        self.art: list[Box] = []
        self.tables: list[Truth] = []
        self.lookalikes: list[Box] = []

    def put(self, line: Line, x: float, y: float, type_: Type, cell: int = NO_TABLE) -> None:
        """`y` is the top of the line. A cell is of the table that will be added next."""
        size, table = type_.size, NO_TABLE if cell == NO_TABLE else len(self.tables)
        baseline = y + type_.leading / 2 + 0.3 * size
        top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
        if type_.underlined:
            self.rules.append((x + line[0][1], baseline + size / 8, x + line[-1][2], baseline + size / 8))
        for text, start, stop in (word for word in line if word[0]):
            self.words.append(
                (text, (x + start, top, x + stop, bottom), baseline, size, type_.flags, type_.color, table, cell)
            )

    def put_turned(self, text: str, x: float, bottom: float, type_: Type, cell: int = NO_TABLE) -> None:
        box = x - type_.size / 2, bottom - type_.width(text), x + type_.size / 2, bottom
        table = NO_TABLE if cell == NO_TABLE else len(self.tables)
        self.words.append(
            (text.replace(" ", ""), box, bottom, type_.size, type_.flags | Flag.VERTICAL, type_.color, table, cell)
        )

    def write(
        self,
        lines: list[Line],
        x: float,
        y: float,
        width: float,
        type_: Type,
        align: str = "left",
        cell: int = NO_TABLE,
    ) -> float:
        """Returns the height at which the text ends."""
        for number, line in enumerate(lines):
            slack = width - line[-1][2]
            if align == "justify" and number < len(lines) - 1 and len(line) > 1 and slack < 0.6 * width:
                step = slack / (len(line) - 1)
                line = [(text, start + n * step, stop + n * step) for n, (text, start, stop) in enumerate(line)]
            self.put(line, x + slack * {"centre": 0.5, "right": 1}.get(align, 0), y, type_, cell)
            y += type_.leading
        return y

    def text(self, text: str, x: float, y: float, width: float, type_: Type, align: str = "left") -> float:
        return self.write(type_.wrap(text, width), x, y, width, type_, align)

    def frame(self, x0: float, y0: float, x1: float, y1: float) -> None:
        self.rules += [(x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1)]

    def page(self) -> Page:
        text, box, baseline, size, flags, color, table, cell = zip(*self.words, strict=True)
        number = np.arange(len(text))
        columns = np.array(baseline, "f4"), np.array(size, "f4"), np.array(flags, "u2"), np.array(color, "u4")
        words = Words(np.array(text, object), as_boxes(box), *columns, number, number)
        crop = Crop(bounds(words.box), words, Ruling.of(as_boxes(self.rules)), as_boxes(self.fills), as_boxes(self.art))
        return Page(crop, np.array(table), np.array(cell), self.tables, self.lookalikes)
