"""A content order for lines that have none: prose column by column, anything else row by row."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from docparse.model.geometry import Floats, Indexes

# Lengths are in line heights.
_LEAST_GUTTER, _PROSE_WIDTH, _BAND_OVERLAP = 0.35, 9.0, 0.25
_HEADING_GAP, _OPTION_REACH = 2.5, 8.0
_FRAYED, _FEWEST_IN_COLUMNS, _MOST_CROSSING = 0.25, 30, 0.15
_PROSE_SHARE, _FULL_LINE, _WHOLE_WIDTH = 0.5, 0.6, 0.9
_MOST_IN_MASTHEAD = 3
_OPTION = re.compile(r"[(（\[]?[A-D][)）\].．、]")


def content_order(boxes: Floats, rules: Floats) -> Indexes:
    if not len(boxes):
        return np.empty(0, np.intp)
    height = float(np.median((boxes[:, 2:] - boxes[:, :2]).min(axis=1)))
    done, pending = [], _masthead_and_rest(boxes, rules)[::-1]
    while pending:
        rows = pending.pop()
        if len(rows) == 1:
            done.append(rows)
            continue
        parts = _columns(boxes, rows, height)
        parts = parts if len(parts) > 1 else _around_narrow_gutters(boxes, _sections(boxes, rows, height), height)
        if len(parts) > 1:
            pending += parts[::-1]
        else:
            done.append(_by_rows(boxes, rows))
    return np.concatenate(done)


def with_options_abreast(boxes: Floats, texts: Sequence[str]) -> Floats:
    """The answers to a question may stand side by side. Each is widened to the one before, so they make no columns."""
    options = np.array([number for number, text in enumerate(texts) if _OPTION.match(text)], np.intp)
    letters = np.array([ord(texts[number].lstrip("(（[")[0]) for number in options])
    left, top, right, bottom = boxes[options].T
    boxes = boxes.copy()
    for number, letter in zip(options.tolist(), letters.tolist(), strict=True):
        x0, y0, _, y1 = boxes[number].tolist()
        before = (letters < letter) & (right < x0) & (top < (y0 + y1) / 2) & (bottom > (y0 + y1) / 2)
        # Under its own forerunner, it is level with a question in another column only by chance.
        above = (np.abs(left - x0) < y1 - y0) & (top < y0) & (top > y0 - _OPTION_REACH * (y1 - y0))
        if before.any() and not (above & (letters == letter - 1)).any():
            boxes[number, 0] = right[before].max()
    return boxes


def _masthead_and_rest(boxes: Floats, rules: Floats) -> list[Indexes]:
    """The two halves of a ruled-off masthead do not head the columns under them."""
    left, right, middles = boxes[:, 0].min(), boxes[:, 2].max(), (boxes[:, 1] + boxes[:, 3]) / 2
    shares = (np.minimum(rules[:, 2], right) - np.maximum(rules[:, 0], left)) / max(right - left, 1)
    above = middles < rules[(shares > _WHOLE_WIDTH) & (rules[:, 1] > middles.min()), 1].min(initial=np.inf)
    is_masthead = above.sum() <= _MOST_IN_MASTHEAD and not above.all()
    return [np.flatnonzero(above), np.flatnonzero(~above)] if is_masthead else [np.arange(len(boxes))]


def _separate(starts: Floats, stops: Floats, rows: Indexes, gap: float) -> list[Indexes]:
    order = rows[np.argsort(starts[rows], kind="stable")]
    cuts = np.flatnonzero(starts[order][1:] - np.maximum.accumulate(stops[order])[:-1] > gap) + 1
    return [order[start:stop] for start, stop in pairwise([0, *cuts.tolist(), len(order)])]


def _stacks(boxes: Floats, rows: Indexes, height: float) -> list[Indexes]:
    return _separate(boxes[:, 0], boxes[:, 2], rows, _LEAST_GUTTER * height)


def _is_prose(boxes: Floats, height: float) -> bool:
    widths = np.sort(boxes[:, 2] - boxes[:, 0])
    full = widths > max(_PROSE_WIDTH * height, _FULL_LINE * widths[round(0.8 * (len(widths) - 1))])
    return bool(full.sum() >= 2 and widths[full].sum() > _PROSE_SHARE * widths.sum())


def _columns(boxes: Floats, rows: Indexes, height: float) -> list[Indexes]:
    """Stacks of prose. Any other stack goes with the prose after it, as list markers must."""
    stacks = _stacks(boxes, rows, height)
    prose = [number for number, stack in enumerate(stacks) if _is_prose(boxes[stack], height)]
    if len(prose) < 2 or len(stacks) > 2 * len(prose) + 1:
        return [rows]
    edges = [0, *(number + 1 for number in prose[:-1]), len(stacks)]
    return [np.concatenate(stacks[start:stop]) for start, stop in pairwise(edges)]


def _around_narrow_gutters(boxes: Floats, sections: list[Indexes], height: float) -> list[Indexes]:
    """Where no gutter is clear, columns are cut across wherever their gaps line up. Only a headline should do that."""
    rows, sizes = np.concatenate(sections), np.array([len(section) for section in sections])
    large = sizes >= _FEWEST_IN_COLUMNS / 2
    if large.all() or 2 * sizes[large].sum() < len(rows):
        return _crowded_columns(boxes, rows, height) or sections
    starts = np.flatnonzero(np.append(True, ~(large[1:] & large[:-1]))).tolist()
    return [np.concatenate(sections[start:stop]) for start, stop in pairwise([*starts, len(sections)])]


def _crowded_columns(boxes: Floats, rows: Indexes, height: float) -> list[Indexes]:
    """A newspaper's gutters are narrow, and a few lines run across them. It is parted at the clearest one."""
    if len(rows) < _FEWEST_IN_COLUMNS:
        return []
    left, right = boxes[rows, 0], boxes[rows, 2]
    x = np.arange(left.min(), right.max(), height / 4)
    crossing = np.sort(left + _FRAYED * height).searchsorted(x) - np.sort(right - _FRAYED * height).searchsorted(x)
    beside = np.minimum(np.maximum.accumulate(crossing), np.maximum.accumulate(crossing[::-1])[::-1])
    shares = np.where(2 * beside >= _FEWEST_IN_COLUMNS, crossing.clip(0) / beside.clip(1), 1)
    before = left + right < 2 * x[shares.argmin()]
    parts = [rows[before], rows[~before]]
    is_gutter = shares.min() < _MOST_CROSSING and all(len(part) and _is_prose(boxes[part], height) for part in parts)
    return parts if is_gutter else []


