"""Horizontal and vertical lines, found in the pixels and taken out of them."""

import math
from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from docparse.model.document import Box
from docparse.model.geometry import Floats, Mask, as_boxes, bounds, centres_inside, grown, overlap_areas
from docparse.model.grouping import holds
from docparse.recover.ocr.detection import Core, core_boxes
from docparse.recover.ocr.image import Grey, as_grey, blob_boxes, run_boxes, spans

_LEAST_CONTRAST, _FAINT_CONTRAST = 16, 7
_FAINTEST_PART = 3
_MOST_FOLLOWED = 200
_MOST_NEAR = 2
_COARSE_EM, _WANDER, _GRAIN_REACH = 16, 2, 12
"""In pixels."""
# Lengths are in ems of the page's body text.
_THICKEST, _SHORTEST_PIECE, _SHORTEST_RULES = 0.3, 1.2, (2.0, 1.5)
_SHORTEST_SEQUEL, _SEQUEL_REACH = 0.85, 4.0
_SHORTEST_FAINT, _LONGEST_STEMS = 5.0, 4.0
_PALE, _MOST_PALE = 0.6, 0.025
_MOST_GRAZED = 0.8
_THICKEST_DASH, _DASH_PITCH, _LONGEST_BREAK = 0.24, 0.75, 2.5
_FEWEST_DASHES, _DASH_SLACK = 12, 2.0
_SHORTEST_FOLLOWED, _WORN_GAP = 2.5, 0.5
_PAST_CORE, _MOST_DASHES = 0.6, 0.7
_LONGEST_DASH, _LONGEST_WORD = 2.7, 20
_LINE_MARGIN, _HEADLINE_MARGIN = 1.2, 1.8
"""How far letters pass their core, in its thicknesses."""


