"""Text that stands beside the lines and is no part of them: line numbers, and ruby over Chinese or Japanese."""

import re
from itertools import pairwise

import numpy as np

from docparse.model.document import BlockType
from docparse.model.geometry import Indexes, Mask, as_boxes, bounds, centres_inside, turn_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import PageContent
from docparse.model.scripts import is_ideographic
from docparse.patterns import regex
from docparse.text.segments import Segments

_FEWEST_CODE_LINES, _FEWEST_LINES, _FEWEST_FIFTHS = 3, 8, 3
_SAME_COLUMN, _REACH, _PROSE_WIDTH, _RAGGED = 1.2, 9.0, 14.0, 8.0
_SAME_NUMBER, _PITCHES = 0.3, (0.8, 3.0)
"""In ems."""
_MOST_IN_STRIP, _MOST_MISREAD = 3.5, 2
"""Characters for each number."""
_PLEADING_LINES, _PLEADING_HEIGHT = range(24, 33), 0.7
_WRAPPED_SHARE, _CODE_SHARE, _PLAIN_CODE_SHARE = 0.3, 0.3, 0.7
_SYNTAX = regex(r"[{}=;#<>]|[A-Za-z_][(\[.][\w\"')]")
_RUNS_ON = regex(r"[a-z,\u4e00-\u9fff，、-]\n[a-z\u4e00-\u9fff]")
_KANA = regex(r"[\u3041-\u30ff\u3105-\u312fˊˇˋ˙ ]+")
_PINYIN = regex(r"(?=.*[āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ])[a-zɑɡüāáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ ]+")
_RUBY_SIZE, _RUBY_GAP, _FEWEST_RUBY = 0.7, 0.35, 2
_MOST_COMPARED = 2000


def find_marginalia(content: PageContent, segments: Segments) -> dict[BlockType, Indexes]:
    """The glyphs of each kind that the page has."""
    if not 0 < len(segments) <= _MOST_COMPARED:
        return {}
    found = {BlockType.LINE_NUMBER: _line_numbers(content, segments), BlockType.RUBY: _ruby(content.glyphs, segments)}
    return {kind: np.sort(np.concatenate(parts)) for kind, parts in found.items() if parts}


def _line_numbers(content: PageContent, segments: Segments) -> list[Indexes]:
    texts = {n: text.strip() for n, text in enumerate(segments.text) if len(text) <= 5 and not segments.turn[n]}
    values = {n: int(text) for n, text in texts.items() if text.isascii() and text.isdigit()}
    found = []
    for column in _columns(segments, list(values)) if len(values) >= _FEWEST_CODE_LINES else ():
        for run in _counting(column, values, steps=(1, 2, 3)):
            if len(run) >= _FEWEST_CODE_LINES and _is_listing(content, segments, run):
                found.append(_digits_in_line_with(content.glyphs, segments, run))
        for run in _counting(column, values, steps=(1,)):
            if len(run) >= _FEWEST_LINES and _numbers_every_line(content, segments, run, values[run[0]]):
                found.append(segments.glyphs_of(run))
        for run in _counting([n for n in column if values[n] % 5 == 0], values, steps=(5, 10, 15, 20)):
            fifths = [values[n] for n in run]
            if len(run) >= _FEWEST_FIFTHS and (
                _numbers_fifth_lines(segments, run, fifths) or _scales_margin(content, segments, run, fifths)
            ):
                found.append(np.union1d(segments.glyphs_of(run), _caught_in_lines(content.glyphs, segments, run)))
    found += _scanned_fifths(content.glyphs)
    return [np.unique(np.concatenate(found))] if found else []


