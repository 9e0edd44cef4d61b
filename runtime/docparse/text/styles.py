"""Each glyph's style and link as one number, so that a page's spans are found by comparing neighbours."""

import re
from collections.abc import Sequence

import numpy as np

from docparse.model.document import Box, Span
from docparse.model.geometry import Floats, Indexes, centres_inside
from docparse.model.glyphs import DESCENT, Flag, Glyphs
from docparse.model.grouping import run_lengths
from docparse.model.scripts import is_lower_case
from docparse.patterns import regex
from docparse.text.lines import Lines
from docparse.text.runs import starts_of

_SUPERSCRIPT, _SUBSCRIPT, _LINK_SHIFT = 1, 2, 16
_SCRIPT_SIZE, _RAISED, _LOWERED = 0.88, 0.2, 0.09
_FLOATING, _TOUCHING, _LONGEST_MARK = 0.25, 0.15, 3
_SHALLOW_SIZE, _SHALLOW, _LONGEST_SUBSCRIPT = 0.72, 0.02, 12
_SAFE_LINK = regex(r"(https?://|mailto:)[^\x00-\x1f\x7f]+", re.IGNORECASE)


def safe_links(links: Sequence[tuple[Box, str]]) -> list[tuple[Box, str]]:
    return [(box, uri.strip()) for box, uri in links if _SAFE_LINK.fullmatch(uri.strip())]


def find_styles(glyphs: Glyphs, lines: Lines, links: Sequence[tuple[Box, str]]) -> Indexes:
    """`glyphs` are in the order of `lines`."""
    faces = Flag.BOLD | Flag.ITALIC | Flag.STRUCK
    monospaced = glyphs.has(Flag.MONOSPACE)
    if 2 * monospaced.sum() < len(glyphs):  # A typewritten page is not code.
        faces |= Flag.MONOSPACE
    # Weight judged from pixels is good enough to find headings, but not to mark words.
    style = (glyphs.flags & np.where(glyphs.has(Flag.OCR), Flag.STRUCK, faces)).astype(np.intp)

    baseline = lines.boxes[:, 3] - np.float32(DESCENT) * glyphs.size
    em = np.repeat(glyphs.size[lines.main], lines.counts)
    rise = (np.repeat(baseline[lines.main], lines.counts) - baseline) / em
    small = (glyphs.size < _SCRIPT_SIZE * em) & ~glyphs.has(Flag.VERTICAL)
    style |= (small & (rise > _RAISED)) * _SUPERSCRIPT | (small & (rise < -_LOWERED)) * _SUBSCRIPT
    shallow = _shallow_subscripts(glyphs, lines, baseline)
    style[shallow[rise[shallow] < 0]] |= _SUBSCRIPT
    marks = _raised_marks(glyphs, lines, baseline + rise * em, em)
    style[marks] = style[marks] & ~_SUBSCRIPT | _SUPERSCRIPT

    if links:
        middle = (glyphs.box[:, 1] + glyphs.box[:, 3]) / 2
        by_height = np.argsort(middle)
        bands = np.searchsorted(middle[by_height], [(box[1], box[3]) for box, _ in links]).tolist()
        link = np.zeros(len(glyphs), np.intp)
        for number, ((box, _), (first, last)) in enumerate(zip(links, bands, strict=True), 1):
            rows = by_height[first:last]
            link[rows[centres_inside(glyphs.box[rows], box)]] = number
        style |= link << _LINK_SHIFT
    return style


def _shallow_subscripts(glyphs: Glyphs, lines: Lines, baseline: Floats) -> Indexes:
    """Word sets a subscript at two thirds of the size, and hardly lowers it. Small capitals are not lowered at all."""
    starts = starts_of((np.abs(np.diff(glyphs.size)) > 0.05) | (np.abs(np.diff(baseline)) > 0.2))
    counts = run_lengths(starts, len(glyphs))
    first, base = starts[1:], starts[1:] - 1
    em = glyphs.size[base]
    drop, gap = (baseline[first] - baseline[base]) / em, (lines.boxes[first, 0] - lines.boxes[base, 2]) / em
    found = (glyphs.size[first] < _SHALLOW_SIZE * em) & (drop > _SHALLOW) & (drop < _RAISED) & (np.abs(gap) < _TOUCHING)
    found &= (
        (counts[1:] <= _LONGEST_SUBSCRIPT)
        & (glyphs.code[base] < ord("\u2000"))
        & ~glyphs.has(Flag.OCR | Flag.SLANTED)[first]
    )
    return np.flatnonzero(np.repeat(np.append(False, found), counts))


def _raised_marks(glyphs: Glyphs, lines: Lines, baseline: Floats, em: Floats) -> Indexes:
    """Figures and letters at full size whose ink floats beside a word, as a font's own superior glyphs do."""
    rows = np.flatnonzero((baseline - glyphs.ink[:, 3] > _FLOATING * em) & (glyphs.turn == 0))
    code = glyphs.code[rows]
    rows = rows[(is_lower_case(code) | ((code >= ord("0")) & (code <= ord("9")))) & ~glyphs.has(Flag.OCR)[rows]]
    if not len(rows):
        return rows
    starts = starts_of(np.diff(rows) != 1)
    counts = run_lengths(starts, len(rows))
    # Before each glyph, and after the last.
    touches = np.concatenate([[False], lines.boxes[1:, 0] - lines.boxes[:-1, 2] < _TOUCHING * em[1:], [False]])
    touches[lines.starts] = False
    attached = touches[rows[starts]] | touches[rows[starts] + counts] | np.isin(rows[starts], lines.starts)
    marks: Indexes = rows[np.repeat(attached & (counts <= _LONGEST_MARK), counts)]
    return marks


def styled_span(text: str, style: int, links: Sequence[tuple[Box, str]]) -> Span:
    if not style:
        return Span(text)
    link = style >> _LINK_SHIFT
    return Span(
        text,
        bold=bool(style & Flag.BOLD),
        italic=bool(style & Flag.ITALIC),
        code=bool(style & Flag.MONOSPACE),
        superscript=bool(style & _SUPERSCRIPT),
        subscript=bool(style & _SUBSCRIPT),
        link=links[link - 1][1] if link else None,
        struck=bool(style & Flag.STRUCK),
    )
