"""TeX's Type 3 fonts are read with no model."""

import pikepdf
from fontTools.agl import toUnicode

import docparse
from docparse.model.document import Status
from docparse.recover.letters import DESCENDING, SHORT
from tests.support.pdfs import pdf
from tests.support.reading import edited

WORDS = "Everyone was glad when the orchard gave its \x1crst crop, and a \x10record\x11 came in 1998."
READ = "Everyone was glad when the orchard gave its first crop, and a “record” came in 1998."
_HEIGHTS = {SHORT: (0, 44), DESCENDING: (-20, 44), ".,": (0, 10), "\x10\x11\x7f": (45, 70)}


def _name(code):
    return "/t_h" if code == 1 else f"/a{code}"


def in_bitmap_font(words, unicode_of=None):
    """Each glyph is a box with its letter's height, and has the name that pdfTeX would give it."""
    codes = sorted(set(words.replace(" ", "").encode()))

    def glyph(file, code):
        bottom, top = next((span for letters, span in _HEIGHTS.items() if chr(code) in letters), (0, 70))
        return file.make_stream(f"50 0 3 {bottom} 47 {top} d1 3 {bottom} 44 {top - bottom} re f".encode())

    def typeset(file):
        names = [entry for code in codes for entry in (code, pikepdf.Name(_name(code)))]
        font = pikepdf.Dictionary(
            Type=pikepdf.Name.Font,
            Subtype=pikepdf.Name.Type3,
            FontMatrix=[0.01, 0, 0, 0.01, 0, 0],
            FontBBox=[0, -20, 50, 70],
            FirstChar=0,
            LastChar=127,
            Widths=[50] * 128,
            Encoding=pikepdf.Dictionary(Differences=names),
            CharProcs=pikepdf.Dictionary({_name(code): glyph(file, code) for code in codes}),
        )
        if unicode_of:
            pairs = [f"<{code:02x}> <{ord(text):04x}>" for code in codes if (text := unicode_of(code))]
            font.ToUnicode = file.make_stream(f"{len(pairs)} beginbfchar {' '.join(pairs)} endbfchar".encode())
        line = " -330 ".join(f"<{word.encode().hex()}>" for word in words.split(" ")).replace("7f", "7f> 500 <")
        file.pages[0].Resources = pikepdf.Dictionary(Font=pikepdf.Dictionary(T=font))
        file.pages[0].Contents = file.make_stream(f"BT /T 10 Tf 72 500 Td [{line}] TJ ET".encode())

    return edited(pdf(lambda canvas: None), typeset)


def read(data):
    document = docparse.parse(data, ocr="never")
    assert document.status is Status.PARSED
    assert document.pages[0].garbled == 0
    return " ".join(block.text for block in document.blocks)


def test_ligatures_and_quotation_marks_are_known_by_their_codes():
    assert read(in_bitmap_font(WORDS)) == READ


def test_glyphs_known_by_name_and_by_code_keep_their_places():
    assert read(in_bitmap_font(WORDS.replace("th", "\x01"))) == READ


def test_letters_that_were_mapped_to_dingbats_are_letters_again():
    assert read(in_bitmap_font(WORDS, lambda code: toUnicode(f"a{code}", isZapfDingbats=True))) == READ


def test_digits_need_no_map_where_the_letters_have_one():
    assert read(in_bitmap_font(WORDS, lambda code: chr(code).isalpha() and chr(code))) == READ


def test_a_row_of_real_dingbats_stays():
    assert read(in_bitmap_font("abababababababab", {97: "✓", 98: "✗"}.get)) == "✓✗" * 8


def test_an_accent_is_known_by_its_code():
    assert read(in_bitmap_font(WORDS.replace("Everyone", "Bj\x7forck"))) == READ.replace("Everyone", "Björck")


def test_the_ligature_that_is_called_ash_is_spelled():
    data = in_bitmap_font(WORDS.replace("orchard", "o\x0ece"), {14: "Æ"}.get)
    assert read(data) == READ.replace("orchard", "office")


def test_an_ash_that_starts_a_word_stays():
    data = in_bitmap_font(WORDS.replace("record", "\x0ebeltoft"), {14: "Æ"}.get)
    assert read(data) == READ.replace("record", "Æbeltoft")


def test_the_ligature_whose_glyph_is_named_ash_is_spelled(monkeypatch):
    monkeypatch.setattr("docparse.readers.pdf.glyph_names.read_meanings", lambda fonts: {("", 14): "Æ"})
    assert read(in_bitmap_font(WORDS.replace("orchard", "o\x0ece"))) == READ.replace("orchard", "office")
