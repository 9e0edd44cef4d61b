"""Fonts whose Unicode maps are missing or wrong, repaired by the real recogniser."""

import io

import numpy as np
import pikepdf
import pytest
import typst
from msgspec.structs import replace

from docparse import recover
from docparse.api.options import ParseOptions
from docparse.model.glyphs import Flag
from tests.support.pdfs import HEIGHT, pdf
from tests.support.reading import edited, first_page
from tests.support.scans import (
    EMBEDDED,
    EMBEDDED_TWIN,
    LINES,
    NoModels,
    body,
    completed,
    lines_of,
    outlined,
    page,
    remapped,
    shifted,
)

LIES = {
    "other letters": shifted,
    "spaces too": lambda c: {" ": "s", "e": " "}.get(c, shifted(c)),
    "ideographs": lambda c: chr(0x7000 + ord(c)),
    "private use": lambda c: chr(0xE000 + ord(c)),
    "one code for all": lambda c: "\ufffd",
}


@pytest.mark.parametrize("lie", ["other letters", "ideographs", "private use", "one code for all"])
def test_a_lying_font_is_repaired(engine, lie):
    content = completed(remapped(page(body(font=EMBEDDED)), LIES[lie]), engine)
    assert (lines_of(content), content.problems) == (list(LINES), ())
    assert not content.glyphs.has(Flag.UNMAPPED).any()


def test_letters_mapped_to_spaces_come_back(engine):
    content = completed(remapped(page(body(font=EMBEDDED)), LIES["spaces too"]), engine)
    assert lines_of(content) == list(LINES)


def test_where_most_of_a_page_is_read_as_a_scan_so_are_its_other_lying_fonts(engine):
    data = page(body(font=EMBEDDED), body(["Harvest report"], EMBEDDED_TWIN, top=80), body(["Sound line"], top=300))
    data = remapped(remapped(data, LIES["spaces too"], "Roman"), LIES["private use"], "Bold")
    content = completed(data, engine)
    assert sorted(lines_of(content)) == sorted(["Harvest report", *LINES, "Sound line"])
    assert content.glyphs[~content.glyphs.has(Flag.OCR)].text == "Soundline"


def test_a_line_of_outlines_is_read_once_however_many_pages_have_it(engine):
    def sheet(text, imprint):
        return lambda canvas: (body([text] * 4)(canvas), outlined([imprint], top=700)(canvas))

    data = pdf(sheet(LINES[0], LINES[3]), sheet(LINES[1], LINES[3]), sheet(LINES[1], LINES[2]))
    readings = recover.Readings()
    completed(data, engine, 1, readings)
    assert lines_of(completed(data, NoModels(), 2, readings))[-1] == LINES[3]
    assert lines_of(completed(data, engine, 3, readings))[-1] == LINES[2]


def test_one_glyph_mapped_to_a_space_comes_back(engine):
    data = remapped(page(body(font=EMBEDDED)), lambda c: " " if c == "k" else c)
    assert lines_of(completed(data, engine)) == list(LINES)


def test_a_page_whose_font_cannot_be_repaired_is_read_as_a_scan(engine, monkeypatch):
    monkeypatch.setattr("docparse.recover.fonts.votes.GlyphVotes.read", lambda *_: None)
    content = completed(remapped(page(body(font=EMBEDDED)), LIES["private use"]), engine)
    assert (lines_of(content), content.problems) == (list(LINES), ())


def test_only_the_lying_font_is_touched(engine):
    def equation(canvas):
        text = canvas.beginText(72, HEIGHT - 100)
        for number, part in enumerate(["The mean flow was P", "=", "0 in the years 1", "+", "2 of the study"]):
            text.setFont(EMBEDDED_TWIN if number % 2 else EMBEDDED, 11)
            text.textOut(part)
        canvas.drawText(text)

    content = completed(remapped(page(equation), lambda c: {"=": "Z", "+": "q"}.get(c, c), "Bold"), engine)
    assert lines_of(content) == ["The mean flow was P=0 in the years 1+2 of the study"]
    assert content.glyphs[content.glyphs.confidence < 1].text == "=+"


def test_a_chinese_font_that_yields_other_ideographs_is_repaired(engine):
    line = "公司在本报告期内的营业收入比上年同期有了明显增长"
    data = typst.compile(f'#set text(font: "Noto Sans CJK SC")\n{line}'.encode())
    wrong = remapped(data, lambda c: chr(ord(c) + 3))
    assert lines_of(completed(wrong, engine, ocr="never")) != [line]
    assert lines_of(completed(wrong, engine)) == [line]


def test_a_page_is_the_same_whatever_was_read_before_it(engine):
    data = remapped(pdf(body(LINES[:3], EMBEDDED), body([LINES[0], LINES[3]], EMBEDDED)), shifted)
    fonts = recover.Readings()
    completed(data, engine, 1, fonts)
    after, alone = completed(data, engine, 2, fonts).glyphs, completed(data, engine, 2).glyphs
    assert (after.text, after.confidence.tolist()) == (alone.text, alone.confidence.tolist())
    assert len(fonts.lines) == 4


