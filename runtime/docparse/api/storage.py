"""Where a job reads and writes, and the limits on what it accepts."""

from typing import Annotated, Literal

from pydantic import Field

from docparse.api.base import ApiModel

Uri = Annotated[str, Field(min_length=1, max_length=1100)]
Pattern = Annotated[str, Field(min_length=1, max_length=1024)]
Key = Annotated[str, Field(min_length=1, max_length=1024)]


class SecretRef(ApiModel):
    name: str = Field(pattern=r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$", max_length=253)
    """A Secret in the same namespace."""


class StorageSpec(ApiModel):
    """How to reach an S3-compatible store."""

    endpoint: str | None = Field(default=None, pattern=r"^https?://[^\s/@]+(/\S*)?$", max_length=2048)
    """The store's URL. Leave it out for AWS."""
    region: str | None = Field(default=None, pattern=r"^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?$", max_length=63)
    """The bucket's region, where the store needs one."""
    addressing_style: Literal["auto", "path", "virtual"] = "auto"
    """Whether the bucket goes in the URL's path or its host name. Aliyun OSS needs virtual."""
    secret_ref: SecretRef | None = None
    """Holds AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN, ca.crt and PDF_PASSWORDS.
    Without keys, the pod's workload identity is used."""


class InputSpec(ApiModel):
    """The documents to parse. An object's key is its name relative to `uri`."""

    uri: Uri
    """A prefix such as s3://docs/reports/, or one object. `docparse run` also takes a local path."""
    include: tuple[Pattern, ...] = Field(default=(), max_length=64)
    """Take only keys that match one of these patterns, such as *.pdf. Case is ignored, and * crosses slashes."""
    exclude: tuple[Pattern, ...] = Field(default=(), max_length=64)
    """Leave out keys that match one of these patterns."""
    keys: tuple[Key, ...] = Field(default=(), max_length=100)
    """Take these keys instead of listing the prefix."""
    keys_from: Uri | None = None
    """Take the keys in this file instead of listing the prefix. It is in the input's or the output's bucket, and holds
    one key a line, or, if its name ends in .json, an array of keys."""
    storage: StorageSpec | None = None
    """Replaces the job's storage settings for the input."""


class OutputSpec(ApiModel):
    """Where results go. The key a/b.pdf gives the folder a/b.pdf/."""

    uri: Uri
    """A prefix such as s3://parsed/reports/. `docparse run` also takes a local path."""
    storage: StorageSpec | None = None
    """Replaces the job's storage settings for the output."""


class Limits(ApiModel):
    """What one document may cost. None of it is part of a result's identity."""

    file_megabytes: int = Field(default=2048, ge=1)
    """A larger file fails as too_large, without being read."""
    document_pages: int = Field(default=50_000, ge=1)
    """A document with more pages to parse fails as too_large."""
    page_seconds: int = Field(default=300, ge=1)
    """A page that takes longer is given up, and its document is partial."""
    process_megabytes: int = Field(default=4096, ge=64)
    """A page that needs more memory is given up. In a pod, the cap is also kept below the pod's memory limit."""
