"""Display formulas on a scan. OCR sees them in scraps or not at all, so they are found in the ink between the lines."""

import math
import re
from collections import Counter
from itertools import compress, groupby

import cv2
import numpy as np
from msgspec import Struct

from docparse.formulas.columns import Columns
from docparse.formulas.pixels.brackets import entries_of, find_matrices
from docparse.formulas.pixels.cutting import Part, equals_signs, parts_of, rows_of, sides_of, whole_reading
from docparse.formulas.pixels.ink import Crop, Ink
from docparse.formulas.pixels.reader import Reading, read_crops
from docparse.formulas.pixels.tokens import align_rows, is_mathematical, is_statement
from docparse.formulas.regions import UNREAD, Display
from docparse.formulas.scanned import ScannedLine, is_mostly_names, lines_worth_a_look, scanned_lines, usual_size
from docparse.formulas.tags import TAG, write_tag
from docparse.inference.engine import Engine
from docparse.model.document import FURNITURE, BlockType, Box
from docparse.model.geometry import Floats, Indexes, Mask, as_boxes, bounds, centres_inside, overlap_areas
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import PageContent, Region
from docparse.model.scripts import is_ideographic

# All in ems.
_JOIN_ACROSS, _JOIN_DOWN, _JOIN_IN_ROW, _STACK_GAP = 1.3, 0.55, 4.5, 1.15
_INDENT, _TALLEST, _TALLEST_FIGURE, _TALLEST_LINE = 1.9, 12, 7, 1.6
_BAR_REACH, _NARROWEST_BAR, _GRAIN, _SPECK = 0.2, 1.2, 0.125, 0.3
_PARAGRAPH_WORDS, _SURE_OCR, _FEWEST_TABLE_RULES = 5, 0.95, 3
_SURE_OF_ENTRIES = 0.25
"""An entry is read without its neighbours, so the model's doubts about it weigh more."""
_STROKES_ONLY = "一二三十"
_READ_AS_TAG = re.compile(rf"\\quad({TAG.pattern})$")
_ENDING_TAG = re.compile(rf"(?:^|(?<=[\s,.])){TAG.pattern}$")
_ONLY_WORDS = re.compile(r"(?=.*[a-z]{5})[A-Za-z.,:]+")
_CHINESE_WORDS = re.compile(r"\\text\{[^ -~]")
_LATIN_WORD = re.compile("[a-z]{4}")
_RELATED = re.compile("[=<>≤≥≈≡→∈+∑∫]")


class _Candidate(Struct):
    blots: Indexes
    box: Box
    tag: "_Tag | None" = None
    proposed: bool = False
    """The layout found a formula at this row, or in the middle of its cluster."""


class _Tag(Struct, frozen=True):
    text: str
    rows: Indexes
    box: Box


def read_scanned_displays(
    content: PageContent, regions: list[Region], engine: Engine
) -> tuple[list[Display], list[Indexes]]:
    """The displays, and the glyphs of each line of text with the scraps that OCR made of its fractions."""
    lines = scanned_lines(content.glyphs, [region.glyphs for region in regions])
    proposed = any(region.type is BlockType.FORMULA for region in regions)
    # Drawing the page is dear, and a sign amid running text starts no display.
    if not lines or not (
        proposed or any(len(x.words) <= _PARAGRAPH_WORDS for x in lines_worth_a_look(content.glyphs, lines))
    ):
        return [], []
    page = _Page(content, regions, lines)
    candidates = [each for each in page.candidates() if not page.is_sentence(each)]
    readings = page.read(candidates, engine)
    checked = [(each, page.checked(each, reading)) for each, reading in zip(candidates, readings, strict=True)]
    stacks = _stacks([pair for pair in checked if page.is_formula(*pair)], page)
    # One row that cannot be read does not take the others with it.
    shown = [list(rows) for stack in stacks for _, rows in groupby(stack, key=lambda row: row[1].is_trusted)]
    return [page.display(rows) for rows in shown], page.lines_with_scraps()


