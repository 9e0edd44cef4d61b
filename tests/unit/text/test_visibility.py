"""Text that a reader cannot see stays out of the body, and is still kept."""

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.support.pdfs import HEIGHT, WIDTH, pdf, write
from tests.support.reading import aside_text, body_text, first_page


def off_the_page(canvas):
    write(canvas, "secret", x=WIDTH + 20)


def clipped(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 50, 50)
    canvas.clipPath(path, stroke=0)
    write(canvas, "secret", top=200)


def inkless(canvas):
    canvas.drawString(72, 500, "secret", mode=3)


def white_on_white(canvas):
    canvas.setFillGray(1)
    write(canvas, "secret", top=200)


def transparent(canvas):
    canvas.setFillAlpha(0)
    write(canvas, "secret", top=200)


def under_a_scan(canvas):
    write(canvas, "secret", top=400)
    canvas.drawImage(ImageReader(Image.new("L", (40, 40), 200)), 0, 0, WIDTH, HEIGHT - 150)


def under_a_box(canvas):
    write(canvas, "secret", top=400)
    canvas.rect(60, HEIGHT - 410, 200, 30, stroke=0, fill=1)


def whited_out(canvas):
    write(canvas, "secret", top=400)
    canvas.setFillGray(1)
    canvas.rect(60, HEIGHT - 410, 200, 30, stroke=0, fill=1)


def with_body(draw):
    def page(canvas):
        write(canvas, "The visible line")
        draw(canvas)

    return pdf(page)


@pytest.mark.parametrize(
    "hide", [off_the_page, clipped, inkless, white_on_white, transparent, under_a_scan, under_a_box, whited_out]
)
def test_hidden_text_is_set_aside(hide):
    assert body_text(with_body(hide)) == "The visible line"
    assert aside_text(with_body(hide)) == {"hidden": "secret"}


def test_white_text_on_a_dark_band_is_visible():
    def draw(canvas):
        canvas.rect(60, HEIGHT - 210, 200, 30, fill=1)
        white_on_white(canvas)

    assert body_text(with_body(draw)) == "The visible line secret"


def test_text_under_a_clear_overlay_is_visible():
    def draw(canvas):
        canvas.drawImage(ImageReader(Image.new("RGBA", (40, 40), (255, 0, 0, 20))), 0, 0, WIDTH, HEIGHT, mask="auto")

    assert body_text(with_body(draw)) == "The visible line"


@pytest.mark.parametrize("lines", [1, 8])
def test_text_drawn_again_over_its_cover_is_visible(lines):
    def draw(canvas):
        for _ in range(2):
            canvas.setFillGray(0.9)
            canvas.rect(60, 300, 300, 450, stroke=0, fill=1)
            canvas.setFillGray(0)
            for row in range(lines):
                write(canvas, f"row{row}", top=100 + 14 * row)

    assert body_text(pdf(draw)) == " ".join(f"row{row}" for row in range(lines))


def test_a_line_drawn_in_clipped_strips_is_whole():
    def draw(canvas):
        for left in (60, 110):
            canvas.saveState()
            strip = canvas.beginPath()
            strip.rect(left, 0, 50, HEIGHT)
            canvas.clipPath(strip, stroke=0)
            write(canvas, "flattened artwork")
            canvas.restoreState()

    assert (body_text(pdf(draw)), aside_text(pdf(draw))) == ("flattened artwork", {})


def test_highlighted_text_is_visible():
    def draw(canvas):
        canvas.setFillColorRGB(1, 1, 0, alpha=0.4)
        canvas.rect(60, HEIGHT - 110, 200, 30, stroke=0, fill=1)

    assert body_text(with_body(draw)) == "The visible line"


def test_a_slanted_watermark_stays_out_of_the_body():
    def draw(canvas):
        canvas.rotate(40)
        write(canvas, "DRAFT COPY", x=300, top=700, size=60)

    assert body_text(with_body(draw)) == "The visible line"
    assert aside_text(with_body(draw)) == {"watermark": "DRAFT COPY"}


def test_graphics_are_sorted_by_kind():
    def draw(canvas):
        canvas.line(72, 700, 300, 700)
        canvas.rect(72, 600, 100, 50)
        canvas.rect(72, 500, 100, 50, stroke=0, fill=1)
        canvas.circle(300, 300, 40)
        canvas.drawImage(ImageReader(Image.new("L", (4, 4))), 72, 100, 60, 40)

    content = first_page(pdf(draw))
    assert len(content.rules) == 5
    assert content.fills.tolist() == [[72, 242, 172, 292]]
    assert content.drawings.round().tolist() == [[260, 452, 340, 532]]
    assert content.pictures.tolist() == [[72, 652, 132, 692]]
