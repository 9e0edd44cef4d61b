"""One graph on one onnxruntime provider.

Triton's Python backend runs a copy of this file, so it imports nothing of docparse and works with numpy 1 and 2.
"""

import logging
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

CPU = "CPUExecutionProvider"

_OUT_OF_MEMORY = re.compile(r"out of memory|failed to allocate|bad_alloc|alloc_failed|available memory of", re.I)
_log = logging.getLogger(__name__)


class DeviceError(Exception):
    """The provider that was asked for cannot be used."""


class Runner:
    def __init__(self, graph: bytes, providers: list[tuple[str, dict[str, str]]], threads: int, max_batch: int) -> None:
        self._session = _open(graph, providers, threads)
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._batched = max_batch > 0
        self.max_rows = max_batch
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """Runs at most `max_rows` rows at a time, and halves that for good when memory runs out."""
        if not self._batched:
            return self._run(inputs)
        rows = len(next(iter(inputs.values())))
        while True:
            step = self.max_rows
            try:
                if rows <= step:
                    return self._run(inputs)
                starts = range(0, rows, step)
                parts = [self._run({name: x[i : i + step] for name, x in inputs.items()}) for i in starts]
                return {name: np.concatenate([part[name] for part in parts]) for name in self._outputs}
            except MemoryError:
                if min(rows, step) <= 1:
                    raise
                self.max_rows = min(rows, step) // 2
                _log.warning("out of device memory; batches are now at most %d rows", self.max_rows)

    def _run(self, inputs: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        try:
            return dict(zip(self._outputs, self._session.run(self._outputs, dict(inputs)), strict=True))
        except Exception as error:
            if _OUT_OF_MEMORY.search(str(error)):
                raise MemoryError(str(error)) from error
            raise


def _open(graph: bytes, providers: list[tuple[str, dict[str, str]]], threads: int) -> Any:
    wanted = providers[0][0]
    if wanted not in (available := onnxruntime.get_available_providers()):
        raise DeviceError(f"this onnxruntime has no {wanted}, only {', '.join(available)}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)
    if wanted not in session.get_providers():
        raise DeviceError(f"{wanted} did not start")
    return session
