"""From labelled and linked nodes to blocks, each with one label and none inside another."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.model.geometry import Floats, Indexes, Mask, areas, bounds
from docparse.model.grouping import components, group_bounds, holds, renumber
from docparse.model.page import PageContent
from docparse.structure.art import largest
from docparse.structure.checks.amended import forbid
from docparse.structure.figures import is_only_text, lines_of, parts_of
from docparse.structure.gaps import parted
from docparse.structure.graph import PageGraph, Slot
from docparse.structure.labels import Label, any_of
from docparse.structure.linking import link_nodes
from docparse.structure.markers import attach_keys
from docparse.structure.predict import Prediction

_ART_WEIGHT = 6.0
"""Art votes by its side in ems, times this; text, by the root of its length."""
_LONGEST_HEADING, _LONGEST_FURNITURE, _LONGEST_PAGE_NUMBER = 300, 600, 4
_LONGEST_FRAGMENT, _LONGEST_FIGURE_LABEL = 12, 40
"""In glyphs."""
_MIDDLE = (0.08, 0.25)
"""Furniture has some part within this share of the page's width, or of its height, from an edge."""
_SMALLEST_FIGURE, _TALLEST_FRAGMENT = 24.0, 40.0
_SURE_FURNITURE = 0.7
"""Furniture is left out of the Markdown, so a doubt is settled in favour of the body."""
_BESIDE = 4.0
_OVERLAPPING, _INSIDE, _CONFIDENT = 0.2, 0.6, 0.9
_MOST_HOSTS = 150
_BODY, _RUNNING = ~any_of(Label.FURNITURE, Label.DECORATION), any_of(Label.PARAGRAPH, Label.LIST_ITEM)
_PROSE = any_of(Label.PARAGRAPH, Label.LIST_ITEM, Label.HEADING, Label.CAPTION, Label.NOTE)
_SOLID = any_of(Label.TABLE, Label.FIGURE, Label.FORMULA)
_NEVER_CELLS = any_of(Label.CAPTION, Label.FIGURE, Label.FURNITURE, Label.NOTE)


class Blocks(Struct, frozen=True):
    of_node: Indexes
    label: Indexes
    box: Floats
    confidence: Floats
    length: Indexes
    """In glyphs."""


def find_blocks(content: PageContent, graph: PageGraph, prediction: Prediction, texts: list[str]) -> Blocks:
    labels = prediction.labels.copy()
    blocks = _pool(link_nodes(graph.neighbours, prediction.links), labels, graph)
    # A chain of links can draw into a figure what the checks have kept out of one.
    is_text = (labels[:, Label.FIGURE] == 0) & (graph.lengths > 0)
    captive = (blocks.label[blocks.of_node] == Label.FIGURE) & is_text
    if captive.any():
        blocks = _pool(renumber(2 * blocks.of_node + captive), labels, graph)
    blocks = _with_figures_trimmed(blocks, labels, graph, texts)
    # Taking one label away may leave another that is as implausible.
    while wrong := [(label, mask) for label, mask in _implausible(blocks, content, graph).items() if mask.any()]:
        for label, mask in wrong:
            forbid(labels, mask[blocks.of_node], label)
        blocks = _pool(blocks.of_node, labels, graph)
    if (parts := parted(blocks.of_node, _PROSE[blocks.label], graph)).max() >= len(blocks.label):
        blocks = _pool(parts, labels, graph)
    if (parts := _formulas_parted(blocks, graph)).max() >= len(blocks.label):
        blocks = _pool(parts, labels, graph)
    keyed = attach_keys(blocks.of_node, blocks.label, graph, texts)
    blocks = blocks if keyed is blocks.of_node else _pool(renumber(keyed), labels, graph)
    speck = (blocks.length == 0) & ((blocks.box[:, 2:] - blocks.box[:, :2]).max(axis=1) < _SMALLEST_FIGURE)
    speck |= (blocks.length == 0) & _PROSE[blocks.label]  # The frame of a card.
    no_label = np.bincount(blocks.of_node, is_text) > 0
    return _resolve_overlaps(replace(blocks, label=np.where(speck, Label.DECORATION, blocks.label)), no_label)


def _with_figures_trimmed(blocks: Blocks, labels: Floats, graph: PageGraph, texts: list[str]) -> Blocks:
    """Takes the label of figure, in place, from the nodes that lose it."""
    is_body, block = _PROSE[blocks.label[blocks.of_node]], blocks.of_node.copy()
    for figure in np.flatnonzero(blocks.label == Label.FIGURE).tolist():
        nodes = np.flatnonzero(blocks.of_node == figure)
        parts = parts_of(nodes, graph, is_body)
        for part in np.unique(parts).tolist():
            members = nodes[parts == part]
            if is_only_text(members, graph, is_body, texts):
                forbid(labels, np.isin(np.arange(len(block)), members), Label.FIGURE)
                block[members] = block.max() + 1 + lines_of(members, graph)
            elif part:
                block[members] = block.max() + 1
    return blocks if (block == blocks.of_node).all() else _pool(renumber(block), labels, graph)


