"""Typesetting by printing HTML in Chromium."""

from html import escape

from playwright.sync_api import sync_playwright

from hack import tools
from hack.bench.chinese.model import CELL_PADDING, GUTTER, Block, Borders, Document, Heading, Style, Table


def typeset(document: Document) -> bytes:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=tools.chromium(), args=["--disable-quic"]).new_page()
        page.set_content(_page(document))
        return page.pdf(prefer_css_page_size=True, print_background=True)


def _page(document: Document) -> str:
    style = document.style
    front, body = ("".join(_block(block, style) for block in part) for part in (document.front, document.body))
    return f"""<!doctype html><html lang="zh-CN"><meta charset="utf-8"><style>
@page {{ size: A4; margin: 72pt {style.margin}pt;
  @top-center {{ content: "{document.running_head}"; font: 8pt "Noto Sans CJK SC" }}
  @bottom-center {{ content: "— " counter(page) " —"; font: 9pt "Noto Serif CJK SC" }} }}
body {{ margin: 0; font: {style.size}pt/{style.leading} "Noto Serif CJK SC" }}
main {{ columns: {style.columns if style.columns > 1 else "auto"}; column-gap: {GUTTER}pt }}
p {{ margin: 0 0 {style.paragraph_gap}pt; orphans: 1; widows: 1 }}
.Paragraph {{ text-indent: 2em; text-align: justify !important }}
.Caption {{ font-size: {style.table_size}pt }}
h1, h2, h3 {{ font-family: "Noto Sans CJK SC"; margin: 0.6em 0 0.4em; break-after: avoid }}
h1 {{ text-align: center }}
table {{ border-collapse: collapse; table-layout: fixed; width: 100%; margin: 8pt 0; font-size: {style.table_size}pt }}
tr {{ break-inside: avoid }}
td {{ padding: 2pt {CELL_PADDING}pt; line-height: 1.35 }}
</style>{front}<main>{body}</main>"""


def _block(block: Block, style: Style) -> str:
    if isinstance(block, Heading):
        tag = f"h{block.level + 1}"
        return f'<{tag} style="font-size: {style.heading_sizes[block.level]}pt">{escape(block.text)}</{tag}>'
    if isinstance(block, Table):
        return _table(block, style)
    return f'<p class="{block.label}" style="text-align: {block.align}">{escape(block.text)}</p>'


def _table(table: Table, style: Style) -> str:
    rows = ["<tr>" for _ in table.rows]
    for row, column, cell in table.placed():
        look = [f"text-align: {table.align(row, column, cell)}", f"background: {table.shade(row) or 'none'}"]
        look += ["border: 0.5pt solid"] * (table.borders is Borders.GRID)
        look += ["border-top: 1pt solid"] * (row == 0 and table.borders is not Borders.STRIPES)
        look += ["border-bottom: 0.5pt solid"] * table.is_underlined(row, cell)
        rows[row] += f'<td colspan={cell.columns} rowspan={cell.rows} style="{"; ".join(look)}">{escape(cell.text)}'
    columns = "".join(
        f'<col style="width: {width}pt">' for width in table.widths(style.text_width - 1, style.table_size)
    )
    head = "thead" if table.repeats_header else "tbody"
    return (
        f'<table style="break-inside: {"auto" if table.may_break else "avoid"}">'
        f'<caption style="break-after: avoid">{escape(table.caption)}</caption>{columns}'
        f"<{head}>{''.join(rows[: table.header_rows])}<tbody>{''.join(rows[table.header_rows :])}</table>"
    )
