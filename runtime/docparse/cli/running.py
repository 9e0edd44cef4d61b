"""What `parse` and `run` share: plan, work and finish on this machine, then say how it went."""

import atexit
import gc
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from docparse.api.inference import EngineSettings
from docparse.api.steps import PASSWORDS_ENV, StepConfig
from docparse.api.tally import DocumentStatus, Tally
from docparse.cli.engine_flags import add_engine_flags
from docparse.cli.flags import positive
from docparse.cli.help import CommandParser
from docparse.logs import configure_logging

if TYPE_CHECKING:
    from docparse.batch.job import Job
    from docparse.workers.pool import WorkerPool


def add_running_flags(parser: CommandParser) -> None:
    parser.add_argument("--workers", type=positive, metavar="N", help="processes to parse in (default: one a CPU)")
    parser.add_argument("--dry-run", action="store_true", help="estimate the run from a sample, and write nothing")
    text = "parse only the inputs that the output records as failed, without listing the source"
    parser.add_argument("--retry-failed", action="store_true", help=text)
    text = f"a password to try on encrypted files; repeat it, or put one a line in {PASSWORDS_ENV}"
    parser.add_argument("--password", action="append", default=[], help=text)
    add_engine_flags(parser)


def run_here(config: StepConfig, engine: EngineSettings, arguments: Namespace, sources: Sequence[str] = ()) -> int:
    # Imported here to keep --help quick.
    from docparse.batch.job import Job
    from docparse.batch.starting import Terminated, open_pool, stopping_on_sigterm
    from docparse.storage import COMMAND_PATIENCE_SECONDS

    configure_logging()
    atexit.register(gc.freeze)  # The interpreter's last collection frees nothing that matters, slowly.
    job = Job(config, engine, sources, COMMAND_PATIENCE_SECONDS, only_failed=arguments.retry_failed)
    try:
        with stopping_on_sigterm(), open_pool(job, arguments.workers, arguments.password) as pool:
            if not os.access(config.output.uri, os.F_OK):
                pool.prepare()  # A new folder means work for certain, and a bucket takes longer to list than this.
            return _estimate(job, pool) if arguments.dry_run else _parse(job, pool)
    except (KeyboardInterrupt, Terminated) as stop:
        print("docparse: stopped; the same command goes on from here", file=sys.stderr)
        return 128 + (signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT)


def exit_status(tally: Tally) -> int:
    """Files of other kinds among the documents are no fault, unless there is nothing else."""
    faulty = tally.counts.keys() & {DocumentStatus.FAILED, DocumentStatus.PARTIAL}
    return int(bool(faulty) or tally.counts.keys() == {DocumentStatus.UNSUPPORTED})


def _parse(job: "Job", pool: "WorkerPool") -> int:
    from docparse.batch.plan import make_plan
    from docparse.batch.steps import finishing_if_stopped, work_and_finish
    from docparse.cli.summaries import describe_briefly, print_lines

    if export := job.config.export:
        from docparse.export.exporter import check_export, export_job

        check_export(export, job.output, job.open_beside_output(export.uri))
    plan = make_plan(job, pods=None)
    with finishing_if_stopped(job):
        summary = work_and_finish(job, plan, pool)
    print_lines(describe_briefly(summary, job.config.output.uri))
    if export:
        export_job(job, export)
    return exit_status(summary.tally)


def _estimate(job: "Job", pool: "WorkerPool") -> int:
    from docparse.batch.dry_run import estimate
    from docparse.cli.summaries import describe_estimate, print_lines

    print_lines(describe_estimate(estimate(job, pool)))
    return 0
