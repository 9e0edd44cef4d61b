"""From the model's odds to rows, columns and cells. What the page draws overrules the model."""

import numpy as np
from msgspec import Struct

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.glyphs import Flag
from docparse.model.grouping import run_lengths
from docparse.model.page import Grid, GridCell
from docparse.tables.lattice import Lattice
from docparse.tables.predict import Odds

_CERTAIN = 20.0
_DRAWN_MARGIN = 4.0
"""In log odds: how sure the model must be to cut a drawn grid where it has no rule."""
_WRAP_MARGIN = 2.0
"""The same, to cut the text of a ruled cell where its neighbours have a rule."""
_BLANK = 0.1
"""The odds that a place with no rule above it joins upwards, if no text says so. Text beside it outweighs them."""
_DRAWN_SHARE, _MOST_CUTS = 0.7, 0.6
_SPAN_WEIGHT = 0.15
"""Whether a cell spans an empty place seldom changes what the table says."""
_WIDE_FIGURE, _NO_SPACE, _SPACE = 8.0, 0.14, 0.36
"""In ems."""


class Structure(Struct, frozen=True):
    cells: Indexes
    """(rows, columns): the cell at each place. Cells are rectangles, numbered in row order."""
    of_word: Indexes
    """The cell of each of the lattice's words."""
    header_rows: int
    strips: Indexes
    """The first strip of each column."""
    drawn: bool
    """Whether rules part all its rows and all its columns."""
    doubt: float
    """Minus the logarithm of the chance that all of the model's choices are right."""


def doubt_of(*odds: Floats) -> float:
    return float(sum(np.log1p(np.exp(-np.abs(each))).sum() for each in odds))


def decode(lattice: Lattice, odds: Odds) -> Structure:
    vertical = lattice.vertical[:, :-1]
    horizontal = lattice.horizontal[:-1] > _DRAWN_SHARE
    ruled_column = vertical.mean(axis=0) >= 0.5
    # A rule from one vertical rule to the next is no underline.
    ruled_row = np.asarray((horizontal & vertical & lattice.vertical[:, 1:]).any(axis=1))
    figures = lattice.figures()
    stacked = np.count_nonzero(figures & np.roll(figures, 1, axis=0), axis=1) > 1
    abreast = np.count_nonzero(figures & np.roll(figures, 1, axis=1), axis=0) > 2
    boxed = bool(ruled_column[0] and np.count_nonzero(ruled_row) > 2)
    # Justified text leaves wide gaps in a few cells.
    written = np.bincount(
        np.unique(lattice.strip * len(vertical) + lattice.line) // len(vertical), minlength=len(abreast)
    )
    column_odds = odds.starts_column - _DRAWN_MARGIN * (boxed & ~vertical.max(axis=0) & (written < 2))
    starts_column = _with_rules(column_odds, ruled_column, vertical.max(axis=0), abreast, boxed)
    starts_row = _with_rules(
        odds.starts_row, ruled_row, horizontal.any(axis=1) & ruled_column[1:].any(), stacked, boxed
    )
    if boxed:
        starts_row[_within_wrapped_figures(lattice, figures, ruled_row)] = -_CERTAIN
    lines, strips = np.flatnonzero(starts_row > 0), np.flatnonzero(starts_column > 0)
    row, column = (np.cumsum(starts_row > 0) - 1)[lattice.line], (np.cumsum(starts_column > 0) - 1)[lattice.strip]
    filled = np.zeros((len(lines), len(strips)), bool)
    filled[row, column] = True

    heights, widths = run_lengths(lines, len(starts_row)), np.asarray(np.diff(lattice.edges).clip(0.1), np.float32)
    left = np.asarray(np.add.reduceat(odds.joins_left[:, strips], lines) / heights[:, None], np.float32)
    ruled_left = np.add.reduceat(vertical[:, strips], lines, dtype=int) * 2 > heights[:, None]
    above, cover = (
        np.asarray(np.add.reduceat(plane[lines] * widths, strips, axis=1) / np.add.reduceat(widths, strips), np.float32)
        for plane in (odds.joins_above, lattice.horizontal.clip(max=1))
    )
    ruled_above = cover > _DRAWN_SHARE
    drawn = len(strips) > 1 and bool(ruled_left[:, 1:].any(axis=0).all() and ruled_above[1:].any(axis=1).all())
    beside, under = filled & np.roll(filled, 1, axis=1), filled & np.roll(filled, 1, axis=0)
    if drawn:
        # A missing rule is a span, but only the model knows whether two texts with no rule between them are one.
        beside, under = _follows_text(filled.T, ruled_left.T).T, _follows_text(filled, ruled_above)
        left, above = np.where(beside, left, _CERTAIN), np.where(under, above + _WRAP_MARGIN * boxed, _BLANK)
    if len(strips) > 1 and ruled_left[:, 1].all() and ruled_above[0, 1] and not ruled_above[:, 0].any():
        ruled_above[:, 0] = ruled_above[:, 1]  # Labels outside the box follow its rows.
    clipped = _after_clipped_text(lattice, column)
    left[ruled_left] = left[row[clipped], column[clipped]] = above[ruled_above] = -_CERTAIN
    if (lattice.crop.words.flags & Flag.OCR).any():
        left[_runs_on(lattice, row, column, left.shape) & ~ruled_left] = _CERTAIN
    cells = _rectangles(left, above)
    of_word = cells[row, column]

    in_header = np.add.reduceat(odds.in_header, lines) / heights
    header = int(np.argmax(np.hstack([0, np.cumsum(in_header)])))
    rows, columns = _needed(cells, of_word, ruled_row[lines]), _needed(cells.T, of_word, ruled_column[strips])
    doubt = doubt_of(starts_row[1:], starts_column[1:], left[:, 1:][beside[:, 1:]], above[1:][under[1:]])
    doubt += _SPAN_WEIGHT * doubt_of(left[:, 1:][~beside[:, 1:]], above[1:][~under[1:] & (not drawn)])
    return Structure(cells[rows][:, columns], of_word, int(rows[:header].sum()), strips[columns], drawn, doubt)


