"""Places where a character or two are to be expected: a table's cell, a gap between terms, or a line's start."""

import numpy as np

from docparse.model.document import Box
from docparse.model.geometry import Floats, Mask, as_boxes, overlap_areas
from docparse.model.grouping import joined_bounds, touching
from docparse.recover.ocr.artwork import outside
from docparse.recover.ocr.image import Grey, blob_boxes

# Lengths are in ems.
_WIDEST_CELL, _COLUMN_REACH, _SIGN_REACH, _MARKER_REACH = 8.0, 5.0, 1.0, 4.0
_CHARACTER_HEIGHTS, _WIDEST_CHARACTER, _LETTER_GAP = (0.4, 1.3), 1.5, 0.3
_MOST_BLOBS, _FEWEST_CELLS = 300, 5


def are_expected(boxes: Floats, text: Floats, em: float) -> Mask:
    """Which have text in their row, and either the short lines of a table around them or text close on both sides."""
    x0, y0, x1, y1 = boxes.T[:, :, None]
    left, top, right, bottom = text.T
    before, after, down = (x0 - right) / em, (left - x1) / em, np.maximum(top - y1, y0 - bottom) / em
    in_row = (top < (y0 + y1) / 2) & (bottom > (y0 + y1) / 2)
    is_short = right - left < _WIDEST_CELL * em
    in_column = (before < 0) & (after < 0) & ~in_row & (down < _COLUMN_REACH) & is_short
    in_table = in_column.any(axis=1) | ((in_row & is_short).sum(axis=1) >= _FEWEST_CELLS)
    flanked = [(in_row & (gap > 0) & (gap < _SIGN_REACH)).any(axis=1) for gap in (before, after)]
    is_apart = ~(in_row & (before < 0) & (after < 0)).any(axis=1)
    return np.asarray(is_apart & in_row.any(axis=1) & (in_table | (flanked[0] & flanked[1])))


def opens_line(box: Box, text: Floats, em: float) -> bool:
    """Whether text starts a little to its right, as after a list marker."""
    x0, y0, x1, y1 = box
    return bool(overlap_areas(text[text[:, 0] > x0], (x1, (y0 + y1) / 2, x1 + _MARKER_REACH * em, y1)).any())


def unread_cells(ink: Grey, text: Floats, pictures: Floats, em: float) -> Floats:
    """Characters in the `ink` that is left. One that is near a dashed rule, or a scrap of a rule, passes for art."""
    blobs = blob_boxes(ink)
    width, height = (blobs[:, 2:] - blobs[:, :2]).T / em
    blobs = blobs[(height > _CHARACTER_HEIGHTS[0]) & (height < _CHARACTER_HEIGHTS[1]) & (width < _WIDEST_CHARACTER)]
    blobs = outside(blobs, pictures)
    if not 0 < len(blobs) <= _MOST_BLOBS:
        return as_boxes([])
    middles = (blobs[:, 1] + blobs[:, 3]) / 2
    joined = touching(blobs, _LETTER_GAP * em) & (np.abs(middles - middles[:, None]) < _LETTER_GAP * em)
    words = joined_bounds(blobs, joined)
    return words[are_expected(words, text, em)]
