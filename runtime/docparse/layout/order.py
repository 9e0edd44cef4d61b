"""Reading order: the order of the content stream, wherever the geometry allows it."""

from itertools import pairwise

import numpy as np

from docparse.geometry import Floats, Indexes, Mask

UNRANKED = -1
_MOST_BLOCKS = 400
_GRAZE = 3.0
"""In points: boxes that overlap by less are apart."""


def reading_order(boxes: Floats, ranks: Indexes) -> list[int]:
    """Order blocks that are read left to right. `ranks` are places in the content stream, or UNRANKED."""
    if len(boxes) < 2:
        return list(range(len(boxes)))
    if len(boxes) > _MOST_BLOCKS:
        return list(np.lexsort((boxes[:, 0], boxes[:, 1], ranks)).tolist())
    precedes, overtakes = _precedence(boxes)
    by_rank = [block for block in np.argsort(ranks, kind="stable").tolist() if ranks[block] != UNRANKED]
    successor = dict(pairwise(by_rank))
    waiting = precedes.sum(axis=0)
    order: list[int] = []
    block = None
    for _ in boxes:
        if block is None or waiting[block]:
            block = _first_by_position(np.flatnonzero(waiting == waiting.min()), boxes, overtakes)
        order.append(block)
        waiting -= precedes[block]
        waiting[block] = 2 * _MOST_BLOCKS
        block = successor.get(block)
    return order


def _precedence(boxes: Floats) -> tuple[Mask, Mask]:
    """Which block must come before which, and which had better: a higher one, where neither is part of a column."""
    graze = np.minimum(_GRAZE, (boxes[:, 2:] - boxes[:, :2]) / 4)
    (x0, y0), (x1, y1) = (boxes[:, :2] + graze).T, (boxes[:, 2:] - graze).T
    left_of, above = x1[:, None] <= x0, y1[:, None] <= y0
    stacked, level = ~(left_of | left_of.T), ~(above | above.T)
    precedes = (stacked & above) | (level & left_of)
    flanked = (level & ~stacked).astype(np.float32) @ stacked.astype(np.float32) > 0
    np.fill_diagonal(precedes, False)
    return precedes, above & ~flanked & ~flanked.T


def _first_by_position(ready: Indexes, boxes: Floats, overtakes: Mask) -> int:
    if len(ready) > 1:
        ready = ready[~overtakes[np.ix_(ready, ready)].any(axis=0)]
    return int(ready[np.argmin(boxes[ready, 0] + boxes[ready, 1] / 10)])
