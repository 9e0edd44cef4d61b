"""`document.md`."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from docparse.model.document import ASIDES, FURNITURE, Block, BlockType, Span
from docparse.patterns import regex
from docparse.render.inline import escape, guard_line_start, inline_markdown, safe_latex, without_emphasis
from docparse.render.tables import table_markdown
from docparse.text.lists import is_bullet
from docparse.text.spans import spans_of

_ORDERED_MARKER = regex(r"[0-9]{1,9}[.)]")


def markdown_file(blocks: Iterable[Block], furniture: bool) -> Iterator[str]:
    for position, (_, markdown) in enumerate(shown_blocks(blocks, furniture)):
        yield f"\n{markdown}\n" if position else f"{markdown}\n"


def shown_blocks(blocks: Iterable[Block], furniture: bool) -> Iterator[tuple[Block, str]]:
    """The blocks that the Markdown shows, each with its Markdown."""
    indents: list[int] = []
    for block in blocks:
        if block.type in ASIDES or (block.type in FURNITURE and not furniture):
            continue
        markdown = block_markdown(block)
        if block.type in (BlockType.LIST_ITEM, BlockType.CONTENTS_ENTRY):
            del indents[(block.level or 1) - 1 :]
            markdown = " " * sum(indents) + markdown
            indents.append(len(_list_prefix(block)))
        elif block.level and block.type is not BlockType.HEADING:  # It goes on with the item above.
            del indents[block.level :]
            markdown = textwrap.indent(markdown, " " * sum(indents))
        else:
            indents.clear()
        if markdown.strip():
            yield block, markdown


def block_markdown(block: Block) -> str:
    markdown = _unquoted_markdown(block)
    if block.type is BlockType.SPEAKER_NOTE:
        return f"> Speaker notes: {markdown}"
    return "> " + markdown.replace("\n", "\n> ") if block.quoted and markdown else markdown


def _unquoted_markdown(block: Block) -> str:
    if block.table:
        return table_markdown(block.table)
    if block.latex:
        # On one line, so that no line of the formula can start a block.
        return f"$$\n{_guard_formula(safe_latex(block.latex))}\n$$"
    if block.image:
        return f"![{escape(block.text.replace('[', '(').replace(']', ')'))}]({block.image})"
    if block.type is BlockType.CODE:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return f"{fence}{block.language or ''}\n{block.text}\n{fence}"
    spans = spans_of(block.text, block.spans)
    if block.type is BlockType.HEADING:
        title = re.sub(r"(?<= )#+$|^#+$", r"\\\g<0>", inline_markdown(without_emphasis(spans)))
        return f"{'#' * (block.level or 1)} {title}"
    prefix = _list_prefix(block)
    if block.marker and not prefix:
        is_spaced = block.marker.isascii() or block.marker[-1].isalpha()
        spans = [Span(block.marker + " " * is_spaced), *spans]
    return prefix + "  \n".join(guard_line_start(line) for line in map(inline_markdown, _lines(spans)) if line)


def _lines(spans: list[Span]) -> list[list[Span]]:
    lines: list[list[Span]] = [[]]
    for span in spans:
        for position, text in enumerate([span.text] if span.math else span.text.split("\n")):
            lines += [[]] * bool(position)
            lines[-1] += [replace(span, text=text)] * bool(text)
    return lines


def _list_prefix(block: Block) -> str:
    """Markers that Markdown lacks, such as (a) or 一、, stay in the text, because documents refer to them."""
    marker = "-" if block.type is BlockType.CONTENTS_ENTRY else block.marker
    if marker and _ORDERED_MARKER.fullmatch(marker):
        return f"{marker} "
    return "- " if marker and is_bullet(marker) else ""


def _guard_formula(latex: str) -> str:
    return latex if guard_line_start(latex) == latex and not latex.startswith(("* ", "~")) else "{}" + latex
