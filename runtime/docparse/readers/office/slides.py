"""An open PPTX file. Each slide is a page."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from docparse.errors import DocumentError, Reason
from docparse.model.document import Block, BlockType, Box, Origin, Span, WarningCode
from docparse.model.geometry import as_boxes
from docparse.ordering import reading_order
from docparse.ordering.pieces import Piece
from docparse.readers.base import Hidden, StatedFile, StatedPage
from docparse.readers.office.covers.scene import Frame
from docparse.readers.office.covers.shapes import FILLS, angle_of
from docparse.readers.office.covers.slides import PlacedShape, is_masked, take_covered
from docparse.readers.office.covers.typesetting import theme_font
from docparse.readers.office.drawings import Drawings, is_hidden
from docparse.readers.office.package import (
    EMU_PER_POINT,
    MC,
    A,
    P,
    Package,
    Part,
    R,
    attribute,
    child,
    chosen,
    integer,
    is_on,
)
from docparse.readers.office.shape_text import plain_shape_text, shape_text
from docparse.readers.stated.archive import Element
from docparse.readers.stated.blocks import NO_BOX, cite, flattened, heading, paragraphs, retyped

_TITLES = ("title", "ctrTitle")
_FURNITURE = {"ftr": BlockType.FOOTER, "dt": BlockType.FOOTER, "hdr": BlockType.HEADER, "sldNum": BlockType.PAGE_NUMBER}
_SHAPES = frozenset({f"{P}grpSp", f"{P}sp", f"{P}pic", f"{P}graphicFrame", f"{P}cxnSp"})
_TREE = f"{P}cSld/{P}spTree"
_USUAL_SIZE, _USUAL_TYPE = (9144000, 6858000), 18.0
_TITLE_BAND, _SMALLEST_TITLE, _LONGEST_TITLE = 0.2, 2000, 120

Transform = tuple[float, float, float, float]
"""Scales across and down, then shifts: from a group's units to points on the slide."""


class _Shape(Struct):
    """A shape, or a group of them that is read as one."""

    box: Box
    blocks: list[Block]
    role: str = ""
    size: int = 0
    """Of its largest type, in hundredths of a point."""


class _Template(Struct):
    """A layout or a master."""

    placeholders: list[Element]
    root: Element
    is_blank: bool
    font: str


class SlidesFile(StatedFile):
    def __init__(self, data: bytes) -> None:
        package = Package(data)
        root = package.main.xml()
        self._slides = [package.main.related(each.get(f"{R}id")) for each in root.iterfind(f"{P}sldIdLst/{P}sldId")]
        width, height = (
            max(integer(attribute(root, f"{P}sldSz", side), usual), EMU_PER_POINT) / EMU_PER_POINT
            for side, usual in zip(("cx", "cy"), _USUAL_SIZE, strict=True)
        )
        self._size = width, height
        self._templates: dict[str, list[_Template]] = {}
        super().__init__(len(self._slides), package.metadata())

    def read(self, number: int) -> StatedPage:
        if (part := self._slides[number - 1]) is None:
            raise DocumentError(Reason.CORRUPT, "the file is damaged: the slide is missing")
        root, page = part.xml(), StatedPage([], {}, [], self._size)
        slide = _Slide(number, Drawings(part, page), self._lineage(part.first("slideLayout")), self._size)
        if root.get("show") in ("0", "false"):
            slide.hide(WarningCode.SWITCHED_OFF_TEXT, _text_of(root))
        else:
            page.blocks = [*slide.blocks(root), *cite(_notes(part), number, f"slide {number}")]
        page.hidden = slide.hidden
        return page

    def _lineage(self, part: Part | None) -> list[_Template]:
        """A layout, then its master."""
        if part is None:
            return []
        if part.name not in self._templates:
            self._templates[part.name] = []  # A master that names itself ends here.
            root = part.xml()
            placeholders = [shape for shape in root.iter(f"{P}sp") if _placeholder(shape) is not None]
            template = _Template(placeholders, root, _is_blank(root) and _has_white_theme(part, root), theme_font(part))
            self._templates[part.name] = [template, *self._lineage(part.first("slideMaster"))]
        return self._templates[part.name]


