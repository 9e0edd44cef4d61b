"""Per-stage latency, collected without the stages knowing who reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter

from docparse.api.stages import Stage

Timings = list[tuple[Stage, float]]

_timings: ContextVar[Timings | None] = ContextVar("timings", default=None)


@contextmanager
def collect_timings() -> Iterator[Timings]:
    """Gather the seconds of every `timed` block that runs inside."""
    timings: Timings = []
    token = _timings.set(timings)
    try:
        yield timings
    finally:
        _timings.reset(token)


@contextmanager
def timed(stage: Stage) -> Iterator[None]:
    started = perf_counter()
    try:
        yield
    finally:
        if (timings := _timings.get()) is not None:
            timings.append((stage, perf_counter() - started))
