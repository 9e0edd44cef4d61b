"""Taking an image's text off it, line by line."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from msgspec.structs import replace

from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, Mask, grown, overlap_areas
from docparse.recover.ocr.detection import Core
from docparse.recover.ocr.image import Grey, ink_of, inverse, resample, similarity, spans
from docparse.recover.ocr.joining import joined_cores
from docparse.recover.ocr.lines import INK, LineImage, erase, find_line

_MOST_MARKS = 300
_LOWEST_CHARACTER, _SOLID = 0.55, 0.68
_THICKEST_DASH, _DASH = 0.25, 4.0
_STEM = 2.0
"""A 1 in small print is as solid as a bullet, but this many times as high as wide."""
_CORE_OF_BAND, _CORE_OF_ROW = 0.8, 0.6
_VALLEYS = (0.0, 0.06, 0.2)
"""Of the fullest row of pixels: how much ink there may be between two rows of text."""
_MOST_GROWTH, _GROWTH_GAP, _LEAST_GROWN, _MIDDLE = 3.5, 0.55, 0.4, (0.33, 0.7)
"""In line heights."""
_STACKED_SIDES, _STACKED_GAP = (0.35, 1.4), 0.25
"""The height of stacked characters, in ems of the body text, and the gaps between them in their own heights."""
_THICK_CORE, _STACK_REACH, _STACK_SLACK = 0.75, (0.3, 0.9), 0.2
"""In ems."""
_CRACK, _STROKE, _SLIVER = 0.08, 0.15, (0.2, 0.8)
"""In ems."""
_STRAY_INK = 0.06
_SIDEWAYS_WORD, _SIDEWAYS_SHAPE, _FEWEST_SIDEWAYS = 2.0, 1.4, 3
_FRINGE = 3.0
"""In pixels."""
_SHORTEST_UNDERLINED, _FOOT = 2.0, 0.3
_SPECK, _BULLET_REACH, _OVER_A_LINE = 0.35, 3.0, 1.5
"""In line heights."""


def take_lines(grey: Grey, cores: Sequence[Core], rules: Floats, em: float, paper: int) -> list[LineImage]:
    """Long lines choose their ink first."""
    taken, vertical = [], rules[rules[:, 3] - rules[:, 1] > rules[:, 2] - rules[:, 0]]
    # A sliver of a core says nothing of its character's size or direction. That is found later, as a mark.
    cores = [core for core in cores if core.thickness > _SLIVER[0] * em or core.length > _SLIVER[1] * em]
    is_sideways = sum(core.is_tall and core.length > _SIDEWAYS_WORD * em for core in cores) >= _FEWEST_SIDEWAYS
    parted = [
        part for core in cores for part in _unstacked(grey, core, em) or [_stood_up(core, em) if is_sideways else core]
    ]
    for core in sorted(joined_cores(grey, parted), key=lambda core: -core.length / core.thickness):
        line = find_line(grey, core, paper)
        if line and not _is_speck(line, em):
            taken.append(_within_rules(line, core, vertical))
            erase(grey, taken[-1])
    return [_grown(grey, line, vertical) for line in taken]


def _stood_up(core: Core, em: float) -> Core:
    """A short core has no angle. Among headings that run up the page, one that is higher than a line runs up too."""
    is_high = not core.angle and core.thickness > max(em, _SIDEWAYS_SHAPE * core.length)
    return Core(core.x, core.y, core.thickness, core.length, math.pi / 2) if is_high else core


def _grown(grey: Grey, line: LineImage, vertical: Floats) -> LineImage:
    """With the ink that no line took at either end. The detector can stop a character or two short."""
    x0, y0, x1, y1 = map(round, line.box)
    reach, gap = round(_MOST_GROWTH * line.height), round(_GROWTH_GAP * line.height)
    if line.angle or line.sag is not None or min(x0, y0 - 1) < 0 or y1 >= len(grey) or x1 > grey.shape[1]:
        return line
    ink, paper = np.float32(line.pixels.flat[line.darkness.argmax()]), np.float32(line.paper)
    sides = grey[y0 - 1 : y1 + 1, max(x0 - reach, 0) : x0][:, ::-1], grey[y0 - 1 : y1 + 1, x1 : x1 + reach]
    if not any(((side[:, :gap] - paper) * (ink - paper) > INK * (ink - paper) ** 2).any() for side in sides):
        return line
    borders = vertical[(vertical[:, 1] < y1) & (vertical[:, 3] > y0)][:, ::2].mean(axis=1)
    darkness = [((side - paper) / (ink - paper)).clip(0, 1) for side in sides]
    room = (x0 - borders[borders < x0 + gap].max(initial=-np.inf), borders[borders > x1 - gap].min(initial=np.inf) - x1)
    left, right = (_growth(own > INK, gap, limit) for own, limit in zip(darkness, room, strict=True))
    grown = LineImage(
        np.hstack([sides[0][1:-1, :left][:, ::-1], line.pixels, sides[1][1:-1, :right]]),
        np.hstack([darkness[0][1:-1, :left][:, ::-1], line.darkness, darkness[1][1:-1, :right]]),
        line.paper,
        line.to_image @ similarity(-left),
    )
    erase(grey, grown)
    return grown


def _growth(ink: Mask, gap: int, room: float) -> int:
    """How many of these columns, counted from a line's end, hold more characters. The outer rows are not the line's."""
    reached = 0
    for start, stop in spans(np.asarray(ink.any(axis=0))).tolist():
        own = ink[:, start:stop]
        if start - reached > gap or stop >= min(ink.shape[1], room) or (own[0].any() and own[-1].any()):
            break
        rows = np.flatnonzero(own.any(axis=1)) / len(ink)
        is_dash = stop - start > _LEAST_GROWN * len(ink) and _MIDDLE[0] < rows[0] <= rows[-1] < _MIDDLE[1]
        if (is_dash or len(rows) > _LEAST_GROWN * len(ink)) and not (own[0].any() or own[-1].any()):
            reached = stop + 1
    return reached


def with_underline(line: LineImage, original: Grey, rules: Floats) -> LineImage:
    """The feet and tails of letters go when a rule through them is erased. The recogniser does better with both."""
    x0, y0, x1, y1 = map(round, line.box)
    if line.angle or line.sag is not None or line.width < _SHORTEST_UNDERLINED * line.height:
        return line
    level = rules[rules[:, 2] - rules[:, 0] > rules[:, 3] - rules[:, 1]]
    under = level[overlap_areas(level, (x0, y1 - _FOOT * line.height, x1, y1)) > 0]
    if not len(under) or (window := original[max(y0, 0) : y1, max(x0, 0) : x1]).shape != line.pixels.shape:
        return line
    pixels, bridge = line.pixels.copy(), np.ones((1, round(_FOOT * line.height) | 1), np.uint8)
    # A typewriter's underline has gaps, and would be read as underscores.
    erased = cv2.morphologyEx(np.where(window < pixels, window, np.uint8(255)), cv2.MORPH_OPEN, bridge)
    for left, top, right, bottom in (grown(under, _FRINGE) - (x0, y0, x0, y0)).clip(0).astype(int).tolist():
        own = np.s_[top:bottom, left:right]
        pixels[own] = np.minimum(pixels[own], erased[own])
    return replace(line, pixels=pixels)


def rows_within(grey: Grey, box: Box, em: float) -> list[Core]:
    """The phrases in a box whose ink is two or more rows of text; none if it is anything else."""
    x0, y0, x1, y1 = (max(round(edge), 0) for edge in box)
    if not (near := grey[y0:y1, x0:x1]).size:
        return []
    ink = ink_of(near)
    rows = ink.sum(axis=1)
    for valley in _VALLEYS:
        bands = _mended(spans(rows > valley * rows.max()), em)
        bands = bands[bands[:, 1] - bands[:, 0] > _STACKED_SIDES[0] * em]
        if len(bands) > 1 and (bands[:, 1] - bands[:, 0]).max() < _STACKED_SIDES[1] * em:
            break
    else:
        return []
    cores = []
    for top, bottom in bands.tolist():
        blobs = x0 + spans(np.asarray(ink[top:bottom].any(axis=0)))
        for phrase in np.split(blobs, np.flatnonzero(blobs[1:, 0] - blobs[:-1, 1] > em) + 1):
            cores.append(_core_across(float(phrase[0, 0]), float(phrase[-1, 1]), y0 + top, y0 + bottom, _CORE_OF_ROW))
    return cores


def take_rows(grey: Grey, box: Box, em: float, paper: int) -> list[LineImage]:
    lines = []
    for core in rows_within(grey, box, em):
        if line := find_line(grey, core, paper):
            erase(grey, line)
            lines.append(line)
    return lines


def rows_of_line(line: LineImage, em: float) -> list[LineImage]:
    """The same ink as rows of horizontal text, if it may be that."""
    x0, y0, x1, y1 = line.box
    margin, width, height = round(em), round(x1 - x0), round(y1 - y0)
    to_image = similarity(round(x0) - margin, round(y0) - margin)
    grey = resample(line.pixels, inverse(line.to_image) @ to_image, width + 2 * margin, height + 2 * margin, line.paper)
    rows = take_rows(grey, (margin, margin, margin + width, margin + height), em, line.paper)
    return [replace(row, to_image=to_image @ row.to_image) for row in rows]


def _unstacked(grey: Grey, core: Core, em: float) -> list[Core]:
    """The detector can take a table's column for one line that runs downwards, and tight rows for one thick line."""
    if not core.is_tall and core.thickness < _THICK_CORE * em:
        return []
    reach = np.array([-_STACK_REACH[0], -_STACK_REACH[1], *_STACK_REACH]) * em
    x0, y0, x1, y1 = np.rint(core.bounds + reach).astype(int).clip(0).tolist()
    near = grey[y0:y1, x0:x1]
    if not near.size:
        return []
    ink = ink_of(near)
    rows = ink.sum(axis=1)
    bands = _mended(spans(rows > _STRAY_INK * rows.max()), em)
    weights, middles = np.add.reduceat(rows, bands[:, 0]), y0 + bands.mean(axis=1)
    own = (middles > core.bounds[1] - _STACK_SLACK * em) & (middles < core.bounds[3] + _STACK_SLACK * em)
    bands = bands[own & (weights > _STRAY_INK * weights.max(initial=0))]
    if len(bands) < (1 if core.is_tall else 2):
        return []
    heights, gaps = bands[:, 1] - bands[:, 0], bands[1:, 0] - bands[:-1, 1]
    if heights.max() > _STACKED_SIDES[1] * em or np.median(heights) < _STACKED_SIDES[0] * em:
        return []
    if (gaps < _STACKED_GAP * np.maximum(np.minimum(heights[1:], heights[:-1]), _LOWEST_CHARACTER * em)).any():
        return []
    extents = (np.flatnonzero(ink[top:bottom].any(axis=0)) + x0 for top, bottom in bands.tolist())
    return [
        _core_across(float(columns[0]), float(columns[-1]) + 1, y0 + top, y0 + bottom)
        for columns, (top, bottom) in zip(extents, bands.tolist(), strict=True)
    ]


