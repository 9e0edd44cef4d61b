"""The numbers that describe each position of a lattice to the model. Distances are in ems."""

import numpy as np
from numpy.typing import ArrayLike

from docparse.inference.engine import Tensors
from docparse.inference.models.table import FEATURES, TOKENS
from docparse.model.geometry import Floats, Indexes, Mask, run_bounds
from docparse.model.glyphs import Flag
from docparse.tables.lattice import Lattice, across_strips, between_lines, on_edges
from docparse.tables.ruling import Ruling
from docparse.text.runs import starts_of

_FAR = 1e4
_MOST_SHAPES = 2000
_STYLES = np.array([[Flag.BOLD], [Flag.ITALIC], [Flag.MONOSPACE], [Flag.OCR], [Flag.VERTICAL]])

Planes = list[ArrayLike]


def model_inputs(lattice: Lattice) -> Tensors:
    """`features` and `tokens` for each position, and its nearest `neighbours` with text: above, below, left, right."""
    lines, strips = lattice.shape
    position = lattice.line * strips + lattice.strip
    first = starts_of(np.diff(position) != 0)
    last, at = np.append(first[1:], len(position)) - 1, position[first]
    box = run_bounds(lattice.crop.words.box, first)
    left, right = np.full((2, lines * strips), [[_FAR], [-_FAR]], np.float32)
    left[at], right[at] = box[:, 0], box[:, 2]
    left, right = left.reshape(lines, strips), right.reshape(lines, strips)
    neighbours = _nearest(left < _FAR)

    planes = [*_places(lattice, left, right), *_rules(lattice), *_shapes(lattice)]
    features = np.zeros((FEATURES, lines, strips), np.float32)
    for number, plane in enumerate(planes):
        features[number] = plane
    text = _text(lattice, first, last, box, at, neighbours[..., 0].ravel()[at], left.min(axis=0), right.max(axis=0))
    features.reshape(FEATURES, -1)[len(planes) :, at] = np.array(text, np.float32)
    tokens = np.zeros((lines * strips, TOKENS), np.int32)
    tokens[at] = np.hstack([lattice.tokens[first, :2], lattice.tokens[last, 2:4]])
    return {
        "features": np.ascontiguousarray(features.transpose(1, 2, 0)[None]),
        "tokens": tokens.reshape(1, lines, strips, TOKENS),
        "neighbours": neighbours[None].astype(np.int32),
    }


def _wide(ems: Floats) -> Floats:
    """Keeps the order of magnitude of a distance."""
    return np.asarray(np.arcsinh(np.minimum(np.maximum(ems, -60), 60)) / np.float32(2))


def _flush(ems: Floats) -> Floats:
    """1 for no distance, and about 0 from a fifth of an em."""
    return np.asarray(1 / (1 + 200 * ems * ems))


def _both_scales(ems: Floats) -> Floats:
    """Two rows for each: `_wide` and then `_flush`."""
    return np.hstack([_wide(ems), _flush(ems)]).reshape(2 * len(ems), -1)


def _nearest(filled: Mask) -> Indexes:
    """(lines, strips, 4), as flat positions. Where there is none, the position itself."""
    own, none = np.arange(filled.size).reshape(filled.shape), filled.size
    before, after = np.where(filled, own, -1), np.where(filled, own, none)[::-1, ::-1]
    found = np.full((*filled.shape, 4), -1)
    found[1:, :, 0], found[:, 1:, 2] = np.maximum.accumulate(before, 0)[:-1], np.maximum.accumulate(before, 1)[:, :-1]
    found[:-1, :, 1] = np.minimum.accumulate(after, 0)[::-1, ::-1][1:]
    found[:, :-1, 3] = np.minimum.accumulate(after, 1)[::-1, ::-1][:, 1:]
    return np.where((found < 0) | (found == none), own[..., None], found)


