"""The regions of text that runs one way, in reading order."""

import numpy as np
from msgspec.structs import replace

from docparse.inference.engine import Engine
from docparse.model.document import BlockType
from docparse.model.geometry import Indexes
from docparse.model.page import PageContent, Region
from docparse.ordering import ordered_regions
from docparse.structure.blocks import Blocks, find_blocks
from docparse.structure.checks import checked
from docparse.structure.graph import build_graph
from docparse.structure.labels import Label, any_of
from docparse.structure.markers import follow_drawn_bullets
from docparse.structure.predict import predict
from docparse.structure.wording import type_by_wording
from docparse.text.cues import PAGE_NUMBER, PLACED_CAPTION
from docparse.text.segments import Segments

_TYPES = {
    Label.PARAGRAPH: BlockType.PARAGRAPH,
    Label.HEADING: BlockType.HEADING,
    Label.LIST_ITEM: BlockType.LIST_ITEM,
    Label.CODE: BlockType.CODE,
    Label.TABLE: BlockType.TABLE,
    Label.FIGURE: BlockType.FIGURE,
    Label.FORMULA: BlockType.FORMULA,
    Label.CAPTION: BlockType.CAPTION,
    Label.FOOTNOTE: BlockType.FOOTNOTE,
    Label.NOTE: BlockType.FOOTNOTE,
    Label.ENTRY: BlockType.CONTENTS_ENTRY,
}
_NO_TEXT = -1
_RUNNING = any_of(Label.PARAGRAPH, Label.LIST_ITEM)
_HEAD, _BODY, _FOOTNOTES, _FOOT, _NOWHERE = range(5)
_SHORTEST_PARAGRAPH, _RAISED, _SMALLER = 150, 0.85, 0.95
_CAPTION_GAP, _OVERHANG = 3.0, 1.0
"""In ems."""


def upright_regions(content: PageContent, segments: Segments, engine: Engine) -> list[Region]:
    graph = build_graph(content, segments)
    if graph is None:
        return []
    blocks = find_blocks(content, graph, checked(predict(graph, engine), content, graph, segments), segments.text)
    of_segment = blocks.of_node[: len(segments)]
    of_glyph = np.empty(len(content.glyphs), np.intp)
    of_glyph[segments.glyphs] = np.repeat(of_segment, segments.counts)
    glyphs = np.split(np.argsort(of_glyph, kind="stable"), np.cumsum(blocks.length)[:-1])
    first = np.full(len(blocks.label), _NO_TEXT)
    first[of_segment[::-1]] = np.arange(len(segments))[::-1]
    blocks.label[_footnotes(content, segments, blocks, first)] = Label.FOOTNOTE
    blocks.label[_captions(segments, blocks, first, graph.em)] = Label.CAPTION
    zones = _zones(blocks, content.height)
    bulleted = _bulleted(content, segments, blocks, first)
    by_zone: list[list[Region]] = [[] for _ in range(_NOWHERE)]
    for block in np.flatnonzero(zones != _NOWHERE).tolist():
        kind = _TYPES.get(blocks.label[block].item())
        if kind is BlockType.HEADING:
            words = " ".join(segments.text[row].strip() for row in np.flatnonzero(of_segment == block))
            depth, size = blocks.box[block, 3] / content.height, segments.size[first[block]] / graph.em
            kind = type_by_wording(words, depth, size)
        elif kind is None:
            text = segments.text[first[block]].strip()
            numeral = segments.counts[first[block]] == len(glyphs[block]) and PAGE_NUMBER.match(text)
            kind = BlockType.PAGE_NUMBER if numeral else BlockType.HEADER if zones[block] == _HEAD else BlockType.FOOTER
        region = Region(kind, tuple(blocks.box[block].tolist()), glyphs[block], float(blocks.confidence[block]))
        region = replace(region, type=BlockType.LIST_ITEM, marker="•") if block in bulleted else region
        by_zone[zones[block]].append(region)
    return [region for regions in by_zone for region in ordered_regions(regions, content)]


def _footnotes(content: PageContent, segments: Segments, blocks: Blocks, first: Indexes) -> Indexes:
    """Small text that opens with a raised number, and has no larger text under it."""
    text = np.flatnonzero(_RUNNING[blocks.label] & (first != _NO_TEXT))
    glyphs, size, (left, top, right, bottom) = content.glyphs, segments.size[first[text]], blocks.box[text].T
    opening = segments.glyphs[segments.starts[first[text]]]
    is_digit = (glyphs.code[opening] >= ord("0")) & (glyphs.code[opening] <= ord("9"))
    body = size[blocks.length[text] > _SHORTEST_PARAGRAPH].max(initial=0)
    notes = is_digit & (glyphs.size[opening] < _RAISED * size) & (size < _SMALLER * body)
    larger_under = (top > bottom[notes, None]) & (left < right[notes, None]) & (right > left[notes, None])
    return np.asarray(text[notes][~(larger_under & (size >= _SMALLER * body)).any(axis=1)])


def _captions(segments: Segments, blocks: Blocks, first: Indexes, em: float) -> Indexes:
    """Paragraphs right under a figure that point to it, as with "Above:"."""
    text = np.flatnonzero((blocks.label == Label.PARAGRAPH) & (first != _NO_TEXT))
    left, top, right, _ = blocks.box[text].T[:, :, None]
    x0, _, x1, y1 = blocks.box[blocks.label == Label.FIGURE].T
    under = (top > y1 - em) & (top < y1 + _CAPTION_GAP * em) & (left > x0 - _OVERHANG * em)
    text = text[(under & (right < x1 + _OVERHANG * em)).any(axis=1)]
    points = np.array([bool(PLACED_CAPTION.match(segments.text[row])) for row in first[text].tolist()], bool)
    return np.asarray(text[points])


def _bulleted(content: PageContent, segments: Segments, blocks: Blocks, first: Indexes) -> set[int]:
    """The blocks with a drawn bullet. A lone one counts only if the model saw a list item there."""
    text = np.flatnonzero(_RUNNING[blocks.label] & (first != _NO_TEXT))
    if len(text):
        text = text[follow_drawn_bullets(content, segments.box[first[text]], segments.size[first[text]])]
    left = blocks.box[text, 0]
    aligned = (np.abs(left[:, None] - left) < 1).sum(axis=1) > 1
    return set(text[aligned | (blocks.label[text] == Label.LIST_ITEM)].tolist())


def _zones(blocks: Blocks, height: float) -> Indexes:
    label, high = blocks.label, blocks.box[:, 1] + blocks.box[:, 3] < height
    zones = np.where(label == Label.FURNITURE, np.where(high, _HEAD, _FOOT), _BODY)
    zones[label == Label.DECORATION] = _NOWHERE
    # A note with text under it is a table's, and is read where it stands.
    notes, (left, top, right, _) = np.flatnonzero(label == Label.FOOTNOTE), blocks.box[_RUNNING[label]].T
    x0, _, x1, y1 = blocks.box[notes].T[:, :, None]
    zones[notes[~((top > y1) & (left < x1) & (right > x0)).any(axis=1)]] = _FOOTNOTES
    return zones
