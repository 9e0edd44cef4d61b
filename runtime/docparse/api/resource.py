"""What the two custom resources share: their group, metadata, conditions and CEL rules."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from docparse.api.base import ApiModel, matching

GROUP = "docparse.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

DnsLabel = Annotated[str, matching(r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=63)]
Timestamp = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]


def cel(*rules: tuple[str, str]) -> dict[str, Any]:
    """Schema extras for (rule, message) pairs that the API server checks when a resource is applied."""
    return {"x-kubernetes-validations": [{"rule": rule, "message": message} for rule, message in rules]}


class Metadata(ApiModel, forbid_unknown_fields=False):
    name: str = ""
    namespace: str = "default"
    uid: str = ""
    generation: int = 1
    resource_version: str = ""
    creation_timestamp: str | None = None
    deletion_timestamp: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)


class Condition(ApiModel, kw_only=True):
    type: str
    status: Literal["True", "False"]
    reason: str
    message: str = ""
    last_transition_time: Timestamp
    observed_generation: int = 0


Conditions = Annotated[
    tuple[Condition, ...],
    Meta(extra_json_schema={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}),
]