def _places(lattice: Lattice, left: Floats, right: Floats) -> Planes:
    """Where a position is, and how the text of its line lies around its left edge."""
    (lines, strips), em, edges = lattice.shape, lattice.em, lattice.edges
    reach = np.hstack([np.full((lines, 1), -_FAR, np.float32), np.maximum.accumulate(right, axis=1)[:, :-1]])
    resume = np.minimum.accumulate(left[:, ::-1], axis=1)[:, ::-1]
    before, after, flanked = (edges[:-1] - reach) / em, (resume - edges[:-1]) / em, (reach > -_FAR) & (resume < _FAR)
    gap, cut, filled = before + after, (before < 0) | (after < 0), left < _FAR
    steps = np.diff(lattice.middles) / em
    usual = max(float(np.sort(steps)[len(steps) // 2]), 0.1) if len(steps) else 1.0
    padded = np.concatenate([[0], steps, [0]], dtype=np.float32)[:, None]
    line, strip = np.arange(lines, dtype=np.float32)[:, None], np.arange(strips, dtype=np.float32)
    start, stop = left.min(axis=1, keepdims=True), right.max(axis=1, keepdims=True)
    written, width = start < _FAR, max(float(edges[-1] - edges[0]), em)
    return [
        np.ones(1, np.float32),
        filled,
        *(_wide(side) * (side < _FAR / em / 2) for side in (before, after)),
        *(cut, flanked, _wide(gap) * flanked, (1.5 - gap).clip(0, 1.5), np.tanh(4 * (0.7 - gap).clip(0))),
        *np.array([cut, flanked, gap < 0.6, filled]).mean(axis=1),
        *(_wide(np.diff(edges) / em), _wide(np.diff(lattice.gaps[:-1]).ravel() / em), (edges[:-1] - edges[0]) / width),
        *(1 / (1 + strip), 1 / (strips - strip), 1 / (1 + line), 1 / (lines - line), _wide(line), line / lines),
        *(_wide(padded[:-1]), _wide(padded[1:]), (padded[:-1] - 1.3).clip(-1.5, 1.5)),
        *(np.tanh(4 * (side / usual - 1)) for side in (padded[:-1], padded[1:])),
        np.tanh(4 * (padded[:-1] - padded[1:])),
        np.tanh(4 * (padded[:-1] - np.roll(padded[:-1], 1))),
        *(filled.mean(axis=1, keepdims=True), written),
        *(_wide(side / em) * written for side in (start - edges[0], edges[-1] - stop)),
        _flush((start + stop - edges[0] - edges[-1]) / (8 * em)) * written,
    ]


def _rules(lattice: Lattice) -> Planes:
    em, edges, middles, rules = lattice.em, lattice.edges, lattice.middles, lattice.crop.ruling.horizontal
    y, (x0, x1) = rules[:, 0], rules.T[1:, :, None]
    low, high = lattice.gaps[:, 0] - em / 4, lattice.gaps[:, 1] + em / 4
    kinds = [(x0 < low[:-1]) & (x1 > high[:-1]), (x0 > low[:-1]) & (x0 <= low[1:]), (x1 > high[:-1]) & (x1 <= high[1:])]
    found = between_lines(y, np.hstack(kinds), middles) > 0
    through, begins, ends = found.reshape(len(found), len(kinds), -1).swapaxes(0, 1)
    cover, upright = lattice.horizontal, lattice.vertical
    single = cover.clip(max=1)
    whole = single @ (np.diff(edges) / max(float(edges[-1] - edges[0]), em))[:, None]
    heights, following = np.concatenate([[-_FAR], y, [_FAR]], dtype=np.float32), np.searchsorted(y, middles)
    unbroken = np.vstack(
        [upright[:1] & False, on_edges(lattice.crop.ruling.vertical, _gaps_of(middles), lattice.gaps, em / 2)]
    )
    return [
        *(plane[side] for plane in (single, (cover - 1).clip(0, 1), through, begins, ends, whole) for side in _SIDES),
        *(_wide((middles - heights[following]) / em)[:, None], _wide((heights[following + 1] - middles) / em)[:, None]),
        *(upright[:, :-1], upright[:, 1:], upright[:, :-1].mean(axis=0), unbroken[:, :-1]),
        *(upright[:, 1:-1].any(axis=1, keepdims=True), upright[:, :1] & upright[:, -1:]),
        (single > 0.5).mean(axis=0),
        _wide(np.cumsum(whole[:-1] > 0.7, axis=0, dtype=np.float32)),
        _wide(np.cumsum(whole[:0:-1] > 0.7, axis=0, dtype=np.float32)[::-1]),
    ]


_SIDES = (slice(None, -1), slice(1, None))
"""Of the gaps between lines: those above, and those below."""


def _gaps_of(middles: Floats) -> Floats:
    return (middles[1:] + middles[:-1]) / np.float32(2)


def _shapes(lattice: Lattice) -> Planes:
    """Shading, and the art that tells a chart from a table."""
    crop, edges, middles = lattice.crop, lattice.edges, lattice.middles
    fills, art = crop.fills[:_MOST_SHAPES], crop.art[:_MOST_SHAPES]
    if not len(fills) and not len(art):
        return [np.zeros(1, np.float32)] * 7
    outlines = Ruling.around(fills)
    steps = across_strips(outlines.horizontal, middles, edges).clip(max=1)
    seams = on_edges(outlines.vertical, middles, lattice.gaps, lattice.em / 2)
    backdrop = (art[:, 2] - art[:, 0] > 0.9 * (edges[-1] - edges[0])) & (art[:, 3] - art[:, 1] > 0.9 * np.ptp(middles))
    art = art[~backdrop] + np.float32(lattice.em / 2) * np.array([0, -1, 0, 1], np.float32)
    large = art[art[:, 3] - art[:, 1] > 4 * lattice.em]
    return [
        steps[:-1],
        steps[1:],
        seams[:, :-1],
        seams[:, 1:],
        *(_covered(each, lattice) for each in (fills, art, large)),
    ]


def _covered(boxes: Floats, lattice: Lattice) -> Floats:
    """The share of each position's width that lies in the boxes."""
    edges, (x0, y0, x1, y1) = lattice.edges, boxes.T[:, :, None]
    shares = (np.minimum(x1, edges[1:]) - np.maximum(x0, edges[:-1])).clip(0) / np.diff(edges).clip(0.1)
    return np.asarray((((y0 <= lattice.middles) & (lattice.middles <= y1)).T.astype(np.float32) @ shares).clip(max=1))


def _text(
    lattice: Lattice,
    first: Indexes,
    last: Indexes,
    box: Floats,
    at: Indexes,
    above: Indexes,
    lefts: Floats,
    rights: Floats,
) -> Planes:
    """For each position, whose words run from `first` to `last`: its look, and how it follows the text above."""
    words, em, edges = lattice.crop.words, lattice.em, lattice.edges
    line, strip, up = lattice.line[first], lattice.strip[first], np.searchsorted(at, above)
    x0, x1, size, flags = box[:, 0], box[:, 2], words.size[first], words.flags[first]
    length, digest, brackets, numbers = np.add.reduceat(lattice.tokens[:, 4:], first).T
    count, has_above = last - first + 1, above != at
    rank = np.argsort(np.argsort(words.order, kind="stable"))
    opens, closes = np.minimum.reduceat(rank, first), np.maximum.reduceat(rank, first)
    line_closes = np.zeros(len(lattice.middles), np.intp)
    np.maximum.at(line_closes, line, closes)
    top = np.zeros(len(edges), np.intp)
    top[strip[::-1]] = np.arange(len(first))[::-1]
    top = top[strip]
    centre, color = (x0 + x1) / 2, words.color[first]
    offsets = [x0 - lefts[strip], rights[strip] - x1, centre - (lefts + rights)[strip] / 2]
    offsets.append(centre - (edges[1:] + edges[:-1])[strip] / 2)
    shifts = [x0 - x0[up], x1 - x1[up], centre - centre[up]]
    step = (words.baseline[first] - words.baseline[first[up]]) / em
    room = (rights[strip] - x1[up] - (words.box[first, 2] - x0)) / em
    whole = np.array([int(text) if text.isdecimal() and len(text) < 6 else -1 for text in words.text[last]])
    rise = (whole - whole[up]) * ((whole >= 0) & (whole[up] >= 0))
    relations = [
        *_both_scales(np.array(shifts) / em),
        *(np.ones(len(first), bool), _wide(step), (2 - step).clip(0, 1.5), np.tanh(room), _wide(room)),
        *(flags != flags[up], color != color[up], np.tanh(5 * (size / size[up] - 1)), digest == digest[up]),
        *(opens == closes[up] + 1, opens > line_closes[line[up]], opens < opens[up]),
        *(np.sign(rise), rise == 1, digest == digest[top]),
    ]
    return [
        *_both_scales(np.array(offsets) / em),
        *_wide(np.array([x1 - x0, x0 - edges[strip], edges[strip + 1] - x1], np.float32) / em),
        *(
            _wide((count - 1).astype(np.float32)),
            _wide(length / 4),
            numbers / count,
            np.sign(brackets),
            np.tanh(3 * (size / em - 1)),
        ),
        *((flags & _STYLES) > 0),
        *(color != np.sort(color)[len(color) // 2], opens == np.roll(closes, 1) + 1),
        np.bincount(same := np.unique(digest + line, return_inverse=True)[1])[same] > 1,
        *(np.array(relations, np.float32) * has_above),
    ]
