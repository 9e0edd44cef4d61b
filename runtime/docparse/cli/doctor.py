"""`docparse doctor`: models, device, fonts, store and Triton, checked."""

from argparse import Namespace
from functools import partial

from docparse.batch.job import Job
from docparse.batch.manifest import load_job
from docparse.checks.doctor import check_fonts, model_checks, store_checks
from docparse.checks.second_reader import check_second_reader
from docparse.cli.engine_flags import add_engine_flags, job_engine_settings
from docparse.cli.flags import add_vlm_flags, vlm_from_flags
from docparse.cli.help import CommandParser
from docparse.cli.summaries import print_lines
from docparse.errors import DocparseError
from docparse.inference.store import ModelStore
from docparse.logs import configure_logging
from docparse.storage import COMMAND_PATIENCE_SECONDS


def add_arguments(parser: CommandParser) -> None:
    parser.add_argument(
        "manifest", nargs="?", metavar="job.yaml", help="also check this job's stores and model servers"
    )
    add_engine_flags(parser)
    add_vlm_flags(parser)


def run(arguments: Namespace) -> int:
    configure_logging()
    spec = load_job(arguments.manifest).spec if arguments.manifest else None
    with job_engine_settings(arguments, spec.triton if spec else None) as settings:
        checks = [*model_checks(settings, ModelStore(settings)), ("fonts", check_fonts)]
        if vlm := vlm_from_flags(arguments) or (spec.vlm if spec else None):
            checks.append(("second reader", partial(check_second_reader, vlm)))
        if spec:
            checks += store_checks(Job(spec.step_config("doctor"), settings, (), COMMAND_PATIENCE_SECONDS))
        failed = False
        for name, check in checks:
            try:
                verdict, text = "ok", check()
            except DocparseError as error:
                verdict, text, failed = "FAIL", str(error), True
            print_lines([f"{verdict:<5}{name:<18} {text}"])
    if not spec:
        print("No store was checked: give a job's manifest for that.")
    elif spec.accelerator:
        print(f"This machine was checked, not the pool {spec.accelerator.profile}: run doctor in a pod there for that.")
    return int(failed)
