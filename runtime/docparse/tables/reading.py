"""The tables in one area of a page."""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.inference.engine import Engine
from docparse.model.document import BlockType, Box
from docparse.model.geometry import Indexes, Mask, as_boxes, bounds, overlap_areas, turn_boxes
from docparse.model.glyphs import Flag
from docparse.model.page import Region
from docparse.tables.areas import Area, context, headings_above, is_boxed, is_closed, widened
from docparse.tables.cues import are_choices
from docparse.tables.drawn import has_bars
from docparse.tables.extents import Extent, find_extents
from docparse.tables.fields import with_fields_joined
from docparse.tables.grid import Structure, decode, to_grid
from docparse.tables.lattice import Lattice
from docparse.tables.ornaments import find_ornaments, find_typed_uprights
from docparse.tables.ruling import TOUCH, mend, outermost, ranges
from docparse.tables.view import View
from docparse.tables.words import Crop, read_words, surroundings

_REACHES = (7.0, 25.0, 100.0)
"""In ems: how far above and below an area more of its table is sought, and how far next if the table gets there."""
_SPARSE, _LIKELY = 0.45, 0.25
_MOST_CHOICE_ROWS, _FEWEST_RULED_LINES = 12, 8
_MOST_SIDEWAYS = 0.25
_MOST_ART, _BACKGROUND = 0.2, 0.8
_DOUBT_WEIGHT, _BEST_CHANCE = 2.0, 0.95
"""Fitted so that, on real tables with their rules erased, the chance is the share that is right."""


class Found(Struct, frozen=True):
    table: Region
    ornaments: Indexes
    """Leader dots and typed rules, which are in no cell."""


class Text(Struct, frozen=True):
    crop: Crop
    glyphs: Indexes
    word: Indexes
    """The number of each glyph's word."""
    ornaments: Indexes


def read_area(view: View, area: Area, taken: Mask, free: Mask, engine: Engine) -> list[Found]:
    """`taken` says which glyphs other tables have, and `free` which segments outside the area may be added to it."""
    own = area.segments[~taken[view.segments.main[area.segments]]]
    # Part of a figure, or what another table has left of an area, is no table unless some of it stands side by side.
    feet = np.sort(view.segment_index.boxes[own, 3])
    if not len(own) or ((area.prior < 0 or len(own) < len(area.segments)) and np.count_nonzero(np.diff(feet) < 1) < 2):
        return []
    if area.frame and is_boxed(view, area.frame):
        free = headings_above(view, area.frame, free)
    own, is_own = widened(view, own, free), np.zeros(len(taken), bool)
    is_own[view.segments.glyphs_of(own)] = True
    if area.frame and is_closed(view, area.frame):
        free = headings_above(view, area.frame, free)
    for reach in _REACHES:
        added, (top, bottom) = context(view, own, free, reach)
        chosen = widened(view, np.union1d(own, added), free) if len(added) else own
        if not (read := read_text(view, chosen, taken, area.frame)):
            return []
        text = read
        sought = np.bincount(text.word, is_own[text.glyphs]) > 0
        extents = list(find_extents(text.crop, sought, area.prior, engine))
        if all(top < e.lattice.middles[0] and e.lattice.middles[-1] < bottom for e in extents):
            break
    found, ornaments = [], text.ornaments
    for extent in extents:
        if _is_table(structure := decode(extent.lattice, extent.odds), extent, area.prior):
            table = _region(view, text, extent, structure)
            boxes, (x0, y0, x1, y1) = view.content.glyphs.box[ornaments], table.box
            inside = (boxes[:, 2] > x0) & (boxes[:, 0] < x1) & (boxes[:, 3] > y0) & (boxes[:, 1] < y1)
            found.append(Found(table, np.sort(ornaments[inside])))
            ornaments = ornaments[~inside]
    return found


def read_text(view: View, chosen: Indexes, taken: Mask, frame: Box | None) -> Text | None:
    """The words of these segments, and what is drawn around them."""
    segments, glyphs, ruling = view.segments, view.content.glyphs, view.ruling
    segment, position = ranges(segments.starts[chosen], segments.starts[chosen] + segments.counts[chosen])
    left = ~taken[segments.glyphs[position]]
    rows, main = segments.glyphs[position[left]], segments.main[chosen[segment[left]]]
    boxes = turn_boxes(glyphs.box[rows], view.turn)
    ornaments, typed = find_ornaments(glyphs, rows, boxes)
    bars, uprights = find_typed_uprights(glyphs, rows, boxes)
    if len(uprights) > 1 or (len(uprights) and len(typed)):  # One column of bars alone is a grammar's, or operators.
        ornaments = np.union1d(ornaments, bars)
        ruling = replace(ruling, vertical=mend(np.vstack([ruling.vertical, uprights])))
    if len(rows) - len(ornaments) < 2:
        return None
    if len(typed):
        ruling = replace(ruling, horizontal=mend(np.vstack([ruling.horizontal, typed])))
    written = np.delete(rows, ornaments)
    words, word = read_words(glyphs, written, np.delete(main, ornaments), view.turn, ruling.vertical)
    box = surroundings(words, frame)
    fills, art = outermost(view.fill_index.boxes[view.fill_index.inside(box)]), view.art_index.boxes
    return Text(Crop(box, words, ruling, fills, art).part(box, words.number), written, word, rows[ornaments])


