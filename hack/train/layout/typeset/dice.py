"""Random choices, said briefly."""

from collections.abc import Mapping
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def between(self, low: float, high: float) -> float:
        return round(self.uniform(low, high), 2)

    def few(self, low: int, high: int) -> int:
        """A count that is more often near `low`."""
        return min(self.randint(low, high), self.randint(low, high))
