"""Tick boxes and strikes on a scan. The recogniser passes over both. Lengths are in pixels, or in ems."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, Mask, as_boxes, centres_inside, overlap_areas
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import held_by_any
from docparse.recover.letters import LATIN, among, codes_of, is_han
from docparse.recover.marks.lines import find_strikes
from docparse.recover.marks.shapes import cropped, stroke_shape
from docparse.recover.ocr.image import Grey, run_boxes
from docparse.text.inserting import TICKED, UNTICKED, insert_beside, nearest_on_row, stand_in

_SMALLEST, _LARGEST, _LARGEST_WITH_TICK, _FURTHEST_LABEL = 0.55, 2.0, 3.2, 12.0
_WALL, _CLOSED, _MOST_OBLONG, _INSET = 0.7, 0.88, 1.35, 0.22
_NARROW = 0.87
_EMPTY, _MARKED, _SOLID = 0.02, 0.07, 0.7
"""Shares of the inside of a box."""
_LIKE_MARKS = codes_of("xXvV区凶")
_SURE, _BEYOND, _WIDEST_CHARACTERS = 0.9, 0.3, (1.4, 1.05)
_SHORTEST_STRIKE, _THICKEST_STRIKE, _BESIDE, _MOST_BESIDE, _FEWEST_STRUCK = 1.9, 0.25, 0.13, 0.55, 2


class _TickBox(Struct):
    blob: Box
    walls: Box
    inside: Mask
    is_ticked: bool


def with_scanned_strikes(glyphs: Glyphs, ink: Grey, rules: Floats, em: float) -> Glyphs:
    """`ink` is 1 where the scan is dark."""
    if not len(glyphs):
        return glyphs
    strokes = run_boxes(ink, (1, int(_SHORTEST_STRIKE * em) | 1))
    strokes = strokes[strokes[:, 3] - strokes[:, 1] < _THICKEST_STRIKE * em]
    reach = round(_BESIDE * em)
    upright = rules[rules[:, 3] - rules[:, 1] > rules[:, 2] - rules[:, 0]]
    for number, rows in find_strikes(glyphs, np.vstack([strokes, upright])).items():
        x0, y0, x1, y1 = strokes[number].astype(int).tolist()
        # Heavy print runs together too, but not along one thin line alone.
        sides = (ink[max(y0 - reach, 0) : y0 + 1, x0:x1], ink[y1 - 1 : y1 + reach, x0:x1])
        is_thin = all(side.mean(axis=1).min() < _MOST_BESIDE for side in sides)
        if is_thin and _are_whole_words(glyphs, rows):
            glyphs = glyphs.flagged(rows, Flag.STRUCK)
    # Between two words, the line is read as a hyphen.
    return glyphs[~(glyphs.has(Flag.STRUCK) & (glyphs.code == ord("-")) & np.roll(among(glyphs.code, LATIN), -1))]


def _are_whole_words(glyphs: Glyphs, rows: Indexes) -> bool:
    """Handwriting is joined by strokes that start and end anywhere."""
    first, after = int(rows.min()), int(rows.max()) + 1
    pairs = (glyphs[at - 1 : at + 1] for at in (first, after) if 0 < at < len(glyphs))
    cuts = (pair for pair in pairs if among(pair.code, LATIN).all() and abs(pair.box[1, 0] - pair.box[0, 2]) < 1)
    return not any(map(len, cuts)) and glyphs[rows].is_alphanumeric().sum() >= _FEWEST_STRUCK


def with_scanned_boxes(glyphs: Glyphs, ink: Grey, blobs: Floats, em: float) -> tuple[Glyphs, Floats]:
    """Also gives the bounds of the ink that they were read from."""
    sides = (blobs[:, 2:] - blobs[:, :2]) / em
    blobs = blobs[(sides.min(axis=1) > _SMALLEST) & (sides.max(axis=1) < _LARGEST_WITH_TICK)]
    # Many ideographs are framed, and a form has a box for each digit. A box that was not read widens its neighbour.
    is_read = glyphs.is_alphanumeric() & (glyphs.confidence >= _SURE) & ~np.isin(glyphs.code, _LIKE_MARKS)
    is_read &= glyphs.ink[:, 2] - glyphs.ink[:, 0] < np.where(is_han(glyphs.code), *_WIDEST_CHARACTERS) * glyphs.size
    blobs = blobs[~held_by_any(glyphs.ink[is_read], blobs)]
    found = [box for blob in blobs.astype(int).tolist() if (box := _tick_box(ink, blob, em))]
    found = [box for box in found if _is_labelled(glyphs, box.walls, em)]
    found = [box for box in found if not centres_inside(glyphs.ink[is_read], box.walls).any()]
    found = [box for box in found if not _is_ideograph(glyphs, box)]
    if all(box.is_ticked for box in found):  # The key of a chart has hatched boxes, and no empty one.
        found = [box for box in found if stroke_shape(cropped(box.inside))]
    for box in found:
        glyphs = _clear_of(glyphs, box.blob, em)
    marks = (stand_in(TICKED if box.is_ticked else UNTICKED, box.walls, glyphs) for box in found)
    pieces = [mark.flagged(slice(None), Flag.OCR) for mark in marks]
    return insert_beside(glyphs, pieces), as_boxes([box.blob for box in found])


def _is_ideograph(glyphs: Glyphs, box: _TickBox) -> bool:
    """目 and 日 are framed too, and their thin bars fade. Unlike a box, they are narrow."""
    left, top, right, bottom = box.blob
    is_narrow = not box.is_ticked and right - left < _NARROW * (bottom - top)
    return is_narrow and bool(is_han(glyphs.code[centres_inside(glyphs.ink, box.blob)]).any())


def _clear_of(glyphs: Glyphs, blob: Box, em: float) -> Glyphs:
    """Without what the box was read as. A character that took it in gives it back."""
    (left, _, right, _), box, ink = blob, glyphs.box.copy(), glyphs.ink.copy()
    meets = overlap_areas(ink, blob) > 0
    before, after = meets & (ink[:, 0] < left - _BEYOND * em), meets & (ink[:, 2] > right + _BEYOND * em)
    for boxes in (box, ink):
        boxes[after, 0], boxes[before & ~after, 2] = right + _BEYOND * em, left - _BEYOND * em
    return replace(glyphs, box=box, ink=ink)[~meets | before | after]


def _tick_box(page: Grey, blob: list[int], em: float) -> _TickBox | None:
    """Four straight walls that close. A tick may cross one."""
    x0, y0, x1, y1 = blob
    ink = page[y0:y1, x0:x1] > 0
    columns, rows = (np.flatnonzero(counts > _WALL * counts.max()) for counts in (ink.sum(axis=0), ink.sum(axis=1)))
    left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
    short, long = sorted((right - left, bottom - top))
    is_hole = page[max(y0 - 1, 0), x0:x1].mean() > _WALL
    if is_hole or short < _SMALLEST * em or long > min(_LARGEST * em, _MOST_OBLONG * short):
        return None
    square, wall, inset = ink[top:bottom, left:right], max(2, short // 10), max(round(_INSET * short), 1)
    if (
        min(each.any(axis=0).mean() for each in (square[:wall], square[-wall:], square.T[:wall], square.T[-wall:]))
        < _CLOSED
    ):
        return None
    # Heavy walls, or a shadow on two sides, reach further in.
    above, below, before, after = (
        max(inset, int((side.mean(axis=1) > _WALL).argmin()) + 1)
        for side in (square, square[::-1], square.T, square.T[::-1])
    )
    if not (inside := square[above:-below, before:-after]).size:
        return None
    box = _TickBox((x0, y0, x1, y1), (x0 + left, y0 + top, x0 + right, y0 + bottom), inside, inside.mean() > _EMPTY)
    return box if not box.is_ticked or _MARKED < inside.mean() < _SOLID else None


def _is_labelled(glyphs: Glyphs, box: Box, em: float) -> bool:
    others = glyphs[~centres_inside(glyphs.box, box)]
    near = nearest_on_row(others, box)
    return near is not None and abs(others.box[near, 0] - box[0]) < _FURTHEST_LABEL * em
