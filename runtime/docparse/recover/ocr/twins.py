"""A page prints a word the same way each time. A doubtful ideograph is read as its twin in a word that is sure."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import cv2
import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats
from docparse.recover.ocr.lines import LineImage
from docparse.recover.ocr.recognition import Reading

_PAIR = re.compile("(?=([一-鿿]{2}))")
_SURE, _MENDED = 0.9, 0.8
_SIDE, _BLUR, _SLACK, _RIM = 24, 0.8, 7, 2
"""In pixels, of a line that is scaled to this height."""
_LEAST_LIKENESS, _FOR_CONFIDENCE = 0.83, 0.08
"""A correlation, and what a reading's confidence adds to it."""
_TOO_ALIKE = frozenset("入人己已巳未末土士日曰干千于")
_MOST_COMPARED = 60


def read_as_twins(lines: Sequence[LineImage], readings: Sequence[Reading]) -> list[Reading]:
    @cache
    def shape(number: int, at: int) -> Floats:
        return _shape(lines[number], float(readings[number].x[at]))

    sure: dict[str, dict[str, list[tuple[int, int]]]] = defaultdict(dict)
    doubtful: dict[tuple[int, int], list[str]] = defaultdict(list)
    for number, reading in enumerate(readings):
        is_sure = (reading.confidence > _SURE).tolist()
        for at, word in _in_pairs(reading.text):
            if is_sure[at]:
                sure[word].setdefault(reading.text[at], []).append((number, at))
            else:
                doubtful[number, at].append(word)
    result = list(readings)
    for (number, at), words in doubtful.items():
        old = result[number]
        twins = [(new, place) for word in words for new, own in sure[word].items() for place in own]
        # A word that the page surely has is no misreading.
        if not twins or any(new == old.text[at] for new, _ in twins):
            continue
        middle = shape(number, at)[_RIM:-_RIM, _SLACK:-_SLACK]
        likeness, new = max(
            (float(cv2.matchTemplate(shape(*place), middle, cv2.TM_CCOEFF_NORMED).max()), new)
            for new, place in twins[:_MOST_COMPARED]
        )
        if likeness > _LEAST_LIKENESS + _FOR_CONFIDENCE * old.confidence[at] and not {new, old.text[at]} <= _TOO_ALIKE:
            confidence = old.confidence.copy()
            confidence[at] = _MENDED
            result[number] = replace(old, text=old.text[:at] + new + old.text[at + 1 :], confidence=confidence)
    return result


def _in_pairs(text: str) -> Iterator[tuple[int, str]]:
    """The place of each ideograph that stands beside another, and that pair with a blank for it."""
    for found in _PAIR.finditer(text):
        yield found.start(), "_" + found[1][1]
        yield found.start() + 1, found[1][0] + "_"


def _shape(line: LineImage, x: float) -> Floats:
    """The square about this place, and some more to each side, since the recogniser's places are rough."""
    width = _SIDE + 2 * (_SLACK - _RIM)
    near = cv2.getRectSubPix(line.darkness, (round(width * line.height / _SIDE), line.height), (x, line.height / 2))
    scaled = cv2.resize(near, (width, _SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(scaled, (0, 0), _BLUR), np.float32)