def take_rules(grey: Grey, blobs: Floats, cores: Sequence[Core], em: float) -> Floats:
    """The rules' boxes. They are painted out of `grey`, so that they join no letters and frame no pictures."""
    boxes, across = core_boxes(cores), max(5, int(_THICKEST * em) | 1)
    found: list[tuple[Floats, Grey]] = []
    for along in (0, 1):
        coarse, steps = _long_strokes(grey, em, across, along), (1, _step(em)) if along else (_step(em), 1)
        rules = as_boxes(np.minimum(blob_boxes(coarse) * np.tile(steps, 2), np.tile(grey.shape[::-1], 2)))
        rules = rules[rules[:, 2 + along] - rules[:, along] >= _SHORTEST_RULES[along] * em]
        framed = _ends_on(rules, found[0][0], across) if along else np.zeros((2, len(rules)), bool)
        stems = _are_stems(rules, boxes, em) & ~framed.any(axis=0) if along else framed[0]
        kept = [
            is_framed or not (is_stem or _is_lettering(grey, rule, boxes, em, along))
            for rule, is_framed, is_stem in zip(rules, framed[0] & framed[1], stems, strict=True)
        ]
        rules = rules[np.array(kept, bool)]
        mask = np.zeros_like(grey)
        for x0, y0, x1, y1 in rules.astype(int).tolist():
            own = coarse[y0 // steps[1] : math.ceil(y1 / steps[1]), x0 // steps[0] : math.ceil(x1 / steps[0])]
            mask[y0:y1, x0:x1] = own.repeat(_step(em), axis=1 - along)[: y1 - y0, : x1 - x0]
        if along:
            lines = _lines_of(boxes)
            for rule in rules[:_MOST_FOLLOWED]:
                _follow(grey, mask, rule, lines, em)
            rules = np.vstack([rules, *(_sequels(grey, mask, rule, em) for rule in rules[:_MOST_FOLLOWED])])
            dashed = _dashed(blobs, boxes, em)
            for x0, y0, x1, y1 in dashed.astype(int).tolist():
                mask[y0:y1, x0:x1] = 1
            rules = np.vstack([rules, dashed])
        found.append((rules, mask))
    for along, (rules, mask) in enumerate(found):
        for rule in rules.astype(int).tolist():
            _paint_out(grey, mask, rule, across, along)
    return _thinned(np.vstack([rules for rules, _ in found]), _THICKEST * em / 2)


def _lines_of(cores: Floats) -> Floats:
    thickness = (cores[:, 2:] - cores[:, :2]).min(axis=1)
    return grown(cores, thickness / 2, thickness * _PAST_CORE)


def _ends_on(vertical: Floats, horizontal: Floats, slack: int) -> Mask:
    """(2, n): which have a horizontal rule at their top, and which at their foot."""
    x0, y0, x1, y1 = horizontal.T[:, :, None]
    spanned = (x0 - slack < vertical[:, 0]) & (vertical[:, 2] < x1 + slack)
    return np.array([(spanned & (y0 - slack < end) & (end < y1 + slack)).any(axis=0) for end in vertical.T[1::2]])


def _are_stems(vertical: Floats, cores: Floats, em: float) -> Mask:
    """In tight print, the stems of letters in two or three lines can line up."""
    stems: Mask = vertical[:, 3] - vertical[:, 1] < _LONGEST_STEMS * em
    prose = grown(cores[cores[:, 2] - cores[:, 0] > _LONGEST_STEMS * em], _THICKEST * em, 0)
    stems[stems] = [np.count_nonzero(overlap_areas(prose, tuple(rule))) > 1 for rule in vertical[stems]]
    return stems


def _paint_out(grey: Grey, mask: Grey, rule: list[int], across: int, along: int) -> None:
    """With what lies on either side, so that the strokes of letters that cross the rule stay whole."""
    x0, y0, x1, y1 = rule
    near = np.s_[max(y0 - across, 0) : y1 + across, max(x0 - across, 0) : x1 + across]
    fringe = cv2.dilate(mask[near], np.ones((3, 3), np.uint8))
    sides = cv2.morphologyEx(
        grey[near], cv2.MORPH_CLOSE, np.ones((1, across + 2) if along else (across + 2, 1), np.uint8)
    )
    own = np.zeros(fringe.shape, bool)
    top, left = y0 - near[0].start, x0 - near[1].start
    own[max(top - 2, 0) : top + y1 - y0 + 2, max(left - 2, 0) : left + x1 - x0 + 2] = True
    np.copyto(grey[near], sides, where=own & (fringe > 0))


def _dashed(blobs: Floats, cores: Floats, em: float) -> Floats:
    """Vertical rules of dots or dashes. Each piece would be read as a character of the cell beside it."""
    specks = blobs[blobs[:, 2] - blobs[:, 0] <= _THICKEST_DASH * em]
    thin = specks[np.argsort(specks[:, 0] + specks[:, 2], kind="stable")]
    middles = (thin[:, 0] + thin[:, 2]) / 2
    rules: list[Box] = []
    while len(thin) >= _FEWEST_DASHES:
        counts = middles.searchsorted(middles + _DASH_SLACK, "right") - np.arange(len(middles))
        first = int(counts.argmax())
        if counts[first] < _FEWEST_DASHES or len(rules) > _MOST_FOLLOWED:
            break
        own = np.s_[first : first + counts[first]]
        column, thin, middles = thin[own], np.delete(thin, own, axis=0), np.delete(middles, own)
        column = column[np.argsort(column[:, 1], kind="stable")]
        # Dashes that touch a character are not among the thin blobs.
        for run in np.split(column, np.flatnonzero(column[1:, 1] - column[:-1, 3] > _LONGEST_BREAK * em) + 1):
            # The ones in a table's column are as thin, but a line apart.
            if len(run) >= _FEWEST_DASHES and np.quantile(np.diff(run[:, 1]), 0.7) < _DASH_PITCH * em:
                rules += [] if _are_parts_of_letters(run, cores) or _are_grain(run, specks, cores) else [bounds(run)]
    found = as_boxes(rules)
    return found[found[:, 3] - found[:, 1] > _SHORTEST_FAINT * em]


def _are_parts_of_letters(dashes: Floats, cores: Floats) -> bool:
    """Stems, dots and the holes of letters line up too. But they keep to the lines, and their gaps are uneven."""
    lines = _lines_of(cores)
    in_lines = holds(lines[overlap_areas(lines, bounds(dashes)) > 0], dashes).any(axis=0)
    gaps = dashes[1:, 1] - dashes[:-1, 3]
    is_steady = (gaps > 0) & (np.abs(gaps - np.median(gaps)) <= _DASH_SLACK)
    return bool(in_lines.mean() > _MOST_DASHES > is_steady.mean())


def _are_grain(dashes: Floats, specks: Floats, cores: Floats) -> bool:
    """The dots of a tint line up anywhere, and have as many beside them. Where they cross text, it must not be cut."""
    x0, y0, x1, y1 = box = bounds(dashes)
    if not overlap_areas(_lines_of(cores), box).any():
        return False
    near = np.count_nonzero(centres_inside(specks, (x0 - _GRAIN_REACH, y0, x1 + _GRAIN_REACH, y1)))
    return bool(near > _MOST_NEAR * len(dashes))


def _follow(grey: Grey, mask: Grey, rule: Floats, lines: Floats, em: float) -> None:
    """Lengthens a vertical rule, and its `mask`, over the worn pieces that go on from it outside the `lines`."""
    x0, y0, x1, y1 = rule.astype(int).tolist()
    if x1 - x0 > _THICKEST * em or y1 - y0 < _SHORTEST_FOLLOWED * em or x0 < _WANDER + 1:
        return
    band = grey[:, x0 - _WANDER - 1 : x1 + _WANDER + 1]
    dark = (int(band[y0:y1].max()) + int(band[y0:y1].min())) // 2
    inked = (band[:, 1:-1].min(axis=1) < dark) & (np.minimum(band[:, 0], band[:, -1]) >= dark)
    for _, top, _, bottom in lines[(lines[:, 0] < x1) & (lines[:, 2] > x0)].clip(0).astype(int).tolist():
        inked[top:bottom] = False
    inked[y0:y1] = True
    pieces = spans(inked)
    run = np.cumsum(np.append(0, pieces[1:, 0] - pieces[:-1, 1] > _WORN_GAP * em))
    own = pieces[run == run[pieces[:, 1].searchsorted(y0, "right")]]
    for end, start, stop in ((1, own[0, 0], y0), (3, y1, own[-1, 1])):
        if stop - start > _SHORTEST_SEQUEL * em:
            mask[start:stop, x0 - _WANDER : x1 + _WANDER] = 1
            rule[end] = start if end == 1 else stop


def _sequels(grey: Grey, mask: Grey, rule: Floats, em: float) -> Floats:
    """Bare strokes just above and below a vertical rule, added to `mask`. In a low row, one would be read as a 1."""
    x0, y0, x1, y1 = rule.astype(int).tolist()
    side, reach = math.ceil(_THICKEST * em), round(_SEQUEL_REACH * em)
    if x0 < side or x1 + side > grey.shape[1] or side < 3:
        return as_boxes([])
    top = max(y0 - reach, 0)
    near = np.s_[top : y1 + reach, x0 - side : x1 + side]
    dark = (
        cv2.morphologyEx(grey[near], cv2.MORPH_BLACKHAT, np.ones((max(5, side | 1),) * 2, np.uint8))
        > 2 * _LEAST_CONTRAST
    )
    bare = dark[:, side:-side].any(axis=1) & ~dark[:, : side - 2].any(axis=1) & ~dark[:, 2 - side :].any(axis=1)
    strokes = top + spans(np.asarray(bare))
    lengths, beyond = (strokes[:, 1] - strokes[:, 0]) / em, (strokes[:, 1] <= y0) | (strokes[:, 0] >= y1)
    strokes = strokes[beyond & (lengths > _SHORTEST_SEQUEL) & (lengths < _SHORTEST_RULES[1])]
    for start, stop in strokes.tolist():
        mask[start:stop, x0:x1] = 1
    return as_boxes([(x0, start, x1, stop) for start, stop in strokes.tolist()])


def find_faint_rules(small: Grey, text: Floats, em: float) -> Floats:
    """Dotted, pale and white rules. They show once the text is gone and the image is shrunk and smoothed."""
    found = [as_boxes([])]
    for along, operation in product((0, 1), (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT)):
        length, width = int(_SHORTEST_FAINT * em) | 1, max(5, int(_THICKEST * em) | 1)
        smooth = cv2.blur(small, (1, width + 2) if along else (width + 2, 1))
        ridges = cv2.morphologyEx(smooth, operation, np.ones((1, width) if along else (width, 1), np.uint8))
        rules = run_boxes((ridges > _FAINTEST_PART).view(np.uint8), (length, 1) if along else (1, length))
        rules = rules[rules[:, 2 + along] - rules[:, along] >= length]  # The image's edge lets shorter ones through.
        strong = [ridges[y0:y1, x0:x1].max(axis=along).mean() > _FAINT_CONTRAST for x0, y0, x1, y1 in rules.astype(int)]
        rules = rules[strong]
        found.append(rules[[_is_between_lines(rule, text, em, along) for rule in rules]])
    return _thinned(np.vstack(found), _THICKEST * em / 2)


def _is_between_lines(rule: Floats, text: Floats, em: float, along: int) -> bool:
    """Not a dot leader, nor the trace of an erased line. A rule may graze text that it runs far past."""
    x0, y0, x1, y1 = rule.tolist()
    if along:
        return not overlap_areas(text, (x0 - 1, y0, x1 + 1, y1)).any()
    near = text[overlap_areas(text, (x0 - 2 * em, y0 - 1, x1 + 2 * em, y1 + 1)) > 0]
    in_line = np.abs(near[:, 1] + near[:, 3] - y0 - y1) < near[:, 3] - near[:, 1]
    return not in_line.any() and bool((near[:, 2] - near[:, 0]).sum() < _MOST_GRAZED * (x1 - x0))


def _long_strokes(grey: Grey, em: float, across: int, axis: int) -> Grey:
    """A mask of what is thin, long and darker than both its sides. Axis 0 is horizontal and 1 is vertical.

    It is shrunk by `_step` along that axis, which also evens out noise.
    """
    step = _step(em)

    def kernel(length: float, width: int) -> Grey:
        steps = round(length / step) | 1
        return np.ones((steps, width) if axis else (width, steps), np.uint8)

    def darker(than: Grey, by: int) -> Grey:
        return as_grey(cv2.threshold(cv2.subtract(than, smooth), by, 1, cv2.THRESH_BINARY)[1])

    def closed(mask: Grey, shape: Grey) -> Grey:
        return as_grey(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, shape))

    smooth = as_grey(cv2.blur(grey, (1, 3) if axis else (3, 1)))
    smooth = np.ascontiguousarray(smooth[::step] if axis else smooth[:, ::step])
    thin = darker(closed(smooth, kernel(1, across)), _LEAST_CONTRAST)
    # A rule is not thin where another crosses it, and a table's rows are too low for the parts between to count.
    crossing = kernel(across + 4, 1)
    if axis:
        thin |= closed(thin, crossing) & darker(closed(smooth, kernel(across, across)), 3 * _LEAST_CONTRAST)
    return closed(as_grey(cv2.morphologyEx(thin, cv2.MORPH_OPEN, kernel(_SHORTEST_PIECE * em, 1))), crossing)


