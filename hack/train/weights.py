"""Model files that are smaller, and quicker to load."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator


def halve(graph: onnx.GraphProto) -> None:
    """Store the weight matrices in 16 bits. They are widened again when the graph is loaded."""
    nodes = list(graph.node)
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            name, stored = weights.name, f"{weights.name}.half"
            weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights).astype("float16"), stored))
            nodes.insert(0, helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))
    del graph.node[:]
    graph.node.extend(nodes)


def fold_constants(graph: onnx.GraphProto) -> None:
    """Work out the exporter's sums on constants, which every process would repeat. For a graph with no loops."""
    values: dict[str, np.ndarray] = {}
    nodes, constants = [], {}
    for node in graph.node:
        if all(name in values for name in node.input):
            results = ReferenceEvaluator(node).run(None, {name: values[name] for name in node.input})
            values.update(zip(node.output, results, strict=True))
            continue
        for place, name in enumerate(node.input):
            if (value := values.get(name)) is not None:
                key = value.dtype, value.shape, value.tobytes()
                node.input[place] = constants.setdefault(key, numpy_helper.from_array(value, name)).name
        nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)
    graph.initializer.extend(constants.values())


def state_shapes(graph: onnx.GraphProto, shapes: Sequence[Sequence[int | str]]) -> None:
    """Those of the outputs. The exporter loses track of them in a reshape, and a server's contract needs them."""
    for output, shape in zip(graph.output, shapes, strict=True):
        output.CopyFrom(helper.make_tensor_value_info(output.name, output.type.tensor_type.elem_type, shape))


def named_weights(path: Path, names: Iterable[str]) -> list[tuple[str, np.ndarray]]:
    """Those of an exported model, halved or not."""
    stored = {each.name.removesuffix(".half"): each for each in onnx.load(path).graph.initializer}
    return [(name, numpy_helper.to_array(stored[name])) for name in names]
