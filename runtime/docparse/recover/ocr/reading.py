"""Reading a page's lines with three models, each dearer than the last and given only the words that it doubted."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from docparse.inference.models.ocr import FOREIGN
from docparse.recover.letters import codes_of, is_han
from docparse.recover.ocr.image import spans
from docparse.recover.ocr.lines import INK, LineImage
from docparse.recover.ocr.look_alikes import settle_look_alikes
from docparse.recover.ocr.proofreading import corrected, doubtful_spans, with_blind_spots_doubted
from docparse.recover.ocr.recognition import Reading, Recognizer

_STEMS, _STRETCHES = 2.75, (0.9, 1.6)
"""Upright strokes to a line height. With more, a line must be drawn out, or doubled letters merge."""
_LATIN_BARS, _IDEOGRAPH_BARS, _IDEOGRAPH_STRETCH = 2.1, 2.5, 0.95
"""Strokes that cross a column. An ideograph has many stems, but needs few frames."""
_SECOND_STRETCH, _MIXED_STRETCH = 1.1, 1.3
_LETTER_PITCH, _MOST_SECOND_STRETCH = 0.46, 2.2
"""In line heights, and as a ratio."""
_MIXED = re.compile("[一-鿿][A-Za-z0-9]")
"""Letters among ideographs are narrow."""
_TRIAL_STEP, _LEAST_TRIAL = 6, 30
"""Every sixth line is drafted first. In line heights, the least length that says anything of the rest."""
_MOST_DOUBTED, _MOST_BEYOND_DRAFT = 0.62, 0.01
_LEAST_DRAFT_HEIGHT = 14
"""In pixels. In smaller print, a draft is sure of wrong characters and overlooks decimal points."""
_SHORT_LINE, _LONG_LINE, _SURE, _LOOSENING = 2.5, 10.0, 0.9, 0.25
_LEAST_IDEOGRAPHIC, _SURE_OF_WORD, _SURE_OF_LONE = 0.05, 0.8, 0.98
_SPECKS = "._‘'"
_LIKE_SIGNS = "一二三十口丨八入人工丁又厂"


def read_lines(
    lines: Sequence[LineImage], recognizer: Recognizer, given: Mapping[int, Reading], ideographic: bool
) -> list[tuple[LineImage, Reading]]:
    """Each line, the right way up, with its reading. Those whose number is in `given` are not read again.

    `ideographic` says that other text on the page is known to be Chinese or Japanese.
    """
    known = {n: Reading.certain(x.mark * len(x.blobs), x.blobs.mean(axis=1)) for n, x in enumerate(lines) if x.mark}
    known |= given
    unread = _right_way_up([line for number, line in enumerate(lines) if number not in known], recognizer)
    readings = read_strips(unread, recognizer)
    ideographic = ideographic or is_ideographic_text([*given.values(), *readings])
    if not ideographic:
        stray = [number for number, reading in enumerate(readings) if _has_stray_ideographs(reading)]
        again = _read([unread[number] for number in stray], recognizer, ideographs=False)
        for number, reading in zip(stray, again, strict=True):
            readings[number] = reading
    short = [number for number, pair in enumerate(zip(unread, readings, strict=True)) if _is_short_and_unsure(*pair)]
    loose = [unread[number].loosened(_LOOSENING) for number in short]
    for number, line, reading in zip(short, loose, _read(loose, recognizer, ideographs=ideographic), strict=True):
        if reading.evidence > readings[number].evidence:
            unread[number], readings[number] = line, reading
    read = zip(unread, settle_look_alikes(unread, readings, ideographic), strict=True)
    return [(line, known[number]) if number in known else next(read) for number, line in enumerate(lines)]


def read_strips(lines: Sequence[LineImage], recognizer: Recognizer) -> list[Reading]:
    """A trial on some lines shows whether drafts are worth having. On poor print, they are not."""
    if lines and np.median([line.height for line in lines]) < _LEAST_DRAFT_HEIGHT:
        return _read_with_both(lines, recognizer)
    trial, rest = lines[::_TRIAL_STEP], [line for number, line in enumerate(lines) if number % _TRIAL_STEP]
    tried, doubted = _proofread(trial, recognizer)
    length = sum(line.width / line.height for line in trial)
    if (length > _LEAST_TRIAL and doubted > _MOST_DOUBTED * length) or _is_beyond_draft(tried, recognizer):
        others = _read(rest, recognizer)
    else:
        others = _proofread(rest, recognizer)[0]
        if _is_beyond_draft([*tried, *others], recognizer):
            others = _read(rest, recognizer)
    if _is_beyond_draft([*tried, *others], recognizer):
        tried = _read(trial, recognizer)
    parts = iter(others), iter(tried)
    return [next(parts[number % _TRIAL_STEP == 0]) for number in range(len(lines))]


def at_a_glance(lines: Sequence[LineImage], recognizer: Recognizer) -> list[float]:
    """How sure the draft is of each. Ink that is no text would be read by every model in turn, and some of it twice."""
    drafts = iter(_draft([line for line in lines if not line.mark], recognizer))
    return [1.0 if line.mark else next(drafts).mean_confidence for line in lines]


def is_ideographic_text(readings: Iterable[Reading]) -> bool:
    """Whether it is Chinese or Japanese. The models also see an ideograph in a dash, a sum or a scribble."""
    readings = list(readings)
    letters = sum(sum(map(str.isalpha, reading.text)) for reading in readings)
    return sum(map(_ideographs_in_words, readings)) > _LEAST_IDEOGRAPHIC * letters


def _read(
    lines: Sequence[LineImage], recognizer: Recognizer, ideographs: bool = True, least: Sequence[float] = ()
) -> list[Reading]:
    stretches = [max(_stretch(line), own) for line, own in zip(lines, least or [0] * len(lines), strict=True)]
    return _on_lines(lines, recognizer.read([line.strip for line in lines], stretches, ideographs))


def _draft(lines: Sequence[LineImage], recognizer: Recognizer) -> list[Reading]:
    return _on_lines(lines, recognizer.draft.read([line.strip for line in lines], list(map(_stretch, lines))))


def _on_lines(lines: Sequence[LineImage], readings: Sequence[Reading]) -> list[Reading]:
    return [_within(line, reading.shifted(-line.strip_start)) for line, reading in zip(lines, readings, strict=True)]


def _within(line: LineImage, reading: Reading) -> Reading:
    """Some recognisers see a stop or a quotation mark in the blank that pads a line."""
    blobs, x = line.blobs, reading.x
    if len(x) < 2 or not len(blobs):
        return reading
    first = x[0] < 0 and x[1] < blobs[0, 1] and reading.confidence[0] < _SURE and reading.text[0] in _SPECKS
    last = x[-1] > line.width and x[-2] > blobs[-1, 0] and reading.text[-1] in _SPECKS
    last &= reading.confidence[-1] < _SURE_OF_LONE  # A stop can be tucked under the last letter.
    return reading[int(first) : len(x) - int(last)] if first or last else reading


def _bars(line: LineImage) -> float:
    ink = line.darkness[:, ::3] > INK
    return int(np.count_nonzero(ink[1:] > ink[:-1])) / max(int(np.count_nonzero(line.inked_columns[::3])), 1)


def _may_be_latin(line: LineImage) -> bool:
    """A few digits can have as many bars as ideographs do. A long line has the average."""
    return _bars(line) <= (_LATIN_BARS if line.width > _LONG_LINE * line.height else _IDEOGRAPH_BARS)


def _stretch(line: LineImage) -> float:
    if _bars(line) > _IDEOGRAPH_BARS:
        return _IDEOGRAPH_STRETCH
    middle = line.darkness[int(0.3 * line.height) : int(0.65 * line.height) + 1] > INK
    stems = np.count_nonzero(middle[:, 1:] > middle[:, :-1]) / middle.size * line.height
    return min(max(stems / _STEMS, _STRETCHES[0]), _STRETCHES[1])


def _second_stretch(line: LineImage, draft: Reading) -> float:
    """A superscript or a stray stroke makes a line high, and its letters narrow. The larger model then drops many."""
    letters = len(draft.text) + int(draft.spaced.sum())
    for_letters = min(_LETTER_PITCH * letters * line.height / line.width, _MOST_SECOND_STRETCH)
    return max(_MIXED_STRETCH if _MIXED.search(draft.text) else _SECOND_STRETCH, for_letters)


def _proofread(lines: Sequence[LineImage], recognizer: Recognizer) -> tuple[list[Reading], float]:
    """Also gives the length that the largest model read, in line heights."""
    readings = _first_readings(lines, recognizer)
    doubts = [(number, span) for number, line in enumerate(lines) for span in doubtful_spans(line, readings[number])]
    parts = [lines[number].part(*span) for number, span in doubts]
    least = [_second_stretch(lines[number], readings[number]) for number, _ in doubts]
    for (number, span), second in zip(doubts, _read(parts, recognizer, least=least), strict=True):
        readings[number] = corrected(readings[number], second.shifted(span[0]), span, lines[number].width)
    return readings, sum(part.width / part.height for part in parts)


def _first_readings(lines: Sequence[LineImage], recognizer: Recognizer) -> list[Reading]:
    """By the Latin model where it is sure, and otherwise by the draft."""
    # A recogniser without ideographs was chosen for its alphabet, and many of those look Latin.
    plain = [n for n, line in enumerate(lines) if "中" in recognizer.alphabet and _may_be_latin(line)]
    latin = _read([lines[number] for number in plain], recognizer.latin, least=[1.0] * len(plain))
    # It has seen no specks or icons, which pass for one character.
    readings = {
        n: with_blind_spots_doubted(own)
        for n, own in zip(plain, latin, strict=True)
        if len(own.text) > 1 and FOREIGN not in own.text
    }
    doubts = [
        (number, span)
        for number, line in enumerate(lines)
        for span in (doubtful_spans(line, readings[number]) if number in readings else [(0, line.width)])
    ]
    drafts = _draft([lines[number].part(*span) for number, span in doubts], recognizer)
    for (number, span), draft in zip(doubts, drafts, strict=True):
        width = lines[number].width
        is_whole = span == (0, width)
        readings[number] = draft if is_whole else corrected(readings[number], draft.shifted(span[0]), span, width)
    return [readings[number] for number in range(len(lines))]


def _read_with_both(lines: Sequence[LineImage], recognizer: Recognizer) -> list[Reading]:
    """Each model restores some characters that the other loses."""
    readings = _read(lines, recognizer)
    if _is_beyond_draft(readings, recognizer):
        return readings
    triples = zip(lines, _draft(lines, recognizer), readings, strict=True)
    return [corrected(draft, reading, (0, line.width), line.width) for line, draft, reading in triples]


def _is_beyond_draft(readings: Sequence[Reading], recognizer: Recognizer) -> bool:
    """In Japanese or traditional Chinese, a draft may be sure of the nearest character that it has."""
    text = "".join(reading.text for reading in readings)
    lacking = [each for each in set(text) if each.isalpha() and each not in recognizer.draft.alphabet]
    return len(lacking) > 1 and sum(map(text.count, lacking)) > 1 + _MOST_BEYOND_DRAFT * len(text)


def _right_way_up(lines: list[LineImage], recognizer: Recognizer) -> list[LineImage]:
    """A line that runs up or down is read both ways."""
    numbers = [number for number, line in enumerate(lines) if line.turn]
    turned = [lines[number].upside_down() for number in numbers]
    forwards, backwards = (_draft(some, recognizer) for some in ([lines[number] for number in numbers], turned))
    for number, line, one, other in zip(numbers, turned, forwards, backwards, strict=True):
        if other.evidence > one.evidence:
            lines[number] = line
    return lines


def _ideographs_in_words(reading: Reading) -> int:
    """How many stand in runs of two or more that were read well."""
    runs = [] if reading.text.isascii() else spans(is_han(codes_of(reading.text))).tolist()
    return sum(b - a for a, b in runs if b - a > 1 and reading.confidence[a:b].mean() > _SURE_OF_WORD)


def _has_stray_ideographs(reading: Reading) -> bool:
    if reading.text.isascii() or _ideographs_in_words(reading):
        return False
    places = np.flatnonzero(is_han(codes_of(reading.text))).tolist()
    return any(reading.confidence[at] < _SURE_OF_LONE or reading.text[at] in _LIKE_SIGNS for at in places)


def _is_short_and_unsure(line: LineImage, reading: Reading) -> bool:
    return line.width < _SHORT_LINE * line.height and reading.mean_confidence < _SURE
