"""A few characters that are drawn, or pasted as a small picture, among the lines of the text layer.

Word does that with list numbers and with some bold type, and typesetters with a glyph that their fonts lack.
"""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.api.options import ParseOptions
from docparse.inference.engine import Engine
from docparse.inference.models.ocr import LINE_HEIGHT
from docparse.model.document import Box, PageWarning, Problem, WarningCode
from docparse.model.geometry import Floats, Mask, as_boxes, bounds, centres_inside, grown, overlap_areas
from docparse.model.glyphs import ASCENT, DESCENT, Flag, Glyphs
from docparse.model.grouping import held_by_any, holds, joined_bounds, touching
from docparse.model.page import PageContent
from docparse.patterns import regex
from docparse.recover.letters import usual_widths
from docparse.recover.routing import Readings, attempt_ocr
from docparse.text.inserting import insert_beside, nearest_on_row

if TYPE_CHECKING:
    from docparse.recover.ocr.recognition import Reading

_MOST_SHAPES, _MOST_INSETS, _FEWEST_GLYPHS = 400, 40, 10
# Lengths are in ems of the text beside it.
_LOWEST, _TALLEST, _NARROWEST = 0.55, 1.8, 0.4
_LETTER_GAP, _BESIDE, _WITHIN, _LINE_GAP, _ALIGNED = 0.5, 2.5, 0.7, 1.3, 2.2
_CONTEXT, _PADDING = 3.0, 0.2
_SHORTEST_LINE = 2.0
_MARGIN = 0.11
"""Of the page's height. Words that are drawn there are a logo."""
_GLANCE, _LOPSIDED = 24, 0.5
"""The height in pixels of a first look; and the share of a character's ink that its mirror image does not share."""
_LEAST_CONTRAST, _WIDEST_ZERO, _SOLID = 48, 0.8, 0.8
_SURE, _SURE_IN_LINE = 0.9, 0.6
_WORDS = regex(r"[\u4e00-\u9fff].*[\u4e00-\u9fff、]|^[\d.]*[A-Za-z][a-z]{2}[A-Za-z,.:]*$")
_NUMBER = regex(r"\(?(\d{1,2}|[A-Ha-h])[.)、]|\d{1,2}(\.\d{1,2})+\.?")
_CHARACTER = regex(r"(?![Oo0口日回_])\w")
"""Rings and boxes are icons and fields far more often, so they give only a warning."""
_LETTER, _KEY = regex(r"[^\W_]"), regex("[A-Z]{2,}")
_MATH = regex(r"[=<>+^≤≥∑∫√]")


class _Inset(Struct, frozen=True):
    box: Box
    size: float
    baseline: float
    before: bool
    after: bool
    """Whether text adjoins it on that side."""


def read_insets(content: PageContent, options: ParseOptions, engine: Engine, readings: Readings) -> PageContent:
    """Letters inside a line that cannot be read for sure, or at all, give a warning."""
    if not (insets := _find_insets(content)):
        return content
    found = attempt_ocr(options, lambda: _read(insets, content, engine, readings))
    if isinstance(found, Problem):
        return _unread(insets, content)
    boxes, pieces, warnings = [], [], list(content.warnings)
    for inset, reading in zip(insets, found, strict=True):
        if _is_text(reading, inset):
            boxes.append(inset.box)
            pieces.append(_glyphs(reading, inset))
        elif inset.before and inset.after and _LETTER.search(reading.text) and not _MATH.search(reading.text):
            warnings.append(PageWarning(WarningCode.UNEXPLAINED_INK, inset.box))
    read = grown(as_boxes(boxes), 1)
    kept = tuple(warning for warning in warnings if not _is_explained(warning, read))
    return replace(content.without_graphics_in(read), glyphs=insert_beside(content.glyphs, pieces), warnings=kept)


def _unread(insets: list[_Inset], content: PageContent) -> PageContent:
    warnings = (PageWarning(WarningCode.UNEXPLAINED_INK, inset.box) for inset in insets if inset.before and inset.after)
    return replace(content, warnings=(*content.warnings, *warnings))


def _is_explained(warning: PageWarning, read: Floats) -> bool:
    left, top, right, bottom = warning.box
    is_covered = overlap_areas(read, warning.box).sum() > 0.8 * (right - left) * (bottom - top)
    return warning.code is WarningCode.UNEXPLAINED_INK and bool(is_covered)


