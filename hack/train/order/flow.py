"""Boxes that stand for text, set down the columns of an imagined page."""

from dataclasses import dataclass, field

from docparse.model.document import BlockType, Box
from docparse.model.geometry import as_boxes, bounds
from docparse.ordering.pieces import Piece
from hack.train.layout.typeset.dice import Dice

_ENTRIES = (BlockType.PARAGRAPH, BlockType.PARAGRAPH, BlockType.LIST_ITEM, BlockType.CONTENTS_ENTRY)
_LONG_CAPTIONS = (BlockType.CAPTION, BlockType.CAPTION, BlockType.PARAGRAPH)
_NARROWEST = 5.0
"""In ems."""


@dataclass
class Sketch:
    """A page under way. Its pieces are added in reading order."""

    dice: Dice
    em: float
    chinese: bool
    pieces: list[Piece] = field(default_factory=list)
    stories: list[int] = field(default_factory=list)
    """For each piece, the text frame that holds it. A file may draw its frames in any order."""
    frames: list[Box] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    tables: set[int] = field(default_factory=set)
    """The stories that are laid out in a table, and so are drawn row by row."""

    def tabulate(self, start: int) -> None:
        self.tables.add(story := self.new_story())
        self.stories[start:] = [story] * len(self.stories[start:])

    def new_story(self) -> int:
        return self.dice.getrandbits(30)

    def opening(self, continued: bool = False) -> str:
        if self.chinese:
            return self.dice.weighted({"文": 12, "A": 1, "2020": 1, "“": 0.5})
        return self.dice.weighted({"a": 10, "A": 1.5, "2020": 0.5} if continued else {"A": 20, "a": 0.5, "“": 1})

    def closing(self, finished: bool) -> str:
        if finished:
            return self.dice.weighted({".": 16, ":": 1, "?": 0.5, "1": 1, ")": 0.7})
        return self.dice.weighted({"文": 10, "1": 1, ".": 0.7} if self.chinese else {"a": 10, "-": 2, "1": 0.7, ".": 1})

    def add(
        self, kind: BlockType, box: Box, story: int, size: float = 0, opening: str = "", closing: str = ""
    ) -> Piece:
        piece = Piece(kind, box)
        if kind is not BlockType.FIGURE:
            piece.size, piece.opening = size or self.em, opening or self.opening()
            piece.closing = closing or ("文" if self.chinese else "a")
            piece.bold = self.dice.chance(0.7 if kind is BlockType.HEADING else 0.05)
        self.pieces.append(piece)
        self.stories.append(story)
        return piece

    def line(self, kind: BlockType, area: Box, story: int, size: float, align: float = 0, opening: str = "") -> float:
        """Short text at the top of the area, `align` of the way to the right. Returns its bottom."""
        left, top, right, _ = area
        wanted = size * self.dice.pick(2, 4, 6, 8, 12, 16, 24) * self.dice.uniform(0.7, 1.4)
        width = min(wanted, (right - left) * self.dice.uniform(0.8, 1))
        left += align * (right - left - width)
        bottom = top + size * (1.1 + 1.2 * min(int(wanted / (right - area[0])), 2))
        self.add(kind, (left, top, left + width, bottom), story, size, opening)
        return bottom

    def join_wrapped(self, position: int) -> None:
        """A paragraph that runs round an inset is one piece, whose box reaches over the inset."""
        above, below = self.pieces[position - 1 : position + 1]
        is_same = above.type is below.type is BlockType.PARAGRAPH and above.closing in "a-文"
        if is_same and abs(below.box[1] - above.box[3]) < 2 * self.em:
            above.box, above.closing = bounds(as_boxes([above.box, below.box])), below.closing
            del self.pieces[position], self.stories[position]

    def picture(self, box: Box, captioned: bool) -> None:
        """A figure or table, with its caption inside the box too."""
        (left, top, right, bottom), story, dice = box, self.new_story(), self.dice
        kind = BlockType.FIGURE if dice.chance(0.7) else BlockType.TABLE
        if not captioned or bottom - top < 6 * self.em:
            self.add(kind, box, story)
            return
        inset, align = (right - left) * dice.pick(0, 0, 0.05, 0.2), dice.pick(0, 0.5)
        if right - left > 25 * self.em and dice.chance(0.2):
            edge, y0 = left + (right - left) * dice.uniform(0.55, 0.75), dice.pick(top, top, (top + bottom) / 2)
            self.add(kind, (left, top, edge, bottom), story)
            beside = (edge + self.em, y0, right, y0 + (bottom - top) * dice.uniform(0.2, 0.5))
            self.add(BlockType.CAPTION, beside, dice.pick(story, self.new_story()), 0.9 * self.em, closing=".")
        elif dice.chance(0.2 if kind is BlockType.FIGURE else 0.8):
            top = self.line(BlockType.CAPTION, box, story, 0.9 * self.em, align) + self.em / 2
            noted = dice.chance(0.4)
            self.add(kind, (left + inset, top, right - inset, bottom - 1.3 * self.em * noted), story)
            if noted:
                self.add(BlockType.FOOTNOTE, (left, bottom - self.em, (left + right) / 2, bottom), story, 0.8 * self.em)
        elif dice.chance(0.4):
            height, called = min(self.em * dice.uniform(1, 9), (bottom - top) / 3), dice.pick(*_LONG_CAPTIONS)
            self.add(kind, (left + inset, top, right - inset, bottom - height - self.em / 2), story)
            self.add(called, (left, bottom - height, right, bottom), story, 0.85 * self.em, closing=".")
        else:
            self.add(kind, (left + inset, top, right - inset, bottom - 3.3 * self.em), story)
            self.line(BlockType.CAPTION, (left, bottom - 3 * self.em, right, bottom), story, 0.85 * self.em, align)


