"""Inputs for the scenarios. No two are alike, so that none is reused instead of parsed."""

from tests.support import pdfs

CHINESE_LINE = "今年果园的收成比去年增加了百分之九"


def note(title):
    """One page with little on it, which OCR reads cheaply."""
    return pdfs.pdf(pdfs.article(title, ["The growers have agreed to irrigate only at night."]))


def chinese_note():
    """Its font is not embedded, so drawing it takes one of the machine's."""
    return pdfs.pdf(lambda canvas: pdfs.write(canvas, CHINESE_LINE, top=200, font=pdfs.CHINESE, size=16))


def scans(count):
    return {f"scans/{n}.pdf": pdfs.scanned(note(f"Scanned Note {n}")) for n in range(count)}


def reports(count, pages):
    return {f"reports/{n:04}.pdf": pdfs.report(f"Report {n}", pages) for n in range(count)}


def bad_files():
    return {
        "bad/empty.pdf": b"",
        "bad/error-page.pdf": b"<!DOCTYPE html><html><body>404 Not Found</body></html>",
        "bad/locked.pdf": pdfs.report("Locked", encrypt="a password"),
        "bad/only-a-header.pdf": b"%PDF-1.7\n" + bytes(range(256)) * 8,
    }
