"""Specks, scraps of rules and watermarks. They read well as a character or two, but stand where no text would."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from docparse.model.geometry import Floats, Mask, as_boxes
from docparse.patterns import regex
from docparse.recover.ocr.placement import ReadLine

_STROKES = frozenset("1lI|!/")
_SURE_OF_STROKE, _SURE_ALONE = 0.98, 0.9
_PALE, _PALER, _FEWEST_REPEATS = 0.35, 0.22, 3
"""Of the contrast that most text has."""
_FEWEST_LINES = 4
_SCRAPS, _LONGEST_SCRAP = _STROKES | frozenset("•.-–—"), 2
_ITEM_NUMBER = regex(r"[(\[]?\d\d?[.)\]]")
_SIDE = 0.06
"""Of the image's width."""
# Lengths are in ems.
_MARGIN = 2.0
_BULLET_REACH, _ROW_REACH, _COLUMN_REACH, _DIGIT_HEIGHTS = 4.0, 8.0, 5.0, (0.4, 1.25)


def without_strays(read: Sequence[ReadLine], em: float, width: int) -> list[ReadLine]:
    if len(read) < _FEWEST_LINES:
        return list(read)
    boxes, contrasts = as_boxes([line.box for line, _ in read]), np.array([line.contrast for line, _ in read])
    usual = np.quantile(contrasts, 0.5, weights=[len(reading.text) for _, reading in read], method="inverted_cdf")
    pale = Counter(reading.text for line, reading in read if line.contrast < _PALER * usual)
    is_worded = np.array([reading.text not in _STROKES and reading.text != "•" for _, reading in read])

    is_outlying = _are_outlying(read, boxes, em, width)

    def is_stray(number: int) -> bool:
        line, reading = read[number]
        if is_outlying[number]:
            return True
        if line.contrast < _PALER * usual and pale[reading.text] >= _FEWEST_REPEATS and not reading.text.isdigit():
            return True
        if len(reading.text) > 2:
            return False
        if (
            line.contrast < _PALE * usual
            and reading.mean_confidence < (_SURE_OF_STROKE, _SURE_ALONE)[len(reading.text) - 1]
        ):
            return True
        others = boxes[is_worded & (np.arange(len(read)) != number)]
        return len(reading.text) == 1 and _is_out_of_place(read[number], others, em)

    return [each for number, each in enumerate(read) if not is_stray(number)]


def _are_outlying(read: Sequence[ReadLine], boxes: Floats, em: float, width: int) -> Mask:
    """Staples, punched holes and the paper's edge, out beyond the margins. A column of row numbers reads better."""
    is_short = np.array([sum(map(str.isalnum, reading.text)) <= _LONGEST_SCRAP for _, reading in read])
    is_sure = np.array([r.mean_confidence >= _SURE_OF_STROKE and bool(set(r.text) - _SCRAPS) for _, r in read])
    is_sure |= [r.mean_confidence >= _SURE_ALONE and bool(_ITEM_NUMBER.fullmatch(r.text)) for _, r in read]
    left, right, words = boxes[:, 0], boxes[:, 2], boxes[~is_short]
    outlying = np.zeros(len(read), bool)
    for side in (
        right < min(_SIDE * width, words[:, 0].min(initial=width) - _MARGIN * em),
        left > max((1 - _SIDE) * width, words[:, 2].max(initial=0) + _MARGIN * em),
    ):
        if len(words) and 2 * (side & is_sure).sum() < side.sum():
            outlying |= side & ~is_sure
    return outlying


def _is_out_of_place(lone: ReadLine, others: Floats, em: float) -> bool:
    line, reading = lone
    x0, y0, x1, y1 = line.box
    across = np.maximum(others[:, 0] - x1, x0 - others[:, 2]) / em
    down = np.maximum(others[:, 1] - y1, y0 - others[:, 3]) / em
    in_row = (others[:, 1] < (y0 + y1) / 2) & (others[:, 3] > (y0 + y1) / 2)
    in_column = (across < 0) & (down < _COLUMN_REACH) & (others[:, 2] - others[:, 0] < _ROW_REACH * em)
    if reading.text == "•":
        return not (in_row & (others[:, 0] > x0) & (across < _BULLET_REACH)).any() and not (
            in_row.any() and in_column.any()
        )
    if reading.text in _STROKES:
        is_digit_high = _DIGIT_HEIGHTS[0] < line.tightened(0).height / em < _DIGIT_HEIGHTS[1]
        is_cell = in_row.any() and in_column.any() and not (in_row & (across < _DIGIT_HEIGHTS[0])).any()
        is_sure = reading.mean_confidence >= _SURE_OF_STROKE
        return not (is_sure and (is_digit_high or line.width > _DIGIT_HEIGHTS[0] * line.height)) and not (
            is_cell and is_digit_high
        )
    is_alone = not (in_row & (across < _ROW_REACH)).any() and not in_column.any()
    return is_alone and reading.mean_confidence < _SURE_ALONE