@pytest.mark.parametrize("swap", ["38", "17", "56", "09", "0123456789"])
def test_swapped_digits_are_put_right(engine, swap):
    lines = ["The balance on 30 June was 1,284,567.95 euros.", LINES[0]]
    table = dict(zip(swap, swap[1:] + swap[0], strict=True))
    data = remapped(page(body(lines, EMBEDDED)), lambda c: table.get(c, c))
    assert lines_of(completed(data, engine)) == lines
    assert [problem.reason for problem in completed(data, engine, ocr="never").problems] == ["ocr_disabled"]


@pytest.mark.parametrize("swap", ["ae", "nu", "ce", "bd"])
def test_swapped_letters_are_put_right_in_any_language(engine, swap):
    lines = [
        "Die Bauern haben das Land am Abend besucht und dabei",
        "alle neuen Reihen nach Schaden durch Frost abgesucht.",
    ]
    table = dict(zip(swap, swap[::-1], strict=True))
    data = remapped(page(body(lines, EMBEDDED)), lambda c: table.get(c, c))
    assert lines_of(completed(data, engine)) == lines
    assert [problem.reason for problem in completed(data, engine, ocr="never").problems] == ["ocr_disabled"]
    assert completed(page(body(lines, EMBEDDED)), engine, ocr="never").problems == ()


def test_subsets_that_are_each_too_short_to_suspect_are_judged_together(engine):
    line = "公司在本报告期内的营业收入比上年同期有了明显增长"
    with pikepdf.new() as whole:
        sheet = whole.add_blank_page(page_size=(612, 792))
        for start in range(0, len(line), 2):
            setting = '#set page(width: 612pt, height: 792pt, margin: 72pt)\n#set text(font: "Noto Sans CJK SC")'
            data = typst.compile(f"{setting}\n#h({start}em){line[start : start + 2]}".encode())
            with pikepdf.open(io.BytesIO(remapped(data, lambda c: chr(0x31 + ord(c) % 9)))) as part:
                sheet.add_overlay(part.pages[0])
                whole.save(stream := io.BytesIO())
    assert lines_of(completed(stream.getvalue(), engine)) == [line]


@pytest.mark.parametrize("lie", [{"a": "e", "e": "a"}, {"n": "u", "u": "n"}, {"h": "b"}], ids=str)
def test_letters_of_like_shape_are_put_back(engine, lie):
    lines = (*LINES, "They were not under glass, and there was one more row than then.")
    data = remapped(page(body(lines, EMBEDDED)), lambda letter: lie.get(letter, letter))
    assert lines_of(completed(data, engine)) == list(lines)


def test_a_font_that_numbers_its_glyphs_as_they_come_is_read_though_the_shapes_fit(engine):
    lines = ["ANSWER 36 D 37 H 38 E", "ANSWER 39 B 40 K 41 N"]
    lie = str.maketrans("DHEBKN", "195EPR")
    data = renamed(remapped(page(body(lines, EMBEDDED)), lambda c: c.translate(lie)), "FzBookMaker3DlFont3")
    assert lines_of(completed(data, engine)) == lines


def test_a_scan_that_acrobat_turned_into_text_is_read_again(engine):
    data = remapped(page(body(font=EMBEDDED)), lambda c: "n" if c == "u" else c)
    assert lines_of(completed(data, engine)) != list(LINES)
    assert lines_of(completed(renamed(data, "*Minion Pro-10445"), engine)) == list(LINES)
    assert completed(renamed(data, "*Minion Pro-10445"), engine, ocr="never").problems == ()


def test_glyph_numbers_in_unicode_order_give_the_ideographs_that_ocr_cannot_read(engine):
    line = "公司在本报告期内的营业收入由宋苏镔和王龘确认"
    content = first_page(typst.compile(f'#set text(font: "Noto Sans CJK SC")\n{line}'.encode()))
    raw = replace(content.glyphs, code=content.glyphs.code - 0x49D0).flagged(slice(None), Flag.UNMAPPED)
    assert lines_of(recover.complete(replace(content, glyphs=raw), ParseOptions(), engine, recover.Readings())) == [
        line
    ]


def test_a_subset_that_was_numbered_anew_is_not_counted_beyond_its_alphabet(engine):
    lines = [*["the quick brown fox jumps over the lazy dog"] * 3, "we paid 75 for Tom"]
    content = first_page(page(body(lines, EMBEDDED)))
    used = sorted(set(content.glyphs.text))
    code = np.array([1 + used.index(each) for each in content.glyphs.text], np.uint32)
    raw = replace(content.glyphs, code=code).flagged(slice(None), Flag.UNMAPPED)
    assert lines_of(recover.complete(replace(content, glyphs=raw), ParseOptions(), engine, recover.Readings())) == lines


def test_a_dash_that_stands_alone_is_known_by_its_shape(engine):
    data = remapped(page(body(font=EMBEDDED), body(["—"], EMBEDDED, top=300)), LIES["private use"])
    assert lines_of(completed(data, engine)) == [*LINES, "—"]


def test_a_rule_that_is_built_of_nameless_glyphs_is_no_text(engine):
    data = remapped(page(body(font=EMBEDDED), body(["¬" * 30], EMBEDDED, top=300)), LIES["private use"])
    data = renamed(data, "FzBookMaker1DlFont1")
    assert "".join(lines_of(completed(data, engine))).rstrip("-—") == "".join(LINES)


def renamed(data, name):
    def rename(file):
        for font in file.pages[0].Resources.Font.values():
            if "/ToUnicode" in font:
                font.BaseFont = pikepdf.Name(f"/{name}")

    return edited(data, rename)
