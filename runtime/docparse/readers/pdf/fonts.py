"""A font's name and style."""

import re
import struct

from docparse.model.glyphs import Flag, Font
from docparse.patterns import regex
from docparse.readers.pdf import calls
from docparse.readers.pdf.calls import Handle
from docparse.readers.pdf.stems import measured_style

_SUBSET_PREFIX = regex(r"^[A-Z]{6}\+")
_BOLD = regex(
    r"(?i:bold|black|heavy|demi(?!light)|semibd|粗)|[-,]Medi(?!um)|[-,.](Bd|Blk|Hv|B|BI|SB)(It|Cn|Ob)?(\+\w+)?$"
    r"|^(CM|SF|EC)(SS)?(BX|B\d|SX|BI|RB)|^CMMIB|Lin(Libertine|Biolinum)\w?[BZ]I?$|W[6-9]\b"
)
_ITALIC = regex(r"(?i:ital|oblique|slant)|[-,.](\w*It|I|BI)(\+\w+)?$|^(CM|SF|EC)(BX)?(TI|SL|BI|SSI)|Libertine\w+I$")
_MONOSPACE = regex(
    r"(?i:mono(?!type)|courier|consol|typewriter|menlo|monaco|code(pro)?\b|lettergothic)|NimbusMon"
    r"|^(CM|SF|EC)(SL|I)?TT|^t1?xtt|Cursor"
)
_ANONYMOUS = regex(r"^(CIDFont\+)?[A-Z]{0,3}[\d_]+$|^TT\w+[to]\d\d$|^font", re.IGNORECASE)
_CATALOGUE_NUMBER = regex(r"Adv[A-Z]\w*$")
"""How the typesetting system of many journals names its fonts."""
_DESCRIPTOR_ITALIC, _DESCRIPTOR_FORCE_BOLD = 0x40, 0x40000


def base_name(name: str) -> str:
    return _SUBSET_PREFIX.sub("", name)


def read_font(font: Handle) -> tuple[Font, int]:
    """The font and the style flags of its glyphs."""
    name = base_name(calls.string("FPDFFont_GetBaseFontName", "utf-8", font))
    descriptor = max(calls.bound("FPDFFont_GetFlags")(font), 0)
    embedded = calls.bound("FPDFFont_GetIsEmbedded")(font) == 1
    style = _stored_style(font) if embedded and _ANONYMOUS.match(name) else 0
    if embedded and _CATALOGUE_NUMBER.search(name):
        style = measured_style(font)
    if _BOLD.search(name) or descriptor & _DESCRIPTOR_FORCE_BOLD:
        style |= Flag.BOLD
    if _ITALIC.search(name) or (descriptor & _DESCRIPTOR_ITALIC and name.isascii()):
        style |= Flag.ITALIC
    if _MONOSPACE.search(name):
        style |= Flag.MONOSPACE
    return Font(name, embedded), style


def _stored_style(font: Handle) -> int:
    """What a TrueType program's `head` table says, for printer drivers that rename every font."""
    program = calls.measured_buffer("FPDFFont_GetFontData", font)
    entry = program.find(b"head", 12, 512)
    try:
        (table,) = struct.unpack_from(">I", program, entry + 8)
        (mac_style,) = struct.unpack_from(">H", program, table + 44)
    except struct.error:
        return 0
    return 0 if entry < 0 else (Flag.BOLD if mac_style & 1 else 0) | (Flag.ITALIC if mac_style & 2 else 0)
