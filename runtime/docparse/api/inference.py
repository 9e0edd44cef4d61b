"""What picks an engine, as flags and environment variables, and how a Triton pod is started."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, field

from docparse.api.base import ApiModel, matching
from docparse.api.reading import from_options
from docparse.errors import SetupError

TRITON_HTTP_PORT = 8000
TRITON_GRPC_PORT = 8001
TRITON_METRICS_PORT = 8002
TRITON_READY_PATH = "/v2/health/ready"
TRITON_REPOSITORY = "/models"
TRITON_SHARED_MEMORY = "1Gi"
"""Size of the memory-backed volume that Triton needs at /dev/shm."""

BackendName = Annotated[str, matching(r"^(cpu|cuda|tensorrt|cann|openvino|migraphx|[A-Za-z0-9_]+ExecutionProvider)$")]
TritonBackend = Literal["onnxruntime", "python"]
Precision = Literal["auto", "fp32", "fp16"]

ENVIRONMENT = {
    "models": "DOCPARSE_MODELS",
    "model_sources": "DOCPARSE_MODEL_SOURCES",
    "cache": "DOCPARSE_CACHE",
    "backend": "DOCPARSE_BACKEND",
    "backend_options": "DOCPARSE_BACKEND_OPTIONS",
    "precision": "DOCPARSE_PRECISION",
    "threads": "DOCPARSE_THREADS",
    "triton_url": "DOCPARSE_TRITON_URL",
    "triton_ca": "DOCPARSE_TRITON_CA",
    "triton_cert": "DOCPARSE_TRITON_CERT",
    "triton_key": "DOCPARSE_TRITON_KEY",
    "triton_patience": "DOCPARSE_TRITON_PATIENCE",
}
_TRITON_URL = r"^(grpcs?://)?([A-Za-z0-9_.-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5}/?$"
_JSON_FIELDS = ("model_sources", "backend_options")


class EngineSettings(ApiModel):
    """Which models run, and where."""

    models: Path | None = None
    """A folder of models. What it lacks comes from the package or the hub."""
    model_sources: dict[str, str] = field(default_factory=dict)
    """Replacements by model name: a file, or hf://OWNER/REPO@REVISION/FILE#sha256=HEX."""
    cache: Path | None = None
    """Where downloaded and prepared models are kept (default: ~/.cache/docparse)."""
    backend: BackendName = "cpu"
    """cpu, cuda, tensorrt, cann, openvino, migraphx, or an onnxruntime provider's full name."""
    backend_options: dict[str, str | int | float | bool] = field(default_factory=dict)
    """Options passed to the provider."""
    precision: Precision = "auto"
    """auto (int8 on a CPU for the models that tolerate it, otherwise fp32), fp32, or fp16 for those that do."""
    threads: Annotated[int, Meta(ge=1, le=1024)] = 1
    """Threads for each model call."""
    triton_url: Annotated[str, matching(_TRITON_URL)] | None = None
    """Run models on this Triton server: HOST:PORT, or grpcs://HOST:PORT for TLS."""
    triton_ca: Path | None = None
    """PEM file of the authority that signed the server's certificate."""
    triton_cert: Path | None = None
    """PEM file of a client certificate."""
    triton_key: Path | None = None
    """PEM file of the client certificate's key."""
    triton_patience: Annotated[float, Meta(gt=0)] = 240.0
    """Seconds to keep trying a Triton server that is busy or away."""

    @classmethod
    def from_env(
        cls, environ: Mapping[str, str] = os.environ, label: Callable[[str], str] = str, **overrides: Any
    ) -> Self:
        """Settings from DOCPARSE_* variables. Overrides that are not None win, and errors name them by `label`."""
        values: dict[str, Any] = {name: environ[key] for name, key in ENVIRONMENT.items() if environ.get(key)}
        for name in values.keys() & _JSON_FIELDS:
            try:
                values[name] = json.loads(values[name])
            except ValueError as error:
                raise SetupError(f"{ENVIRONMENT[name]} must be a JSON object: {error}") from error
        given = {name: value for name, value in overrides.items() if value is not None}
        return from_options(values | given, cls, lambda name: label(name) if name in given else ENVIRONMENT[name])


def engine_variables(**settings: object) -> dict[str, str]:
    """What gives a pod these fields of `EngineSettings`, even at their defaults. The rest are left to the image."""
    return {
        ENVIRONMENT[name]: json.dumps(value) if name in _JSON_FIELDS else str(value)
        for name, value in settings.items()
        if value is not None
    }


def export_command(backend: TritonBackend, instances: int = 1) -> list[str]:
    """Writes the repository, from the runtime image and its `EngineSettings` variables. It needs no device."""
    command = ["docparse", "models", "export", "-o", TRITON_REPOSITORY]
    return [*command, "--triton-backend", backend, "--instances", str(instances)]


def triton_command() -> list[str]:
    """Serves what `export_command` wrote. It exits with an error if a model cannot load on its device."""
    return ["tritonserver", f"--model-repository={TRITON_REPOSITORY}", "--exit-timeout-secs=10"]
