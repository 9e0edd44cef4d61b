"""What printing and scanning do to a clean image."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hack.train.formula.typeset import PIXELS_PER_EM

Pixels = NDArray[np.float32]
"""Ink is 1, and paper 0."""

_COARSEST_BILEVEL = 19
"""In pixels to the em. Below it, nobody could read a black-and-white scan's scripts."""
_NOISE = np.random.default_rng(0).standard_normal(1 << 21, np.float32)


def scan(ink: NDArray[np.uint8], pixels_per_em: float, random: np.random.Generator) -> Pixels:
    image = _print(ink.astype(np.float32) * np.float32(1 / 255), random)
    size = [max(1, round(side * pixels_per_em / PIXELS_PER_EM)) for side in ink.shape[::-1]]
    optics = max(random.triangular(0.05, 0.35, 0.8) * PIXELS_PER_EM / max(pixels_per_em, 22), 0.3)
    image = cv2.resize(cv2.GaussianBlur(image, (7, 7), optics), size, interpolation=cv2.INTER_AREA)
    image += _noise(image.shape, random) * np.float32(random.uniform(0, 0.05))
    if pixels_per_em > _COARSEST_BILEVEL and random.random() < 0.2:
        return (image > random.uniform(0.28, 0.55) * min(image.max(), 1)).astype(np.float32)
    if random.random() < 0.25:
        grey = (235 - 215 * image).clip(0, 255).astype(np.uint8)
        _, jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 80))])
        image = (235 - cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE).astype(np.float32)) / 215
    return image


def _print(image: Pixels, random: np.random.Generator) -> Pixels:
    manner = random.random()
    if manner < 0.18:  # Ink that spreads.
        image = (cv2.GaussianBlur(image, (5, 5), random.uniform(0.6, 1.0)) * random.uniform(1.4, 2.6)).clip(0, 1)
    elif manner < 0.28:  # Worn type, or a faint copy.
        coarse = _noise([side // 3 + 2 for side in image.shape], random)
        wear = cv2.resize(coarse, image.shape[::-1]) * random.uniform(0.15, 0.4) + random.uniform(0.8, 1.1)
        image = image ** random.uniform(1, 1.8) * wear.clip(0, 1)
    while random.random() < 0.03:  # Dust.
        x, y = (int(random.integers(side)) for side in image.shape[::-1])
        image[y : y + 2, x : x + int(random.integers(1, 4))] = 1
    return image


def _noise(shape: tuple[int, ...] | list[int], random: np.random.Generator) -> Pixels:
    count = shape[0] * shape[1]
    start = random.integers(len(_NOISE) - count)
    return _NOISE[start : start + count].reshape(shape)
