"""Reading order, on boxes alone."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from docparse.model.geometry import as_boxes
from docparse.ordering import UNRANKED, reading_order

LEFT, RIGHT, WIDE = (50, 290), (310, 550), (50, 550)


def order(blocks, drawn="", floats="", headings=""):
    """`blocks` maps a letter to ((left, right), top, bottom); `drawn` is the content order."""
    names = sorted(blocks, reverse=True)
    boxes = as_boxes([(blocks[n][0][0], blocks[n][1], blocks[n][0][1], blocks[n][2]) for n in names])
    ranks = np.array([drawn.index(name) if name in drawn else UNRANKED for name in names])
    masks = (np.array([name in chosen for name in names]) for chosen in (floats, headings))
    return "".join(names[n] for n in reading_order(boxes, ranks, *masks))


COLUMNS = {"a": (LEFT, 100, 200), "b": (LEFT, 220, 400), "c": (RIGHT, 100, 200), "d": (RIGHT, 220, 400)}


def test_columns_whose_paragraphs_line_up_are_not_read_as_rows():
    assert order(COLUMNS) == "abcd"


def test_cards_drawn_row_by_row_are_read_so():
    assert order(COLUMNS, drawn="acbd") == "acbd"


def test_a_title_drawn_last_is_read_first():
    assert order(COLUMNS | {"t": (WIDE, 50, 80)}, drawn="cdabt") == "tabcd"


def test_a_heading_across_the_columns_divides_them():
    assert order(COLUMNS | {"h": (WIDE, 203, 217)}, drawn="abcdh") == "achbd"


def test_a_column_runs_on_below_a_figure_if_it_is_drawn_so():
    blocks = COLUMNS | {"f": (WIDE, 203, 217)}
    assert order(blocks, drawn="abcd", floats="f") == "abcfd"
    assert order(blocks, drawn="acbd", floats="f") == "acfbd"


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
    assert order(blocks, drawn="fhc", floats="fc") == "fch"


def test_a_centred_formula_comes_before_the_short_line_under_it():
    blocks = {"a": (WIDE, 100, 200), "b": ((250, 350), 210, 230), "c": ((50, 90), 240, 250), "d": (WIDE, 260, 300)}
    assert order(blocks) == "abcd"


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(0, 40) | st.just(600), st.integers(0, 2**32))
def test_any_boxes_are_each_read_once(count, seed):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, 12, (count, 2)) * 50
    boxes = as_boxes(np.hstack([corners, corners + rng.integers(0, 5, (count, 2)) * 40]))
    assert sorted(reading_order(boxes, rng.integers(UNRANKED, 9, count), rng.random(count) < 0.4)) == list(range(count))


def test_a_centred_title_comes_before_a_short_heading_at_the_margin():
    heading, left, right, title = [72, 200, 130, 212], [72, 220, 300, 700], [312, 200, 540, 700], [150, 100, 460, 120]
    boxes = as_boxes([heading, left, right, title])
    assert reading_order(boxes, np.array([1, 2, 3, 0])) == [3, 0, 1, 2]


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
