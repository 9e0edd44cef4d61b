"""Values from outside, checked and made into models. An error names every fault, in plain words."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, SupportsIndex, TypeVar

import msgspec
from msgspec import UNSET, Struct

from docparse.api.base import FieldError
from docparse.api.fields import Shape, descriptions, fields_of, shape_of
from docparse.errors import InvalidValueError

_Model = TypeVar("_Model", bound=Struct)

_NUMBERS = {int: "a whole number", float: "a number"}
_NOUNS = _NUMBERS | {bool: "true or false", str: "text", Path: "a path", tuple: "a list", list: "a list"}
_LIKENESS = 0.75
"""How like a field's name a wrong one must be, for the field to be suggested."""


class _Fault(Struct):
    place: tuple[object, ...]
    cause: str
    value: object = UNSET
    """Left out where the field is missing or unknown."""
    may_be_secret: bool = True


def from_manifest(values: object, model: type[_Model], *place: str, strict: bool = False) -> _Model:
    """From decoded YAML or JSON, which lies at `place` in its document.

    `strict` takes no text for a number or a boolean, as a cluster takes none.
    """
    try:
        return _convert(values, model, strict)
    except msgspec.ValidationError:
        raise InvalidValueError("; ".join(map(_in_manifest, _faults(values, model, place, strict)))) from None


def from_json(text: str | bytes, model: type[_Model]) -> _Model:
    try:
        values = msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise InvalidValueError("it is not JSON") from None
    return from_manifest(values, model)


def from_options(options: Mapping[str, object], model: type[_Model], label: Callable[[str], str] = str) -> _Model:
    """From flags, variables or keyword arguments, by the fields' names in Python. `label` gives the user's names."""
    known = fields_of(model)
    if unknown := [f"{name} {_unknown(name, known)}." for name in options if name not in known]:
        raise InvalidValueError(" ".join(unknown))
    values = {known[name].encode_name: _as_number(value, known[name].type) for name, value in options.items()}
    try:
        return _convert(values, model, strict=False)
    except msgspec.ValidationError:
        labels: dict[object, str] = {field.encode_name: label(name) for name, field in known.items()}
        faults = _faults(values, model, (), strict=False)
        raise InvalidValueError(" ".join(_in_options(each, labels) for each in faults)) from None


def _convert(value: object, annotation: type[_Model], strict: bool) -> _Model:
    try:
        return msgspec.convert(value, annotation, strict=strict, dec_hook=lambda kind, raw: kind(raw))
    except UnicodeEncodeError as error:  # An argument or a variable held bytes that are not UTF-8.
        raise msgspec.ValidationError from error


def _as_number(value: object, annotation: Any) -> object:
    """msgspec takes only JSON's numbers. People also type .5 and 072, and programs pass numpy's integers."""
    if isinstance(value, bool):
        return value
    if (kind := shape_of(annotation).kind) in _NUMBERS and isinstance(value, str | SupportsIndex):
        with suppress(ValueError, TypeError):
            return kind(value)
    return value


def _faults(
    value: Any, annotation: Any, place: tuple[object, ...], strict: bool, description: str = ""
) -> list[_Fault]:
    """msgspec stops at the first fault, so each part is tried alone."""
    try:
        _convert(value, annotation, strict)
    except msgspec.ValidationError as error:
        shape = shape_of(annotation)
        if inner := list(_faults_within(value, shape, place, strict)):
            return inner
        if isinstance(rule := error.__cause__, FieldError):
            return [_Fault((*place, rule.name), str(rule), value.get(rule.name))]
        is_plain = bool(shape.choices or shape.kind in (int, float, bool)) and isinstance(value, str | int | float)
        is_quoted = strict and isinstance(value, str) and not _faults(value, annotation, place, strict=False)
        expected = _expected(shape, value, description) + " without quotes" * is_quoted
        return [_Fault(place, f"must be {expected}", value, not is_plain)]
    return []


def _faults_within(value: object, shape: Shape, place: tuple[object, ...], strict: bool) -> Iterator[_Fault]:
    if shape.is_model and isinstance(value, dict):
        known = {field.encode_name: field for field in fields_of(shape.kind).values()}
        for name, field in known.items():
            if name in value:
                description = descriptions(shape.kind).get(field.name, "")
                yield from _faults(value[name], field.type, (*place, name), strict, description)
            elif field.required:
                yield _Fault((*place, name), "is required")
        if shape.kind.__struct_config__.forbid_unknown_fields:
            yield from (_Fault((*place, name), _unknown(name, known)) for name in value if name not in known)
    elif shape.kind is dict and isinstance(value, dict):
        for key, item in value.items():
            yield from _faults(key, shape.arguments[0], (*place, key, "[key]"), strict)
            yield from _faults(item, shape.arguments[1], (*place, key), strict)
    elif shape.kind in (tuple, list) and isinstance(value, tuple | list | set | frozenset):
        for index, item in enumerate(value):
            yield from _faults(item, shape.arguments[0], (*place, index), strict)


def _unknown(name: object, known: Collection[str]) -> str:
    from difflib import get_close_matches

    return "is not a known field" + "".join(
        f" (did you mean {near}?)" for near in get_close_matches(str(name), known, 1, _LIKENESS)
    )


def _expected(shape: Shape, value: object, description: str) -> str:
    meta = shape.meta
    if shape.choices:
        return " or ".join(map(repr, shape.choices))
    if shape.is_union:
        return " or ".join(_expected(shape_of(member), value, description) for member in shape.arguments)
    if shape.is_model:
        return f"a map with fields such as {next(iter(fields_of(shape.kind).values())).encode_name}"
    if shape.kind is str and isinstance(value, int | float | date):
        return "text, in quotes"
    pattern = (meta.extra_json_schema or {}).get("pattern")
    if pattern and isinstance(value, str) and len(value) <= (meta.max_length or len(value)):
        return f"of the right form: {description.removesuffix('.')}" if description else f"text that matches {pattern}"
    unit = " characters" if shape.kind is str else " items"
    bounds = {"above {}": meta.gt, "from {}": meta.ge, "up to {}": meta.le}
    if _NOUNS.get(shape.kind) == _NOUNS.get(type(value)):  # Else its length is not what is wrong.
        bounds |= {f"with at most {{}}{unit}": meta.max_length} if value else {"that is not empty": meta.min_length}
    limits = (words.format(bound) for words, bound in bounds.items() if bound is not None)
    return " ".join([_NOUNS.get(shape.kind, "a map of names to values"), *limits])


def _in_manifest(fault: _Fault) -> str:
    """Free text is never repeated, as it may be a key that was pasted in the wrong place."""
    found = "" if fault.may_be_secret else f", not {fault.value!r}"
    return f"{'.'.join(map(str, fault.place)) or 'the whole'}: {fault.cause}{found}"


def _in_options(fault: _Fault, labels: dict[object, str]) -> str:
    name = labels[fault.place[0]]
    if fault.value is UNSET:
        return f"{name} {fault.cause}."
    value = "That" if "@" in repr(fault.value) else repr(fault.value)  # A URL can hold a password.
    return f"{value} is no value for {name}. It {fault.cause}."
