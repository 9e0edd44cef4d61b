"""Graded pages, and the signals that today's parser finds on them."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from msgspec.structs import replace

import docparse
from docparse import quality
from docparse.quality.model import features
from hack.corpus.catalogue import Row, read_rows
from hack.corpus.grade.draw import DrawnPage
from hack.corpus.grade.grades import read_outcomes
from hack.corpus.grade.sheets import KEY, Label

GRADES = Path(__file__).with_name("grades.tsv")


class GradedPage(Row):
    path: str
    number: int
    scanned: int
    right: int

    @property
    def source(self) -> str:
        return Path(self.path).parent.name


def graded_pages(grading: Path, version: str) -> Iterator[GradedPage]:
    pages, key = read_rows(grading / "draw.tsv", DrawnPage), read_rows(grading / KEY, Label)
    for outcome in read_outcomes(pages, key, sorted(grading.glob("grades/*.tsv"))):
        if (page := outcome.page).path.startswith("sealed/"):
            raise ValueError("Sealed pages are for measuring. Move their sources to dev before you fit on them.")
        if outcome.version == version:
            yield GradedPage(path=page.path, number=page.number, scanned=page.scanned, right=not outcome.wrong)


def signals_of(corpus: Path, page: GradedPage, cache: Path) -> dict[quality.Signal, float] | None:
    """None for a page with an error, whose quality is 0. The cache holds what the signals are found in."""
    kept = cache / f"{Path(page.path).stem}-{page.number}.pickle"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(_evidence(corpus / page.path, page.number)))
    evidence = pickle.loads(kept.read_bytes())
    return features(quality.find_doubts(*evidence)) if evidence else None


def _evidence(path: Path, number: int) -> tuple[Any, ...] | None:
    with mock.patch.object(quality, "find_doubts", wraps=quality.find_doubts) as spy:
        try:
            if docparse.parse(path, pages=str(number), images=False).pages[0].errors:
                return None
        except docparse.DocumentError:
            return None
    content, *rest = spy.call_args.args
    return replace(content, canvas=None, backdrop=None, bend=None, check_pictures=None), *rest
