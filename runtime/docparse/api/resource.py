"""What the two custom resources share: their group, metadata, conditions and CEL rules."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from docparse.api.base import ApiModel

GROUP = "docparse.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

DnsLabel = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=63)]
Timestamp = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


def cel(*rules: tuple[str, str]) -> dict[str, Any]:
    """Schema extras for (rule, message) pairs that the API server checks when a resource is applied."""
    return {"x-kubernetes-validations": [{"rule": rule, "message": message} for rule, message in rules]}


class Metadata(ApiModel):
    model_config = ConfigDict(extra="ignore")

    name: str = ""
    namespace: str = "default"
    uid: str = ""
    generation: int = 1
    resource_version: str = ""
    creation_timestamp: str | None = None
    deletion_timestamp: str | None = None
    labels: dict[str, str] = Field(default_factory=dict)
    annotations: dict[str, str] = Field(default_factory=dict)


class Condition(ApiModel):
    type: str
    status: Literal["True", "False"]
    reason: str
    message: str = ""
    last_transition_time: Timestamp
    observed_generation: int = 0


Conditions = Annotated[
    tuple[Condition, ...],
    Field(json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}),
]
