"""Ticks, crosses and tick boxes that are drawn, not typed."""

import numpy as np
from msgspec.structs import replace

from docparse.model.document import Box
from docparse.model.geometry import Floats, Mask, as_boxes, centres_inside, grown
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import (
    held_by_any,
    held_pairs,
    holds,
    joined_bounds,
    touching,
)
from docparse.model.page import PageContent
from docparse.recover.marks.shapes import CHARACTERS, Shape, look_at
from docparse.text.inserting import TICKED, insert_beside, nearest_on_row, stand_in

# Lengths are in points.
_SMALLEST, _LARGEST, _SLACK, _CLEARING = 5.0, 30.0, 1.2, 10.0
_MOST_OBLONG = 1.9
_MOST_SHAPES = 600
"""More small shapes than this are a chart's or lettering."""
_LEAST_ON_ROWS, _FEWEST_UNLABELLED = 0.7, 3
_FINDER_MODULES, _FEWEST_MODULES = 7, 8
_EMPTY_BOXES = np.array([ord(box) for box in "☐□❑❒❏▢◻"])
_TYPED_TICKS = "xX×✓✔✗✘✕✖√■●•"


def with_ticks(content: PageContent) -> PageContent:
    content = _with_typed_boxes_ticked(content)
    if not len(content.rules) + len(content.drawings) + len(content.pictures) + len(content.fills):
        return content
    squares = _ruled_squares(content.rules)
    loose = np.vstack([content.drawings, content.pictures, _frames(content.fills)])
    loose = loose[_sides(loose).max(axis=1) < _LARGEST]
    if len(loose) > _MOST_SHAPES:
        loose = loose[held_by_any(squares, loose)]
    if not len(squares) and not (_sides(loose) > _SMALLEST).any():
        return content
    glyphs = content.glyphs
    boxes = np.vstack([squares, _clusters(loose[~held_by_any(squares, loose)])])
    on_row = np.array([nearest_on_row(glyphs, box) is not None for box in boxes.tolist()], bool)
    if on_row[len(squares) :].sum() < _LEAST_ON_ROWS * (len(boxes) - len(squares)):  # The points of a chart.
        on_row[len(squares) :] = False
    shapes: dict[int, Shape] = {}
    for number in np.flatnonzero(on_row).tolist():
        box = tuple(boxes[number].tolist())
        typed = glyphs[centres_inside(glyphs.ink, box) & ~glyphs.has(Flag.UNSEEN)]
        if len(typed) > 1 or not _is_typed_tick(typed).all():
            continue
        shape = _state_of_square(content, box, loose, typed) if number < len(squares) else look_at(content.canvas, box)
        if shape and (shape is Shape.EMPTY_BOX or not _is_finder(content, box)):
            shapes[number] = shape
    shapes = _in_context(shapes, boxes, content)
    if not shapes:
        return content
    boxes = boxes[list(shapes)]
    glyphs = glyphs[~held_by_any(boxes, glyphs.ink) | glyphs.has(Flag.UNSEEN)]
    texts = [CHARACTERS[shape] for shape in shapes.values()]
    pieces = [stand_in(text, box, glyphs) for text, box in zip(texts, boxes.tolist(), strict=True)]
    drawn = np.vstack([boxes, loose[held_by_any(boxes, loose)]])
    return replace(content.without_graphics_in(grown(drawn, _SLACK)), glyphs=insert_beside(glyphs, pieces))


def _in_context(shapes: dict[int, Shape], boxes: Floats, content: PageContent) -> dict[int, Shape]:
    """Without the parts of diagrams and formulas, the bullets, and the square that ends a proof."""
    others = content.drawings[~held_by_any(grown(boxes[list(shapes)], _SLACK), content.drawings)]
    others = others[_sides(others).max(axis=1) < 2 * _LARGEST]
    shapes = {n: shape for n, shape in shapes.items() if not centres_inside(others, boxes[n].tolist(), _CLEARING).any()}
    # A radical is a tick with a bar.
    corners = content.rules[:, :2]
    shapes = {
        number: shape
        for number, shape in shapes.items()
        if shape is not Shape.TICK or not (np.abs(corners - boxes[number, [2, 1]]).max(axis=1) < _SLACK).any()
    }
    kinds = set(shapes.values())
    needs = {Shape.EMPTY_RING: Shape.TICKED_RING, Shape.BLACK_BOX: Shape.EMPTY_BOX, Shape.DOTTED_BOX: Shape.EMPTY_BOX}
    shapes = {number: shape for number, shape in shapes.items() if needs.get(shape, shape) in kinds}

    def has_label(number: int) -> bool:
        _, top, right, bottom = boxes[number].tolist()
        return bool(centres_inside(content.glyphs.box, (right, top, right + _LARGEST, bottom)).any())

    if set(shapes.values()) == {Shape.EMPTY_BOX} and len(shapes) < _FEWEST_UNLABELLED:
        return {number: shape for number, shape in shapes.items() if has_label(number)}
    return shapes


