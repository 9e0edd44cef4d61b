"""The same page as another program would have drawn it, and as layout might have mistaken it."""

from collections.abc import Container, Iterator
from itertools import accumulate

import numpy as np
from msgspec.structs import replace

from docparse.model.document import BlockType
from docparse.model.geometry import as_boxes, bounds
from docparse.ordering.pieces import FLOATS, Piece, sides_of
from hack.train.layout.typeset.dice import Dice
from hack.train.order.designs import sketch_page
from hack.train.order.pages import Page

_ADDED = -1
"""The story of what was typed onto a finished page."""
_MISTAKEN_FOR = (BlockType.PARAGRAPH,) * 4 + (BlockType.HEADING, BlockType.LIST_ITEM, BlockType.CAPTION, BlockType.CODE)


def imagined_page(dice: Dice) -> Page:
    sketch = sketch_page(dice)
    error, shift = dice.pick(0.01, 0.04, 0.1, 0.2), dice.pick(0.3, 0.3, 1.5, 3)
    regrouped = list(_regrouped(list(zip(sketch.pieces, sketch.stories, strict=True)), error, dice))
    pieces = [_mistaken(piece, error, shift, dice) for piece, _ in regrouped]
    rules, frames, busy = sketch.rules, sketch.frames, dice.pick(0, 0, 0, 0.1, 0.5)
    for left, top, right, bottom in (piece.box for piece in pieces if dice.chance(busy)):
        rules.append((dice.uniform(left, right), bottom, right + dice.uniform(0, 80), bottom))  # A blank or a link.
        frames += [(left - 2, top - 2, right + dice.uniform(2, 30), bottom + 2)] * dice.chance(0.3)
    if pieces and dice.chance(0.15):
        left, top, right, bottom = bounds(as_boxes([piece.box for piece in pieces]))
        frames.append((left - 5, top - 5, right + 5, bottom + 5))
    dividers = np.vstack([as_boxes(rules), sides_of(as_boxes(frames))])
    return _redrawn(Page(pieces, dividers), [story for _, story in regrouped], dice, sketch.tables)


def _regrouped(pieces: list[tuple[Piece, int]], error: float, dice: Dice) -> Iterator[tuple[Piece, int]]:
    """Layout misses a piece, takes several for a table, cuts one in two, or leaves a word out of one."""
    while pieces:
        piece, story = pieces.pop(0)
        left, top, right, bottom = piece.box
        slip = dice.pick("missed", "joined", "cut", "stray") if piece.size and dice.chance(error) else ""
        if slip == "joined":
            boxes, most = [piece.box], dice.randint(2, 6)
            while pieces and len(boxes) < most and top - 3 < pieces[0][0].box[1] < bottom + 6 * piece.size:
                boxes.append(pieces.pop(0)[0].box)
            box = bounds(as_boxes(boxes))
            yield replace(piece, type=dice.pick(piece.type, BlockType.TABLE), box=box), story
        elif slip == "cut" and bottom - top < 2 * piece.size:
            middle = left + (right - left) * dice.uniform(0.1, 0.9)
            yield replace(piece, box=(left, top, middle - 3, bottom), closing="a"), story
            yield replace(piece, box=(middle + 3, top, right, bottom), opening="a"), story
        elif slip != "missed":
            yield piece, story
            if slip:
                x, y = dice.uniform(left, right), dice.uniform(top - piece.size / 2, bottom - piece.size / 2)
                box = (x, y, min(x + piece.size * dice.uniform(1, 8), right + 5), y + piece.size)
                yield (
                    Piece(dice.choice(_MISTAKEN_FOR), box, None, piece.size, dice.choice("a1(A文"), "1"),
                    dice.pick(story, _ADDED),
                )


def disguised(page: Page, dice: Dice) -> Page:
    """A real page. Its frames are not known, so one starts at some of the places where the text jumps."""
    if dice.chance(0.45):
        return page
    jumps = (
        (before.type is BlockType.HEADING or after.box[1] < before.box[1] or after.type is BlockType.HEADING)
        and dice.chance(0.5)
        for before, after in zip(page.pieces[:1] + page.pieces, page.pieces, strict=False)
    )
    return _redrawn(page, list(accumulate(map(int, jumps))), dice)


def _mistaken(piece: Piece, error: float, shift: float, dice: Dice) -> Piece:
    x0, y0, x1, y1 = (side + dice.uniform(-shift, shift) for side in piece.box)
    piece = replace(piece, box=(x0, y0, max(x1, x0 + 2), max(y1, y0 + 2)))
    if piece.size and y1 - y0 > 2 * piece.size and not piece.slack and piece.closing not in "a-文":
        piece.slack = (x1 - x0) * dice.random()
    if piece.size and dice.chance(error):
        piece.type = dice.choice(_MISTAKEN_FOR)
    if piece.size and dice.chance(error):
        piece.opening, piece.closing = dice.choice("aA(文"), dice.choice("a.1)A")
    if piece.type is BlockType.FIGURE and dice.chance(0.3):  # Its labels.
        piece.size, piece.opening, piece.closing = dice.uniform(6, 10), dice.choice("A0文"), dice.choice("a0文")
    elif piece.type is BlockType.FIGURE and dice.chance(0.2):  # Its clear margin.
        grown = dice.uniform(3, 20)
        piece.box = (x0 - grown, y0 - grown / 2, x1 + grown, y1 + grown / 2)
    return piece


def _redrawn(page: Page, stories: list[int], dice: Dice, tables: Container[int] = ()) -> Page:
    way = dice.weighted(
        {
            "in order": 6,
            "by frames": 3.3,
            "by lines": 0.8,
            "at random": 0.4,
            "scanned": 1.8,
        }
    )
    astray, floats_astray = dice.pick(0, 0, 0, 0.1), dice.pick(0, 0, 1)
    moved, places = dice.pick(0.3, 1), {story: dice.uniform(-1, len(stories)) for story in stories}
    places = {story: place for story, place in places.items() if way == "by frames" and dice.chance(moved)}
    places[_ADDED] = len(stories) + 9
    pieces = []
    for number, (piece, story) in enumerate(zip(page.pieces, stories, strict=True)):
        place = places[story] + number * 1e-5 if story in places else number
        if way == "at random" or dice.chance(floats_astray if piece.type in FLOATS else astray):
            place = dice.uniform(-5, len(stories) + 5)
        left, top, right, bottom = piece.box
        drawn = (round(top / 4) + left / 1e4, round((bottom - piece.size) / 4) + right / 1e4)
        if way == "scanned":
            pieces.append(replace(piece, drawn=None, size=piece.size * dice.uniform(0.93, 1.07)))
        else:
            place = places.get(story, stories.index(story)) + drawn[0] / 1e3 if story in tables else place
            drawn = drawn if way == "by lines" else (place, place + 1e-9)
            pieces.append(replace(piece, drawn=drawn if piece.size else None))
    return Page(pieces, page.dividers[: len(page.dividers) * dice.chance(0.85)])
