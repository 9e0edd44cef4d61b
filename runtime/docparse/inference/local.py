"""The engine that runs onnxruntime in this process."""

from collections.abc import Mapping, Sequence

from docparse.api.inference import EngineSettings
from docparse.errors import SetupError
from docparse.inference.backends import providers
from docparse.inference.engine import Tensors
from docparse.inference.runner import DeviceError, Runner
from docparse.inference.store import ModelStore


class LocalEngine:
    def __init__(self, settings: EngineSettings, store: ModelStore) -> None:
        self._settings = settings
        self._store = store
        self._runners: dict[str, Runner] = {}

    def run(self, model: str, requests: Sequence[Tensors]) -> list[Tensors]:
        return [self._runner(model).run(request) for request in requests]

    def metadata(self, model: str) -> Mapping[str, str]:
        return self._runner(model).metadata

    def _runner(self, model: str) -> Runner:
        if model not in self._runners:
            graph, max_batch = self._store.graph(model), self._store.definitions[model].max_batch
            try:
                self._runners[model] = Runner(graph, providers(self._settings), self._settings.threads, max_batch)
            except DeviceError as error:
                raise SetupError(str(error)) from error
        return self._runners[model]
