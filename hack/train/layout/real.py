"""Partial labels for real PDFs: headings from their outlines, and furniture from what repeats across pages."""

import gzip
import logging
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np

from docparse.errors import DocumentError
from docparse.geometry import Mask
from docparse.glyphs import Flag
from docparse.layout.labels import Label
from docparse.page import PageContent
from docparse.pdf import PdfFile
from docparse.text.segments import Segments, find_segments
from hack.train.layout import sources
from hack.train.layout.samples import UNKNOWN_BLOCK, Sample, segment_of_glyphs, storable

_PAGES = 6
_PAGES_PER_STRETCH = 60
_MOST_STRETCHES = 4
_DOCUMENTS_PER_FOLDER = 3
_LARGEST_FILE = 8 << 20
_VALIDATION_SHARE = 0.35
_MARGIN, _CLEARANCE = 0.22, 0.7
_REPEATS = 3
_LONGEST_HEADING = 4
_ANY = (1 << Label.DECORATION) - 1
_NUMBERING = re.compile(
    r"^\s*(?:(?:chapter|appendix|part)\s+\w+|[a-z]?[\d.]+|[ivx]+\.|[a-z]\.|第.{1,3}[章节])(?:[\s.:]+|$)"
)
log = logging.getLogger(__name__)


def split(packages: Path) -> tuple[list[Path], list[Path]]:
    """Files for training and for validation. Those of one folder share a template, and so a side."""
    sides: tuple[list[Path], list[Path]] = [], []
    taken: Counter[str] = Counter()
    for path in sorted(path for name in sources.PDFS for path in (packages / name).rglob("*.pdf*")):
        folder = str(path.parent.relative_to(packages))
        if path.is_file() and path.stat().st_size < _LARGEST_FILE and taken[folder] < _DOCUMENTS_PER_FOLDER:
            taken[folder] += 1
            sides[zlib.crc32(folder.encode()) % 100 < 100 * _VALIDATION_SHARE].append(path)
    return sides


def samples(paths: list[Path]) -> list[Sample]:
    found: list[Sample] = []
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        try:
            with PdfFile(data) as file:
                found += _document(file, Random(path.name))
        except DocumentError as error:
            log.warning("skipped %s: %s", path.name, error)
    return found


def _document(file: PdfFile, random: Random) -> Iterator[Sample]:
    if file.page_count < _PAGES - 1:
        return
    outline = file.outline()
    for _ in range(min(_MOST_STRETCHES, 1 + file.page_count // _PAGES_PER_STRETCH)):
        first = random.randint(2, max(2, file.page_count - _PAGES))
        contents = {n: storable(file.read(n)) for n in range(first, min(first + _PAGES, file.page_count + 1))}
        pages = {
            number: (content, find_segments(content)) for number, content in contents.items() if len(content.glyphs)
        }
        rows = _furniture_rows(list(pages.values()))
        for number, (content, segments) in pages.items():
            titles = [entry.title for entry in outline if entry.page == number]
            furniture = np.isin(np.rint(segments.box[:, 3]), rows) & _is_outermost(content, segments)
            headings = [_find_heading(title, segments, furniture) for title in titles]
            if all(headings) and (headings or furniture.any()):
                yield _labelled(content, segments, furniture, headings)


def _is_outermost(content: PageContent, segments: Segments) -> Mask:
    """The top and the bottom row, where it stands clear of the rest."""
    top, bottom, outermost = segments.box[:, 1], segments.box[:, 3], np.zeros(len(segments), bool)
    for start, stop in ((top, bottom), (content.height - bottom, content.height - top)):
        row = (start < stop.min()) & (start < _MARGIN * content.height)
        if row.any() and start[~row].min(initial=np.inf) - stop[row].max() > _CLEARANCE * segments.size[row].max():
            outermost |= row
    return outermost


def _furniture_rows(pages: list[tuple[PageContent, Segments]]) -> list[float]:
    """The heights at which an outermost line repeats, digits aside."""
    seen: Counter[tuple[float, str]] = Counter()
    for content, segments in pages:
        outer = np.flatnonzero(_is_outermost(content, segments))
        seen.update({(np.rint(segments.box[s, 3]), re.sub(r"\d+", "0", segments.text[s].strip())) for s in outer})
    return [height for (height, _), count in seen.items() if count >= _REPEATS]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", _NUMBERING.sub("", unicodedata.normalize("NFKC", text).lower()))


def _find_heading(title: str, segments: Segments, furniture: Mask) -> range:
    """The segments that spell the title, in the largest type; with its number where that stands apart."""
    wanted, found = _letters(title), []
    for start in np.flatnonzero(~furniture).tolist():
        if (opening := _letters(segments.text[start])) and wanted.startswith(opening):
            stops = range(start + 1, min(start + _LONGEST_HEADING, len(segments)) + 1)
            whole = [stop for stop in stops if _letters(" ".join(segments.text[start:stop])) == wanted]
            found += [range(start, stop) for stop in whole[:1]]
    if not found:
        return range(0)
    best, box = max(found, key=lambda rows: segments.size[rows.start]), segments.box
    level = np.flatnonzero(np.abs(box[:, 3] - box[best.start, 3]) < 1)
    before = best.start - 1
    numbered = before in level and not _letters(segments.text[before])
    run_in = best.stop in level
    return range(0) if run_in else range(best.start - numbered, best.stop)


def _is_near(segments: Segments, furniture: Mask) -> Mask:
    """On a line next to the furniture, which may be a second line of it."""
    return (np.abs(segments.box[:, 3, None] - segments.box[furniture, 3]) < 1.6 * segments.size[:, None]).any(axis=1)


def _labelled(content: PageContent, segments: Segments, furniture: Mask, headings: list[range]) -> Sample:
    """Outlines omit some headings, so only plain text is known not to be one."""
    glyphs, box = content.glyphs, segments.box
    stressed = (segments.share(glyphs.has(Flag.BOLD | Flag.ITALIC)) > 0.7) | (
        segments.size > 1.05 * np.median(glyphs.size)
    )
    stressed |= np.array([text.isupper() for text in segments.text])
    stressed |= glyphs.font[segments.main] != np.bincount(glyphs.font).argmax()
    inner = (box[:, 1] > _MARGIN * content.height) & (box[:, 3] < (1 - _MARGIN) * content.height)
    # Where the page's own running head or foot is known, what lies inside it is body.
    high = box[:, 1] < content.height / 2
    inner |= np.where(high, (furniture & high).any(), (furniture & ~high).any()) & ~_is_near(segments, furniture)
    inner &= segments.turn == 0
    labels = _ANY - ~stressed * (1 << Label.HEADING) - inner * (1 << Label.FURNITURE)
    labels[furniture] = 1 << Label.FURNITURE
    blocks = np.full(len(segments), UNKNOWN_BLOCK)
    for number, rows in enumerate(headings):
        labels[rows], blocks[rows] = 1 << Label.HEADING, number
    segment = segment_of_glyphs(segments)
    return Sample(content, labels[segment].astype(np.uint16), blocks[segment].astype(np.int32), None)
