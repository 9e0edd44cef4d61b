"""The three steps in a row, as one machine runs them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from docparse.batch.finish import finish
from docparse.batch.job import Job
from docparse.batch.ledger import Plan
from docparse.batch.progress import Progress
from docparse.batch.summary import Summary
from docparse.batch.work import STOP_SECONDS, ShardWork
from docparse.errors import DocparseError
from docparse.threads import in_thread
from docparse.workers.pool import WorkerPool


@contextmanager
def finishing_if_stopped(job: Job) -> Iterator[None]:
    """For a run that nothing will resume: account for its inputs all the same, if the store allows."""
    try:
        yield
    except BaseException:
        with suppress(DocparseError, TimeoutError):
            in_thread(finish, job.run).result(STOP_SECONDS)
        raise


def work_and_finish(job: Job, plan: Plan, pool: WorkerPool, *, log_faults: bool = False) -> Summary:
    with Progress(plan.to_parse, log_faults=log_faults) as progress:
        for shard in range(plan.shards):
            ShardWork(job, shard, pool, is_alone=True).run(progress)
    return finish(job.run)
