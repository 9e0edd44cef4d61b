"""List markers."""

from msgspec.structs import replace

from docparse.model.document import Span
from docparse.patterns import regex

BULLETS = "•●○◦▪▫■◆◇❖➢➤►▶▸‣⁃∙·✧→➔⇨★☆⚫⬤・♦♣⯀◼◾⮚"
# Beside one of these, a bullet is a ticked box and must stay in the text.
_TICK_BOXES = regex("[□☐☑☒❑❒❏○]")
_MARKER = regex(
    rf"(?:(?P<bullet>[{BULLETS}\ue000-\uf8ff\ufffd]|[-–—*o](?= |$)|———?|[-–](?=[\u3040-\u9fff]))"
    r"|\d{1,3}[.)](?= |$|[^\x00-\x7f])|\(\d{1,3}\)|\(?(?:[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})\)"
    r"|(?:[a-z]|[ivx]{1,5})\.(?= |$)"
    r"|[（(][\d一二三四五六七八九十]{1,3}[）)]|[\d一二三四五六七八九十]{1,3}[、．）](?!\d)|[①-⒛]|\[\d{1,3}\]) ?"
)


def split_marker(spans: list[Span]) -> tuple[str | None, list[Span]]:
    """An item's marker, if it has one, and the rest of it."""
    found = _MARKER.match(spans[0].text) if spans and not spans[0].math else None
    if not found:
        return None, spans
    rest = spans[0].text[found.end() :]
    # A dash before a digit is a minus sign.
    if (not rest and len(spans) == 1) or (found[0].strip() in "-–" and rest[:1].isdigit()):
        return None, spans
    marker = found[0].strip()
    if found["bullet"] and _TICK_BOXES.search(rest[:40]):
        return None, spans
    if found["bullet"] and marker not in BULLETS and not marker.isascii() and marker not in "–———":
        marker = "•"
    return marker, ([replace(spans[0], text=rest)] if rest else []) + spans[1:]


def is_marker(text: str) -> bool:
    return _MARKER.fullmatch(text) is not None


def opens_only_items(marker: str) -> bool:
    """Other markers open paragraphs too. The long dash is how Chinese standards mark their lists."""
    return marker in BULLETS or marker == "———"


def is_bullet(marker: str) -> bool:
    return marker in BULLETS or marker in ("-", "–", "—", "——", "———", "*", "o")
