"""The model's inputs: what each piece is, and how each lies from each other."""

import unicodedata

import numpy as np

from docparse.model.document import BlockType
from docparse.model.geometry import Floats, Mask, as_boxes
from docparse.model.scripts import IDEOGRAPHIC
from docparse.ordering.pieces import Piece
from docparse.patterns import regex

PIECE_FEATURES, PAIR_FEATURES = 38, 38
_TYPES = (
    BlockType.PARAGRAPH,
    BlockType.HEADING,
    BlockType.LIST_ITEM,
    BlockType.TABLE,
    BlockType.FIGURE,
    BlockType.CAPTION,
    BlockType.FOOTNOTE,
    BlockType.FORMULA,
    BlockType.CONTENTS_ENTRY,
)
_OPENING = regex(rf"([a-zß-ÿа-я])|([A-ZÀ-ÞА-Я])|(\d)|([{IDEOGRAPHIC}])|([☐☒✓✗□$_])|")
_CLOSING = regex(rf"(?:([.!。！;；][\"”’)）]?)|([:：?？])|([a-zß-ÿа-я,])|([-‐\xad])|(\d)|([{IDEOGRAPHIC}，、])|)$")
_NUMBER = regex(r"[(（\[第/]?(?:\d+\.)*(?:(\d{1,3})(?!\d)|([一二三四五六七八九十①-⑳])|([A-Za-z])[.)．、])")
_KINDS_OF_END, _DEFAULT_EM, _GRAZE, _FAR = 6, 12.0, 3.0, 1e4


def grazed(boxes: Floats) -> Floats:
    """A little smaller, so that boxes that only touch are apart."""
    graze = np.minimum(_GRAZE, (boxes[:, 2:] - boxes[:, :2]) / 4)
    return np.hstack([boxes[:, :2] + graze, boxes[:, 2:] - graze])


