"""The tables in one area of a page."""

from dataclasses import dataclass, replace

import numpy as np

from docparse.document import BlockType, Box
from docparse.geometry import Indexes, Mask, as_boxes, bounds, turn_boxes
from docparse.page import Region
from docparse.tables.areas import Area
from docparse.tables.grid import arrange, to_grid
from docparse.tables.ornaments import find_ornaments
from docparse.tables.phrases import as_indexes, read_words
from docparse.tables.ruling import TOUCH, mend, outermost, ranges
from docparse.tables.sheet import Sheet, measure
from docparse.tables.trimming import table_runs
from docparse.tables.verdict import is_table
from docparse.tables.view import View

_MOST_TRIMS = 3
_RULE_REACH = 1.2
"""In ems: how far from its text an unframed table's outer rules may be."""
_CONFIDENCE_UNPROPOSED = 0.8


@dataclass(frozen=True, slots=True)
class Found:
    table: Region
    ornaments: Indexes
    """Leader dots and typed rules, which are in no cell."""


def read_area(view: View, area: Area, taken: Mask, in_figure: bool) -> list[Found]:
    """`taken` says which glyphs other tables have."""
    segments = view.segments
    chosen = np.sort(area.segments)
    segment, position = ranges(segments.starts[chosen], segments.starts[chosen] + segments.counts[chosen])
    free = ~taken[segments.glyphs[position]]
    rows, segment = segments.glyphs[position[free]], chosen[segment[free]]
    if len(rows) < 2:
        return []
    box = turn_boxes(view.content.glyphs.box[rows], view.turn)
    ornaments, typed = find_ornaments(view.content.glyphs, rows, box)
    if len(typed):
        view = replace(view, ruling=replace(view.ruling, level=mend(np.vstack([view.ruling.level, typed]))))
    text = np.delete(np.arange(len(rows)), ornaments)
    found = []
    for sheet, outline in _sheets(view, rows[text], segment[text], area.frame, _MOST_TRIMS):
        board, on_page = arrange(sheet), view.on_page(outline)
        if is_table(board, view.content, on_page, area.proposed, in_figure):
            grid = to_grid(board)
            glyphs = np.sort(np.concatenate([cell.glyphs for cell in grid.cells]))
            confidence = 1.0 if area.proposed else _CONFIDENCE_UNPROPOSED
            middle = (box[ornaments, 1] + box[ornaments, 3]) / 2
            own = np.sort(rows[ornaments[(middle >= outline[1]) & (middle <= outline[3])]])
            found.append(Found(Region(BlockType.TABLE, on_page, glyphs, confidence, grid), own))
    return found


def _sheets(view: View, rows: Indexes, segment: Indexes, frame: Box | None, trims: int) -> list[tuple[Sheet, Box]]:
    """Columns depend on which lines are in, so what is left after trimming is measured again."""
    if len(rows) < 2:
        return []
    glyphs = view.content.glyphs
    text = bounds(turn_boxes(glyphs.box[rows], view.turn))
    em = float(glyphs.size[rows[len(rows) // 2]])
    reach = _RULE_REACH * em
    outline = bounds(
        as_boxes([text, frame or (text[0] - reach / 2, text[1] - reach, text[2] + reach / 2, text[3] + reach)])
    )
    ruling = view.ruling.within(outline, TOUCH)
    words = read_words(glyphs, rows, view.segments.main[segment], view.turn, ruling.plumb)
    sheet = measure(words, ruling, outermost(view.fill_index.boxes[view.fill_index.inside(outline)]))
    if sheet is None:
        return []
    runs = table_runs(sheet, frame)
    if not trims or runs == [range(len(sheet.lines))]:
        heights = [text[1], text[3], *sheet.floor_heights]
        return [(sheet, outline if frame else (text[0], min(heights), text[2], max(heights)))]
    sheets = []
    for run in runs:
        kept = np.isin(rows, as_indexes([phrase for number in run for phrase in sheet.lines[number]]))
        sheets += _sheets(view, rows[kept], segment[kept], _frame_of(sheet, run, frame), trims - 1)
    return sheets


def _frame_of(sheet: Sheet, run: range, frame: Box | None) -> Box | None:
    """The part of the frame that these lines keep."""
    if frame is None:
        return None
    top = max(phrase.y1 for phrase in sheet.lines[run.start - 1]) if run.start else frame[1]
    bottom = min(phrase.y0 for phrase in sheet.lines[run.stop]) if run.stop < len(sheet.lines) else frame[3]
    top, bottom = max(top, frame[1]), min(bottom, frame[3])
    return (frame[0], top, frame[2], bottom) if top < bottom else None
