"""A model's JSON Schema as one tree, with no references and no unions with null.

msgspec's own has both, sorts a field's choices, and knows nothing of the descriptions below the fields.
"""

from enum import EnumType
from typing import Any

from msgspec import NODEFAULT, Struct, to_builtins

from docparse.api.fields import Shape, descriptions, fields_of, shape_of
from docparse.api.writing import to_manifest

Schema = dict[str, Any]

_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    tuple: "array",
    list: "array",
    dict: "object",
}
_LENGTHS = {"string": "Length", "array": "Items", "object": "Properties"}


def flat_schema(annotation: Any, **notes: object) -> Schema:
    """`notes` are a field's default and description. The extra keyword `model` names the class of a model."""
    shape = shape_of(annotation)
    if shape.is_model:
        return _model(shape.kind) | notes | {"model": shape.kind.__name__}
    if shape.is_optional or isinstance(shape.kind, EnumType):
        return _sorted(_value(shape)) | notes
    return _sorted(_value(shape) | notes)


def children(schema: Schema) -> list[Schema]:
    nested = [*schema.get("properties", {}).values(), schema.get("items"), schema.get("additionalProperties")]
    return [each for each in nested if isinstance(each, dict)]


def _model(model: type[Struct]) -> Schema:
    fields, properties = fields_of(model).values(), {}
    for field in fields:
        notes = {"default": _default(field.default), "description": descriptions(model).get(field.name)}
        properties[field.encode_name] = flat_schema(field.type, **_present(notes))
    schema = {
        "additionalProperties": False if model.__struct_config__.forbid_unknown_fields else None,
        "description": _summary(model),
        "properties": properties,
        "required": [field.encode_name for field in fields if field.required] or None,
        "type": "object",
    }
    return _present(schema) | to_builtins(getattr(model, "SCHEMA_RULES", {}), order="sorted")


def _value(shape: Shape) -> Schema:
    if shape.kind is Any:
        return {}
    if shape.is_union:
        number, text = map(flat_schema, shape.arguments)
        return _present(number | text | {"type": None, "x-kubernetes-int-or-string": True})
    if shape.choices:
        description = _summary(shape.kind) if isinstance(shape.kind, EnumType) else None
        return _present({"description": description, "enum": shape.choices, "type": "string"})
    meta, kind = shape.meta, _TYPES[shape.kind]
    schema = {"type": kind, "minimum": meta.ge, "exclusiveMinimum": meta.gt, "maximum": meta.le}
    if kind in _LENGTHS:
        schema |= {f"min{_LENGTHS[kind]}": meta.min_length, f"max{_LENGTHS[kind]}": meta.max_length}
    if kind == "array":
        schema["items"] = flat_schema(shape.arguments[0])
    if kind == "object":
        schema["additionalProperties"] = flat_schema(shape.arguments[1]) or True
    return _present(schema) | to_builtins(meta.extra_json_schema or {}, order="sorted")


def _default(value: object) -> object:
    if isinstance(value, Struct):
        return to_manifest(value)
    return None if value in (NODEFAULT, ()) else to_builtins(value)


def _summary(kind: type) -> str | None:
    return kind.__doc__ and " ".join(kind.__doc__.split())


def _present(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if value is not None}


def _sorted(schema: Schema) -> Schema:
    return dict(sorted(schema.items()))
