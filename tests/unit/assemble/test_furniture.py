"""A line is furniture only if dropping it loses nothing."""

import pytest

from docparse.model.document import FURNITURE
from tests.unit.assemble.drafts import assembled, blocks_of, draft, heading, records, table


def kept(lines, **typography):
    """Of one footer on each page."""
    typography = {"size": 8.0, "width": 150} | typography
    pages = [[draft("Text."), draft(line, "footer", top=750, lines=1, **typography)] for line in lines]
    return [block.text for block in blocks_of(*pages) if block.type not in FURNITURE and block.text != "Text."]


@pytest.mark.parametrize("pages", [2, 6])
@pytest.mark.parametrize(
    "line", ["Acme Manual", "Acme Inc. | 2022 Form 10-K | {}", "Page {} of 6", "3-{}", "第 {} 页 共 6 页", "{} Methods"]
)
def test_a_line_that_differs_only_by_a_page_counter_is_dropped(line, pages):
    assert kept([line.format(number + 11) for number in range(pages)]) == []


@pytest.mark.parametrize("pages", [2, 6])
@pytest.mark.parametrize(
    "line", ["Invoice 7025{}", "Question {}", "Total due: 1,274.5{}", "Bay {}{}, store 7", "第{}题"]
)
def test_a_line_whose_figures_say_something_is_kept(line, pages):
    lines = [line.format(number + 1, number * 7 % 10) for number in range(pages)]
    assert kept(lines) == lines


def test_a_reference_on_every_page_is_kept_once():
    assert kept(["Invoice 70253"] * 5) == ["Invoice 70253"]


def test_a_title_that_a_few_pages_share_is_kept_once():
    assert kept(["Acme Manual"] * 9 + ["Thin provisioning"] * 3, size=11.0) == ["Thin provisioning"]


def test_a_line_that_stands_once_in_a_long_document_is_kept():
    assert kept(["Acme Manual"] * 5 + ["STORAGE"]) == ["STORAGE"]


def test_a_single_page_keeps_its_values_and_titles_and_drops_its_imprint():
    assert kept(["Total due: 1,274.50"]) and kept(["STORAGE"], size=10.0, bold=True)
    assert not kept(["Journal of Orchards 2021, 9, 1042"])


@pytest.mark.parametrize(("number_at", "is_kept"), [(40, False), (750, True)])
def test_a_single_scan_drops_a_head_only_if_the_page_number_is_beside_it(number_at, is_kept):
    head = draft("B. Questionnaires", "header", top=40, lines=1, width=120, size=8.0)
    head.block.ocr_confidence = 0.99
    number = draft("35", "page_number", top=number_at, left=500, lines=1, width=12)
    assert blocks_of([head, draft("Text."), number])[0].type == ("paragraph" if is_kept else "header")


def test_a_single_scan_keeps_a_numbered_paragraph_at_its_head():
    item = draft("14 The town shall cease to keep the park.", "header", top=40, lines=2, size=8.0)
    item.block.ocr_confidence = 0.99
    number = draft("5", "page_number", top=750, left=500, lines=1, width=12)
    assert blocks_of([item, draft("Text."), number])[0].type == "paragraph"


def test_a_single_page_drops_the_page_label_at_its_head_unless_it_lists_several():
    label, other = draft("pag. 12", top=48, lines=1, width=30), draft("Prices, pag. 14", top=120, lines=1)
    assert blocks_of([label, draft("Text.")])[0].type == "page_number"
    assert blocks_of([label, other, draft("Text.")])[0].type == "paragraph"


@pytest.mark.parametrize(("width", "titles"), [(1400, 3), (612, 1)])
def test_each_slide_keeps_its_title_though_others_share_it(width, titles):
    pages = records(*([heading("Pruning", size=30.0, top=30), draft(f"Cut {n} shoots.")] for n in range(3)))
    for record in pages:
        record.page.width = width
    assert sum(block.type == "heading" for block in assembled(pages)[1]) == titles


def test_a_masthead_on_every_page_is_kept_on_the_first():
    lines = ["Orchard College", "Final Exam", "7 July 2020"]
    pages = [
        [*(draft(line, "header", top=40 + 14 * n, lines=1, size=11.0) for n, line in enumerate(lines)), draft("Text.")]
        for _ in range(3)
    ]
    assert [b.text for b in blocks_of(*pages) if b.type not in FURNITURE and b.text != "Text."] == lines


def heads_kept(*pages):
    blocks = blocks_of(*([*page, draft("Text.")] for page in pages))
    return [block.text for block in blocks if block.type not in FURNITURE and block.text != "Text."]


