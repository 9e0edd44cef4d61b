"""What PDFium passes over in silence makes the document partial."""

import zlib

import pytest
from pikepdf import AttachedFileSpec, Dictionary, Name

import docparse
from docparse.readers.pdf import PdfFile
from tests.support.pdfs import article, pdf, report
from tests.support.reading import edited
from tests.support.scans import encoded, pasted, photo

FAULTS = {
    "start wiped": lambda raw: bytes(40) + raw[40:],
    "middle wiped": lambda raw: raw[: len(raw) // 2] + bytes(40) + raw[len(raw) // 2 + 40 :],
    "cut short": lambda raw: raw[: len(raw) // 2],
}


def with_second_page(change):
    def rewrite(file):
        contents = file.pages[1].Contents
        contents.write(change(zlib.compress(contents.read_bytes())), filter=Name.FlateDecode)

    return edited(report(pages=3), rewrite)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_damaged_content_stream_names_its_page(fault):
    result = docparse.parse(with_second_page(FAULTS[fault]))
    assert [(error.reason, error.message[:6]) for error in result.errors] == [("corrupt", "page 2")]
    assert "part 3" in result.markdown


def test_a_stream_that_only_lacks_its_checksum_is_sound():
    assert docparse.parse(with_second_page(lambda raw: raw[:-4])).status == "parsed"


@pytest.mark.parametrize("fault", [*FAULTS, None])
def test_a_damaged_picture_names_its_page(fault):
    def rewrite(file):
        (image,) = file.pages[1].Resources.XObject.values()
        image.write(FAULTS.get(fault, bytes)(encoded(photo(), "JPEG")), filter=Name.DCTDecode)

    data = pdf(article(), lambda canvas: [article()(canvas), pasted(photo(), 72, 400, 200, 150)(canvas)])
    errors = docparse.parse(edited(data, rewrite)).errors
    assert [(error.reason, error.message[:6]) for error in errors] == ([("corrupt", "page 2")] if fault else [])


@pytest.mark.parametrize("is_portfolio", [True, False])
def test_a_portfolio_is_partial_and_a_report_with_an_attachment_is_not(is_portfolio):
    def attach(file):
        file.attachments["notes.txt"] = AttachedFileSpec(file, b"notes")
        if is_portfolio:
            file.Root.Collection = Dictionary(Type=Name.Collection)

    assert docparse.parse(edited(report(pages=2), attach)).status == ("partial" if is_portfolio else "parsed")


@pytest.mark.parametrize("fault", [*FAULTS, None])
def test_a_compressed_picture_that_pages_share_is_judged_on_each(fault):
    picture = photo()

    def rewrite(file):
        (image,) = file.pages[0].Resources.XObject.values()
        image.write(FAULTS.get(fault, bytes)(zlib.compress(picture.tobytes())), filter=Name.FlateDecode)

    with PdfFile(edited(pdf(*[pasted(picture, 72, 400, 200, 150)] * 2), rewrite)) as file:
        assert [len(file.read(number).problems) for number in (1, 2)] == [bool(fault)] * 2
