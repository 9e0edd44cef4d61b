"""Office's math font, whose scripts and tall symbols have no characters of their own.

Office gives such a glyph's index, so ∑ comes out as Sinhala. macOS numbers them as they come, so xₜ comes out as x(.
"""

from string import ascii_lowercase, ascii_uppercase, digits
from unicodedata import normalize

import numpy as np
from msgspec.structs import replace

from docparse.model.cambria_metrics import ALIKE, fitting_characters
from docparse.model.geometry import Indexes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.math_symbols import PIECES, UNKNOWN
from docparse.model.tex_codes import by_code
from docparse.recover.fonts.shapes import ink_shapes
from docparse.text.math_fonts import OFFICE_MATH

_ENDS = ("⎛⎝", "⎞⎠", "⎡⎣", "⎤⎦", "⎧⎩", "⎫⎭")


def _run(first: str, count: int) -> str:
    return "".join(chr(ord(first) + offset) for offset in range(count))


_ITALIC, _GREEK = _run("𝐴", 52).replace("\U0001d455", "ℎ"), _run("𝛼", 26)
_HAT, _TILDE, _BAR = "\u0302\u0303\u0305"
BY_INDEX = by_code(
    (0x1B8, _HAT), (0x1C1, _TILDE), (0x1E1, ",;:.…  !"), (0x200, "/|"), (0x372, digits), (0x4A7, _BAR),
    (0x521, "‖′″‴ \u20d7"), (0x539, "ℝℤ"), (0x55A, "← →"), (0x59C, "⇒ ⇔"), (0x5CA, "∀ ∃ ∅∇∈"), (0x5DB, "∗∘  ∝ ∠  ∣ ∥"),
    (0x5EA, "∩∪∫∬∭∮∯"), (0x5FD, "∼"), (0x614, "≔"), (0x61C, "≜   ≡"), (0x627, "≪≫"), (0x63F, "⊂"), (0x663, "⊥"),
    (0x681, "⋂⋃ ⋅"), (0x6AD, "⋮⋯ ⋱"), (0x6C1, "⌊⌋"), (0x6E6, "⟨⟩"), (0x6EF, _run("𝐀", 52) + _ITALIC),
    (0x7BF, _run("𝛢", 26) + _GREEK + "𝜖𝜗𝜘𝜙"), (0x86D, _run("𝑨", 52)), (0x8BB, _run("𝜶", 25)), (0xAD9, _run("𝟎", 10)),
    # Scripts, and the scripts of scripts, have glyphs of their own.
    (0xB34, digits + "+−=   ⊥" + ascii_uppercase + ascii_lowercase), (0xBB4, "<>∞≠≤≥" + _ITALIC), (0xC08, _GREEK),
    (0xC2C, digits + "+−="), (0xCB2, _ITALIC),
    (0xD24, 2 * _BAR), (0xD45, "+−±×·÷ =≠≈<>≤≥"), (0xD57, "//  {{{{}}}}[[[[]]]](((())))"), (0xDA5, "√√√√√"),
    (0xDB1, "∫∫∫ ∬"), (0xDB8, "∭"), (0xDCC, "∑∑∑∑ ∏"), (0xDDC, 8 * _HAT + 8 * _TILDE), (0xE2B, "||"), (0xE39, "⟸⟹"),
    (0x11F1, "′′″"), (0x1218, _HAT + " " + _TILDE), (0x123A, "(){}[]()[]{}()[]{}()[]{}"), (0x125A, "|"), (0x1264, "|"),
)  # fmt: skip
_FIRST_SCRIPT = 0xB34
_AS_GREEK = {ord("ς"): "∏", ord("σ"): "∑", ord("Τ"): "/"}
_TALLEST_LETTER = 0.8
"""In ems. It tells these from the Greek letters whose codes they have."""


def decode_cambria_math(glyphs: Glyphs) -> Glyphs:
    fonts = [number for number, font in enumerate(glyphs.fonts) if OFFICE_MATH.match(font.name)]
    # The text font shares its file with the math font, and so lends it its name.
    namesakes = [number for number, font in enumerate(glyphs.fonts) if font.name == "Cambria"]
    if namesakes and (indexed := glyphs.has(Flag.UNMAPPED) & (glyphs.code >= _FIRST_SCRIPT)).any():
        fonts += sorted(set(namesakes) & set(glyphs.font[indexed].tolist()))
    if not fonts:
        return glyphs
    rows, code = np.flatnonzero(np.isin(glyphs.font, fonts)), glyphs.code.copy()
    for row, (top, bottom, _) in zip(rows.tolist(), ink_shapes(glyphs[rows]).tolist(), strict=True):
        claimed = int(code[row])
        if true := BY_INDEX.get(claimed) or (top - bottom > _TALLEST_LETTER and _AS_GREEK.get(claimed)):
            code[row] = ord(true)
    glyphs = replace(glyphs, code=code)
    # Letters of the mathematical alphabets and true symbols come from a sound map.
    rows = rows[((code[rows] < 0x2000) | glyphs.has(Flag.UNMAPPED)[rows]) & (glyphs.turn[rows] == 0)]
    return _named_by_metrics(glyphs, rows) if len(rows) else glyphs


def _named_by_metrics(glyphs: Glyphs, rows: Indexes) -> Glyphs:
    own = glyphs[rows]
    fits = fitting_characters(own)
    is_piece = np.array([bool(each) and all(c in PIECES for c in each) for each in fits])
    text = list(own.text)
    is_renumbered = any(
        c > " " and len(each) == 1 and c.isascii() and c != each for c, each in zip(text, fits, strict=True)
    )
    named, lost = [], []
    for index, (claimed, fitting) in enumerate(zip(own.text, fits, strict=True)):
        if is_piece[index]:
            fitting = _piece(own, index, fitting, np.flatnonzero(is_piece))
        elif claimed == " " or claimed.translate(ALIKE) in fitting:
            continue
        elif len(fitting) > 1:  # macOS may give the plain letter for an italic one.
            fitting = "".join(c for c in fitting if normalize("NFKC", c) == claimed)
        if len(fitting) == 1:
            text[index] = fitting
            named.append(index)
        elif is_renumbered and claimed.isascii() and not own.flags[index] & Flag.ITALIC and not is_piece[index]:
            text[index] = UNKNOWN
            lost.append(index)
    code = glyphs.code.copy()
    code[rows] = [ord(each) for each in text]
    return replace(glyphs, code=code).unflagged(rows[named], Flag.UNMAPPED).flagged(rows[lost], Flag.UNMAPPED)


def _piece(glyphs: Glyphs, index: int, fitting: str, pieces: Indexes) -> str:
    """The two ends of a built bracket have one box. Alone, an end is left as it is: it stands for the whole."""
    pieces = pieces[np.abs(glyphs.box[pieces, 0] - glyphs.box[index, 0]) < 0.05 * glyphs.size[index]]
    drops = glyphs.baseline[pieces[np.abs(pieces - index) == 1]] - glyphs.baseline[index]
    if not len(drops):
        return ""
    return fitting[int(drops[np.abs(drops).argmin()] < 0)] if fitting in _ENDS else fitting
