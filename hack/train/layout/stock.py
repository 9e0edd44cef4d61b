"""All the examples on the device, where batches are cut from them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hack.train.layout.examples import UNKNOWN_LINK, Example
from hack.train.optimise import DEVICE

_PAGES_AT_ONCE = 2000


class Nodes(NamedTuple):
    """The fields of `Example`."""

    features: Tensor
    neighbours: Tensor
    labels: Tensor
    links: Tensor

    def at(self, rows: Tensor) -> "Nodes":
        return Nodes(*(field[rows] for field in self))


class Stock:
    def __init__(self, examples: list[Example]) -> None:
        self.lengths = np.array([len(example.labels) for example in examples])
        self._starts = 1 + np.cumsum(self.lengths) - self.lengths
        self.nodes = Nodes(*(_column(examples, name, UNKNOWN_LINK * (name == "links")) for name in Nodes._fields))
        """Row 0 is padding."""

    def batches(self, size: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Of about `size` nodes. Pages of about one length go together, which keeps padding small."""
        pages = np.argsort(self.lengths * rng.uniform(1, 1.25, len(self.lengths)))
        batches = np.split(pages, np.flatnonzero(np.diff(np.cumsum(self.lengths[pages]) // size)) + 1)
        return [batches[index] for index in rng.permutation(len(batches))]

    def rows(self, batches: list[np.ndarray]) -> Iterator[Tensor]:
        """For each batch, (pages, nodes) into `nodes`."""
        for pages in batches:
            # Few distinct shapes let the matrix library reuse its kernels.
            steps = np.arange(-(-self.lengths[pages].max() // 8) * 8)
            yield torch.from_numpy((self._starts[pages, None] + steps) * (steps < self.lengths[pages, None])).to(DEVICE)


def _column(examples: list[Example], name: str, padding: int) -> Tensor:
    arrays = [getattr(example, name) for example in examples]
    arrays.insert(0, np.full_like(arrays[0], padding, shape=(1, *arrays[0].shape[1:])))
    parts = (np.concatenate(arrays[start : start + _PAGES_AT_ONCE]) for start in range(0, len(arrays), _PAGES_AT_ONCE))
    return torch.cat(
        [torch.from_numpy(part.astype(np.int16) if name == "labels" else part).to(DEVICE) for part in parts]
    )
