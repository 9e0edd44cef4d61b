"""Strips of pixels to characters, each with its place along the strip."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from msgspec import Struct

from docparse.api.stages import Stage
from docparse.inference.engine import Engine, Tensors
from docparse.inference.models.ocr import DRAFT_RECOGNIZER, LATIN_RECOGNIZER, LINE_HEIGHT, LINE_WIDTHS, RECOGNIZER
from docparse.model.geometry import Floats, Indexes, Mask
from docparse.recover.ocr.ctc import alphabet_of, decode, end_to_end, without_ideographs
from docparse.recover.ocr.image import Grey, middle_level, resize
from docparse.recover.ocr.latin import latin_image
from docparse.timing import timed

_MOST_SQUEEZE = 0.9
"""Narrower than this, doubled letters and digits begin to merge."""
_MOST_STRETCH = 1.2
_COLUMNS = ("x", "confidence", "spaced")


class Reading(Struct, frozen=True):
    text: str
    """Without spaces."""
    x: Floats
    """Near the middle of each character, in the strip's pixels."""
    confidence: Floats
    spaced: Mask
    """Which characters follow a space."""

    @property
    def mean_confidence(self) -> float:
        return float(self.confidence.sum()) / len(self.text) if self.text else 0.0

    @property
    def evidence(self) -> float:
        """Grows with every sure character. Of two readings of the same pixels, the right one has more."""
        return float((self.confidence**4).sum())

    @classmethod
    def certain(cls, text: str, x: Sequence[float] | Floats) -> Self:
        return cls(text, np.asarray(x, np.float32), np.ones(len(text), np.float32), np.zeros(len(text), bool))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        x, confidence, spaced = (np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS)
        return cls("".join(part.text for part in parts), x, confidence, spaced)

    def __getitem__(self, places: slice | Indexes) -> Self:
        text = self.text[places] if isinstance(places, slice) else "".join(self.text[place] for place in places)
        return type(self)(text, self.x[places], self.confidence[places], self.spaced[places])

    def within(self, left: float, right: float) -> Self:
        return self[slice(*np.searchsorted(self.x, [left, right]).tolist())]

    def shifted(self, by: float) -> Self:
        return type(self)(self.text, self.x + np.float32(by), self.confidence, self.spaced)


class _Part(Struct, frozen=True):
    strip: int
    left: int
    scale: float
    request: Tensors


