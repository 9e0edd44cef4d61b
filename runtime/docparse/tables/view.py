"""A page turned so that the text of the tables sought runs right."""

from typing import Self

import numpy as np
from msgspec import Struct

from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, as_boxes, turn_boxes
from docparse.model.page import PageContent
from docparse.tables.ruling import Ruling
from docparse.text.segments import Segments


class BoxIndex(Struct, frozen=True):
    """Boxes that can be looked up by where their centres are."""

    boxes: Floats
    order: Indexes
    x: Floats
    y: Floats

    @classmethod
    def of(cls, boxes: Floats) -> Self:
        x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
        order = np.argsort(y, kind="stable")
        return cls(boxes, order, x[order], y[order])

    def inside(self, box: Box) -> Indexes:
        """From the top."""
        if not len(self.order):
            return self.order
        first, last = np.searchsorted(self.y, np.array([box[1], box[3]], np.float32))
        x = self.x[first:last]
        return self.order[first:last][(x >= box[0]) & (x <= box[2])]


class View(Struct, frozen=True):
    content: PageContent
    segments: Segments
    turn: int
    em: float
    ruling: Ruling
    segment_index: BoxIndex
    fill_index: BoxIndex
    art_index: BoxIndex
    """Drawings and pictures."""

    @classmethod
    def of(cls, content: PageContent, segments: Segments, turn: int) -> Self:
        em = float(np.sort(segments.size)[len(segments) // 2])
        ruling = Ruling.of(turn_boxes(content.rules, turn))
        art = np.vstack([content.drawings, content.pictures])
        indexes = (BoxIndex.of(turn_boxes(boxes, turn)) for boxes in (segments.box, content.fills, art))
        return cls(content, segments, turn, em, ruling, *indexes)

    def seen(self, box: Box) -> Box:
        """A box on the page, as this view has it."""
        return _turned(box, self.turn)

    def on_page(self, box: Box) -> Box:
        return _turned(box, -self.turn)

    def faces(self, segments: Indexes) -> bool:
        """Whether most of these segments run right here. Turned headings are longer, but fewer, than cells."""
        turns = self.segments.turn[segments]
        return len(turns) > 0 and int(np.bincount(turns).argmax()) == self.turn


def _turned(box: Box, turn: int) -> Box:
    x0, y0, x1, y1 = turn_boxes(as_boxes(box), turn)[0].tolist()
    return x0, y0, x1, y1
