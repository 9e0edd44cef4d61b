"""Trains the Latin recogniser: python -m hack.train.latin CORPUS WORK."""

import argparse
import logging
from pathlib import Path

from docparse.api.inference import EngineSettings
from docparse.inference import create_engine
from docparse.inference.models.ocr import LATIN_RECOGNIZER
from hack.train.latin import fit
from hack.train.latin.batches import batches
from hack.train.latin.harvest import harvest
from hack.train.latin.network import Network
from hack.train.latin.typeset import Typesetter
from hack.train.layout.typeset.dice import Dice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="folder for lines, fonts, the checkpoint and the model")
    parser.add_argument("--steps", type=int, default=14000, help="in all; a second run goes on from the checkpoint")
    parser.add_argument("--rate", type=float, default=0.004)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hack").setLevel(logging.INFO)
    work, engine = arguments.work, create_engine(EngineSettings.from_env())

    printed = harvest(arguments.corpus, False, 2.5, engine, work / "printed")
    scanned = harvest(arguments.corpus, True, 1.0, engine, work / "scanned")
    typesetter = Typesetter(work, [line.words for line in printed if not line.is_foreign])
    network, stream = Network(), batches(printed, scanned, typesetter, Dice(arguments.seed))
    fit.fit(network, stream, arguments.steps, arguments.rate, work / "latin.pt")
    fit.export(network, work / LATIN_RECOGNIZER.file)


if __name__ == "__main__":
    main()
