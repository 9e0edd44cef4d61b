"""A network over all pairs of pieces. It uses only operators that NumPy and PyTorch share, so training runs it too."""

from collections.abc import Mapping
from typing import Any

Array = Any
LAYERS, WITNESSES = 4, 8


def odds(weights: Mapping[str, Array], pieces: Array, pairs: Array, is_pair: Array) -> tuple[Array, Array]:
    """Log odds that the second of each pair is read later than the first, and that it is read next.

    `pieces` is (pages, n, features), `pairs` is (pages, n, n, features), and `is_pair` is (pages, n, n, 1).
    """

    def dense(name: str, values: Array) -> Array:
        return values @ weights[name]

    def of_ends(name: str) -> Array:
        first = dense(f"{name}.first", pieces) + weights[f"{name}.bias"]
        return first[:, :, None] + dense(f"{name}.second", pieces)[:, None]

    pieces = _relu(dense("pieces", pieces) + weights["pieces.bias"])
    pairs = _relu(dense("pairs", pairs) + of_ends("pairs"))
    for layer in range(LAYERS):
        found = _relu(dense(f"{layer}.tests", pairs) + weights[f"{layer}.tests.bias"]) * is_pair
        # A third piece may bear on a pair, as a title that lies between two columns and spans both.
        to_third, from_third = (found[..., n : n + WITNESSES].swapaxes(1, 3) for n in (0, WITNESSES))
        by_third = _any((from_third @ to_third).swapaxes(1, 3))
        pieces = pieces + _relu(dense(f"{layer}.around", _any(found.sum(2))) + dense(f"{layer}.own", pieces))
        change = dense(f"{layer}.pairs", pairs) + dense(f"{layer}.third", by_third) + of_ends(f"{layer}.ends")
        pairs = pairs + dense(f"{layer}.change", _relu(change))
    scores = dense("scores", pairs)
    return scores[..., 0] - scores[..., 0].swapaxes(1, 2), scores[..., 1]


def _relu(values: Array) -> Array:
    return values.clip(0)


def _any(count: Array) -> Array:
    """Near 1 for any large count, so that a page of hundreds of pieces looks like one of tens."""
    return count / (1 + count)
