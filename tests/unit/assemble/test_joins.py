import copy

import pytest

from tests.unit.assemble.drafts import assembled, blocks_of, draft, heading, records, table


def test_a_paragraph_runs_over_columns_and_pages_and_keeps_every_box():
    first, second = draft("It began with an exam-", width=200, top=600), draft("ple and went", left=320, width=200)
    paragraph, note, figure = blocks_of(
        [first, second, draft("A note.", "footnote", top=650)], [draft("", "figure"), draft("on to end.", width=200)]
    )
    assert paragraph.text == "It began with an example and went on to end."
    assert [(origin.page, origin.box[0]) for origin in paragraph.origins] == [(1, 72), (1, 320), (2, 72)]
    assert [block.id for block in (paragraph, note, figure)] == [0, 1, 2]


def test_one_indented_line_at_the_foot_of_a_page_runs_on():
    page = [draft("上一段。", first_line_indent=20), draft("本年度收", left=92, width=440, top=700, lines=1)]
    assert blocks_of(page, [draft("入增长。")])[1].text == "本年度收入增长。"


def test_where_paragraphs_are_indented_an_unindented_line_runs_on_after_a_full_stop():
    assert len(blocks_of([draft("It ended.", first_line_indent=20)], [draft("Then more.")])) == 1


def test_chinese_joins_with_no_space():
    assert [block.text for block in blocks_of([draft("本年度收")], [draft("入增长。")])] == ["本年度收入增长。"]


@pytest.mark.parametrize(
    ("last", "following"),
    [
        (draft("It ended."), draft("Then more.")),
        (draft("A short last line", last_line_slack=300), draft("Then more.")),
        (draft("本年度收入"), draft("首行缩进。", first_line_indent=20)),
        (draft("It goes"), draft("smaller now.", size=8)),
        (draft("It goes"), heading("onwards")),
        (draft("Example, LLC\nNew York"), draft("Bill To\nCustomer")),
    ],
)
def test_separate_paragraphs_stay_apart(last, following):
    assert len(blocks_of([last], [following])) == 2


def test_a_table_runs_over_pages_and_drops_its_repeated_header():
    pages = records(
        [table([["Name", "Sum"], ["a", "1"]])],
        [draft("Table 1 (continued)", "caption", top=185, lines=1), table([["Name", "Sum"], ["b", "2"]])],
        [table([["c", "3"]])],
    )
    before = copy.deepcopy(pages)
    joined, caption = assembled(pages)[1]
    assert [(cell.row, cell.text) for cell in joined.table.cells[::2]] == [(0, "Name"), (1, "a"), (2, "b"), (3, "c")]
    assert joined.table.row_pages == [1, 1, 2, 3]
    assert caption.parent == joined.id
    assert pages == before


@pytest.mark.parametrize(
    "next_page",
    [
        [table([["x", "y"]], edges=(72, 450, 532))],
        [draft("Table 2. Others", "caption", lines=1), table([["Name", "Sum"], ["b", "2"]])],
    ],
)
def test_another_table_is_not_a_continuation(next_page):
    assert sum(bool(block.table) for block in blocks_of([table([["Name", "Sum"], ["a", "1"]])], next_page)) == 2


def test_captions_and_notes_name_their_subject():
    blocks = blocks_of(
        [
            draft("", "figure", top=100),
            draft("Table 1. Sums", "caption", top=140, lines=1),
            table([["a", "b"]], top=160),
            draft("Source: the ledger.", "footnote", top=200, lines=1),
        ]
    )
    assert [(block.type, block.parent) for block in blocks[1::2]] == [("caption", 2), ("footnote", 2)]


def test_a_sentence_that_breaks_off_at_a_full_line_goes_on_under_it():
    blocks = blocks_of([draft("It was found that the"), draft("drain had failed.", top=238, lines=1, width=90)])
    assert [block.text for block in blocks] == ["It was found that the drain had failed."]


@pytest.mark.parametrize(
    ("following", "count"),
    [
        ("Algorithm 2: Training", 2),
        ("Algorithm 2 Training", 2),
        ("Table 3: Sums", 2),
        ("Algorithm 2. Then we stop.", 1),
    ],
)
def test_a_paragraph_runs_on_into_a_mention_of_a_float_but_not_into_its_title(following, count):
    assert len(blocks_of([draft("The steps are given in")], [draft(following)])) == count
