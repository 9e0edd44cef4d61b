"""What a glyph means, from its code and its font.

TeX's math fonts often come with no Unicode map, or with one made from glyph names that says "P" for a sum.
Their encodings are fixed, so the font's name is enough to read them.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from msgspec import Struct, field

from docparse.model.glyphs import Flag
from docparse.model.math_symbols import (
    BRACE_TIP_DOWN,
    BRACE_TIP_UP,
    GREEK,
    HOOK,
    KINDS,
    MAPS,
    NOT,
    SAME_SYMBOL,
    STRIKE,
    UNKNOWN,
    Kind,
)
from docparse.model.tex_codes import CAPITAL_GREEK, COPIED_LETTERS, COPIED_SYMBOLS, ROMAN_FONT, SYMBOL_FONT, by_code
from docparse.text.math_fonts import OFFICE_MATH, TEX_EXTENSION, TEX_LETTERS, TEX_SYMBOLS

ITALIC, UPRIGHT, BOLD = "", "mathrm", "mathbf"
EXTENSION_FONT = "CMEX10"
IDENTITY_FLAGS = Flag.UNMAPPED | Flag.BOLD | Flag.ITALIC | Flag.MONOSPACE

_LETTERS = by_code(
    (0, f"{CAPITAL_GREEK}αβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁{HOOK} ▷◁{digits}.,</>⋆∂{ascii_uppercase}♭♮♯⌣⌢ℓ"),
    (97, ascii_lowercase + "ıȷ℘\u20d7"),
)
_SYMBOLS = by_code((0, SYMBOL_FONT), (54, NOT + MAPS))
_EXTENSION = by_code(
    (0, "()[]⌊⌋⌈⌉{}⟨⟩|‖/∖()()[]⌊⌋⌈⌉{}⟨⟩/∖()[]⌊⌋⌈⌉{}⟨⟩/∖/∖⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂"),
    (80, "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√⎷⏐⏐‖↑↓" + 2 * BRACE_TIP_DOWN + 2 * BRACE_TIP_UP + "⇑⇓"),
)
_MATH_DESIGN_SIZES = by_code(
    (128, "(((⟦⟦⟦⟦⟦⟦⟦)))⟧⟧⟧⟧⟧⟧⟧[[[]]]⌊⌊⌊⌋⌋⌋⌈⌈⌈⌉⌉⌉{{{}}}⟨⟨⟨"),
    (182, "⟩⟩⟩⟦⟧"),
    (192, "///∖∖∖√√√"),
    (210, 10 * "ˆ" + 10 * "˜"),
)
_AMS_A = by_code(
    (0, "⊡⊞⊠□■ ◊   ⇌⇋⊟⊩ ⊨↠  ⇉  ↾      ⇄  ⇝     ≳ ⊸∴∵ ≜ ≲     ≼≦⩽≶  ≒ ≽≧⩾≷⊏⊐⊳⊲⊵⊴★"),
    (77, "△ ▽"), (88, "✓⊻  ∠∡ ∝⌣⌢⋐"), (110, "⋘⋙"), (117, "∔"), (123, "∁⊺ ⊛"),
)  # fmt: skip
_AMS_B = by_code(
    (2, "≰≱≮≯"), (28, "≁≇"), (40, "⊊⊋⊈ ∦∤"), (57, "↛ ⇏"), (63, "∅∄" + ascii_uppercase + "ˆˆ˜˜"),
    (102, "℧  ℶℷ"), (110, "⋉⋊|‖∖∼≈"), (122, "ϝϰkℏℏ"),
)  # fmt: skip
_NEGATIONS = by_code((17, "≐"), (27, "≅"), (44, "≠ ≢≁≉⊄"), (60, "∉"), (66, "≔≕"), (121, "⊥ ⇝"), (126, "⟦⟧"))
_STROKES = dict.fromkeys([*range(128), *range(0x2700, 0x27C0)], STRIKE)
"""The slanted strokes of LaTeX's pictures, whose glyph names are also those of dingbats."""
_LOW_CODES = dict(zip([*range(161, 171), *range(173, 197)], [*range(33), 127], strict=True))
"""Older copies of TeX's fonts repeat the control codes here."""
_STIX_CALLIGRAPHY = by_code((0xE22D, ascii_uppercase))


class Family(Struct, frozen=True):
    pattern: str
    encoding: Mapping[int, str] = field(default_factory=dict)
    style: str = ITALIC
    """The LaTeX alphabet of its Latin letters."""
    misnamed: str = ""
    """Matches what a careless Unicode map makes of its raw codes."""
    hangs: bool = False
    """Its glyphs hang from their origin, which therefore says nothing about the baseline."""


