"""Matrices in tables. The table model takes their rows and columns for the table's own."""

import re

import numpy as np
from msgspec.structs import replace

from docparse.formulas.atoms import identify_all
from docparse.formulas.evidence import readable
from docparse.formulas.structure import read_structure
from docparse.model.document import BlockType
from docparse.model.geometry import Indexes, Mask, centres_inside
from docparse.model.glyphs import Glyphs
from docparse.model.math_symbols import Kind
from docparse.model.page import Grid, GridCell, PageContent, Region

_MATRIX = re.compile(r"\\begin\{[pbvV]matrix")
"""A brace may group a table's own rows."""
_REACH = 150.0
"""In points: how far a matrix may run on above or below what was taken for a table."""
_TALL = 1.4
"""In ems: a bracket around two lines, or a piece of one."""


def with_matrices_whole(content: PageContent, table: Region) -> Region:
    """Without the cuts that run through one. What then has a single row or column is no table."""
    if (grid := table.grid) is None or not _has_tall_brackets(content.glyphs, table.glyphs):
        return table
    left, top, right, bottom = table.box
    near = centres_inside(content.glyphs.ink, (left, top - _REACH, right, bottom + _REACH))
    if not len(rows := np.flatnonzero(near & readable(content.glyphs))):
        return table
    # Each glyph's first and last row and column.
    places = np.full((len(content.glyphs), 4), -1)
    for cell in grid.cells:
        places[cell.glyphs] = cell.row, cell.column, cell.row + cell.row_span - 1, cell.column + cell.column_span - 1
    starts_row, starts_column = np.ones(grid.rows, bool), np.ones(grid.columns, bool)
    for matrix in (node for node in read_structure(content, rows) if _MATRIX.search(node.text)):
        own = places[matrix.rows]
        if len(own := own[own[:, 0] >= 0]):
            starts_row[own[:, 2].min() + 1 : own[:, 0].max() + 1] = False
            starts_column[own[:, 3].min() + 1 : own[:, 1].max() + 1] = False
    if starts_row.all() and starts_column.all():
        return table
    if min(starts_row.sum(), starts_column.sum()) == 1:
        return replace(table, type=BlockType.FORMULA, grid=None)
    return replace(table, grid=_collapsed(grid, starts_row, starts_column))


def _has_tall_brackets(glyphs: Glyphs, rows: Indexes) -> bool:
    is_tall = glyphs.ink[rows, 3] - glyphs.ink[rows, 1] > _TALL * glyphs.size[rows]
    return bool(is_tall.any()) or any(each.kind is Kind.PIECE for each in identify_all(glyphs, rows)[0])


def _collapsed(grid: Grid, starts_row: Mask, starts_column: Mask) -> Grid:
    """A cell that begins where another lies joins it."""
    row, column = (np.cumsum(starts_row) - 1).tolist(), (np.cumsum(starts_column) - 1).tolist()
    owners = np.full((row[-1] + 1, column[-1] + 1), -1)
    cells: list[GridCell] = []
    for cell in sorted(grid.cells, key=lambda cell: (row[cell.row], column[cell.column], not len(cell.glyphs))):
        top, left = row[cell.row], column[cell.column]
        if (owner := owners[top, left]) >= 0:
            cells[owner] = replace(cells[owner], glyphs=np.union1d(cells[owner].glyphs, cell.glyphs))
            continue
        bottom, right = row[cell.row + cell.row_span - 1] + 1, column[cell.column + cell.column_span - 1] + 1
        if not len(cell.glyphs) or (owners[top:bottom, left:right] >= 0).any():
            bottom, right = top + 1, left + 1
        owners[top:bottom, left:right] = len(cells)
        cells.append(GridCell(top, left, cell.glyphs, bottom - top, right - left))
    nothing: Indexes = np.empty(0, np.intp)
    cells += [GridCell(top, left, nothing) for top, left in np.argwhere(owners < 0).tolist()]
    edges = [edge for edge, kept in zip(grid.column_edges, [*starts_column, True], strict=True) if kept]
    header = row[grid.header_rows] if grid.header_rows < grid.rows else len(owners)
    return Grid(row[-1] + 1, column[-1] + 1, header, sorted(cells, key=lambda cell: (cell.row, cell.column)), edges)