class Flow:
    """One story. A paragraph that does not fit a slot goes on in the next."""

    def __init__(self, sketch: Sketch, scale: float = 1.0, plain: bool = False) -> None:
        self._sketch, self.story, dice = sketch, sketch.new_story(), sketch.dice
        self._size = size = sketch.em * scale
        self._leading, self._space = size * dice.pick(1.15, 1.2, 1.2, 1.4, 1.7), size * dice.pick(0, 0, 0.5, 1, 1.2)
        self._indent = size * (dice.pick(0, 0, 1.5) if self._space else dice.pick(1, 2))
        self._ragged, self._align = dice.pick(0, 0, 0.1), dice.pick(0, 0, 0, 0.5)
        self._longest, self._lines_left = dice.pick(3, 6, 10, 14, 25), 0
        self._number, self._section = dice.randint(1, 30), dice.pick(0, 0, dice.randint(1, 5))
        self._marker, self._entry = dice.pick("•", "•", "{}.", "[{}]"), dice.choice(_ENTRIES)
        self._odds = {
            "paragraph": dice.pick(0.3, 6, 6, 6, 6),
            "heading": 0 if plain else dice.pick(0, 0.7, 1.5, 3),
            "item": dice.pick(0, 0, 0, 2, 12),
            "entry": dice.pick(0, 0, 0, 0, 0.5, 0.5, 12),
            "formula": 0 if plain else dice.pick(0, 0, 0, 0, 2),
            "picture": 0 if plain else dice.pick(0, 0.3, 1),
        }
        self._last, self._ruled = "heading", dice.pick(0, 0, 0, 0, 0.3, 1)

    def start_midway(self) -> None:
        self._lines_left, self._last = self._sketch.dice.randint(0, self._longest), "paragraph"

    def fill(self, slot: Box, ends: bool = False) -> float:
        """Returns the bottom of what it set. With `ends`, the last paragraph is finished."""
        left, top, right, bottom = slot
        reached = top
        while right - left > _NARROWEST * self._size and (room := int((bottom - top) / self._leading)) > 0:
            kind = "paragraph" if self._lines_left else self._sketch.dice.weighted(self._odds)
            if (kind == "heading" and (room < 5 or self._last == kind)) or (kind == "picture" and room < 8):
                kind = "paragraph"
            if self._sketch.dice.chance(self._ruled * (1 if kind == "heading" else 0.1)):
                self._sketch.rules.append((left, top, right, top))
                top += self._size * self._sketch.dice.uniform(0.2, 0.9)
            reached = self._set(kind, (left, top, right, bottom), room, ends)
            top, self._last = reached + self._leading - 1.1 * self._size + self._space, kind
        return reached

    def _set(self, kind: str, area: Box, room: int, ends: bool) -> float:
        (left, top, right, _), sketch, size = area, self._sketch, self._size
        dice = sketch.dice
        if kind == "heading":
            self._section += bool(self._section)
            area = (left, top + size * (self._last != "heading") * dice.random(), right, area[3])
            opening = f"{self._section}." if self._section else ""
            return sketch.line(BlockType.HEADING, area, self.story, size * dice.pick(1, 1.2, 1.4), self._align, opening)
        if kind == "entry":
            return sketch.line(self._entry, area, self.story, size)
        if kind == "formula":
            return sketch.line(BlockType.FORMULA, area, self.story, size, dice.pick(0.5, 0.5, 1))
        if kind == "picture":
            bottom = top + size + self._leading * dice.randint(6, min(room - 1, 22))
            sketch.picture((left, top + size / 2, right, bottom), dice.chance(0.7))
            return bottom + size / 2
        continued, is_item = self._lines_left > 0, kind == "item"
        wanted = self._lines_left or (dice.few(1, 4) if is_item else dice.randint(1, self._longest))
        lines = min(wanted, room)
        self._lines_left = 0 if ends else wanted - lines
        indent = 0 if continued or is_item else self._indent
        slack = 0 if self._lines_left else dice.random() * 0.85 * (right - left - indent)
        right -= dice.random() * self._ragged * (right - left)
        if lines == 1:
            left, right, indent, slack = left + indent, max(right - slack, left + indent + size), 0, 0
        self._number += is_item
        bottom = top + (lines - 1) * self._leading + 1.1 * size
        opening = self._marker.format(self._number) if is_item else sketch.opening(continued)
        closing = sketch.closing(not self._lines_left and not (is_item and dice.chance(0.4)))
        kind_set = BlockType.LIST_ITEM if is_item else BlockType.PARAGRAPH
        piece = sketch.add(kind_set, (left, top, right, bottom), self.story, size, opening, closing)
        piece.indent, piece.slack = indent, slack
        return bottom
