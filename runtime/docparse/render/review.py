"""A self-contained HTML page that shows page images, with numbered boxes, beside what was read from them."""

import base64
from collections.abc import Iterable, Iterator, Mapping
from html import escape, unescape
from importlib.resources import files
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from msgspec import Struct
from msgspec.structs import replace

from docparse.model.document import Block, BlockType, Box, Page, Table
from docparse.patterns import regex
from docparse.render.inline import inline_html
from docparse.render.tables import table_html
from docparse.text.spans import spans_of

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_INLINE_MATH = regex(r"\$((?:\\.|[^$\\])+)\$")


class ReviewedPage(Struct, frozen=True):
    key: str
    page: Page
    blocks: list[Block]
    """Those with an origin on this page."""
    images: Mapping[str, bytes]
    picture: bytes | None
    """The page as a viewer shows it, in JPEG."""
    notice: str = ""


def review_file(title: str, pages: Iterable[ReviewedPage]) -> Iterator[str]:
    style = files("docparse.render").joinpath("review.css").read_text(encoding="utf-8")
    yield (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{style}</style><body><header>{escape(title)}</header>\n"
    )
    for position, page in enumerate(pages):
        yield _section(page, f"p{position}")
    yield "</body></html>\n"


def _section(reviewed: ReviewedPage, name: str) -> str:
    page = reviewed.page
    facts = [
        f"page {page.number}",
        f"quality {page.quality:.2f}",
        f"route {page.route}",
        f"coverage {page.coverage:.1%}",
        f"garbled {page.garbled:.1%}",
    ]
    if page.ocr_confidence is not None:
        facts.append(f"OCR confidence {page.ocr_confidence:.2f}")
    warnings = [f"{error.reason}: {error.message}" for error in page.errors] + [reviewed.notice]
    warnings.append(", ".join(dict.fromkeys(warning.code for warning in page.warnings)))
    numbered = list(enumerate(reviewed.blocks, 1))
    boxes = "".join(
        f'<a class="box {block.type}" href="#{name}-{number}" style="{_position(origin.box, page)}"><b>{number}</b></a>'
        for number, block in numbered
        for origin in block.origins
        if origin.page == page.number and page.width
    )
    boxes += "".join(
        f'<span class="box suspect" style="{_position(warning.box, page)}"><b>{warning.code}</b></span>'
        for warning in page.warnings
        if page.width
    )
    sheet = f"{_image(reviewed.picture, 'The page')}{boxes}" if reviewed.picture else ""
    results = "".join(
        f'<div class="block {block.type}" id="{name}-{number}">'
        f"<small><b>{number}</b> {block.type} · {block.confidence:.2f}{_second_reading(block)}</small>"
        f'<div dir="auto">{_block_html(block, reviewed)}</div></div>'
        for number, block in numbered
    )
    return (
        f"<section><h2>{escape(reviewed.key)} <small>{' · '.join(facts)}</small></h2>"
        + "".join(f'<p class="warning">{escape(warning)}</p>' for warning in warnings if warning)
        + f'<div class="sheet">{sheet}</div><div class="result">{results}</div></section>\n'
    )


def _second_reading(block: Block) -> str:
    return f" · {block.second_reading} from the second reader" if block.second_reading else ""


def _position(box: Box, page: Page) -> str:
    left, top, right, bottom = (edge / side for edge, side in zip(box, (page.width, page.height) * 2, strict=True))
    return f"left:{left:.2%};top:{top:.2%};width:{right - left:.2%};height:{bottom - top:.2%}"


def _block_html(block: Block, reviewed: ReviewedPage) -> str:
    if block.table:
        return _with_math(table_html(_rows_on(block.table, reviewed.page.number)))
    if block.latex:
        return _mathml(block.latex, "block")
    if block.image and block.image in reviewed.images:
        return f"{_image(reviewed.images[block.image], '')}<small>{escape(block.text)}</small>"
    if block.type is BlockType.CODE:
        return f"<pre>{escape(block.text)}</pre>"
    text = _with_math(inline_html(spans_of(block.text, block.spans)))
    if block.type is BlockType.HEADING:
        return f"<h3>{'#' * (block.level or 1)} {text}</h3>"
    return f'<p style="margin-left:{1.5 * ((block.level or 1) - 1)}em">{escape(block.marker or "")} {text}</p>'


def _rows_on(table: Table, page: int) -> Table:
    """The header and this page's share of a table that runs over several."""
    if not table.row_pages:
        return table
    kept = [row for row, number in enumerate(table.row_pages) if number == page or row < table.header_rows]
    renumbered = {row: position for position, row in enumerate(kept)}
    cells = [replace(cell, row=renumbered[cell.row]) for cell in table.cells if cell.row in renumbered]
    return replace(table, rows=len(kept), cells=cells)


def _with_math(markup: str) -> str:
    return _INLINE_MATH.sub(lambda found: _mathml(found[1], "inline"), markup)


def _mathml(latex: str, display: str) -> str:
    try:  # The converter does not know `aligned`, and would show its ampersands.
        math = convert_to_element(latex.replace("{aligned}", "{split}"), display=display)
    except Exception:  # noqa: BLE001 - the converter has no common base class for its errors
        return f"<code>{escape(latex)}</code>"
    for element in math.iter():
        element.text = element.text and unescape(element.text)
    return ElementTree.tostring(math, encoding="unicode", short_empty_elements=False)


def _image(jpeg: bytes, description: str) -> str:
    return f'<img alt="{description}" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
