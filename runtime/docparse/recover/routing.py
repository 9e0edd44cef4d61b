"""What to read from pixels, and what to say when that cannot be done."""

import hashlib
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from docparse.api.options import ParseOptions
from docparse.errors import DocumentError, Reason
from docparse.inference.engine import Engine, Tensors
from docparse.model.document import Box, PageWarning, Problem, WarningCode
from docparse.model.geometry import Mask, centres_inside
from docparse.model.glyphs import Flag
from docparse.model.page import PageContent
from docparse.model.records import UnreadMargin
from docparse.patterns import regex
from docparse.recover.areas import Area, around, find_areas, whole_page
from docparse.recover.fonts.known import mend_known_faults
from docparse.recover.fonts.ligatures import complete_ligatures
from docparse.recover.fonts.suspicion import Suspicion, find_suspects
from docparse.recover.hidden_layer import hidden_in, reveal_outlined, withhold_unprinted
from docparse.recover.lettering import glance, measure_print
from docparse.recover.letters import is_han
from docparse.recover.marks import read_marks
from docparse.recover.marks.lines import with_blanks, with_strikes
from docparse.text.runs import spaced_text

if TYPE_CHECKING:
    from docparse.recover.ocr.scan import Scan

_MOST_ILLEGIBLE = 0.2
_FEWEST_LOST, _LEAST_LOST_SHARE, _MOST_OF_PAGE = 8, 0.03, 0.5
"""A few nameless symbols show in the page's `garbled` figure. More make the document partial."""
_BEYOND_REPAIR = 0.1
"""With this share of its glyphs still wrong, a page is read as a scan is."""
_MOST_READINGS_KEPT, _MOST_PICTURES_KEPT = 5000, 32
_FEWEST_READ, _SURE = 3, 0.85
_TALLEST_FORMULA = 80.0
_WORD, _MATH = regex(r"[A-Za-z]{4,}|[\u4e00-\u9fff]+"), regex("[=≈≤≥∑∫√]")
_Read = TypeVar("_Read")
_TURNED_OFF = Problem(Reason.OCR_DISABLED, "OCR is turned off")


class Readings(Struct):
    """What was read from one document's pixels, by a hash of them: lines that check its fonts, and parts of pages.

    Verdicts are not kept: a page must come out the same whichever pages its process saw before.
    """

    lines: dict[bytes, Tensors] = field(default_factory=dict)
    pictures: dict[Hashable, "Scan"] = field(default_factory=dict)

    def recent_lines(self) -> dict[bytes, Tensors]:
        if len(self.lines) > _MOST_READINGS_KEPT:
            self.lines.clear()
        return self.lines


def complete(content: PageContent, options: ParseOptions, engine: Engine, readings: Readings) -> PageContent:
    """The page with all of its text as glyphs, upright and level. What is still missing is in its `problems`."""
    attempt = partial(attempt_ocr, options)
    if options.ocr == "always":
        if isinstance(result := attempt(partial(_read_everything, content, engine, readings)), PageContent):
            return result
        content = _with_problem(content, result.reason, f"OCR was asked for, but {result.message}")
    content = reveal_outlined(content)
    content = replace(content, glyphs=mend_known_faults(content.glyphs))
    if len(content.glyphs) and (suspicion := find_suspects(content.glyphs)):
        content = replace(content, glyphs=content.glyphs.unflagged(suspicion.cleared, Flag.UNMAPPED))
        if suspicion.doubted.any():
            result = attempt(partial(_repair, content, suspicion, engine, readings))
            content = result if isinstance(result, PageContent) else _unrepaired(content, suspicion, result)
    if content.glyphs.has(Flag.OCR).any() and content.backdrop is None:  # All of it was read.
        return content
    content = read_marks(replace(content, glyphs=complete_ligatures(content.glyphs)))
    may_read = options.ocr != "never"
    survey = find_areas(content, figures=options.ocr_figures and may_read, pasted=may_read)
    for box in survey.unexplained:
        content = _with_unexplained(content, box)
    if survey.strips and (digest := content.digest_picture):
        content = replace(content, unread=tuple(UnreadMargin(box, (digest(box),)) for box in survey.strips))
    for area in survey.to_read:
        if (hidden := _hidden_layer(content, area)).any():
            content = withhold_unprinted(content, area.box, np.flatnonzero(hidden))
        result = attempt(partial(_read, content, area, engine, readings, len(survey.to_read) == 1))
        content = result if isinstance(result, PageContent) else _unread(content, area, result)
    return content