def _scanned_fifths(glyphs: Glyphs) -> list[Indexes]:
    """OCR reads a patent's line numbers with their lines, and misreads some. So the strip they stand in is taken."""
    read = glyphs.has(Flag.OCR)
    if not read.any():
        return []
    digits = np.flatnonzero(read & (glyphs.code >= ord("0")) & (glyphs.code <= ord("9")))
    if not _FEWEST_LINES <= len(digits) <= _MOST_COMPARED:
        return []
    em, box = float(np.median(glyphs.size)), glyphs.box
    apart = np.abs(box[digits[1:]][:, [0, 3]] - box[digits[:-1]][:, [2, 3]]).max(axis=1) > _SAME_NUMBER * em
    words = np.split(digits, np.flatnonzero(apart | (np.diff(digits) > 1)) + 1)
    words = [word for word in words if len(word) <= 3 and glyphs.code[word[-1]] in (ord("0"), ord("5"))]
    boxes = as_boxes([bounds(box[word]) for word in words])
    values = np.array([int("".join(map(chr, glyphs.code[word].tolist()))) for word in words])
    x, y, found = (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3], []
    for column in {tuple(np.flatnonzero(np.abs(x - own) < _SAME_COLUMN * em).tolist()) for own in x}:
        stack = np.array(column)[np.argsort(y[list(column)])]
        steps = np.diff(values[stack])
        pitch = np.diff(y[stack]) / steps.clip(1)
        counts = (steps > 0) & (pitch > _PITCHES[0] * em) & (pitch < _PITCHES[1] * em)
        if counts.sum() < _FEWEST_FIFTHS:
            continue
        stack, reach = stack[np.append(counts, False) | np.append(False, counts)], 5.5 * np.median(pitch[counts])
        left, right = np.quantile(boxes[stack, 0], 0.1), np.quantile(boxes[stack, 2], 0.6) + em / 3
        strip = np.flatnonzero(centres_inside(box, (left - em / 2, y[stack[0]] - reach, right, y[stack[-1]] + reach)))
        if glyphs[strip].is_alphanumeric().sum() <= _MOST_IN_STRIP * (np.ptp(values[stack]) / 5 + 2):
            found.append(_without_words(glyphs, strip))
    return found


def _without_words(glyphs: Glyphs, strip: Indexes) -> Indexes:
    """A title may run across the strip. It has more letters there than a misread number has."""
    runs = np.split(strip, np.flatnonzero(np.diff(strip) > 1) + 1)
    kept = [run for run in runs if sum(map(str.isalpha, glyphs[run].text)) <= _MOST_MISREAD]
    return np.concatenate([strip[:0], *kept])


def _columns(segments: Segments, numbers: list[int]) -> list[list[int]]:
    """Those that stand under one another, from the top."""
    rows = np.array(numbers)[np.argsort(segments.box[numbers, 2])]
    apart = np.diff(segments.box[rows, 2]) > _SAME_COLUMN * segments.size[rows[1:]]
    stacks = (stack for stack in np.split(rows, np.flatnonzero(apart) + 1) if len(stack) >= _FEWEST_CODE_LINES)
    return [stack[np.argsort(segments.box[stack, 1])].tolist() for stack in stacks]


def _counting(column: list[int], values: dict[int, int], steps: tuple[int, ...]) -> list[list[int]]:
    breaks = [n for n in range(1, len(column)) if values[column[n]] - values[column[n - 1]] not in steps]
    return [column[start:stop] for start, stop in pairwise([0, *breaks, len(column)])]


def _beside(segments: Segments, run: list[int]) -> tuple[Indexes, Indexes]:
    """The lines within the numbers' height that start just right of them, and those that end just left of them."""
    box, em = segments.box, max(segments.size[run].max(), np.median(segments.size))
    middle, left, right = (box[:, 1] + box[:, 3]) / 2, box[run, 0].min(), box[run, 2].max()
    level = (middle > box[run[0], 1] - em / 2) & (middle < box[run[-1], 3] + em / 2)
    after = np.flatnonzero(level & (box[:, 0] >= right) & (box[:, 0] < right + _REACH * em))
    before = np.flatnonzero(level & (box[:, 2] <= left) & (box[:, 2] > left - _REACH * em))
    return after[np.argsort(middle[after])], before[np.argsort(middle[before])]


