"""Text that is drawn and still cannot be seen."""

from dataclasses import dataclass, replace

import numpy as np
import pypdfium2.raw as pdfium

from docparse.document import Box
from docparse.geometry import Affine, Indexes, areas, bounds, centres_inside, overlap_areas
from docparse.glyphs import Flag
from docparse.page import PageContent
from docparse.pdf import calls
from docparse.pdf.objects import PageObjects, read_bounds

_LARGE_PICTURE = 0.3
_WHITE = 0xFCFCFC
_MOST_BACKDROPS = 200
_LONGEST_RENDER = 2400
_SAMPLE_DPI = 36


@dataclass(frozen=True, slots=True)
class LargePicture:
    address: int
    box: Box
    dpi: float


def largest_picture(objects: PageObjects, to_content: Affine, content: PageContent) -> LargePicture | None:
    """The largest image, if it covers much of the page."""
    if areas(content.pictures).max(initial=0) < _LARGE_PICTURE * content.width * content.height:
        return None
    images = objects.of_type(pdfium.FPDF_PAGEOBJ_IMAGE)
    boxes = read_bounds(images, to_content)
    row = int(areas(boxes).argmax())
    pixels = calls.outputs("FPDFImageObj_GetImagePixelSize", np.uint32, [1, 1], 1, calls.handles(images.address[[row]]))
    dpi = 72 * np.sqrt(pixels.prod(dtype=float) / areas(boxes)[row])
    return LargePicture(int(images.address[row]), bounds(boxes[[row]]), float(dpi))


def mark_covered(content: PageContent, picture: LargePicture, objects: PageObjects, owner: Indexes) -> PageContent:
    """Some scanners paint their text first and the scan over it. Only pixels tell that from a clear overlay."""
    glyphs = content.glyphs
    earlier = objects.rows_of(owner) < objects.rows_of(np.array([picture.address]))
    under = np.flatnonzero(earlier & centres_inside(glyphs.box, picture.box) & ~glyphs.has(Flag.INVISIBLE))
    if not len(under):
        return content
    area, texts = bounds(glyphs.box[under]), calls.handles(np.unique(owner[under]))
    dpi = _SAMPLE_DPI * min(1.0, _LONGEST_RENDER / max(content.width, content.height))
    with_text = content.canvas.render(area, dpi)
    calls.integers("FPDFPageObj_SetIsActive", texts, [0] * len(texts))
    without_text = content.canvas.render(area, dpi)
    calls.integers("FPDFPageObj_SetIsActive", texts, [1] * len(texts))
    return _hidden(content, under) if np.array_equal(with_text, without_text) else content


def mark_white_on_white(content: PageContent) -> PageContent:
    """White text with nothing drawn behind it is invisible. The pixels have the last word, as patterns look white."""
    glyphs = content.glyphs
    white = np.flatnonzero((glyphs.color & _WHITE == _WHITE) & ~glyphs.has(Flag.INVISIBLE | Flag.CLIPPED))
    if not len(white):
        return content
    backdrops = np.vstack([content.fills, content.drawings, content.pictures])
    backdrops = backdrops[overlap_areas(backdrops, bounds(glyphs.box[white])) > 0]
    if len(backdrops) > _MOST_BACKDROPS:
        return content
    for backdrop in backdrops.tolist():
        white = white[~centres_inside(glyphs.box[white], backdrop)]
    if not len(white):
        return content
    x0, y0, x1, y1 = bounds(glyphs.ink[white])
    area = max(x0, 0), max(y0, 0), min(x1, content.width), min(y1, content.height)
    dpi = 72 * min(1.0, _LONGEST_RENDER / max(content.width, content.height))
    pixels = content.canvas.render(area, dpi)
    spots = np.rint((glyphs.ink[white] - np.tile(area[:2], 2)) * dpi / 72).astype(int).clip(0).tolist()
    blank = [pixels[top : bottom + 1, left : right + 1].min(initial=255) > 240 for left, top, right, bottom in spots]
    return _hidden(content, white[blank])


def _hidden(content: PageContent, rows: Indexes) -> PageContent:
    flags = content.glyphs.flags.copy()
    flags[rows] |= Flag.INVISIBLE
    return replace(content, glyphs=replace(content.glyphs, flags=flags))
