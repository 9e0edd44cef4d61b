"""What the table model sees of a word's text."""

from functools import lru_cache
from zlib import crc32

from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex

VOCABULARY = 4096
CHARACTERS = 256
"""The first tokens are for single characters, and 0 is for no text."""
_LONGEST = 12
_YEAR, _DIGITS = regex(r"(?<![\d.,])(?:19|20)\d\d(?![\d]|[.,]\d)"), regex(r"\d+(?:,\d{3})*")
_IDEOGRAPH = regex(f"[{IDEOGRAPHIC}]")
_NUMBER = regex(r"[^\w]{0,3}\d[\d\W]*(?:[eE][-+−]?\d+|[a-zA-Z])?\W*")


@lru_cache(maxsize=1 << 14)
def describe(word: str) -> tuple[int, int, int, int, int, int, int, int]:
    """Tokens for its first character, its opening, its last character and its ending. Then its length, a hash of
    it, how many brackets it leaves open, and whether it is a number."""
    shape = _DIGITS.sub("0", _YEAR.sub("Y", word.lower()))
    opening = shape[:2] if _IDEOGRAPH.search(shape[:3]) else shape[:_LONGEST]
    ending = shape[-1:] if _IDEOGRAPH.search(shape[-2:]) else shape[-_LONGEST:]
    brackets = word.count("(") + word.count("（") - word.count(")") - word.count("）")
    tokens = _character(word[0]), _token(opening), _character(word[-1]), _token(ending)
    return *tokens, len(word), _hash(word), brackets, is_number(word)


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def _hash(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


def _token(text: str) -> int:
    return CHARACTERS + _hash(text) % (VOCABULARY - CHARACTERS)


def _character(character: str) -> int:
    if character.isalnum():
        return 1 if character.isdigit() else 2 if character.islower() else 3 if character.isupper() else 4
    if "\ue000" <= character <= "\uf8ff" or character in "·▪■●○◦‣➢►◆":
        character = "•"
    return ord(character) if " " < character <= "~" else 128 + ord(character) % 127
