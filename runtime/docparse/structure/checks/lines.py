"""Checks where the file is exact: its tags, its numbering, and the syntax of contents pages and code."""

import numpy as np

from docparse.model.geometry import Indexes, Mask, as_boxes
from docparse.model.grouping import holds
from docparse.model.page import PageContent
from docparse.patterns import regex
from docparse.structure.art import largest
from docparse.structure.checks.amended import SURE, Amended
from docparse.structure.contents import entry_rows, has_leader
from docparse.structure.graph import Slot
from docparse.structure.labels import Label
from docparse.structure.markers import item_bounds
from docparse.text.cues import PAGE_NUMBER
from docparse.text.numbering import read_numbers
from docparse.text.segments import Segments

_LONGEST_TAGGED, _MOST_TAGS = 160, 100
_STATEMENT = regex(r"^[{}];?$|[)\w] ?\{$|\w\(.*\);$|^[\w*&<>:.\[\] ]+[+-]?=[^=].*;$|^(?:return|break|continue)\b.*;$")
_FEWEST_STATEMENTS, _MOST_BETWEEN = 3, 4
_RUNNING = [Label.PARAGRAPH, Label.LIST_ITEM]
_AFTER = [Slot.RIGHT, Slot.DOWN]
_ABOVE_TAGS = [Label.TABLE, Label.FURNITURE, Label.CAPTION, Label.ENTRY]


def join_heading_numbers(amended: Amended, texts: list[str]) -> None:
    """A bare number beside or above a heading is part of it."""
    neighbours, heading = amended.graph.neighbours, amended.labels[:, Label.HEADING] > 0.5
    for node in np.flatnonzero(heading[:-1]).tolist():
        if heading[node + 1] and node + 1 in neighbours[node, _AFTER] and _is_bare_number(texts[node].strip()):
            amended.links[node, neighbours[node] == node + 1] = SURE
            amended.links[node + 1, neighbours[node + 1] == node] = SURE


def _is_bare_number(text: str) -> bool:
    return bool(PAGE_NUMBER.match(text)) or any(number.text.strip() == text for number in read_numbers(text))


def mark_code(amended: Amended, segments: Segments) -> None:
    """Statements and braces make a listing in any font, with the lines between them."""
    graph, count = amended.graph, len(segments)
    is_code = np.zeros(len(graph.box), bool)
    is_code[:count] = [text[-1:] in "{};" and bool(_STATEMENT.search(text)) for text in map(str.strip, segments.text)]
    if np.count_nonzero(is_code) < _FEWEST_STATEMENTS:
        return
    own = np.arange(len(is_code))
    size = np.concatenate([segments.size, np.zeros(len(graph.art))])
    # Lines of a listing are drawn one after another, in one size, with at most a blank line between.
    follows = (
        (own > 0) & (np.abs(size - size[own - 1]) < 0.1) & (np.abs(graph.box[:, 1] - graph.box[own - 1, 3]) < 2 * size)
    )
    statements = np.flatnonzero(is_code)
    run = np.cumsum(~follows)[statements]
    gaps = (np.diff(run) != 0) | (np.diff(statements) > _MOST_BETWEEN)
    for group in np.split(statements, np.flatnonzero(gaps) + 1):
        nodes = own[group[0] : group[-1] + 1]
        if (
            len(group) >= _FEWEST_STATEMENTS
            and amended.labels[nodes][:, [Label.CODE, Label.FORMULA]].sum(axis=1).min() < 0.5
        ):
            _declare_listing(amended, nodes)


def _declare_listing(amended: Amended, nodes: Indexes) -> None:
    amended.declare(nodes, Label.CODE)
    inside = np.isin(np.arange(len(amended.labels)), nodes)
    amended.links[inside[:, None] & inside[amended.graph.neighbours]] = SURE


def part_items(amended: Amended, texts: list[str]) -> None:
    """Where numbers count on, each starts a block."""
    box, neighbours = amended.graph.box, amended.graph.neighbours
    opens, closes = item_bounds(amended.graph, texts, amended.labels[:, _RUNNING].sum(axis=1) > 0.5)
    if opens.any():
        is_under = (box[:, 1] + box[:, 3])[:, None] / 2 > box[neighbours, 3]
        is_over = (box[:, 1] + box[:, 3])[neighbours] / 2 > box[:, 3, None]
        # The rest of an item's first line may be segments of its own.
        for _ in range(3):
            opens |= opens[neighbours[:, Slot.LEFT]] & (amended.links[:, Slot.LEFT] > 0)
        parted = (is_under & (opens[:, None] | closes[neighbours])) | (is_over & (opens[neighbours] | closes[:, None]))
        amended.links[parted] = -SURE


def part_entries(amended: Amended, texts: list[str], is_monospaced: Mask) -> None:
    """Each entry of a table of contents is a block, which ends with its page number."""
    likely = np.flatnonzero(amended.labels[:, Label.ENTRY] > 0.5).tolist()
    rows = entry_rows(amended.graph, texts, set(likely))
    if not rows:
        if len(likely) > 1 and is_monospaced[likely].all():
            _declare_listing(amended, np.array(likely))
        if not has_leader([texts[node] for node in likely]):
            amended.labels[:, Label.PARAGRAPH] += amended.labels[:, Label.ENTRY]
            amended.labels[:, Label.ENTRY] = 0
        return
    box, neighbours = amended.graph.box, amended.graph.neighbours
    entry = np.full(len(box), -1)
    for number, row in enumerate(rows):
        entry[row] = number
    amended.declare(np.flatnonzero(entry >= 0), Label.ENTRY)
    own, other = entry[:, None], entry[neighbours]
    rise = box[:, 1, None] - box[neighbours, 1]
    # Only the line above may still belong to it, as the start of a long title.
    starts = amended.labels[:, Label.TABLE] < 0.5
    wraps = ((own >= 0) & (other < 0) & (rise > 0) & starts[neighbours]) | ((own < 0) & (rise < 0) & starts[:, None])
    settled = ((own >= 0) | (other >= 0)) & ~wraps
    amended.links[settled] = np.where(own == other, SURE, -SURE)[settled]


def trust_tags(amended: Amended, content: PageContent) -> None:
    """What the file tags as a heading is one, unless it is as long as a paragraph or lies in a table or the margin."""
    graph, tags = amended.graph, as_boxes([box for box, _ in content.tagged_headings])
    inside = holds(tags[largest(tags, _MOST_TAGS)], graph.box) & (graph.lengths > 0)
    inside &= (inside @ graph.lengths <= _LONGEST_TAGGED)[:, None]
    inside &= amended.labels[:, _ABOVE_TAGS].sum(axis=1) < 0.5
    tag = np.where(inside.any(axis=0), inside.argmax(axis=0), -1)
    amended.declare(np.flatnonzero(tag >= 0), Label.HEADING)
    own, other = tag[:, None], tag[graph.neighbours]
    amended.links[:] = np.where((own < 0) & (other < 0), amended.links, np.where(own == other, SURE, -SURE))
