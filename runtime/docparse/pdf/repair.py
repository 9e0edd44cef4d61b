"""One attempt, with qpdf, to recover a file that PDFium refuses."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import pikepdf

from docparse.document import Problem
from docparse.errors import DocumentError, Reason

_MOST_MISSING_PAGES = 100_000
# Lets qpdf rebuild a file that was cut off before its trailer; it finds the catalog by itself.
_EMPTY_TRAILER = b"\nendstream\nendobj\ntrailer\n<< >>\nstartxref\n0\n%%EOF\n"


@dataclass(frozen=True, slots=True)
class Repaired:
    data: bytes
    lost_pages: frozenset[int]
    problems: list[Problem]


def repair(data: bytes, passwords: Sequence[str]) -> Repaired:
    """Blank pages stand in for the lost ones, so that the others keep their numbers."""
    for password in ("", *passwords):
        try:
            with pikepdf.open(io.BytesIO(data), password=password, inherit_page_attributes=False) as damaged:
                return _rebuild(damaged)
        except pikepdf.PasswordError:
            continue
        except (pikepdf.PdfError, RuntimeError, ValueError) as error:
            raise DocumentError(Reason.CORRUPT, "the PDF is damaged or cut short, and no page survives") from error
    raise DocumentError(Reason.ENCRYPTED, "the PDF is damaged and encrypted, and no given password opens it")
