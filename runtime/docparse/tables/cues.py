"""What a piece of text says about being in a table."""

from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex
from docparse.tables.tokens import is_number
from docparse.text.cues import is_caption, is_note

_UNIT = regex(r"[(（]?(?:金额)?单位 ?[:：为]")
_IDEOGRAPH = regex(f"[{IDEOGRAPHIC}]")
_CHOICE = regex(r"(?:^| )[(（]?([A-K])(?:[.)）．、] ?| )(?![A-Z]\b)(?=\S)")
_EMAIL = regex(r"\w[@＠][\w-]+\.\w")
_PAGE_REFERENCE = regex(r"\d{1,4}|[ivxlc]{1,6}")
_LIST_MARKER = regex(r"[-–—•·▪■●○◦‣*➢►✓□\uf000-\uf0ff]|[(\[（]?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)\]）、]")


def holds_figures(text: str) -> bool:
    """Whether it is several cells of figures, set too close to be told apart."""
    words = text.split()
    return 2 * sum(map(is_number, words)) >= max(len(words), 4)


def is_label(text: str) -> bool:
    """Whether it is a caption, a note or a line that names the unit."""
    return is_caption(text) or is_note(text) or _UNIT.match(text) is not None


def is_page_reference(text: str) -> bool:
    return _PAGE_REFERENCE.fullmatch(text) is not None


def is_list_marker(text: str) -> bool:
    return _LIST_MARKER.fullmatch(text) is not None


def are_choices(line: str) -> bool:
    """Whether the line is lettered answers to a question, side by side."""
    letters = _CHOICE.findall(line) if _CHOICE.match(line) else []
    return len(letters) > 1 and letters == sorted(set(letters))


def holds_email(text: str) -> bool:
    return _EMAIL.search(text) is not None


def word_count(text: str) -> float:
    """Two ideographs say about as much as one word."""
    rest, ideographs = (text, 0) if text.isascii() else _IDEOGRAPH.subn(" ", text)
    return len(rest.split()) + ideographs / 2
