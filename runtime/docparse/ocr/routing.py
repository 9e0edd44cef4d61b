"""What to read from pixels, and what to say when that cannot be done."""

from dataclasses import replace

import numpy as np

from docparse.api.options import ParseOptions
from docparse.document import Problem
from docparse.errors import DocumentError, Reason
from docparse.geometry import centres_inside
from docparse.glyphs import Flag
from docparse.inference.engine import Engine
from docparse.ocr.areas import Area, find_areas, whole_page
from docparse.page import PageContent

_MOST_ILLEGIBLE = 0.2


class FontChecks:
    pass


def complete(content: PageContent, options: ParseOptions, engine: Engine, fonts: FontChecks) -> PageContent:
    """The page with all of its text as glyphs, upright and level. What is still missing is in its `problems`."""
    if options.ocr == "always":
        try:
            return _read_everything(content, engine)
        except DocumentError as error:
            if error.reason != Reason.MODEL_UNAVAILABLE:
                raise
            content = _with_problem(content, error.reason, f"OCR was asked for, but {error}")
    for area in find_areas(content, options.ocr_figures and options.ocr != "never"):
        if options.ocr == "never":
            content = _unread(content, area, Reason.OCR_DISABLED, "OCR is turned off")
            continue
        try:
            content = _read(content, area, engine)
        except DocumentError as error:
            if error.reason != Reason.MODEL_UNAVAILABLE:
                raise
            content = _unread(content, area, error.reason, str(error))
    return content


def _with_problem(content: PageContent, reason: Reason, message: str) -> PageContent:
    if any(problem.reason == reason for problem in content.problems):
        return content
    return replace(content, problems=(*content.problems, Problem(reason, message)))


def _read_everything(content: PageContent, engine: Engine) -> PageContent:
    bare = replace(content, glyphs=content.glyphs[content.glyphs.has(Flag.CLIPPED)])
    return _read(bare, Area(whole_page(content), "text", scanned=True), engine)


def _hidden_in(content: PageContent, area: Area) -> np.ndarray:
    glyphs = content.glyphs
    return glyphs.has(Flag.INVISIBLE) & ~glyphs.has(Flag.CLIPPED) & centres_inside(glyphs.box, area.box) & area.scanned


def _read(content: PageContent, area: Area, engine: Engine) -> PageContent:
    from docparse.ocr.merging import merge
    from docparse.ocr.scan import read_area

    glyphs, hidden = content.glyphs, _hidden_in(content, area)
    known = glyphs.ink[~glyphs.has(Flag.INVISIBLE | Flag.CLIPPED)]
    scan = read_area(content, area.box, known, glyphs[hidden & ~glyphs.has(Flag.UNMAPPED)], engine)
    if len(scan.glyphs):
        content = merge(replace(content, glyphs=glyphs[~hidden]), area.box, scan, area.scanned)
    if scan.illegible > _MOST_ILLEGIBLE:
        message = (
            f"OCR could not read {scan.illegible:.0%} of the lines; they may be in a script that the recogniser lacks"
        )
        content = _with_problem(content, Reason.UNREADABLE_TEXT, message)
    return content


def _unread(content: PageContent, area: Area, reason: Reason, why: str) -> PageContent:
    """A scanner's hidden text is better than none, and whoever turns OCR off has chosen to trust it."""
    hidden = _hidden_in(content, area)
    if hidden.any():
        flags = np.where(hidden, content.glyphs.flags & ~np.uint16(Flag.INVISIBLE), content.glyphs.flags)
        content = replace(
            content,
            glyphs=replace(content.glyphs, flags=flags),
            pictures=content.pictures[~centres_inside(content.pictures, area.box)],
        )
        if reason == Reason.OCR_DISABLED:
            return content
        return _with_problem(content, reason, f"the page's hidden text was kept unchecked, as {why}")
    return _with_problem(content, reason, f"the page has {area.what}, but {why}") if area.required else content