def attempt_ocr(options: ParseOptions, read: Callable[[], _Read]) -> _Read | Problem:
    """What is read, or why it cannot be."""
    if options.ocr == "never":
        return _TURNED_OFF
    try:
        return read()
    except DocumentError as error:
        if error.reason != Reason.MODEL_UNAVAILABLE:
            raise
        return Problem(error.reason, error.message)


def _with_unexplained(content: PageContent, box: Box) -> PageContent:
    return replace(content, warnings=(*content.warnings, PageWarning(WarningCode.UNEXPLAINED_INK, box)))


def _with_problem(content: PageContent, reason: Reason, message: str) -> PageContent:
    if any(problem.reason == reason for problem in content.problems):
        return content
    return replace(content, problems=(*content.problems, Problem(reason, message)))


def _is_notable(lost: int, content: PageContent) -> bool:
    share = lost / max(len(content.glyphs), 1)
    return share > _MOST_OF_PAGE or (lost >= _FEWEST_LOST and share >= _LEAST_LOST_SHARE)


def _repair(content: PageContent, suspicion: Suspicion, engine: Engine, readings: Readings) -> PageContent:
    from docparse.recover.fonts.repair import repair_fonts
    from docparse.recover.ocr.recognition import Recognizer

    repair = repair_fonts(content, suspicion, Recognizer(engine, readings.recent_lines()))
    if repair.lost > _BEYOND_REPAIR * len(content.glyphs):
        whole = _read_everything(content, engine, readings)
        sureness = whole.glyphs.confidence[whole.glyphs.has(Flag.OCR)]
        if whole.problems == content.problems and 2 * len(sureness) > len(content.glyphs) and sureness.mean() >= _SURE:
            return whole
    if _is_notable(repair.lost, content):
        message = f"{repair.lost} characters have a missing or wrong Unicode map, and OCR could not read them"
        content = _with_problem(content, Reason.UNREADABLE_TEXT, message)
    content = replace(content, glyphs=repair.glyphs)
    if not len(repair.removed):
        return content
    read = _read(replace(content, backdrop=None), Area(around(repair.removed, content), "text"), engine, readings)
    return replace(read, backdrop=content.backdrop)


def _unrepaired(content: PageContent, suspicion: Suspicion, obstacle: Problem) -> PageContent:
    """Wrong characters stay in the text, marked so that the audit counts them."""
    content = replace(content, glyphs=content.glyphs.flagged(suspicion.condemned, Flag.UNMAPPED))
    lost = int(suspicion.condemned.sum())
    if not _is_notable(lost, content) and not content.glyphs[suspicion.condemned].has(Flag.DISPUTED).any():
        return content
    message = f"{lost} characters have a missing or wrong Unicode map, but {obstacle.message}"
    return _with_problem(content, obstacle.reason, message)


def _read_everything(content: PageContent, engine: Engine, readings: Readings) -> PageContent:
    bare = replace(content, glyphs=content.glyphs[content.glyphs.has(Flag.CLIPPED | Flag.COVERED)], backdrop=None)
    bare = replace(bare, glyphs=bare.glyphs.flagged(slice(None), Flag.CLIPPED))
    return _read(bare, Area(whole_page(content), "text", scanned=True), engine, readings, is_alone=True)


def _hidden_layer(content: PageContent, area: Area) -> Mask:
    """What a scanner says of the area. Text under a pasted picture is no such thing."""
    return np.logical_and(hidden_in(content.glyphs, area.box), area.scanned and area.required and not area.is_pasted)


