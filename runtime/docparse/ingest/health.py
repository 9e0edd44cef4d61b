"""What the receiver tells of itself: its current faults and its metrics."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge

from docparse.api.receiver import BatchOutcome
from docparse.errors import DocparseError
from docparse.ingest.events import Outcome

log = logging.getLogger(__name__)

_STALLED_SECONDS = 60
_MAX_MESSAGE = 400


class Faults:
    """The latest failure of each activity, kept until that activity next succeeds."""

    def __init__(self) -> None:
        self._failures: dict[str, str] = {}
        self._running: dict[object, tuple[str, float]] = {}

    @contextmanager
    def watch(self, activity: str, brief: bool = True) -> Iterator[None]:
        """A `brief` activity is also at fault while it hangs, as it does while a store waits out an outage."""
        token = object()
        if brief:
            self._running[token] = (activity, time.monotonic())
        try:
            yield
        except Exception as error:
            message = f"{activity} failed: {error}"[:_MAX_MESSAGE]
            if self._failures.get(activity) != message:
                log.error(message, exc_info=not isinstance(error, DocparseError))
            self._failures[activity] = message
            raise
        else:
            self.forget(activity)
        finally:
            self._running.pop(token, None)

    def forget(self, activity: str) -> None:
        self._failures.pop(activity, None)

    def current(self) -> list[str]:
        limit = time.monotonic() - _STALLED_SECONDS
        stalled = sorted({activity for activity, started in self._running.copy().values() if started < limit})
        return [*self._failures.copy().values(), *(f"{activity} is waiting for the store" for activity in stalled)]


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.events = self._counter("events", "Bucket events and refused requests.", "outcome", *Outcome)
        self.objects = self._counter("objects", "Objects put in batches.", "found_by", "event", "sweep")
        self.batches = self._counter("batches", "Batches whose job ended.", "outcome", *get_args(BatchOutcome))
        self.backlog = self._gauge("backlog_objects", "Objects that wait for a job.")
        self.errors = self._gauge("errors", "Faults that the trigger's status shows now.")
        self.last_sweep = self._gauge("last_sweep_timestamp_seconds", "When the input was last listed to its end.")

    def _counter(self, name: str, text: str, label: str, *values: str) -> Counter:
        counter = Counter(f"docparse_receiver_{name}", text, [label], registry=self.registry)
        for value in values:
            counter.labels(value)
        return counter

    def _gauge(self, name: str, text: str) -> Gauge:
        return Gauge(f"docparse_receiver_{name}", text, registry=self.registry)
