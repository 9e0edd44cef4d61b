"""A crop cut down, by the model, to the tables in it."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np
from msgspec import Struct

from docparse.inference.engine import Engine
from docparse.model.geometry import Floats, Mask
from docparse.tables.drawn import within_rules
from docparse.tables.grid import doubt_of
from docparse.tables.lattice import Lattice, build_lattice
from docparse.tables.predict import Odds, predict
from docparse.tables.words import Crop

_MOST_CUTS = 6
_SCATTERED, _FEWEST_SCATTERED = 6, 1000
"""Positions for each word, and in all. A drawing's labels share few lines and gutters."""
_MAY_HEAD = -2.0
"""In log odds."""
_SWITCH = 0.8
"""In log odds: the cost of a line that is in a table next to one that is not."""


class Extent(Struct, frozen=True):
    lattice: Lattice
    odds: Odds
    doubt: float


def find_extents(crop: Crop, sought: Mask, prior: float, engine: Engine, cuts: int = _MOST_CUTS) -> Iterator[Extent]:
    """The tables that hold any word whose number is `sought`. `prior` is added to their log odds of being in one.

    Columns depend on which lines are in, so what is left after a cut is shown to the model again.
    """
    if not sought[crop.words.number].any() or not (lattice := build_lattice(crop)):
        return
    if prior < 0 and lattice.shape[0] * lattice.shape[1] > max(_SCATTERED * len(crop.words), _FEWEST_SCATTERED):
        return
    odds = within_rules(lattice, predict(lattice, engine), prior >= 0)
    is_sought = np.bincount(lattice.line, sought[lattice.crop.words.number], lattice.shape[0]) > 0
    bias = np.where(is_sought, prior, min(prior, 0))
    in_table = odds.in_table + bias.astype(np.float32)
    chosen, starts = _smoothed(in_table), (odds.starts_table > 0) | _repeats_header(lattice, odds)
    parts = _side_by_side(lattice, odds) or _one_above_another(lattice, chosen, starts)
    if parts and (not cuts or (len(parts[0].words) == len(crop.words) and chosen.all())):
        yield Extent(lattice, odds, doubt_of(in_table, odds.starts_table[1:], odds.divides[1:]))
        return
    # No area may point to a table that stands directly under one that is sought.
    run = np.cumsum(~chosen)
    followed = chosen & np.isin(run, run[chosen & is_sought]) & (np.cumsum(starts & chosen & ~is_sought) > 0)
    sought = sought.copy()
    sought[lattice.crop.words.number[followed[lattice.line]]] = True
    for part in parts:
        yield from find_extents(part, sought, prior, engine, cuts - 1)


def _repeats_header(lattice: Lattice, odds: Odds) -> Mask:
    """The lines that say again what heads the columns. Statements share their years, each beside its own title."""
    repeats, top = np.zeros(lattice.shape[0], bool), int((odds.in_table > 0).argmax())
    beyond_labels = np.cumsum(np.append(False, odds.starts_column[1:] > 0))[lattice.strip] > 0
    digests = np.bincount(lattice.line, lattice.tokens[:, 5] * beyond_labels, len(repeats))
    if odds.in_header[top] > _MAY_HEAD and np.count_nonzero(beyond_labels & (lattice.line == top)) > 0:
        repeats[top + 3 : -1] = digests[top + 3 : -1] == digests[top]
    return repeats & (odds.starts_row > 0)


def _smoothed(odds: Floats) -> Mask:
    """The likeliest lines to be in tables, given that neighbours tend to agree."""
    forward = list(accumulate(odds.tolist(), lambda lead, own: own + max(-_SWITCH, min(lead, _SWITCH))))
    chosen = [forward[-1] > 0]
    for lead in forward[-2::-1]:
        chosen.append(lead > 0 if abs(lead) > _SWITCH else chosen[-1])
    return np.array(chosen[::-1])


def _side_by_side(lattice: Lattice, odds: Odds) -> list[Crop]:
    crop, (x0, y0, x1, y1) = lattice.crop, lattice.crop.box
    inner = np.arange(lattice.strip.min() + 1, lattice.strip.max() + 1)
    if not len(inner) or odds.divides[inner].max() <= 0:
        return []
    strip = inner[odds.divides[inner].argmax()]
    x, left = float(lattice.edges[strip]), lattice.strip < strip
    return [crop.part((x0, y0, x, y1), left), crop.part((x, y0, x1, y1), ~left)]


def _one_above_another(lattice: Lattice, in_table: Mask, starts_table: Mask) -> list[Crop]:
    crop, parts = lattice.crop, []
    breaks = np.flatnonzero((in_table[1:] != in_table[:-1]) | starts_table[1:]) + 1
    limits = [crop.box[1], *lattice.middles.tolist(), crop.box[3]]
    for start, stop in pairwise([0, *breaks.tolist(), len(in_table)]):
        words = (lattice.line >= start) & (lattice.line < stop)
        if in_table[start] and words.any():
            parts.append(crop.part((crop.box[0], limits[start], crop.box[2], limits[stop + 1]), words))
    return parts
