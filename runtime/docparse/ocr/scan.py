"""Reading one area of a page from its pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docparse.document import Box
from docparse.geometry import Affine, Floats, as_boxes, transform_boxes
from docparse.glyphs import Glyphs
from docparse.inference.engine import Engine
from docparse.ocr.artwork import Artwork, find_artwork, outside
from docparse.ocr.detection import CORE_HEIGHT, Core, detect, one_tile_scale, typical_thickness
from docparse.ocr.hidden import borrow_readings
from docparse.ocr.lines import Line, erase, find_line
from docparse.ocr.order import content_order
from docparse.ocr.orientation import find_skew, find_turn
from docparse.ocr.placement import Placed, place
from docparse.ocr.reading import read_lines
from docparse.ocr.recognition import Recognizer
from docparse.ocr.rules import take_rules
from docparse.ocr.seals import lift_seals
from docparse.ocr.setting import set_lines
from docparse.ocr.sheet import Grey, Sheet
from docparse.ocr.splitting import split_lines
from docparse.page import PageContent

READING_DPI = 200.0
MOST_PIXELS = 24_000_000
_FIRST_LOOK_PIXELS, _SMALL_PAGE_PIXELS = 6_000_000, 3_000_000
_LEAST_EM, _GOOD_EM = 16.0, 24.0
"""In the sheet's pixels."""
_LEAST_CORE, _GOOD_CORE = 3.6, 5.0
"""In the detector's pixels. With thinner cores, lines run together or go unseen."""
_LARGE_SHEET, _LARGE_SHEET_DPI = 1800.0, 48.0
_EM_WITHOUT_TEXT = 28.0
_MOST_MARKS = 300
_LEGIBLE, _LEGIBLE_ALONE, _LEGIBLE_MARK = 0.6, 0.75, 0.9
_LONG_LINE = 5


@dataclass(frozen=True, slots=True)
class Scan:
    """In the pixels of a sheet on which the text is upright and level."""

    to_page: Affine
    glyphs: Glyphs
    rules: Floats
    artwork: Artwork
    illegible: float
    """The share of the text that was seen and could not be read."""
    borrowed: bool
    """Whether the hidden text agreed with the pixels, and was used."""


def read_area(content: PageContent, area: Box, known: Floats, hidden: Glyphs, engine: Engine) -> Scan:
    """`known` boxes hold text that needs no reading, and `hidden` is what a scanner says the area reads."""
    recognizer = Recognizer(engine)
    sheet, cores = _upright_sheet(content, area, known, engine, recognizer)
    em = typical_thickness(cores) / CORE_HEIGHT if cores else _EM_WITHOUT_TEXT
    grey, paper = sheet.grey.copy(), sheet.paper
    rules = take_rules(grey, cores, em)
    lines = split_lines(_take_lines(grey, cores, paper), rules)
    borrowed = borrow_readings(lines, hidden, sheet.to_page, recognizer)
    read = read_lines(lines, recognizer, borrowed)
    placed = [place(line, reading) for line, reading in read if _is_legible(reading.text, reading.mean_confidence)]

    boxes = as_boxes([line.line.box for line in placed])
    remains = _without(sheet.grey, grey, [line for line, r in read if not _is_legible(r.text, r.mean_confidence)])
    artwork = find_artwork(remains, boxes, em, paper)
    placed += _read_marks(remains, artwork.marks, boxes, paper, recognizer)
    order = content_order(as_boxes([line.line.box for line in placed]))
    glyphs = set_lines([placed[number] for number in order], sheet)
    illegible = _illegible_share(lines, placed, artwork.pictures)
    return Scan(sheet.to_page, glyphs, outside(rules, artwork.pictures), artwork, illegible, bool(borrowed))


