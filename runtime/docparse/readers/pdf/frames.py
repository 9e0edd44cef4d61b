"""The coordinates in which a page's text is upright and of a usual size."""

import math

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Affine, transform_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import median_of

_SIDEWAYS_SHARE = 0.6
_BODY_SIZE, _SMALLEST_BODY, _LARGEST_BODY, _LARGEST_SHEET = 11.0, 3.0, 30.0, 2400.0
_SMALLEST_PRINT = 1.05


def turned_frame(turn: int, width: float, height: float) -> tuple[Affine, float, float]:
    """The map that makes text with this turn run right and keeps the page at the origin, and the page's new size."""
    rows = ([1, 0, 0, 0, 1, 0], [0, 1, 0, -1, 0, width], [-1, 0, width, 0, -1, height], [0, -1, height, 1, 0, 0])
    matrix = np.array([*rows[turn % 4], 0, 0, 1], float).reshape(3, 3)
    return (matrix, height, width) if turn % 2 else (matrix, width, height)


def normal_frame(glyphs: Glyphs, width: float, height: float) -> tuple[Affine, float, float]:
    """Turns a sideways page upright, and brings a poster or a miniature to the scale that the stages expect."""
    seen = ~glyphs.has(Flag.CLIPPED | Flag.SLANTED)
    if not seen.any():
        return np.eye(3), width, height
    turns = np.bincount(glyphs.turn[seen])
    turn = int(turns.argmax()) if turns.max() > _SIDEWAYS_SHARE * turns.sum() else 0
    body = median_of(glyphs.size[seen])
    oversized = body > _LARGEST_BODY and max(width, height) > _LARGEST_SHEET
    miniature = body < _SMALLEST_BODY and max(width, height) * _BODY_SIZE / body < _LARGEST_SHEET
    scale = _BODY_SIZE / body if oversized or miniature else 1.0
    rotation, width, height = turned_frame(turn, width, height)
    return np.diag([scale, scale, 1]) @ rotation, width * scale, height * scale


def into_frame(glyphs: Glyphs, matrix: Affine) -> Glyphs:
    """Into the normal frame, where print that is too small for any eye can be told."""
    if matrix[0, 0] != 1:
        turn = round(math.atan2(matrix[1, 0], matrix[0, 0]) / (math.pi / 2)) % 4
        glyphs = replace(
            glyphs,
            box=transform_boxes(glyphs.box, matrix),
            ink=transform_boxes(glyphs.ink, matrix),
            size=glyphs.size * np.float32(math.hypot(matrix[0, 0], matrix[1, 0])),
            turn=(glyphs.turn + turn) % 4,
        )
    if (tiny := glyphs.size < 1.2 * _SMALLEST_PRINT).any():
        tiny &= (glyphs.ink[:, 2:] - glyphs.ink[:, :2]).max(axis=1) < _SMALLEST_PRINT
        return glyphs.flagged(tiny, Flag.INVISIBLE)
    return glyphs