class _Page:
    def __init__(self, content: PageContent, regions: list[Region], lines: list[ScannedLine]) -> None:
        self.content, self.em = content, usual_size(lines)
        own: list[list[ScannedLine]] = [[] for _ in regions]
        for line in lines:
            own[line.group].append(line)
        wordy = [sum(len(line.words) for line in some) > _PARAGRAPH_WORDS for some in own]
        self.columns = Columns(
            [region for region, is_wordy in zip(regions, wordy, strict=True) if is_wordy and not region.grid]
        )
        self.proposed = as_boxes([region.box for region in regions if region.type is BlockType.FORMULA])
        area = bounds(as_boxes([region.box for region in regions])) + np.array([-1, -3, 1, 3]) * self.em
        self.ink = Ink.draw(content.canvas, tuple(area.clip(0, [content.width, content.height] * 2).tolist()), self.em)
        self.matrices = find_matrices(self.ink, self.em)
        closed = [self._is_closed(region, some) for region, some in zip(regions, own, strict=True)]
        lines = [line for line in lines if not closed[line.group]]
        entries = {line for line in lines if self._is_in_matrix(line.box)}
        lines = [line for line in lines if line not in entries]
        self.tags = [tag for line in lines if (tag := self._tag(line))]
        built_up = self._in_fractions(lines) | {line for line in lines if self._runs_into_matrix(line)}
        self.prose = [line for line in lines if line not in built_up and self._is_prose(line)]
        self.free = np.zeros(len(content.glyphs), bool)
        for region, is_closed in zip(regions, closed, strict=True):
            self.free[region.glyphs] = not is_closed
        for line in self.prose:
            self.free[line.rows] = False
        self.taken = [region.box for region in compress(regions, closed)] + [tag.box for tag in self.tags]
        self.openers: list[Box] = [tuple(box) for line in lines for box in line.word_boxes(content.glyphs).tolist()]
        """Text that a display does not run on past."""
        for rows in (rows for line in lines if line not in self.prose for rows in line.markers(content.glyphs)):
            self.free[rows] = False
            self.taken.append(box := bounds(content.glyphs.box[rows]))
            self.openers.append(box)

    def _is_closed(self, region: Region, lines: list[ScannedLine]) -> bool:
        """Whether it is beyond doubt something other than a formula."""
        if not self.content.glyphs.has(Flag.OCR)[region.glyphs].all():  # The text layer has it.
            return True
        text = " ".join(line.text for line in lines)
        if region.type is BlockType.CODE:
            return len(lines) > 1 or bool(lines and lines[0].words)
        if region.type in FURNITURE:
            return not _RELATED.search(text)
        if region.type is BlockType.FIGURE:
            return region.box[3] - region.box[1] > _TALLEST_FIGURE * self.em
        is_worded = len(re.findall("[a-z]{4}|[\u4e00-\u9fff]", text)) > 2
        if region.grid and self._is_in_matrix(region.box):
            return self._is_ruled(region.box)
        return bool(region.grid) and (is_worded or not _RELATED.search(text) or self._is_ruled(region.box))

    def _is_in_matrix(self, box: Box) -> bool:
        return bool(2 * overlap_areas(self.matrices, box).sum() > (box[2] - box[0]) * (box[3] - box[1]))

    def _runs_into_matrix(self, line: ScannedLine) -> bool:
        """Then its Chinese words are part of the display: no line of text is that high."""
        left, top, right, bottom = self.matrices.T
        is_level = (top < line.baseline - 0.5 * self.em) & (bottom > line.baseline)
        is_near = np.maximum(left - line.box[2], line.box[0] - right) < _JOIN_ACROSS * self.em
        return bool((is_level & is_near).any()) and not _LATIN_WORD.search(line.text)

    def _is_ruled(self, box: Box) -> bool:
        left, top, right, _ = self.content.rules.T
        across = (left < box[0] + self.em) & (right > box[2] - self.em)
        return int(np.sum(across & (top > box[1] - self.em) & (top < box[3] + self.em))) >= _FEWEST_TABLE_RULES

    def _margins(self, box: Box) -> tuple[float, float]:
        left, right = self.columns.around(box[0], box[2], (box[1] + box[3]) / 2) or (0, self.content.width)
        return (box[0] - left) / self.em, (right - box[2]) / self.em

    def _tag(self, line: ScannedLine) -> _Tag | None:
        found = _ENDING_TAG.search(line.text)
        if not found or len(line.words) > 2:
            return None
        rows = line.rows_in(*found.span())
        box = bounds(self.content.glyphs.box[rows])
        return _Tag(found[0], rows, box) if self._margins(box)[1] < 1.5 or not self.columns else None

    def _in_fractions(self, lines: list[ScannedLine]) -> set[ScannedLine]:
        """Words just over and under a bar that stands at the height of a relation."""
        sides = (self.ink.boxes[:, 2:] - self.ink.boxes[:, :2]) / self.em
        baselines = np.array([line.baseline for line in lines])
        found: set[ScannedLine] = set()
        for left, top, right, _ in self.ink.boxes[(sides[:, 0] > 2) & (sides[:, 1] < 0.2)].tolist():
            near = [lines[index] for index in np.flatnonzero(np.abs(baselines - top - 0.3 * self.em) < self.em)]
            over = [line for line in near if line.box[0] < (left + right) / 2 < line.box[2]]
            is_fraction = len(over) > 1 and all(len(line.words) < 7 for line in over)
            if (
                is_fraction
                and self._margins((left, top, right, top))[0] > _INDENT
                and any("=" in line.text for line in near)
            ):
                found.update(line for line in over if self._margins(line.box)[0] > 0.5)
        return found

    def _is_prose(self, line: ScannedLine) -> bool:
        words = line.words
        if line.marker and line.marker.end() < len(line.text) and not self._has_scraps(line):
            return True  # A formula that is an item of a list stays one.
        if len(words) < 3 and not len(line.word_boxes(self.content.glyphs)):
            return False
        left, right = self._margins(line.box)
        if min(left, right) > 1 and _RELATED.search(line.text):
            return len(words) > 6
        if len(words) == 1 and words[0][0].isascii() and left > _INDENT and abs(left - right) < 1:
            return False
        proposed = self._is_proposed(line.box)
        share = sum(len(word[0]) for word in words) / len(line.rows)
        return share > 0.6 or (left < _INDENT and (len(words) > 2 or not proposed))

    def _has_scraps(self, line: ScannedLine) -> bool:
        """Whether there is a fraction's bar in it, with the terms of which OCR will have made other lines."""
        sides = (self.ink.boxes[:, 2:] - self.ink.boxes[:, :2]) / self.em
        is_bar = (sides[:, 0] > _NARROWEST_BAR) & (sides[:, 1] < 0.2)
        return bool((is_bar & centres_inside(self.ink.boxes, line.box, 0.1 * self.em)).any()) and len(line.words) < 3

    def _is_proposed(self, box: Box) -> bool:
        x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        return bool(((self.proposed[:, :2] < (x, y)) & (self.proposed[:, 2:] > (x, y))).all(axis=1).any())

    def candidates(self) -> list[_Candidate]:
        ink, em = self.ink, self.em
        loose = ink.solid.copy()
        for box in self.taken:
            loose &= ~centres_inside(ink.boxes, box, 0.2 * em)
        for line in self.prose:
            loose &= ~centres_inside(
                ink.boxes, (line.box[0] - em, line.baseline - em, line.box[2] + em, line.baseline + 0.45 * em)
            )
        result = []
        for cluster in self._in_rows(_clusters(ink, loose, self.matrices, em)):
            # The dots of a matrix are too small and far apart to have joined it.
            blots = np.flatnonzero(loose & centres_inside(ink.boxes, cluster.box))
            for row in rows_of(ink, blots, em):
                if self._stands_apart(box := bounds(ink.boxes[row])):
                    result.append(
                        _Candidate(row, box, proposed=self._is_proposed(box) or self._is_proposed(cluster.box))
                    )
        for tag in self.tags:
            y = (tag.box[1] + tag.box[3]) / 2
            beside = [
                each
                for each in result
                if each.box[1] < y < each.box[3] + 1.2 * em and self._share_column(each.box, tag.box)
            ]
            if beside:
                min(beside, key=lambda each: abs(each.box[1] + each.box[3] - 2 * y)).tag = tag
        return [
            each
            for each in result
            if each.tag or each.proposed or self._is_set_off(each.box) or self._is_built_up(each)
        ]

    def _is_built_up(self, candidate: _Candidate) -> bool:
        """An equation that is too high for a line of text is displayed, even if it starts at the margin."""
        if centres_inside(self.matrices, candidate.box).any():
            return True
        is_high = candidate.box[3] - candidate.box[1] > _TALLEST_LINE * self.em
        return is_high and bool(equals_signs(self.ink, candidate.blots, self.em))

    def has_text_between(self, above: Box, below: Box) -> bool:
        """A word such as "hence", or an exercise's number, over the lower row or before it."""
        return any(
            above[3] < (box[1] + box[3]) / 2 < below[3] and box[0] < below[0] and self._share_column(box, below)
            for box in self.openers
        )

    def _share_column(self, left: Box, right: Box) -> bool:
        return left[2] <= right[0] + self.em and right[0] < left[2] + self._margins(left)[1] * self.em

    def _in_rows(self, clusters: list[_Candidate]) -> list[_Candidate]:
        """Join clusters that a wide space parts."""
        rows: list[_Candidate] = []
        for cluster in sorted(clusters, key=lambda each: each.box[0]):
            left, top, _, bottom = cluster.box
            for row in rows:
                level = row.box[1] < (top + bottom) / 2 < row.box[3] or top < (row.box[1] + row.box[3]) / 2 < bottom
                if level and left - row.box[2] < _JOIN_IN_ROW * self.em and self._share_column(row.box, cluster.box):
                    row.blots, row.box = (
                        np.concatenate([row.blots, cluster.blots]),
                        bounds(as_boxes([row.box, cluster.box])),
                    )
                    break
            else:
                rows.append(cluster)
        return rows

    def _stands_apart(self, box: Box) -> bool:
        """Whether it has the size of a formula, and a line to itself."""
        if not 0.4 * self.em < box[3] - box[1] < _TALLEST * self.em or box[2] - box[0] < 0.4 * self.em:
            return False
        level = (
            line
            for line in self.prose
            if box[1] - 0.3 * self.em < line.baseline - 0.3 * self.em < box[3] + 0.3 * self.em
        )
        return not any(
            self._share_column(*sorted((line.box, box))) or line.box[0] < box[0] < line.box[2] for line in level
        )

    def _is_set_off(self, box: Box) -> bool:
        left, right = self._margins(box)
        return left > _INDENT or (left > 0.5 and abs(left - right) < 0.7)

    def _rows(self, box: Box) -> Indexes:
        return np.flatnonzero(self.free & centres_inside(self.content.glyphs.box, box, 0.3 * self.em))

    def is_sentence(self, candidate: _Candidate) -> bool:
        """Words and formulas on one plain line. It is better read as text, with the formulas inline."""
        if candidate.tag or candidate.box[3] - candidate.box[1] > _TALLEST_LINE * self.em:
            return False
        if is_mostly_names(self._seen(candidate)):
            return True
        return sum(map(str.isalpha, "".join(part for part in self._parts(candidate) if isinstance(part, str)))) > 1

    def read(self, candidates: list[_Candidate], engine: Engine) -> list[Reading]:
        """The model gives up on a long equation more often than on its sides, and on a matrix than on its entries."""
        readings = self._read([(each, self._parts(each)) for each in candidates], engine)
        unread = {
            number: self._parts(each) for number, each in enumerate(candidates) if not readings[number].is_trusted
        }
        sides = {number: sides_of(self.ink, parts, self.em) for number, parts in unread.items()}
        sides = {number: pieces for number, pieces in sides.items() if len(pieces) > len(unread[number])}
        again = self._read([(candidates[number], pieces) for number, pieces in sides.items()], engine)
        for number, reading in zip(sides, again, strict=True):
            readings[number] = reading
        cut = {
            number: entries_of(self.ink, each.blots, self.matrices, self._seen(each), self.em)
            for number, each in enumerate(candidates)
            if not readings[number].is_trusted
        }
        cut = {number: pieces for number, pieces in cut.items() if any(isinstance(each, Reading) for each in pieces)}
        again = self._read([(candidates[number], pieces) for number, pieces in cut.items()], engine)
        for number, reading in zip(cut, again, strict=True):
            if reading.confidence > _SURE_OF_ENTRIES:
                readings[number] = reading
        return readings

    def _read(self, parted: list[tuple[_Candidate, list[Part]]], engine: Engine) -> list[Reading]:
        rows = [
            [self.ink.crop(part, self.em, self._seen(each)) if isinstance(part, np.ndarray) else part for part in parts]
            for each, parts in parted
        ]
        read = iter(read_crops([part for row in rows for part in row if isinstance(part, Crop)], engine))
        return [whole_reading([next(read) if isinstance(part, Crop) else part for part in row]) for row in rows]

    def _parts(self, candidate: _Candidate) -> list[Part]:
        return parts_of(self.ink, candidate.blots, self._seen(candidate), self.em)

    def _seen(self, candidate: _Candidate) -> Glyphs:
        return self.content.glyphs[self._rows(candidate.box)]

    def checked(self, candidate: _Candidate, reading: Reading) -> Reading:
        """Nothing, if the model has made symbols of ideographs that OCR is sure of."""
        seen = self._seen(candidate)
        sure = Counter(filter(str.isalpha, seen[is_ideographic(seen.code) & (seen.confidence > _SURE_OCR)].text))
        missed = sure - Counter([*reading.tokens, *_STROKES_ONLY * len(seen)])
        # OCR in turn takes a large operator for an ideograph.
        allowed = is_statement(reading.tokens) and sure.total() == 1
        return Reading() if missed.total() > allowed else reading.with_points_of(seen.text)

    def is_formula(self, candidate: _Candidate, reading: Reading) -> bool:
        seen = self._seen(candidate)
        if not candidate.tag and _ONLY_WORDS.fullmatch(seen.text) and seen.confidence.min() > _SURE_OCR:
            return False
        if centres_inside(self.matrices, candidate.box).any() and (
            reading.is_trusted or not is_ideographic(seen.code).any()
        ):
            return True
        if reading.is_trusted and len(reading.tokens) < 2 and not candidate.tag:
            return False
        if reading.is_trusted:
            is_expected = candidate.tag is not None or candidate.proposed
            return reading.overrules_ocr or (is_expected and is_mathematical(reading.tokens))
        return candidate.tag is not None or candidate.proposed or bool(_RELATED.search(seen.text))

    def display(self, stack: list[tuple[_Candidate, Reading]]) -> Display:
        tags = [each.tag for each, _ in stack if each.tag]
        box = bounds(as_boxes([each.box for each, _ in stack]))
        rows = np.unique(np.concatenate([self._rows(box), *(tag.rows for tag in tags)]))
        self.free[rows] = False
        box = bounds(as_boxes([box, *(tag.box for tag in tags)]))
        if not all(reading.is_trusted for _, reading in stack):
            return Display(rows, box, None, UNREAD)
        latex = align_rows([reading.latex for _, reading in stack]) if len(stack) > 1 else stack[0][1].latex
        if not tags:
            latex = _READ_AS_TAG.sub(lambda found: write_tag(found[1]), latex)
        confidence = math.prod(reading.chance for _, reading in stack)
        return Display(rows, box, latex, confidence, "".join(write_tag(tag.text) for tag in tags))

    def lines_with_scraps(self) -> list[Indexes]:
        gathered = []
        for line in self.prose:
            scraps = self._rows(
                (line.box[0], line.baseline - 0.8 * self.em, line.box[2], line.baseline + 0.25 * self.em)
            )
            if len(scraps):
                self.free[scraps] = False
                gathered.append(np.concatenate([line.rows, scraps]))
        return gathered


