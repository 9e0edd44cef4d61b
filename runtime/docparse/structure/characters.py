"""Features of a segment's characters. None needs more of a language than a few keywords."""

import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from docparse.model.geometry import Floats
from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex
from docparse.text.cues import CAPTION, HAN_NUMBER, NOTE, PAGE_NUMBER

_OPENINGS = (
    r"[•◦▪▫■□●○◆◇►▶▸‣⁃∙·✓✔✗☐☑➢➤➔→❖★※\ue000-\uf8ff]|[-–—*+o>](?: |$)",
    r"\d{1,2}(?:\.\d{1,2}){1,4}\.?(?: [^\W\d]|[^\x00-\u2e7f]|$)|[A-Z](?:\.\d{1,2})+\.?(?: |$)",
    r"\d{1,3}(?:\.(?!\d)|[．、])",
    r"(?:[IVX]{1,5}|[A-Z])[.．](?: |$)",
    r"[(（]\d+(?:[.-]\d+)*[a-z]?[)）]$",
    r"[(（]?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})[)）]|(?:[a-z]|[ivx]{1,4})\.(?: |$)|[①-⒛]",
    r"\[\w[\w+ ]{0,9}\]",
    f"{HAN_NUMBER}[、．.]|[(（]{HAN_NUMBER}[)）]",
    r"(?i:chapter|part|section|appendix|annex|unit|lesson|module|article|chapitre|kapitel|cap[ií]tulo|глава) "
    rf"(?:\d|[IVXA-F]+\b)|第 ?(?:{HAN_NUMBER}|\d+) ?[章节節篇部编课条]|附录",
    CAPTION.pattern,
    f"{NOTE.pattern}|[*†‡]",
    r"(?i:abstract|introduction|background|(?:materials and )?method(?:s|ology)|results?(?: and discussion)?"
    r"|discussion|conclusions?|references?|bibliography|acknowledge?ments?|(?:table of )?contents"
    r"|(?:executive )?summary|overview|preface|index|appendix|resumen|resumo|résumé"
    r"|摘 ?要|引 ?言|前 ?言|目 ?录|结 ?论|参考文献|致 ?谢)[:.：]?$",
    PAGE_NUMBER.pattern,
    r"\d{1,3} ?[^\W\d]",
    r"[-−+–<>($€£¥ ]*\d[\d.,%)±*/ –-]*$",
    r"[A-Z][\w'-]+,? (?:[A-Z]\.|[A-Z]{1,2},)",
)
_OPENING = regex("|".join(f"({pattern})" for pattern in _OPENINGS))
_MENTIONS = (
    r"http|www\.|doi|\.com\b|\.org\b|@\w",
    r"©|copyright|rights reserved|issn|licen[cs]e|downloaded|published|confidential|版权|免责|声明",
    r"vol\b|volume|journal|et al|pp\.|no\. ?\d|卷|期",
    r"19\d\d\b|20[0-3]\d\b",
    r"\. ?\. ?\. ?\.[. ]*|…[…·_]{2,}|·[…·_]{2,}|_[…·_]{2,}",
    r"[:：] ?\S",
    r"\. [a-z]{2}|。.",
    r"\|",
)
"""Where every branch of a pattern opens with a plain character, the search skips most of the text."""
_MENTION = tuple(regex(pattern) for pattern in _MENTIONS)
_LONGEST_READ = 240


class Kind(IntEnum):
    """Classes of character."""

    LOWER, UPPER, DIGIT, IDEOGRAPH, STOP, COMMA, COLON, DASH, OPEN, CLOSE, MATH, OTHER, SPACE = range(13)


