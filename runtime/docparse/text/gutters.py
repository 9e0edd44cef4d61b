"""Lines that OCR read on across a gutter, because a speck or a line number stands in it."""

from collections.abc import Iterator

import numpy as np

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.glyphs import Flag, Glyphs
from docparse.patterns import regex
from docparse.text.runs import Runs

_LONG_RUN, _FEWEST_AT_EDGE, _NEAREST = 15, 8, 5
_SAME_EDGE, _NARROWEST, _WIDEST, _SLACK, _REACH = 0.3, 0.9, 3.5, 0.2, 3.0
"""In ems."""
_SAME_SIZE = 0.15
_STRAY = regex(r"\d{0,2}|\W")


def gutter_cuts(glyphs: Glyphs, runs: Runs) -> list[int]:
    """The glyphs at which a run enters or leaves a gutter."""
    is_line = (runs.counts >= _LONG_RUN) & glyphs.has(Flag.OCR)[runs.starts] & (glyphs.turn[runs.starts] == 0)
    if np.count_nonzero(is_line) < 2 * _FEWEST_AT_EDGE:
        return []
    em = float(np.median(runs.size[is_line]))
    is_line &= np.abs(runs.size - em) < _SAME_SIZE * em
    cuts = []
    for ending, opening in _gutters(runs, is_line, em):
        beside = runs.baseline[np.concatenate([ending, opening])]
        middle = (np.median(runs.right[ending]) + np.median(runs.left[opening])) / 2
        for run in np.flatnonzero(is_line & (runs.left < middle + em / 2) & (runs.right > middle - em / 2)).tolist():
            # A line above or below the columns may well be meant to span them.
            below = (beside - runs.baseline[run]) / em
            if not all(((side > 0.5) & (side < _REACH)).any() for side in (below, -below)):
                continue
            left, right = _edge_near(runs, run, ending, runs.right), _edge_near(runs, run, opening, runs.left)
            rows = runs.starts[run] + np.arange(runs.counts[run])
            centres = glyphs.box[rows][:, ::2].mean(axis=1)
            enters, leaves = rows[0] + centres.searchsorted([left + _SLACK * em, right - _SLACK * em])
            if right - left > _NARROWEST * em and _STRAY.fullmatch(glyphs[np.arange(enters, leaves)].text):
                cuts += [int(cut) for cut in (enters, leaves) if rows[0] < cut <= rows[-1]]
    return cuts


def _gutters(runs: Runs, is_line: Mask, em: float) -> Iterator[tuple[Indexes, Indexes]]:
    """The lines that end at each gutter, and those that open at it."""
    lines = np.flatnonzero(is_line)
    lines = lines[np.argsort(runs.left[lines])]
    openings = np.split(lines, np.flatnonzero(np.diff(runs.left[lines]) > _SAME_EDGE * em) + 1)
    edges = [(np.median(runs.left[opening]), opening) for opening in openings if len(opening) >= _FEWEST_AT_EDGE]
    taken = -np.inf
    for edge, opening in edges:
        ending = lines[(runs.right[lines] < edge) & (runs.right[lines] > edge - _WIDEST * em)]
        # An edge just after another is an indent.
        if len(ending) >= _FEWEST_AT_EDGE and edge > taken + _WIDEST * em:
            taken = float(edge)
            yield ending, opening


def _edge_near(runs: Runs, run: int, lines: Indexes, edges: Floats) -> float:
    """From the nearest lines only, as a scan's columns may lean."""
    return float(np.median(edges[lines[np.argsort(np.abs(runs.baseline[lines] - runs.baseline[run]))[:_NEAREST]]]))
