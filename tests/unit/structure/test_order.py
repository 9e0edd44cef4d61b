"""Reading order, by the shipped weights."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docparse.model.document import BlockType
from docparse.model.geometry import as_boxes
from docparse.ordering import reading_order
from docparse.ordering.decoding import doubts, likeliest_order
from docparse.ordering.pieces import Piece, sides_of

LEFT, RIGHT, WIDE = (50, 290), (310, 550), (50, 550)
missed = pytest.mark.xfail(reason="the model misreads it", strict=True)


def order(blocks, drawn="", floats="", headings="", captions="", texts=None, frames=()):
    """`blocks` maps a letter to ((left, right), top, bottom); `drawn` is the content order."""
    names, pieces = sorted(blocks, reverse=True), []
    for name in names:
        (left, right), top, bottom = blocks[name]
        kind = BlockType.FIGURE if name in floats else BlockType.HEADING if name in headings else BlockType.PARAGRAPH
        kind = BlockType.CAPTION if name in captions else kind
        text = (texts or {}).get(name, "" if name in floats else "Title" if name in headings else "Whole.")
        place = (drawn.index(name),) * 2 if name in drawn else None
        slack = (right - left) / 2 * (text.endswith(".") and bottom - top > 20)
        box, size = (left, top, right, bottom), 10.0 * bool(text)
        pieces.append(Piece(kind, box, place, size, text, text, name in headings, 0, slack))
    return "".join(names[n] for n in reading_order(pieces, sides_of(as_boxes(frames))))


COLUMNS = {"a": (LEFT, 100, 200), "b": (LEFT, 220, 400), "c": (RIGHT, 100, 200), "d": (RIGHT, 220, 400)}


def test_columns_whose_paragraphs_line_up_are_not_read_as_rows():
    assert order(COLUMNS) == "abcd"


@missed
def test_cards_drawn_row_by_row_are_read_so():
    assert order(COLUMNS, drawn="acbd") == "acbd"


def test_a_title_drawn_last_is_read_first():
    assert order(COLUMNS | {"t": (WIDE, 50, 80)}, drawn="cdabt") == "tabcd"


def test_a_heading_across_the_columns_divides_them():
    blocks = COLUMNS | {"h": (WIDE, 203, 217)}
    assert order(blocks, drawn="achbd", headings="h") == order(blocks, headings="h") == "achbd"


@missed
def test_a_line_across_the_columns_divides_them_though_they_are_drawn_on_past_it():
    assert order(COLUMNS | {"h": (WIDE, 203, 217)}, drawn="abcdh") == "achbd"


def test_a_column_runs_on_below_a_figure_if_it_is_drawn_so():
    blocks = COLUMNS | {"f": (WIDE, 203, 217)}
    assert order(blocks, drawn="abcd", floats="f").replace("f", "") == "abcd"


def test_a_story_starts_again_from_the_left_under_a_wide_figure_if_it_is_drawn_so():
    blocks = COLUMNS | {"b": (LEFT, 380, 560), "d": (RIGHT, 380, 560), "f": (WIDE, 215, 365)}
    texts = {"a": "I cut", "c": "my wood and", "b": "then I", "d": "left."}
    assert order(blocks, drawn="acbd", floats="f", texts=texts).replace("f", "") == "acbd"
    assert order(blocks, drawn="abcd", floats="f", texts=texts).replace("f", "") == "abcd"


@missed
def test_a_figure_across_the_columns_divides_them_if_they_are_drawn_so():
    assert order(COLUMNS | {"f": (WIDE, 203, 217)}, drawn="acbd", floats="f") == "acfbd"


def test_a_column_runs_on_past_a_quotation_set_between_columns():
    blocks = COLUMNS | {"z": (RIGHT, 50, 90), "q": ((200, 400), 150, 210)}
    assert order(blocks, drawn="abzcdq").startswith("ab")


def test_a_column_that_has_passed_a_quotation_runs_on_to_its_end():
    blocks = COLUMNS | {"e": (LEFT, 410, 450), "z": (RIGHT, 50, 90), "q": ((200, 400), 150, 210)}
    assert order(blocks, drawn="abezcdq").startswith("abe")


def test_a_heading_is_followed_by_its_text_though_that_was_drawn_first():
    blocks = COLUMNS | {"h": (LEFT, 203, 217)}
    assert order(blocks, drawn="bahcd", headings="h") == "ahbcd"


def test_a_figure_drawn_out_of_turn_is_read_where_it_stands():
    blocks = {"a": (WIDE, 100, 200), "f": (WIDE, 210, 300), "b": (WIDE, 310, 400)}
    assert order(blocks, drawn="abf", floats="f") == "afb"


def test_a_caption_beside_its_figure_follows_it():
    blocks = {"f": ((50, 400), 100, 300), "c": ((410, 550), 100, 200), "h": ((50, 200), 330, 350)}
    assert order(blocks, drawn="fhc", floats="f", captions="c", headings="h") == "fch"


def test_a_centred_formula_comes_before_the_short_line_under_it():
    blocks = {"a": (WIDE, 100, 200), "b": ((250, 350), 210, 230), "c": ((50, 90), 240, 250), "d": (WIDE, 260, 300)}
    assert order(blocks) == "abcd"


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(0, 40) | st.just(600), st.integers(0, 2**32))
def test_any_boxes_are_each_read_once(count, seed):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, 12, (count, 2)) * 50
    boxes = as_boxes(np.hstack([corners, corners + rng.integers(0, 5, (count, 2)) * 40]))
    kinds, places = list(BlockType), [None, (0, 0), (3, 8), (5, 6)]
    pieces = [
        Piece(kinds[rng.integers(len(kinds))], tuple(box), places[rng.integers(4)], rng.choice([0, 0.01, 10, 900]))
        for box in boxes.tolist()
    ]
    assert sorted(reading_order(pieces, sides_of(boxes[:5]))) == list(range(count))


def test_a_centred_title_comes_before_a_short_heading_at_the_margin():
    blocks = {"t": ((150, 460), 100, 120), "h": ((72, 130), 200, 212), "a": (LEFT, 220, 700), "b": (RIGHT, 200, 700)}
    assert order(blocks, drawn="thab", headings="th") == "thab"


def test_a_block_drawn_out_of_turn_does_not_lead_into_the_next_column():
    blocks = {"a": (LEFT, 100, 150), "b": (LEFT, 160, 180), "c": (LEFT, 190, 400), "d": (RIGHT, 100, 150)}
    assert order(blocks | {"e": (RIGHT, 165, 400)}, drawn="acbde") == "abcde"


def test_a_column_that_starts_higher_is_still_read_second():
    blocks = {"a": (LEFT, 140, 200), "b": (LEFT, 210, 400), "c": (RIGHT, 100, 120), "d": (RIGHT, 130, 400)}
    assert order(blocks, drawn="abcd") == "abcd"


def test_side_headings_are_read_with_their_text():
    keys, text = (50, 130), (150, 550)
    blocks = {"a": (keys, 100, 112), "b": (text, 100, 200), "c": (keys, 210, 222), "d": (text, 210, 300)}
    assert order(blocks, drawn="acbd") == order(blocks) == "abcd"


def test_a_wide_gap_across_the_columns_ends_a_section():
    assert order(COLUMNS | {"b": (LEFT, 260, 400), "d": (RIGHT, 260, 400)}) == "acbd"


def test_an_article_is_finished_before_the_one_under_it_starts():
    upper = {"a": ((50, 200), 100, 200), "b": ((210, 380), 100, 200), "c": ((390, 550), 100, 200)}
    lower = {"h": ((50, 250), 210, 222), "d": ((50, 250), 230, 400), "f": ((260, 550), 210, 400)}
    assert order(upper | lower, drawn="ahdbc", floats="f", headings="h") == "abchdf"


def test_a_picture_that_runs_in_under_the_next_column_leaves_that_column_whole():
    blocks = {"f": ((50, 360), 20, 230), "a": (LEFT, 260, 400), "b": (RIGHT, 100, 200), "c": (RIGHT, 205, 265)}
    assert order(blocks | {"d": (RIGHT, 275, 400)}, drawn="bcda", floats="f") == "fabcd"


def test_an_indented_line_whose_box_reaches_into_the_next_paragraph_is_read_first():
    blocks = {"a": ((83, 469), 107, 130), "b": ((63, 524), 123, 159)}
    assert order(blocks, drawn="ab") == order(blocks) == "ab"


def test_dates_drawn_each_after_its_event_stay_with_it():
    events = {name: ((30, 370), 100 + 80 * n, 145 + 80 * n) for n, name in enumerate("aceg")}
    dates = {name: ((410, 570), 116 + 80 * n, 160 + 80 * n) for n, name in enumerate("bdfh")}
    assert order(events | dates, drawn="abcdefgh") == "abcdefgh"
    assert order(events | dates, drawn="acegbdfh") == "acegbdfh"


def test_a_row_of_titles_stays_with_its_columns_though_it_is_drawn_first():
    top = {"i": (LEFT, 20, 32), "n": (RIGHT, 20, 32), "s": (LEFT, 70, 86), "t": (RIGHT, 70, 86)}
    under = {"a": (LEFT, 120, 200), "c": (RIGHT, 120, 150)}
    assert order(top | under, drawn="instac", headings="st") == "insatc"


def test_a_number_that_is_flush_right_is_no_title_of_its_column():
    blocks = {"i": (LEFT, 20, 40), "n": ((420, 550), 20, 40), "a": (LEFT, 80, 200), "c": (RIGHT, 80, 150)}
    assert order(blocks, drawn="inac", headings="in") == "inac"


def test_a_sentence_runs_on_past_a_side_box_at_the_foot_of_its_column():
    blocks = {"a": (LEFT, 100, 200), "b": (LEFT, 205, 400), "s": ((58, 282), 425, 500), "c": (RIGHT, 100, 300)}
    blocks["d"], texts = (RIGHT, 305, 505), {"b": "I cut my", "c": "wood."}
    assert order(blocks, texts=texts, frames=[(50, 415, 290, 508)]) == "abcds"


def test_the_answers_of_a_form_follow_their_questions_though_they_are_drawn_last():
    questions = {name: ((50, 400), 100 + 40 * n, 124 + 40 * n) for n, name in enumerate("aceg")}
    answers = {name: ((460, 540), 100 + 40 * n, 112 + 40 * n) for n, name in enumerate("bdfh")}
    texts = dict.fromkeys(questions, "Do you?") | dict.fromkeys(answers, "☐Yes☐No")
    assert order(questions | answers, drawn="acegbdfh", texts=texts) == "abcdefgh"


def test_a_lone_heading_in_the_margin_is_read_where_it_stands():
    blocks = {name: ((170, 550), 100 + 110 * n, 195 + 110 * n) for n, name in enumerate("abde")}
    assert order(blocks | {"c": ((50, 150), 320, 344)}, drawn="cabde", headings="c") == "abcde"


def test_a_passage_is_placed_whole_though_its_title_could_come_first():
    title, text, other, last = range(4)
    later, following = np.zeros((4, 4), np.float32), np.full((4, 4), -3, np.float32)
    later[title, text], later[other, title], later[other, text], later[other, last] = 4, 0.1, 6, 6
    later[last, text], later[last, title], following[title, text], following[title, other] = 6, 0.1, 3, 2
    assert likeliest_order(later - later.T, following) == [other, last, title, text]


def test_only_text_that_may_be_too_early_is_doubted():
    later = np.array([[0, 0, 9], [0, 0, -9], [-9, 9, 0]], np.float32)
    assert doubts(later, np.array([True, True, False])).tolist() == [0.5, 0, 0]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("edge", [np.nan, np.inf])
def test_a_box_with_no_finite_edge_loses_no_other(edge):
    assert sorted(order(COLUMNS | {"e": ((50, edge), 100, 200)})) == list("abcde")


def test_among_too_many_pieces_a_figure_stays_after_the_text_before_it():
    pieces = [Piece(BlockType.PARAGRAPH, (n, 0, n + 1, 9), (400 - n,) * 2, 9) for n in range(400)]
    pieces[7] = Piece(BlockType.FIGURE, (7, 0, 8, 9))
    assert reading_order(pieces, as_boxes([]))[-9:] == [8, 6, 7, 5, 4, 3, 2, 1, 0]
