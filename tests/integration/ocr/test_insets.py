"""Characters that are drawn or pasted among the lines of a text layer."""

import pytest

import docparse
from docparse.api.options import ParseOptions
from docparse.recover import Readings, read_insets
from tests.support.pdfs import HEIGHT, write
from tests.support.reading import first_page
from tests.support.scans import EMBEDDED, LINES, NoModels, body, outlined, page, pasted, picture_of


def stamp(text, x, top, width):
    """A picture of the text, where it would be written."""
    whole = picture_of(lambda canvas: write(canvas, text, x, top, EMBEDDED, 12), dpi=288)
    return pasted(whole.crop((4 * x, 4 * (top - 10), 4 * (x + width), 4 * (top + 2))), x, top - 10, width, 12)


def parsed(ocr_models, *draws):
    return docparse.parse(page(body(top=300), *draws), models=ocr_models)


def test_a_pasted_number_joins_its_heading(ocr_models):
    document = parsed(ocr_models, stamp("3.", 72, 270, 12), lambda c: write(c, "Frost damage", 92, 270, size=12))
    assert "3. Frost damage" in " ".join(f"{block.marker or ''} {block.text}" for block in document.blocks)


def with_pasted_letter(canvas):
    write(canvas, "The order of the group", 72, 400, size=12)
    write(canvas, "is a prime number.", 210, 400, size=12)
    stamp("G", 196, 400, 10)(canvas)


def test_a_pasted_letter_stays_in_its_sentence(ocr_models):
    assert "The order of the group G is a prime number." in parsed(ocr_models, with_pasted_letter).markdown


@pytest.mark.parametrize("alpha", [1, 0.98])
def test_a_pasted_letter_that_is_blacked_out_is_not_read(ocr_models, alpha):
    def cover(canvas):
        canvas.setFillAlpha(alpha)
        canvas.rect(195.5, HEIGHT - 404, 11, 16, fill=1, stroke=0)

    assert "The order of the group is a prime number." in parsed(ocr_models, with_pasted_letter, cover).markdown


@pytest.mark.parametrize("ocr", ["auto", "never"])
def test_a_pasted_letter_that_no_model_reads_gives_a_warning(ocr):
    content = read_insets(first_page(page(with_pasted_letter)), ParseOptions(ocr=ocr), NoModels(), Readings())
    assert [warning.code for warning in content.warnings] == ["unexplained_ink"]


def test_the_readings_of_a_long_document_do_not_pile_up(engine):
    readings = Readings(lines={bytes(number): {} for number in range(5001)})
    read_insets(first_page(page(with_pasted_letter)), ParseOptions(), engine, readings)
    assert len(readings.lines) == 1


def test_a_short_heading_in_outlines_is_read(ocr_models):
    document = parsed(ocr_models, outlined(["Water"], top=362), body(LINES[:2], top=395))
    assert "Water" in document.markdown and "![" not in document.markdown


def test_an_icon_before_a_line_is_no_letter(ocr_models):
    document = parsed(ocr_models, lambda canvas: canvas.circle(60, HEIGHT - 296, 5))
    assert document.pages[0].route == "text"


def test_a_pasted_bullet_wants_no_model():
    engine, content = NoModels(), first_page(page(body(top=300), stamp("•", 60, 300, 8)))
    read_insets(content, ParseOptions(), engine, Readings())
    assert engine.calls == 0


def test_a_pasted_phrase_is_read_around_the_text_that_is_set_over_it(ocr_models):
    def sentence(canvas):
        write(canvas, "12", 128, 400, size=12)
        write(canvas, "for this answer.", 197, 400, size=12)

    document = parsed(ocr_models, stamp("Question        marks", 72, 400, 122), sentence)
    assert "Question 12 marks for this answer." in document.markdown


def sentence_around(draw):
    def sentence(canvas):
        write(canvas, "The order of the group", 72, 400, size=12)
        write(canvas, "is a prime number.", 210, 400, size=12)
        draw(canvas)

    return sentence


@pytest.mark.parametrize("letter", "H8")
def test_a_symmetric_character_is_read(ocr_models, letter):
    assert f"group {letter} is a prime" in parsed(ocr_models, sentence_around(stamp(letter, 196, 400, 10))).markdown


@pytest.mark.parametrize("letter", "O0")
def test_a_character_that_may_be_a_ring_gives_a_warning(ocr_models, letter):
    document = parsed(ocr_models, sentence_around(stamp(letter, 196, 400, 10)))
    assert "unexplained_ink" in [warning.code for warning in document.pages[0].warnings]


def arrowhead(canvas):
    path = canvas.beginPath()
    path.moveTo(197, HEIGHT - 400)
    path.lineTo(197, HEIGHT - 391)
    path.lineTo(206, HEIGHT - 395.5)
    canvas.drawPath(path, stroke=0, fill=1)


@pytest.mark.parametrize("shape", [arrowhead, lambda canvas: canvas.circle(201, HEIGHT - 396, 4, fill=1)])
def test_a_solid_shape_within_a_line_wants_no_model(shape):
    dot = sentence_around(shape)
    engine = NoModels()
    assert not read_insets(first_page(page(body(top=300), dot)), ParseOptions(), engine, Readings()).warnings
    assert engine.calls == 0


def test_the_name_on_a_key_is_read(ocr_models):
    def sentence(canvas):
        write(canvas, "To end the setting, touch", 72, 400, size=12)
        write(canvas, "on the screen.", 232, 400, size=12)

    assert "touch OK on the screen." in parsed(ocr_models, sentence, stamp("OK", 208, 400, 20)).markdown
