import pytest

import docparse
from docparse.structure.wording import settle_types, type_by_wording
from tests.support.pdfs import article, pdf
from tests.unit.assemble.drafts import draft, table


@pytest.mark.parametrize(
    ("text", "depth", "size", "kind"),
    [
        ("of the valley.", 0.3, 1.4, "paragraph"),
        ("Net yield =", 0.3, 1.4, "paragraph"),
        ("23 = 1 + 3 + 3 + 1", 0.3, 1.4, "paragraph"),
        ("Models with N = 2", 0.3, 1.4, "heading"),
        ("214 THE LONG WINTER", 0.07, 0.9, "header"),
        ("The Long Winter 215", 0.07, 1.0, "header"),
        ("12 Results", 0.07, 1.4, "heading"),
        ("12 Results", 0.4, 1.0, "heading"),
        ("Chapter 12", 0.07, 1.0, "heading"),
        ("3.1 Data.", 0.07, 1.0, "heading"),
        ("mRNA vaccines", 0.3, 1.4, "heading"),
    ],
)
def test_wording(text, depth, size, kind):
    assert type_by_wording(text, depth, size) == kind


def test_the_tail_of_a_title_from_the_page_before_is_no_heading():
    assert docparse.parse(pdf(article("in the eastern valley."))).blocks[0].type == "paragraph"


def test_a_source_line_is_a_note_only_under_a_table_or_figure():
    drafts = [table([["a", "b"]], top=160), draft("Source: the ledger.", top=200, lines=1)]
    drafts += [draft("Plain text.", top=214, lines=1), draft("Note: mind the step.", top=228, lines=1)]
    settle_types(drafts)
    assert [each.block.type for each in drafts] == ["table", "footnote", "paragraph", "paragraph"]


def test_a_bold_list_of_authors_is_no_heading():
    authors = "Ann Lee*, Bo Park, Cy Kim, D. Song, Eve Yang, Flo Cha"
    assert type_by_wording(authors, 0.2, 1.1) == "paragraph"
    assert type_by_wording("Oats, Rye, Barley, Wheat, Maize, Rice", 0.2, 1.1) == "heading"
