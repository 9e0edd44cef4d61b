"""The one way that stages call a model."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

Tensors = Mapping[str, NDArray[Any]]


class Engine(Protocol):
    """Both methods raise DocumentError(MODEL_UNAVAILABLE) for a model that cannot be had."""

    def run(self, model: str, requests: Sequence[Tensors]) -> list[Tensors]:
        """Each request's outputs, in order. Pass all that is ready at once, so that a server can batch it."""

    def metadata(self, model: str) -> Mapping[str, str]:
        """The prepared graph's metadata, such as a dictionary or class names."""
