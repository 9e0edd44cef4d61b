"""A trigger's receiver: its settings, and the HTTP interface that the operator polls.

The pod runs `RECEIVER_COMMAND` with one replica, replaced by Recreate, and needs a writable /tmp.

On `WEBHOOK_PORT`, which faces the network:
    POST /             bucket events, with the token in `WEBHOOK_TOKEN_ENV`
On `CONTROL_PORT`:
    GET /healthz       200 while the receiver's loops are alive
    GET /metrics       Prometheus text
    GET /status        `ReceiverStatus`
    DELETE /batches/ID?outcome=complete|failed&run=NAME
                       the batch's job has ended; repeating it is harmless. Needs `Bearer CONTROL_TOKEN`.
"""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, field

from docparse.api.base import ApiModel, matching
from docparse.api.steps import SampleFailure, SecretVariable, Side, store_variables
from docparse.api.storage import TRIGGERS_FOLDER, InputSpec, OutputSpec, StorageSpec
from docparse.api.tally import DocumentStatus

RECEIVER_COMMAND = ("docparse", "receive")
SETTINGS_ENV = "DOCPARSE_RECEIVER"
"""Holds `ReceiverSettings` as JSON."""
WEBHOOK_TOKEN_ENV = "DOCPARSE_WEBHOOK_TOKEN"
CONTROL_TOKEN_ENV = "DOCPARSE_CONTROL_TOKEN"
WEBHOOK_PORT = 8080
CONTROL_PORT = 8081

RECENT_FAILURES = 10
BATCH_ID_PATTERN = r"^[0-9a-z]{12}$"
BatchOutcome = Literal["complete", "failed"]


class WebhookSource(ApiModel):
    require_token: bool = True
    """Refuse requests that lack the bearer token."""
    max_body_bytes: Annotated[int, Meta(ge=1024, le=64 << 20)] = 1 << 20
    """Refuse larger requests."""


class SqsSource(ApiModel):
    queue_url: Annotated[str, matching(r"^https?://\S+$", max_length=2048)]
    """The queue that gets the bucket's events: directly, through SNS or through EventBridge."""
    region: str | None = None
    """The queue's region, where its URL does not name one."""


class Batching(ApiModel):
    max_keys: Annotated[int, Meta(ge=1, le=100_000)] = 1000
    """The most objects in one job."""
    quiet_seconds: Annotated[int, Meta(ge=0, le=3600)] = 1
    """Start a job once no event has come for this long."""
    max_wait_seconds: Annotated[int, Meta(ge=1, le=86_400)] = 30
    """Start a job once an object has waited this long, even while events keep coming."""
    max_jobs: Annotated[int, Meta(ge=1, le=100)] = 2
    """The most jobs that run at once. While they run, new objects gather into the next batch."""


class ReceiverSettings(ApiModel):
    """With neither `webhook` nor `sqs`, the sweep is the only source."""

    name: Annotated[str, matching(r"^[a-z0-9][a-z0-9._-]*$")]
    """Names the state's folder, so it differs between triggers that share an output."""
    input: InputSpec
    output: OutputSpec
    storage: StorageSpec = field(default_factory=StorageSpec)
    webhook: WebhookSource | None = None
    sqs: SqsSource | None = None
    batching: Batching = Batching()
    sweep_seconds: Annotated[int, Meta(ge=1)] = 900
    backfill: bool = True
    """Also parse what was there before the trigger."""
    retry_failed: int = 0

    def storage_of(self, side: Side) -> StorageSpec:
        return (self.input.storage if side == "input" else self.output.storage) or self.storage

    def secret_variables(self) -> list[SecretVariable]:
        sides: tuple[Side, ...] = ("input", "output")
        return [variable for side in sides for variable in store_variables(side, self.storage_of(side).secret_ref)]

    @property
    def state_uri(self) -> str:
        return f"{self.output.uri.rstrip('/')}/{TRIGGERS_FOLDER}{self.name}/"

    def batch_uri(self, batch_id: str) -> str:
        """The list of keys that a batch's job takes as its input."""
        return f"{self.state_uri}batches/{batch_id}.json"


class Batch(ApiModel):
    id: Annotated[str, matching(BATCH_ID_PATTERN)]
    keys: Annotated[int, Meta(ge=1)]


class ReceiverStatus(ApiModel):
    batches: Annotated[list[Batch], Meta(max_length=1000)]
    """Batches that need a job, oldest first. Each stays here until it is deleted."""
    backlog: Annotated[int, Meta(ge=0)]
    """Objects that are in no batch yet."""
    counts: dict[DocumentStatus, int] = field(default_factory=dict)
    pages: int = 0
    failing: int = 0
    recent_failures: Annotated[list[SampleFailure], Meta(max_length=RECENT_FAILURES)] = field(default_factory=list)
    last_event_time: datetime | None = None
    last_sweep_time: datetime | None = None
    errors: Annotated[list[str], Meta(max_length=10)] = field(default_factory=list)
    """What is wrong now, in plain words. An entry goes when its cause does."""
