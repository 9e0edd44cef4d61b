"""Logs on standard error: one JSON object a line in a pod, plain lines in a terminal."""

import json
import logging
import os
from datetime import UTC, datetime

_STANDARD_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}
# These chatter, and at debug level some print request headers, which hold credentials.
_LIBRARIES = ("boto3", "botocore", "s3transfer", "urllib3", "httpx", "httpx2", "kubernetes", "pikepdf", "PIL")


def printable(text: str) -> str:
    """Text from a key or a document, with all that a terminal would act on written as escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u3000" else c.encode("unicode_escape").decode() for c in text)


class JsonFormatter(logging.Formatter):
    """Adds to each line whatever was passed as `extra`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        extra = {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        return json.dumps(extra | line, default=str, ensure_ascii=False)


class TerminalFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        level = "" if record.levelno == logging.INFO else f"{record.levelname.lower()}: "
        return level + printable(record.message)


def configure_logging() -> None:
    """DOCPARSE_LOG_FORMAT (json or text) and DOCPARSE_LOG_LEVEL override the defaults."""
    default = "json" if "KUBERNETES_SERVICE_HOST" in os.environ else "text"
    as_json = os.environ.get("DOCPARSE_LOG_FORMAT", default) == "json"
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if as_json else TerminalFormatter())
    level = os.environ.get("DOCPARSE_LOG_LEVEL") or "info"
    number = logging.getLevelNamesMapping().get(level.upper())
    logging.basicConfig(level=logging.INFO if number is None else number, handlers=[handler], force=True)
    if number is None:
        logging.getLogger(__name__).warning("DOCPARSE_LOG_LEVEL is not debug, info, warning or error, so info is used")
    for library in _LIBRARIES:
        logging.getLogger(library).setLevel(logging.WARNING)