def test_a_slide_title_that_was_taken_for_a_header_is_a_heading():
    pages = records(*([draft("Pruning", "header", top=30, lines=1, size=30.0), draft("Cut.")] for _ in range(3)))
    for record in pages:
        record.page.width = 1400
    assert [block.type for block in assembled(pages)[1] if block.text == "Pruning"] == ["heading"] * 3


def test_a_slide_keeps_its_title_beside_a_larger_badge():
    title, badge = ("Pruning", "header"), ("A", "paragraph")
    pages = records(*([draft(*title, top=30, lines=1, size=30.0), draft(*badge, lines=1, size=40.0)] for _ in range(3)))
    for record in pages:
        record.page.width = 1400
    assert [block.type for block in assembled(pages)[1] if block.text == "Pruning"] == ["heading"] * 3


def test_the_last_lines_of_a_list_are_no_footer():
    texts = {"2007 flat": "paragraph", "2016 raised": "footer", "2024 doubled": "footer"}
    lines = [draft(*each, top=720 + 13 * n, lines=1, width=40, size=7.0) for n, each in enumerate(texts.items())]
    page = [draft("The dues have risen. " * 9), *lines, draft("1", "page_number", top=770, left=300, lines=1)]
    assert [block.text for block in blocks_of(page) if block.type not in FURNITURE][1:] == list(texts)


def test_a_letterhead_of_several_lines_is_kept_on_the_first_page():
    name = "Orchard College Department of Pomology"
    assert heads_kept(*([draft(name, "header", top=40, lines=2, size=11.0)] for _ in range(6))) == [name]


def test_a_small_head_that_only_the_first_page_has_is_kept():
    assert heads_kept([draft("issued by the county", "header", top=40, lines=1, size=8.0, width=90)], []) == [
        "issued by the county"
    ]


def test_a_bold_title_block_is_kept_on_each_of_the_few_pages_that_share_it():
    pages = [[] for _ in range(12)]
    for page in pages[4:7]:
        page.append(draft("Orchard Fund Balance Sheet", "header", top=40, lines=2, size=10.0, bold=True))
    assert heads_kept(*pages) == ["Orchard Fund Balance Sheet"] * 3


def test_a_running_head_that_is_the_title_without_its_subtitle_is_dropped():
    pages = [[draft("Text.")] for _ in range(4)]
    pages[0].insert(0, heading("Pruning Old Trees: A Field Study", size=16.0, top=150))
    pages[2].insert(0, draft("Pruning Old Trees", "header", top=40, lines=1))
    assert [block.type for block in blocks_of(*pages) if block.text == "Pruning Old Trees"] == ["header"]


def test_the_number_of_a_solution_is_kept():
    assert kept(["Acme Manual", "Acme Manual", "Solution 02"]) == ["Solution 02"]


def number(text, top=750, size=9.0):
    return draft(str(text), "page_number", top=top, lines=1, width=20, size=size)


def numbers_kept(*pages):
    blocks = blocks_of(*([draft("Text."), *page] for page in pages))
    return [block.text for block in blocks if block.type not in FURNITURE and block.text != "Text."]


def test_a_number_that_counts_no_pages_is_kept():
    assert numbers_kept([number(45)], [], [number(7)], [], []) == ["45", "7"]
    assert numbers_kept([number(11)], [number(12), number(250, top=40)]) == ["250"]
    assert numbers_kept([number(20), number(40), number(60)]) == ["20", "40", "60"]


def test_a_year_or_the_name_of_a_form_is_kept_once():
    assert numbers_kept([number(502, top=40, size=20.0)]) == ["502"]
    assert numbers_kept(*([number(2024, top=40), number(page)] for page in range(1, 5))) == ["2024"]


def test_a_page_number_out_of_step_is_dropped_where_the_others_stand():
    assert numbers_kept([number("iv")], [number(21)], [number(22)], [number(28)], [number(24)]) == []
    assert numbers_kept([number(1140)]) == []


def test_a_single_sheet_with_no_page_number_keeps_all_its_lines():
    assert kept(["Name and address of your organization"]) == ["Name and address of your organization"]
    label = draft("Annual Report", "footer", top=750, lines=1, size=8.0, width=150)
    assert numbers_kept([label, number(12)]) == []


@pytest.mark.parametrize(
    "line", ["Invoice date: 2020-02-14", "Serial No. AA.00001", "2016-08-29发布 2016-10-01实施", "Part V Translation"]
)
def test_a_numbered_single_page_keeps_the_particulars_in_its_margin(line):
    assert numbers_kept([draft(line, "header", top=40, lines=1, size=8.0, width=150), number(1)]) == [line]


