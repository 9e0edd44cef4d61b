"""Whether a picture is mostly prose or a table. This is cheap and needs no model, so it spares OCR the rest."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, as_boxes, bounds, grown
from docparse.model.grouping import group_bounds, held_by_any, joined_bounds
from docparse.model.page import Canvas

Grey = NDArray[np.uint8]

_DPI, _LONGEST_SIDE = 110.0, 1200
# Lengths are in pixels at that resolution.
_LOWEST, _TALLEST, _LETTER_GAP = 4, 60, 5
_LOWEST_ROW, _CROSSING, _SHORTEST_RULE = 9, 5, 41
_MOST_WORDS, _MOST_RULE_TOPS = 2500, 7
_LEAST_CONTRAST = 24
_LEAST_PLAIN, _LEAST_DENSITY = 0.6, 0.06
_LONG_LINE, _LONGEST_LOGO, _PARAGRAPH = 11.0, 35.0, 130.0
"""In heights of the line."""


class Print(Struct, frozen=True):
    """What of a picture looks like lettering."""

    length: float = 0.0
    """Of all its lines, in their own heights: about half the number of letters, or the number of ideographs."""
    share: float = 0.0
    """Of the picture's detail, rules aside."""
    density: float = 0.0
    """The share of the area that it covers."""
    in_prose: float = 0.0
    in_table: float = 0.0
    """Shares of its length: in long lines, and in cells that have both a row and a column."""
    rows: int = 0
    rule_tops: int = 0
    """At how many heights upright rules start: few in a table, many among bars and boxes."""

    @property
    def is_text(self) -> bool:
        """Prose or a table, and not a chart, a diagram, a logo or a program's window."""
        if self.in_prose > 0.6 and self.length > _PARAGRAPH and self.share > 0.7:  # With a signature or a crest.
            return self.density > _LEAST_DENSITY
        if self.has_boxes:
            return False
        is_table = self.in_table > 0.85 and self.rows > 1 and self.length > _LONG_LINE / 2
        if self.density < _LEAST_DENSITY:  # Wide cells leave as much room as a chart does.
            return is_table and self.share > 0.97 and self.rows > 2 and self.density > _LEAST_DENSITY / 4
        if is_table and self.share > 0.935 and (self.rows > 2 or self.density < 0.4):
            return True
        if self.rows == 1 and self.share > 0.96 and self.density > 0.85 and self.in_prose > 0.75:  # A title.
            return self.length > _LONG_LINE
        if self.share > 0.985 and self.length > _LONG_LINE * (2 if self.rows == 2 else 1):  # A logo has a motto.
            return self.in_prose > 0.35 or (self.rows > 2 and (self.in_table > 0.7 or self.density > 0.17))
        return self.share > 0.935 and self.length > _LONGEST_LOGO and self.in_prose > 0.6

    @property
    def is_scan(self) -> bool:
        """Where most of a page rests on the answer, it takes less evidence."""
        is_lines = self.share > 0.9 or (self.share > 0.45 and self.in_prose > 0.35)
        is_lines |= self.in_prose * self.length > _PARAGRAPH  # Under an emblem, or beside a drawing.
        return self.is_wordy or (is_lines and self.length > _LONG_LINE and self.density > 0.6 * _LEAST_DENSITY)

    @property
    def has_boxes(self) -> bool:
        """As a chart, a diagram, a program's window or a form has."""
        return self.rule_tops > _MOST_RULE_TOPS

    @property
    def is_wordy(self) -> bool:
        return self.length > _PARAGRAPH and self.share > 0.8


def glance(canvas: Canvas, box: Box) -> tuple[Grey, float]:
    """A small picture of this part of the page, and its pixels per point."""
    scale = min(_DPI / 72, _LONGEST_SIDE / max(box[2] - box[0], box[3] - box[1]))
    return np.ascontiguousarray(canvas.render(box, 72 * scale)[..., 1]), scale