def _read(content: PageContent, area: Area, engine: Engine, readings: Readings, is_alone: bool = False) -> PageContent:
    from docparse.recover.merging import merge

    if area.scanned and content.check_pictures and (damage := content.check_pictures()):
        content = _with_problem(content, damage.reason, damage.message)
    content = replace(content, check_pictures=None) if area.scanned else content
    hidden = _hidden_layer(content, area)
    scan = _scan(content, area, hidden, engine, readings)
    if scan.illegible > _MOST_ILLEGIBLE and (area.required or area.scanned):
        if len(scan.glyphs) >= _FEWEST_READ or _shows_print(content, area):
            message = f"OCR could not read {scan.illegible:.0%} of the lines; their script may need another recogniser"
            content = _with_problem(content, Reason.UNREADABLE_TEXT, message)
        else:  # The detector sees a line or two in any drawing.
            content = _with_unexplained(content, area.box)
    elif scan.unread_lines and area.required:
        message = f"OCR could not read {scan.unread_lines} of the lines; their script may need another recogniser"
        content = _with_problem(content, Reason.UNREADABLE_TEXT, message)
    if not area.required and not _is_legible(scan):
        return _with_unexplained(content, area.box) if area.scanned else content
    if not area.required and _is_formula(scan, area):
        return content
    if len(scan.glyphs) or (area.scanned and scan.is_blank and not hidden.any()):
        rest = replace(content, glyphs=content.glyphs[~hidden])
        content = merge(rest, area.box, scan, area.scanned, may_turn=area.scanned and is_alone)
        content = with_blanks(with_strikes(content)) if len(scan.glyphs) else content
    return content


def _scan(content: PageContent, area: Area, hidden: Mask, engine: Engine, readings: Readings) -> "Scan":
    from docparse.recover.ocr.scan import read_area

    glyphs = content.glyphs
    known = glyphs.ink[~glyphs.has(Flag.UNSEEN)]
    if content.backdrop:  # Without the text layer, what lies under a watermark can be read.
        content, known = replace(content, canvas=content.backdrop), known[:0]
    read = partial(read_area, content, area, known, glyphs[hidden & ~glyphs.has(Flag.UNMAPPED)], engine)
    if len(known) or hidden.any() or (area.box == whole_page(content) and not area.is_pasted):
        return read()
    # A logo or a publisher's line comes again on every page. The key holds all that its reading depends on.
    looks = hashlib.sha256(glance(content.canvas, area.box)[0].data).digest()
    key = looks, area, content.width, content.height, content.picture_dpi, bool(is_han(glyphs.code).any())
    if key not in readings.pictures:
        if len(readings.pictures) >= _MOST_PICTURES_KEPT:
            del readings.pictures[next(iter(readings.pictures))]
        readings.pictures[key] = read()
    return readings.pictures[key]


def _shows_print(content: PageContent, area: Area) -> bool:
    return measure_print(glance(content.canvas, area.box)[0]).is_scan


def _is_legible(scan: "Scan") -> bool:
    """A signature or a smudged stamp is better left a picture."""
    return len(scan.glyphs) >= _FEWEST_READ and bool(scan.glyphs.confidence.mean() >= _SURE)


def _is_formula(scan: "Scan", area: Area) -> bool:
    """Those have a reader of their own."""
    glyphs = scan.glyphs
    words = _WORD.findall(spaced_text(glyphs.code, glyphs.has(Flag.SPACE_BEFORE))[0])
    is_low = area.box[3] - area.box[1] < _TALLEST_FORMULA
    return is_low and bool(_MATH.search(glyphs.text)) and 2 * sum(map(len, words)) < len(glyphs)


def _unread(content: PageContent, area: Area, obstacle: Problem) -> PageContent:
    """A scanner's hidden text is better than none, and whoever turns OCR off has chosen to trust it."""
    hidden = _hidden_layer(content, area)
    if content.glyphs[hidden].has(Flag.COVERED).any() and not _shows_print(content, area):
        hidden &= ~content.glyphs.has(Flag.COVERED)
    if hidden.any():
        pictures = content.pictures[~centres_inside(content.pictures, area.box)]
        glyphs = content.glyphs.unflagged(hidden, Flag.INVISIBLE | Flag.COVERED)
        content = replace(content, glyphs=glyphs, pictures=pictures)
        if obstacle is _TURNED_OFF:
            return content
        return _with_problem(content, obstacle.reason, f"the page's hidden text went unchecked, as {obstacle.message}")
    if not area.required:
        return _with_unexplained(content, area.box)
    problem = Problem(obstacle.reason, f"the page has {area.what}, but {obstacle.message}")
    if area.margin_lines and obstacle is _TURNED_OFF:
        return replace(content, unread=(*content.unread, UnreadMargin(area.box, area.margin_lines, problem)))
    return _with_problem(content, problem.reason, problem.message)
