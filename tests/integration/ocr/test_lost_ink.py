"""Ink that is taken for a rule, for art or for a speck, and specks that are taken for text."""

import numpy as np
import pytest
from PIL import ImageDraw

import docparse
from docparse.model.geometry import as_boxes
from docparse.recover.lettering import Print
from docparse.recover.ocr.cells import unread_cells
from docparse.recover.ocr.detection import Core
from docparse.recover.ocr.gathering import take_lines, take_marks, with_underline
from docparse.recover.ocr.image import blob_boxes, similarity
from docparse.recover.ocr.legibility import sort_by_legibility
from docparse.recover.ocr.lines import LineImage
from docparse.recover.ocr.recognition import Reading, Recognizer
from docparse.recover.ocr.rules import take_rules
from docparse.recover.ocr.scan import _with_rows_parted
from docparse.recover.ocr.strays import without_strays
from tests.integration.ocr.test_worn_print import FONT, NO_RULES, letters, strokes
from tests.support.scans import encoded, lettered

TOPS = range(20, 212, 24)


def seen(text, left, top, confidence=1.0):
    grey = strokes((1, 1, 10 * len(text) - 1, 19), size=(10 * len(text), 20))
    reading = Reading.certain(text, range(5, 10 * len(text), 10))
    reading.confidence[:] = confidence
    return LineImage(grey, np.float32(grey == 0), 255, similarity(left, top)), reading


def texts(read):
    return [reading.text for _, reading in read]


@pytest.mark.parametrize(
    ("pieces", "count"),
    [
        ([(200, y, 202, y + height) for top in TOPS for y, height in ((top, 3), (top + 5, 9))], 0),
        ([(200, y, 202, y + 6) for y in range(20, 210, 10)], 1),
    ],
    ids=["the letter i in every line", "dashes"],
)
def test_pieces_that_line_up_are_a_rule_only_with_even_gaps(pieces, count):
    grey = strokes(*pieces, size=(400, 240))
    cores = [Core(200, top + 7, 312, 9, 0) for top in TOPS]
    rules = take_rules(grey, blob_boxes(np.uint8(grey == 0)), cores, 32)
    assert np.count_nonzero(rules[:, 3] - rules[:, 1] > 150) == count


def test_a_worn_rule_is_followed_to_its_end():
    grey = strokes((200, 10, 202, 100), *((200, y, 202, y + 14) for y in range(108, 200, 22)), size=(400, 300))
    rules = take_rules(grey, NO_RULES, [], 20)
    assert (rules[:, 3].max(), grey.min()) == (210, 255)


def test_a_dash_over_a_rule_is_no_part_of_the_figure_under_it():
    grey = strokes((200, 30, 208, 33), (200, 44, 210, 60))
    text, rules = as_boxes([(20, 43, 120, 61)]), as_boxes([(10, 37, 390, 39)])
    (line,) = take_marks(grey, as_boxes([(199, 29, 211, 61)]), text, rules, 255)
    assert line.box[1] > 37


def test_paragraphs_are_a_scan_though_an_emblem_has_most_of_the_detail():
    assert Print(length=386, share=0.4, density=0.11, in_prose=0.62).is_scan
    assert not Print(length=60, share=0.4, density=0.11, in_prose=0.62).is_scan


def test_the_tail_of_a_letter_is_not_erased_with_the_underline():
    original = strokes(*letters(30), (104, 30, 107, 50), (96, 47, 107, 50), (30, 47, 370, 49))
    grey, cores = original.copy(), [Core(200, 37, 312, 9, 0)]
    rules = take_rules(grey, NO_RULES, cores, 20)
    (line,) = take_lines(grey, cores, rules, 20, 255)
    tail = 49 - round(line.box[1]), 98 - round(line.box[0])
    assert (line.pixels[tail], with_underline(line, original, rules).pixels[tail]) == (255, 0)


def test_ink_that_is_left_in_a_row_and_a_column_is_a_cell():
    ink = np.uint8(strokes((200, 20, 204, 36), (300, 20, 304, 36), (40, 8, 380, 10)) == 0)
    text = as_boxes([(20, 18, 120, 38), (196, 48, 208, 68)])
    assert unread_cells(ink, text, NO_RULES, 20).tolist() == [[200, 20, 204, 36]]


@pytest.mark.parametrize(("left", "count"), [(200, 3), (300, 2)])
def test_a_doubtful_figure_is_kept_in_a_column(left, count):
    read = [seen("Ballots", 20, 100), seen("22", 200, 130), seen("16", left, 100, 0.7)]
    assert len(sort_by_legibility(read, 12, (900, 900))[0]) == count


