"""Tables that the shipped model reads wrongly. Take one off the list when new weights read it."""

import pytest

MISSES = {
    "test_a_gutter_little_wider_than_a_space_parts_columns",
    "test_a_heading_is_not_cut_after_its_equals_sign",
    "test_a_note_in_the_last_ruled_row_is_outside_the_table",
    "test_a_section_heading_spans_though_it_happens_to_top_a_column",
    "test_a_table_ends_before_a_chart_and_its_title_that_are_ruled_off_like_its_rows",
    "test_a_title_before_the_repeated_header_parts_two_tables",
    "test_one_space_parts_figures_only_where_they_cannot_be_one_value[1.5 3.5-1.5|3.5]",
    "test_repeated_subheadings_give_headings_their_columns",
    "test_sparse_labels_have_their_own_column_between_walls",
}


@pytest.fixture(autouse=True)
def expect_misses(request):
    if request.node.name in MISSES:
        request.applymarker(pytest.mark.xfail(reason="the model misreads it", strict=True))
