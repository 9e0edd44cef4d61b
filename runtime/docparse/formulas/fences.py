"""What tall delimiters enclose: a group, a binomial, a matrix or a list of cases."""

import re
from itertools import pairwise

from msgspec import Struct

from docparse.formulas.lines import MathLine, find_lines
from docparse.formulas.nodes import SCRIPT_SIZE, Node, Sheet, combine, rows_of
from docparse.formulas.writing import environment, gap, join, write_cells, write_line
from docparse.model.math_symbols import LATEX, Kind

_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "‖‖": "Vmatrix", "{": "cases"}
_COLUMN_GAP, _SMALL_COLUMN_GAP, _VECTOR_GAP, _SENTENCE_GAP = 0.44, 0.3, 0.7, 1.5
_CONDITION_GAP = 4.0
_BINOMIAL_STEP = 1.3
"""In ems: a binomial's lines are farther apart than a matrix's."""
_LONGEST_CASE, _WIDER_THAN_A_PAGE = 40, 1e5
_ENDING_TAG = re.compile(r"\([\d.]+[a-z]?\)$")


class Fence(Struct, frozen=True):
    opening: Node
    closing: Node | None

    @property
    def width(self) -> float:
        """Lists of cases have none. They are read last, and from the right."""
        return self.closing.right - self.opening.left if self.closing else _WIDER_THAN_A_PAGE - self.opening.left


def pair_fences(nodes: list[Node]) -> list[Fence]:
    levels: list[list[Node]] = []
    for node in sorted((node for node in nodes if node.tall), key=lambda node: node.axis):
        if not levels or node.axis - levels[-1][-1].axis > 0.15 * node.size:
            levels.append([])
        levels[-1].append(node)
    return [fence for level in levels for fence in _pair_level(sorted(level, key=lambda node: node.left))]


def _pair_level(delimiters: list[Node]) -> list[Fence]:
    fences: list[Fence] = []
    waiting: list[Node] = []
    for node in delimiters:
        alike = [n for n in waiting[-8:] if abs(n.top - node.top) < 0.2 * node.size and node.kind is not Kind.OPEN]
        if node.kind is Kind.BAR:
            partners = [other for other in alike if other.text == node.text and other is waiting[-1]]
        else:
            partners = [other for other in alike if other.kind is Kind.OPEN] or alike
        if partners:
            fences.append(Fence(partners[-1], node))
            fences += [Fence(n, None) for n in waiting[waiting.index(partners[-1]) + 1 :] if n.text == "{"]
            del waiting[waiting.index(partners[-1]) :]
        elif node.kind is not Kind.CLOSE:
            waiting.append(node)
    return fences + [Fence(node, None) for node in waiting if node.text == "{"]


def read_fence(fence: Fence, sheet: Sheet) -> None:
    opening, closing = fence.opening, fence.closing
    ends = [opening, closing] if closing else [opening]
    if not all(end in sheet for end in ends):
        return
    right = closing.middle if closing else opening.right + _LONGEST_CASE * opening.size
    slack = 0.2 * opening.size
    inside = [
        node
        for node in sheet.touching(opening.middle, opening.top - slack, right, opening.bottom + slack)
        if opening.middle < node.middle < right
        and opening.top - slack < node.axis < opening.bottom + slack
        and node not in ends
        and (node.rows or node.kind is Kind.RELATION)
    ]
    if opening.kind is Kind.BAR and _starts_with_bounds(opening, inside):
        return
    inside = inside if closing else _cases(opening, inside)
    lines = [line for line in find_lines(inside) if opening.top < line.axis < opening.bottom]
    lines = lines if closing else _without_sentence(opening, lines)
    if not lines or (len(lines) == 1 and not closing):
        return
    kept = {row for line in lines for node in line.nodes for part in (node, *node.scripts) for row in part.rows}
    parts = [*ends, *(node for node in inside if kept.issuperset(node.rows))]
    whole = combine(_write(ends, lines), parts, opening)
    whole.tall, whole.size = False, max(opening.size, *(line.size for line in lines))
    if len(lines) == 1:  # Not every typesetter centres its brackets.
        whole.axis = lines[0].axis
    sheet.replace(parts, whole)


def _starts_with_bounds(bar: Node, inside: list[Node]) -> bool:
    """Then the bar ends an integral's value, and opens nothing."""
    first = [node for node in inside if node.left - bar.right < 0.2 * bar.size]
    if not first or any(node.size > SCRIPT_SIZE * max(each.size for each in inside) for node in first):
        return False
    return min(node.axis for node in first) < bar.axis < max(node.axis for node in first)