_FAMILIES = (
    Family(r"MathDesign.*Extension", _EXTENSION | _MATH_DESIGN_SIZES, misnamed="[ -ÿ]", hangs=True),
    Family(r"EUEX", _EXTENSION | by_code((8, "{}{}{}{}"), (32, "←→↑↓↔↗↘ ⇐⇒⇑⇓⇔↖↙  ∞")), misnamed="[ -~]", hangs=True),
    Family(TEX_EXTENSION, _EXTENSION, misnamed="[ -~]", hangs=True),
    Family(r"stmary", by_code((74, "⟦⟧"), (113, "⟦⟦⟦⟦"), (121, "⟧⟧⟧⟧")), misnamed="[ -~]"),
    Family(r"TeX-mathx", _EXTENSION, hangs=True),
    Family(r"TeX-math[ab]"),
    Family(r"[tp]xexa|M-Exa", by_code((8, "∯∯"), (18, "⟦⟧⟦⟧⟦⟧⟦⟧"), (33, "∬∬∭∭")), misnamed="[ -~]", hangs=True),
    Family(r"[tp]xb?syc|M-Syc", _NEGATIONS, misnamed="[ -~]"),
    Family(r"MSAM|[tp]xb?sya|M-Sya", _AMS_A, misnamed="[ -~]"),
    Family(r"MSBM|[tp]xb?syb|M-Syb", _AMS_B, "mathbb", misnamed="[ -~]"),
    Family(r"MathDesignSymbolA", _AMS_B | {code + 128: c for code, c in _AMS_A.items()}, "mathbb"),
    Family(r"BBM|dsrom|bbold|Black[Bb]oard", by_code((65, ascii_uppercase)), "mathbb"),
    Family(r"CMB?SY", _SYMBOLS, "mathcal", r"[!-),.;>?[\]^_0-9a-z]"),
    Family(r"CMMI", _LETTERS, misnamed="[!-'@`]"),
    Family(TEX_SYMBOLS, _SYMBOLS, "mathcal", "[0-9a-z]"),
    Family(r"^LINEW?10", _STROKES, misnamed="."),
    Family(r"Math-Cal", style="mathcal"),
    Family(r"rsfs", by_code((65, ascii_uppercase)), "mathscr"),
    Family(r"STIXMathCalligraphy", _STIX_CALLIGRAPHY, "mathcal", "[\ue22d-\ue246]"),
    Family(r"EUF[MB]|[tp]xb?mia|M-Exp", _LETTERS, "mathfrak"),
    Family(TEX_LETTERS, _LETTERS),
    Family(OFFICE_MATH.pattern, style=UPRIGHT),
    Family(COPIED_LETTERS),
    Family(COPIED_SYMBOLS, style="mathcal"),
    Family(r"^r[tp]x(r|b|ss)$|MathDesign|Math(?!ias|s?-?Ext)", ROMAN_FONT, UPRIGHT),
)  # fmt: skip
_TEX_ROMAN = re.compile(r"CM(R|BX|SS)\d|LMRoman")
_SANS_FONT = re.compile(r"CMSS|SFSS|LMSans|NimbusSan|^Sf-")
_ALPHABETS = {
    "DOUBLE-STRUCK": "mathbb", "FRAKTUR": "mathfrak", "BLACK-LETTER": "mathfrak", "SCRIPT": "mathcal",
    "SANS-SERIF": "mathsf", "MONOSPACE": "mathtt", "BOLD ITALIC": "boldsymbol", "BOLD": BOLD, "ITALIC": ITALIC,
    "PLANCK": ITALIC,
}  # fmt: skip
_STYLED = re.compile("[\U0001d400-\U0001d7ffℂℊ-ℎℐℒℕℙ-ℛℝℤℨℬℭℯ-ℱℳℴⅅ-ⅉ]")
_SWAPPED_EPSILONS = str.maketrans("εϵ", "ϵε")
_FULL_WIDTH = {ord(plain) + 0xFEE0: plain for plain in f"+<=>/|.{digits}{ascii_letters}"} | {0xFF0D: "−"}
"""Commas and brackets are left out, since they are most often the sentence's."""
_ITALIC_FONT = re.compile(r"(E|NEU)-[BH]X|.*HG[BH]X")
"""Founder's italics, which do not say that they are."""
_BOLD_FONT = re.compile(r"Kp-.*Medium|^EURB|^r[tp]xb|^[tp]xb")


