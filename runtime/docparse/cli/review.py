"""`docparse review`: pages with their boxes beside what was read from them."""

from argparse import Namespace
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from docparse.api.storage import StorageSpec
from docparse.cli.flags import add_storage_flags, model_from_flags, positive
from docparse.cli.help import CommandParser
from docparse.errors import SetupError
from docparse.logs import configure_logging


def add_arguments(parser: CommandParser) -> None:
    parser.add_argument("output", metavar="OUT", help="the output folder or s3:// prefix of a run")
    parser.add_argument("-o", dest="file", type=Path, default=Path("review.html"), help="default: review.html")
    parser.add_argument("--count", type=positive, default=20, metavar="N", help="pages to show (default: 20)")
    parser.add_argument("--sample", action="store_true", help="show a random sample and not the weakest pages")
    parser.add_argument("--document", default="*", metavar="KEY", help="only this document; a pattern works too")
    parser.add_argument("--run", dest="run_name", metavar="NAME", help="only this run's documents")
    parser.add_argument("--password", action="append", default=[], help="to draw encrypted sources; may be repeated")
    add_storage_flags(parser)


def run(arguments: Namespace) -> int:
    from docparse.batch.job import passwords_from_environment
    from docparse.batch.outputs import open_output
    from docparse.batch.review import review_pages
    from docparse.render.review import review_file

    configure_logging()
    output, wanted = open_output(arguments.output, model_from_flags(StorageSpec, arguments)), arguments.document
    entries = (e for e in output.documents(arguments.run_name) if e.key == wanted or fnmatchcase(e.key, wanted))
    pages = review_pages(
        output, entries, arguments.count, arguments.sample, arguments.password + passwords_from_environment()
    )
    if (first := next(pages, None)) is None:
        raise SetupError(f"{arguments.output} holds no parsed document that matches {wanted}")
    title = f"docparse review: {'a sample' if arguments.sample else 'the weakest pages'} of {arguments.output}"
    try:
        with arguments.file.open("w", encoding="utf-8", errors="replace") as stream:
            stream.writelines(review_file(title, chain([first], pages)))
    except OSError as error:
        raise SetupError(f"cannot write {arguments.file}: {error.strerror}") from error
    print(f"Open {arguments.file} in a browser.")
    return 0
