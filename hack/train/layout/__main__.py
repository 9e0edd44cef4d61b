"""From nothing to ONNX: python -m hack.train.layout WORK. Run it again to resume."""

import argparse
import json
import logging
from functools import partial
from pathlib import Path

from hack.train.layout import corpus, examples, fit, real, samples, sources
from hack.train.layout.generate import Press
from hack.train.layout.validate import validate

_DOCUMENTS_PER_SHARD = 200
log = logging.getLogger(__name__)


def _examples(pages: Path, seed: int) -> list[examples.Example]:
    return examples.examples(samples.read(pages), seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="folder for packages, pages, checkpoints and layout.onnx")
    parser.add_argument("--shards", type=int, default=36, help=f"of {_DOCUMENTS_PER_SHARD} generated documents each")
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0, help="of the first weights and of the order of batches")
    parser.add_argument("--start", type=Path, help="a checkpoint to take the first weights from")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    work: Path = arguments.work

    packages = sources.fetch(work)
    press = Press(packages, corpus.load(packages, work / "corpus.json"))
    training, validation = real.split(packages)
    makers = {"real": partial(real.samples, training)}
    for shard in range(arguments.shards):
        seeds = range(shard * _DOCUMENTS_PER_SHARD, (shard + 1) * _DOCUMENTS_PER_SHARD)
        makers[f"generated-{shard:03}"] = partial(press.samples, seeds)
    data: list[examples.Example] = []
    for seed, (name, make) in enumerate(makers.items()):
        pages = samples.ensure(work / "pages" / f"{name}.pickle", make)
        data += samples.read(samples.ensure(work / "examples" / pages.name, partial(_examples, pages, seed)))
        log.info("%s: %d examples so far", name, len(data))

    network = fit.fit(data, arguments.epochs, arguments.seed, work / "checkpoint.pt", arguments.start)
    fit.export(network, work / "layout.onnx")
    held_out = samples.read(samples.ensure(work / "validation.pickle", partial(real.samples, validation)))
    print(json.dumps(validate(held_out, work / "layout.onnx"), indent=1))


if __name__ == "__main__":
    main()
