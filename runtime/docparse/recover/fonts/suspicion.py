"""Which fonts may be lying about their characters, judged with no model: from the shapes of the glyphs."""

import re
from collections import defaultdict
from functools import cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.glyphs import Flag, Font, Glyphs
from docparse.model.grouping import median_of
from docparse.model.scripts import is_lower_case, is_shaped
from docparse.recover import letters
from docparse.recover.fonts.shapes import compare_shapes, ink_shapes, is_inkless, is_ligated, misfit_share
from docparse.recover.letters import among, codes_of, is_han
from docparse.text.math_fonts import is_tex_math_font

_ORNAMENTS = re.compile(r"dings|dingbat|awesome|icons?\b|barcode", re.IGNORECASE)
_PI_FONT = re.compile(r"^Adv(P|Math|GreekM)|MathematicalPi|Greek(with)?Math|MathPack", re.IGNORECASE)
"""Typesetters' symbol fonts, which keep Greek letters and operators under Latin codes."""
NUMBERED_AS_USED = re.compile(r"FzBookMaker\d")
"""Founder's fonts, whose codes say only in which order the glyphs first came."""
_TRACED = re.compile(r"\*.+-\d+|Fd\d+")
"""Acrobat makes these from the shapes on a scan. Their characters are what its OCR guessed."""

_DOUBTFUL, _CONDEMNED, _TRUSTED = 0.22, 0.4, 0.1
"""Shares of a font's glyphs that have the wrong shape."""
_FEWEST_FOR_CERTAINTY, _FEWEST_FOR_STATISTICS = 20, 60
_FEWEST_HAN, _LEAST_COMMON_HAN, _LEAST_FREQUENT_HAN = 12, 0.65, 0.08
_FEWEST_DISTINCT_HAN = 30
_MOST_ODD = 0.5
_ODD = "!\"#$%&'*+;<=>?@[\\]^_`{|}~" + "".join(map(chr, range(0xA1, 0x100)))
_FEW_SYMBOLS, _FEWEST_SUBSETS = 12, 3
_LEAST_SHAPED, _LEAST_SMALL_LETTERS = 0.1, 0.3
_WIDEST_LETTER = 0.72
"""In ems, on average. Ideographs have the height of capitals, and are wider."""
_FIRST_WIDE = 0x2E80
_FAR_SCRIPTS = range(0x590, 0x2000)
"""From Hebrew on. A Chinese font has none of them."""
_TALLEST_CHARACTER = 1.4
"""In ems. Taller ones are a formula's brackets and operators."""
_FREQUENT_HAN = (
    "的一是不了在有人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动同工也能下过子说产种面而方后多定行学法所"
    "民得经之进着等部度家电力里如水化高自理起小物现实加量都两体制机当使点从业本去把性好应开它合还因由其些然前外天政日那社义"
    "事平形相全表间样与关各重新线内数正心反你明看原又么利比或但质气第向道命此变条只没结解问意建月公无系很情者最立代想已通并"
    "這為個國們來時對會發動過說產種後學經進業開與關數"
)


class Suspicion(Struct, frozen=True):
    """Each is a mask of the page's glyphs."""

    doubted: Mask
    condemned: Mask
    """Doubted on such evidence that the text is lost unless it is read from pixels."""
    cleared: Mask
    """Unmapped, but with codes that are plainly ASCII, as in TeX's bitmap fonts."""
    family: Indexes
    """Each glyph's font, or one number for all the small subsets that were cut from one font."""
    is_traced: bool = False
    """The page is a scan that was turned into text, so one glyph may be several letters, or part of one."""


