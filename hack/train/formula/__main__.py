"""From nothing to the formula model's files: typeset the samples, train, export. Run it again to resume."""

import argparse
import math
import pickle
from datetime import datetime
from pathlib import Path

import cv2
import torch

from hack.train.formula.export import export
from hack.train.formula.train import train
from hack.train.formula.typeset import Sample, make_shard

_SHARD_SIZE = 2000


def _shard(number: int, corpus: list[str], folder: Path) -> list[Sample]:
    path = folder / f"shard-{number}.pickle"
    if not path.exists():
        path.with_suffix(".new").write_bytes(pickle.dumps(make_shard(number, _SHARD_SIZE, corpus)))
        path.with_suffix(".new").replace(path)
    return pickle.loads(path.read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="LaTeX formulas, one a line")
    parser.add_argument("work", type=Path, help="a folder for samples, the checkpoint and the exported files")
    parser.add_argument("--shards", type=int, default=52, help=f"of {_SHARD_SIZE} samples each")
    parser.add_argument("--steps", type=int, default=3600)
    parser.add_argument("--finish-by", type=datetime.fromisoformat, help="anneal early enough to end by this time")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)
    arguments.work.mkdir(parents=True, exist_ok=True)
    corpus = arguments.corpus.read_text().splitlines()
    samples = [sample for number in range(arguments.shards) for sample in _shard(number, corpus, arguments.work)]
    deadline = arguments.finish_by.timestamp() if arguments.finish_by else math.inf
    export(train(samples, arguments.work / "checkpoint.pt", arguments.steps, deadline), arguments.work)


if __name__ == "__main__":
    main()
