"""Part of a page as pixels, and how those pixels lie on the page."""

import math
from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from docparse.model.document import Box
from docparse.model.geometry import Affine, Floats, Indexes, Mask, as_boxes, transform_boxes
from docparse.model.page import Canvas, Pixels
from docparse.recover.clean.dewarp import Warp

Grey = NDArray[np.uint8]


def as_grey(pixels: ArrayLike) -> Grey:
    """Gives OpenCV's results their type."""
    return np.asarray(pixels, np.uint8)


def levels(pixels: Grey, quantiles: Sequence[float]) -> list[int]:
    """Quantiles of grey pixels, from their histogram."""
    counts = np.asarray(cv2.calcHist([pixels], [0], None, [256], [0, 256])).cumsum(dtype=np.float64)
    return [int(level) for level in counts.searchsorted([share * counts[-1] for share in quantiles])]


def middle_level(pixels: Grey) -> int:
    return levels(pixels, [0.5])[0]


def spans(mask: Mask) -> Indexes:
    """(n, 2): where each run of true values starts and stops."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges: Indexes = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges.reshape(-1, 2)


def ink_of(near: Grey) -> Mask:
    """The rarer of its two tones."""
    ink = cv2.threshold(near, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1] > 0
    return np.asarray(~ink if ink.mean() > 0.5 else ink)


def blob_boxes(mask: Grey) -> Floats:
    """The bounds of each patch of the mask, and of each hole in one."""
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return as_boxes([(x, y, x + width, y + height) for x, y, width, height in map(cv2.boundingRect, outlines)])


def run_boxes(mask: Grey, shape: tuple[int, int]) -> Floats:
    """The bounds of the patches that a rectangle of this shape fits in. Most pages have few, or none."""
    kernel = np.ones(shape, np.uint8)
    middles = cv2.erode(mask, kernel)
    x, y, width, height = cv2.boundingRect(middles)
    if not width:
        return as_boxes([])
    left, top = max(x - shape[1], 0), max(y - shape[0], 0)
    near = middles[top : y + height + shape[0], left : x + width + shape[1]]
    return blob_boxes(as_grey(cv2.dilate(near, kernel))) + np.array([left, top] * 2, np.float32)


def similarity(x: float = 0.0, y: float = 0.0, angle: float = 0.0, scale: float = 1.0) -> Affine:
    """Scale, turn clockwise by `angle` radians, then shift."""
    cos, sin = (round(math.cos(angle), 12) * scale, round(math.sin(angle), 12) * scale) if angle else (scale, 0.0)
    return np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])


def inverse(matrix: Affine) -> Affine:
    return np.asarray(np.linalg.inv(matrix), np.float64)


def resample(pixels: Grey, to_source: Affine, width: int, height: int, paper: int) -> Grey:
    """The pixels in another frame. Coordinates name pixels' corners here, and their centres in OpenCV."""
    centred = (similarity(-0.5, -0.5) @ to_source @ similarity(0.5, 0.5))[:2]
    exact = np.abs(centred - np.rint(centred)).max() < 1e-6
    # Grey pixels are for OCR, which needs sharp strokes. In colour, a cubic costs more than it gives.
    flags = (
        cv2.INTER_NEAREST if exact else cv2.INTER_CUBIC if pixels.ndim == 2 else cv2.INTER_LINEAR
    ) | cv2.WARP_INVERSE_MAP
    return as_grey(cv2.warpAffine(pixels, centred, (width, height), flags=flags, borderValue=(paper,) * 3))


def resize(pixels: Grey, width: int, height: int) -> Grey:
    """A cubic's ringing reads as strokes when tiny print is enlarged."""
    zoom = height / pixels.shape[0]
    method = cv2.INTER_AREA if zoom < 0.75 else cv2.INTER_CUBIC if zoom < 2.7 else cv2.INTER_LINEAR
    return as_grey(cv2.resize(pixels, (width, height), interpolation=method))


def shrunk(grey: Grey, step: int) -> Grey:
    """The mean of each square of so many pixels."""
    height, width = (max(side // step, 1) for side in grey.shape)
    return as_grey(cv2.resize(grey[: height * step, : width * step], (width, height), interpolation=cv2.INTER_AREA))


class Stamp(Struct, frozen=True):
    """A red seal, in the pixels of `PageImage.colour`."""

    box: Box
    ink: Grey
    """Its own ink, dark on white, within `box`."""
    outline: NDArray[np.int32]
    """Convex, in the pixels of `ink`."""


class PageImage(Struct, frozen=True):
    grey: Grey
    to_page: Affine
    colour: Pixels
    """As first drawn: it is never turned."""
    to_colour: Affine
    edges: Affine = field(default_factory=lambda: np.empty((0, 2, 2)))
    """The ends of the paper's sides on the page, where a photograph shows them."""
    warp: Warp | None = None
    """What was taken out of `grey`, in its pixels. The page and `colour` still have it."""
    stamps: tuple[Stamp, ...] = ()

    @classmethod
    def draw(cls, canvas: Canvas, area: Box, dpi: float) -> Self:
        colour = canvas.render(area, dpi)
        grey = as_grey(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY))
        return cls(grey, similarity(area[0], area[1], scale=72 / dpi), colour, np.eye(3))

    @property
    def paper(self) -> int:
        return middle_level(self.grey[::8, ::8])

    def deskewed(self, angle: float) -> Self:
        """Turned so that lines which ran at this angle run right, and enlarged to keep the corners."""
        height, width = self.grey.shape
        left, top, right, bottom = transform_boxes(as_boxes([0, 0, width, height]), similarity(angle=-angle))[
            0
        ].tolist()
        to_old = similarity(angle=angle) @ similarity(left, top)
        grey = resample(self.grey, to_old, round(right - left), round(bottom - top), self.paper)
        return replace(self, grey=grey, to_page=self.to_page @ to_old, to_colour=self.to_colour @ to_old)


class TurnedCanvas(Struct, frozen=True):
    """A canvas in the coordinates of a page that has been turned, deskewed or scaled."""

    source: Canvas
    to_source: Affine

    def render(self, box: Box, dpi: float) -> Pixels:
        width, height = (max(1, round(side * dpi / 72)) for side in (box[2] - box[0], box[3] - box[1]))
        source_dpi = dpi / math.sqrt(np.linalg.det(self.to_source))
        left, top, right, bottom = transform_boxes(as_boxes(box), self.to_source)[0].tolist()
        pixels = self.source.render((left, top, right, bottom), source_dpi)
        from_pixels = similarity(left, top, scale=72 / source_dpi)
        to_pixels = inverse(from_pixels) @ self.to_source @ similarity(box[0], box[1], scale=72 / dpi)
        return resample(pixels, to_pixels, width, height, 255)