def _mended(bands: Indexes, em: float) -> Indexes:
    """A stroke that has come off a character in faint print goes back to it."""
    heights, gaps = bands[:, 1] - bands[:, 0], bands[1:, 0] - bands[:-1, 1]
    parted = (gaps > _CRACK * em) | (np.minimum(heights[1:], heights[:-1]) > _STROKE * em)
    edges = bands.ravel()
    return np.concatenate([edges[:1], edges[1:-1][np.repeat(parted, 2)], edges[-1:]]).reshape(-1, 2)


def _within_rules(line: LineImage, core: Core, vertical: Floats) -> LineImage:
    """Ink beyond a rule that the core stops short of is the next cell's, however near."""
    if line.turn or not len(vertical):
        return line
    left, _, right, _ = line.box
    borders = (vertical[:, 0] + vertical[:, 2])[(vertical[:, 1] < core.y) & (vertical[:, 3] > core.y)] / 2
    reach = max(core.length / 2 - core.thickness, 0)
    start = float(borders[(borders < core.x - reach) & (borders < right - 1)].max(initial=left))
    stop = float(borders[(borders > core.x + reach) & (borders > start + 1)].min(initial=right))
    return line.part(int(start - left), math.ceil(stop - left))


def _is_speck(line: LineImage, em: float) -> bool:
    """A bullet or a dash means little until it is seen in the band of its neighbour, as a mark."""
    if len(line.blobs) != 1:
        return False
    inked = line.darkness > INK
    rows = int(inked.any(axis=1).sum())
    low = rows < min(_LOWEST_CHARACTER * em, _STEM * (line.width - 2))
    is_dash = rows < _THICKEST_DASH * em and line.width > _DASH * rows
    return is_dash or (low and bool(inked.sum() > _SOLID * rows * (line.width - 2)))


