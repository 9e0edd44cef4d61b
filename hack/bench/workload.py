"""Generated documents, and the command line timed from outside, for the benchmarks of whole runs."""

import os
import random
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


def docparse(*arguments: object, env: dict[str, str] | None = None) -> Cost:
    before, started = os.times(), time.perf_counter()
    command = [DOCPARSE, *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | (env or {}))
    wall, after = time.perf_counter() - started, os.times()
    return Cost(wall, after.children_user + after.children_system - before.children_user - before.children_system)
