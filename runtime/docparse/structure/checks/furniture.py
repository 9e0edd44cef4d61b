"""Checks on what may be left out of the text as furniture."""

import numpy as np

from docparse.model.geometry import Floats
from docparse.model.page import PageContent
from docparse.patterns import regex
from docparse.structure.checks.amended import Amended
from docparse.structure.graph import Slot
from docparse.structure.labels import Label
from docparse.text.cues import CAPTION, PAGE_NUMBER
from docparse.text.segments import Segments

_TITLE, _SLIDE_TITLE, _SHORTEST_TITLE = 1.3, 0.9, 4
_FULLEST_SLIDE = 600
_FURNITURE_ODDS = (0.07, 0.09, 0.13), (5.0, 0.6, 0.25)
"""Shares of the page's height from its head or foot, and what each multiplies the odds of furniture by."""
_SIDE_MARGIN, _IMPRINT_MARGIN = 0.1, 0.15
_IMPRINT = regex(
    r"\d{3,4}-[\d-]+X?/(?:\d+/)?\$|(?:Copyright )?© ?(?:19|20)\d\d|(?P<doi>(?i:doi: ?|\S+doi\.org/)10\.\S+$)"
)


def weigh_furniture_by_depth(amended: Amended, content: PageContent, boxes: Floats) -> None:
    """On real pages, a line that the model doubts is mostly furniture at the very edge, and mostly body further in."""
    depth = np.minimum(boxes[:, 3], content.height - boxes[:, 1]) / content.height
    at_side = np.minimum(boxes[:, 2], content.width - boxes[:, 0]) < _SIDE_MARGIN * content.width
    weights = np.interp(depth, *_FURNITURE_ODDS)
    labels = amended.labels[: len(boxes)]
    labels[:, Label.FURNITURE] *= np.where(at_side, weights.clip(1), weights)
    labels /= labels.sum(axis=1, keepdims=True)


def keep_title(amended: Amended, content: PageContent, segments: Segments) -> None:
    """The page's largest words are its title, however near the top they stand. On a slide they need not be large."""
    words = (segments.counts >= _SHORTEST_TITLE) & (segments.turn == 0)
    labels, em = amended.labels[: len(segments)], amended.graph.em
    is_heading = labels[:, Label.HEADING] > 0.5
    large = words & (segments.size >= max(0.97 * segments.size[words].max(initial=0), _TITLE * em))
    if content.width > content.height and not is_heading.any():
        large |= words & (segments.size >= _SLIDE_TITLE * em) & (len(content.glyphs) < _FULLEST_SLIDE)
    if not is_heading[large].any():
        high = segments.box[:, 3] < content.height / 2
        nodes = np.flatnonzero(large & high & (labels[:, Label.FURNITURE] > 0.3))
        amended.declare(nodes[[not PAGE_NUMBER.match(segments.text[node].strip()) for node in nodes]], Label.HEADING)


def mark_imprint(amended: Amended, content: PageContent, segments: Segments) -> None:
    """A publisher's lines that stand alone at the foot. A DOI with no copyright line beside it may end a reference."""
    low = np.flatnonzero(segments.box[:, 1] > (1 - _IMPRINT_MARGIN) * content.height).tolist()
    found = {node: match for node in low if (match := _IMPRINT.match(segments.text[node].strip()))}
    if all(match["doi"] for match in found.values()):
        return
    nodes = np.array(list(found))
    in_other_text = (amended.links[nodes] > 0) & ~np.isin(amended.graph.neighbours[nodes], nodes)
    amended.declare(nodes[~in_other_text[:, [Slot.UP, Slot.DOWN]].any(axis=1)], Label.FURNITURE)


def keep_captions(amended: Amended, texts: list[str]) -> None:
    """The caption of a table that fills the page stands where a running head would."""
    furniture = np.flatnonzero(amended.labels[: len(texts), Label.FURNITURE] > 0.5)
    amended.declare(furniture[[bool(CAPTION.match(texts[node].lstrip())) for node in furniture]], Label.CAPTION)
