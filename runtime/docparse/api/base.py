"""What every resource and option model shares."""

from typing import dataclass_transform

from msgspec import Meta, Struct, field


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class ApiModel(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """camelCase in manifests, snake_case in Python; an unknown field is an error.

    A constructor checks no types or bounds: values from outside come through `docparse.api.reading`.
    """


class ReportModel(Struct, rename="camel"):
    """Ignores unknown fields, so that an operator can read the reports of a newer runtime."""


class FieldError(ValueError):
    """Raised by `__post_init__` for a rule that no annotation can state. `name` is spelt as in a manifest."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(cause)
        self.name = name


def matching(pattern: str, max_length: int | None = None) -> Meta:
    """`pattern` is read as Kubernetes reads it. Python's own `$` would let a last newline through."""
    exact = pattern.removesuffix("$") + r"\Z" if pattern.endswith("$") else pattern
    return Meta(pattern=exact, max_length=max_length, extra_json_schema={"pattern": pattern})
