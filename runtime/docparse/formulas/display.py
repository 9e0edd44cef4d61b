"""Display formulas in the text layer. The layout's regions are a hint: lines are found anew across them."""

from collections.abc import Sequence
from statistics import mode

import numpy as np
from msgspec import Struct

from docparse.formulas.columns import Columns
from docparse.formulas.evidence import Evidence, readable, without_plain_lines
from docparse.formulas.lines import MathLine, find_pieces
from docparse.formulas.nodes import Node, extent, rows_of, with_scripts
from docparse.formulas.regions import Display
from docparse.formulas.roles import OPERATORS, label_length
from docparse.formulas.spans import find_spans
from docparse.formulas.structure import read_structure
from docparse.formulas.tags import is_tag, printed, split_tag, write_tag
from docparse.formulas.words import SMALL_WORDS
from docparse.formulas.writing import aligned, write_line
from docparse.model.document import BlockType
from docparse.model.geometry import Indexes, as_boxes
from docparse.model.math_symbols import FUNCTIONS, Kind
from docparse.model.page import PageContent, Region
from docparse.patterns import regex

_STACK_GAP, _INDENT, _NEXT_COLUMN = 1.0, 1.9, 6.0
_SCRAP_REACH = 24.0
"""In points: how far above or below the rest of a formula the layout may have left its number or a denominator."""
_PROSE_WORDS, _PROSE_GLYPHS, _MOST_IDEOGRAPHS = 3, 45, 14
_RIGHT_BY_LINE, _RIGHT_IF_ODD = 0.95, 0.6
_ODD = regex(r"\\text\{[^}]*[À-ɏ]|(?<![}'])\{\}[_^]|\\backslash[_^]|\\mathring|\\qquad[=+]")
"""What a misnamed glyph or a misplaced script tends to leave."""


class _Row(Struct, eq=False):
    line: MathLine
    region: Region
    """The one that holds most of it."""
    words: int = 0
    """How many words stand outside its formulas."""
    math: int = 0
    """How many glyphs stand inside them."""
    tag: Sequence[Node] = ()

    @property
    def is_prose(self) -> bool:
        return self.words >= _PROSE_WORDS and self.region.type is not BlockType.FORMULA


def find_displays(
    content: PageContent, regions: list[Region], evidence: Evidence
) -> tuple[list[Display], list[Indexes]]:
    """The displays in these regions, and the glyphs of each line of text that holds a formula."""
    owner = np.full(len(content.glyphs), -1)
    prose = []
    counts = [np.count_nonzero(evidence.seeds[region.glyphs]) for region in regions]
    likely = as_boxes([r.box for r, seeds in zip(regions, counts, strict=True) if seeds or r.type is BlockType.FORMULA])
    for number, (region, seeds) in enumerate(zip(regions, counts, strict=True)):
        count = len(region.glyphs)
        if count > _PROSE_GLYPHS and 4 * seeds < count and region.type is not BlockType.FORMULA:
            prose.append(region)
            if seeds:
                owner[without_plain_lines(content.glyphs, region.glyphs, evidence.seeds)] = number
        elif ((likely[:, 1] < region.box[3] + _SCRAP_REACH) & (likely[:, 3] > region.box[1] - _SCRAP_REACH)).any():
            owner[region.glyphs] = number
    rows = np.flatnonzero((owner >= 0) & readable(content.glyphs))
    if not len(rows):
        return [], []
    owners = owner.tolist()
    pieces = [
        _Row(piece, regions[mode(owners[row] for row in rows_of(piece.nodes))])
        for piece in find_pieces(read_structure(content, rows))
        if rows_of(piece.nodes)
    ]
    page = _Page(pieces, Columns(prose), evidence)
    shown = [row for row in page.rows if page.is_display(row)]
    stacks = _stack(shown)
    page.attach_tags(stacks)
    displays = [_write(part) for stack in stacks for part in _split_at_tags(stack)]
    taken = set(shown)
    return displays, [np.array(rows_of(row.line.nodes)) for row in page.rows if row.math and row not in taken]


