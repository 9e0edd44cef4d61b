"""What a block's words say about its type. This is the page's last word on types."""

from docparse.model.document import Block, BlockType
from docparse.model.records import Draft
from docparse.patterns import regex
from docparse.structure.contents import without_leader
from docparse.text.cues import is_caption, is_note
from docparse.text.lists import opens_only_items, split_marker
from docparse.text.spans import plain_text, spans_of, styled_only

_FRAGMENT = regex(
    r"[a-z][^.]*\.|.*[=+,;，；]|[\d ()×·+−-]+=[\d ()×·+−=-]+"
    r"|.{12,}。|.*[□☐☑☒].*[□☐☑☒].*|[(（]?A[)）.．].*\s?[(（]?B[)）.．].*|\W*[A-Za-z]?\W*"
    r"|[(（]?(?:(?:金额)?单位[:：].*|人民币[千万百亿]*元)|\W*(?i:continued)\W*"
)
_AUTHORS = regex(r"(?:[^,]*, [A-Z][\w.-]+ [A-Z]){5}")
_WITH_FOLIO = regex(r"\d{2,4} +[^\W\d].*|[^\W\d]\S* .*\S +\d{2,4}")
_MENTION = regex(
    r"[图表] ?[\d.-]+ ?(?:是|为|中|展示|显示|给出|列出).*。|(?:Table|Figure) [\d.]+ (?:shows|gives|lists|presents) "
)
_FIGURES = regex(r"[\d,]+")
_LARGEST_COLUMN_NUMBER = 1.5
_TOP_MARGIN, _COLUMN_HEAD = 0.1, 0.13
_LARGEST_RUNNING_HEAD, _LINK_SIZE = 1.15, 1.02
_ANNOTATED = frozenset({BlockType.TABLE, BlockType.FIGURE, BlockType.CAPTION})


def settle_types(drafts: list[Draft]) -> None:
    """In place, once tables and formulas have taken their glyphs and the rest has been read."""
    under_float = False
    for position, draft in enumerate(drafts):
        block = draft.block
        _settle_entry(block)
        _take_marker(block)
        _settle_caption(block, drafts[max(position - 1, 0) : position + 2])
        under_float = under_float and draft.follows_closely(drafts[position - 1])
        if under_float and block.type is BlockType.PARAGRAPH and is_note(block.text):
            block.type = BlockType.FOOTNOTE
        under_float = block.type in _ANNOTATED or (under_float and block.type is BlockType.FOOTNOTE)


def _settle_entry(block: Block) -> None:
    """An entry keeps its title and page number, and loses its leader. An index line is a paragraph."""
    if block.type is not BlockType.CONTENTS_ENTRY:
        return
    if entry := without_leader(block.text):
        block.text, block.spans = entry, []
    else:
        block.type = BlockType.PARAGRAPH


def _settle_caption(block: Block, around: list[Draft]) -> None:
    if block.type is BlockType.HEADING and is_caption(block.text):
        if any(draft.block.type in (BlockType.TABLE, BlockType.FIGURE) for draft in around):
            block.type = BlockType.CAPTION
    elif block.type is BlockType.CAPTION and _MENTION.match(block.text):
        block.type = BlockType.PARAGRAPH


def _take_marker(block: Block) -> None:
    if block.type in (BlockType.LIST_ITEM, BlockType.PARAGRAPH):
        marker, rest = split_marker(spans_of(block.text, block.spans))
        if marker and (block.type is BlockType.LIST_ITEM or opens_only_items(marker)):
            block.type, block.marker = BlockType.LIST_ITEM, marker
            block.text, block.spans = plain_text(rest), styled_only(rest)


def type_by_wording(text: str, depth: float, size: float) -> BlockType:
    """For what the model calls a heading. `depth` is its foot's share of the page's height; `size` is in body ems."""
    if _FIGURES.fullmatch(text) and size < _LARGEST_COLUMN_NUMBER:
        return BlockType.PAGE_NUMBER if depth < _COLUMN_HEAD and text.isdecimal() else BlockType.PARAGRAPH
    if _FRAGMENT.fullmatch(text) or (text.count(",") > 4 and _AUTHORS.match(text)):
        return BlockType.PARAGRAPH
    # Filings put a link to their contents at the head of every page.
    is_running = _WITH_FOLIO.fullmatch(text) or (text == "Table of Contents" and size <= _LINK_SIZE)
    if depth < _TOP_MARGIN and size < _LARGEST_RUNNING_HEAD and is_running:
        return BlockType.HEADER
    return BlockType.HEADING
