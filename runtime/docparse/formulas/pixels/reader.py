"""Calling the model."""

import json
import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from docparse.formulas.models import DECODER, ENCODER, SPOTTER
from docparse.formulas.pixels.ink import Crop
from docparse.formulas.pixels.tokens import spell
from docparse.geometry import Floats
from docparse.inference.engine import Engine

_HOPELESS, _SECOND_LOOK = 0.03, 0.7
_ZOOMS = (0.87, 1.13)
_LEAST_PER_TOKEN, _LEAST_WHOLE = 0.86, 0.15
_PRIOR_TOKENS = 3
_BLOTS_PER_STROKE = 1.6


class Reading(Struct, frozen=True):
    latex: str = ""
    tokens: Sequence[str] = ()
    confidence: float = 0.0
    """The model's probability that every token is right."""

    @property
    def is_trusted(self) -> bool:
        """Mostly judged by the token, since a long formula is never certain as a whole."""
        per_token = self.confidence ** (1 / (len(self.tokens) + _PRIOR_TOKENS))
        return bool(per_token >= _LEAST_PER_TOKEN and self.confidence >= _LEAST_WHOLE)


def read_crops(crops: Sequence[Crop], engine: Engine) -> list[Reading]:
    """The size of type is only an estimate, so a doubtful formula is read again, smaller and larger.

    A hopeless one is not: the decoder spends longest on ink that is none.
    """
    readings = _read(crops, 1.0, engine)
    for zoom in _ZOOMS:
        doubtful = [index for index, reading in enumerate(readings) if _HOPELESS < reading.confidence < _SECOND_LOOK]
        for index, again in zip(doubtful, _read([crops[index] for index in doubtful], zoom, engine), strict=True):
            readings[index] = max(readings[index], again, key=lambda reading: reading.confidence)
    return readings


def spot(crops: Sequence[Crop], engine: Engine) -> list[Floats | None]:
    """For each line, the probability that each of its columns lies in a formula."""
    images = [crop.for_model() for crop in crops]
    outputs = iter(engine.run(SPOTTER.name, [{"image": image} for image in images if image is not None]))
    return [None if image is None else next(outputs)["math"][0] for image in images]


def _read(crops: Sequence[Crop], zoom: float, engine: Engine) -> list[Reading]:
    if not crops:
        return []
    images = [crop.for_model(zoom) for crop in crops]
    memories = engine.run(ENCODER.name, [{"image": image} for image in images if image is not None])
    outputs = iter(engine.run(DECODER.name, memories))
    vocabulary = json.loads(engine.metadata(DECODER.name)["vocabulary"])
    readings = []
    for crop, image in zip(crops, images, strict=True):
        output = None if image is None else next(outputs)
        tokens = [vocabulary[token] for token in output["tokens"][0].tolist()] if output else []
        length = tokens.index("</s>") if "</s>" in tokens else 0
        if output and _accounts_for(tokens[:length], crop) and (latex := spell(tokens[:length])):
            confidence = math.exp(float(np.sum(output["log_probabilities"][0, : length + 1])))
            readings.append(Reading(latex, tokens[:length], min(confidence, 1.0)))
        else:
            readings.append(Reading())
    return readings


def _accounts_for(tokens: Sequence[str], crop: Crop) -> bool:
    """A model that stops early can be quite sure of the little that it said."""
    strokes = sum(min(len(token), 3) if token not in ("^{", "_{", "}") else 0 for token in tokens)
    return crop.blots <= _BLOTS_PER_STROKE * strokes + 4
