"""Blocks in a real PDF, told by its structure tree. Authors misuse styles, so a tag only narrows the choice."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from docparse.model.geometry import Indexes, Mask
from docparse.model.glyphs import Flag
from docparse.model.page import PageContent
from docparse.readers.pdf import calls
from docparse.readers.pdf.annotations import Annotations
from docparse.readers.pdf.content import read_content
from docparse.readers.pdf.outlines import OutlineChecks
from docparse.structure.labels import Label
from docparse.text.segments import Segments
from hack.train.layout.samples import ANY_TEXT, UNKNOWN_BLOCK, bits

UNTAGGED = -1
_HEADING = re.compile(r"H[1-6]?|Title")
_BLOCKS = frozenset({"P", "Caption", "LI", "TOCI", "Note", "Figure", "Formula", "Code", "BlockQuote"})
_PROSE = bits(Label.PARAGRAPH, Label.LIST_ITEM, Label.CAPTION, Label.NOTE, Label.FOOTNOTE)
_UNLIKE_PROSE = ANY_TEXT - bits(Label.HEADING, Label.FURNITURE)
_SENTENCES = re.compile(r"[^a-z].*[.:?!;。：？！；][)\"”’]?")
_LONGEST_HEADING, _LONGEST_CELL, _WIDEST_MARKER = 160, 150, 4
_BROKEN_LINE = 0.7
"""A line that fills less of its block than this was ended by hand."""


@dataclass
class Element:
    tag: str
    content_ids: list[int] = field(default_factory=list)
    cells_by_row: list[int] = field(default_factory=list)


def read_elements(page: pypdfium2.PdfPage) -> tuple[list[Element], Indexes]:
    """The page's blocks, and for each glyph that the product reads, its block or UNTAGGED. This spoils the page."""
    tree, elements = pdfium.FPDF_StructTree_GetForPage(page), []
    for index in range(pdfium.FPDF_StructTree_CountChildren(tree)):
        if root := pdfium.FPDF_StructTree_GetChildAtIndex(tree, index):
            _walk(root, None, elements)
    pdfium.FPDF_StructTree_Close(tree)
    number_of = {content_id: number for number, e in enumerate(elements, 1) for content_id in e.content_ids}
    # Glyphs do not say which object drew them, but they keep its colour.
    for text in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]):
        number = number_of.get(pdfium.FPDFPageObj_GetMarkedContentID(text), 0)
        pdfium.FPDFPageObj_SetFillColor(text, 0, number >> 8, number & 255, 255)
    return elements, read_content(page, Annotations(), False, dict, OutlineChecks()).glyphs.color.astype(np.intp) - 1


def _walk(node: calls.Handle, block: Element | None, elements: list[Element]) -> None:
    tag = calls.string("FPDF_StructElement_GetType", "utf-16-le", node)
    tag = "H" if _HEADING.fullmatch(tag) else tag
    if block and block.tag == "Table":
        if tag == "TR":
            block.cells_by_row.append(0)
        elif tag in ("TD", "TH") and block.cells_by_row:
            block.cells_by_row[-1] += 1
    elif block and block.tag in ("LI", "TOCI") and tag in ("P", "H"):
        # An item's first paragraph shares its block with the marker. Word processors number headings as lists.
        block.tag = {"LI": tag, "TOCI": "Entry"}[block.tag]
    elif tag in _BLOCKS or tag in ("H", "Table"):
        elements.append(block := Element(tag))
    for index in range(pdfium.FPDF_StructElement_CountChildren(node)):
        if child := pdfium.FPDF_StructElement_GetChildAtIndex(node, index):
            _walk(child, block, elements)
        elif block and (content_id := pdfium.FPDF_StructElement_GetChildMarkedContentID(node, index)) >= 0:
            block.content_ids.append(content_id)


def label_blocks(
    content: PageContent, segments: Segments, elements: list[Element], element_of: Indexes, stressed: Mask
) -> Iterator[tuple[Indexes, int, int]]:
    """Each tagged block's segments, the labels that it may have, and its number or UNKNOWN_BLOCK."""
    monospaced = segments.share(content.glyphs.has(Flag.MONOSPACE)) > 0.7
    for number, element in enumerate(elements):
        if len(rows := np.flatnonzero(element_of == number)):
            labels, is_whole = _judge(element, segments, rows, stressed[rows].all(), monospaced[rows].all())
            yield rows, labels, number if is_whole else UNKNOWN_BLOCK


def _judge(element: Element, segments: Segments, rows: Indexes, stressed: bool, monospaced: bool) -> tuple[int, bool]:
    length, text = segments.counts[rows].sum(), " ".join(segments.text[row].strip() for row in rows)
    if element.tag == "Table":
        cells = element.cells_by_row
        is_grid = len(cells) > 2 and np.median(cells) > 1 and len(rows) > 5 and length < _LONGEST_CELL * sum(cells)
        return (bits(Label.TABLE), True) if is_grid else (ANY_TEXT, False)
    if element.tag in ("TOCI", "Entry"):
        return bits(Label.ENTRY, Label.HEADING), False
    if element.tag in ("Figure", "Formula", "Code"):
        return ANY_TEXT, False
    may_head = length <= _LONGEST_HEADING and (stressed or element.tag == "H")
    if element.tag == "H" and may_head and stressed and not text.endswith("."):
        return bits(Label.HEADING), True
    if monospaced or not _is_flowed(segments, rows) or not _SENTENCES.fullmatch(text):
        return _UNLIKE_PROSE | may_head * bits(Label.HEADING), False
    return _PROSE | may_head * bits(Label.HEADING), True


def _is_flowed(segments: Segments, rows: Indexes) -> bool:
    """Whether the lines, a marker aside, follow one another down one column, and only the last is short."""
    box = segments.box[rows[int(len(rows) > 1 and segments.counts[rows[0]] <= _WIDEST_MARKER) :]]
    left, right = box[:, 0].min(), box[:, 2].max()
    descends = np.diff(box[:, 3]) > (box[1:, 3] - box[1:, 1]) / 2
    return bool(descends.all() and (box[:-1, 2] - left > _BROKEN_LINE * (right - left)).all())
