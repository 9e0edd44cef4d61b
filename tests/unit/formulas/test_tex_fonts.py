"""TeX's fonts, told by their metrics where their names or codes are lost."""

import numpy as np
import pytest
from msgspec.structs import replace

from docparse.formulas import restore_symbols
from docparse.model.geometry import as_boxes
from docparse.model.glyphs import Flag, Font, Glyphs
from docparse.model.tex_metrics import tex_metrics
from docparse.recover.fonts.known import mend_known_faults
from tests.support.reading import first_page
from tests.unit.formulas.glyphs import glyph, latex_of, latex_on, page, run
from tests.unit.formulas.pages import typeset


def set_in(font, text, x, baseline=100, size=10, claimed=None, name=None):
    """With the font's true metrics. The file gives the `claimed` codes, and no Unicode."""
    known = size * tex_metrics()[font][[ord(each) for each in text]]
    left = x + np.cumsum(known[:, 4]) - known[:, 4]
    level = np.full(len(text), baseline)
    return Glyphs.of(
        claimed or text,
        as_boxes(np.column_stack([left, level - 0.8 * size, left + known[:, 4], level + 0.2 * size])),
        ink=as_boxes(np.column_stack([left, level, left, level]) + known[:, :4]),
        flags=Flag.UNMAPPED,
        fonts=(Font(font if name is None else name),),
    )


class Showing:
    """A canvas that has this sign wherever one looks."""

    def __init__(self, sign):
        self.page = first_page(typeset(f"${sign}$"))

    def render(self, box, dpi):
        return self.page.canvas.render(tuple(self.page.glyphs.ink[0].tolist()), dpi)


def bitmaps():
    return Glyphs.concatenate(
        [
            set_in("CMR10", "su\x0eciently", 0, name=""),
            set_in("CMMI10", "x", 56, name=""),
            set_in("CMMI7", "ij", 61.7, baseline=101.5, size=7, name=""),
            set_in("CMSY10", "\x14", 71, name=""),
            set_in("CMMI10", "\x0b=n", 81.5, name=""),
        ]
    )


def test_bitmap_fonts_get_their_names_and_characters():
    glyphs = mend_known_faults(bitmaps())
    assert glyphs.text.startswith("sufficiently")
    assert latex_of(glyphs) == [r"x_{ij}\leq\alpha/n"]


def test_bitmap_fonts_get_their_sizes_and_baselines():
    glyphs = bitmaps()
    box = glyphs.box.copy()
    box[:, 1], box[:, 3] = 129, 130.3
    glyphs = mend_known_faults(replace(glyphs, box=box, size=np.full_like(glyphs.size, 1.3)))
    assert latex_of(glyphs) == [r"x_{ij}\leq\alpha/n"]


def test_other_bitmap_fonts_are_left_alone():
    glyphs = run("", "sufficiently", 0)
    assert mend_known_faults(glyphs).fonts == glyphs.fonts


def test_a_blank_bitmap_is_a_space():
    glyphs = Glyphs.concatenate([glyph("", 32, 0, width=1, ink=(-0.01, 0)), glyph("CMMI10", "x", 10)])
    assert mend_known_faults(glyphs).text == "x"


def test_a_subset_that_was_numbered_anew():
    content = page(
        set_in("CMEX10", "R", 0, baseline=92, claimed="\x01"),
        glyph("CMMI10", "f", 8),
        set_in("CMSY10", "6", 17, claimed="\x05"),
        glyph("CMR10", "=", 17, width=0.78),
        glyph("CMR10", "0", 28),
    )
    assert latex_on(restore_symbols(replace(content, canvas=Showing("∫")))) == [r"\int f\neq0"]


def test_a_sum_in_an_extension_font_that_was_numbered_anew():
    content = page(set_in("CMEX10", "P", 0, baseline=92.5, claimed="\x06"), glyph("CMMI10", "x", 12))
    assert latex_on(restore_symbols(content)) == [r"\sum x"]


def test_two_codes_of_one_shape_are_not_guessed_at():
    glyphs = restore_symbols(page(set_in("CMEX10", "RH", 0, claimed="\x01\x02"))).glyphs
    assert glyphs.text == "\ufffd\ufffd"


def test_tex_fonts_that_macos_has_saved_again():
    content = page(
        set_in("CMMI10", "\x0c", 0, claimed="\0"),
        set_in("CMSY10", "\x15", 8, claimed="\0"),
        glyph("CMMI10", "⌘", 18),
        set_in("CMSY10", "\0", 26),
        glyph("CMMI10", '"', 36),
        glyph("CMR10", "⌦", 42),
    )
    content = replace(content, canvas=Showing("≥"))
    assert latex_on(restore_symbols(content)) == [r"\beta\geq\eta-\varepsilon\Omega"]


@pytest.mark.parametrize(
    ("font", "code", "latex"), [("CMSY10", 0xB9, r"x\preceq y"), ("stmary10", 74, r"x\llbracket y")]
)
def test_codes_beyond_the_usual_tables(font, code, latex):
    (found,) = latex_of(glyph("CMMI10", "x", 0), glyph(font, code, 7), glyph("CMMI10", "y", 14))
    assert found == latex


@pytest.mark.parametrize(
    ("font", "true", "claimed", "sign"),
    [("CMEX10", "H", "\x01", "∮"), ("CMEX10", "I", "\x01", "display(∮)"), ("CMSY10", "\x16", "\0", "⪯")],
)
def test_a_sign_as_large_as_a_commoner_one_is_told_by_its_pixels(font, true, claimed, sign):
    content = replace(page(set_in(font, true, 0, claimed=claimed)), canvas=Showing(sign))
    assert restore_symbols(content).glyphs.text == true


def test_a_true_ash_is_no_ligature():
    assert mend_known_faults(set_in("CMR10", "\x1dbeltoft", 0, name="", claimed="Æbeltoft")).text == "Æbeltoft"
