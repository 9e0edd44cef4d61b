"""Finding what a draft may have got wrong, and putting a second reading of those words in its place."""

import re
from difflib import SequenceMatcher

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.grouping import run_lengths
from docparse.model.scripts import is_ideographic
from docparse.recover.letters import DIGITS, LATIN, among, codes_of, is_han, plain
from docparse.recover.ocr.lines import INK, LineImage
from docparse.recover.ocr.recognition import Reading
from docparse.recover.ocr.spelling import words_of
from docparse.text.lexicon import is_english

Span = tuple[int, int]

_SURE, _SURE_OF_DIGIT, _SURE_OF_UNKNOWN_WORD, _CERTAIN = 0.9, 0.97, 0.97, 0.99
_SURE_OF_MARK, _SURE_IN_WORD, _MOST_BROKEN = 0.75, 0.8, 0.1
_ENOUGH = np.full(0x10000, _SURE, np.float32)
_ENOUGH[codes_of(DIGITS)], _ENOUGH[codes_of(",.;:'\"‘’“”，。、；：（）()")] = _SURE_OF_DIGIT, _SURE_OF_MARK
_SUSPECT = re.compile(
    r"(?<=[0-9])[OoIl]|[OoIl](?=[0-9])|(?<=[A-Za-z])[01]|[01](?=[A-Za-z])|(?<=[一-鿿])[0O](?=[一-鿿])"
)
"""Look-alikes beside the other kind."""
_HALF_PERCENT = re.compile("9%|(?<=%)6")
"""A blurred percent sign looks like 96, and a draft may read half of it twice."""
_SEPARATOR, _THOUSANDS = re.compile(r"(?<=\d)[.,](?=\d)"), re.compile(r"(?<!^0)(?<![^\d,]0),\d{3}")
_EN_DASH = re.compile("–")
_ONE_BLOB = LATIN + DIGITS + ".,-:;/()"
# Lengths are in line heights.
_CONTEXT, _LONGEST_WORD, _LEAST_SAVING, _SHORT_LINE = 1.0, 5.0, 1.5, 4.0
_UNREAD_INK, _REACH, _WORD_SLACK = 0.3, 0.62, 0.4
_MARK_HEIGHT, _MARK_FOOT, _HALF_IDEOGRAPH, _HALF_LETTER = 0.3, 0.65, 0.5, 0.25
_LONG_WORD = 5
"""In letters. So long a word is seldom English with a letter missing."""
_MOST_OF_LINE = 0.5
_DISSENT = 0.15
"""How much a draft that was sure of something else takes from a reading's confidence."""
_CLEARLY_SURER, _GUESS = 0.45, 0.5


def doubtful_spans(line: LineImage, draft: Reading) -> list[Span]:
    """The columns that need a second reading: each doubt with some context, out to the ends of words."""
    if not draft.text:
        return [(0, line.width)]
    code, height = codes_of(draft.text), line.height
    unsure = draft.confidence < _ENOUGH.take(code, mode="clip")
    for found in _SUSPECT.finditer(draft.text):
        unsure[found.start()] |= not draft.spaced[found.start() : found.end() + 1].any()
    is_whole = np.zeros(len(code), bool)
    for start, word in words_of(draft):
        own = np.s_[start : start + len(word)]
        if is_english(word):
            unsure[own] = draft.confidence[own] < _SURE_IN_WORD
            is_whole[own] = len(word) >= _LONG_WORD
        elif _is_nearly_english(word) or (word.islower() and draft.confidence[own].min() < _SURE_OF_UNKNOWN_WORD):
            unsure[own] = True
    if line.width < _SHORT_LINE * height:
        whole = unsure.any() or (draft.text.isascii() and len(line.blobs) > len(code) and not is_whole.any())
        return [(0, line.width)] if whole else []
    starts = word_starts(draft)
    breaks = np.concatenate([[0], (draft.x[starts[1:]] + draft.x[starts[1:] - 1]) / 2, [line.width]]).clip(
        0, line.width
    )
    short = missing_letters(line, draft, starts) > 0
    # In worn print, the blobs are pieces of letters.
    short &= ~np.logical_or.reduceat(is_whole, starts) & (np.minimum.reduceat(draft.confidence, starts) < _CERTAIN)
    short &= np.count_nonzero(short) <= 1 + _MOST_BROKEN * len(short)
    # The whole word is in doubt. Next to a cut, a second reading of its first or last letter would not count.
    unsure |= np.repeat(short, run_lengths(starts, len(code)))
    superscripts = _unread_superscripts(line, draft)
    doubts = np.concatenate([draft.x[unsure], _unread_columns(line, draft), superscripts])
    if not len(doubts):
        return []
    doubts.sort()
    lefts = breaks[(np.searchsorted(breaks, doubts - _CONTEXT * height) - 1).clip(0)]
    rights = breaks[np.searchsorted(breaks, doubts + _CONTEXT * height).clip(max=len(breaks) - 1)]
    lefts = np.maximum(lefts, doubts - _LONGEST_WORD * height)
    rights = np.minimum(rights, doubts + _LONGEST_WORD * height)
    lefts[lefts < _LEAST_SAVING * height], rights[rights > line.width - _LEAST_SAVING * height] = 0, line.width
    apart = lefts[1:] - rights[:-1] > _LEAST_SAVING * height
    starts, stops = lefts[np.append(True, apart)], rights[np.append(apart, True)]
    if (stops - starts).sum() > _MOST_OF_LINE * line.width and not len(superscripts):
        return [(0, line.width)]
    return list(zip(starts.astype(int).tolist(), stops.astype(int).tolist(), strict=True))