def _is_prose(segments: Segments, lines: Indexes) -> bool:
    """Whether sentences run on from line to line, as they do not in the rows of a table or list."""
    wide = segments.box[lines, 2] - segments.box[lines, 0] > _PROSE_WIDTH * segments.size[lines]
    texts = [segments.text[line].strip() for line in lines.tolist()]
    # Any two Chinese lines may seem to run on, so there must be sentences too.
    if not any(stop in text for text in texts for stop in ".,。，"):
        return False
    wide &= segments.box[lines, 2] > segments.box[lines, 2].max() - _RAGGED * segments.size[lines]
    wrapped = np.array([bool(_RUNS_ON.match(f"{a[-1:]}\n{b[:1]}")) for a, b in pairwise(texts)], bool) & wide[:-1]
    return bool(2 * wide.sum() > len(lines) and wrapped.sum() >= _WRAPPED_SHARE * len(lines))


def _is_ruled_off(content: PageContent, segments: Segments, run: list[int]) -> bool:
    """Whether rules run between the numbers, as between the rows of a table."""
    left, top, right, bottom = bounds(segments.box[run])
    x0, y0, x1, y1 = content.rules.T
    return bool(np.count_nonzero((x0 < left) & (x1 > right) & (y0 > top) & (y1 < bottom)) > 1)


def _numbers_every_line(content: PageContent, segments: Segments, run: list[int], first: int) -> bool:
    if _is_ruled_off(content, segments, run):
        return False
    after, before = _beside(segments, run)
    pitch = np.diff(segments.box[run, 3])
    is_regular = np.ptp(pitch) < 0.1 * pitch.min()
    # Pleading paper is numbered from head to foot, whatever is written on it, and has rules down its margin.
    if is_regular and first == 1 and len(run) in _PLEADING_LINES and not len(before):
        x, y = segments.box[run, 2].max(), segments.box[[run[0], run[-1]], 3]
        rules = content.rules[(content.rules[:, 1] < y[0]) & (content.rules[:, 3] > y[1])]
        if np.ptp(y) > _PLEADING_HEIGHT * content.height and len(rules) and rules[:, 0].min() > x:
            return True
    return any(len(lines) < 1.3 * len(run) and _is_prose(segments, lines) for lines in (after, before))


def _is_listing(content: PageContent, segments: Segments, run: list[int]) -> bool:
    """Code, with numbers that are set unlike it. Numbers set like it may be what a program printed."""
    glyphs, (lines, _) = content.glyphs, _beside(segments, run)
    has_syntax = sum(bool(_SYNTAX.search(segments.text[line])) for line in lines.tolist())
    if has_syntax < _CODE_SHARE * len(run) or _is_ruled_off(content, segments, run):
        return False
    code, number = segments.main[lines], segments.main[run[0]]
    is_plainly_code = has_syntax >= _PLAIN_CODE_SHARE * len(lines) or glyphs.has(Flag.MONOSPACE)[code].mean() >= 0.7
    if 2 * len(lines) < len(run) or not is_plainly_code:
        return False
    rows = segments.glyphs_of(lines)
    alike = (glyphs.font[rows] == glyphs.font[number]) & (glyphs.color[rows] == glyphs.color[number])
    return bool((alike & (np.abs(glyphs.size[rows] - glyphs.size[number]) < 0.2)).mean() < 0.2)


def _digits_in_line_with(glyphs: Glyphs, segments: Segments, run: list[int]) -> Indexes:
    """The numbers, with any that stand so close to their code that they became part of its line."""
    number, (left, top, right, bottom) = segments.main[run[0]], bounds(segments.box[run])
    em = float(glyphs.size[number])
    near = centres_inside(glyphs.box, (left - em, top - 2 * em, right, bottom + 2 * em))
    alike = (glyphs.font == glyphs.font[number]) & (glyphs.color == glyphs.color[number]) & (glyphs.size == em)
    return np.flatnonzero(near & alike & (glyphs.code >= ord("0")) & (glyphs.code <= ord("9")))