class _Slide:
    def __init__(self, number: int, drawings: Drawings, templates: list[_Template], size: tuple[float, float]) -> None:
        self._number, self._drawings, self._templates, self._size = number, drawings, templates, size
        self._boxes: dict[Element, Box] = {}
        self._covered: set[Element] = set()
        self.hidden: list[Hidden] = []

    def hide(self, cause: WarningCode, text: str, box: Box = NO_BOX) -> None:
        if text.strip():
            self.hidden.append(
                Hidden(cause, Origin(self._number, self._on_slide(box), f"slide {self._number}"), [text])
            )

    def blocks(self, root: Element) -> list[Block]:
        tree, scale = root.findall(f"{_TREE}/*"), 1 / EMU_PER_POINT
        placed = list(self._placed(tree, (scale, scale, 0, 0)))
        self._boxes = {shape.element: shape.frame.box for shape in placed}
        font = next((template.font for template in self._templates if template.font), "")
        for each, words, is_gone in take_covered(placed, root, self._drawings.part, font):
            self.hide(WarningCode.COVERED_TEXT, words, each.frame.box)
            self._covered.update([each.element] * is_gone)
        for element in filter(is_hidden, root.iter(*_SHAPES)):
            self.hide(WarningCode.SWITCHED_OFF_TEXT, _text_of(element))
        is_blank = all(template.is_blank for template in self._templates) and _is_blank(root)
        for run in list(root.iter(f"{A}r")):
            is_white = is_blank and _is_white(run.find(f"{A}rPr/{A}solidFill/*"))
            if (is_white and run.find(f"{A}rPr/{A}highlight") is None) or is_masked(run):
                self.hide(WarningCode.COVERED_TEXT, run.findtext(f"{A}t") or "")
                run[:] = [run.makeelement(f"{A}t")]
                run[0].text = " "
        shapes = list(self._shapes(tree))
        titles = [shape for shape in shapes if shape.role in _TITLES] or self._unmarked_title(shapes)
        for shape in titles:
            shape.role = "title"
            shape.blocks = [*self._cited([heading(flattened(shape.blocks), 1)], shape.box)]
        body = _in_order([shape for shape in shapes if shape.role not in (*_TITLES, *_FURNITURE)])
        furniture = [shape for shape in shapes if shape.role in _FURNITURE]
        return [block for shape in (*titles, *body, *furniture) for block in shape.blocks]

    def _unmarked_title(self, shapes: list[_Shape]) -> list[_Shape]:
        """Many decks are made of text boxes alone. The title is then a line of the largest type, near the top."""
        lines = [
            shape
            for shape in shapes
            if [block.type for block in shape.blocks] == [BlockType.PARAGRAPH]
            and 2 < len(shape.blocks[0].text.encode()) <= _LONGEST_TITLE
            and not shape.blocks[0].text.isdigit()
            and shape.box[1] < _TITLE_BAND * self._size[1]
            and shape.size >= _SMALLEST_TITLE
        ]
        return sorted(lines, key=lambda shape: (-shape.size, shape.box[1]))[:1]

    def _placed(self, tree: Iterable[Element], transform: Transform) -> Iterator[PlacedShape]:
        """Each shape that has a place, groups opened."""
        for element in _switched_on(tree):
            if element.tag == f"{P}grpSp":
                members = list(self._placed(element, _inside(element, transform)))
                if (own := element.find(f"{P}grpSpPr/{A}xfrm")) is not None and own.attrib:
                    group, flips = _frame(own, transform), (is_on(own.get("flipH")), is_on(own.get("flipV")))
                    for member in members:
                        member.frame = member.frame.carried(group, flips)
                yield from members
                continue
            _, models, styles = self._inheritance(element)
            paths = (f"{P}spPr/{A}xfrm", f"{P}xfrm")
            frames = (frame for owner in (element, *models) for path in paths for frame in owner.iterfind(path))
            if (frame := next(frames, None)) is not None:
                yield PlacedShape(element, _frame(frame, transform), models, styles)

    def _shapes(self, tree: Iterable[Element]) -> Iterator[_Shape]:
        for element in _switched_on(tree):
            if element.tag == f"{P}grpSp":
                if members := _in_order(list(self._shapes(element))):
                    x0, y0, x1, y1 = zip(*(member.box for member in members), strict=True)
                    blocks = [block for member in members for block in member.blocks]
                    yield _Shape((min(x0), min(y0), max(x1), max(y1)), blocks, "", members[0].size)
            elif element not in self._covered and (shape := self._shape(element)):
                yield shape

    def _shape(self, element: Element) -> _Shape | None:
        if element.tag == f"{P}sp" and not any(text.text for text in element.iter("{*}t")):
            return None
        role, _, styles = self._inheritance(element)
        x0, y0, x1, y1 = self._boxes.get(element, NO_BOX)
        if (x0 < 0 and x1 <= 0) or (y0 < 0 and y1 <= 0) or x0 >= self._size[0] or y0 >= self._size[1]:
            self.hide(WarningCode.SWITCHED_OFF_TEXT, _text_of(element))  # No audience sees what is beside the slide.
            return None
        if element.tag == f"{P}sp":
            blocks = shape_text(element.find(f"{P}txBody"), self._drawings.part, styles)
        else:
            blocks = self._drawings.blocks(element)
        blocks = retyped(blocks, _FURNITURE[role]) if role in _FURNITURE else blocks
        box = self._on_slide((x0, y0, x1, y1))
        size = max((integer(run.get("sz")) for run in element.iter(f"{A}rPr")), default=0)
        is_worded = any(block.text for block in blocks)
        return _Shape(box, [*self._cited(blocks, box)], role if is_worded else "", size) if blocks else None

    def _on_slide(self, box: Box) -> Box:
        x0, y0, x1, y1 = (round(min(max(edge, 0.0), side), 1) for edge, side in zip(box, self._size * 2, strict=True))
        return x0, y0, x1, y1

    def _inheritance(self, shape: Element) -> tuple[str, list[Element], list[Element]]:
        """A placeholder's role, the shapes of the layout and the master that it follows, and their list styles."""
        if (own := _placeholder(shape)) is None:
            return "", [], []
        role, index = own.get("type", "body"), own.get("idx", "0")
        models: list[Element] = []
        for position, template in enumerate(self._templates):
            slots = [(each, slot) for each in template.placeholders if (slot := _placeholder(each)) is not None]
            by_index = [each for each, slot in slots if not position and slot.get("idx", "0") == index]
            by_role = [each for each, slot in slots if _family(slot.get("type", "body")) == _family(role)]
            models += (by_index or by_role)[:1]
        styles = [style for model in models for style in model.iterfind(f"{P}txBody/{A}lstStyle")]
        path = f"{P}txStyles/{P}{_family(role)}Style"
        styles += [style for each in self._templates for style in each.root.iterfind(path)]
        return role, models, styles

    def _cited(self, blocks: list[Block], box: Box) -> Iterator[Block]:
        return cite(blocks, self._number, f"slide {self._number}", box)


