"""The parts of OCR that need no model."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from docparse.inference.models.ocr import LINE_HEIGHT, LINE_WIDTHS
from docparse.model.geometry import as_boxes
from docparse.readers.image.canvas import ImageCanvas
from docparse.recover.fonts.alignment import align
from docparse.recover.letters import codes_of
from docparse.recover.ocr.image import TurnedCanvas, similarity
from docparse.recover.ocr.look_alikes import without_tex
from docparse.recover.ocr.order import content_order, with_options_abreast
from docparse.recover.ocr.recognition import Reading, Recognizer


def column(left, top, count, width=200):
    return [(left, top + 14 * row, left + width, top + 14 * row + 10) for row in range(count)]


def is_in_order(boxes):
    shuffled = np.random.default_rng(0).permutation(len(boxes))
    return shuffled[content_order(as_boxes(boxes)[shuffled], as_boxes([]))].tolist() == list(range(len(boxes)))


def test_prose_is_read_column_by_column_between_what_spans_the_columns():
    assert is_in_order([(100, 0, 320, 14), *column(0, 30, 9), *column(220, 30, 7), *column(0, 180, 2, 420)])


def test_columns_are_told_apart_though_their_gutter_is_narrow_and_a_line_crosses_it():
    left, right = column(0, 0, 30), column(203, 0, 30)
    left[12] = (0, left[12][1], 210, left[12][3])
    assert is_in_order([*left, *right])


def test_a_table_is_read_row_by_row():
    assert is_in_order([(80 * c, 14 * r, 80 * c + 40, 14 * r + 10) for r in range(5) for c in range(4)])


@pytest.mark.parametrize(("letters", "order"), [("ABCD", [0, 1, 2, 3]), ("WXYZ", [0, 2, 1, 3])])
def test_answers_that_stand_abreast_make_no_columns(letters, order):
    boxes = as_boxes([box for pair in zip(column(0, 0, 2), column(220, 0, 2), strict=True) for box in pair])
    assert (
        content_order(with_options_abreast(boxes, [f"{letter}) A fault" for letter in letters]), as_boxes([])).tolist()
        == order
    )


def test_list_markers_stay_with_their_items():
    assert is_in_order([box for pair in zip(column(0, 0, 4, 5), column(20, 0, 4), strict=True) for box in pair])


@given(st.lists(st.tuples(*[st.integers(0, 500)] * 2, st.integers(1, 300), st.integers(1, 30)), max_size=40))
def test_the_order_holds_every_line_once(rows):
    order = content_order(as_boxes([(x, y, x + width, y + height) for x, y, width, height in rows]), as_boxes([]))
    assert sorted(order.tolist()) == list(range(len(rows)))


def test_alignment_finds_ligatures_and_letters_with_no_glyph():
    spans = np.float32([[0, 0.5], [0.5, 1.1], [1.1, 1.6], [2.1, 2.6]])
    x = np.float32([0.25, 0.65, 0.95, 1.35, 1.85, 2.35])
    owners, between = align(spans, np.zeros(4, np.uint32), x, codes_of("afixes"))
    assert (owners.tolist(), between.tolist()) == ([0, 1, 1, 2, 2, 3], [False] * 4 + [True, False])


class Blots:
    """Reads every dark frame as an x, and notes the shapes that it was sent."""

    def __init__(self):
        self.shapes = set()

    def metadata(self, model):
        return {"character": "x"}

    def run(self, model, requests):
        self.shapes |= {request["image"].shape for request in requests}
        darkest = (request["image"][0, 0].min(axis=0).reshape(-1, 8).min(axis=1) for request in requests)
        first = np.array([[[1, 0, 0]]], np.int32)
        return [
            {"label": (frames < 128)[:, None] * first, "probability": np.ones((len(frames), 1)) * first}
            for frames in darkest
        ]


@given(st.integers(20, 60), st.integers(1, 150))
def test_lines_of_any_length_are_read_at_fixed_widths_and_keep_their_places(height, count):
    strip = np.full((height, height * count), 255, np.uint8)
    for number in range(count):
        strip[4:-4, height * number + height // 3 : height * number + 2 * height // 3] = 0
    engine = Blots()
    (reading,) = Recognizer(engine).read([strip])
    assert engine.shapes <= {(1, 1, LINE_HEIGHT, width) for width in LINE_WIDTHS}
    assert reading.x / height == pytest.approx(np.arange(count) + 0.5, abs=0.2)


@pytest.mark.parametrize("degrees", [0, 3, 90, 182, 270])
def test_a_turned_canvas_draws_what_its_coordinates_say(degrees):
    image = Image.new("L", (200, 200), 255)
    image.paste(0, (140, 40, 150, 50))
    to_source = similarity(100, 100, math.radians(degrees), 2)
    x, y, _ = np.linalg.inv(to_source) @ [145, 45, 1]
    drawn = TurnedCanvas(ImageCanvas(image, 72), to_source).render((x - 5, y - 5, x + 5, y + 5), 288)
    assert np.argwhere(drawn[..., 0] < 128).mean(axis=0) == pytest.approx([19.5, 19.5], abs=1.5)


@pytest.mark.parametrize(
    ("read", "sure", "text"),
    [("Al_{2}O_{3}", 0.6, "Al2O3"), ("HfO_2", 0.6, "HfO2"), ("part_2", 0.99, "part_2"), ("{a}", 0.6, "{a}")],
)
def test_tex_that_the_recogniser_makes_up_is_dropped(read, sure, text):
    reading = Reading.certain(read, range(len(read)))
    reading.confidence[[character in "_{}" for character in read]] = sure
    assert without_tex(reading).text == text