def _upright_sheet(
    content: PageContent, area: Box, known: Floats, engine: Engine, recognizer: Recognizer
) -> tuple[Sheet, list[Core]]:
    def dpi_for(pixels: int) -> float:
        return 72 * math.sqrt(pixels / max((area[2] - area[0]) * (area[3] - area[1]), 1))

    dpi = min(max(READING_DPI, min(content.picture_dpi, dpi_for(_SMALL_PAGE_PIXELS))), dpi_for(_FIRST_LOOK_PIXELS))
    sheet = _draw(content, area, known, dpi)
    scale = one_tile_scale(sheet.grey)
    if max(area[2] - area[0], area[3] - area[1]) > _LARGE_SHEET:
        # On a drawing or a poster, the small print would not show at all in one tile.
        scale = min(1.0, max(scale, _LARGE_SHEET_DPI / dpi))
    cores = detect(engine, sheet.grey, scale)
    if cores:
        thin = typical_thickness(cores, 0.25)
        finest = min(max(READING_DPI, content.picture_dpi), dpi_for(MOST_PIXELS))
        zoom = min(finest / dpi, _GOOD_EM * CORE_HEIGHT / thin) if thin < _LEAST_EM * CORE_HEIGHT else 1.0
        redrawn, closer = zoom > 1.2, thin * scale < _LEAST_CORE and scale < 0.8
        if redrawn:
            sheet, scale, thin = _draw(content, area, known, dpi * zoom), scale / zoom, thin * zoom
        if redrawn or closer:
            scale = min(1.0, max(scale, _GOOD_CORE / thin))
            cores = detect(engine, sheet.grey, scale)
    if cores and (turn := find_turn(sheet, cores, recognizer)):
        sheet = sheet.levelled(turn * math.pi / 2)
        cores = detect(engine, sheet.grey, scale)
    if skew := find_skew(sheet, cores):
        level = sheet.levelled(skew)
        to_level = np.linalg.inv(level.to_page) @ sheet.to_page
        sheet, cores = level, [core.moved(to_level) for core in cores]
    return sheet, cores


def _draw(content: PageContent, area: Box, known: Floats, dpi: float) -> Sheet:
    sheet = Sheet.draw(content.canvas, area, dpi)
    lift_seals(sheet)
    paper = sheet.paper
    boxes = np.rint(transform_boxes(known, np.linalg.inv(sheet.to_page)) + np.array([-1, -1, 1, 1]))
    for x0, y0, x1, y1 in boxes.clip(0).astype(int).tolist():
        sheet.grey[y0:y1, x0:x1] = paper
    return sheet


def _take_lines(grey: Grey, cores: Sequence[Core], paper: int) -> list[Line]:
    """Long lines choose their ink first."""
    lines = []
    for core in sorted(cores, key=lambda core: -core.length / core.thickness):
        if line := find_line(grey, core, paper):
            erase(grey, line)
            lines.append(line)
    return lines


def _is_legible(text: str, confidence: float) -> bool:
    return confidence >= (_LEGIBLE if len(text) > 2 else _LEGIBLE_ALONE)


def _without(original: Grey, erased: Grey, illegible: Sequence[Line]) -> Grey:
    """What could not be read is put back: it is part of a picture, or a picture itself."""
    for line in illegible:
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in line.box)
        erased[y0:y1, x0:x1] = original[y0:y1, x0:x1]
    return erased


def _read_marks(grey: Grey, marks: Floats, text: Floats, paper: int, recognizer: Recognizer) -> list[Placed]:
    """The detector overlooks bullets, lone digits and dashes. Each is read in the band of the text beside it."""
    if not len(text):
        return []
    lines = []
    for x0, y0, x1, y1 in marks[np.argsort(marks[:, 1] - marks[:, 3], kind="stable")][:_MOST_MARKS].tolist():
        beside = text[(text[:, 1] < (y0 + y1) / 2) & (text[:, 3] > (y0 + y1) / 2)]
        top, bottom = y0, y1
        if len(beside):
            _, top, _, bottom = beside[np.maximum(beside[:, 0] - x1, x0 - beside[:, 2]).argmin()].tolist()
        top, bottom = min(top, y0), max(bottom, y1)
        core = Core((x0 + x1) / 2, (top + bottom) / 2, x1 - x0, 0.8 * (bottom - top), 0.0)
        tall_enough = len(beside) or y1 - y0 > 0.5 * np.median(text[:, 3] - text[:, 1])
        if tall_enough and (line := find_line(grey, core, paper)):
            erase(grey, line)
            lines.append(line)
    read = read_lines(split_lines(lines, as_boxes([])), recognizer, {})
    return [place(line, reading) for line, reading in read if reading.mean_confidence >= _LEGIBLE_MARK]


def _illegible_share(lines: Sequence[Line], placed: Sequence[Placed], pictures: Floats) -> float:
    """By length, of the long lines outside pictures. A line that gives far too few characters is lost too."""

    def length(some: Sequence[Line]) -> float:
        boxes = outside(as_boxes([line.box for line in some if line.width > _LONG_LINE * line.height]), pictures)
        return float((boxes[:, 2:] - boxes[:, :2]).max(axis=1).sum())

    seen = length(lines)
    read = length([p.line for p in placed if len(p.reading.text) > 0.5 * p.line.width / p.line.height])
    return max(0.0, 1 - read / seen) if seen else 0.0