def _find_insets(content: PageContent) -> list[_Inset]:
    if not 0 < len(content.drawings) + len(content.pictures) <= _MOST_SHAPES or len(content.glyphs) < _FEWEST_GLYPHS:
        return []
    glyphs, art = content.glyphs, np.vstack([content.drawings, content.pictures])
    em, sides = float(np.median(glyphs.size)), art[:, 2:] - art[:, :2]
    is_low = sides[:, 1] < 2 * _TALLEST * em
    if not (is_low & (sides[:, 1] > _LOWEST * em)).any() or glyphs.has(Flag.OCR).mean() > 0.5:
        return []
    seen, small = glyphs[~glyphs.has(Flag.UNSEEN)], art[is_low]
    boxes = _joined(small, _LETTER_GAP * em)
    if (spanning := holds(boxes, seen.ink).any(axis=1)).any():
        parts = _joined(small[held_by_any(boxes[spanning], small)], 0)
        is_pasted = holds(parts, content.pictures).any(axis=1)
        free = [span for box in parts[is_pasted][:_MOST_INSETS].tolist() for span in _between_text(box, seen, em)]
        boxes = np.vstack([boxes[~spanning], parts[~is_pasted], as_boxes(free)])
    # What lies in a figure is left to it, unless that is the page's background.
    figures = art[~is_low & (sides < (0.5 * content.width, 0.5 * content.height)).any(axis=1)]
    boxes = boxes[(boxes[:, 3] - boxes[:, 1] > _LOWEST * em) & ~held_by_any(grown(figures, em / 2), boxes)]
    if len(boxes) > _MOST_INSETS or not len(seen):
        return []
    placed = (_placed(tuple(box), seen, em, content.height) for box in boxes.tolist())
    return [inset for inset in placed if inset and _may_be_text(inset, content, boxes)]


def _may_be_text(inset: _Inset, content: PageContent, candidates: Floats) -> bool:
    """Most are bullets, fields and icons, for which no model should be loaded."""
    left, top, right, bottom = inset.box
    in_line = inset.before and inset.after
    if min(left, top, content.width - right, content.height - bottom) < 0:
        return False
    if (np.abs(content.rules[:, :2] - (right, top)).max(axis=1) < 1).any():  # A root sign, with its bar.
        return False
    if not in_line and centres_inside(content.drawings, inset.box).sum() == 1:
        return False
    grey = content.canvas.render(inset.box, 72 * _GLANCE / (bottom - top)).mean(axis=2)
    if np.ptp(grey) < _LEAST_CONTRAST:  # The recogniser reads through a cover that is not quite opaque.
        return False
    ink = grey < (grey.min() + grey.max()) / 2
    columns, rows = (np.flatnonzero(ink.any(axis=axis)) for axis in (0, 1))
    if not len(columns):
        return False
    ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    if _is_solid(ink):
        return False
    if all((ink != mirrored).sum() < _LOPSIDED * ink.sum() for mirrored in (ink[::-1], ink[:, ::-1])):
        alike = np.abs(candidates[:, 2:] - candidates[:, :2] - (right - left, bottom - top)).max(axis=1) < 0.5
        return in_line and len(rows) > _GLANCE / 3 and not (alike.sum() > 1 and _is_ring(ink))
    is_pieces = bool((np.diff(columns) > 1).any()) or right - left > _SHORTEST_LINE * inset.size
    return len(rows) > _GLANCE / 3 and (in_line or is_pieces)


def _is_solid(ink: Mask) -> bool:
    """As a dot, a bar or an arrowhead is: it fills its middle, and no row of it has a gap."""
    return bool(_middle(ink).mean() > _SOLID and np.diff(ink, prepend=False, append=False).sum(axis=1).max() <= 2)


def _is_ring(ink: Mask) -> bool:
    return not _middle(ink).any() and ink.shape[1] > _WIDEST_ZERO * len(ink)


