"""Gutters that are hardly wider than a word space. They are known by running straight down through many lines."""

from collections.abc import Sequence

import numpy as np

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.recover.ocr.lines import LineImage

# Lengths are in line heights.
_LEAST_GAP, _ALIGNED, _RAGGED, _SPECK = 0.3, 0.2, 1.0, 0.1
_NARROWEST_COLUMN, _LINE_NUMBER, _REACH = 9.0, 2.0, 20.0
_FEWEST_AT_EDGE, _FEWEST_AT_BOTH = 5, 18


def narrow_gutters(lines: Sequence[LineImage]) -> list[Mask]:
    """For each line, which of the gaps between its blobs lie in one."""
    cuts = [np.zeros(max(len(line.blobs) - 1, 0), bool) for line in lines]
    level = [number for number, line in enumerate(lines) if not line.turn and len(line.blobs)]
    if len(level) < _FEWEST_AT_BOTH / 2 or all(line.width < _NARROWEST_COLUMN * line.height for line in lines):
        return cuts
    found = [_words(lines[number]) for number in level]
    owner = np.repeat(level, [len(first) for first, _ in found])
    first, words = np.concatenate([first for first, _ in found]), np.vstack([words for _, words in found])
    left, right, y, indent = words.T
    height = float(np.median([lines[number].height for number in level]))
    edges = np.sort(left)
    aligned = edges.searchsorted(left + _ALIGNED * height) - edges.searchsorted(left - _ALIGNED * height)
    rest = np.array([line.width for line in lines])[owner] - indent
    is_inside = (indent > _NARROWEST_COLUMN * height) & (rest > _LINE_NUMBER * height)
    likely = np.flatnonzero((aligned >= _FEWEST_AT_EDGE) & is_inside)
    opens = likely[_open_columns(left, right, y, likely, height)]
    # Ideographs that are spaced out stand in a grid, with a river after each.
    crowded = owner[opens[1:]][(np.diff(owner[opens]) == 0) & (np.diff(left[opens]) < _NARROWEST_COLUMN * height)]
    for word in opens[~np.isin(owner[opens], crowded)].tolist():
        cuts[owner[word]][first[word] - 1] = True
    return cuts


def _words(line: LineImage) -> tuple[Indexes, Floats]:
    """The first blob of each; and its left, right and middle height in the image, and its place along the line."""
    ink = np.add.reduceat(line.darkness.sum(axis=0) * line.inked_columns, line.blobs[:, 0])
    solid = np.flatnonzero(ink >= min((_SPECK * line.height) ** 2, ink.max()))
    blobs, (left, top, _, bottom) = line.blobs[solid], line.box
    first = np.flatnonzero(np.append(True, blobs[1:, 0] - blobs[:-1, 1] > _LEAST_GAP * line.height))
    starts, stops = blobs[first, 0], np.maximum.reduceat(blobs[:, 1], first)
    words = np.column_stack([left + starts, left + stops, np.full(len(first), (top + bottom) / 2), starts])
    return solid[first], words.astype(np.float32)


def _open_columns(left: Floats, right: Floats, y: Floats, words: Indexes, height: float) -> Mask:
    """Whether many others start in line with each of these words, or end just before, until one runs across."""
    opens = np.zeros(len(words), bool)
    for start in range(0, len(words), 100):  # All pairs at once could fill the memory.
        own = words[start : start + 100, None]
        x, drop, reach = left[own], y - y[own], _REACH * height
        across = (left < x - 2 * _ALIGNED * height) & (right > x - _ALIGNED * height)
        above = drop.max(axis=1, where=across & (drop < 0), initial=-reach, keepdims=True)
        below = drop.min(axis=1, where=across & (drop > 0), initial=reach, keepdims=True)
        beside = (drop > above) & (drop < below)
        starting = (beside & (np.abs(left - x) < _ALIGNED * height)).sum(axis=1)
        ending = (beside & (right < x) & (right > x - _RAGGED * height)).sum(axis=1)
        is_gutter = (np.minimum(starting, ending) >= _FEWEST_AT_EDGE) & (starting + ending >= _FEWEST_AT_BOTH)
        opens[start : start + 100] = is_gutter
    return opens
