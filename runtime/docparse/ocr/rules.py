"""Level and plumb lines, found in the pixels and taken out of them."""

from collections.abc import Sequence

import cv2
import numpy as np

from docparse.geometry import Floats, as_boxes
from docparse.ocr.detection import Core, core_boxes
from docparse.ocr.sheet import Grey

_LEAST_CONTRAST = 16
# Lengths are in ems of the page's body text.
_THICKEST, _SHORTEST_PIECE, _SHORTEST_LEVEL, _SHORTEST_PLUMB = 0.3, 1.2, 2.0, 1.5
_PALE, _MOST_PALE = 0.6, 0.025
_LONGEST_WORD = 20
_LINE_MARGIN = 1.2
"""How far letters pass their core, in its thicknesses."""


def take_rules(grey: Grey, cores: Sequence[Core], em: float) -> Floats:
    """The rules' boxes. They are painted out of `grey`, so that they join no letters and frame no pictures."""
    boxes = core_boxes(cores)
    found = [_find(grey, boxes, em, plumb) for plumb in (False, True)]
    for rules, behind, mask in found:
        for x0, y0, x1, y1 in rules.astype(int).tolist():
            near = np.s_[max(y0 - 2, 0) : y1 + 2, max(x0 - 2, 0) : x1 + 2]
            fringe = cv2.dilate(mask[near], np.ones((3, 3), np.uint8))
            np.copyto(grey[near], np.maximum(behind[near], grey[near]), where=fringe > 0)
    rules = np.vstack([rules for rules, _, _ in found])
    return _thinned(rules, _THICKEST * em / 2)


def _find(grey: Grey, cores: Floats, em: float, plumb: bool) -> tuple[Floats, Grey, Grey]:
    def kernel(along: int, across: int) -> Grey:
        return np.ones((along, across) if plumb else (across, along), np.uint8)

    across = max(5, int(_THICKEST * em) | 1)
    smooth = cv2.blur(grey, kernel(3, 1).shape[::-1])
    behind = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, kernel(1, across))
    thin = cv2.threshold(cv2.subtract(behind, smooth), _LEAST_CONTRAST, 1, cv2.THRESH_BINARY)[1]
    pieces = cv2.morphologyEx(thin, cv2.MORPH_OPEN, kernel(int(_SHORTEST_PIECE * em) | 1, 1))
    # A rule is broken wherever another crosses it.
    mask = cv2.morphologyEx(pieces, cv2.MORPH_CLOSE, kernel(across + 4, 1))
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    rules = as_boxes([(x, y, x + width, y + height) for x, y, width, height in map(cv2.boundingRect, outlines)])
    along = int(plumb)
    rules = rules[rules[:, 2 + along] - rules[:, along] >= (_SHORTEST_PLUMB if plumb else _SHORTEST_LEVEL) * em]
    lettering = np.array([_is_lettering(grey, rule, cores, along) for rule in rules], bool)
    return rules[~lettering], np.asarray(behind, np.uint8), np.asarray(mask, np.uint8)


def _is_lettering(grey: Grey, rule: Floats, cores: Floats, along: int) -> bool:
    """A stroke of a large character, a dash, or the serifs of a word that have run together."""
    thickness = (cores[:, 2:] - cores[:, :2]).min(axis=1, keepdims=True)
    margin = _LINE_MARGIN * thickness
    inside = ((cores[:, :2] - margin <= rule[:2]) & (cores[:, 2:] + margin >= rule[2:])).all(axis=1)
    middle = (rule[1 - along] + rule[3 - along]) / 2
    on_core = (cores[:, 1 - along] - 1 <= middle) & (middle <= cores[:, 3 - along] + 1)
    one_character = rule[2 + along] - rule[along] < 3.4 * thickness[:, 0]
    if (inside & (on_core | one_character)).any():
        return True
    touching = ((cores[:, :2] - margin <= rule[2:]) & (cores[:, 2:] + margin >= rule[:2])).all(axis=1)
    short = rule[2 + along] - rule[along] < _LONGEST_WORD * thickness[:, 0]
    return bool((touching & short).any()) and _is_uneven(grey, rule, along)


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