def _follows_text(filled: Mask, ruled: Mask) -> Mask:
    """The filled places that have text above them, with no rule between. `ruled` is of the top of each place."""
    row = np.arange(len(filled))[:, None]
    last_text, last_rule = (np.maximum.accumulate(np.where(each, row, -1)) for each in (filled, ruled))
    return np.vstack([filled[:1] & False, filled[1:] & (last_text[:-1] >= last_rule[1:].clip(0))])


def _with_rules(odds: Floats, ruled: Mask, partly_ruled: Mask, between_figures: Mask, boxed: bool) -> Floats:
    """Where rules make most cuts, those that they do not make need good odds, unless they part figures."""
    chosen = (odds[1:] > 0) | ruled[1:]
    drawn, cuts = np.count_nonzero(chosen & partly_ruled[1:]), np.count_nonzero(chosen)
    if drawn >= max(_MOST_CUTS * cuts, 2) or (boxed and 2 * drawn >= cuts):
        odds = odds - _DRAWN_MARGIN * ~(partly_ruled | between_figures)
    odds = np.where(ruled, _CERTAIN, odds)
    odds[0] = _CERTAIN
    return odds


def _within_wrapped_figures(lattice: Lattice, figures: Mask, ruled_row: Mask) -> Mask:
    """The later lines of each ruled row in which a long figure is cut after a comma or a point."""
    cut = np.zeros(lattice.shape, bool)
    ends_open = np.array([text[-1] in ",." and len(text) > 3 for text in lattice.crop.words.text])
    cut[lattice.line[ends_open], lattice.strip[ends_open]] = True
    goes_on = np.append(False, (cut & figures)[:-1].any(axis=1) & figures[1:].any(axis=1)) & ~ruled_row
    row = np.cumsum(ruled_row)
    within: Mask = np.isin(row, row[goes_on]) & ~ruled_row
    within[0] = False
    return within


def _after_clipped_text(lattice: Lattice, column: Indexes) -> Indexes:
    """The words that begin a column with no space before them, because the cell to their left is cut off there."""
    box = lattice.crop.words.box
    gap = np.abs(box[1:, 0] - box[:-1, 2]) / lattice.em
    return np.flatnonzero((np.diff(lattice.line) == 0) & (np.diff(column) > 0) & (gap < _NO_SPACE)) + 1


