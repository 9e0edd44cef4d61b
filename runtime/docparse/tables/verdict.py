"""Whether a grid is a table, or only text that lines up."""

from itertools import pairwise
from statistics import fmean

import numpy as np

from docparse.document import Box
from docparse.geometry import areas, centres_inside, overlap_areas
from docparse.page import PageContent
from docparse.tables import cues
from docparse.tables.heights import Board, Patch

_PROSE_WORDS = 4.5
_LEAST_FILLED = 0.3
_MOST_ART = 0.25
_FEWEST_BARS = 4


def is_table(board: Board, content: PageContent, box: Box, proposed: bool, framed: bool, in_figure: bool) -> bool:
    """`box` is on the page. Less is asked of what the layout model `proposed`, and more of part of a figure."""
    sheet = board.sheet
    rows = [board.patches(row) for row in range(len(board.rows))]
    divided = sum(len(patches) > 1 for patches in rows)
    boxed = bool(sheet.walls[:, 1:-1].any()) and len(sheet.floor_heights) >= 2
    if len(sheet.columns) == 1:
        return proposed and len(rows) > 2 and len(sheet.floor_heights) >= 3 and not _is_prose(board)
    if not boxed and (_is_contents(rows, board) or _is_list(rows, board) or _is_prose(board)):
        return False
    cells = {patch for patches in rows for patch in patches}
    filled = len(cells) / (len(cells) + sum(row.count(None) for row in board.at))
    headings = sum(not patch.value for patch in rows[0])
    blank_form = boxed and len(rows) > 1 and all(board.at[0][1:]) and headings > 1 and bool(sheet.walls[-1, 1:-1].all())
    if len(rows) == 1:
        return boxed and proposed and divided == 1
    if divided < 2 and not blank_form and not (proposed and divided and len(sheet.floor_heights) >= 2):
        return False
    if _holds_bars(board) and filled < 0.8:
        return False
    if proposed:
        return filled > _LEAST_FILLED or blank_form or not _holds_art(content, box, sheet.em)
    if _holds_art(content, box, sheet.em) and not (boxed and filled > 0.6 and divided > 2):
        return False
    if in_figure or sum(not patch.value for patch in cells) < min(len(rows), len(sheet.columns)) / 2:
        return filled > 0.7 and divided > 2 and len(sheet.floor_heights) > 2
    if not framed:
        return filled > 0.7 and divided > 2 and _stands_unruled(board, cells)
    if not boxed:
        return filled > 0.5 and 2 * divided >= len(rows) and (len(sheet.floor_heights) > 2 or divided > 2)
    return (filled > _LEAST_FILLED or blank_form) and not _is_page_layout(rows, content, box)


def _text(patch: Patch) -> str:
    return " ".join(phrase.text for phrase in patch.phrases)


def _is_contents(rows: list[list[Patch]], board: Board) -> bool:
    """Titles, each with a page number no lower than the last."""
    entries = [patches for patches in rows if len(patches) > 1]
    paged = [patches for patches in entries if cues.is_page_reference(_text(patches[-1]))]
    pages = [int(text) for patches in paged if (text := _text(patches[-1])).isdecimal()]
    if len(board.sheet.columns) > 3 or len(pages) < 3 or len(paged) < 0.75 * len(entries):
        return False
    titled = sum(not patches[-2].value for patches in paged) > 0.8 * len(paged)
    headed = len(rows[0]) > 1 and rows[0] not in paged
    named = _text(rows[0][-1]).lower() in ("page", "页码", "页次") if rows[0] else False
    return (
        titled and (named or not headed) and fmean(a <= b for a, b in pairwise(pages)) > 0.85 and pages[0] < pages[-1]
    )


def _is_list(rows: list[list[Patch]], board: Board) -> bool:
    markers = [_text(patches[0]) for patches in rows if len(patches) > 1]
    return len(board.sheet.columns) == 2 and all(map(cues.is_list_marker, markers)) and not board.ruled


def _is_prose(board: Board) -> bool:
    """Columns of running text, side by side."""
    words: dict[int, list[float]] = {}
    for line in board.sheet.lines:
        for phrase in line:
            words.setdefault(phrase.first, []).append(0 if phrase.value else cues.word_count(phrase.text))
    longest = max(map(len, words.values()))
    columns = [counts for counts in words.values() if 5 * len(counts) > longest]
    return len(set(board.sheet.bands)) < 3 and all(fmean(counts) >= _PROSE_WORDS for counts in columns)


def _stands_unruled(board: Board, cells: set[Patch]) -> bool:
    """Alignment alone is also what equations and justified narrow columns have."""
    columns, spanning = len(board.sheet.columns), sum(patch.first < patch.last for patch in cells)
    if columns < 3 or 10 * spanning > len(cells) or sum(_text(patch) in "=+<>≤≥" for patch in cells) > 1:
        return False
    return sum(patch.value for patch in cells) > 0.4 * len(cells) or (len(board.rows) > 5 and columns > 3)


def _holds_art(content: PageContent, box: Box, em: float) -> bool:
    art = np.vstack([content.drawings, content.pictures])
    art = art[centres_inside(art, box) & ((art[:, 2:] - art[:, :2]).max(axis=1) > 2 * em)]
    whole = (box[2] - box[0]) * (box[3] - box[1])
    art = art[areas(art) < 0.95 * whole]  # One that covers it all is its background.
    return bool(overlap_areas(art, box).sum() > _MOST_ART * whole)


def _holds_bars(board: Board) -> bool:
    """Shading in a table follows its rows and columns. Bars share one side and end where they like."""
    fills = board.sheet.fills
    for base, end, across in ((3, 1, 0), (0, 2, 1)):
        width = np.round(fills[:, across + 2] - fills[:, across])
        _, group, counts = np.unique(
            np.round(fills[:, base] / 2) * 4096 + width, return_inverse=True, return_counts=True
        )
        if len(counts) and len(np.unique(np.round(fills[group == counts.argmax(), end] / 2))) >= _FEWEST_BARS:
            return True
    return False


def _is_page_layout(rows: list[list[Patch]], content: PageContent, box: Box) -> bool:
    """Borders round a page's columns, header and footer: most of the text is in one or two cells."""
    lengths = sorted(len(patch.phrases) for patch in {patch for patches in rows for patch in patches})
    large = (box[2] - box[0]) * (box[3] - box[1]) > 0.4 * content.width * content.height
    return large and sum(lengths[-2:]) > max(0.7 * sum(lengths), 20)