def _core_across(left: float, right: float, top: float, bottom: float, share: float = _CORE_OF_BAND) -> Core:
    return Core((left + right) / 2, (top + bottom) / 2, right - left, share * (bottom - top), 0.0)


def _is_trace_of_rule(mark: Box, rules: Floats, usual: float) -> bool:
    """A digit may touch its cell's border, but its middle is not on it."""
    x0, y0, x1, y1 = mark
    touched = rules[overlap_areas(rules, (x0 - 2, y0 - 2, x1 + 2, y1 + 2)) > 0]
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    on_it = overlap_areas(touched, (x - 1, y - 1, x + 1, y + 1)).any()
    return bool(len(touched)) and bool(on_it or y1 - y0 < _LOWEST_CHARACTER * usual)


def _between_rules(mark: Box, rules: Floats, usual: float) -> tuple[float, float]:
    """The top and foot of its highest part. A dash over a rule and a 0 under it would be read as a 6."""
    x0, y0, x1, y1 = mark
    if y1 - y0 < _OVER_A_LINE * usual:
        return y0, y1
    across = rules[(rules[:, 0] < x0) & (rules[:, 2] > x1 - usual) & (rules[:, 1] > y0) & (rules[:, 3] < y1)]
    across = across[across[:, 2] - across[:, 0] > _BULLET_REACH * usual]
    edges = [y0, *np.sort(across[:, 1::2], axis=None).tolist(), y1]
    return max(zip(edges[::2], edges[1::2], strict=True), key=lambda part: part[1] - part[0])


