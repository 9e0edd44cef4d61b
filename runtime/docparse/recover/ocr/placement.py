"""Giving each character of a page's readings its own ink. The lines are laid end to end, and worked on all at once."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.grouping import run_lengths
from docparse.model.scripts import is_ideographic
from docparse.recover.letters import DIGITS, among, codes_of, usual_widths
from docparse.recover.ocr.image import spans
from docparse.recover.ocr.lines import INK, LineImage
from docparse.recover.ocr.quantiles import group_quantiles
from docparse.recover.ocr.recognition import Reading
from docparse.recover.ocr.spelling import is_one_word

ReadLine = tuple[LineImage, Reading]

# Lengths are in line heights.
_LEAST_SPACE, _CERTAIN_SPACE, _DECIMAL_GAP = 0.24, 0.6, 0.5
_BLANK_BESIDE_ONE = 0.14
_LIKE_OTHER_SPACES, _TOO_NARROW = 0.85, 0.5
_SLACK, _SNAP, _IN_BLOB = 0.15, 0.14, 0.4
_MOST_GAPS = 8
"""Between the middles of two characters."""


class Characters(Struct, frozen=True):
    """One row for each character of some lines, in the pixels of its own line."""

    lines: Sequence[LineImage]
    text: str
    code: NDArray[np.uint32]
    line: Indexes
    starts: Indexes
    """The first row of each line."""
    confidence: Floats
    cuts: Indexes
    """The first column of each character's share, with the lines laid end to end and a blank column after each."""
    ink: Floats
    """(n, 4)."""
    spaced: Mask
    edges: Floats
    """(2, columns): how far the ink of each of those columns is from the top and from the bottom of its line."""

    @property
    def opens_line(self) -> Mask:
        return np.asarray(np.diff(self.line, prepend=-1) > 0)

    @property
    def line_heights(self) -> Floats:
        return np.array([line.height for line in self.lines], np.float32)


def place(read: Sequence[ReadLine]) -> Characters:
    """No reading may be empty."""
    lines, reading = [line for line, _ in read], Reading.joined([reading for _, reading in read])
    counts = np.array([len(own.text) for _, own in read])
    line, code = np.repeat(np.arange(len(lines)), counts), codes_of(reading.text)
    heights, widths = np.array([each.pixels.shape for each in lines]).T
    origins = (widths + 1).cumsum() - widths - 1
    origin, width, height = origins[line], widths[line], heights[line]
    edges = np.hstack([_column_edges(each) for each in lines])
    blobs = spans(np.isfinite(edges[0]))
    x = origin + reading.x.clip(0, width)
    places = _cuts(reading, x, line, height, blobs, origins)
    cuts: Indexes = np.maximum.accumulate(places.clip(origin, origin + width - 1).astype(np.intp))
    ink = _ink_boxes(edges, cuts, height) - origin[:, None] * np.array([1, 0, 1, 0])
    spaced = _spaces(ink, reading, line, height)
    starts, ink = counts.cumsum() - counts, ink.astype(np.float32)
    return Characters(lines, reading.text, code, line, starts, reading.confidence, cuts, ink, spaced, edges)


def _cuts(reading: Reading, x: Floats, line: Indexes, height: Indexes, blobs: Indexes, origins: Indexes) -> Floats:
    """The recogniser's places are a third of a letter out, so they only choose the gaps between words and ideographs.

    Within a word, letters take a blob each or, if some touch, shares in proportion to their usual widths.
    """
    widths, wide = usual_widths(reading.text), is_ideographic(codes_of(reading.text))
    opens = np.diff(line, prepend=-1) > 0
    before, width_before = np.roll(x, 1), np.roll(widths, 1)
    far = x - before > ((widths + width_before) / 2 + _CERTAIN_SPACE) * height
    starts = np.flatnonzero(opens | reading.spaced | wide | np.roll(wide, 1) | far)
    cuts = np.where(opens, origins[line], (before * widths + x * width_before) / (widths + width_before))
    if len(blobs) < 2:
        return np.asarray(cuts)
    middles, gaps = (blobs[1:, 0] + blobs[:-1, 1]) / 2, blobs[1:, 0] - blobs[:-1, 1]
    at = starts[~opens[starts]]
    slack = _SLACK * height[at]
    first, last = np.searchsorted(middles, [before[at] - slack, x[at] + slack])
    choices = first[:, None] + np.arange(_MOST_GAPS)
    possible, choices = choices < last[:, None], choices.clip(max=len(middles) - 1)
    merit = np.where(possible, gaps[choices] - 0.5 * np.abs(middles[choices] - cuts[at, None]), -np.inf)
    cuts[at] = np.where(
        merit.max(axis=1) > -slack, middles[choices[np.arange(len(at)), merit.argmax(axis=1)]], cuts[at]
    )

    word, counts = np.repeat(np.arange(len(starts)), run_lengths(starts, len(x))), run_lengths(starts, len(x))
    left, right = cuts[starts], np.hstack([cuts[starts[1:]], np.inf])
    first, last = np.searchsorted(blobs[:, 1], left, "right"), np.searchsorted(blobs[:, 0], right)
    own = (first[word] + np.arange(len(x)) - starts[word]).clip(max=len(blobs) - 1)
    in_blob = np.abs(x - blobs[own].mean(axis=1)) < _IN_BLOB * height
    one_each = (last - first == counts) & np.logical_and.reduceat(in_blob, starts)
    left = np.maximum(left, blobs[first.clip(max=len(blobs) - 1), 0])
    right = np.minimum(right, blobs[last - 1, 1])
    passed = widths.cumsum(dtype=np.float64) - widths
    share = (passed - passed[starts][word]) / np.add.reduceat(widths, starts)[word]
    expected = (left[word] + (right - left)[word] * share).clip(before - _SLACK * height, x + _SLACK * height)
    nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, expected)
    inner = np.arange(len(x)) != starts[word]
    snaps = (np.abs(middles[nearest] - expected) < _SNAP * height) & (nearest >= first[word])
    snaps &= (nearest < last[word] - 1) & ~(np.roll(inner, 1) & (nearest == np.roll(nearest, 1)))
    within = np.where(one_each[word], middles[own - 1], np.where(snaps, middles[nearest], expected))
    return np.asarray(np.where(inner & (last > first)[word], within, cuts))


