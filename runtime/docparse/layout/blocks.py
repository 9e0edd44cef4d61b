"""From the model's answers to labelled blocks that do not overlap, with the checks that keep text from being lost."""

from dataclasses import dataclass

import numpy as np

from docparse.geometry import Floats, Indexes, Mask, areas, as_boxes
from docparse.layout.art import PICTURE, largest
from docparse.layout.graph import PageGraph, Slot
from docparse.layout.labels import Label
from docparse.layout.linking import link_nodes
from docparse.layout.neighbours import components, group_bounds, holds, renumber
from docparse.layout.predict import Prediction
from docparse.page import PageContent
from docparse.text.segments import Segments

_SURE = 9.0
_ART_WEIGHT = 6.0
_PROSE_LINE = 45
"""In glyphs. Lines this long, one under another, are not the labels of a figure."""
_LONGEST_HEADING, _LONGEST_FURNITURE = 300, 600
_LARGEST_FRAGMENT = 12
_MOSTLY = 0.6
_LARGEST_LOGO = 0.04
"""As a share of the page."""
_MIDDLE = 0.25
"""Furniture has some part within this share of the page from an edge."""
_MOST_HOSTS = 150
_SOLID = (Label.TABLE, Label.FIGURE, Label.FORMULA)


@dataclass(frozen=True, slots=True)
class Blocks:
    of_node: Indexes
    label: Indexes
    box: Floats
    confidence: Floats
    glyph_count: Floats


def find_blocks(content: PageContent, segments: Segments, graph: PageGraph, prediction: Prediction) -> Blocks:
    chances, links = prediction.labels.copy(), prediction.links.copy()
    lengths = np.concatenate([segments.counts, np.zeros(len(graph.art), np.intp)])
    _keep_pictures(chances, content, graph, lengths)
    _keep_prose(chances, links, graph, lengths)
    _trust_tags(chances, links, content, graph, lengths)
    decoration = chances[:, Label.DECORATION] > 0.5
    links[decoration[:, None] | decoration[graph.neighbours]] = -_SURE
    blocks = _pool(link_nodes(graph.neighbours, links), chances, graph, lengths)
    blocks = _pool(blocks.of_node, _without_implausible(chances, blocks, content, graph, lengths), graph, lengths)
    return _resolve_overlaps(blocks)


def _keep_pictures(chances: Floats, content: PageContent, graph: PageGraph, lengths: Indexes) -> None:
    """A picture with no text on it is no background, and if it is large it is no logo."""
    art = np.flatnonzero(lengths == 0)
    bare = (graph.art.shapes[:, PICTURE] > 0) & (graph.neighbours[art, Slot.HOST] == art)
    sides = graph.art.box[:, 2:] - graph.art.box[:, :2]
    large = sides.min(axis=1, initial=np.inf) ** 2 > _LARGEST_LOGO * content.width * content.height
    _declare(chances, art[bare & large], Label.FIGURE)


def _keep_prose(chances: Floats, links: Floats, graph: PageGraph, lengths: Indexes) -> None:
    long, own = lengths >= _PROSE_LINE, np.arange(len(lengths))[:, None]
    stacked = graph.neighbours[:, [Slot.UP, Slot.DOWN]]
    prose = long & (long[stacked] & (stacked != own)).any(axis=1)
    pictured = chances[:, Label.FIGURE] > 0.5
    _forbid(chances, prose, Label.FIGURE)
    pictured &= ~prose
    links[(prose[:, None] & pictured[graph.neighbours]) | (pictured[:, None] & prose[graph.neighbours])] = -_SURE


def _trust_tags(chances: Floats, links: Floats, content: PageContent, graph: PageGraph, lengths: Indexes) -> None:
    """What the file tags as a heading is one, unless it is as long as a paragraph or lies in a table or the margin."""
    if not content.tagged_headings:
        return
    tags = as_boxes([box for box, _ in content.tagged_headings])
    inside = holds(tags[largest(tags, _MOST_HOSTS)], graph.box) & (lengths > 0)
    inside &= (inside @ lengths < _LONGEST_HEADING / 2)[:, None]
    inside &= chances[:, [Label.TABLE, Label.FURNITURE, Label.CAPTION, Label.ENTRY]].sum(axis=1) < 0.5
    tag = np.where(inside.any(axis=0), inside.argmax(axis=0), -1)
    _declare(chances, np.flatnonzero(tag >= 0), Label.HEADING)
    own, other = tag[:, None], tag[graph.neighbours]
    links[:] = np.where((own < 0) & (other < 0), links, np.where(own == other, _SURE, -_SURE))


