"""A cluster of ink, cut into parts that the model reads well: short ones, with no Chinese words."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from docparse.formulas.pixels.ink import Ink
from docparse.formulas.pixels.reader import Reading
from docparse.formulas.writing import join
from docparse.model.geometry import Floats, Indexes, bounds
from docparse.model.glyphs import Glyphs
from docparse.model.math_symbols import escape_text
from docparse.model.scripts import is_ideographic

Part = Indexes | str | Reading
"""Blots for the model, words that OCR has read, or what the layout of the ink says."""

# All in ems.
_BAR_REACH, _LOWEST_ROW, _THICKEST_BAR = 0.65, 0.68, 0.2
_NARROWEST_IDEOGRAPH, _OVERSHOOT, _SPECK = 0.7, 0.3, 0.3
_SHORTEST_BRACE, _WIDEST_BRACE = 2.0, 0.7
_EQUALS = (0.4, 1.1)
_SURE_OCR = 0.9
_STOPS = np.array([ord(stop) for stop in "，。；：、【】,.;:"])


def rows_of(ink: Ink, blots: Indexes, em: float) -> list[Indexes]:
    """Top to bottom. A bar holds on to its fraction, and a row of limits goes with the nearer of its neighbours."""
    left, top, right, bottom = ink.boxes[blots].T
    is_bar = bottom - top < np.maximum(_THICKEST_BAR * em, 0.2 * (right - left))  # It may be askew, or touch a letter.
    reach = np.minimum(0.55 * (right - left), _BAR_REACH * em) * is_bar
    rows = [blots[band] for band in overlapping(top - reach, bottom + reach)]
    while len(rows) > 1:
        tops, bottoms = np.array([bounds(ink.boxes[row])[1::2] for row in rows]).T
        if (bottoms - tops)[lowest := int((bottoms - tops).argmin())] > _LOWEST_ROW * em:
            break
        gaps = np.concatenate([[np.inf], tops[1:] - bottoms[:-1], [np.inf]])
        first = lowest - int(gaps[lowest] < gaps[lowest + 1])
        rows[first : first + 2] = [np.concatenate(rows[first : first + 2])]
    return rows


def overlapping(starts: Floats, stops: Floats) -> list[Indexes]:
    """The intervals, in groups that no gap runs through."""
    order = np.argsort(starts, kind="stable")
    return np.split(order, np.flatnonzero(starts[order][1:] > np.maximum.accumulate(stops[order])[:-1]) + 1)


def parts_of(ink: Ink, blots: Indexes, seen: Glyphs, em: float) -> list[Part]:
    """Left to right. `seen` is what OCR has read in the row. Words in a fraction or a list of cases stay there."""
    words = _words(seen, em)
    if not len(words):
        return [blots]
    boxes = ink.boxes[blots]
    width, height = (boxes[:, 2:] - boxes[:, :2]).T / em
    brace = boxes[(height > _SHORTEST_BRACE) & (width < _WIDEST_BRACE), 0].min(initial=np.inf)
    columns = overlapping(boxes[:, 0], boxes[:, 2])
    owners = [_word_at(bounds(boxes[column]), words, em) if boxes[column[0], 0] < brace else -1 for column in columns]
    parts: list[Part] = []
    for is_text, run in groupby(range(len(columns)), key=lambda index: owners[index] >= 0):
        members = list(run)
        own = np.concatenate([columns[index] for index in members])
        if is_text:
            parts.append(words[np.arange(owners[members[0]], owners[members[-1]] + 1)].text)
        elif max(width[own].max(), height[own].max()) > _SPECK:
            parts.append(blots[own])
    return parts


def equals_signs(ink: Ink, blots: Indexes, em: float) -> list[float]:
    """The left edges of those that have nothing over or under them."""
    boxes, edges = ink.boxes[blots], []
    for pair in (boxes[column] for column in overlapping(boxes[:, 0], boxes[:, 2]) if len(column) == 2):
        width, height = (pair[:, 2:] - pair[:, :2]).T / em
        if (width > 2.5 * height).all() and _EQUALS[0] < width.min() and width.max() < _EQUALS[1]:
            edges.append(float(pair[:, 0].min()))
    return edges


def sides_of(ink: Ink, parts: list[Part], em: float) -> list[Part]:
    """The same parts, cut before each equals sign."""
    result: list[Part] = []
    for part in parts:
        if not isinstance(part, np.ndarray):
            result.append(part)
        else:
            side = np.searchsorted(equals_signs(ink, part, em), ink.boxes[part, 0], "right")
            result += [part[side == number] for number in np.unique(side)]
    return result


def _words(seen: Glyphs, em: float) -> Glyphs:
    """The ideographs that OCR is sure of, and the punctuation beside them. It takes a bar for 一 and a plus for 十."""
    is_word = is_ideographic(seen.code) & (seen.confidence > _SURE_OCR) & (seen.size > _NARROWEST_IDEOGRAPH * em)
    is_stop = np.isin(seen.code, _STOPS)
    is_doubtful = is_stop | np.isin(seen.code, [ord(each) for each in "一二三十"])
    is_word &= ~is_doubtful
    beside = np.convolve(is_word, (1, 0, 1))[1:-1] > 0 if len(seen) else is_word
    words = seen[is_word | (is_doubtful & beside)]
    return words[np.argsort(words.box[:, 0], kind="stable")]


def _word_at(box: Sequence[float], words: Glyphs, em: float) -> int:
    left, top, right, bottom = words.box.T
    middle = (box[0] + box[2]) / 2
    holds = (left < middle) & (right > middle) & (top - _OVERSHOOT * em < box[1]) & (bottom + _OVERSHOOT * em > box[3])
    return int(holds.argmax()) if holds.any() else -1


def whole_reading(parts: Sequence[Reading | str]) -> Reading:
    """Nothing, unless every part is trusted."""
    readings = [
        Reading(rf"\text{{{escape_text(part)}}}", list(part), 1.0) if isinstance(part, str) else part for part in parts
    ]
    if not readings or not all(reading.is_trusted for reading in readings):
        return Reading()
    tokens = [token for reading in readings for token in reading.tokens]
    return Reading(join(each.latex for each in readings), tokens, math.prod(each.confidence for each in readings))
