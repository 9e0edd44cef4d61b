"""Where a job reads and writes, and the limits on what it accepts."""

from typing import Annotated, Literal

from msgspec import Meta

from docparse.api.base import ApiModel, matching

TRIGGERS_FOLDER = "_docparse/triggers/"

Uri = Annotated[str, Meta(min_length=1, max_length=1100)]
Pattern = Annotated[str, Meta(min_length=1, max_length=1024)]
Key = Annotated[str, Meta(min_length=1, max_length=1024)]


class SecretRef(ApiModel):
    name: Annotated[str, matching(r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$", max_length=253)]
    """The name of a Secret in the same namespace, in lower case."""


class StorageSpec(ApiModel):
    """How to reach an S3-compatible store."""

    endpoint: Annotated[str, matching(r"^https?://[^\s/@]+(/\S*)?$", max_length=2048)] | None = None
    """The store's URL, starting with http:// or https://. Leave it out for AWS."""
    region: Annotated[str, matching(r"^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?$", max_length=63)] | None = None
    """The bucket's region, such as us-east-1, where the store needs one."""
    addressing_style: Literal["auto", "path", "virtual"] = "auto"
    """Whether the bucket goes in the URL's path or its host name. Aliyun OSS needs virtual."""
    secret_ref: SecretRef | None = None
    """Holds AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN, ca.crt and PDF_PASSWORDS.
    Without keys, the pod's workload identity is used."""


class InputSpec(ApiModel):
    """The documents to parse. An object's key is its name relative to `uri`."""

    uri: Uri
    """A prefix such as s3://docs/reports/, or one object. `docparse run` also takes a local path."""
    include: Annotated[tuple[Pattern, ...], Meta(max_length=64)] = ()
    """Take only keys that match one of these patterns, such as *.pdf. Case is ignored, and * crosses slashes."""
    exclude: Annotated[tuple[Pattern, ...], Meta(max_length=64)] = ()
    """Leave out keys that match one of these patterns."""
    keys: Annotated[tuple[Key, ...], Meta(max_length=100)] = ()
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
    replace: bool = False
    """Replace a result even with one that has fewer pages or formats, or that is of another file of the same name."""
    delete_orphans: bool = False
    """Delete the result of each source that no longer exists."""


class Limits(ApiModel):
    """What one document may cost. None of it is part of a result's identity."""

    file_megabytes: Annotated[int, Meta(ge=1)] = 2048
    """A larger file fails as too_large, without being read."""
    document_pages: Annotated[int, Meta(ge=1)] = 50_000
    """A document with more pages to parse fails as too_large."""
    page_seconds: Annotated[int, Meta(ge=1)] = 300
    """A page that takes longer is given up, and its document is partial."""
    process_megabytes: Annotated[int, Meta(ge=64)] = 4096
    """A page that needs more memory is given up. In a pod, the cap is also kept below the pod's memory limit."""
