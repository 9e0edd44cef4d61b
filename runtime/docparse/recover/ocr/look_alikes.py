"""Characters that the recogniser confuses, told apart by their shape, their neighbours and the rest of the page."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import median

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Floats, as_boxes
from docparse.recover.letters import DIGITS, WIDENED
from docparse.recover.marks.shapes import Shape, cropped, stroke_shape
from docparse.recover.ocr.image import spans
from docparse.recover.ocr.lines import INK, LineImage
from docparse.recover.ocr.recognition import Reading
from docparse.recover.ocr.spelling import with_misreadings_mended
from docparse.recover.ocr.strokes import with_strokes_counted
from docparse.recover.ocr.twins import read_as_twins

_SURE = 0.9
_NARROW_ROUND = 0.82
"""Width over height: a zero is narrower than this, and the letter O wider."""
_CAPITALS_WITH_L = re.compile(r"\b((?!Il\b)(?=l*[IVX])[IVXl]{2,}|l[A-Z]{2,}|[A-Z]+[BD-SU-Z]l[A-Z]*)\b")
"""Roman numerals and acronyms, but not Al, HCl or Tl."""
_NARROW_AFTER_HAN = re.compile(r"(?<=[一-鿿])[,;:?!](?![0-9])|\([^()（）]*）|（[^()（）]*\)")
_NARROWED = str.maketrans("。，；：？！（）", ".,;:?!()")
_ACCENTED = re.compile("[À-ɏ]")
_MOST_ACCENTS = 0.003
_ODD_YEAR_BRACKET = re.compile(r"〔(\d{4})[）)\]]|[（(\[](\d{4})〕")
_TEX_SCRIPT = re.compile(r"(?<=[^\W_]|\})[_^]\{|(?<=[^\W_]|\})_(?=\d)|[{}]")
_NUMBER, _AS_FIGURES = re.compile(r"[-(]?[\d,]*\.?\d+[%)]?"), str.maketrans("OoQDa□Il|【]", "00000011111")
_NEIGHBOURS, _NUMERIC_NEIGHBOURS, _GUESSED, _IN_COLUMN = 10, 5, 0.8, 0.61
_LIKE_TICKS, _WIDEST_SIGN = frozenset("之√Vv"), 1.4
_LIKE_ASTERISKS, _WIDEST_ASTERISK = frozenset("关米来※"), 0.6
_O_IN_AMOUNT = re.compile(r"O(?=\.\d\d)|(?<=\d[.,])O(?=\d)|(?<=\d\.\d)O$")
_ONLY_ENTERING = re.compile("(?<=[输注嵌插渗陷])(?<!运输)(?<!关注)(?<!备注)(?<!标注)人(?![员民才力工])")
_SLASH_LEAN = 0.25
_STROKES, _MOST_IN_DASH = re.compile("[一—–―─-]+"), 3
# Lengths are in line heights.
_LONG_DASH, _WIDEST_MINUS, _THICKEST_STROKE = (1.45, 2.4), 0.72, 0.25
_DASH_BEFORE_NUMBER, _EM_DASH = re.compile(r"(?<!\d)—(?=\d)"), 1.0
_SHORTEST_DASH, _DASH_SLACK, _MIDDLE = 0.35, 0.15, (0.3, 0.7)
_EMPTY_BRACKETS, _STEM = re.compile(r"\(\)|\[\]"), 4
"""A bare stem is so many times as high as wide."""
_IDEOGRAPH_WIDTHS = (0.6, 1.2)
_ENTERING, _PLAINLY_ENTERING, _CERTAIN = 0.011, 0.04, 0.995


def settle_look_alikes(lines: Sequence[LineImage], readings: Sequence[Reading], ideographic: bool) -> list[Reading]:
    if _has_no_accents(readings):
        readings = list(map(_without_doubtful_accents, readings))
    readings = list(map(_with_unread_stems, lines, map(_with_unread_dashes, lines, readings)))
    readings = list(map(with_strokes_counted, lines, read_as_twins(lines, readings) if ideographic else readings))
    pairs = zip(lines, map(without_tex, with_misreadings_mended(readings)), strict=True)
    if not ideographic:
        pairs = zip(lines, [replace(own, text=own.text.translate(_NARROWED)) for _, own in pairs], strict=True)
    else:
        pairs = zip(lines, [_with_dashes(line, _with_entering(line, reading)) for line, reading in pairs], strict=True)
    height = median([line.height for line in lines] or [0])
    return [_as_sign(line, _disambiguated(line, reading), height, ideographic) for line, reading in pairs]


def as_figures_in_columns(read: Sequence[tuple[LineImage, Reading]]) -> list[tuple[LineImage, Reading]]:
    """A cell that looks like a number, in a column of numbers, is one."""
    boxes = as_boxes([line.box for line, _ in read])
    is_number = np.array([bool(_NUMBER.fullmatch(reading.text)) for _, reading in read], bool)
    result = list(read)
    for number, (line, reading) in enumerate(read):
        reading = _without_borders(reading)
        figures = reading.text.translate(_AS_FIGURES)
        is_sound = is_number[number] and reading.mean_confidence >= _GUESSED
        if is_sound or line.turn or line.mark or not _NUMBER.fullmatch(figures):
            continue
        left, top, right, _ = line.box
        column = np.flatnonzero((boxes[:, 0] < right) & (boxes[:, 2] > left))
        column = column[np.argsort(np.abs(boxes[column, 1] - top))[1 : _NEIGHBOURS + 1]]
        # A column's heading, such as Q1, is above all its numbers.
        under = is_number[column] & (boxes[column, 1] < top)
        if is_number[column].sum() >= _NUMERIC_NEIGHBOURS and under.any():
            changed = np.array([old != new for old, new in zip(reading.text, figures, strict=True)])
            confidence = np.where(changed, reading.confidence.clip(max=_GUESSED), reading.confidence).clip(_IN_COLUMN)
            result[number] = line, replace(reading, text=figures, confidence=confidence)
    return result


def _without_borders(reading: Reading) -> Reading:
    """Scraps of a broken rule cling to the figures beside it."""
    bare = reading.text.strip("|!")
    return reading[(start := reading.text.index(bare)) : start + len(bare)] if bare else reading


def _as_sign(line: LineImage, reading: Reading, usual_height: float, ideographic: bool) -> Reading:
    """With no words around it, a tick passes for a V or an ideograph, and so does an asterisk."""
    if len(reading.text) > 1 or line.width > _WIDEST_SIGN * line.height:
        return reading
    if reading.text in _LIKE_ASTERISKS and line.width < _WIDEST_ASTERISK * usual_height:
        return replace(reading, text="*")
    is_doubtful = reading.mean_confidence < _SURE or reading.text in _LIKE_TICKS
    if is_doubtful and stroke_shape(cropped(line.darkness > INK / 2)) is Shape.TICK:
        return replace(
            Reading.certain("√" if ideographic else "✓", [line.width / 2]), confidence=np.full(1, _SURE, np.float32)
        )
    return reading


def _with_unread_dashes(line: LineImage, reading: Reading) -> Reading:
    """The recognisers pass over a dash or a minus sign now and then."""
    blobs, slack = line.blobs, _DASH_SLACK * line.height
    unread = reading.x.searchsorted(blobs[:, 0] - slack) == reading.x.searchsorted(blobs[:, 1] + slack)
    widths = (blobs[:, 1] - blobs[:, 0]) / line.height
    for left, right in blobs[unread & (widths > _SHORTEST_DASH) & (widths < _LONG_DASH[1])].tolist():
        rows = np.flatnonzero(line.darkness[:, left:right].max(axis=1) > INK) / line.height
        if reading.text and _MIDDLE[0] < rows[0] and rows[-1] < min(_MIDDLE[1], rows[0] + _THICKEST_STROKE / 2):
            at = int(reading.x.searchsorted(left))
            dash = Reading.certain("-" if right - left < _WIDEST_MINUS * line.height else "—", [(left + right) / 2])
            reading = Reading.joined([reading[:at], dash, reading[at:]])
    return reading


def _with_unread_stems(line: LineImage, reading: Reading) -> Reading:
    """In light print, the recognisers take (I) and (i) for empty brackets."""
    for found in reversed(list(_EMPTY_BRACKETS.finditer(reading.text))):
        at, middles = found.start() + 1, line.blobs.mean(axis=1)
        blob = int(np.abs(middles - reading.x[at - 1 : at + 1].mean()).argmin()) if len(middles) else 0
        if not 0 < blob < len(middles) - 1:
            continue
        three = line.blobs[blob - 1 : blob + 2]
        before, own, after = (np.flatnonzero(line.darkness[:, a:b].max(axis=1) > INK) for a, b in three.tolist())
        # Brackets reach below the baseline, and are alike.
        is_enclosed = min(before[-1], after[-1]) - own[-1] > abs(before[0] - after[0]) + abs(before[-1] - after[-1])
        if is_enclosed and len(own) > max(len(before) / 2, _STEM * np.ptp(three[1])):
            stem = Reading.certain("i" if np.ptp(own) >= len(own) else "I", [reading.x[at - 1 : at + 1].mean()])
            stem.confidence[0] = _GUESSED
            reading = Reading.joined([reading[:at], stem, reading[at:]])
            reading.spaced[at + 1] = False
    return reading


def _with_dashes(line: LineImage, reading: Reading) -> Reading:
    """A long dash is one stroke two ems long. A dash in a number, or a minus sign, passes for the ideograph one."""
    for found in reversed(list(_STROKES.finditer(reading.text))):
        start, stop = found.span()
        left, right = _flat_stroke(line, float(reading.x[start:stop].mean()))
        before, after = reading.text[max(start - 1, 0) : start], reading.text[stop : stop + 1]
        if (found[0], after) == ("一", "、"):
            continue
        if _LONG_DASH[0] < (right - left) / line.height < _LONG_DASH[1] and stop - start <= _MOST_IN_DASH:
            dash = Reading.certain("——", np.linspace(left, right, 5, dtype=np.float32)[1::2])
            dash.spaced[0] = reading.spaced[start]
            reading = Reading.joined([reading[:start], dash, reading[stop:]])
        elif found[0] == "一" and before.isascii() and before.isdigit() and (not after or after in DIGITS):
            reading = _with_character(reading, start, "—")
        elif found[0] == "一" and after and after in DIGITS and 0 < right - left < _WIDEST_MINUS * line.height:
            reading = _with_character(reading, start, "-")
    return reading


def _flat_stroke(line: LineImage, x: float) -> tuple[int, int]:
    """The columns of the horizontal stroke that stands alone at this place."""
    rows = np.count_nonzero(line.darkness > INK / 2, axis=0)
    runs = spans((rows > 0) & (rows < _THICKEST_STROKE * line.height)).tolist()
    return next(((left, right) for left, right in runs if left <= x < right), (0, 0))


def _with_entering(line: LineImage, reading: Reading) -> Reading:
    """The models often take 入 for 人. Its top stroke starts left of where the legs part, and runs to the right."""
    for found in re.finditer("人", reading.text):
        x = float(reading.x[found.start()])
        if _ONLY_ENTERING.match(reading.text, found.start()):
            reading = _with_character(reading, found.start(), "入")
            continue
        own = line.blobs[(line.blobs[:, 0] < x) & (line.blobs[:, 1] > x)]
        if len(own) and _IDEOGRAPH_WIDTHS[0] < np.ptp(own) / line.height < _IDEOGRAPH_WIDTHS[1]:
            slope = _top_slope(line.darkness[:, slice(*own[0])])
            if slope > (_PLAINLY_ENTERING if reading.confidence[found.start()] > _CERTAIN else _ENTERING):
                reading = _with_character(reading, found.start(), "入")
    return reading


def _top_slope(darkness: Floats) -> float:
    """How far right the ink moves from the top eighth of a character to just below it, over its width."""
    rows = np.flatnonzero(darkness.max(axis=1) > INK)
    edges = (rows[0] + np.array([0, 0.125, 0.18, 0.36]) * (rows[-1] + 1 - rows[0]) + 0.5).astype(int)
    top, below = (darkness[start : max(stop, start + 1)].sum(axis=0) ** 2 + 1e-6 for start, stop in edges.reshape(2, 2))
    x = np.linspace(0, 1, darkness.shape[1])
    return float(np.average(x, weights=below) - np.average(x, weights=top))


def _with_character(reading: Reading, place: int, character: str) -> Reading:
    return replace(reading, text=reading.text[:place] + character + reading.text[place + 1 :])


def _has_no_accents(readings: Sequence[Reading]) -> bool:
    """Whether the image's language has none, though a name or two may."""
    sure = sum(r.confidence[found.start()] > _SURE for r in readings for found in _ACCENTED.finditer(r.text))
    return bool(sure + 1 < _MOST_ACCENTS * sum(len(reading.text) for reading in readings))


