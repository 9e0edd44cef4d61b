"""TeX's fonts whose codes a producer has changed, so that ∫ reads as ) and ≥ as −. Their ink tells the true ones."""

import re

import numpy as np
from msgspec.structs import replace

from docparse.formulas.evidence import readable
from docparse.formulas.fonts import extension_code, identify
from docparse.formulas.shapes import delimiter_in
from docparse.model.geometry import Floats, Indexes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.math_symbols import UNKNOWN
from docparse.model.page import PageContent
from docparse.model.tex_codes import CAPITAL_GREEK, by_code
from docparse.model.tex_metrics import CODES, tex_metrics

_KEYS = {ord(key): code for code, key in by_code((2, "⇥⇤⌅⇧⌃⌥  ⌦↵   ✏⇣⌘✓◆\uf8ff  ⌫⇠⇡⇢ ⌧")).items()}
"""macOS turns some of the first codes into the symbols on an Apple keyboard, and all the others into 0."""
_SPOILT_BY_MACOS = np.delete(np.arange(33), list(_KEYS.values()))
_RARE_TWINS = {"CMEX": {82: 72, 90: 73}, "CMSY": {21: 22}}
"""∮ is just as large as ∫, and ⪯ as ≥. Only their pixels tell them apart."""
_TEX_FONT, _TEXT_FONT = re.compile(r"(CM(MIB?|B?SY|EX|R|BX)|MS[AB]M)\d+"), re.compile("CM(R|BX)")
# In ems, on average over the four edges of the ink.
_SAME, _OTHER, _TIED = 0.02, 0.04, 0.003
_WIDEST_BRACE = 0.54
_ROWS, _NARROWEST_RING = 32, 0.35
"""In pixels, and of the width of the sign."""


def with_tex_codes_restored(content: PageContent) -> PageContent:
    glyphs = content.glyphs
    named = [number for number, font in enumerate(glyphs.fonts) if _TEX_FONT.fullmatch(font.name)]
    if not named:
        return content
    is_key = np.isin(glyphs.code, list(_KEYS)) & np.isin(glyphs.font, named)
    is_raw = glyphs.has(Flag.UNMAPPED) & (glyphs.code < CODES) & readable(glyphs)
    code, changed = glyphs.code.copy(), is_key.copy()
    code[is_key] = [_KEYS[key] for key in code[is_key].tolist()]
    for number in set(glyphs.font[is_raw].tolist()).intersection(named):
        if glyphs.fonts[number].name in tex_metrics():
            rows = np.flatnonzero(is_raw & (glyphs.font == number))
            code[rows] = _true_codes(glyphs[rows], glyphs.fonts[number].name)
            changed[rows] = code[rows] != glyphs.code[rows]
            twins = _RARE_TWINS.get(glyphs.fonts[number].name[:4], {})
            for row in rows[changed[rows] & np.isin(code[rows], list(twins))].tolist():
                code[row] = _twin_shown(content, row, int(code[row]), twins[code[row]])
    if not changed.any():
        return content
    for row in np.flatnonzero(changed & (code == ord(UNKNOWN))).tolist():
        is_narrow = glyphs.ink[row, 2] - glyphs.ink[row, 0] < _WIDEST_BRACE * glyphs.size[row]
        if is_narrow and "EX" in glyphs.fonts[glyphs.font[row]].name:  # The two braces have one box.
            code[row] = extension_code(delimiter_in(content.canvas, tuple(glyphs.ink[row].tolist()), glyphs.size[row]))
    is_text = np.array([_TEXT_FONT.match(font.name) is not None for font in glyphs.fonts])[glyphs.font]
    capitals = changed & is_text & (code < len(CAPITAL_GREEK))
    code[capitals] = [ord(CAPITAL_GREEK[each]) for each in code[capitals].tolist()]
    glyphs = replace(glyphs, code=code).flagged(changed, Flag.UNMAPPED).unflagged(capitals, Flag.UNMAPPED)
    return replace(content, glyphs=glyphs)


def _twin_shown(content: PageContent, row: int, common: int, rare: int) -> int:
    """∮ has a ring at its middle, and ⪯ starts at the top right."""
    glyphs, box = content.glyphs, tuple(content.glyphs.ink[row].tolist())
    grey = content.canvas.render(box, 72 * _ROWS / (box[3] - box[1])).mean(axis=2)
    ink = np.abs(grey - np.median(grey)) > np.ptp(grey) / 3
    is_integral = "EX" in glyphs.fonts[glyphs.font[row]].name
    band = ink[len(ink) // 2 - 1 : len(ink) // 2 + 1] if is_integral else ink[: len(ink) // 6]
    if not len(across := np.flatnonzero(band.any(axis=0)) / ink.shape[1]):
        return ord(UNKNOWN)
    return rare if (np.ptp(across) > _NARROWEST_RING if is_integral else across.mean() > 0.5) else common


def _true_codes(glyphs: Glyphs, font: str) -> Indexes:
    """They stay as they are unless some glyph is unlike its own code, and just like another."""
    origin = np.column_stack([glyphs.box[:, 0], glyphs.baseline])
    shapes = (glyphs.ink - np.tile(origin, 2)) / glyphs.size[:, None]
    known, codes = tex_metrics()[font][:, :4], glyphs.code.astype(np.intp)
    is_unlike = np.abs(shapes - known[codes]).mean(axis=1) > _OTHER
    if not is_unlike.any():
        return codes
    distances = np.abs(shapes[is_unlike, None] - known).mean(axis=2)
    if not (distances.min(axis=1) < _SAME).any():
        return codes
    claimed = codes[is_unlike]
    allowed = np.arange(CODES) if claimed.any() else _SPOILT_BY_MACOS
    allowed = np.setdiff1d(allowed, list(_RARE_TWINS.get(font[:4], {}).values())).astype(np.intp)
    true = np.array([_nearest(each[allowed], allowed, font) for each in distances])
    is_shared = ((true[:, None] == true) & (claimed[:, None] != claimed)).any(axis=1)
    codes[is_unlike] = np.where(is_shared, ord(UNKNOWN), true)
    return codes


def _nearest(distances: Floats, codes: Indexes, font: str) -> int:
    """Some shapes fit several symbols, as those of ⊂ and ⊃ do."""
    tied = codes[distances < distances.min() + _TIED].tolist()
    is_sure = distances.min() < _OTHER and len({identify(font, code, Flag.UNMAPPED).text for code in tied}) == 1
    return int(tied[0]) if is_sure else ord(UNKNOWN)