def _formulas_parted(blocks: Blocks, graph: PageGraph) -> Indexes:
    """Each node's block. A short line at the margin parts the two displays that it is drawn between."""
    block, is_text = blocks.of_node.copy(), graph.lengths > 0
    for formula in np.flatnonzero(blocks.label == Label.FORMULA).tolist():
        nodes = np.flatnonzero(blocks.of_node == formula)
        if len(written := nodes[is_text[nodes]]) < 2:
            continue
        between = np.unique(blocks.of_node[written[0] : written[-1]])
        left, top, _, bottom = blocks.box[between[blocks.label[between] == Label.PARAGRAPH]].T
        _, y0, _, y1 = graph.box[nodes].T[:, :, None]
        clear = ~((y0 < bottom) & (y1 > top)).any(axis=0) & (left < blocks.box[formula, 0])
        part = renumber(np.count_nonzero(y0 >= bottom[clear], axis=1))
        block[nodes] = np.where(part > 0, block.max() + part, formula)
    return block


def _pool(block: Indexes, labels: Floats, graph: PageGraph) -> Blocks:
    weights = np.sqrt(graph.lengths)
    weights[graph.lengths == 0] = _ART_WEIGHT * np.sqrt(areas(graph.art.box)) / graph.em
    cells = (block[:, None] * len(Label) + np.arange(len(Label))).ravel()
    votes = np.bincount(cells, (labels * weights[:, None]).ravel()).reshape(-1, len(Label))
    length = np.bincount(block, graph.lengths).astype(np.intp)
    votes[length > 0, Label.DECORATION] = 0
    confidence = (votes.max(axis=1) / votes.sum(axis=1)).astype(np.float32)
    return Blocks(block, votes.argmax(axis=1), group_bounds(graph.box, block), confidence, length)


def _implausible(blocks: Blocks, content: PageContent, graph: PageGraph) -> dict[Label, Mask]:
    has_art = np.bincount(blocks.of_node, graph.lengths == 0) > 0
    figures = blocks.box[has_art & (blocks.label == Label.FIGURE)]
    reasons = {
        Label.HEADING: blocks.length > _LONGEST_HEADING,
        Label.FURNITURE: _is_unlike_furniture(blocks, content, graph),
        Label.FIGURE: ~has_art & ~holds(figures, blocks.box).any(axis=0),
    }
    return {label: reason & (blocks.label == label) for label, reason in reasons.items()}


def _is_unlike_furniture(blocks: Blocks, content: PageContent, graph: PageGraph) -> Mask:
    shares = blocks.box / np.maximum([content.width, content.height] * 2, 1)
    central = (np.minimum(shares[:, :2], 1 - shares[:, 2:]) > _MIDDLE).all(axis=1)
    body = _BODY[blocks.label]
    if not body.any():  # A page's only words are not to be lost.
        return blocks.length > _LONGEST_PAGE_NUMBER
    # A key or marker in the body's own margin has the text that it belongs to beside it.
    box, right = graph.box, graph.neighbours[:, Slot.RIGHT]
    left, top, _, _ = bounds(blocks.box[body])
    keyed = _RUNNING[blocks.label[blocks.of_node[right]]] & (box[right, 0] - box[:, 2] < _BESIDE * graph.em)
    keyed &= (box[:, 0] > left - graph.em / 2) & (box[:, 1] > top + graph.em)
    doubtful = (blocks.confidence < _SURE_FURNITURE) | (blocks.length > _LONGEST_FURNITURE)
    return np.asarray(central | doubtful | (np.bincount(blocks.of_node, keyed) > 0))


def _resolve_overlaps(blocks: Blocks, no_label: Mask) -> Blocks:
    """Each block that belongs in a larger one joins the smallest such. `no_label` marks those kept out of figures."""
    box, area = blocks.box, areas(blocks.box)
    real = blocks.label != Label.DECORATION
    hosts = np.flatnonzero(real)[largest(box[real], _MOST_HOSTS)]
    sides = np.minimum(box[hosts, None, 2:], box[:, 2:]) - np.maximum(box[hosts, None, :2], box[:, :2])
    share = sides.clip(0).prod(axis=2) / area.clip(0.1) * (real & (area[hosts, None] > area))
    if share.max(initial=0) <= _OVERLAPPING:
        return blocks
    joins = _belongs(blocks, blocks.label[hosts, None], share)
    joins[blocks.label[hosts] == Label.FIGURE] &= ~no_label | (blocks.label == Label.FIGURE)
    guests, staying = np.flatnonzero(joins.any(axis=0)), np.flatnonzero(~joins.any(axis=0))
    chosen = hosts[np.where(joins[:, guests], area[hosts, None], np.inf).argmin(axis=0)]
    merged = renumber(components(len(box), guests, chosen))
    heads, length = staying[np.argsort(merged[staying])], np.bincount(merged, blocks.length).astype(np.intp)
    return Blocks(
        merged[blocks.of_node], blocks.label[heads], group_bounds(box, merged), blocks.confidence[heads], length
    )


def _belongs(blocks: Blocks, host: Indexes, share: Floats) -> Mask:
    """(hosts, blocks), from each host's label and the share of each block that lies in it."""
    label, length = blocks.label, blocks.length
    stray = (length > 0) & (label != Label.FURNITURE)
    doubtful = (blocks.confidence < _CONFIDENT) | (label == Label.FORMULA)
    is_diagram = (label == Label.FIGURE) & (blocks.box[:, 3] - blocks.box[:, 1] > _TALLEST_FRAGMENT)
    fits = np.select(
        [host == Label.TABLE, host == Label.FIGURE, host == Label.FURNITURE],
        [~_NEVER_CELLS[label], stray & doubtful & (length <= _LONGEST_FIGURE_LABEL), False],
        stray & (length <= _LONGEST_FRAGMENT) & ~is_diagram,
    )
    return np.where((host == label) & _SOLID[label], share > _OVERLAPPING, fits & (share > _INSIDE))
