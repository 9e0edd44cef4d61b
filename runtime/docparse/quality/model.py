"""A noisy-or over the signals: each is an independent chance of a fault, so more doubt never raises the quality."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from docparse.model.document import Box, PageWarning, WarningCode
from docparse.quality.signals import WARNINGS, Doubt, Signal

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_WARNED_FROM = 0.1
"""The hazard from which a doubt is worth a reader's look."""


class Rating(Struct, frozen=True):
    quality: float
    warnings: list[PageWarning]
    """The gravest first."""
    hazards: dict[int, float]
    """By region. A region is right with the chance exp(-hazard)."""


@cache
def _weights() -> dict[Signal, float]:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[Signal, float])


def features(doubts: Iterable[Doubt]) -> dict[Signal, float]:
    """Doubts of one kind tend to share a cause, so each further one counts for less."""
    return {signal: math.log1p(total) for signal, total in _totals(doubts).items()}


def rate(doubts: list[Doubt]) -> Rating:
    weights, totals = _weights(), _totals(doubts)
    per_unit = {signal: weights.get(signal, 0.0) * value / totals[signal] for signal, value in features(doubts).items()}
    of_region: defaultdict[int, float] = defaultdict(float)
    of_warning: defaultdict[tuple[WarningCode, Box], float] = defaultdict(float)
    for doubt in doubts:
        if doubt.region is not None:
            of_region[doubt.region] += per_unit[doubt.signal] * doubt.amount
        if code := WARNINGS.get(doubt.signal):
            of_warning[code, doubt.box] += weights.get(doubt.signal, 0.0) * math.log1p(doubt.amount)
    gravest = sorted(of_warning, key=of_warning.__getitem__, reverse=True)
    return Rating(
        quality=round(math.exp(-sum(per_unit[signal] * total for signal, total in totals.items())), 3),
        warnings=[PageWarning(*warning) for warning in gravest if of_warning[warning] >= _WARNED_FROM],
        hazards=dict(of_region),
    )


def _totals(doubts: Iterable[Doubt]) -> dict[Signal, float]:
    totals: defaultdict[Signal, float] = defaultdict(float)
    for doubt in doubts:
        totals[doubt.signal] += doubt.amount
    return totals
