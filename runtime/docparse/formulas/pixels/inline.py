"""Formulas within scanned lines: the spotter finds them, and their LaTeX stands in for what OCR made of them."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from docparse.formulas.pixels.ink import Crop, Ink, column_at
from docparse.formulas.pixels.reader import Reading, read_crops, spot
from docparse.formulas.pixels.tokens import is_statement
from docparse.formulas.scanned import ScannedLine, lines_worth_a_look, scanned_lines, usual_size
from docparse.inference.engine import Engine
from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, Mask, as_boxes, bounds, centres_inside, overlap_areas
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import InlineFormula, PageContent
from docparse.model.scripts import is_ideographic

# All in ems.
_ABOVE, _BELOW, _TALL, _LIMIT_REACH = 2.5, 1.5, 1.15, 0.55
_HIGHEST_BLOT, _LOWEST_BLOT = 1.35, 0.8
_SAME_LINE, _NEXT_LINE, _THICKEST_RULE = 0.9, 0.78, 0.3
_NEIGHBOUR_DEPTH, _NEIGHBOUR_HEIGHT = 0.27, 0.78
_CONTEXT, _LINE_END, _WORD_GAP, _WIDEST_GAP = 0.15, 0.6, 0.2, 1.5
_WIDEST_STOP = 0.25
_FEWEST_WITHOUT_RELATION, _SURE_OCR = 4, 0.9
_NEVER_IN_FORMULAS = re.compile("[①-⓿\u3040-\u9fff]")
_LEFT_SIDE = re.compile(r"(?<![^\s\u3000-\u9fff，：])([A-Za-z]) ?= ?$")
_STOPS = ",.;，。；"
_OPERAND, _NUMBER = re.compile(r"[\w∀-⋿]"), re.compile("[0-9]{4,}")
_IN_FORMULA, _SURELY_FORMULA, _DESPITE_OCR = 0.5, 0.75, 0.85


class _Stretch(Struct, frozen=True):
    """Part of a line."""

    line: ScannedLine
    ink: Ink
    blots: Indexes
    em: float

    @property
    def crop(self) -> Crop:
        return self.ink.crop(self.blots, self.em)


def read_scanned_inline(content: PageContent, groups: list[Indexes], engine: Engine) -> list[InlineFormula]:
    lines = scanned_lines(content.glyphs, groups)
    found = _spot_formulas(content, lines, engine) if lines else []
    readings = [_without_stop(reading) for reading in read_crops([each.crop for each in found], engine)]
    read = [(each, r) for each, r in zip(found, readings, strict=True) if r.overrules_ocr]
    # One stray letter in a page of prose is more likely a mark or a smudge.
    if len(read) < _FEWEST_WITHOUT_RELATION and not any(is_statement(reading.tokens) for _, reading in read):
        return []
    formulas = []
    free = np.ones(len(content.glyphs), bool)
    taken: list[Box] = []
    for each, reading in sorted(read, key=lambda pair: -len(pair[0].blots)):
        own = each.ink.boxes[each.blots]
        if any(centres_inside(own, box).mean() > 0.5 for box in taken):  # Two of OCR's lines share its ink.
            continue
        group = groups[each.line.group]
        rows = _glyphs_under(content.glyphs, each, group[free[group]])
        if len(rows) and _can_stand_for(reading, content.glyphs[rows]):
            reading = reading.with_points_of(content.glyphs[rows].text)
            if "℃" in content.glyphs[rows].text:  # The model has no token for it.
                reading = replace(reading, latex=reading.latex.replace(r"\mathbb{C}", r"{}^{\circ}\mathrm{C}"))
            formulas.append(_with_left_side(InlineFormula(rows, reading.latex, each.line.baseline), each.line, free))
            free[formulas[-1].glyphs] = False
            taken.append(bounds(own))
    return formulas


def _with_left_side(formula: InlineFormula, line: ScannedLine, free: Mask) -> InlineFormula:
    """The spotter can leave out the `x =` that a formula starts with."""
    own = np.flatnonzero(np.isin(line.rows, formula.glyphs))
    found = _LEFT_SIDE.search(line.text[: line.offsets[own[0]]]) if len(own) else None
    if not found or formula.latex.startswith("=") or not free[rows := line.rows_in(*found.span())].all():
        return formula
    return replace(formula, glyphs=np.union1d(formula.glyphs, rows), latex=f"{found[1]}={formula.latex}")


def _spot_formulas(content: PageContent, lines: list[ScannedLine], engine: Engine) -> list[_Stretch]:
    usual = usual_size(lines)
    baselines = as_boxes([(line.box[0], line.baseline, line.box[2], line.baseline) for line in lines])
    worded = baselines[[bool(line.words) for line in lines]]
    is_text = np.array([bool(line.words) or line.is_numbers for line in lines])
    group = np.array([line.group for line in lines])
    suspects: list[_Stretch] = []
    for line in (line for line in lines_worth_a_look(content.glyphs, lines) if not line.is_numbers):
        beside = (worded[:, 0] < line.box[2]) & (worded[:, 2] > line.box[0])
        if not line.words and (abs(worded[beside, 1] - line.baseline) < _SAME_LINE * usual).any():
            continue  # A scrap of that line, such as a numerator.
        is_measured = len(line.words) > 4 or (len(line.words) > 1 and line.size > 1.5 * usual)
        # Any other line may be a scrap of this one's formulas, unless it is in another block or cell.
        bounding = baselines[is_text | (group != line.group)]
        suspects += _suspects(content, line, bounding, line.size if is_measured else usual)
    odds = spot([each.crop for each in suspects], engine)
    pairs = zip(suspects, odds, strict=True)
    return [
        formula
        for each, columns in pairs
        if columns is not None
        for formula in _formulas(each, columns, each.line.word_boxes(content.glyphs))
    ]


def _can_stand_for(reading: Reading, glyphs: Glyphs) -> bool:
    """LaTeX must not take the place of text that OCR is sure of and that the model did not see."""
    sure = glyphs[glyphs.confidence > _SURE_OCR].text
    if (
        len(glyphs) > 2 * len(reading.tokens) + 8
        or r"\begin{aligned}" in reading.tokens
        or _NEVER_IN_FORMULAS.search(sure)
    ):
        return False
    # Of an equation between small fractions, OCR may see only the sign.
    if not (_OPERAND.search(glyphs.text) or (reading.is_sure and is_statement(reading.tokens))):
        return False
    if sure == glyphs.text and sure.isdigit() and not reading.is_sure:
        return False
    if Counter("".join(_NUMBER.findall(sure))) - Counter(reading.latex) or _starts_within_brackets(reading):
        return False
    letters = Counter(character for character in sure.lower() if character.isascii() and character.isalnum())
    return (letters - Counter(reading.latex.lower())).total() <= 1 + letters.total() // 4


def _starts_within_brackets(reading: Reading) -> bool:
    return sum(map(reading.tokens.count, ")]")) > sum(map(reading.tokens.count, "(["))


def _without_stop(reading: Reading) -> Reading:
    """A comma or full stop after a formula is the sentence's, and OCR has read it."""
    if reading.tokens[-1:] in ([","], ["."], [";"]) and reading.tokens[-2:-1] != ["."]:
        return replace(reading, latex=reading.latex[:-1], tokens=reading.tokens[:-1])
    return reading


