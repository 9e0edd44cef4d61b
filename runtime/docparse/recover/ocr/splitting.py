"""Cutting lines where the detector ran across a gutter or a cell border, and at marks that are known by shape."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats, Indexes, Mask, as_boxes
from docparse.recover.ocr.image import spans
from docparse.recover.ocr.lines import INK, LineImage
from docparse.recover.ocr.rivers import narrow_gutters

# Lengths are in line heights.
_WIDE_GAP, _NARROW_GUTTER = 1.5, 0.6
_GUTTER_REACH, _GUTTER_WITNESSES, _ALIGNED, _LONGEST_MARKER = 12.0, 5, 0.3, 2.5
_LEAST_TEXT_HEIGHT, _BORDER_GAP = 0.45, 0.15
_BULLET_SIDES, _BULLET_GAP, _SOLID = (0.16, 0.75), 0.22, 0.7
_DASH_WIDTHS, _DASH_HEIGHT = (0.22, 1.4), 0.2
_MID_BAND = (0.3, 0.7)
_SHORT_CELL = 5.0
_EVEN, _SPECK = 0.3, 0.12
_DOT_SIDE, _TALLEST_DOT, _FEWEST_LEADER_DOTS = 0.33, 1.1, 7


def split_lines(lines: Sequence[LineImage], rules: Floats) -> list[LineImage]:
    blobs = [line.blobs for line in lines]
    phrases = np.vstack([as_boxes([]), *map(_phrase_boxes, lines, blobs)])
    vertical = rules[rules[:, 3] - rules[:, 1] > rules[:, 2] - rules[:, 0]]
    pieces = []
    for line, own, cuts in zip(lines, blobs, narrow_gutters(lines), strict=True):
        if not len(own):
            continue
        cuts |= own[1:, 0] - own[:-1, 1] > _WIDE_GAP * line.height
        if line.turn == 0 and len(own) > 1:
            cuts |= _ruled(line, own, vertical) | _in_gutter(line, own, phrases)
        for start, stop in _groups(cuts):
            # A speck in a gutter would close it.
            while stop < len(own) and stop - start > 1 and _is_stray(line, own[stop - 2 : stop]):
                stop -= 1
            pieces += _split_marks(line, own[start:stop])
    return pieces


def _is_stray(line: LineImage, blobs: Indexes) -> bool:
    """Whether the second of two is too small and too far off for a stop."""
    (_, before), (left, right) = blobs.tolist()
    return bool(
        left - before > _SPECK * line.height and line.darkness[:, left:right].sum() < (_SPECK * line.height) ** 2 / 2
    )


def _groups(cuts: Mask) -> list[tuple[int, int]]:
    return list(pairwise([0, *(np.flatnonzero(cuts) + 1).tolist(), len(cuts) + 1]))


def _phrase_boxes(line: LineImage, blobs: Indexes) -> Floats:
    if line.turn or not len(blobs):
        return as_boxes([])
    left, top, _, bottom = line.box
    groups = _groups(blobs[1:, 0] - blobs[:-1, 1] > _NARROW_GUTTER * line.height)
    return as_boxes([(left + blobs[start, 0], top, left + blobs[stop - 1, 1], bottom) for start, stop in groups])


def _ruled(line: LineImage, blobs: Indexes, vertical: Floats) -> Mask:
    left, top, right, bottom = line.box
    crossing = vertical[(vertical[:, 1] < (top + bottom) / 2) & (vertical[:, 3] > (top + bottom) / 2)]
    if not ((crossing[:, 0] < right) & (crossing[:, 2] > left)).any():
        return np.zeros(len(blobs) - 1, bool)
    cell = np.searchsorted(np.sort(crossing[:, 0] + crossing[:, 2]) / 2, left + blobs.mean(axis=1))
    # A crease runs through letters, and leaves no gap.
    return np.asarray((np.diff(cell) > 0) & (blobs[1:, 0] - blobs[:-1, 1] > _BORDER_GAP * line.height))


def _in_gutter(line: LineImage, blobs: Indexes, phrases: Floats) -> Mask:
    """A gutter is a gap that no line nearby runs through, and that several start or end at."""
    cuts: Mask = np.greater(blobs[1:, 0] - blobs[:-1, 1], _NARROW_GUTTER * line.height)
    cuts &= blobs[:-1, 1] > _LONGEST_MARKER * line.height
    if not cuts.any():
        return cuts
    left, top, _, bottom = line.box
    reach, slack = _GUTTER_REACH * line.height, _ALIGNED * line.height
    near = phrases[(phrases[:, 3] > top - reach) & (phrases[:, 1] < bottom + reach)]
    rise = (top + bottom - near[:, 1] - near[:, 3]) / 2
    for gap in np.flatnonzero(cuts).tolist():
        start, stop = left + blobs[gap, 1], left + blobs[gap + 1, 0]
        # An ideographic comma leaves most of its square blank, and a table's column can have one in every row.
        comma = not (line.darkness[: line.height // 2, slice(*blobs[gap])] > INK).any()
        is_cell = blobs[gap, 1] < _SHORT_CELL * line.height
        across = rise[(near[:, 0] < stop - slack) & (near[:, 2] > stop - 1.5 * slack)]
        beside = near[(rise < across[across > 0].min(initial=reach)) & (rise > across[across < 0].max(initial=-reach))]
        witnesses = (np.abs(beside[:, 0] - stop) < slack).sum(), (np.abs(beside[:, 2] - start) < 3 * line.height).sum()
        cuts[gap] = min(witnesses) >= _GUTTER_WITNESSES and not (comma and stop - start < line.height and is_cell)
    return cuts


def _split_marks(line: LineImage, blobs: Indexes) -> list[LineImage]:
    """The recogniser drops or misnames bullets, lone dashes and dot leaders."""
    marks = np.full(len(blobs), "")
    narrow = blobs[:, 1] - blobs[:, 0] <= _DOT_SIDE * line.height
    if len(blobs) == 1 or blobs[1, 0] - blobs[0, 1] > _BULLET_GAP * line.height:
        shape = _shape(line, *blobs[0].tolist())
        marks[0] = shape if len(blobs) == 1 or shape == "•" else ""
    if bytes([True]) * _FEWEST_LEADER_DOTS in narrow.tobytes():
        rows = np.logical_or.reduceat(line.darkness > INK, blobs[:, 0], axis=1)
        for start, stop in spans(narrow & (rows.sum(axis=0) <= _DOT_SIDE * line.height)).tolist():
            if stop - start < _FEWEST_LEADER_DOTS or not _are_dots(rows[:, start:stop], blobs[start:stop]):
                continue
            pitch = np.diff(blobs[start:stop].mean(axis=1))
            if float(np.quantile(pitch, 0.85)) - float(np.quantile(pitch, 0.15)) <= _EVEN * float(np.median(pitch)):
                marks[start:stop] = "."
    pieces = []
    for start, stop in _groups(marks[1:] != marks[:-1]):
        piece = line.part(max(int(blobs[start, 0]) - 1, 0), int(blobs[stop - 1, 1]) + 1)
        mark = str(marks[start])
        pieces.append(replace(piece, mark=mark) if mark else piece.tightened(_LEAST_TEXT_HEIGHT * line.height))
    return pieces


def _are_dots(rows: Mask, blobs: Indexes) -> bool:
    """In a line that is too high, letters are as small as dots. But they are higher than wide."""
    return bool(rows.sum() < _TALLEST_DOT * np.diff(blobs).sum() + len(blobs))


def _shape(line: LineImage, left: int, right: int) -> str:
    ink = line.darkness[:, left:right] > INK
    rows = np.flatnonzero(ink.any(axis=1))
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    width, height = (right - left) / line.height, (bottom - top) / line.height
    if ink[top:bottom].mean() < _SOLID or not _MID_BAND[0] < (top + bottom) / 2 / line.height < _MID_BAND[1]:
        return ""
    if _BULLET_SIDES[0] < min(width, height) and max(width, height) < min(_BULLET_SIDES[1], 1.35 * min(width, height)):
        # A bold a or e is as solid, but has a hole.
        return "•" if np.count_nonzero(ink[1:] > ink[:-1], axis=0).max() < 2 else ""
    if _DASH_WIDTHS[0] < width < _DASH_WIDTHS[1] and height < min(_DASH_HEIGHT, width / 2):
        return "-" if width < 0.45 else "–" if width < 0.8 else "—"
    return ""
