"""A document as it is meant: the one source of both its PDF and its truth."""

from dataclasses import dataclass
from enum import Enum, auto
from html import escape
from unicodedata import east_asian_width

PAGE_WIDTH, PAGE_HEIGHT = 595.28, 841.89
GUTTER = 22.0
CELL_PADDING = 4.0
HEADER_SHADE, STRIPE_SHADE = "#d9e2f3", "#eeeeee"


class Borders(Enum):
    GRID = auto()
    THREE_LINES = auto()
    ROW_LINES = auto()
    STRIPES = auto()


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    """The title has level 0."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    label: str = "Paragraph"
    """As the scorer names kinds of text. Only a `Paragraph` is indented and justified."""
    align: str = "left"


@dataclass(frozen=True)
class Cell:
    text: str
    columns: int = 1
    rows: int = 1


@dataclass(frozen=True)
class Table:
    caption: str
    rows: list[list[Cell]]
    aligns: list[str]
    header_rows: int = 1
    borders: Borders = Borders.GRID
    repeats_header: bool = True

    @property
    def may_break(self) -> bool:
        """Long tables run over pages. A cell that spans body rows is never cut."""
        return len(self.rows) > 14 and all(cell.rows == 1 for row in self.rows[self.header_rows :] for cell in row)

    def placed(self) -> list[tuple[int, int, Cell]]:
        """Each cell with its row and column."""
        used: set[tuple[int, int]] = set()
        cells = []
        for row, members in enumerate(self.rows):
            column = 0
            for cell in members:
                while (row, column) in used:
                    column += 1
                used |= {(row + down, column + across) for down in range(cell.rows) for across in range(cell.columns)}
                cells.append((row, column, cell))
        return cells

    def widths(self, room: float, size: float) -> list[float]:
        """Columns that fill the room. Those of long text give way and wrap; figures never do."""
        wanted = [2 * size] * len(self.aligns)
        for row, column, cell in self.placed():
            ems = sum(1 if east_asian_width(character) in "WFA" else 0.62 for character in cell.text)
            if cell.columns == 1:
                wanted[column] = max(wanted[column], (min(ems, 5) if row < self.header_rows else ems) * size)
        wanted = [width + 2 * CELL_PADDING + 2 for width in wanted]
        wrapping = [column for column, align in enumerate(self.aligns) if align == "left"]
        while sum(wanted) > room:
            wanted[max(wrapping or range(len(wanted)), key=wanted.__getitem__)] -= 1
        return [width * room / sum(wanted) for width in wanted]

    def align(self, row: int, column: int, cell: Cell) -> str:
        return "center" if row < self.header_rows or cell.columns > 1 else self.aligns[column]

    def is_underlined(self, row: int, cell: Cell) -> bool:
        """Whether a rule runs under this cell, in a table with no plumb rules."""
        below = row + cell.rows
        if self.borders is Borders.THREE_LINES:
            return below in (self.header_rows, len(self.rows)) or (below < self.header_rows and cell.columns > 1)
        return self.borders is Borders.ROW_LINES

    def shade(self, row: int) -> str | None:
        if self.borders is not Borders.STRIPES:
            return None
        return HEADER_SHADE if row < self.header_rows else STRIPE_SHADE if (row - self.header_rows) % 2 else None

    def html(self) -> str:
        def markup(cell: Cell) -> str:
            return f'<td colspan="{cell.columns}" rowspan="{cell.rows}">{escape(cell.text)}</td>'

        return "<table>" + "".join(f"<tr>{''.join(map(markup, row))}</tr>" for row in self.rows) + "</table>"


Block = Heading | Paragraph | Table


@dataclass(frozen=True)
class Style:
    size: float
    leading: float
    """In ems, from baseline to baseline."""
    paragraph_gap: float
    heading_sizes: tuple[float, float, float, float]
    margin: float
    table_size: float
    columns: int = 1

    @property
    def text_width(self) -> float:
        return (PAGE_WIDTH - 2 * self.margin - GUTTER * (self.columns - 1)) / self.columns


@dataclass(frozen=True)
class Document:
    front: list[Block]
    """Set across the page, above any columns."""
    body: list[Block]
    running_head: str
    style: Style

    def truth(self) -> dict[str, object]:
        elements: list[dict[str, object]] = []
        for block in self.front + self.body:
            if isinstance(block, Heading):
                elements.append({"kind": "heading", "text": block.text, "level": block.level + 1})
            elif isinstance(block, Paragraph):
                elements.append({"kind": "text", "label": block.label, "text": block.text})
            else:
                elements.append({"kind": "text", "label": "Caption", "text": block.caption})
                elements.append({"kind": "table", "html": block.html()})
        return {"metrics": ["text", "tables", "headings"], "elements": elements}
