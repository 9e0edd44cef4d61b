"""Tiny ONNX models, for testing engines apart from the stages."""

import numpy as np
import onnx
import onnx.parser
from msgspec.structs import replace

from docparse.api.inference import EngineSettings
from docparse.inference.definition import ModelDefinition
from docparse.inference.store import ModelStore

SCALE = ModelDefinition("scale", "ocr", "scale.onnx", max_batch=4, buckets=({"x": (2,)}, {"x": (8,)}), fp16=True)
"""Multiplies each row by a factor."""
PICK = ModelDefinition("pick", "layout", "pick.onnx", buckets=({"values": (3,), "at": (2,)},))
"""Has no batch axis, and fails on an index that is out of range."""
LOOK_UP = ModelDefinition("look_up", "formula", "look_up.onnx", max_batch=8)
"""Has a batch axis, and fails on an index above 2."""
PREPARED = replace(SCALE, companion=".yml", prepare=f"{__name__}:add_note", prepare_int8=f"{__name__}:subtract_mean")

_HEADER = '<ir_version: 8, opset_import: ["" : 17], metadata_props: ["words" : "一\ntwo"]>'


def _parse(graph):
    return onnx.parser.parse_model(_HEADER + graph)


def scale_graph(factor=2.0):
    return _parse(f"g (float[n, w] x) => (float[n, w] y) <float k = {{{factor}}}> {{ y = Mul(x, k) }}")


def add_note(model, companion):
    model.metadata_props.add(key="note", value=companion.read_text() if companion else "none")
    return model


def subtract_mean(model, companion):
    """Like a quantised graph, its result for one row depends on the other rows."""
    return _parse("g (float[n, w] x) => (float[n, w] y) { m = ReduceMean(x) y = Sub(x, m) }")


def toy_store(folder, definitions=(SCALE, PICK, LOOK_UP), factor=2.0, **settings):
    """Writes the models into a folder, and returns settings and a store that use them."""
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(scale_graph(factor), folder / SCALE.file)
    onnx.save(_parse("g (float[n] values, int64[m] at) => (float[m] y) { y = Gather(values, at) }"), folder / PICK.file)
    look_up = "g (int64[n, w] at) => (float[n, w] y) <float[3] t = {5, 6, 7}> { y = Gather(t, at) }"
    onnx.save(_parse(look_up), folder / LOOK_UP.file)
    settings = EngineSettings(models=folder, cache=folder / "cache", **settings)
    return settings, ModelStore(settings, definitions)


def rows(count, width, start=0):
    return {"x": np.arange(start, start + count * width, dtype=np.float32).reshape(count, width)}
