"""Pictures of text inside Office files."""

import io

import pytest
from docx.shared import Inches
from PIL import Image, ImageDraw

from docparse import DocumentError, parse
from tests.support import office, pdfs, scans


def with_picture(image, inches, text=None):
    def edit(document):
        if text:
            document.add_paragraph(text)
        document.add_picture(io.BytesIO(scans.encoded(image)), width=Inches(inches))

    return office.word(edit=edit)


@pytest.fixture(scope="module")
def scan():
    (image,) = pdfs.page_images(pdfs.report())
    return image.crop((0, 0, image.width, image.height // 2))


def test_a_pasted_scan_is_read_and_cites_its_paragraph(scan, ocr_models):
    document = parse(with_picture(scan, 7.5, "See the letter."), models=ocr_models)
    assert pdfs.TITLE in document.markdown
    assert document.pages[0].route == "mixed"
    assert (document.blocks[-1].origins[0].place, bool(document.blocks[-1].ocr_confidence)) == ("paragraph 2", True)


def test_a_small_picture_is_read_only_on_request(ocr_models):
    data = with_picture(scans.lettered(["Quay closed today"]), 2, "See the sign.")
    assert parse(data, models=ocr_models).blocks[-1].text == ""
    figure = parse(data, models=ocr_models, ocr_figures=True).blocks[-1]
    assert (figure.text, bool(figure.image)) == ("Quay closed today", True)


def test_a_document_of_scans_alone_is_not_passed_off_as_empty(scan):
    with pytest.raises(DocumentError, match="OCR is turned off"):
        parse(with_picture(scan, 7.5), ocr="never")


def boxes_of_words(zoom):
    """A window full of panels, or a form."""
    image = Image.new("RGB", (720 * zoom, 520 * zoom), "white")
    draw = ImageDraw.Draw(image)
    for number in range(12):
        x, y = (20 + number % 4 * 160 + number // 4 * 20) * zoom, (15 + number // 4 * 150 + number % 4 * 20) * zoom
        draw.rectangle((x, y, x + 130 * zoom, y + 80 * zoom), outline="black", width=zoom)
        words = "Harbour dues\nBerth number\nCargo weight\nAgent address"
        draw.multiline_text((x + 12 * zoom, y + 8 * zoom), words, "black", font_size=13 * zoom)
    return image


def test_a_window_alone_on_its_page_stays_a_figure_and_the_page_says_so():
    document = parse(with_picture(boxes_of_words(1), 7.5), ocr="never")
    assert [block.type for block in document.blocks] == ["figure"]
    assert [warning.code for warning in document.pages[0].warnings] == ["unexplained_ink"]


def test_a_scanned_form_alone_on_its_page_is_read(ocr_models):
    assert "Cargo weight" in parse(with_picture(boxes_of_words(2), 7.5), models=ocr_models).markdown
