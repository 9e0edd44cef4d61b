"""What the rest of a word says about its doubtful characters: a list of English words, and the page's own."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from string import ascii_lowercase

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats
from docparse.recover.ocr.recognition import Reading
from docparse.text.lexicon import is_english

_WORD = re.compile(r"(?<![^\s(“\"‘])[A-Za-z01][a-z01]{2,}(?![^\s.,;:!?)”\"’])")
_LONG_WORD = re.compile(r"(?<![^\s(“\"‘])([A-Za-z][a-z]{4,}|[A-Z]{6,})(?![^\s.,;:!?)”\"’])")
_TOKEN = re.compile(r"[0-9A-Za-zÀ-ÖØ-öø-ɏ]{2,}")
_ENGLISH, _FEWEST_WORDS = 0.8, 20
_CERTAIN, _SURE, _MENDED, _GUESS = 0.99, 0.9, 0.8, 0.65
_CONFUSED = {"c": "eo", "e": "co", "o": "ce", "l": "it", "i": "l", "t": "lf", "f": "t", "u": "n", "n": "um"}
_CONFUSED |= {"h": "b", "b": "h", "0": "o", "1": "li", "I": "l", "rn": "m", "in": "m", "ni": "m", "ri": "n"}
_AS_LETTERS = tuple(str.maketrans("01", letters) for letters in ("ol", "oi", "OI"))
_LONGEST_TRIED, _SHORT = 3, 5
_SHORT_WORDS = frozenset(["a", "i", "am", "an", "as", "at", "be", "by", "do", "go", "he", "if", "in", "is", "it"])
_SHORT_WORDS |= {"me", "my", "no", "of", "on", "or", "so", "to", "up", "us", "we"}
_SLIPS = tuple(
    (re.compile(pattern), str.maketrans(seen, meant))
    for pattern, seen, meant in (
        (r"(?<=[A-Z]\.)1(?=\.[A-Z])|(?<=^[XVx][XV])1+\b|^1(?=[A-Z]{2,}\b)(?![KMGT]B|PCS?\b|[AP]M\b)", "1", "I"),
        (r"^[1-9]\d*o\b|\bO(?=\d{3,}\b)|(?<=\d\d)O(?=\d)", "oO", "00"),
    )
)
"""Initials, Roman numerals and acronyms with a one; numbers with an O."""
_BEFORE_CAPITAL = re.compile(r"(?<![0-9A-Za-z])[A-Z][a-z]+11(?=[A-Z])")
"""The first part of a name such as FullGC. A single 1 there may number it."""
_ALIKE = "Il1O0"
_SHAPES = str.maketrans(_ALIKE, "|||°°")
_SLASHED_ZERO = re.compile(r"(?<=\d)[Øø∅]+|[Øø∅]+(?=\d)")


def _spaced_words(reading: Reading) -> Iterator[tuple[int, str]]:
    starts = [0, *np.flatnonzero(reading.spaced).tolist()]
    return ((start, reading.text[start:stop]) for start, stop in zip(starts, [*starts[1:], None], strict=True))


def words_of(reading: Reading) -> Iterator[tuple[int, str]]:
    """Each plain word of three letters or more, and the place of its first."""
    for start, text in _spaced_words(reading):
        if (found := _WORD.search(text)) and not found[0].isdigit():
            yield start + found.start(), found[0]


def with_misreadings_mended(readings: Sequence[Reading]) -> Sequence[Reading]:
    """On an English page, a doubtful letter gives way to its look-alike if only that makes a word."""
    readings = _spelled_alike(list(map(_with_digits_and_letters_apart, readings)))
    counts = Counter(word for reading in readings for _, word in words_of(reading))
    if (
        counts.total() < _FEWEST_WORDS
        or sum(counts[word] for word in counts if is_english(word)) < _ENGLISH * counts.total()
    ):
        return readings
    readings = [_mended(_without_false_spaces(_without_false_accents(reading)), counts.keys()) for reading in readings]
    return _with_guesses_replaced(readings)


def _with_guesses_replaced(readings: list[Reading]) -> list[Reading]:
    """A long word with one doubtful letter is the only one like it that the page surely has, or that English has."""
    sure, doubtful = set[str](), []
    for number, reading in enumerate(readings):
        confidence = reading.confidence.tolist()
        for start, text in _spaced_words(reading):
            if found := _LONG_WORD.search(text):
                own = confidence[start + found.start() : start + found.end()]
                if min(own) >= (_MENDED if found[0].isupper() else _SURE):  # Names in code differ by a letter.
                    sure.add(found[0].lower())
                elif not is_english(found[0]) and (min(own) < _GUESS or not found[0].istitle()):  # Larsen, Larson.
                    doubtful.append((number, start + found.start(), found[0], own.index(min(own)), min(own)))
    for number, start, word, at, least in doubtful:
        fits = [word[:at].lower() + letter + word[at + 1 :].lower() for letter in ascii_lowercase]
        known = [each for each in fits if each in sure]
        # One with a capital may be a name, which no list has.
        if not known and word.islower() and len(word) > _SHORT and least < _MENDED:
            known = list(filter(is_english, fits))
        if len(known) == 1 and known[0] != word.lower():
            letter = known[0][at].upper() if word[at].isupper() else known[0][at]
            readings[number] = _respelled(readings[number], start + at, letter)
    return readings


def _respelled(reading: Reading, start: int, text: str) -> Reading:
    """What changes is in doubt."""
    text = reading.text[:start] + text + reading.text[start + len(text) :]
    same = [old == new for old, new in zip(reading.text, text, strict=True)]
    return replace(reading, text=text, confidence=np.where(same, reading.confidence, np.float32(_MENDED)))


def _with_digits_and_letters_apart(reading: Reading) -> Reading:
    """Typewriters print l and 1 alike, and many fonts I and l, or O and 0."""
    for start, text in _spaced_words(reading):
        if text.isalpha() or text.isdigit():
            continue
        for pattern, table in _SLIPS:
            for found in pattern.finditer(text):
                if reading.confidence[start + found.start() : start + found.end()].min() < _SURE:
                    reading = _respelled(reading, start + found.start(), found[0].translate(table))
        for found in _SLASHED_ZERO.finditer(text):
            reading = _respelled(reading, start + found.start(), "0" * len(found[0]))
        for found in (*_TOKEN.finditer(text), *_BEFORE_CAPITAL.finditer(text)):
            if word := _as_word(found[0], reading.confidence[start + found.start() : start + found.end()]):
                reading = _respelled(reading, start + found.start(), word)
    return reading


def _spelled_alike(readings: list[Reading]) -> list[Reading]:
    """A doubtful I, l or O gives way to the only spelling that the page surely has: MSCl to MSCI."""
    doubtful, sure = [], defaultdict(set)
    for number, reading in enumerate(readings):
        for start, text in _spaced_words(reading):
            for found in _TOKEN.finditer(text):
                token, at = found[0], start + found.start()
                # Too little tells ll from 11, or Al from AI.
                if (shape := token.translate(_SHAPES)) == token or sum(each not in _ALIKE for each in token) < 2:
                    continue
                if all(reading.confidence[n] >= _SURE for n, each in enumerate(token, at) if each in _ALIKE):
                    sure[shape].add(token)
                elif _may_be_respelled(token, reading.confidence[at:]):
                    doubtful.append((number, at, token, shape))
    for number, at, token, shape in doubtful:
        if len(sure[shape]) == 1:
            (spelling,) = sure[shape]
            changed = [at + n for n, each in enumerate(token) if each != spelling[n]]
            if (readings[number].confidence[changed] < _SURE).all():
                readings[number] = _respelled(readings[number], at, spelling)
    return readings


def _may_be_respelled(token: str, confidence: Floats) -> bool:
    """A digit may number a name, as in List1, so it must be a mere guess."""
    doubts = (own for each, own in zip(token, confidence.tolist(), strict=False) if each in "01" and own < _SURE)
    return all(own < _GUESS for own in doubts) and not _is_plain_word(token)


def _is_plain_word(token: str) -> bool:
    return (token.islower() or token.isupper() or token.istitle()) and is_english(token)


def _as_word(token: str, confidence: Floats) -> str | None:
    """The only word that it spells with letters for its digits. A name such as A11 or col1 may be what it seems."""
    digits = [place for place, each in enumerate(token) if each.isdigit()]
    if not 0 < len(digits) < min(len(token), _LONGEST_TRIED + 1) or any(token[at] > "1" for at in digits):
        return None
    is_inside = len(token) - len(digits) > 2 and token[-1].isalpha() and token[0].isalpha()
    if not is_inside and (confidence[digits].min() >= _SURE or (len(token) == 2 and not token[1].islower())):
        return None
    spellings = map(token.translate, _AS_LETTERS)
    words = [word for word in spellings if _is_plain_word(word)]
    return words[0] if len({word.lower() for word in words}) == 1 else None


def _without_false_accents(reading: Reading) -> Reading:
    """A speck over an English word passes for one. A name may have one."""
    for start, text in () if reading.text.isascii() else _spaced_words(reading):
        for found in _TOKEN.finditer(text):
            bare = "".join(unicodedata.normalize("NFD", each)[0] for each in found[0])
            doubts = reading.confidence[start + found.start() : start + found.end()]
            if bare != found[0] and not bare.istitle() and doubts.min() < _CERTAIN and is_english(bare):
                reading = _respelled(reading, start + found.start(), bare)
    return reading


def is_one_word(first: str, second: str) -> bool:
    """Whether English has these only together."""
    is_whole = second.islower() and is_english(first + second)
    return is_whole and not (_is_word(first) and _is_word(second))


def _is_word(text: str) -> bool:
    return text.lower() in _SHORT_WORDS or (len(text) > 2 and is_english(text))


def _without_false_spaces(reading: Reading) -> Reading:
    """A typewriter leaves a gap beside a narrow letter."""
    spaced = reading.spaced.copy()
    for (_, first), (start, second) in pairwise(_spaced_words(reading)):
        second = second.rstrip(".,;:")
        if (
            second.islower()
            and not (_is_word(first) or len(first) == 1 or first.isupper())
            and is_english(first + second)
        ):
            spaced[start] = second in _SHORT_WORDS or len(second) == 1
    return replace(reading, spaced=spaced)


def _mended(reading: Reading, on_page: Set[str]) -> Reading:
    for start, word in reversed(list(words_of(reading))):
        doubts = reading.confidence[start : start + len(word)]
        if doubts.min() >= _CERTAIN or is_english(word):
            continue
        at = int(doubts.argmin())
        places = [(at, at + 1), (at, min(at + 2, len(word))), (max(at - 1, 0), at + 1)] if doubts[at] < _SURE else []
        # Worn print closes a c and blots an i, and the recogniser hardly doubts what it sees then.
        places += [
            (n, n + 1) for n, each in enumerate(word) if each in "ceil" and doubts[n] < _CERTAIN and len(word) > _SHORT
        ]
        fits = {
            word[:left] + other + word[right:]: (start + left, start + right, other)
            for left, right in places
            for other in _CONFUSED.get(word[left:right], "")
        }
        known = list(filter(is_english, fits))
        if word.isalpha() and word[0] in "ABCDEFGHJKLMNOPQRSTUVWXYZ":  # It may be a name, which no list has.
            known = [each for each in known if each in on_page or each.replace("l", "i") == word.replace("l", "i")]
        if len(known) == 1:
            left, right, other = fits[known[0]]
            letter = replace(reading[left : left + 1], text=other, confidence=np.full(1, _MENDED, np.float32))
            reading = Reading.joined([reading[:left], letter, reading[right:]])
    return reading
