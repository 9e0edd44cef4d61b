"""Names, labels and ownership."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

from docparse_operator import kinds
from docparse_operator.kinds import Kind, Manifest
from docparse_operator.observed import Resource, View


def component_labels(component: str) -> dict[str, str]:
    return {kinds.NAME_LABEL: "docparse", kinds.COMPONENT_LABEL: component}


def child_labels(owner: Resource[Any, Any]) -> dict[str, str]:
    label = kinds.JOB_LABEL if owner.kind is Kind.DOCPARSE_JOB else kinds.TRIGGER_LABEL
    return {label: owner.name, kinds.OWNER_LABEL: owner.uid}


def reference_to(view: View) -> Manifest:
    return view.kind.header | {"name": view.name, "uid": view.uid}


def owned_by(owner: View, name: str, labels: dict[str, str]) -> Manifest:
    reference = reference_to(owner) | {"controller": True, "blockOwnerDeletion": True}
    return {"name": name, "namespace": owner.namespace, "labels": labels, "ownerReferences": [reference]}


def digest_of(manifest: Manifest) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()[:16]


def stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def without_empty(manifest: Manifest) -> Manifest:
    return {key: value for key, value in manifest.items() if value not in (None, [], {})}
