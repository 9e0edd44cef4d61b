"""Paragraphs that run on into the next column or page."""

import re

from docparse.document import BlockType
from docparse.records import Draft
from docparse.scripts import IDEOGRAPHIC
from docparse.text.joining import append_line, word_test
from docparse.text.lists import split_marker
from docparse.text.spans import plain_text, spans_of, styled_only

_ENDS_SENTENCE = re.compile(r"[.!?:。！？：；…][\"'”’)\]）】」』]*[⁰¹²³⁴-⁹]*$")
_CONTENTS_ENTRY = re.compile(r"[.…·] ?[.…·] ?\w{1,4}$")
_IDEOGRAPH = re.compile(f"[{IDEOGRAPHIC}]")
_SAME_SIZE, _SAME_SIZE_IN_PIXELS = 0.06, 0.15
_SHORTEST_FULL_LINE = 10.0


def continues_paragraph(last: Draft, following: Draft) -> bool:
    """`last` is the latest piece of a paragraph or list item, and `following` the next body block."""
    before, after, em = last.block.text, following.block.text, last.size
    if following.block.type is not BlockType.PARAGRAPH or not before or not after or last.bold != following.bold:
        return False
    tolerance = _SAME_SIZE if last.block.ocr_confidence is None else _SAME_SIZE_IN_PIXELS
    if abs(following.size - em) > tolerance * em or _CONTENTS_ENTRY.search(before[-12:]):
        return False
    if split_marker(spans_of(after, []))[0] or following.first_line_indent > 0.7 * em:
        return False
    width, next_width = (draft.frame[2] - draft.frame[0] for draft in (last, following))
    slack = last.last_line_slack if last.line_count > 1 else max(next_width - width, 0)
    if width < _SHORTEST_FULL_LINE * em or _ENDS_SENTENCE.search(before[-12:]):
        return False
    turns_page = following.block.origins[0].page > last.block.origins[-1].page
    turns_column = following.frame[1] < last.frame[3] - em and following.frame[0] > last.frame[2] - em
    if not turns_page and not turns_column:
        return False
    if after[0].islower():
        return slack < 0.4 * width
    # With no lower case to go by, only a full last line in a column of the same width shows that more must come.
    same_measure = next_width < width + 4 * em and (following.line_count == 1 or next_width > width - 4 * em)
    is_prose = last.line_count > 1 or following.line_count > 1 or bool(_IDEOGRAPH.match(before[-1]) and width > 25 * em)
    return same_measure and is_prose and slack < (1.5 if _IDEOGRAPH.match(before[-1]) else 4) * em


def join_paragraph(paragraph: Draft, following: Draft) -> None:
    block, more = paragraph.block, following.block
    spans = list(spans_of(block.text, block.spans))
    append_line(spans, spans_of(more.text, more.spans), word_test(f"{block.text[-2000:]}\n{more.text}"))
    block.text, block.spans = plain_text(spans), styled_only(spans)
