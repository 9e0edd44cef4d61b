"""The flags that pick an engine, for every command that runs models."""

import tempfile
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from docparse.api.inference import ENVIRONMENT, EngineSettings

if TYPE_CHECKING:
    from docparse.api.job import TritonServer

_PAIR_FLAGS = {"model_sources": ("--model", "NAME=SOURCE"), "backend_options": ("--backend-option", "KEY=VALUE")}
_METAVARS = {"models": "DIR", "cache": "DIR", "threads": "N", "triton_url": "URL", "triton_patience": "SECONDS"}


def add_engine_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("models and hardware")
    for field, variable in ENVIRONMENT.items():
        text = f"{EngineSettings.model_fields[field].description} [{variable}]"
        if field in _PAIR_FLAGS:
            flag, metavar = _PAIR_FLAGS[field]
            group.add_argument(flag, dest=field, metavar=metavar, type=_pair, action="append", help=text)
        else:
            metavar = _METAVARS.get(field, "FILE" if field.startswith("triton") else "NAME")
            group.add_argument(f"--{field.replace('_', '-')}", metavar=metavar, help=text)


def engine_settings(arguments: Namespace) -> EngineSettings:
    flags = {field: getattr(arguments, field) for field in ENVIRONMENT}
    return EngineSettings.from_env(**flags | {field: dict(flags[field]) for field in _PAIR_FLAGS if flags[field]})


@contextmanager
def job_engine_settings(arguments: Namespace, server: "TritonServer | None") -> Iterator[EngineSettings]:
    """With the Triton server that a manifest names, unless a flag or variable names another."""
    settings = engine_settings(arguments)
    with tempfile.NamedTemporaryFile(suffix=".pem") as authority:
        if server and not settings.triton_url:
            is_secure = server.tls or server.ca_certificates
            changes: dict[str, object] = {"triton_url": f"grpcs://{server.url}" if is_secure else server.url}
            if server.ca_certificates:
                Path(authority.name).write_text(server.ca_certificates)
                changes["triton_ca"] = Path(authority.name)
            settings = settings.model_copy(update=changes)
        yield settings


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name, value
