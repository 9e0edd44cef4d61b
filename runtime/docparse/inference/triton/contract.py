"""What an exported repository tells its clients."""

from typing import Self

import msgspec
from tritonclient.grpc.model_config_pb2 import ModelConfig

from docparse.inference.definition import Shapes

PARAMETER = "docparse"


class Description(msgspec.Struct):
    """Stored as JSON in a parameter of each model's config."""

    digest: str
    backend: str
    metadata: dict[str, str]
    buckets: list[dict[str, tuple[int, ...]]]
    """Shapes that have a model of their own, named by `bucket_model`."""
    version: int = 1

    @classmethod
    def of(cls, config: ModelConfig) -> Self | None:
        if PARAMETER not in config.parameters:
            return None
        return msgspec.json.decode(config.parameters[PARAMETER].string_value, type=cls)

    def store_in(self, config: ModelConfig) -> None:
        config.parameters[PARAMETER].string_value = msgspec.json.encode(self, order="sorted").decode()


def bucket_model(name: str, shapes: Shapes) -> str:
    return f"{name}__" + "_".join("x".join(map(str, shapes[tensor])) for tensor in sorted(shapes))


def model_version(digest: str) -> str:
    """Every request names this version, so that no replica with other weights can answer it."""
    return str(int(digest[:12], 16) + 1)
