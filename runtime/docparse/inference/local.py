"""The engine that runs onnxruntime in this process."""

from collections.abc import Mapping, Sequence

from docparse.api.inference import EngineSettings
from docparse.errors import SetupError
from docparse.inference.backends import graph_for, max_rows, providers, settings_for
from docparse.inference.engine import Tensors
from docparse.inference.runner import CPU, DeviceError, Runner
from docparse.inference.store import ModelStore


class LocalEngine:
    def __init__(self, settings: EngineSettings, store: ModelStore) -> None:
        self._settings = settings
        self._store = store
        self._runners: dict[str, Runner] = {}

    def run(self, model: str, requests: Sequence[Tensors]) -> list[Tensors]:
        if not requests:
            return []
        runner = self.runner(model)
        # A CPU gains nothing from batches, and they cost it memory.
        return [runner.run(request) for request in requests] if runner.provider == CPU else runner.run_merged(requests)

    def metadata(self, model: str) -> Mapping[str, str]:
        return dict(self.runner(model).session.get_modelmeta().custom_metadata_map)

    def runner(self, name: str) -> Runner:
        if name not in self._runners:
            self._runners[name] = self._load(name)
        return self._runners[name]

    def _load(self, name: str) -> Runner:
        model = self._store.definitions[name]
        settings = settings_for(self._settings, model)
        graph = graph_for(self._store, settings, model)
        try:
            return Runner(name, graph, providers(settings, model), settings.threads, max_rows(settings, model))
        except ValueError as error:
            raise self._store.reject(name, error) from error
        except DeviceError as error:
            raise SetupError(
                f"the backend {settings.backend} cannot be used: {error}. Check the device, its driver and the "
                "onnxruntime package built for it, or choose --backend cpu."
            ) from error
