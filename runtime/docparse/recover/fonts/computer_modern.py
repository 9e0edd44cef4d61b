"""TeX's fonts as bitmaps, as in most papers before 2000. They have no names and no sizes, but their ink gives both."""

import re
from functools import cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.glyphs import ASCENT, DESCENT, Flag, Font, Glyphs
from docparse.model.tex_codes import ROMAN_FONT, by_code
from docparse.model.tex_metrics import CODES, tex_metrics
from docparse.recover.fonts.respelling import respelled
from docparse.recover.fonts.shapes import is_inkless, is_ligated
from docparse.recover.letters import LATIN, among, codes_of
from docparse.text.math_fonts import is_tex_math_font
from docparse.text.runs import own_frames

# Lengths are in ems.
_MEAN_ERROR, _WORST_ERROR, _ASTRAY = 0.02, 0.07, 0.12
_PIXEL = 0.24
"""In points, at 300 dots an inch."""
_ENOUGH_CODES = 6
_SCRIPT_TO_TITLE = (0.4, 1.8)
_SAME_SIZE = 0.04
_STYLES = {"BX|MIB|BSY": Flag.BOLD, "TI|SL|MI": Flag.ITALIC, "TT": Flag.MONOSPACE}
_UNCOMMON = re.compile("BX|TI|SL|SS|CSC|TT|MIB|BSY")
_MISNAMED, _MISNAMED_CODE = ord("Æ"), 14
"""Distiller takes dvips's name for this code to be a letter's."""
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_TEXT = ROMAN_FONT | by_code((11, "".join(_LIGATURES)), (34, "”"), (39, "’"), (92, "“"), (96, "‘"), (123, "–—"))


class _Match(Struct, frozen=True):
    name: str
    em: float
    rows: Indexes


def name_bitmap_fonts(glyphs: Glyphs) -> Glyphs:
    bitmap = [number for number, font in enumerate(glyphs.fonts) if font.is_type_3]
    if not bitmap:
        return glyphs
    level = (glyphs.turn == 0) & ~glyphs.has(Flag.SLANTED | Flag.OCR)
    witness = level & (_tex_codes(glyphs) < CODES) & ~is_inkless(glyphs) & ~is_ligated(glyphs)
    fonts = [np.flatnonzero(witness & (glyphs.font == number)) for number in bitmap]
    fonts = sorted((rows for rows in fonts if len(rows)), key=len, reverse=True)
    is_rich = [len(np.unique(glyphs.code[rows])) >= _ENOUGH_CODES for rows in fonts]
    matches = [match for rows, rich in zip(fonts, is_rich, strict=True) if rich and (match := _match(glyphs, rows))]
    if not matches:
        return glyphs
    # A glyph or two fit some font by chance, so they count only beside a sure one.
    others = (_match(glyphs, rows, matches[0].em) for rows, rich in zip(fonts, is_rich, strict=True) if not rich)
    sizes: list[float] = []
    for match in [*matches, *filter(None, others)]:
        sizes.append(next((size for size in sizes if abs(size - match.em) < _SAME_SIZE * size), match.em))
        glyphs = _named(glyphs, replace(match, em=sizes[-1]), level)
    if not np.isin(glyphs.code, codes_of("".join(_LIGATURES))).any():
        return glyphs
    return respelled(glyphs, own_frames(glyphs), [_LIGATURES.get(each, each) for each in glyphs.text])


def _tex_codes(glyphs: Glyphs) -> Indexes:
    return np.where(glyphs.code == _MISNAMED, _MISNAMED_CODE, glyphs.code).astype(np.intp)


@cache
def _candidates() -> tuple[list[str], Floats, Mask, Floats]:
    """Each font's name, its design size, whether it is uncommon, and its metrics."""
    names = list(tex_metrics())
    sizes = np.array([re.sub(r"\D", "", name) for name in names], np.float32)
    is_uncommon = np.array([_UNCOMMON.search(name) is not None for name in names])
    return names, sizes, is_uncommon, np.stack(list(tex_metrics().values()))