def _declare(chances: Floats, nodes: Indexes, label: Label) -> None:
    chances[nodes] = np.eye(len(Label))[label]


def _forbid(chances: Floats, nodes: Mask, label: Label) -> None:
    """Text that cannot have this label is a paragraph instead."""
    chances[nodes, Label.PARAGRAPH] += chances[nodes, label]
    chances[nodes, label] = 0


def _pool(block: Indexes, chances: Floats, graph: PageGraph, lengths: Indexes) -> Blocks:
    weights = np.where(lengths > 0, np.sqrt(lengths), _ART_WEIGHT)
    cells = (block[:, None] * len(Label) + np.arange(len(Label))).ravel()
    votes = np.bincount(cells, (chances * weights[:, None]).ravel()).reshape(-1, len(Label))
    confidence = (votes.max(axis=1) / votes.sum(axis=1)).astype(np.float32)
    glyph_count = np.bincount(block, lengths).astype(np.float32)
    return Blocks(block, votes.argmax(axis=1), group_bounds(graph.box, block), confidence, glyph_count)


def _without_implausible(
    chances: Floats, blocks: Blocks, content: PageContent, graph: PageGraph, lengths: Indexes
) -> Floats:
    x0, y0, x1, y1 = (blocks.box / np.array([content.width, content.height] * 2).clip(1)).T
    central = (np.minimum(y0, 1 - y1) > _MIDDLE) & (np.minimum(x0, 1 - x1) > _MIDDLE / 3)
    art = graph.box[lengths == 0][chances[lengths == 0, Label.FIGURE] > 0.5]
    has_art = np.bincount(blocks.of_node, lengths == 0) > 0
    implausible = {
        Label.HEADING: blocks.glyph_count > _LONGEST_HEADING,
        Label.FURNITURE: central | (blocks.glyph_count > _LONGEST_FURNITURE),
        Label.FIGURE: ~has_art & ~holds(art, blocks.box).any(axis=0),
    }
    chances = chances.copy()
    for label, wrong in implausible.items():
        _forbid(chances, wrong[blocks.of_node] & (lengths > 0), label)
    return chances


def _resolve_overlaps(blocks: Blocks) -> Blocks:
    """A block joins a larger one that it lies mostly within, if it is of the same kind or a mere fragment."""
    box, label, area = blocks.box, blocks.label, areas(blocks.box)
    real = label != Label.DECORATION
    hosts = np.flatnonzero(real)[largest(box[real], _MOST_HOSTS)]
    sides = np.minimum(box[hosts, None, 2:], box[:, 2:]) - np.maximum(box[hosts, None, :2], box[:, :2])
    share = sides.clip(0).prod(axis=2) / area.clip(0.1)
    host_label = label[hosts, None]
    alike = (host_label == label) & np.isin(label, _SOLID)
    cell = (host_label == Label.TABLE) & ~np.isin(label, (Label.CAPTION, Label.FIGURE, Label.FURNITURE, Label.NOTE))
    fragment = (blocks.glyph_count <= _LARGEST_FRAGMENT) & (blocks.glyph_count > 0) & (label != Label.FURNITURE)
    joins = (
        np.where(alike, share > _MOSTLY / 3, (share > _MOSTLY) & (cell | fragment)) & real & (area[hosts, None] > area)
    )
    guests = np.flatnonzero(joins.any(axis=0))
    if not len(guests):
        return blocks
    chosen = hosts[np.where(joins[:, guests], area[hosts, None], np.inf).argmin(axis=0)]
    merged = renumber(components(len(box), guests, chosen))
    staying = np.setdiff1d(np.arange(len(box)), guests)
    heads = staying[np.argsort(merged[staying])]
    glyph_count = np.bincount(merged, blocks.glyph_count).astype(np.float32)
    return Blocks(
        merged[blocks.of_node], label[heads], group_bounds(box, merged), blocks.confidence[heads], glyph_count
    )
