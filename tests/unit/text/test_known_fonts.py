"""Fonts whose faults are known, and are mended with no model."""

import re

import numpy as np
import pytest
import typst
from msgspec.structs import replace

import docparse
from docparse.model.geometry import as_boxes
from docparse.model.glyphs import Flag, Font, Glyphs
from docparse.readers.pdf.codes import plain_codes
from docparse.recover.fonts.founder import restore_latin
from docparse.recover.fonts.known import mend_known_faults
from docparse.recover.fonts.ligatures import complete_ligatures
from docparse.text.reading import read_groups
from docparse.text.spans import plain_text
from tests.support.pdfs import pdf
from tests.support.reading import body_text, edited, first_page
from tests.support.scans import EMBEDDED, NoModels, body, completed, lines_of, page, remapped


def founder(text, font):
    """Squares of 10 points, 5 apart, that state a size of 20."""
    x = 5.0 * np.arange(len(text))
    glyphs = Glyphs.of(text, as_boxes([(left, 84, left + 10, 104) for left in x]))
    ink = [(left + 3, 93, left + 7, 100) for left in x]
    ink = [
        (x0, 97, x1 - 1, 97.5) if c == "\ue011" else (x0, y0, x1, y1)
        for c, (x0, y0, x1, y1) in zip(text, ink, strict=True)
    ]
    return replace(glyphs, ink=as_boxes(ink), size=np.full(len(text), 20, np.float32), fonts=(Font(font, True),))


def test_latin_letters_get_their_codes_size_and_width_back():
    glyphs = restore_latin(founder("犌犅／犜３８\ue011犮ｅ", "E-HZ9-PK7483a5"))
    assert glyphs.text == "GB/T38-ce"
    assert glyphs.size.tolist() == [10] * 9 and glyphs.box[0].tolist() == pytest.approx([2.5, 92, 7.5, 102])


def test_the_same_characters_in_another_font_are_what_they_say():
    assert restore_latin(founder("犌犅３８", "SimSun")).text == "犌犅３８"


def calibri(text, font="Calibri"):
    """K and > have the ink of ligatures, and G that of a hyphen. Other capitals are as high as Calibri's."""
    places = [(6.0 * at, letter) for at, letter in enumerate(text) if letter != " "]
    heights = {"K": (6.48, 0), ">": (6.84, 0), "G": (2.8, 2.1), "P": (6.32, 0)}
    ink = [
        (x, 100 - heights.get(c, (4.7, 0))[0], x + (2.4 if c == "G" else 5), 100 - heights.get(c, (0, 0))[1])
        for x, c in places
    ]
    boxes = as_boxes([(x, 92, x + 6, 102) for x, _ in places])
    return replace(Glyphs.of(text.replace(" ", ""), boxes, ink=as_boxes(ink)), fonts=(Font(font, True),))


def test_ligatures_and_hyphens_with_stray_codes_are_spelled():
    text = "compuKng Kme so>ware inGhouse onPress"
    assert mend_known_faults(calibri(text)).text == "computingtimesoftwarein-houseonPress"
    assert mend_known_faults(calibri(text, "Arial")).text == text.replace(" ", "")


def test_a_ligature_in_no_known_word_is_left_to_ocr():
    glyphs = mend_known_faults(calibri("zzqKvv"))
    assert glyphs[glyphs.has(Flag.UNMAPPED)].text == "K"


@pytest.mark.parametrize("size", [10, 28])
def test_a_space_with_a_stray_code_is_a_space(size):
    def draw(canvas):
        canvas.setFont(EMBEDDED, size)
        canvas.drawString(72, 600, "Ships came to the port")

    data = remapped(pdf(draw), lambda letter: "'" if letter == " " else letter)
    assert docparse.parse(data, ocr="never").blocks[0].text == "Ships came to the port"


def test_bitmap_ideographs_with_origins_of_their_own_stand_on_one_line():
    ink = as_boxes([(10 * n, 92, 10 * n + 9.5, 101.5) for n in range(12)])
    boxes = as_boxes([(x0, 88 - 9 * (n % 2), x1, 103 - 9 * (n % 2)) for n, (x0, _, x1, _) in enumerate(ink)])
    glyphs = replace(Glyphs.of("abcdefghijkl", boxes, ink=ink), fonts=(Font("", True),))
    glyphs = mend_known_faults(glyphs.flagged(slice(None), Flag.UNMAPPED))
    assert glyphs.baseline.tolist() == pytest.approx([100] * 12, abs=0.1)
    assert glyphs.size.tolist() == pytest.approx([10] * 12)


