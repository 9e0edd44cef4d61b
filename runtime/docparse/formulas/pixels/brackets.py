"""The tall brackets of matrices and determinants. What stands between them is one thing, however far apart."""

import numpy as np

from docparse.formulas.pixels.cutting import Part, overlapping, parts_of, rows_of
from docparse.formulas.pixels.ink import Ink
from docparse.formulas.pixels.reader import Reading
from docparse.model.geometry import Floats, Indexes, as_boxes, bounds, centres_inside
from docparse.model.glyphs import Glyphs

# All in ems.
_SHORTEST, _TALLEST, _WIDEST_BRACKET, _WIDEST_MATRIX = 1.9, 11, 1.1, 24
_LEVEL, _SNUG = 0.4, 1.3
_WIDEST_CLEAN, _BEND, _THICKEST_BAR, _COLUMN_GAP, _SPECK = 0.7, 0.1, 0.25, 0.55, 0.25
_MOST_BRACKETS = 100


def find_matrices(ink: Ink, em: float) -> Floats:
    """The box of each, with its brackets."""
    width, height = (ink.boxes[:, 2:] - ink.boxes[:, :2]).T / em
    tall = ink.boxes[(height > _SHORTEST) & (height < _TALLEST) & (width < _WIDEST_BRACKET)][:_MOST_BRACKETS]
    waiting = sorted(tall.tolist())
    found = []
    while waiting:
        opening = waiting.pop(0)
        level = (each for each in waiting if max(abs(each[1] - opening[1]), abs(each[3] - opening[3])) < _LEVEL * em)
        if (closing := next(level, None)) and _holds_rows(ink, opening, closing, em):
            waiting.remove(closing)
            found.append(bounds(as_boxes([opening, closing])))
    return as_boxes(found)


def _holds_rows(ink: Ink, opening: list[float], closing: list[float], em: float) -> bool:
    inside = np.flatnonzero(ink.solid & centres_inside(ink.boxes, (opening[2], opening[1], closing[0], closing[3])))
    if not len(inside) or closing[0] - opening[2] > _WIDEST_MATRIX * em:
        return False
    left, _, right, _ = bounds(ink.boxes[inside])
    return max(left - opening[2], closing[0] - right) < _SNUG * em and len(rows_of(ink, inside, em)) > 1


def entries_of(ink: Ink, blots: Indexes, matrices: Floats, seen: Glyphs, em: float) -> list[Part]:
    """The parts of a row, with each matrix cut into its entries and a list of cases into its lines."""
    boxes = ink.boxes[blots]
    width, height = (boxes[:, 2:] - boxes[:, :2]).T / em
    tall = np.flatnonzero((height > _SHORTEST) & (width < _WIDEST_BRACKET))
    if not len(tall):
        return parts_of(ink, blots, seen, em)
    opening = tall[boxes[tall, 0].argmin()]
    own = matrices[centres_inside(matrices, bounds(boxes)) & (matrices[:, 0] == boxes[opening, 0])]
    middle = (boxes[:, 0] + boxes[:, 2]) / 2
    before, after = middle < boxes[opening, 0], middle > (own[0, 2] if len(own) else np.inf)
    inside = ~before & ~after
    ends = tall[inside[tall]]
    inside[ends] = False
    rows = rows_of(ink, blots[inside], em) if inside.any() else []
    name = _environment(ink, blots[opening], em, is_closed=bool(len(own)))
    # An entry that touches its bracket would be lost with it.
    if len(rows) < 2 or not name or len(ends) != 1 + len(own) or width[ends].max() > _WIDEST_CLEAN:
        return parts_of(ink, blots, seen, em)
    return [
        *(parts_of(ink, blots[before], seen, em) if before.any() else ()),
        *_grid(name, ink, rows, em),
        *(entries_of(ink, blots[after], matrices, seen, em) if after.any() else ()),
    ]


def _environment(ink: Ink, opening: int, em: float, is_closed: bool) -> str:
    """By the shape of the opening bracket."""
    left, top, right, bottom = np.rint((ink.boxes[opening] - ink.origin * 2) * ink.scale).astype(int)
    edge = (ink.labels[top:bottom, left:right] == opening + 1).argmax(axis=1) / ink.scale / em
    high, upper, lower, low = edge[(np.array([0.04, 0.3, 0.7, 0.96]) * len(edge)).astype(int)]
    if not is_closed:
        point = edge[int(0.42 * len(edge)) : int(0.58 * len(edge))].min()
        return "cases" if min(upper, lower) - point > _BEND else ""
    if high + low - upper - lower > 2 * _BEND:
        return "pmatrix"
    return "bmatrix" if right - left > _THICKEST_BAR * em * ink.scale else "vmatrix"


def _grid(name: str, ink: Ink, rows: list[Indexes], em: float) -> list[Part]:
    boxes = ink.boxes[np.concatenate(rows)]
    boxes = boxes[(boxes[:, 2:] - boxes[:, :2]).max(axis=1) > _SPECK * em]
    columns = overlapping(boxes[:, 0], boxes[:, 2] + _COLUMN_GAP * em) if name != "cases" and len(boxes) else []
    edges = [boxes[column, 0].min() - _SPECK * em for column in columns[1:]]
    parts: list[Part] = [_mark(rf"\begin{{{name}}} ")]
    for row in rows:
        places = np.searchsorted(edges, ink.boxes[row, 0])
        for place in range(len(edges) + 1):
            parts += [row[places == place]] * int(place in places) + [_mark(" & ")]
        parts[-1] = _mark(r" \\ ")
    return [*parts[:-1], _mark(rf" \end{{{name}}}")]


def _mark(latex: str) -> Reading:
    return Reading(latex, [latex.strip()], 1.0)
