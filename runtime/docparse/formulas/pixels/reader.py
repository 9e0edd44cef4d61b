"""Calling the model."""

import json
import math
import re
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.formulas.pixels.ink import Crop, in_ems
from docparse.formulas.pixels.tokens import is_mathematical, is_unlike_text, spell
from docparse.inference.engine import Engine, Tensors
from docparse.inference.models.formula import DECODER, ENCODER, IDEOGRAPH, SPOTTER
from docparse.model.geometry import Floats

_HOPELESS, _SECOND_LOOK = 0.03, 0.7
_ZOOMS = (0.87, 1.13)
_LEAST_PER_TOKEN, _LEAST_WHOLE = 0.86, 0.15
_RIGHT_BY_TOKEN = 0.997
_PRIOR_TOKENS, _SURE = 3, 0.9
_BLOTS_PER_STROKE, _STROKES_PER_IDEOGRAPH = 1.6, 5
_IDEOGRAPH_REACH = 0.8
_DECIMAL = re.compile(r"\d+\.\d+")
_ROUND_STOPS = [["_{", stop, "}"] for stop in (r"\circ", r"\bullet")]
"""What the model makes of the full stops of Chinese fonts."""


class Reading(Struct, frozen=True):
    latex: str = ""
    tokens: Sequence[str] = ()
    confidence: float = 0.0
    """The model's probability that every token is right."""

    @property
    def chance(self) -> float:
        """That it is right. The model's own figure knows nothing of ink that its crop left out."""
        return self.confidence * _RIGHT_BY_TOKEN ** len(self.tokens)

    @property
    def is_trusted(self) -> bool:
        """Mostly judged by the token, since a long formula is never certain as a whole."""
        per_token = self.confidence ** (1 / (len(self.tokens) + _PRIOR_TOKENS))
        return bool(per_token >= _LEAST_PER_TOKEN and self.confidence >= _LEAST_WHOLE)

    @property
    def is_sure(self) -> bool:
        return self.confidence >= _SURE

    @property
    def overrules_ocr(self) -> bool:
        """Whether it should take the place of text. Small print that the model doubts is mostly no formula."""
        return self.is_trusted and is_mathematical(self.tokens) and (self.is_sure or is_unlike_text(self.tokens))

    def with_points_of(self, seen: str) -> "Reading":
        """The model can take a decimal point for a comma. OCR, which read `seen` there, seldom does."""
        latex = self.latex
        for number in _DECIMAL.findall(seen):
            if (with_comma := number.replace(".", ",")) not in seen:
                latex = re.sub(rf"(?<!\d){with_comma}(?!\d)", number, latex)
        return replace(self, latex=latex)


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
    return [
        Reading() if image is None else _reading(next(outputs), vocabulary, crop, zoom)
        for crop, image in zip(crops, images, strict=True)
    ]


def _reading(output: Tensors, vocabulary: list[str], crop: Crop, zoom: float) -> Reading:
    tokens = [vocabulary[token] for token in output["tokens"][0].tolist()]
    length = tokens.index("</s>") if "</s>" in tokens else 0
    named = _with_ideographs_named(tokens[:length], in_ems(output["token_places"][0], zoom), crop)
    if named[-3:] in _ROUND_STOPS:
        named[-3:] = ["."]
    if not _accounts_for(tokens[:length], crop) or not (latex := spell(named)):
        return Reading()
    confidence = math.exp(float(np.sum(output["log_probabilities"][0, : length + 1])))
    return Reading(latex, named, min(confidence, 1.0))


def _with_ideographs_named(tokens: list[str], places: Floats, crop: Crop) -> list[str]:
    """Each takes the nearest that is known. One with none near it stays as it is, which is no LaTeX."""
    if crop.ideograph_places is None:
        return tokens
    distances = np.linalg.norm(places[:, None] - crop.ideograph_places, axis=2)
    named = list(tokens)
    for step in (step for step, token in enumerate(tokens) if token == IDEOGRAPH):
        if distances[step, nearest := int(distances[step].argmin())] < _IDEOGRAPH_REACH:
            named[step], distances[:, nearest] = crop.ideographs[nearest], np.inf
    return named


def _accounts_for(tokens: Sequence[str], crop: Crop) -> bool:
    """A model that stops early can be quite sure of the little that it said."""
    strokes = sum(min(len(token), 3) if token not in ("^{", "_{", "}") else 0 for token in tokens)
    return crop.blots <= _BLOTS_PER_STROKE * strokes + _STROKES_PER_IDEOGRAPH * tokens.count(IDEOGRAPH) + 4
