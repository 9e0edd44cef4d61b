"""Marks of a stroke or a dot, which the recognisers miscount and confuse. Their ink is plain enough to measure."""

import re
from collections.abc import Iterator

import cv2
import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Indexes, Mask
from docparse.recover.ocr.image import spans
from docparse.recover.ocr.lines import INK, LineImage
from docparse.recover.ocr.recognition import Reading

_LOWEST_LINE = 16
"""In pixels. In smaller print, dots and stems run together."""
_SMALL_NUMERAL = re.compile(r"(?:(?<=\()|^(?=[ivx]+[.)]$))[vx]{0,3}(i{1,2})(?=[.)])")
_CAPITAL_NUMERAL = re.compile(r"^\(?[VX]{0,3}(I{1,2})(?=[).,:;]?$)")
_LIKE_TWO = re.compile(r"[VX]{0,3}I{1,2}T(?![A-Za-z])")
_ELLIPSIS = re.compile(r"(?<![.\d])\.\.(?!\.)")
_BRACKET_OF_AT = re.compile(r"(?<=\w)\((?=@\w)")
_SURE_OF_SEMICOLON, _MEASURED, _STRAIGHT = 0.97, 0.9, 0.9
# Lengths are in line heights.
_REACH, _LARGEST_DOT, _STEM, _LEAST_STEM = 0.3, 0.27, 0.55, 0.3
_CHEVRON_WIDTHS, _CHEVRON_HEIGHTS = (0.35, 1.4), (0.35, 1.0)
_ALIKE, _FULL_STEM = 1.2, 0.85


def with_strokes_counted(line: LineImage, reading: Reading) -> Reading:
    if line.height < _LOWEST_LINE or not reading.text or not len(line.blobs):
        return reading
    for at, character, count in sorted(_uncounted(line, reading), reverse=True):
        more = Reading.certain(character * count, [float(reading.x[at])] * count)
        more.confidence[:] = _MEASURED
        reading = Reading.joined([reading[: at + 1], more, reading[at + 1 :]])
    if (found := _BRACKET_OF_AT.search(reading.text)) and ")" not in reading.text[found.end() :]:
        reading = Reading.joined([reading[: found.start()], reading[found.end() :]])
    return _with_chevrons(line, _with_colons(line, _with_last_stem(line, reading)))


def _uncounted(line: LineImage, reading: Reading) -> Iterator[tuple[int, str, int]]:
    """The place of a character that the ink has more of, that character, and how many more."""
    text, x, reach = reading.text, reading.x, _REACH * line.height
    for at in (pair.start() for pair in _ELLIPSIS.finditer(text)):
        dots = _dots(line, x[at] - 2 * reach, x[at + 1] + 2 * reach)
        if len(dots) == 3 and np.ptp(dots[:, 1]) < 2 and np.ptp(np.diff(dots[:, 0])) < 3:
            yield at, ".", 1
    if "i)" not in text and "i." not in text and "I" not in text:
        return
    starts = [0, *np.flatnonzero(reading.spaced).tolist()]
    for start, stop in zip(starts, [*starts[1:], len(text)], strict=True):
        word = text[start:stop]
        small = _SMALL_NUMERAL.search(word)
        if not (found := small or _CAPITAL_NUMERAL.match(word)) or word == "I":
            continue
        left = (x[start - 1] + x[start]) / 2 if start else 0
        right = (x[stop - 1] + x[stop]) / 2 if stop < len(text) else line.width
        if small:
            first, last = start + max(found.start() - 1, 0), start + found.end()
            count = _dotted_stems(line, max(left, x[first] - reach), min(right, x[last] + reach))
        else:
            count = _full_stems(line.darkness[:, int(max(left, 0)) : int(right)] > INK)
        if len(found[1]) < count <= 3:
            yield start + found.start(1), found[1][0], count - len(found[1])


def _dots(line: LineImage, left: float, right: float) -> Indexes:
    """The left, top, width, height and area of each that lies wholly between these columns, from the left."""
    start = min(max(int(left), 0), line.width - 1)
    ink = line.darkness[:, start : max(int(right) + 1, start + 1)] > INK
    pieces: Indexes = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:].astype(np.intp)
    is_dot = (pieces[:, 2:4].max(axis=1) <= _LARGEST_DOT * line.height) & (pieces[:, 4] > 2)
    is_dot &= (pieces[:, 0] > 0) & (pieces[:, 0] + pieces[:, 2] < ink.shape[1])
    pieces[:, 0] += start
    return np.asarray(pieces[is_dot][pieces[is_dot, 0].argsort()])