class _Page:
    def __init__(self, pieces: list[_Row], columns: Columns, evidence: Evidence) -> None:
        self.columns, self.evidence = columns, evidence
        self.rows = self._joined(self._joined(pieces, within_regions=True), within_regions=False)

    def _joined(self, rows: list[_Row], within_regions: bool) -> list[_Row]:
        levels: list[list[_Row]] = []
        for row in sorted(rows, key=lambda row: row.line.axis):
            if not levels or not levels[-1][-1].line.is_level_with(row.line):
                levels.append([])
            levels[-1].append(row)
        result: list[_Row] = []
        changed = dict.fromkeys(rows if within_regions else ())
        for level in levels:
            first, *rest = sorted(level, key=lambda row: row.line.left)
            result.append(first)
            for row in rest:
                if row.region is result[-1].region if within_regions else self._share_a_line(result[-1], row):
                    if len(row.line.nodes) > len(result[-1].line.nodes):
                        result[-1].region = row.region
                    result[-1].line.extend(row.line)
                    changed[result[-1]] = None
                else:
                    result.append(row)
        for row in result:
            if row in changed:
                self._measure(row)
        return result

    def _measure(self, row: _Row) -> None:
        nodes = row.line.nodes
        inside = [node for span in find_spans(nodes, self.evidence.italic_variables) for node in nodes[span]]
        outside = set(nodes) - set(inside)
        row.math = len(rows_of(inside))
        row.words = sum(node.kind is Kind.WORD and node.text not in FUNCTIONS for node in outside)
        row.words += sum(node.kind is Kind.PROSE and node.text.isalpha() for node in outside) // 2

    def _share_a_line(self, left: _Row, right: _Row) -> bool:
        if not (left.math or right.math) or (left.is_prose and right.is_prose):
            return False
        is_far = right.line.left - left.line.right > _NEXT_COLUMN * right.line.size
        if is_far and (right.is_prose or (left.is_prose and not is_tag(right.line.nodes))):
            return False
        column = self.column(left.line)
        return column is None or right.line.left < column[1] - right.line.size / 2

    def column(self, line: MathLine) -> tuple[float, float] | None:
        return self.columns.around(line.left, line.right, line.axis)

    def is_display(self, row: _Row) -> bool:
        line, kind = row.line, row.region.type
        body, tag = split_tag(line.nodes)
        kinds = {node.kind for node in body}
        related = Kind.RELATION in kinds
        if not body or not (row.math or related or (kind is BlockType.FORMULA and Kind.OPERATOR in kinds)):
            return False
        if _starts_as_text(body) and not (tag and body[0].kind is Kind.PROSE):
            return False
        left, right = self.column(line) or (row.region.box[0], row.region.box[2])
        margins = (body[0].left - left) / line.size, (right - body[-1].reach) / line.size
        centred = min(margins) > 0.5 and abs(margins[0] - margins[1]) < 1
        if tag and related and (row.words < _PROSE_WORDS or margins[0] > _INDENT):
            return True
        alone = row.region.box[3] - row.region.box[1] < line.bottom - line.top + line.size
        if margins[0] < 0.5 and row.words and body[0].kind is Kind.WORD and body[0].text.lower() in SMALL_WORDS:
            return False  # A short sentence before or after a display.
        if kind is BlockType.FORMULA:
            return (
                row.words < _PROSE_WORDS or (centred and related) or (margins[0] > _INDENT and row.math > 3 * row.words)
            )
        if sum(node.kind is Kind.PROSE and node.text.isalpha() for node in body) > _MOST_IDEOGRAPHS:
            return False
        if row.words:
            is_titled = kind in (BlockType.HEADING, BlockType.CAPTION) and not (related and centred)
            return (
                centred
                and not is_titled
                and (row.math > 2 * row.words or (related and row.words < 7 and margins[0] > _INDENT))
            )
        substantial = row.math > 2 and (
            related or Kind.COMPOUND in kinds or Kind.LARGE in kinds or Kind.OPERATOR in kinds
        )

        return (centred and (row.math > 0 or len(body) == 1)) or (substantial and (alone or margins[0] > _INDENT))

    def attach_tags(self, stacks: list[list[_Row]]) -> None:
        """Move each equation number out of its line, or find it beside or under its stack."""
        in_stacks = {row for stack in stacks for row in stack}
        loose = [row for row in self.rows if row not in in_stacks and is_tag(row.line.nodes)]
        for stack in stacks:
            for row in stack:
                row.line.nodes, row.tag = split_tag(row.line.nodes)
                row.line.right = row.line.nodes[-1].reach
            last = stack[-1].line
            left, right = self.column(last) or (-np.inf, np.inf)
            for tag in loose if not stack[-1].tag else ():
                at_margin = right - 3 * last.size < tag.line.right < right + last.size or right == np.inf
                at_margin |= abs(tag.line.left - left) < last.size and tag.line.right < last.left
                at_margin |= tag.region is stack[-1].region and tag.line.left > last.right
                if at_margin and stack[0].line.top < tag.line.axis < last.bottom + 1.3 * last.size:
                    stack[-1].tag = tag.line.nodes
                    loose.remove(tag)
                    break