def measure_print(grey: Grey, known: Floats | None = None) -> Print:
    """For lines that run across the picture, outside the `known` boxes."""
    tones = np.sort(np.bincount(grey[::3, ::3].ravel() >> 4, minlength=16))
    if min(grey.shape) < _LOWEST + 2 or tones[-5:].sum() < _LEAST_PLAIN * tones.sum():  # A photograph.
        return Print()
    import cv2

    # Upright strokes show alike on any tint, and level rules do not show at all.
    slope = cv2.absdiff(grey[:, 2:], grey[:, :-2])
    for left, top, right, bottom in () if known is None else grown(known, 3, 2).clip(0).astype(int).tolist():
        slope[top:bottom, left:right] = 0
    strong = slope[slope > _LEAST_CONTRAST]
    if not len(strong):
        return Print()
    edges = (slope > max(_LEAST_CONTRAST, int(0.25 * np.quantile(strong[::5], 0.9)))).view(np.uint8)
    # An upright rule has no edge where a level one crosses it.
    rules = edges
    for operation, length in (
        (cv2.MORPH_OPEN, _LOWEST_ROW),
        (cv2.MORPH_CLOSE, _CROSSING),
        (cv2.MORPH_OPEN, _SHORTEST_RULE),
    ):
        rules = np.asarray(cv2.morphologyEx(rules, operation, np.ones((length, 1), np.uint8)), np.uint8)
    edges &= cv2.dilate(rules, np.ones((3, 3), np.uint8)) == 0
    joined = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, _LETTER_GAP), np.uint8))
    count, label = cv2.connectedComponents(joined)
    if count == 1:
        return Print()
    runs, blot = _runs(joined, label)
    pieces, strokes = group_bounds(runs, blot), np.bincount(_runs(edges, label)[1], minlength=count - 1)
    (width, height), area = (pieces[:, 2:] - pieces[:, :2]).T, np.bincount(blot, runs[:, 2] - runs[:, 0])
    lettered = (height >= _LOWEST) & (height <= _TALLEST) & (area > 0.3 * width * height)
    lettered &= (width > 0.35 * height) & (strokes > 0.9 * width) & (strokes > 1.3 * height)
    if not lettered.any():
        return Print()
    if lettered.sum() > _MOST_WORDS:  # Half of it tells as much.
        return measure_print(grey[: len(grey) // 2], known)
    lines = _phrases(pieces[lettered])
    across, down = (lines[:, 2:] - lines[:, :2]).T
    lengths = across / down
    # Dots and thin letters are no words by themselves, but they lie on the lines.
    on_line = lettered | (held_by_any(grown(lines, 3, 1), pieces) & (height <= 1.3 * down.max()))
    # Short rules and the dashes of broken ones.
    strokes[~on_line & (width <= _LETTER_GAP)] = 0
    # The sides of bars count towards the area, but not the picture's own frame.
    rim = rules.shape[1] // 12
    left, top, wide, high = cv2.boundingRect(rules[:, rim : rules.shape[1] - rim])
    barred = as_boxes([(left + rim, top, left + rim + wide, top + high)] if high else [])
    x0, y0, x1, y1 = bounds(np.vstack([pieces[strokes > 3], lines, barred]))
    tabular, rows = _tabular(lines)
    return Print(
        length=float(lengths.sum()),
        share=float(strokes[on_line].sum() / strokes.sum()),
        density=float((across * down).sum() / ((x1 - x0) * (y1 - y0))),
        in_prose=float(lengths[lengths > _LONG_LINE].sum() / lengths.sum()),
        in_table=float(tabular.mean()),
        rows=rows,
        rule_tops=len(np.unique(rules[:, rules.max(axis=0) > 0].argmax(axis=0) // _LOWEST_ROW)),
    )


def _runs(mask: NDArray[Any], label: NDArray[Any]) -> tuple[Floats, Indexes]:
    """The box of each run of pixels along a row, and the number of its blot. They are far fewer than the pixels."""
    padded = np.zeros((len(mask), mask.shape[1] + 2), np.uint8)
    padded[:, 1:-1] = mask
    steps = np.flatnonzero(padded[:, 1:] != padded[:, :-1])
    (y, _), (start, stop) = np.divmod(steps.reshape(-1, 2).T, mask.shape[1] + 1)
    return as_boxes(np.stack([start, y, stop, y + 1], axis=1)), label[y, start].astype(np.intp) - 1


def _same_row(boxes: Floats) -> NDArray[np.bool_]:
    _, top, _, bottom = boxes.T
    shared = np.minimum(bottom[:, None], bottom) - np.maximum(top[:, None], top)
    return np.asarray(shared > 0.5 * np.minimum((bottom - top)[:, None], bottom - top))


def _phrases(words: Floats) -> Floats:
    height = words[:, 3] - words[:, 1]
    gap = words[:, 0] - words[:, 2, None]
    near = _same_row(words) & (np.maximum(gap, gap.T) < 1.1 * np.maximum(height[:, None], height))
    return joined_bounds(words, near)


def _tabular(lines: Floats) -> tuple[NDArray[np.bool_], int]:
    """Which have another in their row and others in their column; and how many rows there are."""
    in_row, reach = _same_row(lines), 0.5 * float(np.median(lines[:, 3] - lines[:, 1]))
    in_column = np.zeros_like(in_row)
    for edge in (lines[:, 0], lines[:, 2], (lines[:, 0] + lines[:, 2]) / 2):
        in_column |= np.abs(edge[:, None] - edge) < reach
    rows = round(float((1 / in_row.sum(axis=1)).sum()))
    return (in_row.sum(axis=1) > 1) & (in_column.sum(axis=1) >= min(rows, 3)), rows
