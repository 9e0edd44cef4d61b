"""Generated documents, and the command line timed from outside, for the benchmarks of whole runs."""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support import pdfs

WORDS = " ".join(pdfs.PARAGRAPHS).lower().replace(",", "").replace(".", "").split()
DOCPARSE = str(Path(sys.executable).with_name("docparse"))


@dataclass(frozen=True)
class Cost:
    """Seconds on the clock, and CPU seconds of the whole process tree."""

    wall: float
    cpu: float


def document(pages: int, seed: int = 0) -> bytes:
    """Pages of about 3,000 characters, no two alike, each with a heading and a page number."""
    rng = random.Random(seed)

    def sentence(words: int) -> str:
        return " ".join(rng.choices(WORDS, k=words)).capitalize()

    def draw(canvas) -> None:
        pdfs.article(sentence(4), [f"{sentence(40)}. {sentence(45)}." for _ in range(6)])(canvas)
        pdfs.write(canvas, str(canvas.getPageNumber()), x=300, top=760, size=9)

    return pdfs.pdf(*[draw] * pages)


def write_documents(folder: Path, count: int, pages: int) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:05}.pdf").write_bytes(document(pages, number))
    return folder


@contextmanager
def workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def docparse(*arguments: object, env: dict[str, str] | None = None, allowed: tuple[int, ...] = (0,)) -> Cost:
    """`allowed` are the exit statuses that are no fault of the benchmark."""
    before, started = children_seconds(), time.perf_counter()
    command = [DOCPARSE, *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}))
    if finished.returncode not in allowed:
        sys.exit(finished.stderr or finished.stdout)
    return Cost(time.perf_counter() - started, children_seconds() - before)