def _sections(boxes: Floats, rows: Indexes, height: float) -> list[Indexes]:
    """Bands from top to bottom, those that leave the same gutter open taken together."""
    sections: list[Indexes] = []
    for band in _separate(boxes[:, 1], boxes[:, 3], rows, -_BAND_OVERLAP * height):
        if sections and _shares_gutter(boxes, sections[-1], band, height):
            sections[-1] = np.concatenate([sections[-1], band])
            # The columns' first lines may have been too short to show the gutter.
            while len(sections) > 1 and _heads_columns(boxes, sections[-2], sections[-1], height):
                sections[-2:] = [np.concatenate(sections[-2:])]
        else:
            sections.append(band)
    return sections


def _shares_gutter(boxes: Floats, section: Indexes, band: Indexes, height: float) -> bool:
    both = boxes[np.concatenate([section, band])]
    both = both[np.argsort(both[:, 0])]
    left, right = both[:, 0], np.maximum.accumulate(both[:, 2])
    apart = left[1:] - right[:-1] > _LEAST_GUTTER * height
    widths = right[np.append(apart, True)] - left[np.append(True, apart)]
    return int((widths > _PROSE_WIDTH * height).sum()) > 1


def _heads_columns(boxes: Floats, above: Indexes, columns: Indexes, height: float) -> bool:
    close = boxes[columns, 1].min() - boxes[above, 3].max() < _HEADING_GAP * height
    return bool(close) and _shares_gutter(boxes, above, columns, height)


def _by_rows(boxes: Floats, rows: Indexes) -> Indexes:
    middle, height = (boxes[rows, 1] + boxes[rows, 3]) / 2, boxes[rows, 3] - boxes[rows, 1]
    down = np.argsort(middle, kind="stable")
    steps = np.diff(middle[down]) > 0.4 * np.minimum(height[down][1:], height[down][:-1])
    row = np.concatenate([[0], np.cumsum(steps)])
    return rows[down][np.lexsort((boxes[rows[down], 0], row))]
