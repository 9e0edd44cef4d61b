"""Models behind one interface: onnxruntime in the process, or Triton."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docparse.api.inference import EngineSettings
    from docparse.inference.engine import Engine


def create_engine(settings: "EngineSettings | None" = None) -> "Engine":
    """An engine for one process, by default as the environment says. It loads nothing until a model is called."""
    from docparse.api.inference import EngineSettings
    from docparse.inference.store import ModelStore

    settings = settings or EngineSettings.from_env()
    store = ModelStore(settings)
    if settings.triton_url:
        from docparse.inference.triton.engine import TritonEngine

        return TritonEngine(settings, store)
    from docparse.inference.local import LocalEngine

    return LocalEngine(settings, store)
