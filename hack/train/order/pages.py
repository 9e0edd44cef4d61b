"""Real pages whose reading order is known."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from docparse.errors import DocumentError
from docparse.inference.engine import Engine
from docparse.model.document import FURNITURE, BlockType
from docparse.model.geometry import Floats, as_boxes, overlap_areas
from docparse.model.page import PageContent
from docparse.ordering.pieces import FLOATS, Piece, dividers_of, piece_of
from docparse.structure import find_regions
from docparse.text.segments import find_segments
from hack.corpus.catalogue import Entry, read_rows
from hack.train.layout.labelled.pages import PAGES, LabelledPage, Mark, open_document, read_content


class Page(NamedTuple):
    pieces: list[Piece]
    """In reading order."""
    dividers: Floats


def read_page(content: PageContent, engine: Engine) -> Page:
    """The body of the page, in the order that we give it."""
    regions = [r for r in find_regions(content, find_segments(content), engine) if r.type not in FURNITURE]
    while regions and regions[-1].type is BlockType.FOOTNOTE:
        regions.pop()
    return Page([piece_of(region, region.box, content.glyphs) for region in regions], dividers_of(content))


def is_drawn_in_order(page: Page) -> bool:
    drawn = [piece.drawn for piece in page.pieces if piece.drawn and piece.type not in FLOATS]
    return len(drawn) > 1 and all(before[1] < after[0] for before, after in pairwise(drawn))


def agreed_pages(corpus: Path, entry: Entry, most: int, engine: Engine) -> Iterator[Page]:
    """Where our order is also the file's, two witnesses agree."""
    with suppress(DocumentError), open_document(corpus, entry) as file:
        for number in Random(entry.path).sample(range(1, entry.pages + 1), min(most, entry.pages)):
            if is_drawn_in_order(page := read_page(read_content(file, number, False, engine), engine)):
                yield page


def labelled_pages(corpus: Path, entries: list[Entry], engine: Engine) -> Iterator[Page]:
    by_name = {entry.path.partition("/")[2]: entry for entry in entries}
    for document, labels in groupby(read_rows(PAGES, LabelledPage), attrgetter("document")):
        if entry := by_name.get(document):
            with open_document(corpus, entry) as file:
                for label in labels:
                    page = read_page(read_content(file, label.page, False, engine), engine)
                    yield _as_marked(page, label.read_marks())


def _as_marked(page: Page, marks: list[Mark]) -> Page:
    """Each piece goes with the mark that it overlaps most. Labellers put furniture and notes anywhere."""
    boxes = as_boxes([mark.box for mark in marks])
    shared = [overlap_areas(boxes, piece.box) for piece in page.pieces]
    placed = [
        (int(np.argmax(area)), piece)
        for area, piece in zip(shared, page.pieces, strict=True)
        if area.any() and marks[np.argmax(area)].kind[0] not in "XND?"
    ]
    return Page([piece for _, piece in sorted(placed, key=lambda pair: pair[0])], page.dividers)
