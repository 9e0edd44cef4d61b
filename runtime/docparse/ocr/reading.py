"""Reading a sheet's lines, with a second look where the first may have been wrong."""

from collections.abc import Mapping, Sequence

import numpy as np

from docparse.ocr.lines import Line
from docparse.ocr.recognition import Reading, Recognizer

_CROWDED = 2.75
"""Characters per line height. In a narrower font, doubled letters begin to merge."""
_ROOMY = 2.2
_SURE = 0.95


def read_lines(
    lines: Sequence[Line], recognizer: Recognizer, given: Mapping[int, Reading]
) -> list[tuple[Line, Reading]]:
    """Each line, the right way up, with its reading. Those whose number is in `given` are not read again."""
    lines = list(lines)
    readings = {n: Reading.certain(x.mark * len(x.blobs), x.blobs.mean(axis=1)) for n, x in enumerate(lines) if x.mark}
    readings |= given
    unread = [number for number in range(len(lines)) if number not in readings]
    readings.update(zip(unread, read_strips([lines[number] for number in unread], recognizer), strict=True))

    plumb = [number for number in unread if lines[number].turn]
    flipped = [lines[number].upside_down() for number in plumb]
    for number, line, reading in zip(plumb, flipped, read_strips(flipped, recognizer), strict=True):
        if reading.evidence > readings[number].evidence:
            lines[number], readings[number] = line, reading

    crowded = [number for number in unread if _density(lines[number], readings[number]) > _CROWDED]
    again = read_strips([lines[number] for number in crowded], recognizer, _CROWDED / _ROOMY)
    for number, reading in zip(crowded, again, strict=True):
        if reading.evidence > _SURE * readings[number].evidence:
            readings[number] = reading
    return [(line, readings[number]) for number, line in enumerate(lines)]


def read_strips(lines: Sequence[Line], recognizer: Recognizer, stretch: float = 1.0) -> list[Reading]:
    readings = recognizer.read([line.strip for line in lines], stretch)
    return [reading.shifted(-line.strip_start) for line, reading in zip(lines, readings, strict=True)]


def _density(line: Line, reading: Reading) -> float:
    return float((len(reading.text) + np.count_nonzero(reading.spaced)) * line.height / (line.width + line.height))