def _starts_as_text(nodes: list[Node]) -> bool:
    """An item of a list stays one. So does a Chinese sentence, unless its first words are what is defined."""
    after_words = next((node for node in nodes if node.kind is not Kind.PROSE), nodes[0])
    is_sentence = nodes[0].kind is Kind.PROSE and nodes[0].text.isalpha() and after_words.kind not in OPERATORS
    return nodes[0].text == "•" or label_length(nodes) > 0 or is_sentence


def _stack(rows: list[_Row]) -> list[list[_Row]]:
    """Rows that follow each other closely are one display."""
    stacks: list[list[_Row]] = []
    open_stacks: list[list[_Row]] = []
    for row in sorted(rows, key=lambda row: row.line.axis):
        line = row.line
        top = line.top
        open_stacks = [stack for stack in open_stacks if top - stack[-1].line.bottom < 2 * line.size]
        stack = next((stack for stack in open_stacks if _follows(stack[-1], row)), None)
        if stack is None:
            stacks.append(stack := [])
            open_stacks.append(stack)
        stack.append(row)
    return stacks


def _follows(upper: _Row, lower: _Row) -> bool:
    first, second = upper.line, lower.line
    em = max(first.size, second.size)
    if second.left > first.right + 2 * em or second.right < first.left - 2 * em:
        return False
    breaks_off = split_tag(first.nodes)[0][-1].kind in OPERATORS
    continues = breaks_off or second.nodes[0].kind is Kind.RELATION or second.nodes[0].text == "+"
    overlap = second.left < first.right and second.right > first.left
    tall = max(first.bottom - first.top, second.bottom - second.top) > 2 * em
    apart = tall and not continues and not _share_an_edge(first, second)
    reach = (_STACK_GAP + 0.6 * continues - 0.45 * apart) * em
    return (overlap or continues or upper.region is lower.region) and second.top - first.bottom < reach


def _share_an_edge(first: MathLine, second: MathLine) -> bool:
    edges = [
        [node.left for node in line.nodes if node is line.nodes[0] or node.kind is Kind.RELATION]
        for line in (first, second)
    ]
    return any(abs(upper - lower) < 0.1 * first.size for upper in edges[0] for lower in edges[1])


def _split_at_tags(stack: list[_Row]) -> list[list[_Row]]:
    """A formula can have only one tag. Lines after the last tag stay with it."""
    ends = [index + 1 for index, row in enumerate(stack) if row.tag][:-1]
    return [stack[start:stop] for start, stop in zip([0, *ends], [*ends, len(stack)], strict=True)]


def _write(stack: list[_Row]) -> Display:
    lines = [row.line for row in stack]
    latex = aligned(lines) if len(lines) > 1 else write_line(lines[0].nodes)
    tag = [node for row in stack for node in row.tag]

    nodes = [*(node for line in lines for node in line.nodes), *tag]
    return Display(
        np.sort(rows_of(nodes)),
        extent(with_scripts(nodes)),
        latex,
        _RIGHT_BY_LINE ** len(lines) * (_RIGHT_IF_ODD if _ODD.search(latex) else 1),
        write_tag(printed(tag)) if tag else "",
        rows_of(tag),
    )
