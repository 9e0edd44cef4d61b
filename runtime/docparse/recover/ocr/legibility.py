"""Which readings are text, and how much text was seen and not read."""

import re
from collections.abc import Sequence
from itertools import compress

import cv2
import numpy as np

from docparse.model.geometry import Floats, as_boxes, centres_inside
from docparse.recover.ocr.artwork import outside
from docparse.recover.ocr.cells import are_expected, opens_line
from docparse.recover.ocr.image import spans
from docparse.recover.ocr.lines import INK, LineImage
from docparse.recover.ocr.placement import ReadLine
from docparse.recover.ocr.recognition import Reading, Recognizer

EM_WITHOUT_TEXT = 28.0
_LEGIBLE, _LEGIBLE_IN_PICTURE = 0.6, 0.85
_LEGIBLE_UNDETECTED, _LEGIBLE_UNDETECTED_WORD = 0.9, 0.8
_LONE_CHARACTER_DOUBT = 0.25
"""With no word around it, a character shares its probability with those that look like it."""
_LARGE, _GIANT, _EDGE, _ASKEW = 1.5, 3.0, 0.6, 0.5
"""In ems, and in radians."""
_LEGIBLE_ODD, _LEGIBLE_GIANT = 0.85, 0.98
_LONG_LINE, _PLAIN_LINE, _LEAST_DENSITY = 5, 8, 0.4
_TEXT_HEIGHTS, _SHORTEST_STEM, _MOST_INK = (0.6, 2.5), 0.3, 0.45
_FEWEST_DASHES = 4
_READS_WELL, _LEGIBLE_SIGNATURE, _LOWEST_SIGNATURE, _SHORTEST_SIGNATURE = 0.94, 0.8, 1.4, 2.0
_NAME = re.compile(r"[A-Za-z.,:'-]{3,25}")
_CELL, _CELL_HEIGHTS = re.compile(r"[\d.,]*\d|[一-鿿]{2,}|[=<>≤≥+×÷±?]|[A-Za-z]['′]"), (0.25, 2.2)
_TICKS = frozenset("√✓V")
_MARKER, _LONGEST_CELL = re.compile(r"\(?(\d\d?|[a-z]|[ivx]+)[.)]"), 8
_VIETNAMESE = re.compile("[À-ư]")
_ONLY_VIETNAMESE, _ALSO_VIETNAMESE, _FEWEST_VIETNAMESE = re.compile("[ươƯƠ]"), frozenset("ạệộ"), 2


def sort_by_legibility(
    read: Sequence[ReadLine], em: float, shape: tuple[int, ...]
) -> tuple[list[ReadLine], list[LineImage]]:
    """Those that are text, and the others."""
    # With no words on the image, its usual size is that of whatever passed for text.
    usual = em if any(len(r.text) > 2 and r.mean_confidence >= _LEGIBLE for _, r in read) else EM_WITHOUT_TEXT
    is_text = [
        not (_is_dashed_rule(reading) or _is_on_edge(line, reading, em, shape) or _is_quotation_mark(line, reading, em))
        for line, reading in read
    ]
    sure = [
        own and _is_legible(each[1], _least_confidence(*each, usual)) for own, each in zip(is_text, read, strict=True)
    ]
    text = as_boxes([line.box for line, _ in compress(read, sure)])
    kept = [
        is_sure or (own and fits_its_place(each, text, em))
        for is_sure, own, each in zip(sure, is_text, read, strict=True)
    ]
    return list(compress(read, kept)), [line for (line, _), is_kept in zip(read, kept, strict=True) if not is_kept]


def without_signatures(read: Sequence[ReadLine]) -> tuple[list[ReadLine], list[LineImage]]:
    """Also gives those: large, doubtful words on a page that reads well. A wrong name is worse than none."""
    lengths = [len(reading.text) for _, reading in read]
    if not sum(lengths) or np.average([own.mean_confidence for _, own in read], weights=lengths) < _READS_WELL:
        return list(read), []
    usual = np.median(np.repeat([line.height for line, _ in read], lengths))
    is_signed = [
        reading.mean_confidence < _LEGIBLE_SIGNATURE
        and line.width / _SHORTEST_SIGNATURE > line.height > _LOWEST_SIGNATURE * usual
        and bool(_NAME.fullmatch(reading.text))
        for line, reading in read
    ]
    others = [each for each, own in zip(read, is_signed, strict=True) if not own]
    return others, [line for line, _ in compress(read, is_signed)]


def fits_its_place(read: ReadLine, text: Floats, em: float) -> bool:
    """A doubtful figure, word, sign or marker is text all the same where the `text` around it leaves room for one."""
    line, reading = read
    if line.turn or reading.mean_confidence < _LEGIBLE or len(reading.text) > _LONGEST_CELL:
        return False
    if not _CELL_HEIGHTS[0] * em < line.tightened(0).height < _CELL_HEIGHTS[1] * em:
        return False
    if _MARKER.fullmatch(reading.text):
        return opens_line(line.box, text, em)
    if reading.text in _TICKS:  # A tick seldom lines up with the rest of its column.
        return bool(centres_inside(text, (-np.inf, line.box[1], line.box[0], line.box[3])).any())
    return bool(_CELL.fullmatch(reading.text) and are_expected(as_boxes(line.box), text, em)[0])


