"""Fits the weights of page quality on the graded pages in grades.tsv."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from docparse.quality import Signal
from docparse.quality.model import WEIGHTS_FILE
from hack.corpus.catalogue import read_rows, write_rows
from hack.corpus.grade.score import describe_quality
from hack.train.quality.fit import fit, held_out
from hack.train.quality.pages import GRADES, GradedPage, graded_pages, signals_of

GUESSES = Path(__file__).with_name("guesses.json")


def refit(corpus: Path, pages: list[GradedPage], cache: Path) -> None:
    found = [signals_of(corpus, page, cache) for page in pages]
    features = np.array([[(signals or {}).get(signal, 0.0) for signal in Signal] for signals in found])
    is_rated, is_right = np.array([each is not None for each in found]), np.array([page.right for page in pages], bool)
    guessed = json.loads(GUESSES.read_bytes())
    guesses, sources = np.array([guessed[signal] for signal in Signal]), np.array([page.source for page in pages])
    unseen = np.zeros(len(pages))
    unseen[is_rated] = held_out(features[is_rated], is_right[is_rated], guesses, sources[is_rated].tolist())
    for scanned, name in enumerate(("Born-digital", "Scanned")):
        rated = [(q, not p.right) for q, p in zip(unseen.tolist(), pages, strict=True) if p.scanned == scanned]
        print(f"{name}, each source held out: {sum(wrong for _, wrong in rated)} of {len(rated)} pages are wrong")
        print(*describe_quality(rated), sep="\n")
    weights = fit(features[is_rated], is_right[is_rated], guesses).round(3).tolist()
    WEIGHTS_FILE.write_text(json.dumps(dict(zip(Signal, weights, strict=True)), indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m hack.train.quality", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the corpus's folder")
    parser.add_argument("--add", nargs=2, metavar=("GRADING", "NAME"), help="first take in this version's grades")
    parser.add_argument("--cache", type=Path, help="keep parsed pages here, while you change only the signals")
    arguments = parser.parse_args()
    pages = read_rows(GRADES, GradedPage)
    if arguments.add:
        newer = graded_pages(Path(arguments.add[0]), arguments.add[1])
        latest = {(page.path, page.number): page for page in [*pages, *newer]}
        write_rows(GRADES, GradedPage, pages := [latest[key] for key in sorted(latest)])
    with TemporaryDirectory() as scratch:
        (cache := arguments.cache or Path(scratch)).mkdir(parents=True, exist_ok=True)
        refit(arguments.corpus, pages, cache)


if __name__ == "__main__":
    main()
