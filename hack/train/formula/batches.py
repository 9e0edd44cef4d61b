"""Samples damaged as a scanner would damage them, in batches of like size."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hack.train.formula.model import CELL, EM_HEIGHT, EM_WIDTH
from hack.train.formula.typeset import PIXELS_PER_EM, Sample
from hack.train.formula.vocabulary import END, TOKEN_IDS

_MARGIN = 2
_BATCH_PIXELS, _SORTED_TOGETHER = 200_000, 6000
_SCALES = np.array([EM_WIDTH, EM_HEIGHT]) / PIXELS_PER_EM
_NOISE = np.random.default_rng(0).standard_normal(1 << 20, np.float32)

Plan = list[tuple[Sample, NDArray[np.float64]]]
"""The samples of one batch, each with its scale in x and y."""


@dataclass(frozen=True, slots=True)
class Batch:
    images: Tensor
    tokens: Tensor
    places: Tensor
    spans: Tensor


def plan_batches(samples: list[Sample], random: np.random.Generator) -> list[Plan]:
    """One pass over the samples."""
    plans: list[Plan] = []
    for chosen in np.array_split(random.permutation(len(samples)), max(1, len(samples) // _SORTED_TOGETHER)):
        scales = _SCALES * np.exp(random.normal(0, 0.08, (len(chosen), 1)) + random.normal(0, 0.03, (len(chosen), 2)))
        sizes = np.array([samples[index].ink.shape[::-1] for index in chosen]) * scales + 2 * _MARGIN
        heights = np.ceil(sizes[:, 1] / CELL) * CELL
        bands = np.ceil(np.log(heights) / np.log(1.2))
        plans.append([])
        largest = np.zeros(2)
        for row in np.lexsort((sizes[:, 0] * (-1) ** bands, bands)):
            largest = np.maximum(largest, (sizes[row, 0], heights[row]))
            if plans[-1] and largest.prod() * (len(plans[-1]) + 1) > _BATCH_PIXELS:
                plans.append([])
                largest = np.array((sizes[row, 0], heights[row]))
            plans[-1].append((samples[chosen[row]], scales[row]))
    return [plans[index] for index in random.permutation(len(plans))]


def make_batch(plan: Plan, random: np.random.Generator) -> Batch:
    sizes = np.array([sample.ink.shape[::-1] * scale for sample, scale in plan]) + 2 * _MARGIN
    steps = np.array([2 * CELL, CELL])
    width, height = (np.ceil(sizes.max(axis=0) / steps) * steps).astype(int)
    length = max(len(sample.tokens) for sample, _ in plan) + 1
    images = np.zeros((len(plan), 1, height, width), np.float32)
    tokens = np.zeros((len(plan), length), np.int64)
    places = np.full((len(plan), length, 2), np.nan, np.float32)
    spans = np.zeros((len(plan), 2), np.float32)
    for row, (sample, scale) in enumerate(plan):
        shift = _MARGIN / 2 + random.random(2) * np.minimum((width, height) - sizes[row] + _MARGIN, CELL)
        warp = np.array([[scale[0], random.normal(0, 0.015), shift[0]], [random.normal(0, 0.003), scale[1], shift[1]]])
        images[row, 0] = _damage(sample.ink, warp, (width, height), random)
        tokens[row, : len(sample.tokens) + 1] = [*sample.tokens, TOKEN_IDS[END]]
        places[row, : len(sample.tokens)] = sample.places @ warp[:, :2].T + shift
        spans[row] = np.array(sample.span) * scale[0] + shift[0]
    return Batch(*map(torch.from_numpy, (images, tokens, places, spans)))


def _damage(
    ink: NDArray[np.uint8], warp: NDArray[np.float64], size: tuple[int, int], random: np.random.Generator
) -> NDArray[np.float32]:
    image = cv2.GaussianBlur(ink.astype(np.float32) / 255, (5, 5), random.triangular(0.3, 0.6, 1.1))
    start = random.integers(len(_NOISE) - image.size)
    image += _NOISE[start : start + image.size].reshape(image.shape) * random.uniform(0, 0.05)
    if random.random() < 0.12:  # a black-and-white scanner
        image = (image > random.uniform(0.22, 0.42)).astype(np.float32)
    floor = random.uniform(0.04, 0.14)
    image = (cv2.warpAffine(image, warp, size) - floor) * random.uniform(1.0, 1.6)
    return image.clip(0, 1)
