"""What is left on an image once its text and rules are gone: shading, line art, pictures and stray marks."""

import cv2
import numpy as np
from msgspec import Struct

from docparse.model.geometry import Floats, Mask, areas, as_boxes, centres_inside, overlap_areas
from docparse.recover.ocr.image import Grey, as_grey, levels, shrunk, spans
from docparse.recover.ocr.rules import find_faint_rules

_INWARDS = np.array([1, 1, -1, -1], np.float32)
_EM = 12
"""The image is shrunk until its body text is about this many pixels high."""
_EDGE, _TINT, _TONE, _MARK_CONTRAST = 12, 7, 20, 50
_HALO = 4
_RECTANGULAR = 0.88
_DENSE, _LEAST_DETAIL, _ERASED = 0.45, 0.015, 0.6
_MOST_TEXT_ON_PICTURE = 0.15
# Lengths are in ems.
_SMALLEST_FILL, _SMALLEST_ART, _SMALLEST_PICTURE, _GROUPING = 0.6, 1.7, 2.5, 0.5
_SMALLEST_MARK, _FRAME = 0.2, 0.6


class Artwork(Struct, frozen=True):
    faint_rules: Floats
    fills: Floats
    drawings: Floats
    pictures: Floats
    marks: Floats
    """No higher than a line: perhaps text that the detector missed."""
    coverage: float
    """The share of the image that is not bare paper."""


def find_artwork(grey: Grey, text: Floats, em: float, paper: int) -> Artwork:
    step = max(1, round(em / _EM))
    small = shrunk(grey, step)
    height, width = small.shape
    smooth = as_grey(cv2.GaussianBlur(small, (3, 3), 0))
    text, em = text / np.float32(step), em / step
    gradient = as_grey(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    edges = (gradient > _EDGE).astype(np.uint8)
    fills = _find_fills(smooth, edges, em, paper)
    for x0, y0, x1, y1 in np.rint(text).astype(int).tolist():
        cv2.rectangle(edges, (x0 - 2, y0 - 2), (x1 + 1, y1 + 1), (0,), cv2.FILLED)
    toned = (cv2.absdiff(smooth, np.full_like(smooth, paper)) > _TONE).astype(np.uint8)
    for x0, y0, x1, y1 in fills.astype(int).tolist():
        cv2.rectangle(edges, (x0, y0), (x1 - 1, y1 - 1), (0,), 5)
        toned[y0:y1, x0:x1] = 0

    groups = _components(as_grey(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((int(_GROUPING * em) | 1,) * 2))))
    groups = as_boxes([part for box in groups.tolist() for part in _unstacked(box, edges, em)])
    sides = groups[:, 2:] - groups[:, :2]
    low = sides[:, 1] < _SMALLEST_ART * em
    strong = np.array([gradient[_window(box)].max() > _MARK_CONTRAST for box in groups], bool)
    art = groups[~low]
    solid = np.array([_is_picture(box, toned, text, em) and _has_detail(box, edges, em) for box in art], bool)
    pictures = _merged(art[solid])
    drawings = art[~solid & ~_is_border(art, width, height) & strong[~low]]
    marks = groups[low & strong & (sides.max(axis=1) > _SMALLEST_MARK * em + 2)] + _INWARDS
    faint_rules = find_faint_rules(small, text, em)
    faint_rules = np.vstack([faint_rules, _cell_edges(fills, faint_rules)])
    fills = fills[[not _is_erased_line(fill, text) for fill in fills]]
    drawings = drawings[[_has_detail(box, edges, em) for box in drawings]]
    fills, drawings, marks = (outside(boxes, pictures) * np.float32(step) for boxes in (fills, drawings, marks))
    return Artwork(
        faint_rules * np.float32(step),
        fills,
        drawings,
        pictures * np.float32(step),
        marks,
        float(toned.mean()),
    )


def outside(boxes: Floats, pictures: Floats) -> Floats:
    """The boxes that do not lie mostly within one of the pictures."""
    for picture in pictures.tolist():
        boxes = boxes[overlap_areas(boxes, picture) <= 0.5 * areas(boxes)]
    return boxes


def _window(box: Floats) -> tuple[slice, slice]:
    return slice(int(box[1]), int(box[3])), slice(int(box[0]), int(box[2]))


def _components(mask: Grey) -> Floats:
    """Tracing outlines is several times faster than labelling every pixel."""
    outlines, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = (cv2.boundingRect(each) for number, each in enumerate(outlines) if nesting[0, number, 3] < 0)
    return as_boxes([(x, y, x + width, y + height) for x, y, width, height in outer][::-1])


