"""Scores a model on real PDFs that it was not trained on: `python -m hack.train.layout.validate WORK [MODEL]`."""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime

from docparse import layout
from docparse.document import FURNITURE, BlockType
from docparse.layout.labels import Label
from docparse.text.segments import find_segments
from hack.train.layout import corrupt, samples
from hack.train.layout.samples import UNKNOWN_BLOCK, Sample

SHIPPED = Path(layout.__file__).with_name("layout.onnx")


class FileEngine:
    """Runs one model file, with no store and no cache in between."""

    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options)

    def run(self, model: str, requests: list[dict]) -> list[dict]:
        names = [output.name for output in self._session.get_outputs()]
        return [dict(zip(names, self._session.run(names, request), strict=True)) for request in requests]


def validate(pages: list[Sample], model: Path) -> dict[str, dict[str, float]]:
    engine, rng = FileEngine(model), np.random.default_rng(0)
    scanned = [corrupt.as_scanned(page, rng) for page in pages[::2]]
    return {"text layer": _score(pages, engine), "as scanned": _score(scanned, engine)}


def _score(pages: list[Sample], engine: FileEngine) -> dict[str, float]:
    """A heading counts as found only if one region holds exactly its glyphs, give or take its number."""
    tally: Counter[str] = Counter()
    for page in pages:
        regions = layout.find_regions(page.content, find_segments(page.content), engine)
        headings = [region.glyphs for region in regions if region.type is BlockType.HEADING]
        for block in set(page.blocks.tolist()) - {UNKNOWN_BLOCK}:
            wanted = np.flatnonzero(page.blocks == block)
            tally["headings"] += 1
            tally["found"] += any(
                len(np.intersect1d(wanted, got)) >= 0.8 * max(len(wanted), len(got)) for got in headings
            )
        tally["wrong"] += sum(np.mean(page.labels[rows] >> Label.HEADING & 1) < 0.5 for rows in headings)
        tally["unlisted"] += sum((page.blocks[rows] == UNKNOWN_BLOCK).all() for rows in headings)
        dropped = np.zeros(len(page.labels), bool)
        for region in regions:
            dropped[region.glyphs] = region.type in FURNITURE
        furniture, body = page.labels == 1 << Label.FURNITURE, page.labels >> Label.FURNITURE & 1 == 0
        tally["furnished"] += furniture.any()
        tally["cleared"] += furniture.any() and dropped[furniture].all()
        tally["robbed"] += dropped[body].any()
    figures = {
        "pages": len(pages),
        "headings": tally["headings"],
        "heading recall": tally["found"] / tally["headings"],
        "heading precision": tally["found"] / (tally["found"] + tally["wrong"]),
        "heading precision, unlisted ones wrong": tally["found"] / (tally["found"] + tally["unlisted"]),
        "pages cleared of furniture": tally["cleared"] / tally["furnished"],
        "pages losing text as furniture": tally["robbed"] / len(pages),
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("model", type=Path, nargs="?", default=SHIPPED)
    arguments = parser.parse_args()
    print(json.dumps(validate(samples.read(arguments.work / "validation.pickle"), arguments.model), indent=1))
