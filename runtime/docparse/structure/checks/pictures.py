"""Checks that keep pictures from being lost, and text from being taken into figures."""

import numpy as np

from docparse.model.geometry import areas
from docparse.model.grouping import holds
from docparse.model.page import PageContent
from docparse.patterns import regex
from docparse.structure.art import BACKDROP_AREA, PAGE_SPAN, PICTURE
from docparse.structure.checks.amended import Amended, forbid
from docparse.structure.graph import Slot
from docparse.structure.labels import Label
from docparse.text.segments import Segments

_PROSE_WIDTH, _PROSE_GAP = 14.0, 0.8
"""In ems of the body text. Lines this wide and this close, one under another, are not the labels of a figure."""
_LARGEST_LOGO, _LARGEST_ICON, _LOGO_MARGIN = 0.03, 0.005, 0.15
"""As shares of the page's area, and of its height."""
_PANEL_COVER, _CAPTION_COVER = 0.12, 0.01
"""The share of a picture that text covers if it is a backdrop, and if only a caption overlaps it."""
_WIDEST_ICON, _CREDIT_REACH = 4.0, 1.2
_SENTENCE = regex(r".{5}[。；，].{3}|.{8}[。；]|(?:\b[a-z]+,? ){6}|^[•▪\uf000-\uf8ff] ?\w.{3}")
_DISPLAY_SIZE, _DISPLAY_SHARE, _SHORTEST_TITLE = 1.8, 0.04, 4
_ANY_CHANCE = 0.01


def keep_pictures(amended: Amended, content: PageContent) -> None:
    """A picture is a figure unless its size and place make it a logo, or the text on it makes it a backdrop."""
    graph, page = amended.graph, content.width * content.height
    art, text = graph.art.box, graph.box[graph.lengths > 0]
    area, covered = areas(art), holds(art, text) @ areas(text)
    marginal = np.minimum(art[:, 3], content.height - art[:, 1]) < _LOGO_MARGIN * content.height
    large = (art[:, 2:] - art[:, :2]).min(axis=1) ** 2 > np.where(marginal, _LARGEST_LOGO, _LARGEST_ICON) * page
    inset = (art[:, 2:] - art[:, :2] < PAGE_SPAN * np.array([content.width, content.height])).all(axis=1)
    large &= covered <= area * np.where(area < BACKDROP_AREA * page, _PANEL_COVER, _CAPTION_COVER * inset)
    # Formulas are often set as small pictures, between lines of text.
    body = (graph.lengths > 0) & (amended.labels[:, Label.FURNITURE] < 0.5)
    displayed = body[graph.neighbours[len(text) :, [Slot.UP, Slot.DOWN]]].all(axis=1)
    # So are buttons and menus, within a line.
    beside = graph.neighbours[len(text) :, [Slot.LEFT, Slot.RIGHT]]
    gaps = np.maximum(graph.box[beside, 0] - art[:, 2:3], art[:, :1] - graph.box[beside, 2])
    in_line = (np.abs(gaps) < graph.em) & (np.abs(graph.box[beside, 3] - art[:, 3:]) < graph.em / 2)
    displayed |= (body[beside] & in_line).any(axis=1) & ~marginal
    displayed &= (art[:, 2] - art[:, 0] > _WIDEST_ICON * graph.em) & (covered == 0)
    overruled = amended.labels[:, Label.DECORATION] > 0.5
    overruled[len(text) :] &= (graph.art.shapes[:, PICTURE] > 0) & (large | displayed)
    amended.declare(np.flatnonzero(overruled), Label.FIGURE)
    amended.part(overruled, np.ones_like(overruled))


def keep_prose(amended: Amended, segments: Segments, content: PageContent) -> None:
    """Running text, sentences and display type are not the labels of a figure."""
    graph, texts = amended.graph, segments.text
    box, up = graph.box, graph.neighbours[:, Slot.UP]
    wide = (box[:, 2] - box[:, 0] > _PROSE_WIDTH * graph.em) & (graph.lengths > 0)
    prose = wide & wide[up] & (up != np.arange(len(up))) & (box[:, 1] - box[up, 3] < _PROSE_GAP * graph.em)
    prose[up[prose]] = True
    drawn = np.flatnonzero(amended.labels[: len(texts), Label.FIGURE] > _ANY_CHANCE).tolist()
    prose[[node for node in drawn if _SENTENCE.search(texts[node])]] = True
    art = graph.art.box[areas(graph.art.box) < BACKDROP_AREA * content.width * content.height]
    is_clear = ~holds(art, segments.box).any(axis=0)
    is_large = (segments.size > _DISPLAY_SIZE * graph.em) | (
        is_clear & (segments.size > _DISPLAY_SHARE * content.height)
    )
    headings = segments.size[(amended.labels[: len(texts), Label.HEADING] > 0.9) & (segments.size > 1.1 * graph.em)]
    prose[: len(texts)] |= (is_large | np.isin(segments.size, headings)) & (segments.counts >= _SHORTEST_TITLE)
    forbid(amended.labels, prose, Label.FIGURE)
    amended.part(prose, amended.labels[:, Label.FIGURE] > 0.5)


def keep_forms(amended: Amended) -> None:
    """The boxes and buttons of a form are no diagram."""
    graph = amended.graph
    is_text = graph.lengths > 0
    forbid(amended.labels, is_text, Label.FIGURE)
    drawn = np.count_nonzero(is_text) + np.flatnonzero(graph.art.shapes[:, PICTURE] == 0)
    amended.declare(drawn[amended.labels[drawn, Label.FIGURE] > 0.5], Label.DECORATION)


def mark_credits(amended: Amended, segments: Segments) -> None:
    """Small sideways text along the edge of a picture is its credit."""
    if not segments.turn.any():
        return
    graph, count = amended.graph, len(segments)
    small = (segments.turn != 0) & (segments.size <= graph.em)
    pictures = graph.art.box[(graph.art.shapes[:, PICTURE] > 0) & (amended.labels[count:, Label.FIGURE] > 0.5)]
    reach = np.array([-1, 0, 1, 0], np.float32) * _CREDIT_REACH * graph.em
    beside = (holds(pictures + reach, segments.box) & ~holds(pictures, segments.box)).any(axis=0)
    amended.declare(np.flatnonzero(small & beside), Label.CAPTION)