def _unstacked(box: list[float], edges: Grey, em: float) -> list[list[float]]:
    """Dashes or digits down a table's column are close enough to be grouped."""
    x0, y0, x1, y1 = box
    if x1 - x0 > _SMALLEST_ART * em or y1 - y0 < em:
        return [box]
    bands = y0 + spans(edges[int(y0) : int(y1), int(x0) : int(x1)].max(axis=1) > 0)
    heights, gaps = bands[:, 1] - bands[:, 0], bands[1:, 0] - bands[:-1, 1]
    if len(bands) < 2 or heights.max() > _SMALLEST_ART * em or gaps.min() < _SMALLEST_MARK * em:
        return [box]
    return [[x0, top, x1, bottom] for top, bottom in bands.tolist()]


def _find_fills(smooth: Grey, edges: Grey, em: float, paper: int) -> Floats:
    """Rectangles of one tint. The tint is sampled, so that uneven light on bare paper is none."""
    tinted = cv2.absdiff(smooth, np.full_like(smooth, paper)) > _TINT
    if np.count_nonzero(tinted & (edges == 0)) < _RECTANGULAR * (_SMALLEST_FILL * em - 2) ** 2 / 2:
        return as_boxes([])
    _, labels, stats, _ = cv2.connectedComponentsWithStats(1 - edges, connectivity=4)
    large = (stats[:, 2:4].min(axis=1) >= _SMALLEST_FILL * em - 2) & (
        stats[:, 4] >= _RECTANGULAR * stats[:, 2] * stats[:, 3]
    )
    fills = []
    for label in np.flatnonzero(large[1:]) + 1:
        x, y, width, height, _ = stats[label].tolist()
        if width * height >= 0.8 * smooth.size:
            continue
        near = np.s_[y : y + height, x : x + width]
        darkest, middle, lightest = levels(smooth[near][labels[near] == label], [0.1, 0.5, 0.9])
        if abs(middle - paper) > _TINT and lightest - darkest < 2 * _TINT:
            fills.append((max(x - 1, 0), max(y - 1, 0), x + width + 1, y + height + 1))
    return as_boxes(fills)


def _is_picture(box: Floats, toned: Grey, text: Floats, em: float) -> bool:
    """Mostly not paper, and not a mere backdrop for text."""
    sides = box[2:] - box[:2]
    written = areas(text[centres_inside(text, tuple(box))]).sum() / sides.prod()
    return bool(
        sides.min() >= _SMALLEST_PICTURE * em
        and toned[_window(box)].mean() > _DENSE
        and written < _MOST_TEXT_ON_PICTURE
    )


def _cell_edges(fills: Floats, faint_rules: Floats) -> Floats:
    """A white rule does not show along a dark cell's edge. Where one runs up the cell's side, its foot has one too."""
    vertical = faint_rules[faint_rules[:, 3] - faint_rules[:, 1] > faint_rules[:, 2] - faint_rules[:, 0]]
    cells = (
        fill
        for fill in fills.tolist()
        if overlap_areas(vertical, (fill[0] - _HALO, fill[1], fill[2] + _HALO, fill[3])).any()
    )
    return as_boxes([(left - _HALO, bottom, right + _HALO, bottom + 1) for left, _, right, bottom in cells])


def _is_erased_line(fill: Floats, text: Floats) -> bool:
    return bool(overlap_areas(text, tuple(fill)).max(initial=0) > _ERASED * areas(fill[None])[0])


def _has_detail(box: Floats, edges: Grey, em: float) -> bool:
    """A frame around text or a table, with nothing else in it, is no drawing."""
    inside = edges[_window(box + _INWARDS * np.float32(_FRAME * em))]
    return inside.size < (_SMALLEST_PICTURE * em) ** 2 or bool(inside.mean() > _LEAST_DETAIL)


def _is_border(boxes: Floats, width: int, height: int) -> Mask:
    """The edge of the paper, or the shadow of a binding."""
    across, down = boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]
    return np.logical_or(across > 0.93 * width, down > 0.93 * height)


def _merged(boxes: Floats) -> Floats:
    merged = as_boxes([])
    for box in boxes:
        while (touching := overlap_areas(merged, tuple(box)) > 0.1 * np.minimum(areas(merged), areas(box[None]))).any():
            group = np.vstack([merged[touching], box])
            merged, box = merged[~touching], np.concatenate([group[:, :2].min(axis=0), group[:, 2:].max(axis=0)])
        merged = np.vstack([merged, box])
    return merged
