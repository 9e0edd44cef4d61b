"""Headings that the file itself declares, in its bookmarks or its tags."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from docparse.model.document import Block, BlockType, Span
from docparse.model.records import Draft, OutlineEntry
from docparse.patterns import regex
from docparse.text.numbering import without_number

_MAY_BE_HEADING = (BlockType.HEADING, BlockType.PARAGRAPH, BlockType.LIST_ITEM, BlockType.HEADER)
_MOST_LINES = 3
_NOT_A_SECTION = regex(r"(?i)(fig(ure)?|table|slide|page|图|表)\W*\d")


class Outline:
    def __init__(self, entries: Sequence[OutlineEntry]) -> None:
        self._by_page: dict[int | None, list[OutlineEntry]] = defaultdict(list)
        for entry in entries:
            if not _NOT_A_SECTION.match(entry.title):
                self._by_page[entry.page].append(entry)

    def mark_headings(self, drafts: list[Draft], page: int) -> list[Draft]:
        """Make headings of the blocks that bookmarks name, and leave each one's declared rank in `tag_level`."""
        if page not in self._by_page:
            return drafts
        by_title: dict[str, list[Draft]] = defaultdict(list)
        for draft in drafts:
            if draft.block.type in _MAY_BE_HEADING and draft.line_count <= _MOST_LINES:
                by_title[_key(f"{draft.block.marker or ''} {draft.block.text}")].append(draft)
        for entry in self._by_page[page]:
            if (title := _key(entry.title)) and (candidates := by_title[title]):
                best = min(candidates, key=lambda d: (_MAY_BE_HEADING.index(d.block.type), -d.size))
                candidates.remove(best)
                make_heading(best.block)
                best.tag_level = entry.level
        return drafts


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", without_number(title.strip())).casefold())


def make_heading(block: Block) -> None:
    if block.marker:
        number = block.marker + " " * block.marker.isascii()
        block.spans = [Span(number), *block.spans] if block.spans else []
        block.text, block.marker = number + block.text, None
    block.type, block.text = BlockType.HEADING, block.text.replace("\n", " ")
    block.spans = [replace(span, text=span.text.replace("\n", " ")) for span in block.spans]