def _without_doubtful_accents(reading: Reading) -> Reading:
    """A speck over a letter passes for one."""

    def bare(found: re.Match[str]) -> str:
        return found[0] if reading.confidence[found.start()] > _SURE else unicodedata.normalize("NFD", found[0])[0]

    return replace(reading, text=_ACCENTED.sub(bare, reading.text))


def without_tex(reading: Reading) -> Reading:
    """The model has learnt some TeX, and may write `O_{3}` for O₃. It doubts such marks, unlike printed ones."""
    marks = [place for found in _TEX_SCRIPT.finditer(reading.text) for place in range(*found.span())]
    if not marks or not {"_", "^"} & set(reading.text) or reading.confidence[marks].mean() > _SURE:
        return reading
    kept = np.delete(np.arange(len(reading.text)), marks)
    return reading[kept] if len(kept) else reading


def _leans(line: LineImage) -> bool:
    """A thin stroke that leans further than an italic one."""
    down, across = np.nonzero(line.darkness > INK)
    if len(down) < 3 or not np.ptp(down) or not np.ptp(across):
        return False
    return bool(np.polyfit(down, across, 1)[0] < -_SLASH_LEAN and np.corrcoef(down, across)[0, 1] < -0.85)


def _disambiguated(line: LineImage, reading: Reading) -> Reading:
    """Characters that look alike: a lone zero and O, l and I among capitals, narrow and wide punctuation."""
    if reading.text in ("0", "O", "o"):
        ink = line.tightened(0)
        return replace(reading, text="0" if ink.width - 2 < _NARROW_ROUND * (ink.height - 2) else "O")
    if reading.text in ("1", "l", "I") and _leans(line):
        return replace(reading, text="/")
    if "O" in reading.text:
        reading = replace(reading, text=_O_IN_AMOUNT.sub("0", reading.text))
    for found in _DASH_BEFORE_NUMBER.finditer(reading.text):
        left, right = _flat_stroke(line, float(reading.x[found.start()]))
        if (found.start() == 0 or reading.spaced[found.start()]) and 0 < right - left < _EM_DASH * line.height:
            reading = _with_character(reading, found.start(), "-")
    if not reading.text.isascii():
        text = _NARROW_AFTER_HAN.sub(lambda found: found[0].translate(WIDENED), reading.text)
        return replace(reading, text=_ODD_YEAR_BRACKET.sub(r"〔\1\2〕", text))
    words = np.split(np.array(list(reading.text)), np.flatnonzero(reading.spaced)) if "l" in reading.text else []
    text = "".join(_CAPITALS_WITH_L.sub(lambda found: found[0].replace("l", "I"), "".join(word)) for word in words)
    return replace(reading, text=text) if text else reading
