"""Taking a sheet's text off it, line by line."""

from collections.abc import Sequence

import numpy as np

from docparse.geometry import Floats, overlap_areas
from docparse.ocr.detection import Core
from docparse.ocr.lines import INK, Line, erase, find_line
from docparse.ocr.sheet import Grey

_MOST_MARKS = 300
_LOWEST_CHARACTER, _SOLID = 0.55, 0.68
_CORE_OF_BAND = 0.8
_STACKED_SIDES, _STACKED_GAP = (0.35, 1.4), 0.25
"""The height of stacked characters, in ems of the body text, and the gaps between them in their own heights."""


def take_lines(grey: Grey, cores: Sequence[Core], em: float, paper: int) -> list[Line]:
    """Long lines choose their ink first."""
    lines = []
    for core in sorted(cores, key=lambda core: -core.length / core.thickness):
        line = find_line(grey, core, paper)
        if line and core.is_tall and (stack := _unstacked(line, em)):
            lines += take_lines(grey, stack, em, paper)
        elif line and not _is_speck(line, em):
            erase(grey, line)
            lines.append(line)
    return lines


def _unstacked(line: Line, em: float) -> list[Core]:
    """The detector takes a table's column of single characters for one line that runs downwards."""
    blobs = line.blobs
    heights = blobs[:, 1] - blobs[:, 0]
    if (
        not len(blobs)
        or heights.min() < max(_STACKED_SIDES[0] * em, 0.6 * line.height * (len(blobs) > 1))
        or heights.max() > _STACKED_SIDES[1] * em
    ):
        return []
    if (blobs[1:, 0] - blobs[:-1, 1] < _STACKED_GAP * heights[1:]).any():
        return []
    boxes = (line.part(start, stop).box for start, stop in blobs.tolist())
    return [_core_across(x0, x1, y0, y1) for x0, y0, x1, y1 in boxes]


def _is_speck(line: Line, em: float) -> bool:
    """A bullet or a dash means little until it is seen in the band of its neighbour, as a mark."""
    inked = line.darkness > INK
    rows = int(inked.any(axis=1).sum())
    return (
        len(line.blobs) == 1 and rows < _LOWEST_CHARACTER * em and bool(inked.sum() > _SOLID * rows * (line.width - 2))
    )


def _core_across(left: float, right: float, top: float, bottom: float) -> Core:
    return Core((left + right) / 2, (top + bottom) / 2, right - left, _CORE_OF_BAND * (bottom - top), 0.0)


def take_marks(grey: Grey, marks: Floats, text: Floats, rules: Floats, paper: int) -> list[Line]:
    """The detector overlooks bullets, lone digits and dashes. Each is taken in the band of the text beside it."""
    if not len(text):
        return []
    lines, usual = [], float(np.median(text[:, 3] - text[:, 1]))
    for x0, y0, x1, y1 in marks[np.argsort(marks[:, 1] - marks[:, 3], kind="stable")][:_MOST_MARKS].tolist():
        beside = text[(text[:, 1] < (y0 + y1) / 2) & (text[:, 3] > (y0 + y1) / 2)]
        top, bottom = y0, y1
        if overlap_areas(rules, (x0 - 2, y0 - 2, x1 + 2, y1 + 2)).any():
            continue
        if len(beside):
            _, top, _, bottom = beside[np.maximum(beside[:, 0] - x1, x0 - beside[:, 2]).argmin()].tolist()
        elif y1 - y0 < usual / 2:
            continue
        if line := find_line(grey, _core_across(x0, x1, min(top, y0), max(bottom, y1)), paper):
            erase(grey, line)
            lines.append(line)
    return lines
