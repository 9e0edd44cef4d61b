"""Where the lines of text are. The detector marks each line's core, a band about half as high as the line."""

import math
from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from msgspec import Struct

from docparse.api.stages import Stage
from docparse.geometry import Affine, Floats, as_boxes
from docparse.inference.engine import Engine
from docparse.ocr.models import DETECTOR, TILE_SIDES
from docparse.ocr.sheet import Grey, resize
from docparse.timing import timed

CORE_HEIGHT = 0.48
"""In ems, roughly."""
_TILE, _OVERLAP, _MARGIN = TILE_SIDES[-1], 96, 8
_NEARLY = 0.88
"""Letter paper just misses the narrower tile, which costs a quarter less."""
_ON_CORE, _LEAST_MEAN = 64, 110
_FEWEST_PIXELS = 6
_LEAST_LENGTH_FOR_ANGLE = 3.0
_LEAST_LENGTH_FOR_SLIGHT_ANGLE = 12.0
_SLIGHT_ANGLE = math.radians(12)


class Core(Struct, frozen=True):
    """In the sheet's pixels. `angle` is in radians, clockwise, between -45° and 135°."""

    x: float
    y: float
    length: float
    thickness: float
    angle: float

    @property
    def is_tall(self) -> bool:
        return self.angle > math.pi / 4

    @property
    def has_angle(self) -> bool:
        """Whether it is long enough to show a skew."""
        return self.length >= _LEAST_LENGTH_FOR_SLIGHT_ANGLE * self.thickness

    def moved(self, matrix: Affine) -> "Core":
        """After a shift and a slight turn."""
        x, y, _ = (matrix @ [self.x, self.y, 1]).tolist()
        angle = self.angle + (math.atan2(matrix[1, 0], matrix[0, 0]) if self.has_angle else 0)
        return Core(x, y, self.length, self.thickness, angle)


def core_boxes(cores: Sequence[Core]) -> Floats:
    """As if each were exactly level or plumb."""
    halves = ((c, (c.thickness / 2, c.length / 2) if c.is_tall else (c.length / 2, c.thickness / 2)) for c in cores)
    return as_boxes([(c.x - across, c.y - down, c.x + across, c.y + down) for c, (across, down) in halves])


def typical_thickness(cores: Sequence[Core], quantile: float = 0.5) -> float:
    """Over the text, not over its lines."""
    weights = [core.length / core.thickness for core in cores]
    return float(np.quantile([core.thickness for core in cores], quantile, weights=weights, method="inverted_cdf"))


def one_tile_scale(grey: Grey) -> float:
    """The scale at which the detector sees these pixels in a single call. It never enlarges."""
    square = min(1.0, (_TILE - 2 * _MARGIN) / max(grey.shape))
    narrow = (TILE_SIDES[-2] - 2 * _MARGIN) / min(grey.shape)
    return narrow if _NEARLY * square < narrow < square else square


def detect(engine: Engine, grey: Grey, scale: float) -> list[Core]:
    with timed(Stage.OCR_DETECTION):
        height, width = (max(1, round(side * scale)) for side in grey.shape)
        small = resize(grey, width, height)
        text = _run_tiles(engine, np.pad(small, _MARGIN, constant_values=int(np.median(small[::4, ::4]))))
        return _find_cores(text, grey.shape[1] / width, grey.shape[0] / height)


def _run_tiles(engine: Engine, grey: Grey) -> Grey:
    """The tiles' maps are joined before lines are traced, so no line is cut at a seam."""
    sides = [next(side for side in TILE_SIDES if side >= min(extent, _TILE)) for extent in grey.shape]
    starts = [range(0, max(extent - _OVERLAP, 1), _TILE - _OVERLAP) for extent in grey.shape]
    padding = [(0, at[-1] + side - extent) for at, side, extent in zip(starts, sides, grey.shape, strict=True)]
    padded = np.pad(grey, padding, constant_values=grey[0, 0])
    corners = list(product(*starts))
    tiles = [{"image": padded[None, None, y : y + sides[0], x : x + sides[1]].copy()} for y, x in corners]
    for (y, x), result in zip(corners, engine.run(DETECTOR.name, tiles), strict=True):
        top, left = (_OVERLAP // 2 if start else 0 for start in (y, x))
        padded[y + top : y + sides[0], x + left : x + sides[1]] = result["text"][0, 0, top:, left:]
    return padded[: grey.shape[0], : grey.shape[1]]


def _find_cores(text: Grey, x_step: float, y_step: float) -> list[Core]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats((text > _ON_CORE).astype(np.uint8), connectivity=4)
    cores = []
    for label, (left, top, width, height, area) in enumerate(stats.tolist()):
        near = np.s_[top : top + height, left : left + width]
        if label == 0 or area < _FEWEST_PIXELS or text[near][own := labels[near] == label].mean() < _LEAST_MEAN:
            continue
        ys, xs = np.nonzero(own)
        x, y = (xs + left + 0.5 - _MARGIN) * x_step, (ys + top + 0.5 - _MARGIN) * y_step
        cores.append(_fit(x, y, x_step))
    return cores


def _fit(x: Affine, y: Affine, step: float) -> Core:
    centre_x, centre_y = float(x.mean()), float(y.mean())
    x, y = x - centre_x, y - centre_y
    angle = (math.atan2(2 * (x @ y), x @ x - y @ y) / 2 + math.pi / 4) % math.pi - math.pi / 4
    length = float(np.ptp(x * math.cos(angle) + y * math.sin(angle))) + step
    slenderness = length**2 / (len(x) * step**2)
    square = math.pi / 2 if angle > math.pi / 4 else 0.0
    if slenderness < _LEAST_LENGTH_FOR_ANGLE:
        angle = 0.0
    elif slenderness < _LEAST_LENGTH_FOR_SLIGHT_ANGLE and abs(angle - square) < _SLIGHT_ANGLE:
        angle = square
    along = x * math.cos(angle) + y * math.sin(angle)
    length, middle = float(np.ptp(along)) + step, float(along.max() + along.min()) / 2
    centre_x, centre_y = centre_x + middle * math.cos(angle), centre_y + middle * math.sin(angle)
    return Core(centre_x, centre_y, length, len(x) * step**2 / length, angle)
