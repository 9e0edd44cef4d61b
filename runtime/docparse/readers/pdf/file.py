"""An open PDF."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Self

import pypdfium2
import pypdfium2.raw as pdfium
from msgspec.structs import replace

from docparse.errors import DocumentError, Reason
from docparse.model.document import Metadata, Problem
from docparse.model.page import PageContent
from docparse.model.records import OutlineEntry
from docparse.readers.pdf import calls
from docparse.readers.pdf.annotations import flatten, read_annotations
from docparse.readers.pdf.content import read_content
from docparse.readers.pdf.damage import ImageCheck, Streams, decodes_cleanly, is_sound_image
from docparse.readers.pdf.dictionaries import Dictionaries
from docparse.readers.pdf.enclosures import enclosure_problems
from docparse.readers.pdf.outlines import OutlineChecks

_PAGES_PER_OPENING = 400
_TAIL_BYTES = 2048
_FEWEST_GLYPHS = 500
"""A page with fewer may owe its text to a picture."""

# pypdfium2 warns of what the audit reports anyway.
logging.getLogger("pypdfium2").setLevel(logging.ERROR)


class PdfFile:
    """Raises DocumentError for a file that cannot be opened. `problems` says what of it cannot be read."""

    def __init__(self, data: bytes, passwords: Sequence[str] = ()) -> None:
        self.problems: list[Problem] = []
        self._data, self._passwords = data, passwords
        self._lost_pages: frozenset[int] = frozenset()
        try:
            self._open()
        except pypdfium2.PdfiumError:
            self._repair()
        else:
            # PDFium opens some files that are cut short, and shows their lost pages as blank.
            if b"%%EOF" not in data[-_TAIL_BYTES:]:
                with suppress(DocumentError):
                    self._repair()
        self.problems += enclosure_problems(self._document, self._dictionaries.is_portfolio)
        self.page_count: int = len(self._document)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._document.close()
        self._dictionaries.close()

    def read(self, number: int) -> PageContent:
        """The page with this number, counted from 1. Its canvas works until the next page is read."""
        if number in self._lost_pages:
            raise DocumentError(Reason.PAGES_LOST, "the file is damaged, and this page is missing from it")
        if len(self._pages_read) >= _PAGES_PER_OPENING or number in self._pages_read:
            # PDFium keeps every object that it has parsed, and reading a page changes its annotations.
            self.close()
            self._open()
        self._pages_read.add(number)
        try:
            page = self._document[number - 1]
            annotations = read_annotations(page, self._dictionaries.annotations_switched_off(number))
            if annotations.are_drawn:
                flatten(page)
                page.close()
                page = self._document[number - 1]
            # Holding a page until the next has loaded keeps their shared fonts parsed.
            self._last_page = page
            meanings = partial(self._meanings, number)
            content = read_content(page, annotations, self._dictionaries.has_layers, meanings, self._outlines)
        except pypdfium2.PdfiumError as error:
            raise DocumentError(Reason.CORRUPT, f"the page is damaged: {error}") from error
        is_scan = len(content.glyphs) < _FEWEST_GLYPHS
        if problem := self._damage(number, partial(is_sound_image, is_scan), self._sound_images[is_scan]):
            return replace(content, problems=(problem,))
        return replace(content, check_pictures=partial(self._damage, number, partial(decodes_cleanly, content), set()))

    def _damage(self, number: int, is_sound: ImageCheck, sound: Streams) -> Problem | None:
        part = self._dictionaries.damage(number, is_sound, sound)
        return Problem(Reason.CORRUPT, f"the page is damaged: {part} cannot be decoded") if part else None

    def label(self, number: int) -> str | None:
        return calls.string("FPDF_GetPageLabel", "utf-16-le", self._document.raw, number - 1) or None

    def metadata(self) -> Metadata:
        def entry(key: bytes) -> str | None:
            return " ".join(calls.string("FPDF_GetMetaText", "utf-16-le", self._document.raw, key).split()) or None

        version = self._document.get_version()
        return Metadata(
            title=entry(b"Title"),
            author=entry(b"Author"),
            subject=entry(b"Subject"),
            creator=entry(b"Creator"),
            producer=entry(b"Producer"),
            pdf_version=f"{version // 10}.{version % 10}" if version else None,
        )

    def outline(self) -> list[OutlineEntry]:
        entries = []
        for bookmark in self._document.get_toc():
            destination = bookmark.get_dest()
            index = destination.get_index() if destination else None
            title = calls.string("FPDFBookmark_GetTitle", "utf-16-le", bookmark.raw)
            entries.append(OutlineEntry(bookmark.level + 1, title, None if index is None else index + 1))
        return entries

    def _meanings(self, number: int) -> dict[tuple[str, int], str]:
        from docparse.readers.pdf.glyph_names import read_meanings

        return read_meanings(self._dictionaries.fonts(number))

    def _open(self) -> None:
        for password in (None, *self._passwords):
            try:
                self._document = pypdfium2.PdfDocument(self._data, password=password)
            except pypdfium2.PdfiumError as error:
                if error.err_code == pdfium.FPDF_ERR_SECURITY:
                    raise DocumentError(Reason.ENCRYPTED, "the PDF is locked by a certificate or by DRM") from error
                if error.err_code != pdfium.FPDF_ERR_PASSWORD:
                    raise
            else:
                self._document.init_forms()  # Draws the values of fields that have no stored appearance.
                self._dictionaries = Dictionaries(self._data, password or "")
                self._outlines = OutlineChecks()
                self._sound_images: dict[bool, Streams] = {False: set(), True: set()}
                self._pages_read: set[int] = set()
                return
        cause = "none of the passwords opens it" if self._passwords else "no password was given"
        raise DocumentError(Reason.ENCRYPTED, f"the PDF is encrypted, and {cause}")

    def _repair(self) -> None:
        from docparse.readers.pdf.repair import repair

        repaired = repair(self._data, self._passwords)
        self._data, self._lost_pages, self.problems = repaired.data, repaired.lost_pages, repaired.problems
        try:
            self._open()
        except pypdfium2.PdfiumError as error:
            raise DocumentError(Reason.CORRUPT, "the PDF is damaged beyond repair") from error