def _numbers_fifth_lines(segments: Segments, run: list[int], values: list[int]) -> bool:
    """Whether each number is as many lines of prose below the last as it is larger."""
    pitch = np.diff(segments.box[run, 3]) / np.diff(values)
    for lines in _beside(segments, run):
        if len(lines) >= _FEWEST_LINES and _is_prose(segments, lines):
            leading = np.median(np.diff(segments.box[lines, 3]))
            if 0.9 * leading < np.median(pitch) < 1.35 * leading:
                return True
    return False


def _scales_margin(content: PageContent, segments: Segments, run: list[int], values: list[int]) -> bool:
    """Patents count lines down the whole left margin at one pitch, whatever is written beside them."""
    box = segments.box
    pitch = np.diff(box[run, 3]) / np.diff(values) / np.median(segments.size[run])
    return bool(
        len(run) >= _FEWEST_LINES
        and 1 < pitch.min() <= pitch.max() < min(2.5, 1.1 * pitch.min())
        and np.count_nonzero(box[:, 0] < box[run, 2].max()) == len(run)
        and not _is_ruled_off(content, segments, run)
    )


def _caught_in_lines(glyphs: Glyphs, segments: Segments, run: list[int]) -> Indexes:
    """Numbers in the same narrow gutter that stand so close to a line that they became part of it."""
    left, right, slack = np.median(segments.box[run, 0]), np.median(segments.box[run, 2]), segments.size[run].max() / 4
    inside = np.flatnonzero((glyphs.box[:, 0] > left - slack) & (glyphs.box[:, 2] < right + slack))
    inside = inside[np.argsort(glyphs.box[inside, 3].round(), kind="stable")]
    words = np.split(inside, np.flatnonzero(np.diff(glyphs.box[inside, 3]) > 2 * slack) + 1)
    words = [word[np.argsort(glyphs.box[word, 0])] for word in words]
    top, bottom = np.quantile(glyphs.box[:, 3], [0.01, 0.99])
    numbers = (w for w in words if re.fullmatch("[1-9][05]", glyphs[w].text) and top < glyphs.box[w[0], 3] <= bottom)
    return np.concatenate([inside[:0], *numbers])


def _ruby(glyphs: Glyphs, segments: Segments) -> list[Indexes]:
    small = np.flatnonzero(segments.size < _RUBY_SIZE * segments.size.max()).tolist()
    texts = segments.text
    readings = [
        n for n in small if not texts[n].isascii() and (_KANA.fullmatch(texts[n]) or _PINYIN.fullmatch(texts[n]))
    ]
    if len(readings) < _FEWEST_RUBY:
        return []
    # Syllables with no tone mark are ruby too, if they are set like the others.
    sizes = set(segments.size[readings].tolist())
    readings += [n for n in small if texts[n].isascii() and texts[n].islower() and segments.size[n] in sizes]
    over = _stands_over(segments, readings, np.flatnonzero(segments.share(is_ideographic(glyphs.code)) > 0.5))
    return [segments.glyphs_of(np.array(readings)[over])] if over.sum() >= _FEWEST_RUBY else []


def _stands_over(segments: Segments, readings: list[int], bases: Indexes) -> Mask:
    box = segments.box.copy()
    box[segments.turn == 1] = turn_boxes(box[segments.turn == 1], 1)
    (x0, _, x1, y1), (left, top, right, _), em = box[readings].T[:, :, None], box[bases].T, segments.size[bases]
    fits = (segments.size[readings, None] < _RUBY_SIZE * em) & (segments.turn[readings, None] == segments.turn[bases])
    return np.asarray((fits & (np.abs(top - y1) < _RUBY_GAP * em) & (x0 < right) & (x1 > left)).any(axis=1))
