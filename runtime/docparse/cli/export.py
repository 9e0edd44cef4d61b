"""`docparse export`: an output as Parquet or JSONL shards."""

from argparse import Namespace

from docparse.api.export import ExportSpec
from docparse.api.fields import fields_of
from docparse.api.options import ParseOptions
from docparse.api.storage import StorageSpec
from docparse.cli.flags import add_model_flags, add_storage_flags, model_from_flags
from docparse.cli.help import CommandParser
from docparse.errors import SetupError
from docparse.logs import configure_logging, printable

_CHUNKING = ("chunk_size", "chunk_overlap", "chunk_tokenizer")


def add_arguments(parser: CommandParser) -> None:
    parser.add_argument("source", metavar="OUT", help="the output of `docparse parse` or of a job")
    parser.add_argument("-o", "--output", required=True, metavar="DEST", help="a folder or an s3:// prefix")
    parser.add_argument("--since", metavar="RUN", help="take only what has changed after this run, deletions included")
    add_model_flags(parser, "what to write", ExportSpec, *(name for name in fields_of(ExportSpec) if name != "uri"))
    add_model_flags(parser, "to make chunks anew, in place of any that are stored", ParseOptions, *_CHUNKING)
    add_storage_flags(parser)


def run(arguments: Namespace) -> int:
    from docparse.batch.outputs import open_output
    from docparse.export.exporter import export
    from docparse.storage import COMMAND_PATIENCE_SECONDS, open_store

    configure_logging()
    if "" in (arguments.source, arguments.output, arguments.since):
        raise SetupError("the output, the destination or --since is an empty string")
    spec, storage = model_from_flags(ExportSpec, arguments, uri="-"), model_from_flags(StorageSpec, arguments)
    rechunk = any(hasattr(arguments, name) for name in _CHUNKING)
    if rechunk and spec.rows != "chunks":
        raise SetupError("chunk settings need --rows chunks")
    if spec.incremental and arguments.since:
        raise SetupError("give --since or --incremental, not both")
    target = open_store(arguments.output, storage, "output", COMMAND_PATIENCE_SECONDS)
    chunking = model_from_flags(ParseOptions, arguments)
    manifest = export(open_output(arguments.source, storage), target, spec, chunking, rechunk, arguments.since)
    counts = {
        "rows": spec.rows,
        "deletions": "deletions",
        "left_out": "documents filtered out or empty",
        "unreadable": "results unreadable",
    }
    totals = (
        f"{manifest.total(name):,} {noun}" for name, noun in counts.items() if manifest.total(name) or name == "rows"
    )
    print(printable(f"{', '.join(totals)}. Shards in {target.uri}{manifest.folder}: {len(manifest.shards):,}."))
    if manifest.run and not spec.incremental:
        print(f"For later changes: --since {manifest.run}")
    return int(manifest.total("unreadable") > 0)
