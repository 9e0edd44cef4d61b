"""Tables that run on over pages."""

from itertools import pairwise, takewhile

from msgspec.structs import replace

from docparse.assemble.cut_rows import is_figure, mend_cut
from docparse.model.document import Cell, Table
from docparse.model.records import Draft

_EDGE_TOLERANCE, _HEADLESS_TOLERANCE = 0.04, 0.2
"""As shares of the table's width."""
_SAME_RULE = 1.5
"""In points."""
_ROWS_COMPARED, _TALLEST_HEADER = 8, 3


def continues_table(whole: Draft, last: Draft, following: Draft) -> bool:
    """`last` is the latest part of the table `whole`, and `following` is the first body block of the next page."""
    table, more = whole.block.table, following.block.table
    if not table or not more:
        return False
    if table.columns != more.columns:
        return _common_edges(whole, following) is not None and not _is_headed(table, more)
    if _repeated_rows(table, more):
        return True
    if _is_headed(table, more):
        return False
    edges = [[b - a for a, b in pairwise(draft.column_edges)] for draft in (whole, following)]
    # Unruled columns are only as wide as their text, and a part with no header can hardly be a table of its own.
    tolerance = (_EDGE_TOLERANCE if more.header_rows else _HEADLESS_TOLERANCE) * sum(edges[0])
    return len(edges[0]) == len(edges[1]) and all(abs(a - b) <= tolerance for a, b in zip(*edges, strict=True))


def join_table(whole: Draft, following: Draft) -> None:
    table, more = whole.block.table, following.block.table
    assert table and more
    if not table.row_pages:
        # The first join makes a copy, which later ones extend: the page's record stays as it was.
        table = replace(table, cells=list(table.cells), row_pages=[whole.block.origins[0].page] * table.rows)
    if table.columns != more.columns and (common := _common_edges(whole, following)):
        edges, later = common
        table, more = _on_edges(table, whole.column_edges, edges), _on_edges(more, later, edges)
        whole.column_edges = edges
    dropped = _repeated_rows(table, more)
    cells = [replace(cell, row=cell.row - dropped + table.rows) for cell in more.cells if cell.row >= dropped]
    in_header = not dropped and 0 < more.header_rows < more.rows and _is_only_a_header(table)
    cells, is_cut = mend_cut(table, cells, whole.full_cells)
    if in_header and (is_cut or any(c.column_span > 1 for c in table.cells if c.row == table.rows - 1)):
        cells = cells if is_cut else _under_header(table, cells)
        table.header_rows = table.rows + more.header_rows - is_cut
    added = more.rows - dropped - is_cut
    table.cells += cells
    table.row_pages += [following.block.origins[0].page] * added
    table.rows += added
    whole.block.table, whole.full_cells = table, following.full_cells


def _is_headed(table: Table, more: Table) -> bool:
    """Whether `more` has a header of its own: words above columns of figures, or bold text above plain."""
    if not 0 < more.header_rows < more.rows or _is_only_a_header(table):
        return False
    head = [cell for cell in more.cells if cell.row < more.header_rows and cell.text]
    body = [
        cell for cell in more.cells if more.header_rows <= cell.row < more.header_rows + _ROWS_COMPARED and cell.text
    ]
    figures = {cell.column for cell in body} - {cell.column for cell in body if not is_figure(cell.text)}
    above_figures = [cell for cell in head if cell.column in figures]
    if len(head) < 2 or 2 * len(head) < more.columns:
        return False
    if above_figures and not any(is_figure(cell.text) for cell in above_figures):
        return all(len(cell.text) > 1 for cell in above_figures)
    return all(map(_is_bold, head)) and not all(map(_is_bold, body))


def _is_bold(cell: Cell) -> bool:
    return bool(cell.spans) and cell.spans[0].bold


def _is_only_a_header(table: Table) -> bool:
    """Whether a page break came before the first row of data."""
    return table.rows <= max(table.header_rows, 1) or (
        table.rows <= _TALLEST_HEADER
        and any(cell.column_span > 1 for cell in table.cells if not cell.row)
        and not any(is_figure(cell.text) for cell in table.cells)
    )


def _under_header(table: Table, cells: list[Cell]) -> list[Cell]:
    """The rest of a header that a page break cuts, less the blank cells, by which the headings above them grow."""
    above = {(c.column, c.column_span): n for n, c in enumerate(table.cells) if c.row + c.row_span == table.rows}
    rest = []
    for cell in cells:
        if cell.row == table.rows and not cell.text and (n := above.get((cell.column, cell.column_span))) is not None:
            table.cells[n] = replace(table.cells[n], row_span=table.cells[n].row_span + cell.row_span)
        else:
            rest.append(cell)
    return rest


def _common_edges(whole: Draft, following: Draft) -> tuple[list[float], list[float]] | None:
    """The column edges of both parts, and those of the second among them, if the two are ruled as one table.

    A page of spanning cells shows only some of a table's rules, and open sides are only as far out as the text.
    """
    table, own, other = whole.block.table, whole.column_edges, following.column_edges
    if not table or min(len(own), len(other)) < 2 or any(each != sorted(set(each)) for each in (own, other)):
        return None
    # Facing pages have different margins.
    for shift in (0, own[0] - other[0]):
        moved = [_snapped(edge + shift, own) for edge in other]
        (fewer, most), same_sides = sorted((own, moved), key=len), (own[0], own[-1]) == (moved[0], moved[-1])
        shared, nested = len(set(own) & set(moved)), set(fewer[1:-1]) <= set(most[1:-1])
        agree = (nested and (same_sides or len(fewer) > 2)) or (shared > 2 and 2 * shared > len(fewer))
        if agree and len(set(moved)) == len(moved):
            return [min(own[0], moved[0]), *sorted({*own[1:-1], *moved[1:-1]}), max(own[-1], moved[-1])], moved
        # Word processors let each row of labels and values have its own rules.
        last = [own[cell.column] for cell in table.cells[-3:] if cell.row == table.rows - 1]
        if same_sides and len(last) == len(moved) - 1 == 2 and last[0] == own[0]:
            return own, [*last, own[-1]]
    return None


def _snapped(edge: float, edges: list[float]) -> float:
    nearest = min(edges, key=lambda other: abs(other - edge))
    return nearest if abs(nearest - edge) <= _SAME_RULE else edge


def _on_edges(table: Table, own: list[float], edges: list[float]) -> Table:
    if len(own) == len(edges):
        return table
    at = [0, *(edges.index(edge, 1) for edge in own[1:-1]), len(edges) - 1]
    cells = [
        replace(c, column=at[c.column], column_span=at[c.column + c.column_span] - at[c.column]) for c in table.cells
    ]
    return replace(table, columns=len(edges) - 1, cells=cells)


def _repeated_rows(table: Table, more: Table) -> int:
    """How many of the first rows of `more` say again what heads `table`. A row of figures is data, however often."""
    limit = min(max(table.header_rows, more.header_rows, 1), more.rows)
    first = takewhile(lambda cell: cell.row == 0, table.cells)
    if not table.header_rows and (not more.header_rows or any(is_figure(cell.text) for cell in first)):
        return 0
    repeated = reach = 0
    for index, (cell, again) in enumerate(zip(table.cells, more.cells, strict=False)):
        same_place = (cell.row, cell.column, cell.row_span) == (again.row, again.column, again.row_span)
        if again.row >= limit or not same_place or cell.text.replace(" ", "") != again.text.replace(" ", ""):
            break
        reach = max(reach, again.row + again.row_span)
        if index + 1 == len(more.cells) or more.cells[index + 1].row >= reach:
            repeated = reach
    return repeated
