"""A model's JSON Schema as one tree, with no references and no unions with null."""

from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]


def flat_schema(model: type[BaseModel]) -> Schema:
    schema = model.model_json_schema()
    return _flatten(schema, schema.pop("$defs", {}))


def children(schema: Schema) -> list[Schema]:
    nested = [*schema.get("properties", {}).values(), schema.get("items"), schema.get("additionalProperties")]
    return [each for each in nested if isinstance(each, dict)]


def _flatten(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    schema = dict(schema)
    if "anyOf" in schema:
        (only,) = (each for each in schema.pop("anyOf") if each.get("type") != "null")
        return _flatten(only | schema, definitions)
    if "$ref" in schema:
        name = schema.pop("$ref").rpartition("/")[2]
        return _flatten(definitions[name] | schema | {"model": name}, definitions)
    schema.pop("title", None)
    if schema.get("default") in (None, []):
        schema.pop("default", None)
    if "description" in schema:
        schema["description"] = " ".join(schema["description"].split())
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if "properties" in schema:
        schema["properties"] = {name: _flatten(each, definitions) for name, each in schema["properties"].items()}
    for key in ("items", "additionalProperties", "propertyNames"):
        if isinstance(schema.get(key), dict):
            schema[key] = _flatten(schema[key], definitions)
    return schema
