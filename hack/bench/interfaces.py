"""CPU time of each way in and out, on a PDF or a folder of them: the Python API, the formats, report, review, diff."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import docparse as library
from hack.bench.workload import docparse, workspace

T = TypeVar("T")


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _through_python(source: Path, folder: Path) -> tuple[int, dict[str, float]]:
    files = sorted(source.rglob("*.pdf")) if source.is_dir() else [source]
    parse = library.parse
    documents, parsing = _timed(lambda: [parse(file) for file in files])
    return sum(len(document.pages) for document in documents), {
        "`docparse.parse`": parsing,
        "`.markdown`": _timed(lambda: [document.markdown for document in documents])[1],
        "`.chunks()`": _timed(lambda: [document.chunks() for document in documents])[1],
        "`.save()`": _timed(lambda: [document.save(folder / str(n)) for n, document in enumerate(documents)])[1],
    }


def _through_commands(source: Path, folder: Path) -> dict[str, float]:
    parse = ("parse", source, "--workers", 1, "-o")
    commands = {
        "`parse`": (*parse, folder / "plain"),
        "`parse --format chunks,content-list`": (*parse, folder / "formats", "--format", "chunks,content-list"),
        "`parse`, with nothing changed": (*parse, folder / "plain"),
        "`report`": ("report", folder / "plain"),
        "`review`": ("review", folder / "plain", "-o", folder / "review.html"),
        "`diff`": ("diff", folder / "plain", folder / "formats"),
    }
    return {name: docparse(*command, allowed=(0, 1)).cpu for name, command in commands.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    columns = {}
    for source in parser.parse_args().sources:
        with workspace() as folder:
            pages, seconds = _through_python(source, folder)
            columns[f"{source.name}, {pages:,} pages"] = seconds | _through_commands(source, folder)
    print("| CPU seconds |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for name in next(iter(columns.values())):
        print(f"| {name} |", " | ".join(f"{column[name]:.2f}" for column in columns.values()), "|")


if __name__ == "__main__":
    main()
