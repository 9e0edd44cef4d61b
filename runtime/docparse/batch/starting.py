"""What a run needs before its steps. It imports none of them, so the workers can start while they load."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from docparse.batch.job import Job, passwords_from_environment
from docparse.workers.pool import WorkerPool
from docparse.workers.settings import PoolSettings, default_processes


class Terminated(BaseException):
    """SIGTERM, raised as Ctrl-C is."""


@contextmanager
def stopping_on_sigterm() -> Iterator[None]:
    def stop(*_: object) -> None:
        # A second signal must not cut short the saving of progress.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise Terminated

    previous = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def open_pool(job: Job, processes: int | None = None, passwords: Sequence[str] = ()) -> WorkerPool:
    return WorkerPool(pool_settings(job, processes, passwords))


def pool_settings(job: Job, processes: int | None = None, passwords: Sequence[str] = ()) -> PoolSettings:
    known = (*passwords, *passwords_from_environment())
    processes = processes or default_processes(job.engine)
    return PoolSettings(job.config.parse, job.config.limits, job.engine, known, processes, job.config.vlm)
