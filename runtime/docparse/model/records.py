"""What passes from the per-page pass to the document-wide one. Records can be stored as MessagePack."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct, msgpack

from docparse.model.document import Block, Box, Metadata, Page, Problem, Route, Source


class OutlineEntry(Struct):
    level: int
    title: str
    page: int | None


class DocumentInfo(Struct):
    """What is known on opening a file. `page_numbers` are the pages to parse."""

    source: Source
    metadata: Metadata
    outline: list[OutlineEntry]
    page_numbers: list[int]
    truncated: bool
    errors: list[Problem]
    is_stated: bool = False
    """Whether the file states its structure, so that its records hold finished blocks and no drafts."""


class Draft(Struct, omit_defaults=True):
    """A block as one page sees it, with the typography that joins and levels are decided from."""

    block: Block
    frame: Box = (0.0, 0.0, 0.0, 0.0)
    """Its box in the coordinates where the page's text is upright."""
    size: float = 0.0
    bold: bool = False
    face: int = 0
    """Equal for blocks that have the same font, slant and colour."""
    line_count: int = 0
    first_line_indent: float = 0.0
    last_line_slack: float = 0.0
    has_margins: bool = False
    """Whether `frame` spans its column, so that the indent and the slack mean something."""
    tag_level: int | None = None
    column_edges: list[float] = []
    full_cells: list[bool] = []
    """For each cell at a table's foot, from the left: whether its last line has no room for another character."""

    def follows_closely(self, above: "Draft") -> bool:
        """Whether it stands under that block, less than two lines away."""
        overlaps = self.frame[0] < above.frame[2] and above.frame[0] < self.frame[2]
        return overlaps and -self.size < self.frame[1] - above.frame[3] < 2 * self.size


class Subject(StrEnum):
    TEXT = "text"
    TABLE = "table"
    FORMULA = "formula"


class Question(Struct, frozen=True):
    """A part of a page for the second reader, as a PNG. No text of the document goes with it."""

    subject: Subject
    box: Box
    image: bytes
    most_tokens: int


class Answer(Struct, frozen=True):
    """`text` is empty if the answer was cut off. `failure` says why the server gave none."""

    subject: Subject
    box: Box
    text: str = ""
    failure: str = ""


class UnreadMargin(Struct, frozen=True):
    """Lettering, or a picture, at a page's head or foot. It is furniture if other pages have the same."""

    box: Box
    digests: tuple[int, ...]
    """Of how its parts look."""
    problem: Problem | None = None
    """What its loss is, if it is no furniture. With none, the page only gets a warning."""


class PageRecord(Struct):
    """One parsed page. It depends on no other page, so pages can be parsed anywhere and in any order."""

    page: Page
    drafts: list[Draft]
    images: dict[str, bytes]
    frame_height: float = 0.0

    stated: list[bytes] = []
    """Finished blocks as MessagePack. A sheet can hold millions of cells, so they are decoded one at a time."""
    questions: list[Question] = []
    unread: list[UnreadMargin] = []

    def stated_blocks(self) -> Iterator[Block]:
        return (msgpack.decode(block, type=Block) for block in self.stated)

    @classmethod
    def lost(cls, number: int, problem: Problem) -> "PageRecord":
        page = Page(number, 0.0, 0.0, Route.NONE, characters=0, coverage=0.0, garbled=0.0, errors=[problem])
        return cls(page, [], {})
