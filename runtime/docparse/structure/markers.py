"""Numbers, bullets and labels, kept with the text that they stand beside."""

from collections import defaultdict
from itertools import product

import numpy as np

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.grouping import holds
from docparse.model.page import PageContent
from docparse.patterns import regex
from docparse.structure.graph import PageGraph, Slot
from docparse.structure.labels import Label, any_of
from docparse.text.lists import is_marker
from docparse.text.numbering import Scheme, read_numbers

_NUMBER = regex(r"\[?\d{1,4}(\.\d{1,3})*\]?")
_LABEL = regex(r"[^\W\d][^.。,，]{0,40}[:：]")
_TEXT = any_of(Label.PARAGRAPH, Label.HEADING, Label.LIST_ITEM, Label.FOOTNOTE, Label.NOTE)
_MARKER_REACH, _VALUE_REACH, _BULLET_REACH, _LARGEST_BULLET = 8.0, 20.0, 3.0, 0.65
"""In ems."""
_UNDER, _SAME_MARGIN, _SHORT_OF_MARGIN, _FULL_LINE = 0.7, 2.5, 6.0, 28.0
"""In ems."""
_LONGEST_KEY, _MOST_SHAPES, _MOST_ALIKE = 42, 400, 20


def attach_keys(block: Indexes, label: Indexes, graph: PageGraph, texts: list[str]) -> Indexes:
    """Each node's block, once blocks of nothing but markers or labels have given each to the text beside it."""
    count = len(texts)
    has_long_line = np.bincount(block, graph.lengths > _LONGEST_KEY) > 0
    short = np.flatnonzero((_TEXT[label] & ~has_long_line)[block[:count]]).tolist()
    reach = np.zeros(len(block))
    reach[short] = [_reach(texts[node].strip()) * graph.em for node in short]
    box, right = graph.box, graph.neighbours[:, Slot.RIGHT]
    # One number in the margin may be the page's, but several are the paragraphs'.
    marginal = np.flatnonzero(((label[block] == Label.FURNITURE) & _TEXT[label[block[right]]])[:count]).tolist()
    marginal = [node for node in marginal if _NUMBER.fullmatch(texts[node].strip())]
    if len(marginal) + sum(texts[node].strip().isdecimal() for node in short) > 1:
        reach[marginal] = _MARKER_REACH * graph.em
    keys = (reach > 0) & (np.bincount(block, reach == 0)[block] == 0)
    keys &= _TEXT[label[block[right]]] & ~keys[right] & (box[right, 0] - box[:, 2] < reach) & (right < count)
    # A label with its own text right under it heads that text, whatever stands in the next column.
    down = graph.neighbours[:, Slot.DOWN]
    heads = (reach[down] == 0) & (np.abs(box[down, 1] - box[:, 3]) < _UNDER * graph.em) & (box[down, 0] < box[:, 2])
    keys &= (reach < _VALUE_REACH * graph.em) | (~heads & (label[block[right]] != Label.HEADING))
    if not keys.any():
        return block
    block = block.copy()
    for key in np.flatnonzero(keys)[np.argsort(box[keys, 1])].tolist():
        line, above = right[key], graph.neighbours[right[key], Slot.UP]
        if above != line and above < count and block[above] == block[line] and _runs_on(texts[above], texts[line]):
            continue
        # Where one block runs past several keys, each key starts a new one.
        members = block == block[line]
        block[members & (box[:, 3] > (box[line, 1] + box[line, 3]) / 2)] = block[key] = block.max() + 1
    return block


def _runs_on(above: str, line: str) -> bool:
    return line.lstrip()[:1].islower() and not above.rstrip().endswith((";", ":", "."))


def _reach(text: str) -> float:
    return _MARKER_REACH if is_marker(text) or _NUMBER.fullmatch(text) else _VALUE_REACH * bool(_LABEL.fullmatch(text))


def item_bounds(graph: PageGraph, texts: list[str], is_text: Mask) -> tuple[Mask, Mask]:
    """Which lines open an item, having the number next to that of another line; and which of those end it too."""
    box, left, down = graph.box, graph.neighbours[:, Slot.LEFT], graph.neighbours[:, Slot.DOWN]
    starts_line = (left == np.arange(len(box))) | (box[:, 0] - box[left, 2] > graph.em)
    lines: defaultdict[tuple[Scheme, tuple[int, ...]], list[int]] = defaultdict(list)
    for node in np.flatnonzero(is_text & starts_line).tolist():
        for number in read_numbers(texts[node][:_LONGEST_KEY])[:1]:
            if not number.is_bare and not _is_mid_sentence(graph, texts, node):
                lines[number.scheme, number.path].append(node)
    opens, x, y = np.zeros(len(box), bool), box[:, 0].tolist(), box[:, 1].tolist()
    for (scheme, path), nodes in lines.items():
        for pair in product(nodes[:_MOST_ALIKE], lines.get((scheme, (*path[:-1], path[-1] + 1)), [])[:_MOST_ALIKE]):
            if abs(x[pair[0]] - x[pair[1]]) < _SAME_MARGIN * graph.em and y[pair[0]] < y[pair[1]]:
                opens[list(pair)] = True
    alone = graph.neighbours[:, Slot.RIGHT] == np.arange(len(box))
    return opens, opens & alone & (box[down, 2] - box[:, 2] > _SHORT_OF_MARGIN * graph.em)


def _is_mid_sentence(graph: PageGraph, texts: list[str], node: int) -> bool:
    """Whether the line above is a full one that ends with a word."""
    up = graph.neighbours[node, Slot.UP]
    left, _, right, bottom = graph.box[up]
    is_full = right - left > _FULL_LINE * graph.em and right > graph.box[node, 2] - graph.em / 2
    is_close = up != node and up < len(texts) and graph.box[node, 1] - bottom < graph.em
    return bool(is_full and is_close and texts[up].strip()[-1:].isalpha() and graph.neighbours[up, Slot.LEFT] == up)


def follow_drawn_bullets(content: PageContent, lines: Floats, sizes: Floats) -> Mask:
    """Which lines have a small dot or square drawn just before them."""
    shapes = np.vstack([content.fills, content.drawings, content.pictures])
    sides = shapes[:, 2:] - shapes[:, :2]
    small = (sides.max(axis=1) < _LARGEST_BULLET * sizes.max()) & (sides.max(axis=1) < 1.5 * sides.min(axis=1))
    gutters = lines[:, [0, 1, 0, 3]]
    gutters[:, 0] -= _BULLET_REACH * sizes
    return np.asarray(holds(gutters, shapes[small][:_MOST_SHAPES]).sum(axis=1) == 1)