class Recognizer:
    def __init__(self, engine: Engine, seen: dict[bytes, Tensors] | None = None) -> None:
        """`seen` holds the model's results by a hash of their pixels, and grows."""
        self._engine = engine
        self._seen: dict[bytes, Tensors] = {} if seen is None else seen

    @cached_property
    def draft(self) -> "Recognizer":
        """Several times cheaper, with fewer characters. It knows when it is wrong, but is wrong more often."""
        return _DraftRecognizer(self._engine)

    @cached_property
    def latin(self) -> "Recognizer":
        """Far cheaper again. It has only the characters of English."""
        return _LatinRecognizer(self._engine)

    @cached_property
    def alphabet(self) -> frozenset[str]:
        return _characters(self._metadata["character"])

    @property
    def _model(self) -> str:
        return RECOGNIZER.name

    @property
    def _height(self) -> int:
        return LINE_HEIGHT

    @cached_property
    def _metadata(self) -> Mapping[str, str]:
        return self._engine.metadata(self._model)

    def read(
        self, strips: Sequence[Grey], stretches: Sequence[float] | None = None, ideographs: bool = True
    ) -> list[Reading]:
        """Each strip holds one horizontal line, about five sixths of the strip high, and may be drawn out in width."""
        if not strips:
            return []
        with timed(Stage.OCR_RECOGNITION):
            pairs = enumerate(zip(strips, stretches or [1.0] * len(strips), strict=True))
            parts = [part for number, pair in pairs for part in self._parts(number, *pair)]
            return self._decode(parts, self._run([part.request for part in parts]), ideographs)

    def _parts(self, number: int, strip: Grey, stretch: float) -> list[_Part]:
        return _parts(number, strip, stretch, self._height)

    def _run(self, requests: list[Tensors]) -> list[Tensors]:
        """The lines that checked a scanner's hidden text come again if it fails."""
        keys = [hashlib.sha256(request["image"].data).digest() for request in requests]
        fresh = {key: request for key, request in zip(keys, requests, strict=True) if key not in self._seen}
        self._seen.update(zip(fresh, self._engine.run(self._model, list(fresh.values())), strict=True))
        return [self._seen[key] for key in keys]

    def _decode(self, parts: list[_Part], results: list[Tensors], ideographs: bool) -> list[Reading]:
        alphabet = alphabet_of(self._metadata["character"])
        label, probability, first_frames = end_to_end(results)
        if not ideographs:
            label, probability = without_ideographs(label, probability, alphabet)
        numbers, frames, confidence = decode(label, probability, first_frames, alphabet)
        owner = np.searchsorted(first_frames, frames, side="right") - 1
        strip, left, step = np.array(
            [
                (part.strip, part.left, part.request["image"].shape[-1] / result["label"].shape[1] / part.scale)
                for part, result in zip(parts, results, strict=True)
            ]
        )[owner].T
        x = (left + (frames - first_frames[owner]) * step).astype(np.float32)
        printed = alphabet.is_printed[numbers]
        spaced = np.append(False, ~printed[:-1])[: len(printed)]
        # A class of another recogniser can have several code points.
        kept = np.repeat(np.arange(len(numbers)), alphabet.length[numbers] * printed)
        text = "".join([alphabet.classes[number] for number in numbers[printed].tolist()])
        spaced, strip = spaced[kept] & (np.diff(kept, prepend=-1) > 0), strip[kept]
        whole = Reading(text, x[kept], confidence[kept], spaced & (np.diff(strip, prepend=-1) == 0))
        edges = np.searchsorted(strip, np.arange(parts[-1].strip + 2)).tolist()
        return [whole[start:stop] for start, stop in pairwise(edges)]


class _DraftRecognizer(Recognizer):
    @property
    def _model(self) -> str:
        return DRAFT_RECOGNIZER.name

    @property
    def _height(self) -> int:
        return int(self._metadata["draft_height"])


class _LatinRecognizer(Recognizer):
    @property
    def _model(self) -> str:
        return LATIN_RECOGNIZER.name

    def _parts(self, number: int, strip: Grey, stretch: float) -> list[_Part]:
        image = latin_image(strip, stretch)
        return [_Part(number, 0, image.shape[1] / strip.shape[1], {"image": image[None, None]})]


@lru_cache(maxsize=4)
def _characters(dictionary: str) -> frozenset[str]:
    return frozenset(alphabet_of(dictionary).classes)


def _parts(number: int, strip: Grey, stretch: float, height: int) -> list[_Part]:
    """The strip at one of the fixed widths, or in several parts if it is wider than all of them."""
    scale = LINE_HEIGHT / strip.shape[0] * stretch
    longest = int(LINE_WIDTHS[-1] / _MOST_SQUEEZE / scale)
    paper = middle_level(strip[[0, -1]])
    parts, left = [], 0
    while left < strip.shape[1]:
        rest = strip[:, left:]
        piece = rest if rest.shape[1] <= longest else rest[:, : _quiet_column(rest, longest)]
        natural = piece.shape[1] * scale
        bucket = next((width for width in LINE_WIDTHS if width >= natural * _MOST_SQUEEZE), LINE_WIDTHS[-1])
        width = max(1, min(bucket, round(natural * _MOST_STRETCH)))
        image = np.full((1, 1, height, bucket), paper, np.uint8)
        image[0, 0, :, :width] = resize(piece, width, height)
        parts.append(_Part(number, left, width / piece.shape[1], {"image": image}))
        left += piece.shape[1]
    return parts


def _quiet_column(strip: Grey, longest: int) -> int:
    """The middle of the widest gap near where an even split would fall."""
    height, width = strip.shape
    stop = min(longest, width // -(-width // longest) + 2 * height)
    start = max(stop - 5 * height, stop // 2)
    window = np.hanning(max(3, height // 3)) + 0.01
    busy = np.convolve(np.ptp(strip[:, start:stop], axis=0), window, "valid")
    return max(1, start + int(busy.argmin()) + len(window) // 2)