def _match(glyphs: Glyphs, rows: Indexes, body: float | None = None) -> _Match | None:
    """The font whose glyphs, at one scale, are as wide and high as these."""
    names, designs, is_uncommon, tables = _candidates()
    codes, first = np.unique(_tex_codes(glyphs)[rows], return_index=True)
    own, known = glyphs[rows[first]], tables[:, codes]
    sides, true_sides = own.ink[:, 2:] - own.ink[:, :2], known[..., 2:4] - known[..., :2]
    ems = np.median(sides.sum(axis=1) / np.maximum(true_sides.sum(axis=2), 0.01), axis=1)[:, None]
    errors = np.abs(sides / ems[..., None] - true_sides).mean(axis=2)
    # Other encodings of the same typeface differ in a few codes.
    misfit = np.minimum(errors, _WORST_ERROR).mean(axis=1)
    astray = np.abs((own.ink[:, 3] - own.baseline) / ems - known[..., 3])
    cost = misfit + 0.2 * np.minimum(astray, _ASTRAY).mean(axis=1) + 0.01 * np.abs(np.log(ems[:, 0] / designs))
    cost += 0.02 * is_uncommon / len(codes)
    fits = misfit < _MEAN_ERROR + _PIXEL / 4 / ems[:, 0]
    if body:
        fits &= (ems[:, 0] > _SCRIPT_TO_TITLE[0] * body) & (ems[:, 0] < _SCRIPT_TO_TITLE[1] * body)
    best = int(np.where(fits, cost, np.inf).argmin())
    return _Match(names[best], float(ems[best, 0]), rows) if fits[best] else None


def _named(glyphs: Glyphs, match: _Match, level: Mask) -> Glyphs:
    number, em = int(glyphs.font[match.rows[0]]), match.em
    own = glyphs[match.rows]
    known = em * tex_metrics()[match.name][_tex_codes(own)]
    errors = np.abs(own.ink[:, 2:] - own.ink[:, :2] - known[:, 2:4] + known[:, :2]).max(axis=1)
    fits = errors < _WORST_ERROR * em + _PIXEL
    if not is_tex_math_font(match.name):  # A true Æ is as large as ffi. The reader has told them apart by their place.
        fits &= own.code != _MISNAMED
    rows, known = match.rows[fits], known[fits]

    # Ghostscript gives some bitmaps an origin of their own.
    box, size, baseline = glyphs.box.copy(), glyphs.size.copy(), glyphs.baseline
    origin = (glyphs.ink[rows, :2] + glyphs.ink[rows, 2:] - known[:, :2] - known[:, 2:4]) / 2
    is_astray = np.abs(origin[:, 1] - baseline[rows]) > _ASTRAY * em
    baseline[rows[is_astray]] = origin[is_astray, 1]
    box[rows[is_astray], 0], box[rows[is_astray], 2] = origin[is_astray, 0], (origin[:, 0] + known[:, 4])[is_astray]
    whole = level & (glyphs.font == number)
    size[whole], box[whole, 1], box[whole, 3] = em, baseline[whole] - ASCENT * em, baseline[whole] + DESCENT * em

    fonts = (*glyphs.fonts[:number], Font(match.name, embedded=True), *glyphs.fonts[number + 1 :])
    style = sum(flag for pattern, flag in _STYLES.items() if re.search(pattern, match.name))
    code = glyphs.code.copy()
    code[rows] = _tex_codes(own)[fits]
    glyphs = replace(glyphs, code=code, box=box, size=size, fonts=fonts).flagged(whole, style)
    if is_tex_math_font(match.name):
        is_letter = among(glyphs.code[rows], LATIN) & ("MI" in match.name)
        return glyphs.flagged(rows[~is_letter], Flag.UNMAPPED).unflagged(rows[is_letter], Flag.UNMAPPED)
    table = {} if "TT" in match.name else _TEXT
    code[rows] = [ord(table.get(each, chr(each))) for each in code[rows].tolist()]
    return replace(glyphs, code=code).unflagged(rows[code[rows] > ord(" ")], Flag.UNMAPPED)