class Identity(Struct, frozen=True):
    text: str
    kind: Kind
    style: str
    math: bool
    """Only a formula would use this font or character."""
    hangs: bool
    stretches: bool
    was_miscoded: bool
    """Its code is another character, or none, and `text` is the true one."""


@lru_cache(maxsize=1024)
def math_family(font: str) -> Family | None:
    return next((family for family in _FAMILIES if re.search(family.pattern, font)), None)


@lru_cache(maxsize=16384)
def identify(font: str, code: int, flags: int) -> Identity:
    """`flags` are the glyph's IDENTITY_FLAGS."""
    family = math_family(font)
    flags |= Flag.BOLD if _BOLD_FONT.search(font) else 0
    flags |= Flag.ITALIC if _ITALIC_FONT.match(font) else 0
    text, style = _decode(font, code, bool(flags & Flag.UNMAPPED)), _style(font, flags)
    was_miscoded = (text != chr(code) or bool(flags & Flag.UNMAPPED)) and text != UNKNOWN and text.isprintable()
    styled = bool(_STYLED.match(text))
    if styled:
        text, style = _unstyled(text)
    text = text.translate(SAME_SYMBOL).translate(_FULL_WIDTH)
    if text in GREEK or text in "∇∂":
        style = "boldsymbol" if flags & Flag.BOLD or (styled and style in (BOLD, "boldsymbol")) else ITALIC
    kind = KINDS.get(text) or _plain_kind(text)
    if kind is Kind.DIGIT and style not in (BOLD, "mathbb"):
        style = ITALIC
    stretches = family is None and (kind is Kind.LARGE or ("Symbol" in font and kind in (Kind.OPEN, Kind.CLOSE)))
    is_name = kind is Kind.LETTER and style == UPRIGHT
    math = styled or (family is not None and not is_name)
    return Identity(text, kind, style, math, bool(family and family.hangs), stretches, was_miscoded)


def is_large_operator(code: int) -> bool:
    """In TeX's extension font. Subsetting renumbers its low codes, but not these, which look like letters."""
    return KINDS.get(_EXTENSION.get(code, UNKNOWN)) is Kind.LARGE


def extension_code(character: str) -> int:
    return next((code for code, known in _EXTENSION.items() if known == character), ord(UNKNOWN))


def _decode(font: str, code: int, unmapped: bool) -> str:
    family, character = math_family(font), chr(code)
    if family and (unmapped or (family.misnamed and re.match(family.misnamed, character))):
        return family.encoding.get(code) or family.encoding.get(_LOW_CODES.get(code, code), UNKNOWN)
    if unmapped:
        return ROMAN_FONT.get(code, UNKNOWN) if _TEX_ROMAN.match(font) else UNKNOWN
    if family and character == "ǫ":  # Some producers take TeX's glyph name `epsilon1` for this letter.
        return "ϵ"
    if font.startswith("MathDesign"):
        character = character.translate(_SWAPPED_EPSILONS)
    is_private = (
        unicodedata.category(character) == "Co" and code not in SAME_SYMBOL and not (family and character == MAPS)
    )
    return UNKNOWN if is_private else character


def _style(font: str, flags: int) -> str:
    family = math_family(font)
    if family and family.style not in (ITALIC, UPRIGHT):
        return family.style
    italic = flags & Flag.ITALIC or (family and family.style == ITALIC)
    if flags & Flag.BOLD:
        return "boldsymbol" if italic else BOLD
    if italic:
        return ITALIC
    return "mathtt" if flags & Flag.MONOSPACE else "mathsf" if _SANS_FONT.search(font) else UPRIGHT


def _unstyled(character: str) -> tuple[str, str]:
    """A letter of Unicode's mathematical alphabets, as a plain letter and a style."""
    name = unicodedata.name(character, "")
    if name.endswith("SCRIPT SMALL L"):
        return "ℓ", ITALIC
    plain = unicodedata.decomposition(character).partition(" ")[2]  # One step only: NFKC would turn ϕ into φ.
    style = next((style for word, style in _ALPHABETS.items() if word in name), ITALIC)
    return chr(int(plain, 16)) if plain else UNKNOWN, style


def _plain_kind(text: str) -> Kind:
    if text == UNKNOWN:
        return Kind.SYMBOL
    if text in digits:
        return Kind.DIGIT
    is_alphabetic = text.isalpha() and (text < "\u0530" or "ﬀ" <= text <= "ﬆ")
    return Kind.LETTER if is_alphabetic else Kind.SYMBOL if "←" <= text <= "⋿" else Kind.PROSE