def test_a_doubtful_list_marker_is_kept_before_its_item():
    read = [seen("Accountant", 60, 100), seen("i.", 20, 100, 0.7), seen("i.", 300, 100, 0.7)]
    assert [line.box[0] for line, _ in sort_by_legibility(read, 12, (900, 900))[0]] == [60, 20]


def test_a_short_number_among_sideways_headings_is_sideways():
    grey = np.rot90(
        strokes(*(box for top in (20, 60, 100) for box in letters(top)), *letters(140, stop=72), size=(400, 180))
    )
    cores = [*(Core(x, 200, 312, 9, np.pi / 2) for x in (27, 67, 107)), Core(147, 346, 12, 26, 0)]
    assert [line.turn for line in take_lines(grey.copy(), cores, NO_RULES, 20, 255)] == [1] * 4


def test_a_column_of_figures_is_not_one_number(engine):
    image = lettered([], sheet=(60, 200))
    for row, figure in enumerate(["5", "22", "7", "39"]):
        ImageDraw.Draw(image).text((50, 10 + 42 * row), figure, "black", FONT, anchor="ra")
    grey = np.rot90(np.array(image.convert("L"))).copy()
    line = LineImage(grey, 1 - np.float32(grey) / 255, 255, similarity(60, 0, np.pi / 2))
    read = [(line, Reading.certain("522739", range(10, 190, 30)))]
    assert texts(_with_rows_parted(read, NO_RULES, 32, Recognizer(engine), False)) == ["5", "22", "7", "39"]


@pytest.mark.parametrize(("margin", "kept"), [(["11", "F", "r."], []), (["1", "2", "3"], ["1", "2", "3"])])
def test_scraps_beyond_the_margin_are_dropped_but_row_numbers_are_kept(margin, kept):
    body = [seen("Received", 150, top) for top in TOPS]
    beside = [seen(text, 10, top, 1 if kept else 0.92) for text, top in zip(margin, TOPS, strict=False)]
    assert texts(without_strays(beside + body, 20, 1000)) == kept + texts(body)


def test_the_numbers_and_marks_of_questions_are_kept_beyond_the_margin():
    beside = [seen(text, 10, top, 0.92) for text, top in zip(["1.", "[2]", "3)"], TOPS, strict=False)]
    read = beside + [seen("Received", 150, top) for top in TOPS]
    assert texts(without_strays(read, 20, 1000)) == texts(read)


def test_line_numbers_that_touch_their_lines_are_set_aside(ocr_models):
    line = "the armature turns within the ring and"
    image = lettered([], sheet=(800, 1200))
    for row in range(1, 27):
        ImageDraw.Draw(image).text((110, 42 * row), line, "black", FONT)
        if row % 5 == 0:
            ImageDraw.Draw(image).text((100, 42 * row), str(row + 5), "black", FONT, anchor="ra")
    assert docparse.parse(encoded(image), models=ocr_models).markdown.split() == line.split() * 26


def test_a_title_across_the_strip_of_line_numbers_keeps_its_letters(ocr_models):
    image = lettered([], sheet=(1000, 1300))
    draw = ImageDraw.Draw(image)
    draw.text((180, 74), "DYNAMO ELECTRIC MACHINE", "black", FONT)
    for row in range(1, 27):
        draw.text((400, 70 + 42 * row), "the armature turns within the ring", "black", FONT)
        if row % 5 == 0:
            draw.text((390, 70 + 42 * row), str(row + 5), "black", FONT, anchor="ra")
    markdown = docparse.parse(encoded(image), models=ocr_models).markdown
    assert "DYNAMO ELECTRIC MACHINE" in markdown and "15" not in markdown


def test_a_heading_is_not_cut_where_a_space_falls_between_two_columns(ocr_models):
    image = lettered(["Fish species on IUCN Red List", "Potosi", "La Palma", "Butterfly", "Golden"])
    draw = ImageDraw.Draw(image)
    for row, name in enumerate(["Cyprinodon alvarezi", "Cyprinodon longidorsalis", "Ameca splendens", "Skiffia"], 1):
        draw.text((60 + FONT.getlength("Fish species on "), 60 + 1.7 * 32 * row), name, "black", FONT)
    for y in (52, 110, 335):
        draw.line([(50, y), (700, y)], "black", 2)
    assert ">Fish species on IUCN Red List<" in docparse.parse(encoded(image), models=ocr_models).markdown
