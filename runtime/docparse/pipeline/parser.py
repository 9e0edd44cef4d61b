"""Opening a document and parsing its pages one at a time."""

import hashlib
import logging
from collections.abc import Sequence
from functools import partial
from typing import Self

from docparse import recover
from docparse.api.options import ParseOptions
from docparse.api.stages import Stage
from docparse.errors import DocparseError, DocumentError, Reason
from docparse.file_names import HEAD_BYTES, check_name
from docparse.inference.engine import Engine
from docparse.model.document import Problem, Source
from docparse.model.geometry import as_boxes, transform_boxes
from docparse.model.page import PageContent
from docparse.model.records import Answer, DocumentInfo, PageRecord
from docparse.pipeline.page import parse_content
from docparse.readers import Reader, media_type_of, open_reader
from docparse.readers.base import StatedFile, StatedPage
from docparse.second_reader.presets import Preset
from docparse.timing import timed

logger = logging.getLogger(__name__)


class Parser:
    def __init__(self, options: ParseOptions, engine: Engine, preset: Preset | None = None) -> None:
        self.options, self.engine, self.preset = options, engine, preset

    def open(self, data: bytes, passwords: Sequence[str] = (), name: str = "") -> "OpenDocument":
        """Raises DocumentError for a file that cannot be read at all."""
        check_name(name, data[:HEAD_BYTES])
        media_type = media_type_of(data)
        file = open_reader(data, media_type, passwords)
        source = Source(hashlib.sha256(data).hexdigest(), len(data), media_type, file.page_count)
        return OpenDocument(file, _describe(file, source, self.options), self)


class OpenDocument:
    def __init__(self, file: Reader, info: DocumentInfo, parser: Parser) -> None:
        self.file, self.info, self._parser = file, info, parser
        self._readings = recover.Readings()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.file.close()

    def parse_page(self, number: int, answers: Sequence[Answer] = ()) -> PageRecord:
        """A fault of the page's own ends in the record's errors."""
        try:
            record = self._parse(number, answers)
        except DocumentError as error:
            return PageRecord.lost(number, Problem(error.reason, error.message))
        except (DocparseError, MemoryError):
            raise
        except Exception as error:
            logger.exception("page %d could not be parsed", number)
            return PageRecord.lost(number, Problem(Reason.INTERNAL, f"a fault in docparse: {type(error).__name__}"))
        record.page.label = self.file.label(number)
        return record

    def _parse(self, number: int, answers: Sequence[Answer]) -> PageRecord:
        with timed(Stage.EXTRACT):
            content = self.file.read(number)
        if isinstance(content, StatedPage):
            from docparse.pipeline.stated import stated_record

            return stated_record(number, content, self._parser.options, partial(self._parse_content, number))
        return self._parse_content(number, content, self._parser.preset, answers)

    def _parse_content(
        self, number: int, content: PageContent, preset: Preset | None = None, answers: Sequence[Answer] = ()
    ) -> PageRecord:
        options, engine = self._parser.options, self._parser.engine
        _, _, width, height = transform_boxes(as_boxes([0, 0, content.width, content.height]), content.to_display)[0]
        content = recover.complete(content, options, engine, self._readings)
        content = recover.read_insets(content, options, engine, self._readings)
        return parse_content(number, (float(width), float(height)), content, options, engine, preset, answers)


def _describe(file: Reader, source: Source, options: ParseOptions) -> DocumentInfo:
    requested = options.requested_pages(source.page_count)
    if not requested:
        asked = f", so none is in {options.pages}" if source.page_count else ""
        raise DocumentError(Reason.NO_PAGES, f"the document has {source.page_count} pages{asked}")
    numbers = requested[: options.max_pages]
    truncated = len(numbers) < len(requested)
    problems, is_stated = list(file.problems), isinstance(file, StatedFile)
    return DocumentInfo(source, file.metadata(), file.outline(), numbers, truncated, problems, is_stated)
