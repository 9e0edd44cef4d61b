"""Reading order, from a small model of which piece of a page comes before which."""

from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats, as_boxes, turn_boxes
from docparse.model.page import PageContent, Region
from docparse.model.scripts import is_right_to_left
from docparse.ordering.decoding import doubts, likeliest_order
from docparse.ordering.features import describe, grazed
from docparse.ordering.network import odds
from docparse.ordering.pieces import FLOATS, Piece, dividers_of, piece_of

WEIGHTS = Path(__file__).with_name("order.npz")
_MOST_PIECES, _UNCOMPARED_DOUBT, _SUREST = 300, 0.5, 50.0


def ordered_regions(regions: list[Region], content: PageContent, turn: int = 0) -> list[Region]:
    """`turn` is that of their text, in quarters."""
    if len(regions) < 2:
        return regions
    boxes = turn_boxes(as_boxes([region.box for region in regions]), turn)
    if (downwards := _downwards(boxes)) is not None:
        return [regions[number] for number in downwards]
    dividers = turn_boxes(dividers_of(content), turn)
    if 2 * np.count_nonzero(is_right_to_left(content.glyphs.code)) > len(content.glyphs):
        boxes, dividers = _mirrored(boxes), _mirrored(dividers)
    pieces = [piece_of(each, tuple(box), content.glyphs) for each, box in zip(regions, boxes.tolist(), strict=True)]
    return [replace(regions[number], order_doubt=doubt) for number, doubt in _modelled(pieces, dividers)]


def reading_order(pieces: list[Piece], dividers: Floats) -> list[int]:
    """Of pieces that are read from left to right."""
    downwards = _downwards(as_boxes([piece.box for piece in pieces]))
    return [number for number, _ in _modelled(pieces, dividers)] if downwards is None else downwards


def _downwards(boxes: Floats) -> list[int] | None:
    """The order from the top, if no box is beside another."""
    _, top, _, bottom = grazed(boxes).T
    order = np.argsort(top)
    return list(order.tolist()) if (top[order[1:]] > bottom[order[:-1]]).all() else None


def _mirrored(boxes: Floats) -> Floats:
    return boxes[:, [2, 1, 0, 3]] * np.array([-1, 1, -1, 1], np.float32)


def _modelled(pieces: list[Piece], dividers: Floats) -> list[tuple[int, float]]:
    """Each piece's number and the doubt of its place. Too many to compare are left in the order of the file."""
    if len(pieces) > _MOST_PIECES:
        return [(number, _UNCOMPARED_DOUBT) for number in _as_drawn(pieces)]
    own, pairs = describe(pieces, dividers)
    is_pair = 1 - np.eye(len(pieces), dtype=np.float32)
    inputs = np.nan_to_num(own[None]), np.nan_to_num(pairs[None]), is_pair[None, :, :, None]
    (later,), (following,) = np.nan_to_num(odds(_weights(), *inputs)).clip(-_SUREST, _SUREST)
    order = likeliest_order(later, following)
    is_text = np.array([pieces[number].type not in FLOATS for number in order])
    return list(zip(order, doubts(later[np.ix_(order, order)], is_text).tolist(), strict=True))


def _as_drawn(pieces: list[Piece]) -> list[int]:
    """A piece with no place in the file stays after the one that was found before it."""
    places = np.array([piece.drawn[0] if piece.drawn else -1 for piece in pieces])
    known = np.maximum.accumulate(np.where(places < 0, 0, np.arange(len(places))))
    return list(np.argsort(places[known], kind="stable").tolist())


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as file:
        return {name: file[name].astype(np.float32) for name in file}