def _suspects(content: PageContent, line: ScannedLine, baselines: Floats, em: float) -> Iterator[_Stretch]:
    """The ink around the line's odd words, with enough text on either side to tell them from it."""
    glyphs = content.glyphs
    windows: list[list[float]] = []
    words = line.word_boxes(glyphs)
    for rows in line.oddities(glyphs):
        left, _, right, _ = bounds(glyphs.box[rows])
        left = float(words[words[:, 2] < left, 0].max(initial=line.box[0]))
        right = float(words[words[:, 0] > right, 2].min(initial=line.box[2]))
        if not windows or left - _CONTEXT * em > windows[-1][1]:
            windows.append([left - (_CONTEXT if left > line.box[0] else _LINE_END) * em, right])
        # On a slanted line, a later word can lie further left.
        windows[-1][1] = max(windows[-1][1], right + (_CONTEXT if right < line.box[2] else _LINE_END) * em)
    ideographs = line.rows[_is_text(glyphs.code[line.rows]) & (glyphs.confidence[line.rows] > _SURE_OCR)]
    typed = (
        ~glyphs.has(Flag.OCR)
        & centres_inside(glyphs.box, line.box, em)
        & (abs(glyphs.baseline - line.baseline) < 0.6 * em)
    )
    marker = line.rows_in(*line.marker.span()) if line.marker else line.rows[:0]
    known = glyphs.box[np.concatenate([ideographs, marker, np.flatnonzero(typed)])]
    for left, right in windows:
        area = left, line.baseline - _ABOVE * em, right, line.baseline + _BELOW * em
        ink = Ink.draw(content.canvas, area, em)
        middle = (ink.boxes[:, :1] + ink.boxes[:, 2:3]) / 2
        is_known = ((middle > known[:, 0] - 0.1 * em) & (middle < known[:, 2] + 0.1 * em)).any(axis=1)
        blots = np.flatnonzero(_on_line(ink, area, line.baseline, baselines, em) & ~is_known)
        between = (middle[blots] > known[:, 0]).sum(axis=1)  # No formula runs on across a word.
        yield from (_Stretch(line, ink, blots[between == place], em) for place in np.unique(between))


def _is_text(code: NDArray[np.uint32]) -> Mask:
    return is_ideographic(code) | ((code >= ord("①")) & (code <= ord("⑳")))


