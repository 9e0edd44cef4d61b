"""`docparse step`: one step of a cluster job, which ends by writing its report for the operator."""

import logging
import os
import socket
import time
from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path

from docparse.api.inference import EngineSettings
from docparse.api.reading import from_json
from docparse.api.steps import (
    CONFIG_ENV,
    MAX_SAMPLES,
    SHARD_ENV,
    TERMINATION_LOG,
    ExitCode,
    Step,
    StepConfig,
    StepReport,
    parse_shards,
)
from docparse.batch.finish import finish
from docparse.batch.job import Job
from docparse.batch.ledger import count_entries
from docparse.batch.plan import is_small, make_plan
from docparse.batch.progress import Progress
from docparse.batch.starting import Terminated, open_pool, stopping_on_sigterm
from docparse.batch.steps import work_and_finish
from docparse.batch.summary import Summary, as_samples, worst_entries
from docparse.batch.work import ShardWork
from docparse.errors import DocparseError, InvalidValueError, SetupError, UnavailableError
from docparse.logs import configure_logging
from docparse.storage import PATIENCE_SECONDS, MissingSecretError, check_secrets
from docparse.storage.base import RefusedError

log = logging.getLogger(__name__)

# Short, so that a mistyped endpoint soon shows in the job's status.
_PLAN_PATIENCE_SECONDS = 45.0
_CONNECT_SECONDS = 5.0


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("step", choices=[step.value for step in Step], help=f"its settings are JSON in {CONFIG_ENV}")
    parser.add_argument("--report", type=Path, default=TERMINATION_LOG, metavar="FILE", help="default: %(default)s")


def run(arguments: Namespace) -> int:
    configure_logging()
    report, code = StepReport(step=Step(arguments.step)), ExitCode.DONE
    try:
        with stopping_on_sigterm():
            job = _job(report.step)
            report.ledger = job.run.address
            {Step.PLAN: _plan, Step.WORK: _work, Step.FINISH: _finish}[report.step](job, report)
    except Terminated:
        report.error, code = "stopped by SIGTERM", ExitCode.TERMINATED
    except DocparseError as error:
        report.error, code = str(error), _exit_code(error, report.step)
    except Exception as error:
        log.exception("unexpected error")
        report.error, code = f"docparse has a fault here: {type(error).__name__}: {error}", ExitCode.RETRY
    fields = {"step": report.step, "shard": report.shard, "counts": report.tally.counts, "exit_code": code}
    level = logging.INFO if code in (ExitCode.DONE, ExitCode.TERMINATED) else logging.ERROR
    log.log(level, "%s: %s", report.step, report.error or "done", extra=fields)
    arguments.report.write_text(report.to_message(), encoding="utf-8")
    return code


def _exit_code(error: DocparseError, step: Step) -> ExitCode:
    if isinstance(error, MissingSecretError):
        return ExitCode.WAIT
    # Keys that served the plan have been rotated, and the next pod reads the new ones.
    is_rotation = isinstance(error, RefusedError) and error.blames_credentials and step is not Step.PLAN
    return ExitCode.RETRY if is_rotation or isinstance(error, UnavailableError) else ExitCode.FATAL


def _job(step: Step) -> Job:
    try:
        config = from_json(os.environ.get(CONFIG_ENV, ""), StepConfig)
    except InvalidValueError as error:
        raise SetupError(
            f"{CONFIG_ENV} cannot be used ({error}); are the operator and this image one release?"
        ) from error
    check_secrets(config.secret_variables())
    patience = _PLAN_PATIENCE_SECONDS if step is Step.PLAN else PATIENCE_SECONDS
    return Job(config, EngineSettings.from_env(), first_patience=patience)


def _plan(job: Job, report: StepReport) -> None:
    with open_pool(job) as pool:
        plan = make_plan(job, job.config.workers)
        report.listed = plan.listed
        if not plan.shards or (job.config.plan_may_work and is_small(plan)):
            _conclude(job, work_and_finish(job, plan, pool, log_faults=True), report)
            return
    for _, entries in job.run.read_numbered(plan, job.run.parts(plan)[plan.shards :]):
        report.tally.add(count_entries(entries.values()))
    report.shards = plan.shards


def _work(job: Job, report: StepReport) -> None:
    if not (index := os.environ.get(SHARD_ENV, "")).isdecimal():
        raise SetupError(f"{SHARD_ENV} must hold the number of a shard")
    report.shard = sorted(parse_shards(job.config.shards))[int(index)] if job.config.shards else int(index)
    if job.config.awaits_triton and job.engine.triton_url:
        _wait_for_server(job.engine.triton_url)
    with open_pool(job) as pool:
        work = ShardWork(job, report.shard, pool)
        try:
            with Progress(len(work.tasks), log_faults=True) as progress:
                work.run(progress)
        finally:
            report.tally = work.journal.tally()
            report.samples = as_samples(worst_entries(work.journal.entries.values(), MAX_SAMPLES))


def _wait_for_server(address: str) -> None:
    """A shared Triton's Service has no address until a replica is ready, and the job's status says why not."""
    host, _, port = address.rpartition(":")
    for tries in count():
        try:
            socket.create_connection((host, int(port)), _CONNECT_SECONDS).close()
        except OSError as error:
            if not tries % 60:
                log.info("waiting for Triton at %s: %s", address, error)
            time.sleep(1)
        else:
            return


def _finish(job: Job, report: StepReport) -> None:
    _conclude(job, finish(job.run), report)


def _conclude(job: Job, summary: Summary, report: StepReport) -> None:
    if job.config.export:
        from docparse.export.exporter import export_job

        export_job(job, job.config.export)
    report.final, report.listed, report.tally = True, summary.listed, summary.tally
    report.samples = summary.failures[:MAX_SAMPLES]