def _runs_on(lattice: Lattice, row: Indexes, column: Indexes, shape: tuple[int, ...]) -> Mask:
    """The places into which a phrase runs from the left, across a mere space. On a scan, the model may cut there."""
    words, result = lattice.crop.words, np.zeros(shape, bool)
    drawn = np.argsort(words.number)
    at = np.flatnonzero((np.diff(row[drawn]) == 0) & (np.diff(column[drawn]) == 1))
    first, second = drawn[at], drawn[at + 1]
    is_level = np.abs(words.baseline[second] - words.baseline[first]) < _SPACE * words.size[first]
    is_close = is_level & (np.abs(words.box[second, 0] - words.box[first, 2]) < _SPACE * words.size[first])
    first, second = first[is_close], second[is_close]
    for one, next_one in zip(first.tolist(), second.tolist(), strict=True):
        # Where other rows are as tight, it is the table that is.
        if words.text[one].isalpha() and words.text[next_one][0].isalpha():
            result[row[one], column[next_one]] |= (row[first[column[first] == column[one]]] == row[one]).all()
    return result


def _rectangles(left: Floats, above: Floats) -> Indexes:
    """Cells grow to the right, and then down for as long as a whole row of theirs joins them."""
    (rows, columns), joins_left, joins_above = left.shape, (left > 0).tolist(), above.tolist()
    cells, count = [[-1] * columns for _ in range(rows)], 0
    for row, own in enumerate(cells):
        for column in range(columns):
            if own[column] >= 0:
                continue
            stop, bottom = column + 1, row + 1
            while stop < columns and own[stop] < 0 and joins_left[row][stop]:
                stop += 1
            while (
                bottom < rows
                and sum(joins_above[bottom][column:stop]) > 0
                and all(joins_left[bottom][column + 1 : stop])
            ):
                bottom += 1
            for spanned in cells[row:bottom]:
                spanned[column:stop] = [count] * (stop - column)
            count += 1
    return np.array(cells, np.intp)


def _needed(cells: Indexes, of_word: Indexes, ruled: Mask) -> Mask:
    """The rows to keep: those in which a cell begins, unless they are blank and no rule draws them."""
    begins = np.vstack([np.ones((1, cells.shape[1]), bool), cells[1:] != cells[:-1]])
    written = np.bincount(of_word, minlength=int(cells.max()) + 1) > 0
    return np.asarray((begins & (written[cells] | ruled[:, None])).any(axis=1))


def to_grid(lattice: Lattice, structure: Structure, glyphs: Indexes, word: Indexes) -> Grid:
    """`glyphs` are the table's, ascending, and `word` is the place of each one's word in the lattice."""
    cells, of_glyph = structure.cells, structure.of_word[word]
    numbers, firsts = np.unique(cells, return_index=True)
    lasts = cells.size - 1 - np.unique(cells.ravel()[::-1], return_index=True)[1]
    order = np.argsort(of_glyph, kind="stable")
    groups = np.split(glyphs[order], np.searchsorted(of_glyph[order], numbers[1:]))
    (top, first), (bottom, last) = np.divmod(firsts, cells.shape[1]), np.divmod(lasts, cells.shape[1])
    places = zip(
        top.tolist(), first.tolist(), groups, (bottom - top + 1).tolist(), (last - first + 1).tolist(), strict=True
    )
    ordered = sorted((GridCell(*place) for place in places), key=lambda cell: (cell.row, cell.column))
    return Grid(len(cells), cells.shape[1], structure.header_rows, ordered, _steady_edges(lattice, structure.strips))


def _steady_edges(lattice: Lattice, strips: Indexes) -> list[float]:
    """Column edges that agree from page to page. The middle of a gutter moves with the longest label beside it."""
    column = np.searchsorted(strips[1:], lattice.strip, side="right")
    counts, numbers = (np.bincount(column, weights, len(strips)) for weights in (None, lattice.tokens[:, -1]))
    figures, (low, high) = 2 * numbers > counts, lattice.gaps[strips[1:]].T
    before_figures = (np.append(low, lattice.edges[-1])[1:] - _WIDE_FIGURE * lattice.em).clip(low, high)
    inner = np.where(figures[:-1], low, np.where(figures[1:], before_figures, high))
    return [float(lattice.edges[0]), *inner.tolist(), float(lattice.edges[-1])]
