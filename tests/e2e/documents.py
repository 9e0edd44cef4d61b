"""Inputs for the scenarios. No two are alike, so that none is reused instead of parsed."""

from tests.support import pdfs

CHINESE_LINE = "今年果园的收成比去年增加了百分之十九"


def sentence_of(title):
    return f"{title} says that the growers will irrigate only at night."


def note(title):
    """One page with little on it, which OCR reads cheaply."""
    return pdfs.pdf(pdfs.article(paragraphs=[sentence_of(title), "The next meeting is in April."]))


def chinese_note():
    """Its font is not embedded, so drawing it takes one of the machine's."""
    text = f"调查小组在春天走遍了东边的每一片果园{CHINESE_LINE}合作社计划在秋天以前建成第二座冷库。"
    return pdfs.pdf(lambda canvas: pdfs.paragraph(canvas, text, top=300, columns=18, font=pdfs.CHINESE, size=14))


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