def _step(em: float) -> int:
    return 1 + (em > _COARSE_EM) + (em > 1.5 * _COARSE_EM)


def _is_lettering(grey: Grey, rule: Floats, cores: Floats, em: float, along: int) -> bool:
    """A stroke of a large character, a dash, or the serifs of a word that have run together."""
    thickness = (cores[:, 2:] - cores[:, :2]).min(axis=1, keepdims=True)
    margin = np.where(thickness > em, _HEADLINE_MARGIN, _LINE_MARGIN) * thickness
    inside = ((cores[:, :2] - margin <= rule[:2]) & (cores[:, 2:] + margin >= rule[2:])).all(axis=1)
    middle = (rule[1 - along] + rule[3 - along]) / 2
    on_core = (cores[:, 1 - along] - 1 <= middle) & (middle <= cores[:, 3 - along] + 1)
    one_character = rule[2 + along] - rule[along] < (thickness + 2 * margin)[:, 0]
    if (inside & (on_core | one_character)).any():
        return True
    beside = np.maximum(cores[:, 0] - rule[2], rule[0] - cores[:, 2]) < em
    if not along and rule[2] - rule[0] < _LONGEST_DASH * em and (on_core & beside).any():
        return True
    touching = ((cores[:, :2] - margin <= rule[2:]) & (cores[:, 2:] + margin >= rule[:2])).all(axis=1)
    short = rule[2 + along] - rule[along] < _LONGEST_WORD * thickness[:, 0]
    # The bars of bold ideographs line up for any length. So does a typewriter's underline, but that is lower.
    is_in_top = inside & (middle < cores[:, 1]) & (not along)
    return bool(((touching & short) | is_in_top).any()) and _is_uneven(grey, rule, along)


def _is_uneven(grey: Grey, rule: Floats, along: int) -> bool:
    """Strokes of neighbouring letters that happen to line up have paler places between them."""
    x0, y0, x1, y1 = rule.astype(int).tolist()
    near = grey[max(y0 - 3, 0) : y1 + 3, max(x0 - 3, 0) : x1 + 3]
    darkness = np.quantile(near, 0.9) - grey[y0:y1, x0:x1].min(axis=along)[2:-2]
    return bool((darkness < _PALE * np.median(darkness)).mean() > _MOST_PALE)


def _thinned(rules: Floats, thickest: float) -> Floats:
    """A rule that is slightly askew has a thick box."""
    sides = rules[:, 2:] - rules[:, :2]
    surplus = np.where(sides == sides.min(axis=1, keepdims=True), (sides - thickest).clip(0), 0) / 2
    return as_boxes(rules + np.hstack([surplus, -surplus]))
