"""What overrules the model."""

import numpy as np

from docparse.model.glyphs import Flag
from docparse.model.page import PageContent
from docparse.structure.checks import furniture, lines, pictures
from docparse.structure.checks.amended import Amended
from docparse.structure.graph import PageGraph
from docparse.structure.labels import Label
from docparse.structure.predict import Prediction
from docparse.text.segments import Segments


def checked(prediction: Prediction, content: PageContent, graph: PageGraph, segments: Segments) -> Prediction:
    amended = Amended(prediction.labels.copy(), prediction.links.copy(), graph)
    furniture.weigh_furniture_by_depth(amended, content, segments.box)
    furniture.keep_title(amended, content, segments)
    furniture.mark_imprint(amended, content, segments)
    furniture.keep_captions(amended, segments.text)
    lines.join_heading_numbers(amended, segments.text)
    lines.mark_code(amended, segments)
    lines.part_items(amended, segments.text)
    lines.part_entries(amended, segments.text, content.glyphs.has(Flag.MONOSPACE)[segments.main])
    if len(graph.art):
        pictures.keep_pictures(amended, content)
        pictures.keep_cards(amended, segments, content)
        pictures.keep_prose(amended, segments, content)
        pictures.keep_signed(amended, segments, content)
        if content.has_fields:
            pictures.keep_forms(amended)
        pictures.mark_credits(amended, segments)
        decoration = amended.labels[:, Label.DECORATION] > 0.5
        amended.part(decoration, np.ones_like(decoration))
    if content.tagged_headings:
        lines.trust_tags(amended, content)
    return Prediction(amended.labels, amended.links)
