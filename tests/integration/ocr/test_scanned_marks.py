"""A scan keeps its ticks, strikes and blanks."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import docparse
from docparse.model.geometry import as_boxes
from docparse.model.glyphs import Glyphs
from docparse.recover.marks.scanned import with_scanned_boxes
from docparse.recover.ocr.image import blob_boxes
from tests.support.pdfs import page_images
from tests.support.scans import CJK_FONT, LINES, encoded, lettered, worn
from tests.support.showing import Document
from tests.unit.text.test_marks import cross, square, tick


def form():
    d = Document()
    d.write("The rent is 950 pounds 1,100 pounds a month, payable in advance.", 72, 700)
    d.stroke([(72 + d.width("The rent is "), 703.3), (72 + d.width("The rent is 950 pounds"), 703.3)], 0.7)
    d.write("The landlord pays for all repairs to the roof and walls.", 72, 670)
    d.stroke([(72, 668.5), (200, 668.5)], 0.6)
    for y, label, mark in ((640, "I consent to the terms", tick), (615, "I refuse", None), (590, "Send a copy", cross)):
        square(d, 72, y - 1)
        d.write(label, 88, y)
        if mark:
            mark(d, 72, y - 1)
    d.write("Name:", 72, 560)
    d.stroke([(108, 559), (250, 559)], 0.6)
    return page_images(d.data(), 200)[0].crop((0, 150, 1300, 750))


@pytest.mark.parametrize("spoil", [lambda image: image, lambda image: worn(image, 0.8)], ids=["clean", "worn"])
def test_ticks_strikes_and_blanks(ocr_models, spoil):
    assert " ".join(docparse.parse(encoded(spoil(form())), models=ocr_models).markdown.replace("\\", "").split()) == (
        "The rent is ~~950 pounds~~ 1,100 pounds a month, payable in advance. "
        "The landlord pays for all repairs to the roof and walls. "
        "☒ I consent to the terms ☐ I refuse ☒ Send a copy Name: ____"
    )


def test_framed_and_level_ideographs_are_no_marks(ocr_models):
    text = "全国人口在十一月回升，因此园区的田地一一登记。"
    assert docparse.parse(encoded(lettered([text])), models=ocr_models).markdown.strip() == text


def test_a_line_of_ruled_paper_before_an_indent_is_no_blank(ocr_models):
    image = Image.new("RGB", (1200, 800), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.truetype(CJK_FONT, 32, index=2)
    for row, line in enumerate(LINES * 3):
        y, is_indented = 80 + 56 * row, row % 3 == 1
        draw.text((200 if is_indented else 60, y), line, "black", font, anchor="ls")
        for left, right in ((50, 190), (320, 1150)) if is_indented else ((50, 1150),):
            draw.line((left, y + 9, right, y + 9), "grey", 2)
    text = docparse.parse(encoded(image), models=ocr_models).markdown
    assert "_" not in text and text.count("early spring") == 3


def test_the_empty_lines_of_a_filled_form_are_blanks(ocr_models):
    d = Document()
    for row in range(11):
        d.write("Name:", 72, 700 - 22 * row)
        d.stroke([(108, 698 - 22 * row), (300, 698 - 22 * row)], 0.6)
        if row not in (3, 6):
            d.write("Ada Byron", 120, 701 - 22 * row)
    image = page_images(d.data(), 200)[0].crop((0, 150, 1000, 1100))
    assert docparse.parse(encoded(image), models=ocr_models).markdown.replace("\\", "").count("____") == 2


@pytest.mark.parametrize(("width", "text"), [(24, "项目"), (30, "项☐")])
def test_a_doubtful_ideograph_whose_bars_have_faded_is_no_box(width, text):
    ink = np.zeros((60, 120), np.uint8)
    ink[10:40, 50 : 50 + width], ink[12:38, 52 : 48 + width] = 1, 0
    boxes = as_boxes([(10, 10, 40, 40), (50, 10, 50 + width, 40)])
    glyphs = Glyphs.of("项目", boxes, size=np.full(2, 30.0), confidence=np.array([1, 0.5]))
    assert with_scanned_boxes(glyphs, ink, blob_boxes(ink), 30)[0].text == text


@pytest.mark.parametrize(("is_crossed", "mark"), [(False, "☐"), (True, "☒")])
def test_the_heavy_walls_of_a_box_are_no_tick(is_crossed, mark):
    image = Image.new("1", (160, 60))
    ImageDraw.Draw(image).rectangle((10, 10, 39, 39), outline=1, width=8)
    if is_crossed:
        ImageDraw.Draw(image).line([(16, 16), (33, 33), (33, 16), (16, 33)], 1, 2)
    ink = np.array(image, np.uint8)
    label = Glyphs.of("New", as_boxes([(50 + 20 * n, 10, 68 + 20 * n, 40) for n in range(3)]))
    assert with_scanned_boxes(label, ink, as_boxes([(10, 10, 40, 40)]), 30)[0].text == mark + "New"
