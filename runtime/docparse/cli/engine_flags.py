"""The flags that pick an engine, for every command that runs models."""

import tempfile
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from docparse.api.fields import descriptions
from docparse.api.inference import ENVIRONMENT, EngineSettings
from docparse.cli.help import CommandParser

if TYPE_CHECKING:
    from docparse.api.job import TritonServer

_PAIR_FLAGS = {"model_sources": ("--model", "NAME=SOURCE"), "backend_options": ("--backend-option", "KEY=VALUE")}
_METAVARS = {"models": "DIR", "cache": "DIR", "threads": "N", "triton_url": "URL", "triton_patience": "SECONDS"}


def add_engine_flags(parser: CommandParser) -> None:
    group = parser.add_argument_group("models and hardware")
    for field in ENVIRONMENT:
        if field in _PAIR_FLAGS:
            _, metavar = _PAIR_FLAGS[field]
            action = group.add_argument(_flag(field), dest=field, metavar=metavar, type=_pair, action="append")
        else:
            metavar = _METAVARS.get(field, "FILE" if field.startswith("triton") else "NAME")
            action = group.add_argument(_flag(field), metavar=metavar)
        parser.late_help[action] = partial(_help, field)


def engine_settings(arguments: Namespace) -> EngineSettings:
    flags = {field: getattr(arguments, field) for field in ENVIRONMENT}
    flags |= {field: dict(flags[field]) for field in _PAIR_FLAGS if flags[field]}
    return EngineSettings.from_env(label=_flag, **flags)


@contextmanager
def job_engine_settings(arguments: Namespace, server: "TritonServer | None") -> Iterator[EngineSettings]:
    """With the Triton server that a manifest names, unless a flag or variable names another."""
    settings = engine_settings(arguments)
    with tempfile.NamedTemporaryFile(suffix=".pem") as authority:
        if server and not settings.triton_url:
            is_secure = server.tls or server.ca_certificates
            settings = replace(settings, triton_url=f"grpcs://{server.url}" if is_secure else server.url)
            if server.ca_certificates:
                Path(authority.name).write_text(server.ca_certificates)
                settings = replace(settings, triton_ca=Path(authority.name))
        yield settings


def _flag(field: str) -> str:
    return _PAIR_FLAGS[field][0] if field in _PAIR_FLAGS else "--" + field.replace("_", "-")


def _help(field: str) -> str:
    return f"{descriptions(EngineSettings)[field]} [{ENVIRONMENT[field]}]"


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name, value
