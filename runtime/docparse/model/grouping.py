"""Gathering boxes into groups."""

from collections.abc import Iterator

import numpy as np

from docparse.model.geometry import Floats, Indexes, Mask, run_bounds

_PAIRS_AT_ONCE = 500_000


def components(count: int, first: Indexes, second: Indexes) -> Indexes:
    """For each of `count` items, the lowest item that the pairs (first, second) connect it to."""
    root = np.arange(count)
    while (apart := root[first] != root[second]).any():
        first, second = first[apart], second[apart]
        one, other = root[first], root[second]
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while ((higher := root[root]) != root).any():
            root = higher
    return root


def group_bounds(boxes: Floats, group: Indexes) -> Floats:
    """The bounds of each group of boxes. Groups are numbered from 0 with no gaps."""
    order = np.argsort(group, kind="stable")
    counts = np.bincount(group)
    return run_bounds(boxes.take(order, axis=0), counts.cumsum() - counts)


def run_lengths(starts: Indexes, total: int) -> Indexes:
    """How many of `total` items each run holds, given where the runs start."""
    stops: Indexes = np.concatenate([starts[1:], [total]])
    return stops - starts


def ranks(counts: Indexes) -> Indexes:
    """0 to count - 1 for each count, joined."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def order_within(group: Indexes, values: Floats) -> Indexes:
    """A stable order by group and then by value. Unlike `lexsort`, it takes linear time where that is nearly so."""
    bits = (values.astype(np.float32) + np.float32(0)).view(np.int32)
    ascending = bits ^ (bits >> 31 & 0x7FFFFFFF)
    return np.argsort((group << 32) + ascending, kind="stable")


def median_of(values: Floats) -> float:
    """Of one or more. `np.median` takes several times as long on arrays of a page's size, and imports `numpy.ma`."""
    ordered = np.sort(values)
    return float((ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2)


def renumber(labels: Indexes) -> Indexes:
    """Each label's rank among the distinct ones."""
    return np.unique(labels, return_inverse=True)[1]


def holds(boxes: Floats, others: Floats) -> Mask:
    """(boxes, others): whether the box holds the other's centre."""
    x, y = (others[:, 0] + others[:, 2]) / 2, (others[:, 1] + others[:, 3]) / 2
    x0, y0, x1, y1 = boxes.T[:, :, None]
    return np.asarray((x >= x0) & (x <= x1) & (y >= y0) & (y <= y1))


def held_pairs(boxes: Floats, others: Floats) -> Iterator[tuple[Indexes, Indexes]]:
    """Where `holds` is true, as rows of the two. They come in batches, so that memory stays small for many boxes."""
    x, y = (others[:, 0] + others[:, 2]) / 2, (others[:, 1] + others[:, 3]) / 2
    by_height = np.argsort(y, kind="stable")
    first = np.searchsorted(y[by_height], boxes[:, 1])
    counts = (np.searchsorted(y[by_height], boxes[:, 3], side="right") - first).clip(0)
    step = max(len(boxes) // (int(counts.sum()) // _PAIRS_AT_ONCE + 1), 1)
    for start in range(0, max(len(boxes), 1), step):
        rows = np.arange(start, min(start + step, len(boxes)))
        box = np.repeat(rows, counts[rows])
        other = by_height[first[box] + ranks(counts[rows])]
        inside = (x[other] >= boxes[box, 0]) & (x[other] <= boxes[box, 2])
        yield box[inside], other[inside]


def held_by_any(boxes: Floats, others: Floats) -> Mask:
    """Which of `others` have their centre in one of the boxes."""
    held = np.zeros(len(others), bool)
    for _, rows in held_pairs(boxes, others) if len(boxes) else ():
        held[rows] = True
    return held


def touching(boxes: Floats, gap: float) -> Mask:
    """(boxes, boxes): whether two boxes are within `gap` of each other."""
    x0, y0, x1, y1 = boxes.T
    reaches = (x1[:, None] + gap >= x0) & (y1[:, None] + gap >= y0)
    return np.asarray(reaches & reaches.T)


def joined_bounds(boxes: Floats, linked: Mask) -> Floats:
    """The bounds of each set of boxes that the square matrix `linked` connects."""
    return group_bounds(boxes, renumber(components(len(boxes), *np.nonzero(linked))))
