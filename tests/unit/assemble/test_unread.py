"""What goes unread in a margin is a loss only if it does not repeat."""

import pytest

import docparse
from tests.support.pdfs import pdf, write
from tests.support.scans import LINES, body, outlined, pasted, picture_of


def parsed(*draws):
    pages = (lambda canvas, draw=draw: (body()(canvas), draw(canvas)) for draw in draws)
    return docparse.parse(pdf(*pages), ocr="never")


def logo(text):
    return pasted(picture_of(lambda canvas: write(canvas, text, 4, 20, size=14)).crop((0, 0, 400, 80)), 72, 20, 144, 29)


@pytest.mark.parametrize(
    ("lines", "top", "faulty"),
    [((3, 3), 760, []), ((3,), 760, [1]), ((3, 3, 2), 760, [3]), ((3, 3), 400, [1, 2])],
)
def test_unread_outlines_are_lost_unless_they_repeat_in_a_margin(lines, top, faulty):
    document = parsed(*(outlined([LINES[line]], top=top) for line in lines))
    assert [page.number for page in document.pages if page.errors] == faulty
    assert document.status == ("partial" if faulty else "parsed")


def test_a_small_picture_in_a_margin_gives_a_warning_unless_it_repeats():
    document = parsed(logo("Acme Orchards"), logo("Acme Orchards"), logo("Invoice 70253"))
    assert [[warning.code for warning in page.warnings] for page in document.pages] == [[], [], ["unexplained_ink"]]
    assert document.status == "parsed"
