"""From nothing to the formula model's files: typeset the samples, train, export. Run it again to resume."""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from functools import cache, partial
from pathlib import Path

import cv2
import torch

from hack.train.cache import ensure, read
from hack.train.formula import corpus
from hack.train.formula.export import export
from hack.train.formula.fonts import FONTS
from hack.train.formula.lines import Writer
from hack.train.formula.train import train
from hack.train.formula.typeset import typeset

_SHARD_SIZE = 2000
_read_once = cache(read)


def _shard(texts: Path, number: int) -> Path:
    writer, font = Writer(f"shard {number}", _read_once(texts)), FONTS[number % len(FONTS)]
    return ensure(texts.with_name(f"shard-{number}.pickle"), partial(typeset, writer, font, _SHARD_SIZE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path, help="LaTeX formulas, one a line")
    parser.add_argument("work", type=Path, help="a folder for samples, the checkpoint and the exported files")
    parser.add_argument("--shards", type=int, default=162, help=f"of {_SHARD_SIZE} samples each")
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--pixels", type=int, default=8_000_000, help="in a batch; 200,000 suits a CPU")
    parser.add_argument("--finish-by", type=datetime.fromisoformat, help="anneal early enough to end by this time")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)
    work: Path = arguments.work
    texts = ensure(work / "corpus.pickle", partial(corpus.gather, arguments.papers, work))
    with ProcessPoolExecutor() as pool:
        shards = pool.map(partial(_shard, texts), range(arguments.shards))
        samples = [sample for shard in shards for sample in read(shard)]
    deadline = arguments.finish_by.timestamp() if arguments.finish_by else math.inf
    export(train(samples, work / "checkpoint.pt", arguments.steps, arguments.pixels, deadline), work)


if __name__ == "__main__":
    main()
