"""Flags made from the API models, so that each option is defined once."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from docparse.api.base import ApiModel
from docparse.api.storage import StorageSpec
from docparse.errors import SetupError

_Model = TypeVar("_Model", bound=ApiModel)

# Flags that are given once for each value are named in the singular.
_FLAGS = {"formats": "--format"}
_METAVARS = {"pages": "RANGES", "endpoint": "URL", "include": "PATTERN", "exclude": "PATTERN", "keys_from": "FILE"}


def add_model_flags(parser: ArgumentParser, title: str, model: type[ApiModel], *names: str) -> None:
    """A flag for each of the named fields, or for all."""
    group = parser.add_argument_group(title)
    for name in names or model.model_fields:
        field = model.model_fields[name]
        text = " ".join((field.description or "").split()).replace("%", "%%")
        if field.default not in (None, ()):
            text += f" (default: {str(field.default).lower()})"
        group.add_argument(_flag(name), dest=name, default=SUPPRESS, help=text, **_form(name, field))


def model_from_flags(model: type[_Model], arguments: Namespace, **values: object) -> _Model:
    given = {name: getattr(arguments, name) for name in model.model_fields if hasattr(arguments, name)}
    try:
        return model.model_validate(given | values, by_alias=False, by_name=True)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        expected = model.model_fields[name].description if "pattern" in fault["type"] else fault["msg"]
        raise SetupError(f"{fault['input']!r} is no value for {_flag(name)}. {expected}") from error


def add_storage_flags(parser: ArgumentParser) -> None:
    add_model_flags(
        parser,
        "S3 (credentials are found as the AWS CLI finds them)",
        StorageSpec,
        "endpoint",
        "region",
        "addressing_style",
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _flag(name: str) -> str:
    return _FLAGS.get(name, "--" + name.replace("_", "-"))


def _form(name: str, field: FieldInfo) -> dict[str, Any]:
    kind = field.annotation
    if kind is bool:
        return {"action": BooleanOptionalAction}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind)}
    if get_origin(kind) is not tuple:
        return {"metavar": _METAVARS.get(name, "N" if int in (kind, *get_args(kind)) else "NAME")}
    if get_origin(item := get_args(kind)[0]) is Literal:
        return {"action": "extend", "type": lambda text: text.split(","), "metavar": f"{{{','.join(get_args(item))}}}"}
    return {"action": "append", "metavar": _METAVARS.get(name, "TEXT")}
