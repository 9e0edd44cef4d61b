"""Size, baseline, weight and slant, measured from the ink and made steady over the page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docparse.geometry import Floats, Mask
from docparse.glyphs import Flag
from docparse.ocr import letters
from docparse.ocr.letters import among, codes_of, is_han
from docparse.ocr.lines import INK
from docparse.ocr.placement import Placed

# Heights are in ems.
_LATIN_HEIGHTS = ((letters.ASCENDING, 0.725, 2), (letters.CAPITALS, 0.69, 2), (letters.DIGITS, 0.69, 2))
_SCANT_HEIGHTS = ((letters.ASCENDING + letters.CAPITALS + letters.DIGITS, 0.7, 1), (letters.SHORT, 0.49, 1))
_HAN_HEIGHT, _HAN_MIDDLE = 0.93, 0.38
_SIZE_NOISE, _FEW_LETTERS_NOISE, _PIXEL_NOISE = 0.025, 0.07, 0.45
_BOLD_RATIO, _ALWAYS_BOLD = 1.25, 0.125
_BLUR = 1.3
"""In pixels: how wide a hairline looks."""
_ITALIC_SLANT = 0.075
_STYLE_CHANGE = 1.6
"""How much evidence it takes to change style within a line."""


@dataclass(frozen=True, slots=True)
class Metrics:
    size: float
    baseline: float
    witnesses: int
    """How many characters gave the size."""


def measure(placed: Placed) -> Metrics:
    code, top, bottom = codes_of(placed.reading.text), placed.ink[:, 1], placed.ink[:, 3]
    han = is_han(code)
    square = han & (bottom - top > 0.6 * placed.line.height)
    if square.any() and 6 * han.sum() >= len(code):
        size = float(np.quantile((bottom - top)[square], 0.7)) / _HAN_HEIGHT
        return Metrics(size, float(np.median((top + bottom)[square])) / 2 + _HAN_MIDDLE * size, int(square.sum()))
    sitting = among(code, letters.SITTING)
    sitting = sitting if sitting.sum() >= 2 else among(code, letters.SITTING + letters.DIGITS)
    if sitting.any():
        baseline = float(np.median(bottom[sitting]))
        for characters, height, fewest in (*_LATIN_HEIGHTS, *_SCANT_HEIGHTS):
            if (count := int((chosen := among(code, characters)).sum())) >= fewest:
                size = (baseline - float(np.quantile(top[chosen], 0.4))) / height
                if size > 0.4 * placed.line.height:
                    return Metrics(size, baseline, count)
    return Metrics(placed.line.height, 0.78 * placed.line.height, 0)


def steady_sizes(metrics: Sequence[Metrics]) -> Floats:
    """Lines whose sizes differ by no more than measuring explains get one size, the commonest first."""
    size = np.array([line.size for line in metrics], np.float32)
    weight = np.array([line.witnesses for line in metrics]) + 0.1
    logs = np.log(size)
    tolerance = _SIZE_NOISE + _FEW_LETTERS_NOISE / np.sqrt(weight) + _PIXEL_NOISE / size
    waiting = np.arange(len(size))
    while len(waiting):
        candidates = np.unique(logs[waiting].round(2))
        support = np.exp(-(((candidates[:, None] - logs[waiting]) / _SIZE_NOISE) ** 2) / 2) @ weight[waiting]
        near = np.abs(logs[waiting] - candidates[support.argmax()]) <= tolerance[waiting]
        size[waiting[near]] = np.average(size[waiting[near]], weights=weight[waiting[near]])
        waiting = waiting[~near]
    return size


@dataclass(frozen=True, slots=True)
class _Words:
    """Sums over each word or ideograph of a line."""

    counts: list[int]
    letters: Floats
    han: Mask
    stroke: Floats
    """In ems."""
    slant: Floats


def style_flags(lines: Sequence[Placed], sizes: Floats) -> list[list[int]]:
    """BOLD and ITALIC for each character. Bold is heavier than most of the page's text in the same script."""
    words = [_measure_words(line, size) for line, size in zip(lines, sizes.tolist(), strict=True)]
    stroke, han, weight = (np.concatenate([getattr(w, name) for w in words]) for name in ("stroke", "han", "letters"))
    latin_limit, han_limit = (_bold_limit(stroke[rows], weight[rows]) for rows in (~han, han))
    flags = []
    for line in words:
        heaviness = np.log(np.maximum(line.stroke, 1e-3) / np.where(line.han, han_limit, latin_limit)) / np.log(
            _BOLD_RATIO
        )
        bold = _steady_choice(heaviness.clip(-1, 1) * line.letters * 0.6)
        italic = _steady_choice((line.slant / _ITALIC_SLANT - 1).clip(-1, 1) * line.letters * 0.4) & ~line.han
        flags.append(np.repeat(bold * Flag.BOLD | italic * Flag.ITALIC, line.counts).tolist())
    return flags


def _bold_limit(stroke: Floats, weight: Floats) -> float:
    if not weight.sum():
        return _ALWAYS_BOLD
    return float(np.quantile(stroke, 0.4, weights=weight, method="inverted_cdf")) * _BOLD_RATIO


def _measure_words(placed: Placed, size: float) -> _Words:
    code = codes_of(placed.reading.text)
    han = is_han(code)
    starts = np.flatnonzero(np.append(True, (placed.spaced | han | np.roll(han, 1))[1:]))
    darkness = np.pad(placed.line.darkness, 1)
    across, down = darkness[1:-1, 2:] - darkness[1:-1, :-2], darkness[2:, 1:-1] - darkness[:-2, 1:-1]

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values.sum(axis=0), placed.cuts[starts])

    # A stroke's area over half its outline is its width.
    mass = total(np.where(placed.line.darkness > INK / 3, placed.line.darkness, 0))
    width = 4 * mass / np.maximum(total(np.hypot(across, down)), 1e-3)
    stroke = np.sqrt(np.maximum(width**2 - _BLUR**2, 0.1)) / size
    upright = np.abs(across) > 1.5 * np.abs(down)
    slant = total(across * down * upright) / np.maximum(total(across * across * upright), 1e-3)
    count = np.add.reduceat(among(code, letters.LATIN + letters.DIGITS) + 2 * han, starts).astype(np.float32)
    return _Words(np.diff(starts, append=len(code)).tolist(), count, han[starts], stroke, slant)


def _steady_choice(evidence: Floats) -> Mask:
    """The yes or no for each word that best fits the evidence, when every change between words has a cost."""
    lead, leads = 0.0, []
    for value in evidence.tolist():
        lead = min(max(lead, -_STYLE_CHANGE), _STYLE_CHANGE) + value
        leads.append(lead)
    choices = [lead > _STYLE_CHANGE / 4]
    for lead in leads[-2::-1]:
        choices.append(lead > -_STYLE_CHANGE if choices[-1] else lead > _STYLE_CHANGE)
    return np.array(choices[::-1])
