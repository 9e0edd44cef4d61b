"""Code points that stand for other ones."""

import unicodedata
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from docparse.model.geometry import Mask
from docparse.model.glyphs import Font
from docparse.model.tex_codes import COPIED_LETTERS, COPIED_SYMBOLS, SYMBOL_FONT, by_code
from docparse.patterns import regex

_SYMBOL_AREA = 0xF000
_SYMBOL_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
_SYMBOL = dict(enumerate(_SYMBOL_LOW, 0x20)) | dict(enumerate(_SYMBOL_HIGH, 0xA0))
_WINGDINGS = dict(
    zip(b"lnopqruv\x9f\xa1\xa7\xa8\xb2\xd8\xe0\xe8\xf0\xfb\xfc\xfd\xfe", "●■□□❑❒◆❖•○▪☐✧➢→➔⇨✗✓☒☑", strict=True)
)
_WINGDINGS_2 = dict(zip(b"OPQRST\x97\x98\x99\xa3", "✗✓☒☑☒☒•●○☐", strict=True))
_WEBDINGS = dict(zip(b"acr", "✓☐✗", strict=True))
_MT_EXTRA = by_code(
    (0x24, "ˆ˜˙"), (0x3A, "∼≃◁≪▷≫≜ ≐"), (0x49, "∩ …⋯⋮⋰⋱∥∵∡  ∪△□"),
    (0x61, "↦   ⊙≻⋅ℏ   ℓ∓ ∘≺ \u20d7  ¯\u20d7"), (0xA1, "ℝℤℂℚℕ"),
)  # fmt: skip
"""An arrow over several letters is a row of bars and then its head."""
# Adobe's private code points for the pieces of tall delimiters.
_PIECES = dict(enumerate("⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF8E6))
_SYMBOL_FONTS = regex(r"(?i)(symbol|euclid ?symbol|mt[- ]?extra)(mt|ps|std)?([-,]\w+)?")
_DINGBAT_FONT = regex(r"(?i)wingdings[23]?|webdings")
# Only characters that these fonts do not have, so that a sound Unicode map is left alone.
_TEX_COPIES = {
    regex(COPIED_LETTERS): str.maketrans("!\"#$%&':;=?@`", "ωεϑϖϱςφ.,/⋆∂ℓ"),
    regex(COPIED_SYMBOLS): str.maketrans("ðÞ¼þ½", "()=+[")
    | {code: ord(SYMBOL_FONT[code]) for code in b'!"#$?01234589' + bytes(range(ord("a"), ord("z") + 1))},
}
# Adobe's old-style digits and small capitals; one publisher's fonts have them 0x600 lower.
_OLD_STYLE = frozenset([*range(0xF730, 0xF73A), *range(0xF761, 0xF77B)])
_COPIES = frozenset([*range(0x2F00, 0x2FD6), *range(0x3038, 0x303B), *range(0xF900, 0xFB00)])
"""Radicals, numerals and compatibility forms that are drawn as an ordinary ideograph is."""
_IDEOGRAPH, _LIKE_IDEOGRAPH = regex("[\u3400-\u9fff]"), regex("[\u2e80-\u2fd5\u3038-\u303a\uf900-\ufaff]")
_HYPHENS = str.maketrans("‐‑", "--")
# Radical forms that Unicode gives no decomposition, but that fonts share with whole characters.
_SUPPLEMENT = dict(
    zip(
        map(ord, "⺠⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳⺟⺫⺬⺒⺓⺎⺐⻁⻗⺩⺝⺼⻫⻭⻯⻲"),
        "民西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟母目示巳幺兀尢虎雨王月月斉歯竜亀",
        strict=True,
    )
)


def plain_codes(
    code: NDArray[np.uint32], font: NDArray[np.int32], fonts: tuple[Font, ...], unmapped: Mask
) -> NDArray[np.uint32]:
    """Symbol fonts' private code points and look-alike radicals, as the characters that readers search for."""
    dingbats = np.array([bool(_DINGBAT_FONT.search(each.name)) for each in fonts])[font]
    code = np.where(dingbats & (code < 0x100), code + _SYMBOL_AREA, code)
    for number, each in enumerate(fonts):
        # Symbol has no Latin letters: if it claims one, its raw codes were taken for text.
        if _SYMBOL_FONTS.fullmatch(each.name) and _claims_latin(code[own := (font == number) & (code < 0x100)]):
            code[own] += _SYMBOL_AREA
        if table := _copied_codes(each.name):
            code[font == number] = [table.get(raw, raw) for raw in code[font == number].tolist()]
    # Many Chinese PDFs map this common character to one that no modern text has.
    code[(code == ord("臵")) & ~unmapped] = ord("置")
    # A raw code among the look-alikes is only the number of a glyph.
    alike = (code >= 0x2E80) & (code <= 0x303A) & ((code < 0x3000) | (code >= 0x3038))
    alike |= (code >= 0xF900) & (code < 0xFB00)
    odd = np.flatnonzero(((code >= _SYMBOL_AREA) & (code < 0xF900)) | (alike & ~unmapped))
    code[odd] = [
        ord(plain_character(c, fonts[f].name)) for c, f in zip(code[odd].tolist(), font[odd].tolist(), strict=True)
    ]
    return code


def one_spelling(text: str) -> str:
    """The character that all of these stand for, if they are different code points for one."""
    if _IDEOGRAPH.fullmatch(ideograph := _LIKE_IDEOGRAPH.sub("", text)):
        return ideograph
    plain = unicodedata.normalize("NFKC", text).translate(_HYPHENS)
    return text[0] if len(set(text)) > 1 and len(set(plain)) == 1 else ""


def _claims_latin(code: NDArray[np.uint32]) -> bool:
    return any(chr(each).isalpha() or chr(each) in "£¥¢§¶´¹³»¼" for each in set(code.tolist()) - {ord("µ")})


@lru_cache(maxsize=1024)
def _copied_codes(font_name: str) -> dict[int, int] | None:
    return next((table for name, table in _TEX_COPIES.items() if name.search(font_name)), None)


def plain_character(code: int, font_name: str) -> str:
    if code in _COPIES:
        return unicodedata.normalize("NFKC", chr(code))
    if code < _SYMBOL_AREA:
        return _SUPPLEMENT.get(code, chr(code))
    if code in _OLD_STYLE or (code + 0x600 in _OLD_STYLE and font_name.endswith("+f1")):
        return chr(code & 0x7F)
    if code in _PIECES:
        return _PIECES[code]
    name = font_name.lower().replace(" ", "").replace("-", "")
    if "mtextra" in name:
        return _MT_EXTRA.get(code - _SYMBOL_AREA, chr(code))
    if found := _DINGBAT_FONT.search(name):
        table = {"wingdings": _WINGDINGS, "wingdings2": _WINGDINGS_2, "webdings": _WEBDINGS}.get(found[0], {})
        return table.get(code - _SYMBOL_AREA, "•")
    return _SYMBOL.get(code - _SYMBOL_AREA, chr(code)) if "symbol" in name else chr(code)