def describe(pieces: list[Piece], dividers: Floats) -> tuple[Floats, Floats]:
    """(n, PIECE_FEATURES) and (n, n, PAIR_FEATURES)."""
    sizes = sorted(piece.size for piece in pieces if piece.size > 0)
    em = max(sizes[len(sizes) // 2], 1.0) if sizes else _DEFAULT_EM
    boxes = as_boxes([piece.box for piece in pieces])
    size = np.array([max(piece.size or em, 1.0) for piece in pieces], np.float32)
    number = np.array([_number(piece.opening) for piece in pieces], np.float32)
    inner = grazed(boxes) / em
    boxes, dividers, flip = boxes / em, dividers / em, [1, 0, 3, 2]
    is_horizontal = dividers[:, 2] - dividers[:, 0] > dividers[:, 3] - dividers[:, 1]
    near_horizontal, by_horizontal = _divided(inner, dividers[is_horizontal])
    near_vertical, by_vertical = _divided(inner[:, flip], dividers[~is_horizontal][:, flip])
    corner = boxes[:, :2].min(axis=0)
    extent = (boxes[:, 2:].max(axis=0) - corner).clip(1)
    own = [
        np.array([_traits(piece) for piece in pieces]),
        _squash(np.array([(piece.indent, piece.slack) for piece in pieces]) / em),
        np.log((boxes[:, 2:] - boxes[:, :2]).clip(0.2)) - (2.5, 1.0),
        2 * (boxes - np.tile(corner, 2)) / np.tile(extent, 2) - 1,
        np.array([2 * np.log(size / em), np.isfinite(number), *near_horizontal, *near_vertical]).T,
    ]
    growth, step = np.log(size / size[:, None]), number - number[:, None]
    pairs = [
        *_along(boxes[:, 0], boxes[:, 2], inner[:, 0], inner[:, 2]),
        *_along(boxes[:, 1], boxes[:, 3], inner[:, 1], inner[:, 3]),
        *_nearest(inner),
        *_nearest(inner[:, flip]),
        *_in_the_file(pieces),
        *by_horizontal,
        *by_vertical,
        *(2 * growth.clip(-1, 1), np.exp(-20 * np.abs(growth)), step == 1, step == -1),
        np.exp(-np.abs(np.subtract.outer(width := boxes[:, 2] - boxes[:, 0], width))),
    ]
    return np.hstack(own, dtype=np.float32), np.ascontiguousarray(np.array(pairs, np.float32).transpose(1, 2, 0))


def _squash(ems: Floats) -> Floats:
    return np.asarray(np.arcsinh(2 * ems) / 3)


def _traits(piece: Piece) -> list[bool]:
    ends = (_OPENING.match(piece.opening), _CLOSING.search(piece.closing))
    return [
        *(piece.type is kind for kind in _TYPES),
        *(end is not None and end.lastindex == kind for end in ends for kind in range(1, _KINDS_OF_END + 1)),
        piece.bold,
        piece.drawn is None,
        piece.size > 0,
    ]


def _number(opening: str) -> float:
    """Letters count from far above the figures."""
    if not (match := _NUMBER.match(opening)):
        return np.nan
    return int(match[1]) if match[1] else unicodedata.numeric(match[2]) if match[2] else _FAR + ord(match[3])


def _along(start: Floats, stop: Floats, inner_start: Floats, inner_stop: Floats) -> list[Floats | Mask]:
    starts, stops, gap = start - start[:, None], stop - stop[:, None], _squash(start - stop[:, None])
    after = inner_start > inner_stop[:, None]
    shared = (np.minimum.outer(stop, stop) - np.maximum.outer(start, start)).clip(0) / (stop - start).clip(0.1)
    offsets = _squash(np.array([starts, stops, (starts + stops) / 2]))
    return [*offsets, gap, gap.T, after, after.T, shared, shared.T, np.exp(-2 * np.abs(starts))]


def _nearest(boxes: Floats) -> list[Floats]:
    """Whether the second is the nearest straight below the first, and straight above it."""
    x0, y0, x1, y1 = boxes.T
    gap = y0 - y1[:, None]
    gap = np.where((gap > 0) & (x0 < x1[:, None]) & (x1 > x0[:, None]), gap, _FAR)
    return [(way < _FAR) & (way < way.min(axis=1, keepdims=True) + 0.5) for way in (gap, gap.T)]


def _in_the_file(pieces: list[Piece]) -> list[Floats]:
    """Whether the second is drawn next, just before, or by turns with the first; which is first, and by how much."""
    first, last = np.array([piece.drawn or (np.nan, np.nan) for piece in pieces]).T
    rank = np.argsort(np.argsort(first))
    steps = (rank - rank[:, None]) * np.outer(known := np.isfinite(first), known)
    by_turns = (first < last[:, None]) & (last > first[:, None])
    return [steps == 1, steps == -1, by_turns, np.sign(steps), np.arcsinh(steps) / 3]


def _divided(boxes: Floats, rules: Floats) -> tuple[list[Floats], list[Floats]]:
    """How near a horizontal rule is above and below each piece; whether one parts two pieces and spans both, or one."""
    x0, y0, x1, y1 = boxes.T[:, :, None]
    height = (rules[:, 1] + rules[:, 3]) / 2
    spans = np.minimum(x1, rules[:, 2]) - np.maximum(x0, rules[:, 0]) > (x1 - x0) / 2
    over, under = height < y0, height > y1
    gaps = (np.where(spans & over, y0 - height, _FAR), np.where(spans & under, height - y1, _FAR))
    over, under, spans_over, spans_under = np.array([over, under, spans & over, spans & under], np.float32)
    both, either = spans_under @ spans_over.T > 0, spans_under @ over.T + under @ spans_over.T > 0
    return [2 / (1 + gap.min(axis=1, initial=_FAR)) for gap in gaps], [both | both.T, either | either.T]