def typeset_with_bare_f(source):
    def cut(file):
        for font in file.pages[0].Resources.Font.values():
            font.ToUnicode.write(re.sub(rb"<0066\w+>", b"<0066>", font.ToUnicode.read_bytes()))

    return lines_of(completed(edited(typst.compile(source.encode(), ignore_system_fonts=True), cut), NoModels()))


def test_ligatures_that_keep_only_their_f_are_completed():
    text = "The fiscal office has five floors and a field of flowers for staff."
    assert typeset_with_bare_f(text) == [text]


def wide_f(text):
    """Each f is as wide as a ligature, as in small capitals and in mathematics."""
    edges = np.cumsum([0, *(6 if letter == "f" else 3 for letter in text)])
    boxes = [(edges[at], 92, edges[at + 1], 102) for at, letter in enumerate(text) if letter != " "]
    return Glyphs.of(text.replace(" ", ""), as_boxes(boxes))


@pytest.mark.parametrize("text", ["let f be", "of fat of", "der fuchs lief auf fx", "le fn de faire enfant"])
def test_an_f_that_is_merely_wide_stays(text):
    assert complete_ligatures(wide_f(text)).text == text.replace(" ", "")


def test_each_word_chooses_among_ligatures_of_one_width():
    assert complete_ligatures(wide_f("fscal fowers feld Zqfx")).text == "fiscalflowersfieldZqfix"


@pytest.mark.parametrize(
    ("codes", "meant"),
    [("⼈人", "人"), ("⾏行\ufa08", "行"), ("-\xad‐", "-"), ("⺫", "目"), ("〸", "十")],
)
def test_a_glyph_with_several_code_points_is_one_character(codes, meant):
    data = remapped(page(body(["axb"], EMBEDDED)), lambda letter: codes if letter == "x" else letter)
    assert first_page(data).glyphs.text == f"a{meant}b"


@pytest.mark.parametrize(("raw", "meant"), [(0x2F9C, "足"), (0xFA08, "行")])
def test_a_raw_code_is_not_taken_for_a_look_alike(raw, meant):
    code, font = np.array([raw, raw], np.uint32), np.zeros(2, np.int32)
    assert plain_codes(code, font, (Font("MS-Mincho"),), np.array([True, False])).tolist() == [raw, ord(meant)]


def test_full_width_letters_of_a_distilled_font_get_their_spaces_back():
    places = [(6.0 * at, letter) for at, letter in enumerate("ｉｎ ｖ１．５ ｏｆ") if letter != " "]
    boxes = as_boxes([(x - 2, 92, x + 9, 102) for x, _ in places])
    ink = as_boxes([(x + 0.5, 93, x + (2 if letter == "．" else 5.5), 98.8) for x, letter in places])
    glyphs = replace(Glyphs.of("".join(c for _, c in places), boxes, ink=ink), fonts=(Font("DY2+ZEKKUX-2", True),))
    assert plain_text(read_groups(restore_latin(glyphs), [np.arange(len(places))])[0].flowed()) == "in v1.5 of"


def test_an_italic_f_that_overlaps_the_one_before_is_no_copy():
    def draw(canvas):
        canvas.setFont("Times-BoldItalic", 9)
        for at, letter in enumerate(text := "affect staff"):
            canvas.drawString(72 + canvas.stringWidth(text[:at]) - 0.3 * text[:at].count("f"), 600, letter)

    assert body_text(pdf(draw)) == "affect staff"


@pytest.mark.parametrize(("mode", "grey"), [(3, 0), (0, 1)])
def test_a_hidden_f_is_not_restored_with_the_one_before(mode, grey):
    def draw(canvas):
        canvas.setFont("Times-BoldItalic", 9)
        canvas.drawString(72 - canvas.stringWidth("A lea"), 600, "A lea")
        canvas.drawString(72, 600, "f")
        canvas.setFillGray(grey)
        canvas.drawString(74.4, 600, "f", mode=mode)

    assert body_text(pdf(draw)) == "A leaf"