def _switched_on(tree: Iterable[Element]) -> Iterator[Element]:
    """Shapes and groups."""
    for element in tree:
        if element.tag == f"{MC}AlternateContent":
            yield from _switched_on(chosen(element))
        elif element.tag in _SHAPES and not is_hidden(element):
            yield element


def _text_of(element: Element) -> str:
    return " ".join("".join(text.text or "" for text in line.iter(f"{A}t")) for line in element.iter(f"{A}p"))


def _is_blank(root: Element) -> bool:
    """Whether it draws nothing that white text could be seen against."""
    if next(root.iter(f"{P}pic", f"{P}graphicFrame", f"{P}style", f"{A}overrideClrMapping"), None) is not None:
        return False
    if any(child(settings, *FILLS) is not None for settings in root.iter(f"{P}spPr", f"{P}grpSpPr")):
        return False
    background = root.find(f"{P}cSld/{P}bg")
    if background is None or _is_white(background.find(f"{P}bgRef[@idx='1001']/*")):
        return True
    return _is_white(background.find(f"{P}bgPr/{A}solidFill/*"))


def _has_white_theme(part: Part, root: Element) -> bool:
    if (theme := part.first("theme")) is None:
        return True
    colour = theme.xml().find(f".//{A}lt1/*")
    return attribute(root, f"{P}clrMap", "bg1") == "lt1" and _is_white(colour)