def _column_edges(line: LineImage) -> Floats:
    """(2, width + 1): how far each column's ink is from the top and from the bottom; infinite where it has none.

    They are finer than a pixel, since a pixel is a twentieth of a capital's height.
    """
    inked, columns = line.darkness > INK, np.arange(line.width)
    rows = np.array([inked.argmax(axis=0), inked[::-1].argmax(axis=0)])
    first, outward = np.array([rows[0], line.height - 1 - rows[1]]), np.array([[-1], [1]])
    inner = line.darkness[first, columns]
    outer = line.darkness[(first + outward) % line.height, columns] * (rows > 0)
    edges = np.full((2, line.width + 1), np.inf, np.float32)
    edges[:, :-1] = np.where(line.inked_columns, rows - (inner - INK) / np.maximum(inner - outer, 0.01) + 0.5, np.inf)
    return edges


def _ink_boxes(edges: Floats, cuts: Indexes, height: Indexes) -> Floats:
    columns, has_ink = np.arange(edges.shape[1]), np.isfinite(edges[0])
    left = np.minimum.reduceat(np.where(has_ink, columns, np.inf), cuts)
    right = np.maximum.reduceat(np.where(has_ink, columns + 1, -np.inf), cuts)
    top, bottom = np.minimum.reduceat(edges, cuts, axis=1)
    stops = np.maximum(np.append(cuts[1:], len(columns) - 1), cuts + 1)
    faint = np.stack([cuts, 0.4 * height, stops, 0.8 * height], axis=1)
    return np.where(np.isfinite(left)[:, None], np.stack([left, top, right, height - bottom], axis=1), faint)


def _spaces(ink: Floats, reading: Reading, line: Indexes, height: Indexes) -> Mask:
    """The recogniser's spaces, and those that it skipped where the gap is as wide as theirs."""
    code, follows = codes_of(reading.text), np.diff(line, prepend=-1) == 0
    wide, one, digit = is_ideographic(code), code == ord("1"), among(code, DIGITS)
    latin = ~wide & ~np.roll(wide, 1) & follows
    # A one is as wide as any digit, and mostly blank.
    gap = (ink[:, 0] - np.roll(ink[:, 2], 1)) / height - _BLANK_BESIDE_ONE * (one.astype(int) + np.roll(one, 1))
    usual, count = group_quantiles(gap, line, reading.spaced & latin, 0.5)
    least = np.where(count >= 2, (_LIKE_OTHER_SPACES * usual).clip(_LEAST_SPACE, _CERTAIN_SPACE), _CERTAIN_SPACE)
    # Chinese type leaves a gap after a decimal point.
    decimal = digit & np.roll((code == ord(".")) & follows, 1) & np.roll(digit, 2) & (gap < _DECIMAL_GAP)
    spaced = (reading.spaced & ~(decimal & wide.any())) | (latin & (gap >= least[line]) & ~decimal)
    spaced &= follows
    starts = np.append(np.flatnonzero(spaced | ~follows), len(code))
    for at in np.flatnonzero(spaced & latin & (gap < _TOO_NARROW * usual[line]) & (count[line] > 2)).tolist():
        before, _, after = starts[starts.searchsorted(at) - 1 :][:3]
        first, second = reading.text[before:at].lstrip('(“"'), reading.text[at:after].rstrip('.,;:)”"')
        spaced[at] = not is_one_word(first, second)
    return np.asarray(spaced)