def _middle(ink: Mask) -> Mask:
    height, width = ink.shape
    return ink[height // 4 : height - height // 4, width // 4 : width - width // 4]


def _joined(shapes: Floats, reach: float) -> Floats:
    return joined_bounds(shapes, touching(grown(shapes, reach, 0), 0))


def _between_text(box: Box, glyphs: Glyphs, em: float) -> list[Box]:
    """Word pastes a whole phrase with its Latin characters left blank, and sets those over it."""
    left, top, right, bottom = box
    over = glyphs.box[centres_inside(glyphs.ink, box)]
    over = over[np.argsort(over[:, 0])]
    spans = zip([left, *over[:, 2].tolist()], [*over[:, 0].tolist(), right], strict=True)
    return [(start, top, stop, bottom) for start, stop in spans if stop - start > _WITHIN * em or not len(over)]


def _placed(box: Box, glyphs: Glyphs, em: float, height: float) -> _Inset | None:
    """It must be on a line of text, or be a line between two others."""
    left, top, right, bottom = box
    in_margin = min(bottom, height - top) < _MARGIN * height
    if centres_inside(glyphs.ink, box).any():
        return None
    x0, y0, x1, y1 = glyphs.box.T
    near = nearest_on_row(glyphs, box)
    if near is not None and max(x0[near] - right, left - x1[near]) < _BESIDE * glyphs.size[near]:
        level = np.abs(y1 - y1[near]) < glyphs.size[near] / 2
        # The nearest may be its subscript.
        around = np.flatnonzero(level & (np.maximum(x0 - right, left - x1) < _BESIDE * glyphs.size[near]))
        near = int(around[glyphs.size[around].argmax()])
        size, baseline = float(glyphs.size[near]), float(glyphs.baseline[near])
        before, after = (bool((level & (np.abs(gap) < _WITHIN * size)).any()) for gap in (left - x1, x0 - right))
    else:
        size, baseline, before, after = max(em, bottom - top), bottom - 0.1 * (bottom - top), False, False
        reaches = np.abs(x0 - left) < _ALIGNED * em
        is_between = all(
            (reaches & (gap > -em / 2) & (gap < 2 * _LINE_GAP * em)).any() for gap in (top - y1, y0 - bottom)
        )
        if in_margin or not is_between or right - left < _SHORTEST_LINE * size or size > _TALLEST * em:
            return None
    fits = _LOWEST * size < bottom - top < _TALLEST * size and right - left > _NARROWEST * size
    is_logo = in_margin and not (before and after) and right - left > _SHORTEST_LINE * size
    return _Inset(box, size, baseline, before, after) if fits and not is_logo else None


def _read(insets: list[_Inset], content: PageContent, engine: Engine, readings: Readings) -> list["Reading"]:
    from docparse.recover.ocr.recognition import Recognizer

    frames = [_frame(inset, content) for inset in insets]
    scales = [LINE_HEIGHT / (bottom - top) for _, top, _, bottom in frames]
    strips = [content.canvas.render(box, 72 * scale).mean(axis=2) for box, scale in zip(frames, scales, strict=True)]
    found = Recognizer(engine, readings.recent_lines()).read([strip.astype(np.uint8) for strip in strips])
    return [
        reading.within((inset.box[0] - frame[0]) * scale - 2, (inset.box[2] - frame[0]) * scale + 2)
        for inset, reading, frame, scale in zip(insets, found, frames, scales, strict=True)
    ]


def _frame(inset: _Inset, content: PageContent) -> Box:
    """With some of the text beside it, since the recogniser misreads what stands alone."""
    left, top, right, bottom = inset.box
    line = (left, inset.baseline - inset.size, right, inset.baseline + 0.35 * inset.size)
    _, top, _, bottom = bounds(as_boxes([line, inset.box]))
    before, after = ((_CONTEXT if side else _PADDING) * inset.size for side in (inset.before, inset.after))
    return max(left - before, 0), top, min(right + after, content.width), bottom


def _is_text(reading: "Reading", inset: _Inset) -> bool:
    """An icon is often read as one character, and a formula has a reader of its own."""
    text, sure = reading.text, float(reading.confidence.min(initial=1))
    if len(text) == 1 and inset.before and inset.after:
        return sure >= _SURE_IN_LINE and bool(_CHARACTER.match(text))
    is_key = (inset.before or inset.after) and _KEY.fullmatch(text)
    return sure >= _SURE and not _MATH.search(text) and bool(is_key or _WORDS.search(text) or _NUMBER.fullmatch(text))


def _glyphs(reading: "Reading", inset: _Inset) -> Glyphs:
    left, _, right, _ = inset.box
    edges = np.append(0, usual_widths(reading.text).cumsum())
    # A picture has blank margins, which may be the spaces around a word.
    spare = min(max(right - left - edges[-1] * inset.size, 0) / 2, _PADDING * inset.size)
    left, right = left + spare, right - spare
    top, bottom = inset.baseline - ASCENT * inset.size, inset.baseline + DESCENT * inset.size
    boxes = as_boxes([(x0, top, x1, bottom) for x0, x1 in pairwise(left + edges * (right - left) / edges[-1])])
    # A confidence below 1 marks what was read from pixels.
    confidence, flags = reading.confidence.clip(max=0.999), reading.spaced * Flag.SPACE_BEFORE
    return Glyphs.of(reading.text, boxes, confidence=confidence, flags=flags)
