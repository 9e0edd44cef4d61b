"""Typesetting with ReportLab, in a CID font that is not embedded and has no bold face."""

import io
from html import escape

from reportlab import platypus
from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

from hack.bench.chinese.model import (
    CELL_PADDING,
    GUTTER,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    Block,
    Borders,
    Document,
    Heading,
    Style,
    Table,
)

_FONT = "STSong-Light"
_ALIGNMENTS = {"left": TA_LEFT, "center": TA_CENTER, "right": TA_RIGHT}
_MARGIN = 72


def typeset(document: Document) -> bytes:
    registerFont(UnicodeCIDFont(_FONT))
    style, stream = document.style, io.BytesIO()
    front, body = ([_flowable(block, style) for block in part] for part in (document.front, document.body))
    width, height = PAGE_WIDTH - 2 * style.margin, PAGE_HEIGHT - 2 * _MARGIN
    above = sum(part.wrap(width, height)[1] + part.getSpaceBefore() + part.getSpaceAfter() for part in front) + 4

    def frame(x: float, y: float, across: float, down: float) -> platypus.Frame:
        return platypus.Frame(x, y, across, down, 0, 0, 0, 0)

    def columns(down: float) -> list[platypus.Frame]:
        lefts = (style.margin + n * (style.text_width + GUTTER) for n in range(style.columns))
        return [frame(left, _MARGIN, style.text_width, down) for left in lefts]

    def furnish(canvas: Canvas, _: object) -> None:
        canvas.setFont(_FONT, 8.5)
        canvas.drawString(style.margin, PAGE_HEIGHT - 48, document.running_head)
        canvas.drawCentredString(PAGE_WIDTH / 2, 40, f"第 {canvas.getPageNumber()} 页")

    first = [frame(style.margin, _MARGIN + height - above, width, above), *columns(height - above)]
    templates = [
        platypus.PageTemplate("first", first, onPage=furnish, autoNextPageTemplate="later"),
        platypus.PageTemplate("later", columns(height), onPage=furnish),
    ]
    book = platypus.BaseDocTemplate(stream, pagesize=(PAGE_WIDTH, PAGE_HEIGHT), pageTemplates=templates, invariant=True)
    book.build([*front, platypus.FrameBreak(), *body])
    return stream.getvalue()


def _text(text: str, size: float, leading: float, align: str, **settings: float) -> platypus.Paragraph:
    look = {"fontName": _FONT, "fontSize": size, "leading": size * leading, "alignment": _ALIGNMENTS[align]}
    return platypus.Paragraph(escape(text), ParagraphStyle("", wordWrap="CJK", **look, **settings))


def _flowable(block: Block, style: Style) -> platypus.Flowable:
    if isinstance(block, Heading):
        size, align = style.heading_sizes[block.level], "left" if block.level else "center"
        return _text(block.text, size, 1.4, align, spaceBefore=10, spaceAfter=8, keepWithNext=True)
    if isinstance(block, Table):
        return _table(block, style)
    size = style.table_size if block.label == "Caption" else style.size
    indent = 2 * size * (block.label == "Paragraph")
    return _text(block.text, size, style.leading, block.align, firstLineIndent=indent, spaceAfter=style.paragraph_gap)


def _table(table: Table, style: Style) -> platypus.Flowable:
    cells: list[list[object]] = [[""] * len(table.aligns) for _ in table.rows]
    everywhere = (0, 0), (-1, -1)
    commands: list[tuple[object, ...]] = [("VALIGN", *everywhere, "MIDDLE")]
    commands += [(side, *everywhere, CELL_PADDING) for side in ("LEFTPADDING", "RIGHTPADDING")]
    commands += [("GRID", *everywhere, 0.5, "black")] * (table.borders is Borders.GRID)
    commands += [("LINEABOVE", (0, 0), (-1, 0), 1, "black")] * (table.borders is not Borders.STRIPES)
    for row, column, cell in table.placed():
        cells[row][column] = _text(cell.text, style.table_size, 1.3, table.align(row, column, cell))
        start, end = (column, row), (column + cell.columns - 1, row + cell.rows - 1)
        commands += [("SPAN", start, end)] * (start != end)
        commands += [("LINEBELOW", (column, end[1]), end, 0.5, "black")] * table.is_underlined(row, cell)
        if shade := table.shade(row):
            commands.append(("BACKGROUND", start, end, shade))
    widths = table.widths(style.text_width, style.table_size)
    grid = platypus.Table(
        cells, widths, style=commands, repeatRows=table.header_rows * table.repeats_header, spaceAfter=8
    )
    caption = _text(table.caption, style.table_size, 1.6, "center", spaceBefore=8)
    # Keeping a long table with its caption would always start it on a new page.
    return _Captioned([caption, grid]) if table.may_break else platypus.KeepTogether([caption, grid])


class _Captioned(platypus.KeepTogether):
    def split(self, width: float, height: float) -> list[platypus.Flowable]:
        return [platypus.CondPageBreak(100), *self._content]
