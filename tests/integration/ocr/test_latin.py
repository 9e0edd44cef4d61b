"""Our own recogniser, and what it leaves to the larger ones."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageOps

from docparse.inference.models.ocr import DRAFT_RECOGNIZER, FOREIGN, LATIN_RECOGNIZER, RECOGNIZER
from docparse.recover.ocr.lines import LineImage
from docparse.recover.ocr.reading import read_strips
from docparse.recover.ocr.recognition import Recognizer
from tests.support import scans

SENTENCE = "The harbour earned $1,274.50 in March"


def line_of(text, size=32):
    image = scans.lettered([text], size).convert("L")
    pixels = np.pad(np.asarray(image.crop(ImageOps.invert(image).getbbox())), 1, constant_values=255)
    return LineImage(pixels, 1 - pixels / np.float32(255), 255, np.eye(3))


class Counting:
    def __init__(self, engine):
        self.requests, self._engine, self.metadata = Counter(), engine, engine.metadata

    def run(self, model, requests):
        self.requests[model] += len(requests)
        return self._engine.run(model, requests)


def test_clean_english_needs_no_larger_model(engine):
    counting = Counting(engine)
    (reading,) = read_strips([line_of(SENTENCE)], Recognizer(counting))
    assert reading.text == SENTENCE.replace(" ", "")
    assert +counting.requests == {LATIN_RECOGNIZER.name: 1}


def test_light_print_on_a_dark_ground_reads_the_same(engine):
    strip = line_of(SENTENCE).strip
    dark, light = Recognizer(engine).latin.read([strip, 255 - strip])
    assert dark.text == light.text == SENTENCE.replace(" ", "")


@pytest.mark.parametrize(
    "text", ["Revenue 收入 rose in 2024", "the café in Zürich", "a façade of stone", "where α ≤ 0.05 holds"]
)
def test_characters_that_it_lacks_come_from_a_larger_model(engine, text):
    line, recognizer = line_of(text), Recognizer(engine)
    assert FOREIGN in recognizer.latin.read([line.strip])[0].text
    assert read_strips([line], recognizer)[0].text == text.replace(" ", "")


def test_it_is_not_asked_when_the_user_chose_a_recogniser_for_another_alphabet(engine):
    counting = Counting(engine)
    recognizer = Recognizer(counting)
    recognizer.alphabet = frozenset("РЕСТОРАН")
    read_strips([line_of("РЕСТОРАН")], recognizer)
    assert set(+counting.requests) <= {DRAFT_RECOGNIZER.name, RECOGNIZER.name}


@settings(max_examples=40)
@given(st.integers(0, 10**9), st.sampled_from(["{:,}", "({:,})", "-{:,}", "${:,}.00", "{}%"]), st.integers(20, 44))
def test_figures_are_read_exactly(engine, number, form, size):
    text = form.format(number)
    assert read_strips([line_of(text, size)], Recognizer(engine))[0].text == text
