"""Symbols that the text layer misnames, or lacks."""

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from docparse.formulas import restore_symbols, with_true_characters
from docparse.model.geometry import as_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.readers.pdf import PdfFile
from docparse.recover.fonts.cambria import decode_cambria_math
from docparse.recover.fonts.mathabx import decode_mathabx
from tests.unit.formulas.glyphs import as_display, glyph, latex_of, latex_on, page, run
from tests.unit.formulas.pages import typeset


def test_mathabx_is_read_by_its_codes():
    assert decode_mathabx(run("TeX-matha10", "p8qď", 0)).text == "(∞)⩽"
    assert decode_mathabx(glyph("TeX-mathx10", 184, 0)).text == "∑"


def test_a_mathabx_glyph_with_the_name_of_a_ligature_is_one_symbol():
    assert decode_mathabx(run("TeX-mathx10", "ff", 0, width=0)).text == "]"


def test_mathabx_with_a_true_unicode_map_is_left_alone():
    assert decode_mathabx(run("TeX-matha10", "(∞)", 0)).text == "(∞)"


def test_cambria_math_is_read_by_its_glyph_indexes():
    assert decode_cambria_math(run("CambriaMath", "\u0dcd\u123a\u0754\u0b36\u123b\u0d4c", 0)).text == "∑(𝑥2)="
    assert decode_cambria_math(run("IskoolaPota", "\u0dcd", 0)).text == "\u0dcd"


@pytest.mark.parametrize(("ink", "text"), [((-0.7, 0.2), "∑"), ((-0.5, 0), "σ")])
def test_a_tall_small_sigma_of_cambria_math_is_a_sum(ink, text):
    assert decode_cambria_math(glyph("Cambria Math", "σ", 0, ink=ink)).text == text


def test_the_stroke_of_a_negated_sign_follows_it_in_text():
    assert with_true_characters(Glyphs.concatenate([glyph("CMSY10", "6", 0), glyph("CMR10", "=", 0)])).text == "=\u0338"


class _Parentheses:
    """A canvas that shows a parenthesis in any box: an opening one left of x = 10."""

    def render(self, box, dpi):
        width, height = (round((box[axis + 2] - box[axis]) * dpi / 72) for axis in (0, 1))
        pixels = np.full((height, width, 3), 255, np.uint8)
        down = np.arange(height)
        across = 2 + (width - 5) * (2 * down / height - 1) ** 2
        cv2.polylines(pixels, [np.column_stack([across, down]).astype(np.int32)], False, (0, 0, 0), 3)
        return pixels if box[0] < 10 else pixels[:, ::-1]


@pytest.mark.parametrize(("font", "latex", "left"), [("CambriaMath", "P(A|B)", 0), ("CMMI10", None, 2)])
def test_the_brackets_that_powerpoint_draws_become_glyphs(font, latex, left):
    letters = [glyph(font, letter, x) for letter, x in zip("𝑃𝐴𝐵", (0, 10, 18), strict=True)]
    content = replace(
        page(*letters, rules=[(16.6, 92.5, 17.3, 101.7)]),
        canvas=_Parentheses(),
        drawings=as_boxes([(6.6, 92.5, 9.6, 101.7), (24.4, 92.5, 27.4, 101.7)]),
    )
    restored = restore_symbols(content)
    assert len(restored.drawings) == left
    assert latex is None or latex_on(restored) == [latex]


def _with_gap(**shapes):
    letters = glyph("CMMI10", "a", 0), glyph("CMMI10", "b", 18), glyph("CMR10", "=", 27), glyph("CMMI10", "c", 36)
    return replace(page(*letters), **{kind: as_boxes(boxes) for kind, boxes in shapes.items()})


def test_two_drawn_strokes_mean_parallel():
    assert latex_on(_with_gap(drawings=[(9, 92, 13, 101), (11, 92, 15, 101)])) == [r"a\parallel b=c"]


def test_a_formula_with_a_picture_for_a_symbol_is_not_passed_off_without_it():
    (whole,), (holed,) = as_display(_with_gap()), as_display(_with_gap(pictures=[(8, 92, 16, 101)]))
    assert whole.latex is not None and holed.latex is None


def test_a_bracket_whose_middle_pieces_are_missing_is_whole():
    pieces = [
        glyph("SymbolMT", piece, x, baseline, width=0.38, ink=(-0.92, 0.08))
        for x, column in ((0, "⎡⎢⎣"), (14, "⎤⎥⎦"))
        for piece, baseline in zip(column, (80, 89.5, 120), strict=True)
    ]
    cells = [glyph("CMMI10", letter, 6, 82 + 17 * row) for row, letter in enumerate("abc")]
    assert latex_of(*pieces, *cells) == [r"\begin{bmatrix} a \\ b \\ c \end{bmatrix}"]


def test_an_unknown_code_of_mathabx_is_marked():
    assert decode_mathabx(glyph("TeX-mathb10", "@", 0)).has(Flag.UNMAPPED).all()


class _Blots:
    """A white canvas with black boxes."""

    def __init__(self, *boxes):
        self.boxes = boxes

    def render(self, box, dpi):
        left, top, right, bottom = np.rint(np.multiply(box, dpi / 72)).astype(int)
        pixels = np.full((bottom - top, right - left, 3), 255, np.uint8)
        for x0, y0, x1, y1 in np.rint(np.multiply(self.boxes, dpi / 72)).astype(int).reshape(-1, 4):
            cv2.rectangle(pixels, (x0 - left, y0 - top), (x1 - left, y1 - top), (0, 0, 0), -1)
        return pixels


@pytest.mark.parametrize(("blots", "text", "latex"), [([], "𝑥=1", ["x=1"]), ([(7, 95, 12, 100)], "𝑥\ufffd=1", [])])
def test_a_letter_that_word_maps_twice_is_read_once_and_one_that_it_loses_is_missed(blots, text, latex):
    letter = glyph("CambriaMath", "𝑥", 0)
    content = page(letter, letter, glyph("CambriaMath", "=", 14), glyph("CambriaMath", "1", 23))
    restored = restore_symbols(replace(content, canvas=_Blots(*blots)))
    assert restored.glyphs.text == text
    assert latex_on(restored) == latex


def test_a_sum_that_word_maps_to_a_space():
    total = glyph("CambriaMath", 32, 0, width=0.634, ink=(-0.709, 0.209))
    content = replace(page(total, glyph("CambriaMath", "𝑥", 8)), canvas=_Blots())
    assert latex_on(restore_symbols(content)) == [r"\sum x"]


@pytest.mark.parametrize("pair", ["⌈⌉", "⌊⌋", "[]"])
def test_the_square_brackets_of_a_repaired_font_are_told_from_ceilings_and_floors(pair):
    content = PdfFile(typeset(f"$ y = {pair[0]} x {pair[1]} $")).read(1)
    code, confidence = content.glyphs.code.copy(), content.glyphs.confidence.copy()
    rows = np.isin(code, [ord(each) for each in pair])
    code[rows], confidence[rows] = [ord("["), ord("]")], 0.9
    repaired = replace(content, glyphs=replace(content.glyphs, code=code, confidence=confidence))
    assert restore_symbols(repaired).glyphs[rows].text == pair
