"""Glyphs and rules into nodes, with every two-dimensional structure but scripts resolved."""

from collections.abc import Callable
from functools import partial

import numpy as np

from docparse.formulas.atoms import read_atoms
from docparse.formulas.bars import add_drawn_radical, as_bar, read_bar
from docparse.formulas.fences import pair_fences, read_fence
from docparse.formulas.nodes import Node, Sheet
from docparse.formulas.stacks import join_braces, read_accent, read_limits, takes_limits
from docparse.formulas.symbols import Kind
from docparse.geometry import Floats, Indexes, bounds, centres_inside
from docparse.page import PageContent

_THICKEST_BAR, _SHORTEST_BAR = 1.6, 1.5


def read_structure(content: PageContent, rows: Indexes) -> list[Node]:
    """What is nested in a structure is narrower than it, so narrowest first works from the inside out."""
    atoms = join_braces(read_atoms(content.glyphs, rows))
    sheet, bars = Sheet(atoms), Sheet(_bars(content.rules, content.glyphs.ink[rows]))
    for drawing in content.drawings[centres_inside(content.drawings, bounds(content.glyphs.ink[rows]), 8)].tolist():
        add_drawn_radical(drawing, sheet, bars)
    tasks: list[tuple[float, Node, Callable[[], None]]] = []
    for bar in bars:
        tasks.append((bar.width + 0.3, bar, partial(read_bar, bar, sheet, bars)))
    for fence in pair_fences(atoms):
        tasks.append((fence.width - fence.opening.size / 4, fence.opening, partial(read_fence, fence, sheet)))
    for node in atoms:
        if node.kind is Kind.ACCENT:
            width = node.width if node.width > 0.6 * node.size else -1e5 - node.bottom  # The lower of two first.
            tasks.append((width, node, partial(read_accent, node, sheet, bars)))
        elif takes_limits(node):
            tasks.append((node.width - 0.3, node, partial(read_limits, node, sheet, bars)))
    for _, node, task in sorted(tasks, key=lambda task: task[0]):
        if node in sheet or node in bars:
            task()
    return [node for node in sheet if node.rows]


def _bars(rules: Floats, ink: Floats) -> list[Node]:
    left, _, right, _ = box = bounds(ink)
    width, height = rules[:, 2] - rules[:, 0], rules[:, 3] - rules[:, 1]
    fits = (height < _THICKEST_BAR) & (width > np.maximum(_SHORTEST_BAR, 2 * height)) & (width < right - left + 12)
    level = rules[fits & centres_inside(rules, box, margin=4)].tolist()
    return [as_bar(*rule) for rule in level]
