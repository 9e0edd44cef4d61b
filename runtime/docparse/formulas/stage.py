"""The two steps that the page pipeline calls."""

from dataclasses import replace

import numpy as np

from docparse.api.options import ParseOptions
from docparse.document import BlockType
from docparse.formulas.display import find_displays
from docparse.formulas.evidence import Evidence, find_evidence, readable
from docparse.formulas.inline import read_inline
from docparse.formulas.regions import redraw
from docparse.formulas.symbols import UNKNOWN
from docparse.geometry import Indexes
from docparse.inference.engine import Engine
from docparse.page import InlineFormula, PageContent, Region

_NEVER_FORMULAS = frozenset({BlockType.FIGURE, BlockType.CODE, BlockType.TABLE, BlockType.PAGE_NUMBER})


def read_display(content: PageContent, regions: list[Region], engine: Engine, options: ParseOptions) -> list[Region]:
    evidence = find_evidence(content.glyphs)
    if evidence is None and not any(region.type is BlockType.FORMULA for region in regions):
        return regions
    evidence = evidence or Evidence(np.zeros(len(content.glyphs), bool), False)
    rows = np.sort(
        np.concatenate([np.empty(0, np.intp), *(r.glyphs for r in regions if r.type not in _NEVER_FORMULAS)])
    )
    rows = rows[readable(content.glyphs)[rows]]
    if len(rows):
        regions = redraw(content.glyphs, regions, *find_displays(content, regions, rows, evidence))
    return [
        replace(r, type=BlockType.PARAGRAPH) if r.type is BlockType.FORMULA and r.latex is None else r for r in regions
    ]


def find_inline(
    content: PageContent, groups: list[Indexes], engine: Engine, options: ParseOptions
) -> list[InlineFormula]:
    evidence = find_evidence(content.glyphs)
    return [f for f in read_inline(content, groups, evidence) if UNKNOWN not in f.latex] if evidence else []
