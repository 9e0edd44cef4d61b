"""Reading one area of a page from its pixels."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.inference.engine import Engine
from docparse.model.geometry import Affine, Floats, areas, as_boxes, overlap_areas
from docparse.model.glyphs import Glyphs
from docparse.model.page import PageContent
from docparse.recover.areas import Area
from docparse.recover.clean.dewarp import Warp
from docparse.recover.letters import is_han
from docparse.recover.marks.scanned import with_scanned_boxes, with_scanned_strikes
from docparse.recover.ocr.artwork import Artwork, find_artwork, outside
from docparse.recover.ocr.cells import unread_cells
from docparse.recover.ocr.detection import CORE_HEIGHT, typical_thickness
from docparse.recover.ocr.fractions import take_fractions
from docparse.recover.ocr.gathering import rows_of_line, take_lines, take_marks, take_rows, with_underline
from docparse.recover.ocr.hidden import borrow_readings
from docparse.recover.ocr.image import Grey, blob_boxes, middle_level
from docparse.recover.ocr.legibility import (
    EM_WITHOUT_TEXT,
    find_unread,
    fits_its_place,
    is_sure,
    sort_by_legibility,
    without_false_detections,
    without_signatures,
)
from docparse.recover.ocr.lines import LineImage, erase
from docparse.recover.ocr.look_alikes import as_figures_in_columns
from docparse.recover.ocr.order import content_order, with_options_abreast
from docparse.recover.ocr.placement import ReadLine
from docparse.recover.ocr.preparation import prepare
from docparse.recover.ocr.reading import at_a_glance, is_ideographic_text, read_lines
from docparse.recover.ocr.recognition import Recognizer
from docparse.recover.ocr.rules import take_rules
from docparse.recover.ocr.seals import Seal, read_seals
from docparse.recover.ocr.show_through import without_show_through
from docparse.recover.ocr.splitting import split_lines
from docparse.recover.ocr.strays import without_strays
from docparse.recover.ocr.to_glyphs import to_glyphs
from docparse.recover.ocr.vertical import with_characters_upright

_INK_ON_PAPER = 0.6
_THICK, _ASKEW = 1.55, 0.15
"""In ems, and in radians."""
_SURE, _CLEARLY_BETTER, _AS_GOOD, _MOSTLY = 0.93, 1.2, 0.85, 0.65
_MAY_BE_MARK, _MAY_BE_ROW, _FEWEST_LIKELY, _ROWS_TRIED = 0.3, 0.7, 0.3, 12
_RULE_TRACE, _FEWEST_STACKED = 6, 3
_PAST_PICTURE = 4.0
"""In ems."""
_BLANK = 0.002


class Scan(Struct, frozen=True):
    """In the pixels of an image on which the text is upright and level."""

    to_page: Affine
    glyphs: Glyphs
    rules: Floats
    artwork: Artwork
    illegible: float
    """The share of the text that was seen and could not be read."""
    unread_lines: int
    """How many of those lines are plainly text."""
    warp: Warp | None
    seals: list[Seal]

    @property
    def is_blank(self) -> bool:
        art = self.artwork
        boxes = (self.glyphs.box, self.rules, art.fills, art.drawings, art.pictures)
        return art.coverage < _BLANK and not any(map(len, boxes))


def read_area(content: PageContent, area: Area, known: Floats, hidden: Glyphs, engine: Engine) -> Scan:
    """`known` boxes hold text that needs no reading, and `hidden` is what a scanner says the area reads."""
    recognizer = Recognizer(engine)
    image, cores = prepare(content, area.box, area.scanned, known, engine, recognizer)
    em = typical_thickness(cores) / CORE_HEIGHT if cores else EM_WITHOUT_TEXT
    paper = image.paper
    cores = without_show_through(image.grey, cores, em, paper, recognizer)
    remains = image.grey.copy()
    blobs = blob_boxes(ink := (remains < int(_INK_ON_PAPER * paper)).view(np.uint8))
    fractions = take_fractions(remains, blobs, cores, em, paper, recognizer)
    rules = take_rules(remains, blobs, cores, em)
    lines = split_lines(take_lines(remains, cores, rules, em, paper), rules)
    lines = [with_underline(line, image.grey, rules) for line in lines]
    borrowed = borrow_readings(lines, hidden, image, recognizer)
    ideographic = bool(is_han(content.glyphs.code).any())
    read = read_lines(lines, recognizer, borrowed, ideographic)
    ideographic = ideographic or is_ideographic_text(reading for _, reading in read)
    read = with_characters_upright(read, image.to_page, recognizer)
    read = _with_rows_parted(read, rules, em, recognizer, ideographic)
    read, signatures = without_signatures(as_figures_in_columns(read))
    kept, illegible = sort_by_legibility(read, em, image.grey.shape)
    kept += fractions

    _put_back(remains, image.grey, illegible + signatures, kept)
    artwork = find_artwork(remains, _boxes(kept), em, paper)
    late, artwork = _read_overlooked(remains, artwork, _boxes(kept), rules, em, recognizer, ideographic)
    kept = without_strays(
        as_figures_in_columns(without_false_detections(kept, artwork.pictures) + late), em, remains.shape[1]
    )

    # Text that runs up a margin would tie together all the rows beside it.
    groups = ([each for each in kept if (each[0].turn == 0) == is_horizontal] for is_horizontal in (True, False))
    glyphs = to_glyphs([each for group in groups for each in _in_order(group, rules)], image)
    glyphs, boxes = with_scanned_boxes(
        with_scanned_strikes(glyphs, ink, rules, em), ink, outside(blobs, artwork.pictures), em
    )
    rules = np.vstack([rules, _fresh(artwork.faint_rules, rules, _boxes(late))])
    return Scan(
        image.to_page,
        glyphs,
        outside(_not_in_pictures(rules, artwork.pictures, em), boxes),
        replace(artwork, drawings=outside(artwork.drawings, boxes)),
        *find_unread([line for line, _ in read], kept, artwork.pictures, em, recognizer),
        image.warp,
        read_seals(image, recognizer),
    )


def _in_order(read: list[ReadLine], rules: Floats) -> list[ReadLine]:
    boxes = with_options_abreast(_boxes(read), [reading.text for _, reading in read])
    return [read[number] for number in content_order(boxes, rules)]


def _with_rows_parted(
    read: list[ReadLine], rules: Floats, em: float, recognizer: Recognizer, ideographic: bool
) -> list[ReadLine]:
    """Tight rows can pass for one thick, slanted or vertical line. They are parted where they then read better."""
    result = []
    for line, reading in read:
        # The recogniser reads a column of figures from the top down as surely as a number.
        is_column = line.turn == 1 and reading.text.isdigit()
        is_odd = is_column or (abs(line.angle) > _ASKEW and reading.mean_confidence < _SURE)
        rows = rows_of_line(line, em) if is_odd or (line.turn == 0 and line.height > _THICK * em) else []
        parts = read_lines(split_lines(rows, rules), recognizer, {}, ideographic) if rows else []
        # And it reads the sideways digits of a number one by one. Those are wider than high.
        is_column &= all(len(own.text) > 1 or part.width < part.tightened(0).height for part, own in parts)
        needed = _AS_GOOD * reading.evidence if is_column else _CLEARLY_BETTER * reading.evidence + 0.5
        result += parts if sum(own.evidence for _, own in parts) > needed else [(line, reading)]
    return result


def _read_overlooked(
    remains: Grey, artwork: Artwork, text: Floats, rules: Floats, em: float, recognizer: Recognizer, ideographic: bool
) -> tuple[list[ReadLine], Artwork]:
    """What the detector missed: marks, drawings that prove to be rows of text, and the last cells of tables."""
    if not len(text):
        return [], artwork
    paper = middle_level(remains[::8, ::8])

    def read_marks(boxes: Floats) -> list[ReadLine]:
        marks = split_lines(take_marks(remains, boxes, text, rules, paper), as_boxes([]))
        pairs = zip(marks, at_a_glance(marks, recognizer), strict=True)
        marks = [line for line, own in pairs if own > _MAY_BE_MARK or _is_straight_sign(line, em)]
        read = read_lines(marks, recognizer, {}, ideographic)
        return [each for each in read if is_sure(each) or fits_its_place(each, text, em)]

    found, is_drawing = read_marks(outside(artwork.marks, text)), []
    drawn = remains.copy() if len(artwork.drawings) else remains
    for box in artwork.drawings.tolist():
        lines = split_lines(take_rows(drawn, box, em, paper), rules)
        tried = at_a_glance(lines[:: len(lines) // _ROWS_TRIED + 1], recognizer)
        is_hopeless = sum(own > _MAY_BE_ROW for own in tried) < _FEWEST_LIKELY * len(tried)
        rows = [] if is_hopeless else read_lines(lines, recognizer, {}, ideographic)
        sure = list(filter(is_sure, rows))
        is_drawing.append(len(sure) <= _MOSTLY * len(rows))
        found += [] if is_drawing[-1] else sure
    ink = (remains < int(_INK_ON_PAPER * paper)).view(np.uint8)
    found += read_marks(unread_cells(ink, np.vstack([text, _boxes(found)]), artwork.pictures, em))
    return found, replace(artwork, drawings=artwork.drawings[np.array(is_drawing, bool)])


def _is_straight_sign(line: LineImage, em: float) -> bool:
    """The draft can pass over a lone 1, a dash or an equals sign."""
    height = line.tightened(0).height
    return 2 * line.width < height > em / 2 or 1.5 * height < line.width > em / 2 > height


def _fresh(faint: Floats, rules: Floats, late: Floats) -> Floats:
    """A rule that was painted out can leave a faint one beside it. So can a column of figures that was read `late`."""
    faint = faint[[np.count_nonzero(overlap_areas(late, rule)) < _FEWEST_STACKED for rule in faint.tolist()]]
    return outside(faint, rules + np.array([-1, -1, 1, 1], np.float32) * _RULE_TRACE)


def _not_in_pictures(rules: Floats, pictures: Floats, em: float) -> Floats:
    """A speckled band in a table passes for a picture. The rules of its row run on past it."""
    for picture in pictures.tolist():
        within = overlap_areas(rules, picture) / areas(rules)
        beyond = (1 - within) * (rules[:, 2] - rules[:, 0])
        rules = rules[(within <= 0.5) | (beyond > _PAST_PICTURE * em)]
    return rules


def _boxes(read: Sequence[ReadLine]) -> Floats:
    return as_boxes([line.box for line, _ in read])


def _put_back(remains: Grey, original: Grey, illegible: Sequence[LineImage], kept: Sequence[ReadLine]) -> None:
    """What could not be read is part of a picture, or a picture itself."""
    boxes, touched = _boxes(kept), np.zeros(len(kept), bool)
    for line in illegible:
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in line.box)
        remains[y0:y1, x0:x1] = original[y0:y1, x0:x1]
        touched |= overlap_areas(boxes, line.box) > 0
    for line, _ in compress(kept, touched):
        erase(remains, line)