def take_marks(grey: Grey, marks: Floats, text: Floats, rules: Floats, paper: int) -> list[LineImage]:
    """The detector overlooks bullets, lone digits and dashes. Each is taken in the band of the text beside it."""
    if not len(text):
        return []
    lines, usual = [], float(np.median(text[:, 3] - text[:, 1]))
    for x0, y0, x1, y1 in marks[np.argsort(marks[:, 1] - marks[:, 3], kind="stable")][:_MOST_MARKS].tolist():
        y0, y1 = _between_rules((x0, y0, x1, y1), rules, usual)
        beside = text[(text[:, 1] < (y0 + y1) / 2) & (text[:, 3] > (y0 + y1) / 2)]
        top, bottom = y0, y1
        if _is_trace_of_rule((x0, y0, x1, y1), rules, usual):
            continue
        ahead = (beside[:, 0] > x0) & (beside[:, 0] < x1 + _BULLET_REACH * usual)
        if max(x1 - x0, y1 - y0) < _SPECK * usual and x1 - x0 < 1.5 * (y1 - y0) and not ahead.any():
            continue
        if len(beside):
            _, top, _, bottom = beside[np.maximum(beside[:, 0] - x1, x0 - beside[:, 2]).argmin()].tolist()
        elif y1 - y0 < usual / 2:
            continue
        if line := find_line(grey, _core_across(x0, x1, min(top, y0), max(bottom, y1)), paper):
            erase(grey, line)
            lines.append(line)
    return lines
