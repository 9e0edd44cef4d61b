"""What goes unread in a margin is a loss only if it does not repeat."""

import pytest

import docparse
from docparse.readers.pdf import calls
from tests.support.pdfs import pdf, write
from tests.support.scans import LINES, body, outlined, pasted, picture_of


def parsed(*draws):
    pages = (lambda canvas, draw=draw: (body()(canvas), draw(canvas)) for draw in draws)
    return docparse.parse(pdf(*pages), ocr="never")


def logo(text, size=(144, 29)):
    return pasted(picture_of(lambda canvas: write(canvas, text, 4, 20, size=14)).crop((0, 0, 400, 80)), 72, 20, *size)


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


def test_a_picture_with_the_proportions_of_a_logo_gives_no_warning():
    assert not parsed(logo("Acme", (130, 40))).pages[0].warnings


def test_a_footer_that_repeats_does_not_excuse_the_outlines_above_it():
    def statement(*rows):
        footer, amounts = outlined([LINES[3]], top=760), outlined(rows, top=200)
        return lambda canvas: (write(canvas, "Statement", top=150), footer(canvas), amounts(canvas))

    data = pdf(statement("Rent 1250", "Fuel 3487"), statement("Rent 980", "Wages 7712"))
    assert docparse.parse(data, ocr="never").status == "partial"


def test_a_pile_of_pictures_in_a_margin_is_not_read_once_for_each(monkeypatch):
    names, buffer, one = [], calls.buffer, logo("Acme Orchards")
    monkeypatch.setattr(calls, "buffer", lambda name, *rest: names.append(name) or buffer(name, *rest))
    parsed(lambda canvas: [one(canvas) for _ in range(510)])
    assert 0 < names.count("FPDFImageObj_GetImageDataRaw") < 1000