def with_blind_spots_doubted(latin: Reading) -> Reading:
    """The Latin model takes a blotted point for a comma and a wide hyphen for a dash, and can miss a name's accent."""
    confidence = latin.confidence.copy()
    for found in _SEPARATOR.finditer(latin.text):
        at = found.start()
        is_usual = found[0] == "." or _THOUSANDS.match(latin.text, at)
        if not latin.spaced[at + 1] and (not is_usual or confidence[at] < _CERTAIN):
            confidence[at] = min(confidence[at], _GUESS)
    for start, word in words_of(latin):
        if word.istitle() and not is_english(word):
            confidence[start] = min(confidence[start], _GUESS)
    text = _EN_DASH.sub(lambda found: found[0] if latin.spaced[found.start()] else "-", latin.text)
    return replace(latin, text=text, confidence=confidence)


def _is_nearly_english(word: str) -> bool:
    """But for a doubled letter that was read once, or an rn that was read as m."""
    doubled = (word[: at + 1] + word[at:] for at in range(len(word)))
    return any(map(is_english, doubled)) or is_english(word.replace("m", "rn"))


def _in_words(reading: Reading, known: bool) -> Mask:
    """The letters of the words that English has, or lacks."""
    inside = np.zeros(len(reading.text), bool)
    for start, word in words_of(reading):
        inside[start : start + len(word)] = is_english(word) == known
    return inside


def word_starts(reading: Reading) -> Indexes:
    """Each ideograph is a word."""
    wide = is_ideographic(codes_of(reading.text))
    return np.append(0, np.flatnonzero(reading.spaced[1:] | wide[1:] | wide[:-1]) + 1)


def missing_letters(line: LineImage, reading: Reading, starts: Indexes) -> Indexes:
    """How many more blobs than characters each Latin word has. One of two like letters is easily lost."""
    stops = np.append(starts[1:], len(reading.text))
    plain_word = np.logical_and.reduceat(among(codes_of(reading.text), _ONE_BLOB), starts)
    before, after = reading.x[starts[1:] - 1], reading.x[starts[1:]]
    # Midway to an ideograph's middle is already inside it.
    half = np.where(reading.spaced[starts[1:]], np.inf, _WORD_SLACK * line.height).clip(max=(after - before) / 2)
    middles = line.blobs.sum(axis=1) / 2
    blobs = middles.searchsorted(np.hstack([before + half, line.width])) - middles.searchsorted(
        np.hstack([0, after - half])
    )
    return np.asarray((blobs - (stops - starts)).clip(0) * plain_word)


def _unread_columns(line: LineImage, draft: Reading) -> Floats:
    """Ink far from every character. A recogniser can be quite sure that a character it lacks is a blank."""
    edges = np.concatenate([[-_REACH * line.height], draft.x, [line.width + _REACH * line.height]])
    starts, stops = edges[:-1] + _REACH * line.height, edges[1:] - _REACH * line.height
    if not (stops - starts > _UNREAD_INK * line.height).any():
        return np.empty(0, np.float32)
    inked = np.append(0, line.inked_columns.cumsum())
    ink = inked[stops.astype(int).clip(0, line.width)] - inked[starts.astype(int).clip(0, line.width)]
    unread = ink > _UNREAD_INK * line.height
    gaps = zip(starts[unread], stops[unread], strict=True)
    return np.array([column for gap in gaps for column in np.arange(*gap, line.height)], np.float32)


