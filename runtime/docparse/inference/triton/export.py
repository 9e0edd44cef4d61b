"""Writes a Triton model repository from the definitions that the in-process engine uses."""

import shutil
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from docparse.api.inference import EngineSettings
from docparse.errors import SetupError
from docparse.inference.backends import graph_for, settings_for
from docparse.inference.local import LocalEngine
from docparse.inference.store import ModelStore
from docparse.inference.triton.config import Serving, build_configs
from docparse.inference.triton.contract import PARAMETER, model_version

_PYTHON_FILES = {"served.py": "model.py", "runner.py": "runner.py", "rows.py": "rows.py", "engine.py": "engine.py"}


def export_repository(folder: Path, store: ModelStore, settings: EngineSettings, serving: Serving) -> list[str]:
    """Replaces the models of an earlier export and leaves all others. Returns the names written."""
    on_cpu = LocalEngine(EngineSettings(precision="fp32"), store)
    placed = {name: settings_for(settings, model) for name, model in store.definitions.items()}
    configs = {
        name: build_configs(model, on_cpu.runner(name).session, store.digest(name), placed[name], serving)
        for name, model in store.definitions.items()
    }
    names = [config.name for group in configs.values() for config in group]
    _make_room(folder, names)
    for name, group in configs.items():
        graph = graph_for(store, placed[name], store.definitions[name])
        first, *rest = (_write_model(folder, config, model_version(store.digest(name))) for config in group)
        first.write_bytes(graph)
        for path in rest:
            path.hardlink_to(first)
    return names


def _make_room(folder: Path, names: list[str]) -> None:
    ours = {
        file.parent for file in folder.glob("*/config.pbtxt") if f'key: "{PARAMETER}"'.encode() in file.read_bytes()
    }
    if taken := [folder / name for name in names if (folder / name).exists() and folder / name not in ours]:
        raise SetupError(f"{taken[0]} exists and docparse did not write it; export to another folder")
    for model in ours:
        shutil.rmtree(model)


def _write_model(folder: Path, config: ModelConfig, version: str) -> Path:
    """Writes all but the graph, and returns the path for that."""
    (folder / config.name).mkdir(parents=True)
    (folder / config.name / "config.pbtxt").write_text(text_format.MessageToString(config, as_utf8=False), "ascii")
    files = folder / config.name / version
    files.mkdir()
    if config.backend == "python":
        for source, target in _PYTHON_FILES.items():
            shutil.copyfile(Path(__file__).parents[1] / source, files / target)
    return Path(files, "model.onnx")
