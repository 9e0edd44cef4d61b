"""Paragraphs that run on into the next column or page."""

from docparse.model.document import BlockType
from docparse.model.records import Draft
from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex
from docparse.text.cues import opens_float
from docparse.text.joining import append_line, word_test
from docparse.text.lists import split_marker
from docparse.text.numbering import read_numbers
from docparse.text.spans import plain_text, spans_of, styled_only

PROSE = frozenset({BlockType.PARAGRAPH, BlockType.LIST_ITEM})
_ENDS_SENTENCE = regex(r"[.!?:。！？：；…][\"'”’)\]）】」』]*[⁰¹²³⁴-⁹]*$")
_IDEOGRAPH = regex(f"[{IDEOGRAPHIC}]")
_SAME_SIZE, _SAME_SIZE_IN_PIXELS = 0.06, 0.15
_SHORTEST_FULL_LINE, _INDENT = 10.0, 0.7
_PROSE_WIDTH, _HANGING = 20.0, 0.7
_MID_SENTENCE = regex(r"[a-z,][a-z]|[\u4e00-\u9fff，、][\u4e00-\u9fff]")
_NEAREST = 8


def measure_lone_lines(drafts: list[Draft]) -> None:
    """A single line shows neither indent nor slack, so take its margins from the nearest paragraph in its column."""
    prose = [draft for draft in drafts if draft.block.type in PROSE]
    for position, line in enumerate(prose):
        if line.line_count != 1:
            continue
        left, top, right, bottom = line.frame
        nearby = prose[max(position - _NEAREST, 0) : position + _NEAREST]
        columns = [d.frame for d in nearby if d.line_count > 1 and -line.size < left - d.frame[0] < 3 * line.size]
        if columns:
            margin, _, edge, _ = min(columns, key=lambda frame: abs(frame[1] - top))
            line.frame = (min(left, margin), top, max(right, edge), bottom)
            line.first_line_indent, line.last_line_slack = left - margin, max(edge - right, 0)
            line.has_margins = True


def continues_paragraph(first: Draft, last: Draft, following: Draft) -> bool:
    """`first` and `last` are pieces of a paragraph or list item, and `following` is the next body block."""
    before, after, em = last.block.text, following.block.text, last.size
    if not before or not after or not _may_continue(last, following):
        return False
    if "\n" in before and "\n" in after:  # Two addresses side by side.
        return False
    width, next_width = (draft.frame[2] - draft.frame[0] for draft in (last, following))
    slack = last.last_line_slack if last.has_margins else max(next_width - width - 2 * em, 0)
    same_measure = next_width < width + 4 * em and (not following.has_margins or next_width > width - 4 * em)
    if _ENDS_SENTENCE.search(before[-12:]):
        # Where paragraphs are indented, a full line and then an unindented one are the same paragraph.
        is_known = last.has_margins and following.has_margins and before[-1] not in ":："
        return is_known and same_measure and slack < em and first.first_line_indent > _INDENT * em
    if after[0].islower():
        return slack < 0.4 * width
    # With no lower case to go by, only a full last line in a column of the same width shows that more must come.
    unspaced = bool(_IDEOGRAPH.match(before[-1]))
    is_prose = last.has_margins or following.has_margins or (unspaced and width > 25 * em)
    return same_measure and is_prose and slack < (1.5 if unspaced and _IDEOGRAPH.match(after) else 4) * em


def _may_continue(last: Draft, following: Draft) -> bool:
    """Whether `following` is plain text in the same type, where a paragraph would go on."""
    em, block = last.size, following.block
    tolerance = _SAME_SIZE if last.block.ocr_confidence is None else _SAME_SIZE_IN_PIXELS
    turns_page = block.origins[0].page > last.block.origins[-1].page
    turns_column = following.frame[1] < last.frame[3] - em and following.frame[0] > last.frame[2] - em
    return (
        (turns_page or turns_column or _breaks_off(last, following))
        and block.type in PROSE
        and not block.marker
        and not opens_float(block.text)
        and last.bold == following.bold
        and abs(following.size - em) <= tolerance * em
        and last.frame[2] - last.frame[0] >= _SHORTEST_FULL_LINE * em
        and following.first_line_indent <= _INDENT * em
        and not split_marker(spans_of(block.text, []))[0]
    )


def _breaks_off(last: Draft, following: Draft) -> bool:
    """Whether a full line stops in the middle of a sentence, and the next block starts right under it."""
    em, (left, _, right, bottom) = last.size, last.frame
    is_full = last.has_margins and last.last_line_slack < em and right - left > _PROSE_WIDTH * em
    is_under = abs(following.frame[1] - bottom) < em and -em < following.frame[0] - left < _HANGING * em
    joint = last.block.text[-1:] + following.block.text[:1]
    return is_full and is_under and bool(_MID_SENTENCE.match(joint)) and not read_numbers(following.block.text)


def join_paragraph(paragraph: Draft, following: Draft) -> None:
    block, more = paragraph.block, following.block
    spans = list(spans_of(block.text, block.spans))
    append_line(spans, spans_of(more.text, more.spans), word_test(f"{block.text[-2000:]}\n{more.text}"))
    block.text, block.spans = plain_text(spans), styled_only(spans)
