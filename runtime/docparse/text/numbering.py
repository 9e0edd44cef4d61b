"""The one list of the ways in which sections and items are numbered."""

import re
import unicodedata
from enum import IntEnum

from msgspec import Struct

from docparse.patterns import regex
from docparse.text.cues import HAN_NUMBER


class Scheme(IntEnum):
    """From the outermost to the innermost, as most documents nest them."""

    PART, CHAPTER, APPENDIX, SECTION, ARTICLE, CLAUSE, HAN, HAN_IN_BRACKETS, ROMAN, CAPITAL = range(10)
    ARABIC, DECIMAL, IN_BRACKETS, BEFORE_BRACKET, CIRCLED, LETTER, SMALL_ROMAN = range(10, 17)


class Number(Struct, frozen=True):
    scheme: Scheme
    path: tuple[int, ...]
    """One value, or several as in 3.2.1."""
    text: str

    @property
    def rank(self) -> tuple[int, int]:
        """Lower for outer sections. Numbers with one rank are written alike."""
        return Scheme.CHAPTER if self.scheme is Scheme.APPENDIX else self.scheme, len(self.path)

    @property
    def is_bare(self) -> bool:
        """Whether no stop or bracket follows it."""
        return self.text.rstrip()[-1].isalnum()

    @property
    def is_first(self) -> bool:
        return self.path[-1] <= 1


_COUNT = rf" ?({HAN_NUMBER}|\d+) ?"
_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NAMED = rf" (\d+(?![.\d]\d)|[IVX]+\b|[A-Z]\b|(?i:{'|'.join(_WORDS)})\b)"
_PATTERNS = [
    (scheme, regex(pattern))
    for scheme, pattern in {
        Scheme.PART: rf"第{_COUNT}(?:编|篇|卷|部分|部|单元)|(?i:part|book|title){_NAMED}",
        Scheme.CHAPTER: rf"第{_COUNT}章|(?i:chapter|chapitre|kapitel|cap[ií]tulo){_NAMED}",
        Scheme.APPENDIX: rf"附 ?[录件] ?([A-Z]|\d+|{HAN_NUMBER})|(?i:appendix|annex){_NAMED}",
        Scheme.SECTION: rf"第{_COUNT}[节節]|(?i:section|item){_NAMED}",
        Scheme.ARTICLE: rf"第{_COUNT}[条條]|(?i:article|note){_NAMED}|§ ?(\d+)(?![.\d]\d)",
        Scheme.CLAUSE: r"(?:(?i:section|article)|§) ?(\d+\.\d+)",
        Scheme.HAN: rf"({HAN_NUMBER}) ?[、．.]",
        Scheme.HAN_IN_BRACKETS: rf"[（(] ?({HAN_NUMBER}) ?[）)]",
        Scheme.ROMAN: r"([IVX]{1,5})[.．、](?: |(?=[^\x00-\x7f]))",
        Scheme.DECIMAL: r"((?:\d{1,2}|[A-Z])(?:[.．]\d{1,2}){1,5})(?<!\.0)(?![.．]?[\d%])[.．]?",
        Scheme.ARABIC: r"(\d{1,3})(?:\.0)?(?:[.．](?!\d)| ?、)"
        r"|(\d{1,2})(?:\.0)?(?! ?[年月日个%])(?: |(?=[\u4e00-\u9fff]))",
        Scheme.IN_BRACKETS: r"[（(] ?(\d{1,3}) ?[）)]",
        Scheme.BEFORE_BRACKET: r"(\d{1,2})[）)]",
        Scheme.CIRCLED: "([①-⒛])",
        Scheme.SMALL_ROMAN: r"[（(]?([ivx]{1,5})(?:[)）]|\. )",
        Scheme.CAPITAL: r"([A-Z])[.．、](?: |(?=[^\x00-\x7f]))",
        Scheme.LETTER: r"[（(]?([a-zA-Z])[)）]|([a-z])\. ",
    }.items()
]
_ANY = regex("|".join(pattern.pattern for _, pattern in _PATTERNS))
_HAN_UNITS = {"十": 10, "百": 100}
_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10}


def read_numbers(text: str) -> list[Number]:
    """The number that the text opens with, read in each way that fits, the likeliest first: (i) is 1 or 9."""
    if not _ANY.match(text):
        return []
    matches = ((scheme, match) for scheme, pattern in _PATTERNS if (match := pattern.match(text)))
    return [
        Number(scheme, tuple(_value(part, scheme) for part in re.split("[.．]", match[match.lastindex or 0])), match[0])
        for scheme, match in matches
    ]


def without_number(title: str) -> str:
    numbers = read_numbers(title)
    return (title[len(numbers[0].text) :] if numbers else "") or title


def _value(text: str, scheme: Scheme) -> int:
    text = text.lower()
    if text.isdecimal():
        return int(text[:9])
    if text in _WORDS:
        return _WORDS.index(text) + 1
    if not text.isascii():
        return _han_value(text)
    if scheme in (Scheme.CAPITAL, Scheme.LETTER, Scheme.DECIMAL) or text[0] not in _ROMAN_DIGITS:
        return ord(text[0]) - ord("a") + 1
    digits = [_ROMAN_DIGITS[letter] for letter in text]
    return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))


def _han_value(text: str) -> int:
    """Also reads a circled number."""
    total = digits = 0
    for character in text[:9]:
        if character in _HAN_UNITS:
            total, digits = total + (digits or 1) * _HAN_UNITS[character], 0
        else:
            digits = 10 * digits + int(unicodedata.numeric(character, 0))
    return total + digits
