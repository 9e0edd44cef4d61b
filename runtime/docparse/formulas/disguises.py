"""Formulas that the layout took for a table, a figure, code or a page number."""

import numpy as np
from msgspec.structs import replace

from docparse.formulas.evidence import Evidence, readable
from docparse.formulas.lines import find_lines
from docparse.formulas.nodes import extent
from docparse.formulas.office import in_office_font
from docparse.formulas.structure import read_structure
from docparse.formulas.tags import is_tag
from docparse.model.document import BlockType
from docparse.model.geometry import Floats, Indexes, areas, as_boxes, centres_inside
from docparse.model.math_symbols import FUNCTIONS, Kind
from docparse.model.page import PageContent, Region

_LARGEST_DISPLAY, _MOST_STROKES, _BACKDROP = 1500, 60, 3


def unmasked(content: PageContent, region: Region, evidence: Evidence) -> Region:
    test = _is_aligned_working if region.grid else _TESTS.get(region.type)
    if test is None:
        return region
    rows = region.glyphs[readable(content.glyphs)[region.glyphs]]
    is_formula = 0 < len(rows) < _LARGEST_DISPLAY and evidence.seeds[rows].any() and test(content, region, rows)
    return replace(region, type=BlockType.FORMULA, grid=None) if is_formula else region


def _is_aligned_working(content: PageContent, table: Region, rows: Indexes) -> bool:
    """Fractions, matrices and aligned equations line up in rows and columns too."""
    rules = content.rules[centres_inside(content.rules, table.box, margin=3)]
    if np.count_nonzero(rules[:, 2] - rules[:, 0] > 0.95 * (table.box[2] - table.box[0])) > 1:
        return False
    lines = [line for line in find_lines(read_structure(content, rows)) if not is_tag(line.nodes)]
    words = sum(node.kind is Kind.WORD and node.text not in FUNCTIONS for line in lines for node in line.nodes)
    stated = [line.nodes[0].kind is Kind.OPERATOR or any(n.kind is Kind.RELATION for n in line.nodes) for line in lines]
    return words <= len(lines) / 2 and (
        3 * sum(stated) > 2 * len(lines) or (len(lines) == 1 and lines[0].nodes[0].math)
    )


def _draws_only_formulas(content: PageContent, figure: Region, rows: Indexes) -> bool:
    """Its every stroke is a fraction bar or part of a radical sign."""
    strokes = _own(np.concatenate([content.rules, content.drawings]), figure)
    if len(_own(np.concatenate([content.pictures, content.fills]), figure)) or len(strokes) > _MOST_STROKES:
        return False
    if not len(strokes):
        return _is_aligned_working(content, figure, rows)
    built = [extent([node]) for node in read_structure(content, rows) if node.kind is Kind.COMPOUND]
    return bool(built) and bool(np.any([centres_inside(strokes, box, margin=1) for box in built], axis=0).all())


def _own(shapes: Floats, figure: Region) -> Floats:
    """Not a watermark or a backdrop, which is far larger."""
    own: Floats = shapes[centres_inside(shapes, figure.box) & (areas(shapes) < _BACKDROP * areas(as_boxes(figure.box)))]
    return own


def _is_office_equation(content: PageContent, _: Region, rows: Indexes) -> bool:
    return bool(in_office_font(content.glyphs)[rows].mean() > 0.3)


def _is_numerator(content: PageContent, number: Region, rows: Indexes) -> bool:
    """A rule of its own length lies just under it."""
    left, _, right, bottom = number.box
    apart = np.abs(content.rules[:, :3] - (left, bottom, right)).max(axis=1)
    return bool((apart < 0.5 * content.glyphs.size[rows[0]]).any())


_TESTS = {
    BlockType.PAGE_NUMBER: _is_numerator,
    BlockType.FIGURE: _draws_only_formulas,
    BlockType.CODE: _is_office_equation,
}