def is_sure(read: ReadLine) -> bool:
    """Enough for ink in which the detector saw no text."""
    least = _LEGIBLE_UNDETECTED_WORD if len(read[1].text) > 2 else _LEGIBLE_UNDETECTED
    return _is_legible(read[1], least) and not _is_dashed_rule(read[1])


def without_false_detections(read: Sequence[ReadLine], pictures: Floats) -> list[ReadLine]:
    """The models see a letter or two in any texture."""
    boxes, pictured = as_boxes([line.box for line, _ in read]), np.zeros(len(read), bool)
    for picture in pictures.tolist():
        pictured |= centres_inside(boxes, picture)

    def is_text(reading: Reading) -> bool:
        return reading.mean_confidence >= _LEGIBLE_IN_PICTURE and (len(reading.text) > 1 or reading.text.isdigit())

    return [each for each, inside in zip(read, pictured, strict=True) if not inside or is_text(each[1])]


def find_unread(
    seen: Sequence[LineImage], kept: Sequence[ReadLine], pictures: Floats, em: float, recognizer: Recognizer
) -> tuple[float, int]:
    """The share of the long lines outside pictures that went unread, by length; and how many of them are plainly text.

    A line that gives far too few characters is unread too.
    """
    whole = [each for each in kept if len(each[1].text) > _LEAST_DENSITY * each[0].width / each[0].height]
    # A recogniser that lacks most letters of Vietnamese leaves them out, and is sure of the rest.
    telling = sum(len(_ONLY_VIETNAMESE.findall(reading.text)) for _, reading in kept)
    if telling >= _FEWEST_VIETNAMESE and not recognizer.alphabet >= _ALSO_VIETNAMESE:
        whole = [each for each in whole if not _VIETNAMESE.search(each[1].text)]
    read = {id(line) for line, _ in whole}
    long = [
        line for line in seen if line.width > _LONG_LINE * line.height and len(outside(as_boxes(line.box), pictures))
    ]
    unread = [line for line in long if id(line) not in read and not line.mark and _stems(line) > 1]
    share = sum(line.width for line in unread) / max(sum(line.width for line in long), 1)
    return share, sum(_is_plainly_text(line, em) for line in unread)


def _is_plainly_text(line: LineImage, em: float) -> bool:
    """It has the size of the page's text and many separate letters, unlike a texture or a row of dots."""
    is_long = line.width > _PLAIN_LINE * line.height and _stems(line) > line.width / line.height
    is_text_high = _TEXT_HEIGHTS[0] * em < line.height < _TEXT_HEIGHTS[1] * em
    return is_long and is_text_high and float(line.darkness.mean()) < _MOST_INK


def _stems(line: LineImage) -> int:
    """How many upright strokes it has. A dashed line has none."""
    heights = np.count_nonzero(line.darkness > INK, axis=0)
    return len(spans(heights > _SHORTEST_STEM * line.height))


def _least_confidence(line: LineImage, reading: Reading, em: float) -> float:
    """An icon, a large quotation mark or a ring chart can pass for a character or two that are large or askew."""
    if len(reading.text) > 2:
        return _LEGIBLE
    if line.height > _GIANT * em:
        return _LEGIBLE_GIANT
    return _LEGIBLE_ODD if line.height > _LARGE * em or abs(line.angle) > _ASKEW else _LEGIBLE


def _is_legible(reading: Reading, least: float) -> bool:
    lone = len(reading.text) == 1 and reading.text in "0123456789OX" and (reading.text != "O" or least < _LEGIBLE_GIANT)
    return reading.mean_confidence >= least - lone * _LONE_CHARACTER_DOUBT


def _is_dashed_rule(reading: Reading) -> bool:
    """It is found later, with the faint rules."""
    return sum(map(reading.text.count, "-–_")) >= _FEWEST_DASHES and not any(map(str.isalnum, reading.text))


def _is_quotation_mark(line: LineImage, reading: Reading, em: float) -> bool:
    """A large one, beside a pulled quote, is 66 or 99 without the holes."""
    if reading.text not in ("66", "99") or line.height < _LARGE * em:
        return False
    return cv2.connectedComponents(np.pad(line.darkness < INK, 1, constant_values=True).view(np.uint8))[0] < 3


def _is_on_edge(line: LineImage, reading: Reading, em: float, shape: tuple[int, ...]) -> bool:
    """The shadow of a binding or of the paper's edge breaks into strokes that read as a 1."""
    if len(reading.text) > 1 or reading.mean_confidence > _LEGIBLE_GIANT:
        return False
    return line.box[2] < _EDGE * em or line.box[0] > shape[1] - _EDGE * em