def find_suspects(glyphs: Glyphs) -> Suspicion | None:
    code, fonts, family = glyphs.code, len(glyphs.fonts), _families(glyphs)
    judged = np.array([_holds_text(font.name) for font in glyphs.fonts])[glyphs.font]
    judged &= ~glyphs.has(Flag.INVISIBLE | Flag.CLIPPED | Flag.SLANTED | Flag.OCR)
    if (is_shaped(code) & ~glyphs.has(Flag.UNMAPPED)).sum() > _LEAST_SHAPED * len(code):
        # Persian and Hindi fonts draw their own digits for the ASCII ones, which is no lie.
        judged &= ~among(code, letters.DIGITS) | glyphs.has(Flag.UNMAPPED)
    nameless, disputed = judged & is_nameless(glyphs), judged & glyphs.has(Flag.DISPUTED)
    shape = ink_shapes(glyphs)
    inked = judged & ~is_inkless(glyphs) & ~is_ligated(glyphs) & ~glyphs.has(Flag.VERTICAL)
    tested, misfit = (inked & mask for mask in compare_shapes(code, shape))

    def per_font(mask: Mask) -> NDArray[np.intp]:
        return np.bincount(family[mask], minlength=fonts)

    total = per_font(judged)
    unusual = (per_font(misfit) > _DOUBTFUL * per_font(tested)) | (per_font(nameless | disputed) > 0)
    unusual |= per_font(inked & (code < 0x100) & (shape[:, 2] > _WIDEST_LETTER)) > np.maximum(total / 2, 2)
    unusual |= per_font(judged & (is_han(code) | among(code, _ODD))) >= np.maximum(_FEWEST_HAN, _MOST_ODD * total)
    symbolic = np.array([bool(_PI_FONT.search(font.name)) for font in glyphs.fonts])
    traced = judged & np.array([font.embedded and bool(_TRACED.match(font.name)) for font in glyphs.fonts])[glyphs.font]
    is_traced = bool(2 * traced.sum() > len(glyphs))
    if not (unusual | symbolic).any() and not is_traced:
        return None
    doubted, condemned, cleared = np.zeros((3, len(glyphs)), bool)
    for font in np.flatnonzero((unusual | symbolic) & (total > 0)).tolist():
        rows = np.flatnonzero(judged & (family == font))
        verdicts = _judge(code[rows], shape[rows], nameless[rows], inked[rows], glyphs.fonts[font])
        doubted[rows], condemned[rows], cleared[rows] = verdicts
        if (wrong := len(set(code[rows[disputed[rows]]].tolist()))) and not doubted[rows].all():
            digits = among(code[rows], letters.DIGITS)
            doubted[rows] |= disputed[rows] | (digits & (digits & disputed[rows]).any())
            condemned[rows] |= disputed[rows] & (wrong > 1)
        if symbolic[font] and _is_wordless(rows, code[rows]):
            doubted[rows] |= among(code[rows], letters.LATIN + letters.DIGITS + _ODD)
    if (wide := condemned & (shape[:, 2] > _WIDEST_LETTER)).sum() >= _FEWEST_FOR_CERTAINTY:
        # Among such fonts, one with a single ideograph or a full-width comma at a Latin code would pass.
        names = {glyphs.fonts[font].name for font in set(glyphs.font[wide].tolist())}
        kin = np.array([font.name in names and not font.is_type_3 for font in glyphs.fonts])[glyphs.font]
        kin &= (code < _FIRST_WIDE) & (np.abs((glyphs.box[:, 2] - glyphs.box[:, 0]) / glyphs.size - 1) < 0.02)
        strays = inked & (_fills_an_em(code, shape) | (kin & ~among(code, "MWm")))
        doubted, condemned, cleared = doubted | strays, condemned | strays, cleared & ~strays
    doubted &= (disputed | ~find_bullets(glyphs, shape, doubted)) & (shape[:, 0] - shape[:, 1] < _TALLEST_CHARACTER)
    suspicion = Suspicion(doubted | (traced & is_traced), condemned & doubted, cleared, family, is_traced)
    return suspicion if suspicion.doubted.any() or cleared.any() else None


def _families(glyphs: Glyphs) -> Indexes:
    """Some producers cut a font into subsets of a few glyphs, each too short to judge."""
    family, counts = np.arange(len(glyphs.fonts)), np.bincount(glyphs.font, minlength=len(glyphs.fonts))
    small = defaultdict(list)
    for number, font in enumerate(glyphs.fonts):
        if 0 < counts[number] < _FEWEST_FOR_STATISTICS and font.embedded and not font.is_type_3:
            small[font.name].append(number)
    for members in small.values():
        if len(members) >= _FEWEST_SUBSETS:
            family[members] = members[0]
    return family[glyphs.font]


def is_nameless(glyphs: Glyphs) -> Mask:
    """With no Unicode at all, or a private code point."""
    return np.logical_or(glyphs.has(Flag.UNMAPPED), (glyphs.code >= 0xE000) & (glyphs.code < 0xF900))


