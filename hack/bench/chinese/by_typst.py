"""Typesetting with Typst."""

import json

import typst

from hack.bench.chinese.model import CELL_PADDING, GUTTER, Block, Borders, Document, Heading, Paragraph, Style, Table


def typeset(document: Document) -> bytes:
    style = document.style
    gap = style.leading - 1
    source = f"""
#set page(paper: "a4", margin: (x: {style.margin}pt, y: 72pt), numbering: "1",
  header: align(right, text(8pt, {_string(document.running_head)})))
#set text({style.size}pt, font: ("Liberation Serif", "Noto Serif CJK SC"), lang: "zh",
  top-edge: 0.8em, bottom-edge: -0.2em)
#set par(leading: {gap}em, spacing: {gap}em + {style.paragraph_gap}pt)
{_blocks(document.front, style)}
#columns({style.columns}, gutter: {GUTTER}pt)[
{_blocks(document.body, style)}
]"""
    return typst.compile(source.encode())


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _blocks(blocks: list[Block], style: Style) -> str:
    return "\n\n".join(_block(block, style) for block in blocks)


def _block(block: Block, style: Style) -> str:
    if isinstance(block, Heading):
        text = f'text({style.heading_sizes[block.level]}pt, font: "Noto Sans CJK SC", {_string(block.text)})'
        side = "left" if block.level else "center"
        return f"#block(sticky: true, width: 100%, above: 1.2em, below: 1em, align({side}, {text}))"
    if isinstance(block, Table):
        return _table(block, style)
    return _paragraph(block, style)


def _paragraph(block: Paragraph, style: Style) -> str:
    if block.label == "Paragraph":
        return f"#par(justify: true, first-line-indent: (amount: 2em, all: true), {_string(block.text)})"
    size = style.table_size if block.label == "Caption" else style.size
    return f"#align({block.align}, text({size}pt, {_string(block.text)}))"


def _table(table: Table, style: Style) -> str:
    header, body = [], []
    for row, column, cell in table.placed():
        ruled_above = row == 0 and table.borders is not Borders.STRIPES
        sides = ["top: 0.8pt"] * ruled_above + ["bottom: 0.5pt"] * table.is_underlined(row, cell)
        stroke = "0.5pt" if table.borders is Borders.GRID else f"({', '.join(sides) or ':'})"
        fill = f'rgb("{shade}")' if (shade := table.shade(row)) else "none"
        (header if row < table.header_rows else body).append(
            f"table.cell(colspan: {cell.columns}, rowspan: {cell.rows}, stroke: {stroke}, fill: {fill}, "
            f"breakable: false, align: horizon + {table.align(row, column, cell)}, {_string(cell.text)})"
        )
    widths = ", ".join(f"{width}pt" for width in table.widths(style.text_width, style.table_size))
    return f"""#block(breakable: {json.dumps(table.may_break)}, above: 1em, below: 1em)[
#set text({style.table_size}pt)
#set par(leading: 0.3em)
#block(sticky: true, width: 100%, below: 0.6em, align(center, {_string(table.caption)}))
#table(columns: ({widths}), stroke: none, inset: (x: {CELL_PADDING}pt, y: 4pt),
  table.header(repeat: {json.dumps(table.repeats_header)}, {", ".join(header)}), {", ".join(body)})
]"""
