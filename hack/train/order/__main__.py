"""Trains the model of reading order: python -m hack.train.order CORPUS WORK."""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path

import torch

from docparse.inference import create_engine
from docparse.ordering import WEIGHTS
from hack.corpus.catalogue import INDEX, Entry, read_rows
from hack.train.cache import ensure, read
from hack.train.layout.typeset.dice import Dice
from hack.train.order import fit
from hack.train.order.disguise import disguised, imagined_page
from hack.train.order.pages import Page, agreed_pages, labelled_pages

_VARIED_KINDS = frozenset({"slides", "form", "paper", "manual", "report", "government"})
_PAGES_OF_VARIED, _PAGES_OF_OTHERS = 16, 3
_REAL_SHARE, _PLAIN_SHARE = 0.25, 0.1


def _real_pages(corpus: Path) -> list[Page]:
    engine, entries = create_engine(), read_rows(corpus / INDEX, Entry)
    entries = [entry for entry in entries if entry.split == "train" and entry.format == "pdf" and not entry.scanned]
    pages = list(labelled_pages(corpus, entries, engine))
    for entry in entries:
        most = _PAGES_OF_VARIED if entry.kind in _VARIED_KINDS else _PAGES_OF_OTHERS
        pages += agreed_pages(corpus, entry, most, engine)
    return pages


def _is_plain(page: Page) -> bool:
    return all(a.box[3] < b.box[1] + 3 for a, b in zip(page.pieces, page.pieces[1:], strict=False))


def _mixed(real: list[Page], dice: Dice) -> Iterator[Page]:
    while True:
        page = disguised(dice.choice(real), dice) if dice.chance(_REAL_SHARE) else imagined_page(dice)
        if not _is_plain(page) or dice.chance(_PLAIN_SHARE):
            yield page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="as `python -m hack.corpus` lays it out")
    parser.add_argument("work", type=Path, help=f"folder for pages, checkpoints and {WEIGHTS.name}")
    parser.add_argument("--steps", type=int, default=37500)
    parser.add_argument("--rate", type=float, default=0.006)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hack").setLevel(logging.INFO)
    real = read(ensure(arguments.work / "real.pickle", lambda: _real_pages(arguments.corpus)))
    real = [page for page in real if not _is_plain(page)]
    torch.manual_seed(0)
    network = fit.Network()
    fit.fit(network, _mixed(real, Dice()), arguments.steps, arguments.rate, arguments.work / "order.pt")
    fit.export(network, arguments.work / WEIGHTS.name)


if __name__ == "__main__":
    main()
