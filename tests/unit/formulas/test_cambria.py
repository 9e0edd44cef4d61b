"""Glyphs of Cambria Math that the file misnames, told by their metrics."""

from types import SimpleNamespace

import numpy as np
from msgspec.structs import replace

from docparse.formulas import restore_symbols
from docparse.model.geometry import as_boxes
from docparse.model.glyphs import Flag, Font, Glyphs
from docparse.recover.fonts.cambria import decode_cambria_math
from tests.unit.formulas.glyphs import latex_of, page

# In thousandths of an em: the ink's left, top, right and bottom from the origin, and the advance.
METRICS = {
    "y": (3, -475, 545, 213, 560),
    "small t": (69, -612, 424, 9, 440),
    "less": (73, -589, 676, 18, 749),
    "end": (115, -2311, 744, 0, 758),
}


def drawn(shape, claimed, x, baseline=100, size=10, font="CambriaMath"):
    *ink, advance = np.array(METRICS[shape]) * size / 1000
    box = as_boxes([x, baseline - 0.8 * size, x + advance, baseline + 0.2 * size])
    return Glyphs.of(claimed, box, ink=as_boxes(np.add(ink, [x, baseline] * 2)), fonts=(Font(font),))


def decoded(*glyphs):
    return decode_cambria_math(Glyphs.concatenate(glyphs))


def test_a_script_that_macos_has_numbered_is_read():
    assert latex_of(decoded(drawn("y", "𝑦", 0), drawn("small t", "(", 5.4, 102, 7))) == ["y_{t}"]


def test_of_two_mirror_images_the_claimed_one_stays():
    assert decoded(drawn("less", ">", 0), drawn("small t", "(", 9)).text == ">𝑡"


def test_a_mirror_image_that_claims_neither_is_unknown():
    glyphs = decoded(drawn("less", "5", 0), drawn("small t", "(", 9))
    assert glyphs.has(Flag.UNMAPPED).tolist() == [True, False]


def test_the_ends_of_a_built_bracket_are_told_by_their_order():
    assert decoded(drawn("end", "!", 0, 80), drawn("end", "(", 0, 100)).text == "⎛⎝"


def test_a_letter_that_repeats_the_text_of_the_one_before_is_read():
    letters = [drawn(shape, "𝑦", x) for shape, x in (("y", 0), ("small t", 5.6)) for _ in range(2)]
    content = replace(page(*letters), canvas=SimpleNamespace(render=lambda *_: np.full((9, 9, 3), 255, np.uint8)))
    assert restore_symbols(content).glyphs.text == "𝑦𝑡"


def test_another_font_is_left_alone():
    assert decoded(drawn("small t", "(", 0, font="Georgia")).text == "("