def _judge(code: NDArray[np.uint32], shape: Floats, nameless: Mask, inked: Mask, font: Font) -> tuple[Mask, Mask, Mask]:
    """Doubted, condemned and cleared, for one font's glyphs."""
    nothing = np.zeros(len(code), bool)
    misfits, witnesses = misfit_share(code[inked], shape[inked])
    plainly_ascii = misfits < _TRUSTED and witnesses >= 0.6 * len(code) and median_of(shape[:, 2]) < _WIDEST_LETTER
    # Some typesetters number a font's glyphs from 33 as they come, so its first few are all punctuation.
    plainly_ascii = plainly_ascii and bool(code.max() > ord("%")) and not NUMBERED_AS_USED.match(font.name)
    # Ghostscript maps a bitmap font's letters, but not its digits and punctuation.
    own = inked & nameless
    partly_mapped = font.is_type_3 and plainly_ascii and misfit_share(code[own], shape[own])[0] < _TRUSTED
    # PDFium no longer says that a raw code is unmapped once it has taken it for a letter of Arabic's kind.
    square = (shape[:, 2] > _WIDEST_LETTER) & (shape[:, 0] > _WIDEST_LETTER)
    if (nameless & square).any() and is_han(code).any():
        nameless = nameless | (square & (code >= _FAR_SCRIPTS.start) & (code < _FAR_SCRIPTS.stop))
    if nameless.mean() > 0.5 or partly_mapped:
        nameless = nameless | (is_shaped(code) & square)
        cleared = (code > 32) & (code < 127) & plainly_ascii
        # Capitals and digits all have one shape, so only small letters prove that the codes are ASCII.
        is_proved = font.is_type_3 or (plainly_ascii and is_lower_case(code).mean() > _LEAST_SMALL_LETTERS)
        return (nameless & ~cleared) | (not is_proved), nameless & ~cleared, nameless & cleared
    if _are_ideographs(code[inked], shape[inked]):
        return ~nothing, code < _FIRST_WIDE, nothing
    misfits, _ = misfit_share(code[inked & ~nameless], shape[inked & ~nameless])
    if misfits > _DOUBTFUL or _is_gibberish(code):
        return ~nothing, nameless | (misfits > _CONDEMNED and witnesses >= _FEWEST_FOR_CERTAINTY), nothing
    return nameless, nameless, nothing


def _fills_an_em(code: NDArray[np.uint32], shape: Floats) -> Mask:
    """Latin codes that draw something as large as an ideograph, as few letters and no digits do."""
    latin = (code < 0x100) & ~among(code, "MWQ@%&©®¼½¾ÆÒÓÔÕÖØ")
    return np.asarray(
        latin & (shape[:, 2] > _WIDEST_LETTER) & (shape[:, 0] - shape[:, 1] > 0.75) & (shape[:, 1] < -0.03)
    )


def _are_ideographs(code: NDArray[np.uint32], shape: Floats) -> bool:
    square = _fills_an_em(code, shape)
    return bool(2 * square.sum() > len(code)) and len(set(code[square].tolist())) >= _FEWEST_SUBSETS


@cache
def _common_han() -> Mask:
    """The first levels of the mainland, Taiwanese and Japanese standards, as a table by code point."""
    table = np.zeros(0x10000, bool)
    for codec, leads, trails in (
        ("gb2312", range(0xB0, 0xD8), range(0xA1, 0xFF)),
        ("euc_jp", range(0xB0, 0xD0), range(0xA1, 0xFF)),
        ("big5", range(0xA4, 0xC7), [*range(0x40, 0x7F), *range(0xA1, 0xFF)]),
    ):
        table[codes_of(bytes(byte for a in leads for b in trails for byte in (a, b)).decode(codec, "ignore"))] = True
    return table


def _is_gibberish(code: NDArray[np.uint32]) -> bool:
    """Every ideograph has the same outline, so only their frequencies can give a wrong map away."""
    han = code[is_han(code)]
    if len(han) >= _FEWEST_HAN and _common_han()[han].mean() < _LEAST_COMMON_HAN:
        return True
    japanese = ((code > 0x3040) & (code < 0x3100)).any()
    if len(han) >= _FEWEST_FOR_STATISTICS and not japanese:
        lacks_frequent = np.isin(han, codes_of(_FREQUENT_HAN), kind="table").mean() < _LEAST_FREQUENT_HAN
        # Founder's typesetter spreads a text over many fonts, and one of them may hold a few words again and again.
        return bool(lacks_frequent) and len(set(han.tolist())) >= _FEWEST_DISTINCT_HAN
    odd = among(code, _ODD)
    return bool(odd.mean() > _MOST_ODD and len(set(code[odd].tolist())) >= _FEW_SYMBOLS)


def _is_wordless(rows: NDArray[np.intp], code: NDArray[np.uint32]) -> bool:
    """A few characters that stand alone among other fonts' text."""
    return len(set(code.tolist())) <= _FEW_SYMBOLS and (np.diff(rows) == 1).sum() < 0.3 * len(rows)


def find_bullets(glyphs: Glyphs, shape: Floats, doubted: Mask) -> Mask:
    """A lone squarish symbol before a line's text is a list marker, whichever it is."""
    box, size = glyphs.box, glyphs.size
    opens = np.append(True, (box[1:, 0] < box[:-1, 0]) | (np.abs(np.diff(glyphs.baseline)) > size[1:]))
    alone = np.append((box[1:, 0] - glyphs.ink[:-1, 2] > 0.2 * size[:-1]) & ~doubted[1:], True)
    height = shape[:, 0] - shape[:, 1]
    return np.asarray(opens & alone & (shape[:, 2] < _WIDEST_LETTER) & (np.abs(height - shape[:, 2]) < 0.35 * height))


def _holds_text(font: str) -> bool:
    """TeX's math fonts are read by the formula stage, and ornaments are not read at all."""
    return not (is_tex_math_font(font) or _ORNAMENTS.search(font))
