"""A cell that holds several labels of a form, beside one that holds their values."""

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Indexes
from docparse.model.glyphs import Glyphs
from docparse.model.page import Grid, GridCell

_FEWEST_LABELS = 2


def with_fields_joined(grid: Grid, glyphs: Glyphs) -> Grid:
    """As one cell, they are read line by line, and so each value follows its label."""
    is_colon = (glyphs.code == ord(":")) | (glyphs.code == ord("："))
    cells: list[GridCell] = []
    for cell in grid.cells:
        labels = cells[-1] if cells and len(cell.glyphs) else None
        if labels and (colons := labels.glyphs[is_colon[labels.glyphs]]).size >= _FEWEST_LABELS:
            is_beside = (labels.row, labels.row_span, labels.column + labels.column_span) == (
                cell.row,
                cell.row_span,
                cell.column,
            )
            if is_beside and not is_colon[cell.glyphs].any() and _answer(glyphs, labels, colons, cell):
                both = np.union1d(labels.glyphs, cell.glyphs)
                cells[-1] = replace(labels, column_span=labels.column_span + cell.column_span, glyphs=both)
                continue
        cells.append(cell)
    return replace(grid, cells=cells)


def _answer(glyphs: Glyphs, labels: GridCell, colons: Indexes, values: GridCell) -> bool:
    """Whether several labels end their lines, and have some of the values level with them."""
    (left, _, _, _), baseline, em = glyphs.box.T, glyphs.baseline, glyphs.size[colons, None] / 2
    has_own = (np.abs(baseline[labels.glyphs] - baseline[colons, None]) < em) & (
        left[labels.glyphs] > left[colons, None]
    )
    has_value = np.abs(baseline[values.glyphs] - baseline[colons, None]) < em
    return bool(np.count_nonzero(has_value.any(axis=1) & ~has_own.any(axis=1)) >= _FEWEST_LABELS)
