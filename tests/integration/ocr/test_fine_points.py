"""Narrow gutters, false rules, miscounted strokes and signatures, each on a small generated page."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from docparse.recover.ocr.artwork import Artwork
from docparse.recover.ocr.detection import Core
from docparse.recover.ocr.gathering import take_lines
from docparse.recover.ocr.image import blob_boxes
from docparse.recover.ocr.legibility import without_signatures
from docparse.recover.ocr.lines import LineImage
from docparse.recover.ocr.look_alikes import settle_look_alikes
from docparse.recover.ocr.order import content_order
from docparse.recover.ocr.placement import place
from docparse.recover.ocr.recognition import Reading, Recognizer
from docparse.recover.ocr.rules import take_rules
from docparse.recover.ocr.scan import _is_straight_sign, _read_overlooked
from docparse.recover.ocr.scripts import find_scripts
from docparse.recover.ocr.splitting import split_lines
from tests.integration.ocr.test_lost_ink import seen, texts
from tests.integration.ocr.test_worn_print import FONT, NO_RULES, strokes


def misread(shown, taken, confidence=0.6):
    """A line and a reading of it, which has a blank for each character that it lacks. It doubts its mistakes."""
    image = Image.new("L", (round(FONT.getlength(shown)) + 2, 36), 255)
    ImageDraw.Draw(image).text((0, -8), shown, 0, FONT)
    kept = [at for at, each in enumerate(taken) if each not in "_ "]
    x = [(FONT.getlength(shown[:at]) + FONT.getlength(shown[: at + 1])) / 2 for at in kept]
    reading = Reading.certain("".join(taken[at] for at in kept), x)
    reading.confidence[[shown[at] != taken[at] for at in kept]] = confidence
    reading.spaced[:] = [taken[at - 1 : at] == " " for at in kept]
    return LineImage(np.array(image), 1 - np.float32(image) / 255, 255, np.eye(3)), reading


def settled(*lines, ideographic=False):
    return [reading.text for reading in settle_look_alikes(*zip(*lines, strict=True), ideographic)]


@pytest.mark.parametrize(
    ("shown", "taken"),
    [
        ("(ii) its rules", "(i_) its rules"),
        ("under (viii) above", "under (vi_i) above"),
        ("under (vi) above", "under (vi) above"),
        ("iii. Records", "i_i. Records"),
        ("Part III of it", "Part I_I of it"),
        ("Part VII of it", "Part VII of it"),
        ("ARTICLE II.", "ARTICLE IT."),
        ("more...and", "more._.and"),
        ("from a..z", "from a..z"),
        ("xsl:template", "xsl;template"),
        ("first; second", "first; second"),
        ("<table>", "_table_"),
    ],
)
def test_strokes_and_dots_are_counted_in_the_ink(shown, taken):
    assert settled(misread(shown, taken)) == [shown.replace(" ", "")]


def test_a_doubtful_semicolon_with_a_tail_stays():
    line, reading = misread("first; second", "first; second")
    reading.confidence[:] = 0.6
    assert settled((line, reading)) == ["first;second"]


def test_the_ring_of_an_at_sign_is_no_bracket():
    assert settled(misread("ann @mill.org", "ann(@mill.org")) == ["ann@mill.org"]


@pytest.mark.parametrize(("confidence", "expected"), [(0.55, "xsl:text"), (0.85, "xs1:text")])
def test_a_guessed_one_gives_way_to_the_pages_spelling(confidence, expected):
    assert settled(misread("xsl:text", "xs1:text", confidence), misread("xsl:if", "xsl:if"))[0] == expected


@pytest.mark.parametrize(("shown", "taken"), [("典型违规发放", "典型速规发放"), ("按照法规发放", "按照法规发放")])
def test_a_doubtful_ideograph_is_read_as_its_twin(shown, taken):
    line, reading = misread(shown, taken)
    reading.confidence[2] = 0.6
    assert settled((line, reading), misread("银行违规在先", "银行违规在先"), ideographic=True)[0] == shown


@pytest.mark.parametrize(("rows", "columns"), [(16, 2), (4, 1)])
def test_a_gutter_as_narrow_as_a_word_space_parts_long_columns(rows, columns):
    tops = range(20, 20 + 24 * rows, 24)
    ink = [(x, top, x + 4, top + 18) for top in tops for x in (*range(40, 300, 8), *range(309, 560, 8))]
    grey = strokes(*ink, (304, 36, 305, 37), size=(600, 440))
    lines = split_lines(take_lines(grey, [Core(300, top + 9, 510, 10, 0) for top in tops], NO_RULES, 22, 255), NO_RULES)
    boxes = np.float32([line.box for line in lines])
    assert (boxes[content_order(boxes, NO_RULES), 0] > 200).tolist() == ([False] * rows + [True] * rows)[
        : rows * columns
    ]


def test_the_dots_of_a_tint_are_no_rule_through_the_text_on_it():
    grey = strokes(*((x, y, x + 2, y + 2) for x in range(150, 250, 5) for y in range(20, 220, 8)), size=(400, 240))
    rules = take_rules(grey, blob_boxes(np.uint8(grey == 0)), [Core(200, 120, 312, 12, 0)], 28)
    assert not len(rules)


def test_the_bars_of_bold_ideographs_are_no_rule():
    grey = strokes(*((x, 31, x + 13, 33) for x in range(40, 360, 14)))
    assert not len(take_rules(grey, NO_RULES, [Core(200, 38, 320, 7, 0)], 13))


@pytest.mark.parametrize(("confidence", "is_read"), [(0.7, False), (0.95, True)])
def test_a_doubtful_signature_gives_no_name(confidence, is_read):
    body = [seen("thesurveyteamwalkedeveryrow", 0, top) for top in range(0, 120, 30)]
    line, reading = seen("Natsto,Magett", 0, 200, confidence)
    kept, _ = without_signatures([*body, (line.loosened(0.5), reading)])
    assert ("Natsto,Magett" in texts(kept)) == is_read


def test_the_hatching_of_a_drawing_is_not_given_to_the_largest_model(engine):
    image, asked = Image.new("L", (900, 800), 255), []
    for top in range(380, 700, 30):
        for x in range(100, 800, 9):
            ImageDraw.Draw(image).line([(x, top + x % 7), (x + x % 5, top + 24), (x + 9, top + 12)], 0, 2)
    counting = SimpleNamespace(
        metadata=engine.metadata,
        run=lambda model, requests: asked.extend([model] * len(requests)) or engine.run(model, requests),
    )
    artwork = Artwork(NO_RULES, NO_RULES, np.float32([(90, 370, 820, 720)]), NO_RULES, NO_RULES, 0.1)
    text = np.float32([(90, 60, 800, 90)])
    found, artwork = _read_overlooked(np.array(image), artwork, text, NO_RULES, 28, Recognizer(counting), False)
    assert (found, len(artwork.drawings), set(asked)) == ([], 1, {"ocr_draft_recognizer"})


def test_both_halves_of_a_masthead_come_before_the_columns():
    columns = [(x, y, x + 280, y + 18) for x in (0, 300) for y in range(40, 200, 22)]
    boxes = np.float32([(0, 0, 200, 18), (380, 0, 580, 18), *columns])
    assert content_order(boxes, np.float32([(0, 28, 580, 29)])).tolist() == list(range(len(boxes)))


@pytest.mark.parametrize(("word", "at", "is_spaced"), [("methods", 2, False), ("setup", 3, True)])
def test_a_space_with_no_gap_does_not_part_a_word(word, at, is_spaced):
    line, reading = misread(*[f"the  old  and  new  {word}"] * 2)
    reading.spaced[12 + at] = True
    assert place([(line, reading)]).spaced[12 + at] == is_spaced


@pytest.mark.parametrize(("text", "at", "is_raised"), [("assigned", 7, False), ("1100", 0, False), ("14th", 3, True)])
def test_a_broken_character_in_a_word_or_a_number_is_no_exponent(text, at, is_raised):
    ink = [(10 * n + 1, 0, 10 * n + 9, 7 if n == at else 14) for n in range(len(text))]
    grey = strokes(*ink, size=(10 * len(text), 20))
    line = LineImage(grey, np.float32(grey == 0), 255, np.eye(3))
    characters = place([(line, Reading.certain(text, range(5, 10 * len(text), 10)))])
    assert find_scripts(characters, *np.full((len(text), 2), (20, 14), np.float32).T)[0][at] == is_raised


@pytest.mark.parametrize(
    ("ink", "is_spared"),
    [([(1, 1, 5, 23)], True), ([(1, 9, 23, 11), (1, 17, 23, 19)], True), ([(1, 1, 23, 23)], False)],
    ids=["one", "equals", "blot"],
)
def test_a_sign_of_straight_strokes_is_read_whatever_the_draft_says(ink, is_spared):
    grey = strokes(*ink, size=(ink[0][2] + 1, 30))
    assert _is_straight_sign(LineImage(grey, np.float32(grey == 0), 255, np.eye(3)), 32) == is_spared
