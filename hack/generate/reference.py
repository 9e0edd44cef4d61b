"""docs/reference.md: every field of the resources and of the chart's values."""

import json
from collections.abc import Iterator
from pathlib import Path

from docparse.api.job import DocParseJobSpec
from docparse.api.job_status import JobStatus
from docparse.api.profiles import Profile
from docparse.api.trigger import DocParseTriggerSpec, TriggerStatus
from hack.generate.schema import Schema, flat_schema
from hack.generate.values import Values

_INTRODUCTION = """\
# Reference

<!-- Written by `make generate` from the models in runtime/docparse/api. Do not edit. -->

Every field of the two resources (`docparse.dev/v1alpha1`) and of the chart's values. `kubectl explain dpj.spec` shows
the same. For how they are used, see [kubernetes.md](kubernetes.md), [triggers.md](triggers.md) and
[accelerators.md](accelerators.md).
"""
# Described once, under their own heading, or not at all.
_NOT_EXPANDED = {
    "JobSettings": "as in [DocParseJob](#docparsejob-spec), from `parse` to `activeDeadlineSeconds`",
    "Profile": "[profile](#profile)",
    "Resources": "`requests` and `limits` of `cpu`, `memory` and `ephemeral-storage`",
    "Bookkeeping": "object",
    "Condition": "condition",
    "SampleFailure": "`key`, `status`, `reason` and `message`",
}
_SAME_AS_STORAGE = ("input.storage", "output.storage")


def files() -> dict[Path, str]:
    sections = {
        "DocParseJob spec": DocParseJobSpec,
        "DocParseJob status": JobStatus,
        "DocParseTrigger spec": DocParseTriggerSpec,
        "DocParseTrigger status": TriggerStatus,
        "Chart values": Values,
        "Profile": Profile,
    }
    tables = (_table(title, flat_schema(model)) for title, model in sections.items())
    return {Path("docs/reference.md"): "\n".join([_INTRODUCTION, *tables])}


def _table(title: str, schema: Schema) -> str:
    shown = (0, 1, 3) if title.endswith("status") else (0, 1, 2, 3)
    rows = [("Field", "Type", "Default", "Meaning"), ("---",) * 4, *_rows(schema, "")]
    lines = ("| " + " | ".join(row[column].replace("|", r"\|") for column in shown) + " |\n" for row in rows)
    return f"## {title}\n\n{''.join(lines)}"


def _rows(schema: Schema, prefix: str) -> Iterator[tuple[str, str, str, str]]:
    fields = sorted(schema.get("properties", {}).items(), key=lambda item: item[0] not in schema.get("required", ()))
    for name, field in fields:
        path = prefix + name
        default = "required" if name in schema.get("required", ()) else _literal(field.get("default"))
        kind = "as `storage`" if path in _SAME_AS_STORAGE else _type(field)
        yield f"`{path}`", kind, default, field.get("description", "").replace("*", r"\*")
        inner = field.get("items", field)
        if inner.get("model") not in _NOT_EXPANDED and path not in _SAME_AS_STORAGE:
            yield from _rows(inner, f"{path}[]." if "items" in field else f"{path}.")


def _type(schema: Schema) -> str:
    if schema.get("model") in _NOT_EXPANDED:
        return _NOT_EXPANDED[schema["model"]]
    if "enum" in schema:
        return ", ".join(f"`{each}`" for each in schema["enum"])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if isinstance(schema.get("additionalProperties"), dict):
        return f"map of {_type(schema['additionalProperties'])}"
    if "minimum" in schema:
        bounds = f"{schema['minimum']} to {schema['maximum']}" if "maximum" in schema else f"from {schema['minimum']}"
        return f"{schema['type']}, {bounds}"
    return str(schema["type"])


def _literal(value: object) -> str:
    if value in (None, ""):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"