def _clusters(ink: Ink, loose: Mask, matrices: Floats, em: float) -> list[_Candidate]:
    blots = np.flatnonzero(loose)
    reach = np.array([-_JOIN_ACROSS, -_JOIN_DOWN, _JOIN_ACROSS, _JOIN_DOWN]) / 2
    sides = (ink.boxes[blots, 2:] - ink.boxes[blots, :2]) / em
    is_bar = (sides[:, 0] > 1) & (sides[:, 1] < 0.2)
    reach = reach + np.outer(is_bar, (0, -_BAR_REACH, 0, _BAR_REACH))
    boxes = ink.boxes[blots]
    for matrix in matrices.tolist():
        boxes[centres_inside(boxes, matrix)] = matrix
    grown = np.rint(((boxes - ink.origin * 2) / em + reach + _JOIN_ACROSS) / _GRAIN).astype(int)
    grid = np.zeros(grown[:, :1:-1].max(axis=0, initial=0) + 1, np.uint8)
    for left, top, right, bottom in grown.tolist():
        grid[top:bottom, left:right] = 1
    cluster = cv2.connectedComponents(grid, connectivity=4)[1][grown[:, 1], grown[:, 0]]
    order = np.argsort(cluster, kind="stable")
    members = np.split(blots[order], np.flatnonzero(np.diff(cluster[order])) + 1)
    found = [_Candidate(member, bounds(ink.boxes[member])) for member in members if len(member)]
    return [each for each in found if max(each.box[2] - each.box[0], each.box[3] - each.box[1]) > _SPECK * em]


def _stacks(rows: list[tuple[_Candidate, Reading]], page: _Page) -> list[list[tuple[_Candidate, Reading]]]:
    """Rows that follow each other closely are one display, up to its tag or the end of its sentence."""
    stacks: list[list[tuple[_Candidate, Reading]]] = []
    for row in sorted(rows, key=lambda row: row[0].box[1]):
        left, top, right, _ = row[0].box
        for stack in reversed(stacks):
            above = stack[-1][0].box
            tagged_twice = row[0].tag and any(each.tag for each, _ in stack)
            finished = (
                stack[-1][1].tokens[-1:] == ["."] and is_statement(row[1].tokens) and not row[1].latex.startswith("=")
            )
            finished |= any(_CHINESE_WORDS.search(reading.latex[:12]) for reading in (stack[-1][1], row[1]))
            if (
                top - above[3] < _STACK_GAP * page.em
                and left < above[2]
                and right > above[0]
                and not (tagged_twice or finished or page.has_text_between(above, row[0].box))
            ):
                stack.append(row)
                break
        else:
            stacks.append([row])
    return stacks