_BY_CATEGORY = {
    **dict.fromkeys(["Ll", "Lo", "Lm", "Mn", "Mc"], Kind.LOWER),
    "Lu": Kind.UPPER,
    "Nd": Kind.DIGIT,
    "Pd": Kind.DASH,
    "Sm": Kind.MATH,
    "Zs": Kind.SPACE,
    "Ps": Kind.OPEN,
    "Pi": Kind.OPEN,
    "Pe": Kind.CLOSE,
    "Pf": Kind.CLOSE,
}
_BY_CHARACTER = {
    ".!?。！？．": Kind.STOP,
    ",;，；、": Kind.COMMA,
    ":：": Kind.COLON,
    "（《「【": Kind.OPEN,
    "）》」】": Kind.CLOSE,
    "\n": Kind.SPACE,
}
_MATH_LETTERS = range(0x1D400, 0x1D800)


@cache
def _kind_table() -> NDArray[np.uint8]:
    table = np.full(0x20000, Kind.OTHER, np.uint8)
    for first, last in zip(IDEOGRAPHIC[::3], IDEOGRAPHIC[2::3], strict=True):
        table[ord(first) : ord(last) + 1] = Kind.IDEOGRAPH
    table[0x580:0x2000] = table[0xFB00:0xFE00] = Kind.LOWER
    table[0xAC00:0xD7A4] = Kind.IDEOGRAPH  # Hangul is set much as Chinese is.
    table[0x2190:0x2400] = table[0x27C0:0x2800] = table[_MATH_LETTERS.start : _MATH_LETTERS.stop] = Kind.MATH
    for code in (*range(0x580), *range(0x2000, 0x2070)):
        table[code] = _BY_CATEGORY.get(unicodedata.category(chr(code)), Kind.OTHER)
    for characters, kind in _BY_CHARACTER.items():
        table[list(map(ord, characters))] = kind
    return table


def _opening(text: str) -> int:
    """The number, from 1, of the first pattern that the text opens with, or 0."""
    match = _OPENING.match(text)
    return (match.lastindex or 0) if match else 0


def character_features(texts: list[str]) -> Floats:
    """One row of features for each text."""
    texts = [_abridged(text) for text in texts]
    joined = "\n".join(texts) + "\n"
    kind = _kind_table().take(np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32), mode="clip")
    lengths = np.array([len(text) for text in texts])
    ends = np.cumsum(lengths + 1) - 1
    starts, count = ends - lengths, len(texts)
    row = np.repeat(np.arange(count), lengths + 1)
    tally = np.bincount(row * len(Kind) + kind, minlength=count * len(Kind)).reshape(count, -1)
    words = tally[:, Kind.SPACE]
    word_starts = np.concatenate([[0], np.flatnonzero(kind[:-1] == Kind.SPACE) + 1])
    capitalised = np.bincount(row[word_starts], kind[word_starts] == Kind.UPPER, count)
    spaces = np.flatnonzero(kind == Kind.SPACE)
    first_word = spaces[np.searchsorted(spaces, starts)] - starts
    one_hot = np.eye(len(Kind) - 1, len(Kind), dtype=np.float32).T
    scalars = [
        np.log(lengths) / 2 - 1,
        np.log(words) / 2,
        capitalised / words,
        tally[:, Kind.UPPER] > 4 * tally[:, Kind.LOWER] + 1,
        np.where(kind[starts] == Kind.IDEOGRAPH, 1, np.minimum(first_word, 16)) / 8,
    ]
    return np.hstack(
        [
            np.array(scalars).T,
            np.sqrt(tally[:, :-1] / lengths[:, None]),
            one_hot[kind[starts]],
            one_hot[kind[ends - 1]],
            np.eye(len(_OPENINGS) + 1)[[_opening(text) for text in texts], 1:],
            _mentions(joined, row, count),
        ],
        dtype=np.float32,
    )


def _abridged(text: str) -> str:
    text = text.strip() or "?"
    return text if len(text) <= _LONGEST_READ else text[: _LONGEST_READ // 2] + text[-_LONGEST_READ // 2 :]


def _mentions(joined: str, row: NDArray[np.intp], count: int) -> Floats:
    found = np.zeros((count, len(_MENTION)), np.float32)
    lowered = joined.replace("İ", "i").lower()  # The one letter whose lower case is longer.
    for column, pattern in enumerate(_MENTION):
        if places := [match.start() for match in pattern.finditer(lowered)]:
            found[row[places], column] = 1
    return found
