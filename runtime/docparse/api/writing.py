"""Models as the plain values that manifests and messages hold."""

import os
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import NODEFAULT, Struct
from msgspec.structs import FieldInfo

from docparse.api.fields import fields_of


def to_manifest(model: Struct) -> dict[str, Any]:
    """Without the fields that are None, which Kubernetes takes to mean absent."""
    return dict(_plain(model, lambda _, value: value is not None))


def to_json(model: Struct) -> str:
    return msgspec.json.encode(to_manifest(model)).decode()


def without_defaults(model: Struct) -> dict[str, Any]:
    """For the places where a model must be short, or stay the same when a field is added."""
    return dict(_plain(model, lambda field, value: value != _default(field)))


def _default(field: FieldInfo) -> object:
    return field.default if field.default_factory is NODEFAULT else field.default_factory()


def _plain(value: object, is_kept: Callable[[FieldInfo, object], bool]) -> Any:
    if isinstance(value, Struct):
        items = ((field, getattr(value, name)) for name, field in fields_of(type(value)).items())
        return {field.encode_name: _plain(item, is_kept) for field, item in items if is_kept(field, item)}
    if isinstance(value, dict):
        return {str(key): _plain(item, is_kept) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, is_kept) for item in value]
    return msgspec.to_builtins(value, enc_hook=os.fspath)
