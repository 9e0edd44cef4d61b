"""The names of math fonts."""

import re
from functools import lru_cache

from docparse.patterns import regex

TEX_EXTENSION = r"CMEX|MathExtension|[tp]xex[sb]?$|M-Ex-|Fourier-Math-Extension|MTEX|LucidaNewMath-Ext"
TEX_SYMBOLS = r"CMB?SY|MathSymbols|[tp]xb?sys?$|M-Sy-|MathDesign.*-Symbol-|Math-Symbols|NewMath-Symbol|MTSY|EUS[MB]"
TEX_LETTERS = r"CMMI|MathItalic|[tp]xb?mi|New[TP]XB?MI|Kp-.*M-|EUR[MB]|MTMI|Math-Letters|PazoMath|Libertine?MathB?MI"
"""Each of the three matches the fonts that share one of TeX's fixed encodings."""
OFFICE_MATH = regex(r"Cambria ?Math")
FOUNDER_SUBSET = re.compile(r"DY\d+\+|DLF-\d")
_OTHER_TEX = (
    r"^(MS[AB]M|EU[FE][MBX]|RSFS|LASY|LMMath|R?[TP]X(B?SY|EX)|R?MT2?(MI|SY|EX)|STMARY|WASY|ESINT|XY|LINE\d|LCIRCLE|BBM"
    r"|DSROM|bbold)|TeX-math[abx]|TeXCMMaths?(Ital|Ext)|MathDesign|STIXMath|Fourier-Math"
)
_TEX = regex(f"{TEX_EXTENSION}|{TEX_SYMBOLS}|{TEX_LETTERS}|{_OTHER_TEX}", re.IGNORECASE)
_ANY_OTHER = regex(r"math|symbol|mt-?extra|^ntx(sy|ex)", re.IGNORECASE)


@lru_cache(maxsize=1024)
def is_tex_math_font(name: str) -> bool:
    """Such a font's codes are read by the formula stage, whatever its Unicode map says."""
    return _TEX.search(name) is not None


def is_math_font(name: str) -> bool:
    return is_tex_math_font(name) or _ANY_OTHER.search(name) is not None