def _dotted_stems(line: LineImage, left: float, right: float) -> int:
    """How many dots stand level, each over a stem."""
    dots, tops = _dots(line, left, right), []
    for x, top, width, height, _ in dots.tolist():
        under = line.darkness[top + height : top + height + round(_STEM * line.height), x : x + width]
        if np.count_nonzero(under.max(axis=1) > INK) > _LEAST_STEM * line.height:
            tops.append(top)
    return len(tops) if tops and max(tops) - min(tops) <= 2 else 0


def _full_stems(ink: Mask) -> int:
    """How many upright strokes there are of about the word's whole height. V and X have none."""
    heights = ink.sum(axis=0)
    stems = spans(heights > _FULL_STEM * ink.any(axis=1).sum())
    return len(stems) if len(stems) and np.ptp(stems[:, 1] - stems[:, 0]) <= 2 else 0


def _with_last_stem(line: LineImage, reading: Reading) -> Reading:
    """A typewriter's II passes for IT. A T is far wider at its head than at its foot."""
    for found in _LIKE_TWO.finditer(reading.text):
        at = found.end() - 1
        if reading.confidence[at] > _MEASURED or not (found.start() == 0 or reading.spaced[found.start()]):
            continue
        left, right = line.blobs[np.abs(line.blobs.mean(axis=1) - reading.x[at]).argmin()].tolist()
        widths = np.count_nonzero(line.darkness[:, left:right] > INK, axis=1)
        head, foot = (half.max(initial=0) for half in np.array_split(widths[widths > 0], 2))
        if right - left < line.height and head < _ALIKE * foot:
            reading = replace(reading, text=reading.text[:at] + "I" + reading.text[at + 1 :])
    return reading


def _with_colons(line: LineImage, reading: Reading) -> Reading:
    """A colon that sits low, as in Chinese type, passes for a semicolon. Its two dots are alike."""
    for found in re.finditer(";", reading.text):
        at, reach = found.start(), 1.5 * _REACH * line.height
        if reading.confidence[at] > _SURE_OF_SEMICOLON:
            continue
        dots = _dots(line, reading.x[at] - reach, reading.x[at] + reach)
        if len(dots) == 2 and np.ptp(dots[:, 0]) <= 2 and (np.ptp(dots[:, 2:4], axis=0) <= 1).all():
            (_, upper), (_, lower) = dots[dots[:, 1].argsort(), 3:]
            if lower <= _ALIKE * upper:
                reading = replace(reading, text=reading.text[:at] + ":" + reading.text[at + 1 :])
    return reading


def _with_chevrons(line: LineImage, reading: Reading) -> Reading:
    """The recognisers pass over a wide < or > at the end of a line."""
    for (left, right), at in ((line.blobs[-1].tolist(), len(reading.text)), (line.blobs[0].tolist(), 0)):
        is_unread = reading.x[-1] < left if at else reading.x[0] > right
        is_unread &= reading.text[max(at - 1, 0)] not in "<>＜＞〈〉《》‹›«»≤≥"
        if is_unread and (sign := _chevron(line.darkness[:, left:right] > INK)):
            reading = Reading.joined([reading[:at], Reading.certain(sign, [(left + right) / 2]), reading[at:]])
    return reading


def _chevron(ink: Mask) -> str:
    """Two thin, straight strokes that meet at one side, halfway up."""
    (height, width), rows = ink.shape, np.flatnonzero(ink.any(axis=1))
    if not (_CHEVRON_WIDTHS[0] < width / height < _CHEVRON_WIDTHS[1] and len(rows) > _CHEVRON_HEIGHTS[0] * height):
        return ""
    down, across = np.nonzero(ink)
    spread = np.abs(down - (rows[0] + rows[-1]) / 2)
    fit = float(np.corrcoef(across, spread)[0, 1])
    return "<" if fit > _STRAIGHT else ">" if fit < -_STRAIGHT else ""