def read_right_brace(brace: Node, sheet: Sheet) -> None:
    """One that no fence has taken gathers the lines before it."""
    em = brace.size
    beside = sheet.touching(brace.left - _LONGEST_CASE * em, brace.top, brace.left, brace.bottom)
    inside: list[Node] = []
    reach = brace.left
    for node in sorted(beside, key=lambda node: -node.right):
        if node.right < reach - _SENTENCE_GAP * em:
            break
        if node is not brace and brace.top < node.axis < brace.bottom:
            inside.append(node)
            reach = min(reach, node.left)
    lines = [line for line in find_lines(inside) if abs(line.axis - brace.axis) > 0.2 * em]
    if len(lines) == 2 and all(any(node.kind is Kind.RELATION for node in line.nodes) for line in lines):
        kept = set(rows_of(node for line in lines for node in line.nodes))
        parts = [brace, *(node for node in inside if kept.issuperset(node.rows))]
        rows = [write_line(line.nodes) for line in lines]
        whole = combine(rf"\left.{environment('matrix', rows)}\right\}}", parts, brace)
        whole.tall = False
        sheet.replace(parts, whole)


def _cases(brace: Node, beside: list[Node]) -> list[Node]:
    """With no delimiter at its right, a list of cases ends where the drawing leaves it and a gap follows."""
    drawn: list[Node] = []
    last = max(brace.rows)
    for node in sorted((node for node in beside if node.rows), key=lambda node: min(node.rows)):
        if 0 < min(node.rows) - last <= 2:
            drawn.append(node)
            last = max(node.rows)
    if tag := _ENDING_TAG.search("".join(node.text[0] for node in drawn)):
        first = drawn[tag.start()]
        if first.left - max((node.right for node in drawn[: tag.start()]), default=first.left) > 0.5 * brace.size:
            del drawn[tag.start() :]

    reach = max(node.right for node in [brace, *drawn])
    inside: list[Node] = []
    is_in_order = len(drawn) > len(beside) / 2
    for node in sorted(beside, key=lambda node: node.left):
        apart = (node.left - reach) / brace.size
        if apart > (0.05 if is_in_order else 1.5) and (
            is_in_order or not _starts_conditions(node, apart, inside, beside)
        ):
            break
        inside.append(node)
        reach = max(reach, node.right)
    return inside


def _starts_conditions(node: Node, apart: float, cases: list[Node], beside: list[Node]) -> bool:
    """A column that has something level with each of two cases."""
    column = [other for other in beside if 0 <= other.left - node.left < node.size and other.kind is not Kind.WORD]
    axes = [other.axis for other in column if any(abs(other.axis - case.axis) < 0.02 * node.size for case in cases)]
    return apart < _CONDITION_GAP and bool(axes) and max(axes) - min(axes) > node.size


def _without_sentence(brace: Node, lines: list[MathLine]) -> list[MathLine]:
    """The sentence goes on along the brace's axis: between two cases, or after the middle one."""
    middle = next((line for line in lines if abs(line.axis - brace.axis) < 0.2 * brace.size), None)
    if middle is None or len(lines) < 2:
        return lines
    edge = max(line.right for line in lines if line is not middle) - 0.1 * brace.size
    for index, node in enumerate(middle.nodes):
        starts_anew = not index or node.kind is Kind.PROSE or gap(middle.nodes[index - 1], node) > _SENTENCE_GAP
        if node.left > edge and starts_anew:
            del middle.nodes[index:]
            break
    return [line for line in lines if any(node.kind is not Kind.PUNCTUATION for node in line.nodes)]


def _write(ends: list[Node], lines: list[MathLine]) -> str:
    opening = LATEX[ends[0].text]
    closing = LATEX[ends[1].text] if len(ends) > 1 else "."
    if len(lines) == 1 and (ends[0].text == "{" or not _is_row_vector(lines[0])):
        return join([r"\left", opening, write_line(lines[0].nodes), r"\right", closing])
    pair, em = "".join(end.text for end in ends), max(line.size for line in lines)
    small = em < SCRIPT_SIZE * ends[0].size
    rows = write_cells(lines, _SMALL_COLUMN_GAP if small else _COLUMN_GAP, may_be_tight=len(ends) > 1)
    is_pair = pair == "()" and len(rows) == 2 and not any("&" in row for row in rows)
    if is_pair and (small or lines[1].axis - lines[0].axis > _BINOMIAL_STEP * em):
        return rf"\binom{{{rows[0]}}}{{{rows[1]}}}"
    if pair in _MATRICES and (pair != "{" or all(row.count("&") < 2 for row in rows)):
        return environment(_MATRICES[pair], rows)
    return join([r"\left", opening, environment("matrix", rows), r"\right", closing])


def _is_row_vector(line: MathLine) -> bool:
    parted = [before for before, after in pairwise(line.nodes) if gap(before, after) > _VECTOR_GAP]
    return bool(parted) and not any(node.kind in (Kind.PUNCTUATION, Kind.RELATION, Kind.OPERATOR) for node in parted)
