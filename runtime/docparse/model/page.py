"""A page as the stages see it, whether it was read from a text layer or from pixels."""

from collections.abc import Callable
from typing import Protocol, Self

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from numpy.typing import NDArray

from docparse.model.document import BlockType, Box, PageWarning, Problem, SecondReading
from docparse.model.geometry import Affine, Floats, Indexes, as_boxes
from docparse.model.glyphs import Glyphs
from docparse.model.grouping import held_pairs
from docparse.model.records import UnreadMargin

Pixels = NDArray[np.uint8]
"""(height, width, 3), RGB."""


class Canvas(Protocol):
    """A page's appearance, drawn on demand."""

    def render(self, box: Box, dpi: float) -> Pixels:
        """The part of the page inside `box`, which is in the coordinates of the page's content."""


def _no_boxes() -> Floats:
    return as_boxes([])


class PageContent(Struct, frozen=True):
    """What is on a page, in coordinates where most of its text is upright and level."""

    width: float
    height: float
    glyphs: Glyphs
    canvas: Canvas
    rules: Floats = field(default_factory=_no_boxes)
    """(n, 4): level and plumb lines, each as thick as it is drawn. A stroked rectangle gives four."""
    fills: Floats = field(default_factory=_no_boxes)
    """(n, 4): filled upright rectangles too thick to be rules, such as shaded cells and bars."""
    drawings: Floats = field(default_factory=_no_boxes)
    """(n, 4): the bounds of all other vector art, such as curves, slanted lines and shadings."""
    pictures: Floats = field(default_factory=_no_boxes)
    """(n, 4): raster images, or on a scan the parts that are neither text nor rules."""
    picture_dpi: float = 0.0
    """The resolution of the largest picture, where that covers much of the page."""
    backdrop: Canvas | None = None
    """The page drawn without its text layer, if it has one."""
    stamps: Floats = field(default_factory=_no_boxes)
    """(n, 4): stamps whose words, if any, are not in the text layer."""
    comments: tuple[tuple[Box, str], ...] = ()
    seals: tuple[tuple[Box, str], ...] = ()
    """Red seals on a scan, with their lettering."""
    has_fields: bool = False
    """Whether the page is a form that can be filled in."""
    links: tuple[tuple[Box, str], ...] = ()
    tagged_headings: tuple[tuple[Box, int], ...] = ()
    """Where the structure tree puts headings, and their levels."""
    to_display: Affine = field(default_factory=lambda: np.eye(3))
    """From these coordinates to the page as a viewer shows it."""
    bend: Callable[[Floats], Floats] | None = None
    """Where boxes lay before the page was flattened, if it was. It comes before `to_display`."""
    check_pictures: Callable[[], Problem | None] | None = None
    """Looks for damage inside them. That is too slow for pictures that are not read."""
    digest_picture: Callable[[Box], int] | None = None
    """Of the stored pictures in a box. It decodes none of them."""
    unread: tuple[UnreadMargin, ...] = ()
    problems: tuple[Problem, ...] = ()
    """Text known to be lost. Any problem makes the document partial."""
    warnings: tuple[PageWarning, ...] = ()
    """What is suspect, with boxes in these coordinates. The page's record has them as a viewer shows them."""

    def without_graphics_in(self, boxes: Floats) -> Self:
        """Without the rules, fills, drawings and pictures that lie wholly inside one of the boxes."""

        def outside(shapes: Floats) -> Floats:
            kept = np.ones(len(shapes), bool)
            for box, shape in held_pairs(boxes, shapes):
                inside = (shapes[shape, :2] >= boxes[box, :2]) & (shapes[shape, 2:] <= boxes[box, 2:])
                kept[shape[inside.all(axis=1)]] = False
            return shapes[kept]

        kinds = ("rules", "fills", "drawings", "pictures")
        return replace(self, **{kind: outside(getattr(self, kind)) for kind in kinds})


class GridCell(Struct, frozen=True):
    row: int
    column: int
    glyphs: Indexes
    row_span: int = 1
    column_span: int = 1


class Grid(Struct, frozen=True):
    """A table's structure. Its cells cover every position once, in row order, and share out the region's glyphs."""

    rows: int
    columns: int
    header_rows: int
    cells: list[GridCell]
    column_edges: list[float]


class Region(Struct, frozen=True):
    """A part of the page that becomes one block. No glyph is in two regions."""

    type: BlockType
    box: Box
    glyphs: Indexes
    """Rows of the page's glyphs, ascending."""
    confidence: float = 1.0
    grid: Grid | None = None
    latex: str | None = None
    marker: str | None = None
    """A bullet that is drawn, and so is not among the glyphs."""
    second_reading: SecondReading | None = None
    text: str = ""
    """What the second reader alone read here, in place of glyphs."""
    order_doubt: float = 0.0
    """The chance that it is read too early."""


class InlineFormula(Struct, frozen=True):
    """Glyphs of one region or cell, on one line, that are written as LaTeX and not as text."""

    glyphs: Indexes
    latex: str
    baseline: float
    """Of the text line that it sits on."""