def _is_white(colour: Element | None) -> bool:
    return colour is not None and not len(colour) and colour.get("val", "").upper() in ("FFFFFF", "BG1", "WINDOW")


def _placeholder(shape: Element) -> Element | None:
    return shape.find(f"*/{P}nvPr/{P}ph")


def _family(role: str) -> str:
    return "title" if role in _TITLES else role if role in _FURNITURE else "body"


def _rectangle(frame: Element | None, corner: str, extent: str) -> list[int]:
    sides = ((corner, "x"), (corner, "y"), (extent, "cx"), (extent, "cy"))
    return [integer(attribute(frame, A + name, side)) for name, side in sides]


def _frame(placement: Element, transform: Transform) -> Frame:
    x, y, width, height = _rectangle(placement, "off", "ext")
    x0, y0 = x * transform[0] + transform[2], y * transform[1] + transform[3]
    return Frame((x0, y0, x0 + width * transform[0], y0 + height * transform[1]), angle_of(placement))


def _inside(group: Element, outer: Transform) -> Transform:
    frame = group.find(f"{P}grpSpPr/{A}xfrm")
    x, y, width, height = _rectangle(frame, "off", "ext")
    inner_x, inner_y, inner_width, inner_height = _rectangle(frame, "chOff", "chExt")
    if not inner_width and not inner_height:
        return outer
    across = outer[0] * (width / inner_width if inner_width else 1)
    down = outer[1] * (height / inner_height if inner_height else 1)
    return across, down, outer[2] + x * outer[0] - inner_x * across, outer[3] + y * outer[1] - inner_y * down


def _in_order(shapes: list[_Shape]) -> list[_Shape]:
    """The order of the file is that of stacking, so it counts only where the places leave a choice."""
    order = reading_order([_piece(shape, place) for place, shape in enumerate(shapes)], as_boxes([]))
    return [shapes[position] for position in order]


def _piece(shape: _Shape, place: int) -> Piece:
    if not (worded := [block for block in shape.blocks if block.text]):
        return Piece(shape.blocks[0].type, shape.box)
    opening = (worded[0].marker or "") + worded[0].text
    return Piece(
        worded[0].type, shape.box, (place, place), shape.size / 100 or _USUAL_TYPE, opening, worded[-1].text[-3:]
    )


def _notes(slide: Part) -> Iterator[Block]:
    if part := slide.first("notesSlide"):
        for shape in part.xml().iter(f"{P}sp"):
            if (slot := _placeholder(shape)) is not None and slot.get("type", "body") == "body":
                yield from retyped(shape_text(shape.find(f"{P}txBody"), part), BlockType.SPEAKER_NOTE)
    for part in slide.all("comments"):
        for text in part.xml().iter(f"{P}text", "{*}txBody"):
            yield from paragraphs([Span(text.text or plain_shape_text(text, part))], BlockType.COMMENT)
