"""The steps that the page pipeline calls. Whatever reads formulas is imported only once a page needs it."""

import numpy as np
from msgspec.structs import replace

from docparse.api.options import ParseOptions
from docparse.formulas.dashes import with_dashes_as_bars
from docparse.formulas.evidence import Evidence, find_evidence
from docparse.formulas.office import with_drawn_signs, with_office_symbols
from docparse.formulas.pictures import pictured_formulas, text_size
from docparse.formulas.regions import UNREAD, Display, redraw
from docparse.formulas.renumbered import with_tex_codes_restored
from docparse.formulas.scanned import is_working, shows_math
from docparse.formulas.shapes import with_corners_named, with_tall_glyphs_named
from docparse.inference.engine import Engine
from docparse.model.document import BlockType
from docparse.model.geometry import Indexes
from docparse.model.glyphs import Flag
from docparse.model.math_symbols import UNKNOWN
from docparse.model.page import InlineFormula, PageContent, Region

_NEVER_FORMULAS = frozenset({BlockType.FIGURE, BlockType.CODE, BlockType.TABLE, BlockType.PAGE_NUMBER})


def restore_symbols(content: PageContent) -> PageContent:
    """With the glyphs of mathematics that the text layer has lost. This comes before the page is laid out."""
    content = with_tex_codes_restored(with_corners_named(with_dashes_as_bars(content)))
    return with_drawn_signs(with_office_symbols(content))


def read_display(content: PageContent, regions: list[Region], engine: Engine, options: ParseOptions) -> list[Region]:
    """The regions, with each display formula in one of its own. One that could not be read has no LaTeX."""
    glyphs = content.glyphs
    proposed = [region for region in regions if region.type is BlockType.FORMULA]
    evidence = find_evidence(content)
    displays: list[Display] = []
    lines: list[Indexes] = []
    if evidence or proposed:
        from docparse.formulas.cells import with_matrices_whole
        from docparse.formulas.disguises import unmasked
        from docparse.formulas.display import find_displays

        content = with_tall_glyphs_named(content, look=options.ocr != "never")
        evidence = evidence or Evidence(np.zeros(len(glyphs), bool), italic_variables=False)
        regions = [unmasked(content, with_matrices_whole(content, region), evidence) for region in regions]
        displays, lines = find_displays(content, [r for r in regions if r.type not in _NEVER_FORMULAS], evidence)
        displays = _with_unknowns_read(content, displays, engine, options)
    if shows_math(glyphs) or any(glyphs.has(Flag.OCR)[region.glyphs].any() for region in proposed):
        from docparse.formulas.pixels.display import read_scanned_displays

        regions = [
            replace(r, type=BlockType.PARAGRAPH) if r.type is BlockType.CODE and is_working(glyphs, r.glyphs) else r
            for r in regions
        ]
        scanned_displays, scanned_lines = read_scanned_displays(content, regions, engine)
        displays, lines = displays + scanned_displays, lines + scanned_lines
    if displays or lines or proposed:
        regions = redraw(glyphs, regions, displays, lines)
    return regions if options.ocr == "never" else _with_pictures_read(content, regions, engine)


def find_inline(
    content: PageContent, groups: list[Indexes], engine: Engine, options: ParseOptions
) -> list[InlineFormula]:
    """The formulas within the lines of these groups of glyphs. One that could not be read is left as text."""
    evidence = find_evidence(content)
    found = []
    if evidence:
        from docparse.formulas.inline import read_inline

        content = with_tall_glyphs_named(content, look=options.ocr != "never")
        found = list(read_inline(content, groups, evidence))
    formulas = [formula for formula in found if UNKNOWN not in formula.latex]
    if options.ocr != "never" and (unknown := [formula for formula in found if UNKNOWN in formula.latex]):
        from docparse.formulas.pixels.patches import read_glyphs

        readings = read_glyphs(content, [formula.glyphs for formula in unknown], engine)
        formulas += [replace(f, latex=read.latex) for f, read in zip(unknown, readings, strict=True) if read.is_trusted]
    if shows_math(content.glyphs):
        from docparse.formulas.pixels.inline import read_scanned_inline

        free = np.ones(len(content.glyphs), bool)
        for formula in formulas:
            free[formula.glyphs] = False
        formulas += read_scanned_inline(content, [group[free[group]] for group in groups], engine)
    return formulas


def _with_unknowns_read(
    content: PageContent, displays: list[Display], engine: Engine, options: ParseOptions
) -> list[Display]:
    unknown = [display for display in displays if UNKNOWN in (display.latex or "")]
    if not unknown:
        return displays
    if options.ocr == "never":
        return [
            replace(each, latex=None, confidence=UNREAD) if UNKNOWN in (each.latex or "") else each for each in displays
        ]
    from docparse.formulas.pixels.patches import read_glyphs

    readings = read_glyphs(content, [np.setdiff1d(display.glyphs, display.tag_glyphs) for display in unknown], engine)
    return [display for display in displays if UNKNOWN not in (display.latex or "")] + [
        replace(display, latex=reading.latex, confidence=reading.chance)
        if reading.is_trusted
        else replace(display, latex=None, confidence=UNREAD)
        for display, reading in zip(unknown, readings, strict=True)
    ]


def _with_pictures_read(content: PageContent, regions: list[Region], engine: Engine) -> list[Region]:
    numbers = pictured_formulas(content, regions)
    if not numbers:
        return regions
    from docparse.formulas.pixels.patches import read_pictures

    readings = read_pictures(content, [regions[number].box for number in numbers], text_size(content), engine)
    regions = list(regions)
    for number, reading in zip(numbers, readings, strict=True):
        if reading:
            read = replace(regions[number], type=BlockType.FORMULA, latex=reading.latex, confidence=reading.chance)
            regions[number] = read
    return regions
