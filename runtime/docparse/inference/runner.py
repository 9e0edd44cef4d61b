"""One graph on one onnxruntime provider.

Triton's Python backend runs a copy of this file: it imports only what is copied with it, and works with numpy 1 and 2.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import onnxruntime

from .engine import Tensors
from .rows import concatenate, count_rows, split_rows, take_rows

Providers = Sequence[tuple[str, dict[str, str]]]

CPU = "CPUExecutionProvider"

_OUT_OF_MEMORY = re.compile(r"out of memory|failed to allocate|bad_alloc|alloc_failed|available memory of", re.I)
_log = logging.getLogger(__name__)


class DeviceError(Exception):
    """The provider that was asked for cannot be used."""


class Runner:
    def __init__(self, name: str, graph: bytes, providers: Providers, threads: int, max_rows: int) -> None:
        self.name = name
        self.session = _open(graph, providers, threads)
        self.provider = providers[0][0]
        self.cpu_operators = Counter[str]() if self.provider == CPU else self._check_placement()
        self.max_rows = max_rows
        self._outputs = [output.name for output in self.session.get_outputs()]

    def run_merged(self, requests: Sequence[Tensors]) -> list[Tensors]:
        """Runs requests of equal shape as one batch."""
        if not self.max_rows:
            return [self.run(request) for request in requests]
        groups = defaultdict(list)
        for index, request in enumerate(requests):
            groups[tuple(sorted((name, array.shape[1:]) for name, array in request.items()))].append(index)
        results: dict[int, Tensors] = {}
        for indexes in groups.values():
            members = [requests[index] for index in indexes]
            outputs, start = self.run(concatenate(members)), 0
            for index, member in zip(indexes, members, strict=True):
                results[index] = take_rows(outputs, start, start := start + count_rows(member))
        return [results[index] for index in range(len(requests))]

    def run(self, inputs: Tensors) -> Tensors:
        """Runs at most `max_rows` rows at a time, and halves that for good when memory runs out."""
        if not self.max_rows:
            return self._run(inputs)
        while True:
            rows = min(count_rows(inputs), self.max_rows)
            try:
                return concatenate([self._run(part) for part in split_rows(inputs, self.max_rows)])
            except MemoryError:
                if rows <= 1:
                    raise
                self.max_rows = rows // 2
                _log.warning("%s ran out of memory; its batches are now at most %d rows", self.name, self.max_rows)

    def _run(self, inputs: Tensors) -> Tensors:
        try:
            return dict(zip(self._outputs, self.session.run(self._outputs, dict(inputs)), strict=True))
        except Exception as error:
            if _OUT_OF_MEMORY.search(str(error)):
                raise MemoryError(str(error)) from error
            raise

    def _check_placement(self) -> Counter[str]:
        # Vendors' builds can predate this call. Those print their own warning about operators left to the CPU.
        parts: list[Any] = getattr(self.session, "get_provider_graph_assignment_info", list)()
        left = Counter(node.op_type for part in parts if part.ep_name == CPU for node in part.get_nodes())
        if left and all(part.ep_name == CPU for part in parts):
            raise DeviceError(f"{self.provider} runs none of the operators of {self.name}")
        if left:
            _log.warning("%s: %s leaves these operators to the CPU: %s", self.name, self.provider, dict(left))
        return left


def _open(graph: bytes, providers: Providers, threads: int) -> Any:
    """Raises ValueError for a bad graph."""
    wanted = providers[0][0]
    if wanted not in (available := onnxruntime.get_available_providers()):
        raise DeviceError(f"this build of onnxruntime has no {wanted}, only {', '.join(available)}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    # A plan is kept for each input shape, and together they nearly double the memory that OCR takes.
    options.enable_mem_pattern = False
    options.log_severity_level = 3 if wanted == CPU else 2
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "0" if wanted == CPU else "1")
    try:
        session = onnxruntime.InferenceSession(graph, options, providers=list(providers), enable_fallback=False)
    except Exception as error:
        if _OUT_OF_MEMORY.search(str(error)):
            raise MemoryError(str(error)) from error
        raise ValueError(str(error)) if wanted == CPU else DeviceError(f"{wanted} did not start: {error}") from error
    # onnxruntime drops a provider whose libraries or device are missing, and carries on with the CPU.
    if wanted not in session.get_providers():
        raise DeviceError(f"{wanted} did not start: its device or its libraries are missing")
    return session
