"""Checks that keep pictures from being lost, and text from being taken into figures."""

import numpy as np

from docparse.model.geometry import Mask, areas, grown
from docparse.model.glyphs import Flag
from docparse.model.grouping import components, holds
from docparse.model.page import PageContent
from docparse.patterns import regex
from docparse.structure.art import BACKDROP_AREA, DRAWING, PAGE_SPAN, PICTURE, PLUMB_RULE
from docparse.structure.checks.amended import SURE, Amended, forbid
from docparse.structure.graph import PageGraph, Slot
from docparse.structure.labels import Label
from docparse.text.segments import Segments

_PROSE_WIDTH, _PROSE_GAP = 14.0, 0.8
"""In ems of the body text. Lines this wide and this close, one under another, are not the labels of a figure."""
_LARGEST_LOGO, _LARGEST_ICON, _LOGO_MARGIN = 0.03, 0.005, 0.15
"""As shares of the page's area, and of its height."""
_PANEL_COVER, _CAPTION_COVER = 0.12, 0.01
"""The share of a picture that text covers if it is a backdrop, and if only a caption overlaps it."""
_WIDEST_ICON, _CREDIT_REACH = 4.0, 1.2
_SENTENCE = regex(r".{5}[。；，].{3}|.{8}[。；]|(?:\b[a-z]+,? ){6}|^[•▪·\uf000-\uf8ff] ?\w.{3}")
_DISPLAY_SIZE, _DISPLAY_SHARE, _SHORTEST_TITLE = 1.8, 0.04, 4
_ANY_CHANCE = 0.01
_TALLEST_SIGNATURE, _NARROWEST_SIGNATURE, _SIGNATURE_REACH, _LABEL_REACH, _MOST_STROKES = 4.5, 2.5, 20.0, 4.0, 3
_FEWEST_CARD_LINES, _SHORTEST_CARD, _MOST_CARDS, _CARD_RIM, _LINES_PER_SHAPE = 3, 30, 40, 0.4, 6
_FIELD = regex(r"\W{0,2}[^\W\d][^:：]{1,30}[:：]")
_WORD = regex(r"[a-z]{3}|[A-Z]{4}|[\u4e00-\u9fff]{2}")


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
    if (amended.labels[len(texts) :, Label.FIGURE] > 0.5).any():
        prose |= _in_list_of_fields(graph, texts, np.flatnonzero(~is_clear).tolist())
    is_large = (segments.size > _DISPLAY_SIZE * graph.em) | (
        is_clear & (segments.size > _DISPLAY_SHARE * content.height)
    )
    headings = segments.size[(amended.labels[: len(texts), Label.HEADING] > 0.9) & (segments.size > 1.1 * graph.em)]
    prose[: len(texts)] |= (is_large | np.isin(segments.size, headings)) & (segments.counts >= _SHORTEST_TITLE)
    forbid(amended.labels, prose, Label.FIGURE)
    amended.part(prose, amended.labels[:, Label.FIGURE] > 0.5)


def _in_list_of_fields(graph: PageGraph, texts: list[str], drawn: list[int]) -> Mask:
    """Lines such as "Weight: 13 g", one under another at one margin, and the values that stand beside them."""
    field = np.zeros(len(graph.box), bool)
    field[[node for node in drawn if _FIELD.match(texts[node])]] = True
    if field.sum() < _FEWEST_CARD_LINES:
        return np.zeros_like(field)
    box, up = graph.box, graph.neighbours[:, Slot.UP]
    reach = 2 * (box[:, 3] - box[:, 1])
    under = field & field[up] & (np.abs(box[:, 0] - box[up, 0]) < reach) & (box[:, 1] - box[up, 3] < reach)
    stack = components(len(box), np.flatnonzero(under), up[under])
    listed: Mask = np.bincount(stack)[stack] >= _FEWEST_CARD_LINES
    values = graph.neighbours[
        [node for node in np.flatnonzero(listed) if texts[node].rstrip()[-1] in ":："], Slot.RIGHT
    ]
    listed[values[graph.lengths[values] > 0]] = True
    return listed


