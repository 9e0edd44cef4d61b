"""Glyphs and rules into nodes, with every two-dimensional structure but scripts resolved."""

from collections.abc import Callable
from functools import partial

import numpy as np

from docparse.formulas.atoms import read_atoms
from docparse.formulas.bars import add_drawn_radical, as_bar, radical_of, read_bar
from docparse.formulas.fences import pair_fences, read_fence, read_right_brace
from docparse.formulas.nodes import Node, Sheet
from docparse.formulas.outlines import add_unread_symbols, joined_strokes
from docparse.formulas.skewed import read_skewed
from docparse.formulas.stacks import (
    join_braces,
    mark_typed_tildes,
    read_accent,
    read_limits,
    read_spelled_limit,
    spelled_limit_functions,
    takes_limits,
)
from docparse.formulas.uprights import add_lone_bar, drawn_fences, read_drawn_fence
from docparse.model.document import Box
from docparse.model.geometry import Floats, Indexes, Mask, bounds, centres_inside, grown
from docparse.model.grouping import held_pairs
from docparse.model.math_symbols import Kind
from docparse.model.page import PageContent

_THICKEST_BAR, _SHORTEST_BAR, _REACH = 1.6, 1.5, 4.0
_Task = tuple[float, Node | None, Callable[[], None]]
"""The width of a structure, a part that must still be free, and what reads it."""
_LAST = float("inf")
_LARGEST_BODY = 14.0
"""In points, as are the others. They grow with type that is larger than this, as on slides and posters."""


def read_structure(content: PageContent, rows: Indexes) -> list[Node]:
    """What is nested in a structure is narrower than it, so narrowest first works from the inside out."""
    atoms = join_braces(read_atoms(content.glyphs, rows))
    box = bounds(content.glyphs.ink[rows])
    scale = max(1.0, float(content.glyphs.size[rows].max()) / _LARGEST_BODY)
    sheet, bars = Sheet(atoms, content.glyphs.size), Sheet(_bars(content.rules, box, scale))
    mark_typed_tildes(sheet)
    drawings = joined_strokes(_within(content.drawings, box, 2 * _REACH * scale))
    for drawing in drawings:
        add_drawn_radical(drawing, sheet, bars)
    add_unread_symbols(drawings + _within(content.pictures, box, 0), sheet)
    tasks: list[_Task] = []
    for bar in bars:
        sign = radical_of(bar, sheet)  # A root's bar may be no longer than that of the fraction under it.
        tasks.append((bar.width + 0.3 + (sign.width / 3 if sign else 0), bar, partial(read_bar, bar, sheet, bars)))
    for fence in pair_fences(atoms):
        tasks.append((fence.width - fence.opening.size / 4, fence.opening, partial(read_fence, fence, sheet)))
    if len(content.rules):
        em = float(np.quantile(content.glyphs.size[rows], 0.75, method="higher"))
        fences, lone = drawn_fences(content.rules, content.glyphs[rows], em)
        tasks += [(fence.width, None, partial(read_drawn_fence, fence, sheet)) for fence in fences]
        for upright in lone:
            add_lone_bar(upright, sheet)
    tasks += _stacking(atoms, sheet, bars)
    for _, part, task in sorted(tasks, key=lambda task: task[0]):
        if part is None or part in sheet or part in bars:
            task()
    return [node for node in sheet if node.rows or node.kind is Kind.RELATION]


def _stacking(atoms: list[Node], sheet: Sheet, bars: Sheet) -> list[_Task]:
    tasks: list[_Task] = []
    for name in spelled_limit_functions(atoms):
        tasks.append((name[-1].right - name[0].left, name[0], partial(read_spelled_limit, name, sheet, bars)))
    for node in atoms:
        if node.kind is Kind.ACCENT:
            width = node.width if node.width > 0.6 * node.size else -1e5 - node.bottom  # The lower of two first.
            tasks.append((width, node, partial(read_accent, node, sheet, bars)))
        elif node.text == "/" and node.math:
            tasks.append((3 * node.size, node, partial(read_skewed, node, sheet)))
        elif node.text == "}" and node.tall:
            tasks.append((_LAST, node, partial(read_right_brace, node, sheet)))
        elif takes_limits(node):
            width = node.width + (node.size if node.text == "lim" else -0.3)  # After the sup of "lim sup".
            tasks.append((width, node, partial(read_limits, node, sheet, bars)))
    return tasks


def _bars(rules: Floats, box: Box, scale: float) -> list[Node]:
    longest = box[2] - box[0] + 3 * _REACH * scale
    # The bar of a root that holds another is well above any glyph.
    near = rules[centres_inside(rules, (box[0], box[1] - _REACH * scale, box[2], box[3]), _REACH * scale)]
    if not len(near):
        return []
    width, height = (near[:, 2:] - near[:, :2]).T
    level = near[(height < _THICKEST_BAR * scale) & (width > np.maximum(_SHORTEST_BAR, 2 * height)) & (width < longest)]
    return [as_bar(*rule) for rule in level[~_are_borders(level, rules) & ~_are_shading(level)].tolist()]


def _are_shading(level: Floats) -> Mask:
    """A gradient is painted as equal strips, one on the other."""
    order = np.lexsort((level[:, 1], level[:, 2], level[:, 0]))
    upper, lower = level[order[:-1]], level[order[1:]]
    abut = (np.abs(upper - lower)[:, ::2].max(axis=1) < 0.01) & (np.abs(lower[:, 1] - upper[:, 3]) < 0.1)
    found = np.zeros(len(level), bool)
    found[order[:-1][abut]] = found[order[1:][abut]] = True
    return found


def _are_borders(level: Floats, rules: Floats) -> Mask:
    """Those of a cell or a frame meet an upright rule at both ends."""
    uprights = rules[rules[:, 3] - rules[:, 1] > rules[:, 2] - rules[:, 0]]
    ends = np.concatenate([level[:, [0, 1, 0, 3]], level[:, [2, 1, 2, 3]]])
    meets = np.zeros(len(ends), bool)
    for _, found in held_pairs(grown(uprights, 0.6, 0.6), ends) if len(level) and len(uprights) else ():
        meets[found] = True
    return meets[: len(level)] & meets[len(level) :]


def _within(shapes: Floats, box: Box, margin: float) -> list[Box]:
    return shapes[centres_inside(shapes, box, margin)].tolist() if len(shapes) else []