def _on_line(ink: Ink, area: Box, baseline: float, baselines: Floats, em: float) -> Mask:
    """`baselines` are those of all lines of text, as boxes with no height."""
    steps = (baselines[(baselines[:, 0] < area[2]) & (baselines[:, 2] > area[0]), 1] - baseline) / em
    highest = steps[steps < -_NEXT_LINE].max(initial=-np.inf) + _NEIGHBOUR_DEPTH
    lowest = steps[steps > _NEXT_LINE].min(initial=np.inf) - _NEIGHBOUR_HEIGHT
    top, bottom = (ink.boxes[:, 1] - baseline) / em, (ink.boxes[:, 3] - baseline) / em
    whole = ink.solid & (top > 0.05 - _ABOVE) & (bottom < _BELOW - 0.05)
    is_rule = (ink.boxes[:, 0] < area[0] + 0.05 * em) | (ink.boxes[:, 2] > area[2] - 0.05 * em)
    is_rule &= (bottom - top < _THICKEST_RULE) & (ink.boxes[:, 2] - ink.boxes[:, 0] > em)
    whole &= ~is_rule
    middle = (top + bottom) / 2
    on_line = whole & (middle > max(-_HIGHEST_BLOT, highest)) & (middle < min(_LOWEST_BLOT, lowest))
    # A tall bracket or operator lifts the bounds, for what it encloses and for its limits.
    tall = on_line & (bottom - top > _TALL)
    highest = max(highest, top[tall].min(initial=np.inf) - _LIMIT_REACH)
    lowest = min(lowest, bottom[tall].max(initial=-np.inf) + _LIMIT_REACH)
    return np.asarray(on_line | (whole & (middle > highest) & (middle < lowest)))


def _formulas(stretch: _Stretch, columns: Floats, words: Floats) -> Iterator[_Stretch]:
    ink, em = stretch.ink, stretch.em
    order = stretch.blots[np.argsort(ink.boxes[stretch.blots, 0], kind="stable")]
    left, right = ink.boxes[order, 0], ink.boxes[order, 2]

    odds = columns.take(column_at(((left + right) / 2 - left[0]) / em), mode="clip")
    gaps = np.concatenate([[np.inf], left[1:] - np.maximum.accumulate(right)[:-1]]) / em
    word = np.cumsum(gaps > _WORD_GAP) - 1
    word_odds = (np.bincount(word, odds * (right - left)) / np.bincount(word, right - left))[word]
    # A word is mostly all formula or all text, but a comma or a suffix may cling to a formula.
    inside = np.where(np.abs(odds - 0.5) > 0.35, odds, word_odds) > _IN_FORMULA
    inside &= word_odds > 0.2
    inside[1:-1] |= inside[:-2] & inside[2:]
    opens = inside & (np.append(True, ~inside[:-1]) | (gaps > _WIDEST_GAP))
    number = np.cumsum(opens) * inside
    # A word that OCR read between spaces may stand inside a formula, but seldom at its edge.
    middles = (left + right)[:, None] / 2
    in_word = ((middles > words[:, 0] - 0.1 * em) & (middles < words[:, 2] + 0.1 * em)).any(axis=1)
    is_stop = (right - left < _WIDEST_STOP * em) & (ink.boxes[order, 1] > stretch.line.baseline - _WIDEST_STOP * em)
    for formula in range(1, int(opens.sum()) + 1):
        own = np.flatnonzero((number == formula) & (~in_word | (word_odds > _DESPITE_OCR)))
        if len(own) > 1 and is_stop[own[0]] and gaps[own[1]] > _WORD_GAP:  # It ends the sentence before.
            own = own[1:]
        if len(own) and odds[own].mean() > _SURELY_FORMULA:
            yield _Stretch(stretch.line, ink, order[own[0] : own[-1] + 1], em)


def _glyphs_under(glyphs: Glyphs, formula: _Stretch, free: Indexes) -> Indexes:
    """What OCR made of the formula, out of the `free` glyphs of its paragraph."""
    line, box = formula.line, bounds(formula.ink.boxes[formula.blots])
    left, _, right, _ = glyphs.box[line.rows].T
    under = ((left + right) / 2 > box[0] - 0.1 * formula.em) & ((left + right) / 2 < box[2] + 0.1 * formula.em)
    # OCR places a letter only roughly, and one that is left out would be written twice.
    is_letter = glyphs[line.rows].is_alphanumeric() & ~_is_text(glyphs.code[line.rows])
    under |= is_letter & (right > box[0] + 0.05 * formula.em) & (left < box[2] - 0.05 * formula.em)
    for word in line.words:
        letters = slice(*np.searchsorted(line.offsets, word.span()))
        under[letters] &= under[letters].mean() > 0.5
    rows = line.rows[under]
    if len(rows) and chr(glyphs.code[rows[-1]]) in _STOPS:
        rows = rows[:-1]
    others = np.setdiff1d(free, line.rows)
    others = others[centres_inside(glyphs.box[others], box)]
    # One stray blot of the next line stretches the box over all of that line.
    is_shown = [overlap_areas(formula.ink.boxes[formula.blots], ink).any() for ink in glyphs.ink[others].tolist()]
    return np.union1d(np.intersect1d(rows, free), others[np.array(is_shown, bool)])