def _is_table(structure: Structure, extent: Extent, prior: float) -> bool:
    """Part of a chart or diagram is no table, and one row or one column is a table only where rules say so."""
    lattice, (rows, columns) = extent.lattice, structure.cells.shape
    sparse = len(np.unique(structure.of_word)) < _SPARSE * len(np.unique(structure.cells))
    weak = sparse or rows < 3 or chance_of(extent, structure) < _LIKELY
    if weak and len(lattice.crop.art) and (prior < 0 or ((sparse or not prior) and _holds_art(lattice))):
        return False
    if (sparse and has_bars(lattice.crop)) or (not structure.drawn and _holds_choices(lattice, structure)):
        return False
    if prior <= 0 and _has_sideways_cells(lattice, structure):
        return False
    if columns == 1:
        return rows > 2 and bool((lattice.horizontal.max(axis=1) > 0.5).sum() > 2)
    return structure.drawn or (rows > 1 and not _is_lined_paper(structure))


def _is_lined_paper(structure: Structure) -> bool:
    """Many lines of text, of which only one has a gap in it."""
    written = np.where(np.isin(structure.cells, structure.of_word), structure.cells, -1)
    divided = sum(len(set(row) - {-1}) > 1 for row in written.tolist())
    return len(written) >= _FEWEST_RULED_LINES and divided < 2


def _has_sideways_cells(lattice: Lattice, structure: Structure) -> bool:
    """A table turns only its headings and its row labels. Small charts in a grid turn the names of their axes."""
    body = np.isin(structure.of_word, structure.cells[max(structure.header_rows, 1) :, 1:])
    return bool(body.any() and (lattice.crop.words.flags[body] & Flag.VERTICAL > 0).mean() > _MOST_SIDEWAYS)


def _holds_choices(lattice: Lattice, structure: Structure) -> bool:
    """Whether most rows are lettered answers to a question."""
    if len(structure.cells) > _MOST_CHOICE_ROWS:
        return False
    texts = lattice.crop.words.text
    lines = (" ".join(texts[lattice.line == line]) for line in range(lattice.shape[0]))
    return 2 * sum(map(are_choices, lines)) >= len(structure.cells)


def _holds_art(lattice: Lattice) -> bool:
    x0, y0, x1, y1 = outline = _outline(lattice)
    whole, drawn = (x1 - x0) * (y1 - y0), overlap_areas(lattice.crop.art, outline)
    # Art that covers it all is its background.
    return bool(drawn[drawn < _BACKGROUND * whole].sum() > _MOST_ART * whole and len(drawn) > 1)


def _region(view: View, text: Text, extent: Extent, structure: Structure) -> Region:
    lattice = extent.lattice
    place = np.full(len(text.crop.words), -1)
    place[lattice.crop.words.number] = np.arange(len(lattice.line))
    own = np.flatnonzero(place[text.word] >= 0)
    own = own[np.argsort(text.glyphs[own])]
    grid = to_grid(lattice, structure, text.glyphs[own], place[text.word[own]])
    grid = with_fields_joined(grid, view.content.glyphs)
    return Region(
        BlockType.TABLE, view.on_page(_outline(lattice)), text.glyphs[own], chance_of(extent, structure), grid
    )


def chance_of(extent: Extent, structure: Structure) -> float:
    """That the table is right."""
    return _BEST_CHANCE * math.exp(-_DOUBT_WEIGHT * (extent.doubt + structure.doubt))


def _outline(lattice: Lattice) -> Box:
    """Around the text and the rules that are near it."""
    (x0, y0, x1, y1), em = bounds(lattice.crop.words.box), lattice.em
    x0, x1 = min(x0, float(lattice.edges[0])), max(x1, float(lattice.edges[-1]))
    y0, y1 = min(y0, float(lattice.middles[0])), max(y1, float(lattice.middles[-1]))
    heights = lattice.crop.ruling.horizontal[:, 0]
    near = heights[(heights > y0 - em - TOUCH) & (heights < y1 + em + TOUCH)].tolist()
    return bounds(as_boxes([(x0, y0, x1, y1), *((x0, y, x1, y) for y in near)]))