def test_a_footer_that_only_the_cover_has_is_kept():
    assert numbers_kept([draft("by Wei Zili", "footer", top=750, lines=1, size=8.0, width=60)], []) == ["by Wei Zili"]


def test_a_repeated_line_under_the_pages_own_text_is_kept():
    openings = ["The licence is transferred.", "Closing hour is two.", "The manager changes."]
    pages = [[draft(text, top=30), draft("Attorney: P. Farnsworth", top=70, lines=1)] for text in openings]
    assert " ".join(b.text for b in blocks_of(*pages) if b.type not in FURNITURE).count("Attorney") == 3


def test_a_label_over_the_last_lines_of_a_lone_page_is_kept():
    label, rest = draft("ECM-674", "footer", top=700, lines=1, size=8.0), draft("A microphone.", top=715, lines=1)
    number = draft("4", "page_number", top=760, lines=1)
    assert "ECM-674" in [b.text for b in blocks_of([draft("Text."), label, rest, number]) if b.type not in FURNITURE]


def test_a_number_that_ends_a_sentence_is_no_page_counter():
    lines = [f"Answer for person {number}. Check all boxes." for number in range(2, 7)]
    assert kept(lines) == lines


def test_questions_that_each_page_of_a_form_asks_are_kept():
    pages = [[draft("☐ Male ☐ Female", top=40, lines=1), draft("Text.")] for _ in range(4)]
    assert not [block for block in blocks_of(*pages) if block.type in FURNITURE]


def test_three_pages_drop_an_unrepeated_line_only_with_its_page_number():
    assert kept(["Acme Manual", "Acme Inc., 1 Mill Road", "Acme Manual"]) == ["Acme Inc., 1 Mill Road"]
    assert kept(["Acme Manual", "2014 Depreciation report", "Acme Manual"]) == ["2014 Depreciation report"]
    assert kept(["Acme Manual", "12 Smith and Jones", "Acme Manual"]) == []


def test_a_note_that_a_few_pages_share_is_kept():
    assert kept(["Acme Manual"] * 6 + ["Source: Acme"] * 2) == ["Source: Acme"] * 2


def test_a_line_in_the_bold_type_of_its_like_headings_is_no_copy_of_them():
    last = draft("Granted", "footer", top=750, lines=1, bold=True)
    pages = [[draft("Text."), heading("Granted", top=300)] for _ in range(4)]
    assert blocks_of(*pages, [draft("Text."), last])[-1].type not in FURNITURE


def test_a_running_head_is_taken_out_of_a_tables_first_row():
    pages = [[draft("Special report Research", "header", top=50, lines=1, size=8.0), draft("Text.")] for _ in range(3)]
    rows = [["Special report", "Research"], ["Pears", "2.08"], ["Plums", "1.80"]]
    head, rest = blocks_of(*pages, [table(rows, top=50)])[-2:]
    assert (head.type, head.text) == ("header", "Special report Research")
    assert (rest.table.to_rows(), rest.table.header_rows) == (rows[1:], 0)


@pytest.mark.parametrize(("top", "kind"), [(750, "page_number"), (40, "paragraph")])
def test_a_large_number_on_a_lone_page_is_its_page_number_only_at_the_foot(top, kind):
    number = draft("96", "page_number", top=top, lines=1, width=24, size=22.0)
    assert blocks_of([draft("Text."), number])[-1].type == kind


def test_a_lone_page_drops_a_head_that_ends_in_a_bar_and_its_page_number():
    assert blocks_of([heading("Letters | 17", top=30), draft("Text.")])[0].type == "header"


@pytest.mark.parametrize(("text", "size"), [("Fire Plan | B12", 20.0), ("Sales | Q3", 12.0), ("Invoice | 123", 12.0)])
def test_a_title_that_ends_in_a_bar_and_a_number_is_kept(text, size):
    assert blocks_of([draft(text, "heading", top=30, lines=1, size=size), draft("Text. " * 9)])[0].type == "heading"


def test_a_table_keeps_the_column_headings_that_later_pages_repeat_in_their_margin():
    pages = [[draft("Fruit Price", "header", top=50, lines=1, size=8.0), draft("Text.")] for _ in range(3)]
    rows = [["Fruit", "Price"], ["Pears", "2.08"], ["Plums", "1.80"]]
    assert [block.table.to_rows() for block in blocks_of([table(rows, top=50)], *pages) if block.table] == [rows]
