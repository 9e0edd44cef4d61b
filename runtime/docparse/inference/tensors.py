"""Element types and sample requests."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from docparse.inference.definition import ModelDefinition
from docparse.inference.engine import Tensors

_NUMPY_NAMES = {"float": "float32", "double": "float64"}


def input_types(session: Any) -> dict[str, np.dtype[Any]]:
    return {tensor.name: element_type(tensor) for tensor in session.get_inputs()}


def element_type(tensor: Any) -> np.dtype[Any]:
    """Of an onnxruntime session's input or output."""
    name: str = tensor.type.removeprefix("tensor(").removesuffix(")")
    return np.dtype(_NUMPY_NAMES.get(name, name))


def blank_request(model: ModelDefinition, types: Mapping[str, np.dtype[Any]]) -> Tensors:
    """Zeros in the shape of the first bucket."""
    batch = (1,) if model.max_batch else ()
    return {name: np.zeros(batch + shape, types[name]) for name, shape in model.buckets[0].items()}
