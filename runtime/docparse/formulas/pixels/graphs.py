"""The cached decoder, wrapped in a greedy loop so that a formula costs a server one call and not one per token."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

MOST_TOKENS = 256
_KEPT = ("tokens", "odds", "places")


def prepare_decoder(decoder: onnx.ModelProto, tokenizer: Path | None) -> onnx.ModelProto:
    """The result takes the encoder's outputs, and gives each row's `tokens`, `log_probabilities` and `token_places`."""
    vocabulary = _read_vocabulary(tokenizer)
    step = decoder.graph
    inputs, outputs = ({value.name: value for value in values} for values in (step.input, step.output))
    if "token" not in inputs or not {"scores", "place"} <= set(outputs):
        raise ValueError("a formula decoder takes `token` and gives `scores` and `place`")
    cached = [name for name in inputs if f"next_{name}" in outputs]
    constants = {"start": [[vocabulary.index("<s>")]], "end": vocabulary.index("</s>"), "most": MOST_TOKENS, "one": [1]}
    initializers = [numpy_helper.from_array(np.array(v, np.int64), f"loop.{name}") for name, v in constants.items()]
    initializers.append(numpy_helper.from_array(np.array(True), "loop.true"))
    given = [value for name, value in inputs.items() if name != "token"]
    node = helper.make_node
    graph = helper.make_graph(
        [
            node("Shape", [given[0].name], ["loop.rows"], end=1),
            node("Concat", ["loop.rows", "loop.one"], ["loop.shape"], axis=0),
            node("Expand", ["loop.start", "loop.shape"], ["loop.first"]),
            node("Equal", ["loop.first", "loop.end"], ["loop.none_ended"]),
            node(
                "Loop",
                ["loop.most", "loop.true", "loop.first", "loop.none_ended", *cached],
                [*(f"loop.last_{name}" for name in ("token", "ended", *cached)), *(f"loop.{name}" for name in _KEPT)],
                body=_loop_body(step, cached),
            ),
            *(node("Transpose", [f"loop.{name}"], [f"loop.{name}_by_row"], perm=[1, 0, 2]) for name in _KEPT),
            node("Flatten", ["loop.tokens_by_row"], ["tokens"]),
            node("Flatten", ["loop.odds_by_row"], ["log_probabilities"]),
            node("Identity", ["loop.places_by_row"], ["token_places"]),
        ],
        "greedy",
        given,
        [
            helper.make_tensor_value_info("tokens", TensorProto.INT64, ["batch", "length"]),
            helper.make_tensor_value_info("log_probabilities", TensorProto.FLOAT, ["batch", "length"]),
            helper.make_tensor_value_info("token_places", TensorProto.FLOAT, ["batch", "length", 2]),
        ],
        initializers,
    )
    model = helper.make_model(graph, opset_imports=decoder.opset_import, ir_version=decoder.ir_version)
    helper.set_model_props(model, {"vocabulary": json.dumps(vocabulary)})
    return model


def _read_vocabulary(tokenizer: Path | None) -> list[str]:
    if tokenizer is None:
        raise ValueError("its .tokenizer.json file is not beside it")
    try:
        ids = json.loads(tokenizer.read_bytes())["model"]["vocab"]
        vocabulary = sorted(ids, key=ids.get)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{tokenizer.name} has no vocabulary under model.vocab") from error
    if not {"<s>", "</s>"} <= set(vocabulary) or sorted(ids.values()) != list(range(len(ids))):
        raise ValueError(f"{tokenizer.name} must number its tokens from 0, and have <s> and </s>")
    return vocabulary


def _loop_body(step: onnx.GraphProto, cached: list[str]) -> onnx.GraphProto:
    """It reads what does not change from step to step straight from the outer graph."""
    for operation in step.node:
        operation.input[:] = [f"loop.{name}" if name in cached else name for name in operation.input]
    types = {value.name: value.type.tensor_type.elem_type for value in step.input}
    node = helper.make_node

    def values(*named: tuple[str, int]) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, kind, None) for name, kind in named]

    integer, boolean = TensorProto.INT64, TensorProto.BOOL
    return helper.make_graph(
        [
            *step.node,
            node("ArgMax", ["scores"], ["loop.best"], axis=1),
            node("GatherElements", ["scores", "loop.best"], ["loop.best_score"], axis=1),
            node("Identity", ["loop.best"], ["loop.said"]),
            node("Equal", ["loop.best", "loop.end"], ["loop.ends"]),
            node("Or", ["loop.ended", "loop.ends"], ["loop.next_ended"]),
            node("Cast", ["loop.next_ended"], ["loop.ended_rows"], to=integer),
            node("ReduceMin", ["loop.ended_rows"], ["loop.least_ended"], keepdims=0),
            node("Cast", ["loop.least_ended"], ["loop.done"], to=boolean),
            node("Not", ["loop.done"], ["loop.go_on"]),
        ],
        "step",
        [
            helper.make_tensor_value_info("loop.count", integer, []),
            helper.make_tensor_value_info("loop.going", boolean, []),
            *values(("token", integer), ("loop.ended", boolean), *((f"loop.{name}", types[name]) for name in cached)),
        ],
        values(
            ("loop.go_on", boolean),
            ("loop.best", integer),
            ("loop.next_ended", boolean),
            *((f"next_{name}", types[name]) for name in cached),
            ("loop.said", integer),
            ("loop.best_score", TensorProto.FLOAT),
            ("place", TensorProto.FLOAT),
        ),
        step.initializer,
    )
