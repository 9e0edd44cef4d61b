"""A page as the model reads it: a node for each segment and each cluster of art, with edges to its neighbours."""

from enum import IntEnum

import numpy as np
from msgspec import Struct

from docparse.model.geometry import Floats, Indexes, areas
from docparse.model.grouping import holds, median_of
from docparse.model.neighbours import NONE, find_neighbours
from docparse.model.page import PageContent
from docparse.structure.art import Art, find_art
from docparse.structure.characters import character_features
from docparse.structure.placement import backdrop_placement, column_placement, page_placement, rule_placement, squash
from docparse.structure.typography import read_typography
from docparse.text.segments import Segments

TEXT_FEATURES = 90
EDGE_FEATURES = 16
_DEFAULT_EM = 10.0
_LARGEST_FEATURE = 6.0


class Slot(IntEnum):
    """A node's edges. HOST leads from text to the art that it lies on, and from art to its longest text. TWIN leads
    to another segment in the same style."""

    UP, UP_RIGHT, DOWN, LEFT, RIGHT, PREVIOUS, NEXT, HOST, TWIN = range(9)


class PageGraph(Struct, frozen=True):
    """The segments come first, then the art."""

    box: Floats
    lengths: Indexes
    """In glyphs, and so 0 for art."""
    neighbours: Indexes
    """(n, slots): a node that has no neighbour in a slot names itself."""
    nodes: Floats
    """(n, features). The first feature is 1, which tells nodes from padding."""
    edges: Floats
    """(n, slots, EDGE_FEATURES). The first feature is 1 where there is a neighbour; elsewhere all are 0."""
    art: Art
    em: float

    @property
    def features(self) -> Floats:
        return np.hstack([self.nodes, self.edges.reshape(len(self.nodes), -1)])


def build_graph(content: PageContent, segments: Segments) -> PageGraph | None:
    """None for a page with nothing on it."""
    count = len(segments)
    art = find_art(content, segments.box, segments.counts)
    box = np.vstack([segments.box, art.box])
    if not len(box):
        return None
    em = max(median_of(content.glyphs.size), 1.0) if count else _DEFAULT_EM
    lengths = np.concatenate([segments.counts, np.zeros(len(art), np.intp)])
    text, identity = np.zeros((len(box), TEXT_FEATURES), np.float32), np.full((len(box), 4), NONE)
    if count:
        typography = read_typography(content.glyphs, segments, em)
        text[:count], identity[:count] = (
            np.hstack([character_features(segments.text), typography.features]),
            typography.identity,
        )
    near = find_neighbours(box, em)
    host, art_features = _hosts(art, segments, em)
    neighbours = np.column_stack([near.nearest, *_stream_neighbours(count, len(box)), host, _twins(identity[:, 3])])
    rule_features, rule_distances = rule_placement(box, content.rules, em)
    nodes = [
        np.ones((len(box), 1), np.float32),
        text,
        art_features,
        page_placement(box, lengths, content, em),
        column_placement(box, near, em),
        rule_features,
        backdrop_placement(box, content, em),
    ]
    neighbours = np.where(neighbours == NONE, np.arange(len(box))[:, None], neighbours)
    size = np.concatenate([np.maximum(segments.size, 0.1), np.full(len(art), em, np.float32)])
    edges = _edge_features(box, size, identity, rule_distances, neighbours)
    return PageGraph(box, lengths, neighbours, _bounded(np.hstack(nodes, dtype=np.float32)), _bounded(edges), art, em)


def _bounded(features: Floats) -> Floats:
    return np.fmin(np.fmax(features, -_LARGEST_FEATURE), _LARGEST_FEATURE)


def _stream_neighbours(segments: int, nodes: int) -> tuple[Indexes, Indexes]:
    own = np.arange(nodes)
    return np.where(own < segments, own - 1, NONE), np.where(own + 1 < segments, own + 1, NONE)


def _twins(style: Indexes) -> Indexes:
    """Each node's partner half way round the nodes of its style, and so most likely in another block."""
    order = np.argsort(style, kind="stable")
    start, stop = (np.searchsorted(style[order], style[order], side) for side in ("left", "right"))
    twins = np.empty_like(order)
    twins[order] = order[start + (np.arange(len(style)) - start + (stop - start) // 2) % (stop - start)]
    return twins


def _hosts(art: Art, segments: Segments, em: float) -> tuple[Indexes, Floats]:
    """The HOST of each node, and features that are 0 except on art."""
    count = len(segments)
    host, features = np.full(count + len(art), NONE), np.zeros((count + len(art), 11), np.float32)
    if not len(art):
        return host, features
    area, inside = areas(art.box), holds(art.box, segments.box)
    held, glyphs = inside.sum(axis=1), inside @ segments.counts
    if count:
        smallest = np.where(inside, area[:, None], np.inf).argmin(axis=0)
        host[:count] = np.where(inside.any(axis=0), count + smallest, NONE)
        host[count:] = np.where(held > 0, (inside * segments.counts).argmax(axis=1), NONE)
    features[count:] = np.array(
        [
            np.ones(len(art)),
            *np.log1p(art.shapes.T) / 2,
            np.log1p(held) / 2,
            np.log1p(glyphs) / 4,
            np.log1p(glyphs / np.maximum(held, 1)) / 2,
            np.sqrt(inside @ areas(segments.box).clip(0) / area) * 2,
            np.log(area / em**2) / 4,
        ]
    ).T
    return host, features


def _edge_features(box: Floats, size: Floats, identity: Indexes, rules: Floats, neighbours: Indexes) -> Floats:
    own = np.arange(len(box))[:, None]
    x0, y0, x1, y1 = box.T[:, :, None]
    left, top, right, bottom = box.T[:, neighbours]
    em = np.minimum(size[:, None], size[neighbours])
    gap, side_gap = np.maximum(y0 - bottom, top - y1), np.maximum(x0 - right, left - x1)
    rise, shift = (top + bottom - y0 - y1) / 2, (left + right - x0 - x1) / 2
    exists, same = neighbours != own, identity.T[:, neighbours] == identity.T[:, :, None]
    stacked = exists[:, Slot.UP] & same[3, :, Slot.UP]
    leadings = np.sort((gap / em)[stacked, Slot.UP])
    leading = leadings[len(leadings) // 3] if len(leadings) else 0.2
    left_rule, top_rule, right_rule, bottom_rule = rules.T[:, :, None]
    # A line whose gaps above and below differ belongs with the nearer neighbour.
    vertical = [Slot.UP, Slot.DOWN]
    tightest = np.where(exists[:, vertical], gap[:, vertical], em[:, vertical]).min(axis=1, keepdims=True)
    distances = np.array([left - x0, right - x1, shift, rise, gap, side_gap, gap - leading * em, gap - tightest]) / em
    distances[-2:] *= 2
    features = [
        exists,
        *squash(distances),
        np.arcsinh(10 * np.log(size[neighbours] / size[:, None])) / 1.5,
        *same[:3],
        np.abs(neighbours - own) <= 1,
        (rise > bottom_rule) | (-rise > top_rule),
        (shift > right_rule) | (-shift > left_rule),
    ]
    return np.asarray(np.array(features, np.float32) * exists).transpose(1, 2, 0)
