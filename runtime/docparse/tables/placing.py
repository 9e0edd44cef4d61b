"""Tables put among the page's regions, and what they leave of the regions that they took from."""

from dataclasses import replace

import numpy as np

from docparse.document import FURNITURE, BlockType
from docparse.geometry import Indexes, as_boxes, bounds, overlap_areas, turn_boxes
from docparse.page import PageContent, Region
from docparse.tables import cues
from docparse.tables.reading import Found
from docparse.text.segments import Segments

_PARAGRAPH_GAP = 0.8
"""In ems."""
_COVERED = 0.6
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
        tables = [part for each in hosted.get(number, []) for part in _parts(content, each)]
        if region.type is BlockType.FIGURE:
            area = (region.box[2] - region.box[0]) * (region.box[3] - region.box[1])
            if overlap_areas(boxes, region.box).sum() <= _COVERED * area:
                result += [replace(region, glyphs=left), *tables]
                continue
        if region.type in (BlockType.TABLE, BlockType.FIGURE) or (tables and len(left)):
            result += _in_order(content, tables + _as_text(content, segments, left))
        elif len(left) == len(region.glyphs):
            result.append(region)
        elif len(left):
            result.append(replace(region, glyphs=left, box=bounds(content.glyphs.box[left])))
        else:
            result += tables
    return result + [part for each in hosted.get(-1, []) for part in _parts(content, each)]


def _host(regions: list[Region], donors: Indexes) -> int:
    """The region whose place in the reading order a table takes: its proposal, or the first that it swallows."""
    numbers, counts = (column.tolist() for column in np.unique(donors, return_counts=True))
    largest: int = numbers[counts.index(max(counts))]
    if largest < 0 or regions[largest].type is BlockType.TABLE:
        return largest
    given = zip(numbers, counts, strict=True)
    body = ((n, count) for n, count in given if n >= 0 and regions[n].type not in FURNITURE)
    return next((n for n, count in body if count == len(regions[n].glyphs)), largest)


def _parts(content: PageContent, found: Found) -> list[Region]:
    if not len(found.ornaments):
        return [found.table]
    return [found.table, Region(BlockType.HIDDEN, found.table.box, found.ornaments)]


def _in_order(content: PageContent, regions: list[Region]) -> list[Region]:
    """Text keeps the order that it was drawn in, and comes before the first table that it is not below or right of."""
    tables = [region for region in regions if region.type in (BlockType.TABLE, BlockType.HIDDEN)]
    if not tables:
        return regions
    turn = int(np.bincount(content.glyphs.turn[tables[0].glyphs]).argmax())
    boxes = turn_boxes(as_boxes([region.box for region in regions]), turn)
    tops = np.sort(boxes[: len(tables), 1])
    places = []
    for number, (_, top, _, bottom) in enumerate(boxes.tolist()):
        is_table = number < len(tables)
        above = int(np.searchsorted(tops, top if is_table else (top + bottom) / 2))
        places.append((above, is_table, number))
    return [regions[number] for _, _, number in sorted(places)]


def _as_text(content: PageContent, segments: Segments, glyphs: Indexes) -> list[Region]:
    """Paragraphs, captions and notes, from glyphs that no table wants."""
    if not len(glyphs):
        return []
    wanted = np.zeros(len(content.glyphs), bool)
    wanted[glyphs] = True
    groups: list[list[int]] = []
    for segment in np.flatnonzero(segments.share(wanted) > 0).tolist():
        if not groups or not _continues(segments, groups[-1], segment):
            groups.append([])
        groups[-1].append(segment)
    regions = []
    for group in groups:
        rows = segments.glyphs_of(group)
        rows, text = rows[wanted[rows]], " ".join(segments.text[segment] for segment in group[:2])
        kind = BlockType.CAPTION if cues.is_caption(text) or cues.is_note(text) else BlockType.PARAGRAPH
        regions.append(Region(kind, bounds(content.glyphs.box[rows]), rows, _CONFIDENCE_DEMOTED))
    return regions


def _continues(segments: Segments, group: list[int], segment: int) -> bool:
    previous, em = group[-1], float(segments.size[segment])
    last, this = turn_boxes(segments.box[[previous, segment]], int(segments.turn[segment])).tolist()
    if abs(this[3] - last[3]) < 0.5 * em:
        return this[0] > last[0] and min(cues.word_count(segments.text[s]) for s in (previous, segment)) < 4
    text, before = segments.text[segment], segments.text[previous]
    if cues.is_caption(text) or cues.is_note(text) or cues.is_list_marker(text.split(" ")[0]):
        return False
    ends_entry = cues.is_page_reference(before) or "..." in before
    return (
        not ends_entry
        and -0.5 * em < this[1] - last[3] < _PARAGRAPH_GAP * em
        and this[0] < last[2]
        and last[2] > this[2] - 8 * em
    )
