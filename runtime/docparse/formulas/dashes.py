"""FrameMaker types the bar of a fraction, as hyphens that overlap."""

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Mask, as_boxes, bounds
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import PageContent

_MOST_BARS = 300
_REACH, _NEARER = 1.0, 0.55
"""In ems. The lines around a dash in prose are both farther off than the second."""


def with_dashes_as_bars(content: PageContent) -> PageContent:
    glyphs = content.glyphs
    is_dash = glyphs.code == ord("-")
    rows = np.flatnonzero(is_dash[1:] & is_dash[:-1])
    if not len(rows):
        return content
    (left, top, right, _), following = glyphs.ink[rows].T, glyphs.ink[rows + 1]
    overlaps = (np.abs(following[:, 0] - left) < 0.9 * (right - left)) & (np.abs(following[:, 1] - top) < 0.01)
    rows = rows[overlaps & ~glyphs.has(Flag.OCR)[rows] & (glyphs.turn[rows] == 0)]
    if not len(rows):
        return content
    runs = [slice(run[0], run[-1] + 2) for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)[:_MOST_BARS]]
    runs = [run for run in runs if _parts_two_lines(glyphs, run, ~is_dash)]
    kept = np.ones(len(glyphs), bool)
    for run in runs:
        kept[run] = False
    bars = as_boxes([bounds(glyphs.ink[run]) for run in runs])
    return replace(content, glyphs=glyphs[kept], rules=np.concatenate([content.rules, bars]))


def _parts_two_lines(glyphs: Glyphs, run: slice, others: Mask) -> bool:
    left, top, right, bottom = bounds(glyphs.ink[run])
    ink = glyphs.ink[others & (glyphs.ink[:, 0] < right) & (glyphs.ink[:, 2] > left)]
    gaps = np.array([top - ink[:, 3], ink[:, 1] - bottom]) / glyphs.size[run.start]
    nearest = gaps.min(axis=1, where=gaps > -0.1, initial=np.inf)
    return bool(nearest.max() < _REACH and nearest.min() < _NEARER)
