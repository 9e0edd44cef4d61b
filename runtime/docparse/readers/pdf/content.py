"""One PDF page as `PageContent`."""

import zlib
from functools import partial
from typing import TypeVar

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from msgspec.structs import replace

from docparse.model.document import Box
from docparse.model.geometry import Affine, Floats, Mask, areas, as_boxes, centres_inside, grown, transform_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import held_by_any
from docparse.model.page import PageContent
from docparse.readers.pdf import calls
from docparse.readers.pdf.annotations import Annotations
from docparse.readers.pdf.canvas import PdfCanvas
from docparse.readers.pdf.characters import TextLayer, read_text_layer
from docparse.readers.pdf.forms import with_fields
from docparse.readers.pdf.frames import into_frame, normal_frame, turned_frame
from docparse.readers.pdf.graphics import read_graphics
from docparse.readers.pdf.layers import find_switched_off
from docparse.readers.pdf.objects import PageObjects, read_bounds, read_colors, read_objects, set_active
from docparse.readers.pdf.outlines import OutlineChecks
from docparse.readers.pdf.overprints import find_overprints, with_doubled_letters
from docparse.readers.pdf.replacements import drop_overreaching, place_replacements
from docparse.readers.pdf.tags import read_tagged_headings
from docparse.readers.pdf.tidy import Meanings, tidy
from docparse.readers.pdf.visibility import find_covered, with_covered_marked

_LARGE_PICTURE = 0.3
_DARK = 64
_MOST_DIGESTED = 64
T = TypeVar("T")


