"""Figures that the model drew too large, or round something that is only text."""

import numpy as np

from docparse.model.geometry import Floats, Indexes, Mask, bounds, overlap_areas
from docparse.model.grouping import components, holds, touching
from docparse.structure.art import DRAWING, PICTURE
from docparse.structure.graph import PageGraph

_SAME_FIGURE = 2.5
_LINE_HEIGHT, _FORMULA_HEIGHT = 2.2, 7.0
"""In ems."""
_SHORTEST_LINE, _LEAST_TEXT, _MOST_CARD_SHAPES, _MOST_NODES = 10, 20, 8, 1500


def parts_of(figure: Indexes, graph: PageGraph, is_body: Mask) -> Indexes:
    """A number for each of its nodes. If it reaches over running text, it falls into the parts that stand apart."""
    if len(figure) > _MOST_NODES or _text_within(graph.box[figure], graph, is_body) < _LEAST_TEXT:
        return np.zeros(len(figure), np.intp)
    return components(len(figure), *np.nonzero(touching(graph.box[figure], _SAME_FIGURE * graph.em)))


def is_only_text(figure: Indexes, graph: PageGraph, is_body: Mask, texts: list[str]) -> bool:
    """Whether its art is the cards behind some text, the boxes and shading in a line or the strokes of a formula."""
    shapes = graph.art.shapes[figure[figure >= len(texts)] - len(texts)].sum(axis=0)
    own, box = "".join(texts[node] for node in figure[figure < len(texts)].tolist()), bounds(graph.box[figure])
    height = (box[3] - box[1]) / graph.em
    if len(figure) > _MOST_NODES:
        return False
    if height < _LINE_HEIGHT and len(own) >= _SHORTEST_LINE:
        return True
    art = graph.box[figure[figure >= len(texts)]]
    # A picture no higher than a line is a word or a sign in it.
    is_inline = len(own) >= _SHORTEST_LINE and bool((art[:, 3] - art[:, 1] < _LINE_HEIGHT * graph.em).all())
    if (shapes[PICTURE] and not is_inline) or shapes[DRAWING] > _MOST_CARD_SHAPES:
        return False
    if height < _LINE_HEIGHT and (own or overlap_areas(graph.box[is_body], box).any()):
        return True
    if height < _FORMULA_HEIGHT and "=" in own:
        return True
    return _text_within(graph.box[figure], graph, is_body) > max(2 * len(own), _LEAST_TEXT)


def lines_of(figure: Indexes, graph: PageGraph) -> Indexes:
    """A number for each node of what was no figure: text that touches shares one, and art has its own."""
    is_text = graph.lengths[figure] > 0
    near = touching(graph.box[figure], graph.em) & is_text & is_text[:, None]
    return components(len(figure), *np.nonzero(near))


def _text_within(boxes: Floats, graph: PageGraph, is_body: Mask) -> int:
    return int(holds(np.array([bounds(boxes)], np.float32), graph.box[is_body])[0] @ graph.lengths[is_body])
