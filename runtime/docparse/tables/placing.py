"""Tables put among the page's regions, and what they leave of the regions that they took from."""

import numpy as np
from msgspec.structs import replace

from docparse.model.document import FURNITURE, BlockType, Box
from docparse.model.geometry import Floats, Indexes, areas, as_boxes, bounds, centres_inside, overlap_areas, turn_boxes
from docparse.model.page import PageContent, Region
from docparse.ordering import ordered_regions
from docparse.tables import cues
from docparse.tables.reading import Found
from docparse.text.cues import is_caption, is_note
from docparse.text.segments import Segments

_PROSE_WORDS = 4
_PARAGRAPH_GAP, _SHORT_LINE = 0.8, 8.0
"""In ems."""
_COVERED = 0.6
_SMALLEST_PICTURE, _MOST_PICTURES = 24.0, 100
_CONFIDENCE_DEMOTED = 0.5


def place(
    content: PageContent, segments: Segments, regions: list[Region], owner: Indexes, found: list[Found]
) -> list[Region]:
    """`owner` is each glyph's region, or negative."""
    taken = np.zeros(len(owner), bool)
    hosted: dict[int, list[Found]] = {}
    for each in found:
        taken[each.table.glyphs] = taken[each.ornaments] = True
        hosted.setdefault(_host(regions, owner[each.table.glyphs]), []).append(each)
    boxes = as_boxes([each.table.box for each in found])
    result = []
    for number, region in enumerate(regions):
        left = region.glyphs[~taken[region.glyphs]]
        tables = [each.table for each in hosted.get(number, [])]
        result += _replace(content, segments, region, left, tables, boxes)
    result += [each.table for each in hosted.get(-1, [])]
    ornaments = {id(each.table): each.ornaments for each in found if len(each.ornaments)}
    placed = []
    for region in result:
        placed.append(region)
        if id(region) in ornaments:
            placed.append(Region(BlockType.HIDDEN, region.box, ornaments[id(region)]))
        if region.grid and len(content.pictures):
            placed += _pictures_in(content, region, [each.box for each in result if each.type is BlockType.FIGURE])
    return placed


def _pictures_in(content: PageContent, table: Region, figures: list[Box]) -> list[Region]:
    """A cell holds only text, so its picture follows the table. One with text on it is a background."""
    pictures = content.pictures[centres_inside(content.pictures, table.box)]
    pictures = pictures[(pictures[:, 2:] - pictures[:, :2]).min(axis=1) >= _SMALLEST_PICTURE]
    for figure in figures:
        pictures = pictures[~centres_inside(pictures, figure)]
    text, ordered = content.glyphs.box[table.glyphs], pictures[np.lexsort((pictures[:, 0], pictures[:, 1].round()))]
    bare = (box for box in map(tuple, ordered[:_MOST_PICTURES].tolist()) if not centres_inside(text, box).any())
    return [Region(BlockType.FIGURE, box, table.glyphs[:0]) for box in bare]


def _replace(
    content: PageContent, segments: Segments, region: Region, left: Indexes, tables: list[Region], boxes: Floats
) -> list[Region]:
    """What stands in a region's place. It has the glyphs `left`, and `boxes` are all the page's tables."""
    if region.type is BlockType.FIGURE:
        if overlap_areas(boxes, region.box).sum() <= _COVERED * areas(as_boxes(region.box))[0]:
            return [replace(region, glyphs=left), *tables]
    elif region.type is not BlockType.TABLE and not tables:
        if len(left) == len(region.glyphs):
            return [region]
        return [replace(region, glyphs=left, box=bounds(content.glyphs.box[left]))] if len(left) else []
    parts = tables + _as_text(content, segments, left)
    if len(parts) < 2:
        return parts
    turn = int(np.bincount(content.glyphs.turn[parts[0].glyphs]).argmax())
    return ordered_regions(parts, content, turn)


def _host(regions: list[Region], donors: Indexes) -> int:
    """The region whose place in the reading order a table takes: its proposal, or the first that it swallows."""
    numbers, counts = (column.tolist() for column in np.unique(donors, return_counts=True))
    largest: int = numbers[counts.index(max(counts))]
    if largest < 0 or regions[largest].type is BlockType.TABLE:
        return largest
    given = zip(numbers, counts, strict=True)
    body = ((n, count) for n, count in given if n >= 0 and regions[n].type not in FURNITURE)
    return next((n for n, count in body if count == len(regions[n].glyphs)), largest)


def _as_text(content: PageContent, segments: Segments, glyphs: Indexes) -> list[Region]:
    """Paragraphs, captions and notes, from glyphs that no table wants."""
    if not len(glyphs):
        return []
    wanted = np.zeros(len(content.glyphs), bool)
    wanted[glyphs] = True
    groups: list[list[int]] = []
    for segment in np.flatnonzero(segments.share(wanted) > 0).tolist():
        if not groups or not _continues(segments, groups[-1][-1], segment):
            groups.append([])
        groups[-1].append(segment)
    regions = []
    for group in groups:
        rows = segments.glyphs_of(group)
        rows, text = rows[wanted[rows]], " ".join(segments.text[segment] for segment in group[:2])
        kind = BlockType.CAPTION if is_caption(text) or is_note(text) else BlockType.PARAGRAPH
        regions.append(Region(kind, bounds(content.glyphs.box[rows]), rows, _CONFIDENCE_DEMOTED))
    return regions


def _continues(segments: Segments, previous: int, segment: int) -> bool:
    em, text, before = float(segments.size[segment]), segments.text[segment], segments.text[previous]
    last, this = turn_boxes(segments.box[[previous, segment]], int(segments.turn[segment])).tolist()
    if abs(this[3] - last[3]) < em / 2:
        return bool(this[0] > last[0]) and min(map(cues.word_count, (before, text))) < _PROSE_WORDS
    if cues.is_label(text) or cues.is_list_marker(text.split(" ")[0]):
        return False
    ends_entry = cues.is_page_reference(before) or "..." in before or cues.holds_email(before.rsplit(" ", 1)[-1])
    wraps = this[0] < last[2] and last[2] > this[2] - _SHORT_LINE * em
    return not ends_entry and wraps and -em / 2 < this[1] - last[3] < _PARAGRAPH_GAP * em