def _unread_superscripts(line: LineImage, draft: Reading) -> Floats:
    """Raised blobs that belong to no character. Among ideographs, a draft skips the number of a footnote."""
    if draft.text.isascii():
        return np.empty(0, np.float32)
    middles = line.blobs.mean(axis=1, dtype=np.float32)
    reach = np.where(is_han(codes_of(draft.text)), _HALF_IDEOGRAPH, _HALF_LETTER) * line.height
    found = []
    for blob in np.flatnonzero((np.abs(middles[:, None] - draft.x) > reach).all(axis=1)):
        rows = np.flatnonzero(line.darkness[:, slice(*line.blobs[blob])].max(axis=1) > INK)
        if rows[-1] - rows[0] + 1 > _MARK_HEIGHT * line.height and rows[-1] < _MARK_FOOT * line.height:
            found.append(blob)
    return np.asarray(middles[found])


def corrected(draft: Reading, second: Reading, span: Span, width: int) -> Reading:
    """`second` is of the columns in `span`, and has its places on the whole line, which is so wide."""
    start = int(np.searchsorted(draft.x, span[0])) if span[0] else 0
    stop = int(np.searchsorted(draft.x, span[1])) if span[1] < width else len(draft.text)
    own, parts = draft[start:stop], [draft[:start]]
    if own.text == second.text:
        return _spliced(draft, [draft[:start], _agreed(own, second), draft[stop:]], start, stop)
    steps = SequenceMatcher(None, _forms(own), _forms(second), autojunk=False).get_opcodes()
    in_word, in_non_word = _in_words(own, known=True), _in_words(second, known=False)
    for number, (step, *edges) in enumerate(steps):
        old, new = own[edges[0] : edges[1]], second[edges[2] : edges[3]]
        # The cut may have gone through a character.
        at_cut = (number == 0 and span[0] > 0) or (number == len(steps) - 1 and span[1] < width)
        if step == "equal":
            part = _agreed(old, new)
        elif step == "insert" and _doubles_last_letter(draft, start + edges[0], new):
            part = new
        elif at_cut and old.confidence.min(initial=1) >= _SURE:
            part = old
        elif step == "delete" and _HALF_PERCENT.match(own.text, edges[0]) and len(old.text) == 1:
            part = new
        elif step == "delete" and old.confidence.min() > _enough_to_keep(old.text):
            part = _contested(old, old)  # A recogniser loses characters far more often than it invents them.
        elif step == "replace" and in_word[edges[0] : edges[1]].all() and in_non_word[edges[2] : edges[3]].all():
            part = _contested(old, new)  # In worn print, the larger model takes an m for in, or a c for an e.
        elif step == "replace" and old.confidence.min() > new.confidence.min() + _CLEARLY_SURER:
            part = _contested(old, new)
        else:
            part = _contested(new, old)
        parts.append(part)
    return _spliced(draft, [*parts, draft[stop:]], start, stop)


def _agreed(old: Reading, new: Reading) -> Reading:
    """In small print, either model may run two words together."""
    is_letter = among(codes_of(new.text), LATIN)
    spaced = new.spaced | (old.spaced & is_letter & np.roll(is_letter, 1))
    return replace(new, confidence=np.maximum(old.confidence, new.confidence), spaced=spaced)


def _enough_to_keep(lost: str) -> float:
    """The confidence at which characters stay that another reading lacks. Dashes and raised digits are easily lost."""
    if lost.isdigit() or set(plain(lost)) == {"-"}:
        return _GUESS
    return _SURE if lost.isalnum() else 1.0


def _doubles_last_letter(draft: Reading, at: int, new: Reading) -> bool:
    """Whether `new` surely repeats the letter before this place, and is no piece of the character after it."""
    repeats = new.text.islower() and draft.text[:at][-1:] == new.text != draft.text[at : at + 1].lower()
    return repeats and new.mean_confidence > _SURE and bool(draft.spaced[at : at + 1].all())


def _forms(reading: Reading) -> list[str]:
    return list(map(plain, reading.text))


def _contested(winner: Reading, loser: Reading) -> Reading:
    return replace(winner, confidence=winner.confidence * np.float32(1 - _DISSENT * loser.mean_confidence))


def _spliced(draft: Reading, parts: list[Reading], start: int, stop: int) -> Reading:
    """The second reading cannot see the space before its first word."""
    joined = Reading.joined(parts)
    if start < min(stop, len(joined.text)):
        joined.spaced[start] = draft.spaced[start]
    joined.spaced[:1] = False
    return replace(joined, x=np.maximum.accumulate(joined.x))