def keep_cards(amended: Amended, segments: Segments, content: PageContent) -> None:
    """A box with lines of words and nothing else in it, such as an address or a list of specifications, is a block."""
    drawn = amended.labels[: len(segments), Label.FIGURE] > 0.5
    shapes = np.vstack([content.drawings, content.fills])
    if drawn.sum() < _FEWEST_CARD_LINES or not len(shapes):
        return
    boxes = shapes[np.argsort(-areas(shapes), kind="stable")[:_MOST_CARDS]]  # So an inner one has the last word.
    lines, others = holds(boxes, segments.box), np.vstack([shapes, content.rules, content.pictures])
    for card in np.flatnonzero((lines.sum(axis=1) >= _FEWEST_CARD_LINES) & (lines & drawn).any(axis=1)).tolist():
        texts = [segments.text[row] for row in np.flatnonzero(lines[card]).tolist()]
        inner = grown(boxes[[card]], -_CARD_RIM * amended.graph.em)
        # Its own outline, fill and shadow reach its edges.
        crossing = ((others[:, :2] < inner[:, 2:]) & (others[:, 2:] > inner[:, :2])).all(axis=1)
        around = ((others[:, :2] < inner[:, :2]) & (others[:, 2:] > inner[:, 2:])).all(axis=1)
        is_wordy = 2 * sum(bool(_WORD.search(text)) for text in texts) >= len(texts)
        is_plain = _LINES_PER_SHAPE * np.count_nonzero(crossing & ~around) <= len(texts)
        # On a scan, a drawing's box is the bounds of a whole chart or diagram, and no frame.
        is_art = (
            content.glyphs.has(Flag.OCR)[segments.main[lines[card]]].all()
            and holds(boxes[[card]], content.drawings).any()
        )
        if is_wordy and is_plain and not is_art and sum(map(len, texts)) >= _SHORTEST_CARD:
            own = np.append(lines[card], np.zeros(len(amended.graph.art), bool))
            amended.declare(np.flatnonzero(own), Label.PARAGRAPH)
            amended.links[own[:, None] & own[amended.graph.neighbours]] = SURE
            amended.part(own, ~own)


def keep_signed(amended: Amended, segments: Segments, content: PageContent) -> None:
    """On a scan, a signature or two make no figure of the names and roles that are printed around them."""
    graph, count = amended.graph, len(segments)
    drawn = (amended.labels[:count, Label.FIGURE] > _ANY_CHANCE) & content.glyphs.has(Flag.OCR)[segments.main]
    if not drawn.any():
        return
    art, shapes = graph.art.box, graph.art.shapes
    near = holds(grown(art, _SIGNATURE_REACH * graph.em, _LABEL_REACH * graph.em), segments.box)
    is_large = art[:, 3] - art[:, 1] > _TALLEST_SIGNATURE * graph.em
    strokes = shapes[:, [DRAWING, PICTURE, PLUMB_RULE]].sum(axis=1) @ near
    is_written = (shapes[:, DRAWING] > 0) & (art[:, 2] - art[:, 0] > _NARROWEST_SIGNATURE * graph.em)
    is_signed = drawn & near[is_written].any(axis=0) & ~near[is_large].any(axis=0) & (strokes <= _MOST_STROKES)
    # The outer labels of a chart are far from its art, but near other labels.
    labels = grown(segments.box[drawn & ~is_signed], _LABEL_REACH * graph.em)
    is_signed &= ~holds(np.vstack([art[shapes[:, DRAWING] > 0], labels]), segments.box).any(axis=0)
    printed = np.append(is_signed, np.zeros(len(art), bool))
    forbid(amended.labels, printed, Label.FIGURE)
    amended.part(printed, amended.labels[:, Label.FIGURE] > 0.5)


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
