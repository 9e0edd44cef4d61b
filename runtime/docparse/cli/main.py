"""Entry point. Only the chosen command's module is imported, which keeps start-up short."""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

from docparse.cli.help import CommandParser
from docparse.errors import DocparseError
from docparse.logs import printable
from docparse.version import __version__

COMMANDS = {
    "parse": "parse files, folders or s3:// URIs",
    "run": "run a DocParseJob manifest on this machine",
    "report": "show a run's counts, failures and weakest pages",
    "prune": "remove the results of deleted sources, and old runs",
    "review": "write an HTML page that shows pages beside their results",
    "export": "write an output as Parquet or JSONL shards",
    "serve": "parse uploads over HTTP",
    "diff": "compare two runs",
    "models": "fetch models, or export a Triton model repository",
    "doctor": "check models, device, fonts, store and Triton",
    "step": "run one step of a cluster job (used by the operator)",
    "receive": "receive bucket events for a DocParseTrigger (used by the operator)",
}
# At Python's own 700, start-up collects dozens of times and frees next to nothing. Forked workers inherit it.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = CommandParser(prog="docparse", description="Turn PDFs and scans into Markdown and JSON.")
    parser.add_argument("--version", action="version", version=f"docparse {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    chosen = [name for name in arguments[:1] if name in COMMANDS]
    for name in chosen or COMMANDS:
        command = commands.add_parser(name, help=COMMANDS[name], description=COMMANDS[name])
        if chosen:
            module = import_module(f"docparse.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    parsed = parser.parse_args(arguments)
    try:
        return int(parsed.run(parsed))
    except DocparseError as error:
        print(f"docparse: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Exception:  # noqa: BLE001 - Python's own status, 1, would say that the other documents were written
        traceback.print_exc()
        return os.EX_SOFTWARE