def _is_finder(content: PageContent, box: Box) -> bool:
    """A square in the corner of a QR code has the code's modules beside it, each a seventh as thick as it is wide."""
    side, pieces = box[2] - box[0], np.vstack([content.rules, content.fills])
    beside = pieces[centres_inside(pieces, box, side) & ~centres_inside(pieces, box)]
    short, long = np.sort(_sides(beside), axis=1).T * _FINDER_MODULES / side
    return bool(np.count_nonzero((np.abs(short - 1) < 0.2) & (long < 4.5)) >= _FEWEST_MODULES)


def _sides(boxes: Floats) -> Floats:
    return boxes[:, 2:] - boxes[:, :2]


def _is_typed_tick(glyphs: Glyphs) -> Mask:
    return np.isin(glyphs.code, [ord(tick) for tick in _TYPED_TICKS]) | glyphs.has(Flag.UNMAPPED)


def _with_typed_boxes_ticked(content: PageContent) -> PageContent:
    """A box that is a character, with a tick typed or drawn over it."""
    glyphs = content.glyphs
    if glyphs.code.max() < _EMPTY_BOXES.min() or not (is_box := np.isin(glyphs.code, _EMPTY_BOXES)).any():
        return content
    rows = np.flatnonzero(is_box & ~glyphs.has(Flag.UNSEEN))
    typed = np.flatnonzero(_is_typed_tick(glyphs) & ~is_box & ~glyphs.has(Flag.UNSEEN))
    drawn = content.drawings[_sides(content.drawings).max(axis=1) < _LARGEST]
    holding = holds(glyphs.ink[rows], np.vstack([glyphs.ink[typed], drawn]))
    code, used = glyphs.code.copy(), np.asarray(holding.any(axis=0))
    code[rows[holding.any(axis=1)]] = ord(TICKED)
    kept = np.delete(np.arange(len(code)), typed[used[: len(typed)]])
    return replace(content.without_graphics_in(drawn[used[len(typed) :]]), glyphs=replace(glyphs, code=code)[kept])


def _ruled_squares(rules: Floats) -> Floats:
    """Four short rules that close, and are no part of a grid."""
    sides = _sides(rules)
    short = (sides.max(axis=1) > _SMALLEST) & (sides.max(axis=1) < _LARGEST)
    level, upright = rules[short & (sides[:, 0] > sides[:, 1])], rules[short & (sides[:, 0] < sides[:, 1])]
    if len(level) < 2 or len(upright) < 2:
        return as_boxes([])
    below = as_boxes(level + np.outer(_sides(level)[:, 0], [0, 0.7, 0, 1.3]))
    top, bottom = map(np.concatenate, zip(*held_pairs(below, level), strict=True))
    alike = np.abs(level[top, ::2] - level[bottom, ::2]).max(axis=1) < _SLACK
    squares = np.unique(np.hstack([level[top[alike], :2], level[bottom[alike], 2:]]), axis=0)
    walls = np.zeros((len(squares), 2), bool)
    for square, wall in held_pairs(grown(squares, _SLACK), upright):
        fits = np.abs(upright[wall] - squares[square]) < 1.5 * _SLACK
        for side in (0, 1):
            walls[square[fits[:, 2 * side] & fits[:, 1] & fits[:, 3]], side] = True
    alone = [square for square in squares[walls.all(axis=1)][:_MOST_SHAPES] if not _runs_on(square, rules)]
    return _clusters(as_boxes(alone), gap=-2 * _SLACK, isolated=False)


def _runs_on(square: Floats, rules: Floats) -> bool:
    joined = (
        (np.abs(rules[:, 1] - square[1]) < _SLACK)
        & (rules[:, 0] < square[2] + _SLACK)
        & (rules[:, 2] > square[0] - _SLACK)
    )
    return bool((joined & (np.maximum(square[0] - rules[:, 0], rules[:, 2] - square[2]) > 2 * _SLACK)).any())


def _frames(fills: Floats) -> Floats:
    """A border may be filled between two rectangles. A lone fill is a bullet or a chart's key."""
    small = fills[_sides(fills).max(axis=1) < _LARGEST][:_MOST_SHAPES]
    return as_boxes(small[holds(small, small).sum(axis=1) > 1]) if len(small) > 1 else small[:0]


def _clusters(shapes: Floats, gap: float = _SLACK / 2, isolated: bool = True) -> Floats:
    """The bounds of touching shapes, where they are of a mark's size and stand apart from any others."""
    if not len(shapes):
        return shapes
    boxes = joined_bounds(shapes, touching(shapes, gap))
    short, long = np.sort(_sides(boxes), axis=1).T
    fits = (long > _SMALLEST) & (long < _LARGEST) & (long < _MOST_OBLONG * short)
    return as_boxes(boxes[fits & (touching(boxes, 2 * _SLACK).sum(axis=1) == 1) if isolated else fits])


def _state_of_square(content: PageContent, box: Box, loose: Floats, typed: Glyphs) -> Shape | None:
    if len(typed) or centres_inside(loose, box).any():
        return Shape.TICKED_BOX
    fills = content.fills[centres_inside(content.fills, box) & (_sides(content.fills).max(axis=1) < _LARGEST)]
    if not len(fills):
        return Shape.EMPTY_BOX
    return Shape.TICKED_BOX if _sides(fills).min() < 0.8 * (box[2] - box[0]) - _SLACK else look_at(content.canvas, box)
