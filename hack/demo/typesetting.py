"""The look that the samples share."""

import io
from dataclasses import dataclass

from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib import colors
from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, Preformatted, Table

WIDTH, HEIGHT = A4
MARGIN = 64
TEXT_WIDTH = WIDTH - 2 * MARGIN
GUTTER = 20
COLUMN_WIDTH = (TEXT_WIDTH - GUTTER) / 2
TITLE_HEIGHT = 70
INK = colors.HexColor("#17406b")
TINT = colors.HexColor("#e8eff7")
GREY = colors.HexColor("#666666")


@dataclass(frozen=True)
class Typeface:
    regular: str
    bold: str
    size: float = 10.5
    leading: float = 1.45
    wrap: str | None = None

    def title(self, text):
        return self._set(text, 2.2, fontName=self.bold, textColor=INK, spaceAfter=14)

    def heading(self, text):
        return self._set(text, 1.4, fontName=self.bold, textColor=INK, spaceBefore=14, keepWithNext=True)

    def body(self, text):
        return self._set(text, alignment=TA_JUSTIFY, spaceAfter=8)

    def caption(self, text, *, above=False):
        return self._set(text, 0.9, alignment=TA_CENTER, spaceBefore=6, keepWithNext=above)

    def numbered(self, *items):
        style = self._style(1, leftIndent=22, bulletIndent=4, spaceAfter=4, bulletFontName=self.regular)
        return [Paragraph(item, style, bulletText=f"{number}.") for number, item in enumerate(items, 1)]

    def code(self, text):
        return Preformatted(text, self._style(0.85, fontName="Courier", leftIndent=8, spaceBefore=4, spaceAfter=12))

    def table(self, rows, width, *, header_rows=1, spans=()):
        style = [
            ("FONT", (0, 0), (-1, -1), self.regular, 0.9 * self.size),
            ("FONT", (0, 0), (-1, header_rows - 1), self.bold, 0.9 * self.size),
            ("BACKGROUND", (0, 0), (-1, header_rows - 1), TINT),
            ("GRID", (0, 0), (-1, -1), 0.5, colors.HexColor("#9db2c9")),
            ("ALIGN", (1, 0), (-1, header_rows - 1), "CENTER"),
            ("ALIGN", (1, header_rows), (-1, -1), "RIGHT"),
            ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
            *(("SPAN", first, last) for first, last in spans),
        ]
        return Table(rows, width / len(rows[0]), 1.9 * self.size, style=style, spaceAfter=12)

    def _set(self, text, scale=1.0, **settings):
        return Paragraph(text, self._style(scale, **settings))

    def _style(self, scale, **settings):
        size = scale * self.size
        usual = {"fontName": self.regular, "fontSize": size, "leading": self.leading * size, "spaceAfter": 6}
        return ParagraphStyle("", wordWrap=self.wrap, **usual | settings)


def bar_chart(values_by_label, width, height=150):
    chart = VerticalBarChart()
    chart.x, chart.y, chart.width, chart.height = 34, 20, width - 44, height - 30
    chart.data = [list(values_by_label.values())]
    chart.categoryAxis.categoryNames = list(values_by_label)
    chart.bars[0].fillColor, chart.bars.strokeColor = INK, None
    chart.valueAxis.valueMin, chart.valueAxis.visibleGrid, chart.valueAxis.gridStrokeColor = 0, True, TINT
    for axis in (chart.categoryAxis, chart.valueAxis):
        axis.labels.fontName, axis.labels.fontSize, axis.strokeColor = "Helvetica", 8, GREY
    drawing = Drawing(width, height)
    drawing.add(chart)
    drawing.hAlign = "CENTER"
    return drawing


def typeset(story, title, face, *, two_columns=False):
    """With two columns, the first page starts with a frame for the title; end it with a FrameBreak."""

    def furniture(canvas, document):
        canvas.setFont(face.regular, 8)
        canvas.setFillColor(GREY)
        canvas.drawString(MARGIN, HEIGHT - 40, title)
        canvas.drawCentredString(WIDTH / 2, 34, str(document.page))

    def frame(x, width, top=0, height=HEIGHT - 2 * MARGIN):
        return Frame(x, HEIGHT - MARGIN - top - height, width, height, 0, 0, 0, 0)

    def columns(top):
        lefts = (MARGIN, MARGIN + COLUMN_WIDTH + GUTTER)
        return [frame(x, COLUMN_WIDTH, top, HEIGHT - 2 * MARGIN - top) for x in lefts]

    first = later = [frame(MARGIN, TEXT_WIDTH)]
    if two_columns:
        first, later = [frame(MARGIN, TEXT_WIDTH, height=TITLE_HEIGHT), *columns(TITLE_HEIGHT)], columns(0)
    templates = [
        PageTemplate("first", first, furniture, autoNextPageTemplate="later"),
        PageTemplate("later", later, furniture),
    ]
    stream = io.BytesIO()
    BaseDocTemplate(stream, pagesize=A4, pageTemplates=templates, title=title, author="", invariant=True).build(story)
    return stream.getvalue()