def read_content(
    page: pypdfium2.PdfPage, annotations: Annotations, has_layers: bool, meanings: Meanings, outlines: OutlineChecks
) -> PageContent:
    """`has_layers` says that some of the page may be switched off."""
    left, bottom, right, top = page.get_bbox()
    flip = np.array([[1, 0, -left], [0, -1, top], [0, 0, 1]], float)
    rotation, across, down = turned_frame(-page.get_rotation() // 90, right - left, top - bottom)
    to_display, objects = rotation @ flip, read_objects(calls.handle(page.raw))

    def read_text() -> TextLayer:
        text_page = page.get_textpage()
        layer = read_text_layer(calls.handle(text_page.raw), objects, to_display, (0, 0, across, down))
        text_page.close()
        layer = with_doubled_letters(layer, objects, to_display)
        return tidy(place_replacements(layer, objects, to_display), meanings)

    layer, withheld = read_text(), None
    if drop_overreaching(layer, objects):
        layer = read_text()
    off = find_switched_off(page, objects, to_display) if has_layers else np.zeros(len(objects.type), bool)
    if (dropped := off | _is_pale_highlight(objects, annotations)).any():
        unseen = layer[np.isin(layer.owner, objects.address[off]) & ~layer.glyphs.has(Flag.UNSEEN)]
        withheld = unseen.glyphs.flagged(slice(None), Flag.CLIPPED | Flag.SWITCHED_OFF)
        set_active(objects.address[dropped], False)
        objects = objects[~dropped]
        layer = read_text() if off.any() else layer

    from_display, width, height = normal_frame(layer.glyphs, across, down)
    to_content, canvas = from_display @ to_display, PdfCanvas(page, from_display)
    graphics = read_graphics(objects, to_content, (0, 0, width, height))

    def in_frame(layer: TextLayer) -> TextLayer:
        return TextLayer(into_frame(layer.glyphs, from_display), layer.owner)

    def placed(boxes: list[Box]) -> list[Box]:
        return [tuple(box) for box in transform_boxes(as_boxes(boxes), to_content).tolist()] if boxes else []

    def with_places(items: list[tuple[Box, T]]) -> list[tuple[Box, T]]:
        return list(zip(placed([box for box, _ in items]), (item for _, item in items), strict=True))

    layer = with_covered_marked(
        in_frame(layer),
        objects,
        lambda: in_frame(read_text()),
        lambda some: find_covered(some, objects, graphics.patches, canvas, to_content),
    )
    # Only now, so that a hidden copy never stands for a visible one.
    kept, thickened = find_overprints(layer.glyphs)
    layer = layer.flagged(thickened, Flag.BOLD)[kept] if len(kept) < len(layer.owner) else layer
    disputed = outlines.find_disputed(layer)
    glyphs = layer.glyphs.flagged(disputed, Flag.DISPUTED)
    content = PageContent(
        width=width,
        height=height,
        glyphs=glyphs,
        canvas=canvas,
        backdrop=replace(canvas, omitted=objects.address[objects.type == pdfium.FPDF_PAGEOBJ_TEXT]),
        rules=graphics.rules,
        fills=graphics.fills,
        drawings=graphics.drawings,
        pictures=graphics.pictures,
        picture_dpi=_picture_dpi(objects, to_content, graphics.pictures, width * height),
        digest_picture=partial(_digest_picture, objects, to_content),
        links=_not_on_covered(with_places(annotations.links), glyphs),
        comments=_not_on_covered(with_places(annotations.comments), glyphs),
        tagged_headings=read_tagged_headings(page, glyphs, layer.owner),
        to_display=np.linalg.inv(from_display).astype(float),
    )
    if annotations.are_drawn:
        added = objects.root[objects.rows_of(layer.owner)] >= annotations.first_object
        stamps = [box for box in placed(annotations.stamps) if not centres_inside(glyphs.ink[added], box).any()]
        content = replace(content, stamps=as_boxes(stamps))
        if annotations.fields or annotations.tick_boxes:
            content = _without_field_frames(content, objects, annotations, to_content)
            content = with_fields(content, added, with_places(annotations.fields), with_places(annotations.tick_boxes))
    if withheld:
        content = replace(content, glyphs=Glyphs.concatenate([content.glyphs, into_frame(withheld, from_display)]))
    return content


def _is_pale_highlight(objects: PageObjects, annotations: Annotations) -> Mask:
    """Viewers let the text show through these whatever their appearance says, and they are no part of the layout."""
    pale = np.zeros(len(objects.type), bool)
    if annotations.highlights:
        rows = np.flatnonzero((objects.root >= annotations.first_object) & (objects.type == pdfium.FPDF_PAGEOBJ_PATH))
        colors = read_colors("FPDFPageObj_GetFillColor", calls.handles(objects.address[rows]))
        marked = held_by_any(as_boxes(annotations.highlights), read_bounds(objects[rows], np.eye(3)))
        pale[rows] = marked & (colors[:, :3].max(axis=1) > _DARK)
    return pale


def _without_field_frames(
    content: PageContent, objects: PageObjects, annotations: Annotations, to_content: Affine
) -> PageContent:
    """The borders and tints of fields would pass for a table's."""
    added = (objects.root >= annotations.first_object) & (objects.type == pdfium.FPDF_PAGEOBJ_PATH)
    fields = as_boxes([box for box, _ in annotations.fields])
    added[added] = held_by_any(grown(fields, 1), read_bounds(objects[added], np.eye(3)))
    graphics = read_graphics(objects[~added], to_content, (0, 0, content.width, content.height))
    return replace(content, rules=graphics.rules, fills=graphics.fills, drawings=graphics.drawings)


def _not_on_covered(notes: list[tuple[Box, str]], glyphs: Glyphs) -> tuple[tuple[Box, str], ...]:
    """A link or a comment on covered text often repeats it."""
    covered = glyphs.ink[glyphs.has(Flag.COVERED)]
    return tuple(note for note in notes if not len(covered) or not centres_inside(covered, note[0]).any())


def _digest_picture(objects: PageObjects, to_content: Affine, box: Box) -> int:
    images = objects.of_type(pdfium.FPDF_PAGEOBJ_IMAGE)
    inside = calls.handles(images.address[centres_inside(read_bounds(images, to_content), box)][:_MOST_DIGESTED])
    return zlib.crc32(b"".join(calls.buffer("FPDFImageObj_GetImageDataRaw", image) for image in inside))


def _picture_dpi(objects: PageObjects, to_content: Affine, pictures: Floats, page_area: float) -> float:
    """Of the largest image, if it covers much of the page."""
    if areas(pictures).max(initial=0) < _LARGE_PICTURE * page_area:
        return 0.0
    images = objects.of_type(pdfium.FPDF_PAGEOBJ_IMAGE)
    sizes = areas(read_bounds(images, to_content))
    largest = calls.handles(images.address[[sizes.argmax()]])
    pixels = calls.outputs("FPDFImageObj_GetImagePixelSize", np.uint32, [1, 1], 1, largest)
    return float(72 * np.sqrt(pixels.prod(dtype=float) / sizes.max()))
