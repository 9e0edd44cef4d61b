"""Blocks from runs of styled text."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from msgspec.structs import replace

from docparse.model.document import Block, BlockType, Box, Origin, Span
from docparse.patterns import regex
from docparse.readers.base import Picture
from docparse.text.spans import plain_text, styled_only

NO_BOX: Box = (0.0, 0.0, 0.0, 0.0)
DEEPEST_HEADING = 6
NOTES = (BlockType.FOOTNOTE, BlockType.COMMENT)

_UNSEEN = regex("\x1b\\[[0-9;]*m|[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff\U000e0000-\U000e007f]")
_GAPS = regex(r"[^\S\u3000 ][^\S\u3000]*| [^\S\u3000]+")
_SCHEME = regex(r"(?i)[^/?#]*:")
_SAFE_SCHEME = regex(r"(?i)(https?|ftp|mailto|tel):")
_style = attrgetter(*(name for name in Span.__struct_fields__ if name != "text"))


def line_break() -> Span:
    return Span("\n")


def printable(text: str) -> str:
    return text if text.isprintable() else _UNSEEN.sub("", text)


def clean(text: str) -> str:
    """On one line, with single spaces."""
    return (text if text.isprintable() and "  " not in text else _GAPS.sub(" ", printable(text))).strip()


def tidy(spans: Iterable[Span]) -> list[Span]:
    """Like runs joined, with single spaces and none at the ends."""
    result: list[Span] = []
    for _, group in groupby(spans, _style):
        runs = list(group)
        text = _GAPS.sub(" ", printable((" " if runs[0].math else "").join([run.text for run in runs])))
        if not result or result[-1].text.endswith(" "):
            text = text.lstrip()
        if text:
            result.append(replace(runs[0], text=text))
    while result and not result[-1].text.strip():
        result.pop()
    if result:
        result[-1].text = result[-1].text.rstrip()
    return result


def text_block(kind: BlockType, spans: Iterable[Span]) -> Block:
    """Its text is empty if there is nothing to show. It has no origin until `cite` gives it one."""
    spans = tidy(spans)
    return Block(kind, [], plain_text(spans), 1.0, spans=styled_only(spans))


def paragraphs(spans: Iterable[Span], kind: BlockType = BlockType.PARAGRAPH) -> list[Block]:
    """A block for each line, since Markdown would run the lines together."""
    lines = (line for is_break, line in groupby(spans, lambda span: span.text == "\n") if not is_break)
    return [block for line in lines if (block := text_block(kind, line)).text]


def heading(spans: Iterable[Span], level: int) -> Block:
    return replace(text_block(BlockType.HEADING, spans), level=min(level, DEEPEST_HEADING))


def list_item(spans: Iterable[Span], marker: str, level: int) -> Block:
    return replace(text_block(BlockType.LIST_ITEM, spans), marker=marker, level=level)


def code_block(text: str, language: str | None = None) -> Block:
    lines = printable(text).replace("\xa0", " ").splitlines()
    return Block(BlockType.CODE, [], "\n".join(lines).rstrip().lstrip("\n"), 1.0, language=language)


def formula_block(latex: str) -> Block:
    return Block(BlockType.FORMULA, [], latex, 1.0, latex=latex)


def figure_block(pictures: dict[str, Picture], picture: Picture | None, text: str = "") -> Block:
    key = None
    if picture:
        pictures[key := str(len(pictures))] = picture
    return Block(BlockType.FIGURE, [], clean(text), 1.0, image=key)


def retyped(blocks: Iterable[Block], kind: BlockType) -> list[Block]:
    """The text of these blocks, as blocks of another type."""
    return [made for block in blocks if (made := text_block(kind, flattened([block]))).text]


def flattened(blocks: Iterable[Block]) -> list[Span]:
    """Blocks as one run of text, for a cell. The rows of a table within it are parted by semicolons."""
    spans: list[Span] = []
    for block in blocks:
        if block.type is BlockType.COMMENT:
            continue
        spans.append(Span(f" {block.marker} " if block.marker else " "))
        if block.table:
            row = 0
            for position, cell in enumerate(block.table.cells):
                spans += [Span("; " if cell.row > row else " | " * bool(position)), *(cell.spans or [Span(cell.text)])]
                row = cell.row
        elif block.latex:
            spans.append(Span(block.latex, math=True))
        else:
            spans += block.spans or [Span(block.text, code=block.type is BlockType.CODE)]
    return spans


def cite(blocks: Iterable[Block], page: int, place: str | None, box: Box = NO_BOX) -> Iterator[Block]:
    for block in blocks:
        block.origins = [Origin(page, box, place)]
        yield block


def cite_in_order(blocks: Iterable[Block], page: int) -> Iterator[Block]:
    """For formats whose only measure is the order of their blocks."""
    for number, block in enumerate(blocks, 1):
        yield from cite([block], page, f"paragraph {number}")


def safe_link(address: str | None) -> str | None:
    """None for an address that runs code, names a local file or only leads within the document."""
    address = re.sub(r"[\0-\x1f]", "", address or "").strip()
    is_unsafe = _SCHEME.match(address) and not _SAFE_SCHEME.match(address)
    return None if is_unsafe or not address or address.startswith(("#", "\\")) else address
