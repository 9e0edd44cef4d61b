"""Splitting and joining named tensors along their batch axis. Copied into Triton with `runner.py`."""

from collections.abc import Sequence

import numpy as np

from .engine import Tensors


def count_rows(tensors: Tensors) -> int:
    return len(next(iter(tensors.values())))


def take_rows(tensors: Tensors, start: int, stop: int) -> Tensors:
    return {name: array[start:stop] for name, array in tensors.items()}


def split_rows(tensors: Tensors, most: int) -> list[Tensors]:
    return [take_rows(tensors, start, start + most) for start in range(0, count_rows(tensors) or 1, most)]


def concatenate(parts: Sequence[Tensors]) -> Tensors:
    return parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
