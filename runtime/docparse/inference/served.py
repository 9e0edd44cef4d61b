"""The `model.py` of every model on Triton's Python backend."""

import json
import os
from pathlib import Path
from typing import Any

import triton_python_backend_utils as triton

from .engine import Tensors


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        from .runner import Runner

        config = json.loads(arguments["model_config"])
        setup = json.loads(config["parameters"]["docparse_runner"]["string_value"])
        providers = [(name, options) for name, options in setup["providers"]]
        graph = Path(__file__).with_name("model.onnx").read_bytes()
        self._runner = Runner(config["name"], graph, providers, setup["threads"], setup["max_rows"])

    def execute(self, requests: list[Any]) -> list[Any]:
        return self._answer([{tensor.name(): tensor.as_numpy() for tensor in request.inputs()} for request in requests])

    def _answer(self, requests: list[Tensors]) -> list[Any]:
        try:
            results = self._runner.run_merged(requests)
        except Exception as error:  # noqa: BLE001
            if len(requests) == 1:
                return [triton.InferenceResponse(error=triton.TritonError(f"{type(error).__name__}: {error}"))]
            # One client's bad request must not fail the others in its batch.
            return [response for request in requests for response in self._answer([request])]
        return [triton.InferenceResponse([triton.Tensor(*item) for item in result.items()]) for result in results]
