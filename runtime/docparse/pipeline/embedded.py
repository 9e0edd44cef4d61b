"""The pictures inside a file that states its structure: as image files, and through OCR where they show text."""

import hashlib
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace
from PIL import Image

from docparse.api.options import ParseOptions
from docparse.errors import DocumentError
from docparse.model.document import ASIDES, Block, BlockType, PageWarning, Problem, WarningCode
from docparse.model.geometry import as_boxes
from docparse.model.glyphs import Glyphs
from docparse.model.page import PageContent
from docparse.model.records import PageRecord
from docparse.pipeline.pictures import jpeg
from docparse.readers.base import Picture
from docparse.readers.image import ImageFile, sniff
from docparse.readers.image.canvas import ImageCanvas
from docparse.readers.image.metafiles import metafile_suffix, metafile_text
from docparse.readers.stated.blocks import clean
from docparse.recover.lettering import glance, measure_print

_PASTED_SHARE, _SMALLEST_FIGURE = 0.2, 24.0
_SCREEN_DPI, _COARSEST_SCAN_DPI, _MARGINS = 96, 110, 0.8
_KEPT_AS_THEY_ARE = {"image/png": "png", "image/jpeg": "jpg"}


class EmbeddedPictures:
    """Those of one page. `read_pixels` parses a picture as a scanned page."""

    def __init__(
        self, page_size: tuple[float, float], options: ParseOptions, read_pixels: Callable[[PageContent], PageRecord]
    ) -> None:
        self.images: dict[str, bytes] = {}
        self.problems: list[Problem] = []
        self.warnings: list[PageWarning] = []
        self._size, self._options, self._read_pixels = page_size, options, read_pixels

    def blocks(self, figure: Block, picture: Picture, is_alone: bool) -> list[Block]:
        """The figure, then the text that it shows. `is_alone` says that its page has no text but that in pictures."""
        figure.image = None
        try:
            data = picture.load()
            if suffix := metafile_suffix(data):
                # A crop may hide some of its text, and nothing here can draw it to see which.
                # An equation is drawn font by font, so its text is a jumble.
                is_legible = max(picture.crop) <= 0.1 and figure.type is not BlockType.FORMULA
                figure.text = clean(metafile_text(data)) if is_legible else ""
                figure.image = self._keep(data, suffix)
            elif sniff(data):
                return self._raster(figure, picture, data, is_alone)
        except DocumentError as error:
            self.problems.append(Problem(error.reason, f"a picture was left out: {error}"))
        return [figure]

    def _raster(self, figure: Block, picture: Picture, data: bytes, is_alone: bool) -> list[Block]:
        suffix = None if any(picture.crop) else _KEPT_AS_THEY_ARE.get(sniff(data) or "")
        width, height = picture.size or self._natural_size(data)
        is_large = width * height >= _PASTED_SHARE * self._size[0] * self._size[1]
        is_wanted = self._options.ocr_figures and min(width, height) >= _SMALLEST_FIGURE
        may_be_text = (is_large or is_wanted) and (self._options.ocr != "never" or is_alone)
        image = _decoded(data, picture) if may_be_text or (self._options.images and not suffix) else None
        read: list[Block] = []
        if image and may_be_text:
            canvas = ImageCanvas(image, 72 * image.width / width)
            box = (0.0, 0.0, width, width * image.height / image.width)
            lettering = measure_print(glance(canvas, box)[0])
            is_screenshot = lettering.has_boxes and canvas.dpi < _COARSEST_SCAN_DPI
            if is_large and (lettering.is_text or (is_alone and lettering.is_scan and not is_screenshot)):
                read = self._read(canvas, figure, is_required=is_alone)
            elif is_wanted:
                figure.text = clean(" ".join(_all_text(self._read(canvas, figure, is_required=True))))
            elif lettering.is_wordy:
                self.warnings.append(PageWarning(WarningCode.UNEXPLAINED_INK, figure.origins[0].box))
        if self._options.images:
            figure.image = (
                self._keep(data, suffix) if suffix or not image else self._keep(jpeg(np.asarray(image)), "jpg")
            )
        return [figure, *read]

    def _read(self, canvas: ImageCanvas, figure: Block, is_required: bool) -> list[Block]:
        """Its text. Unless that is `is_required`, it is no loss if it cannot be read: the figure still shows it."""
        width, height = (side * 72 / canvas.dpi for side in canvas.image.size)
        glyphs, pictures = Glyphs.of("", as_boxes([])), as_boxes([0, 0, width, height])
        record = self._read_pixels(
            PageContent(width, height, glyphs, canvas, pictures=pictures, picture_dpi=canvas.dpi)
        )
        self.problems += record.page.errors if is_required else []
        blocks = [_placed(draft.block, figure) for draft in record.drafts if draft.block.type not in ASIDES]
        return [block for block in blocks if block.text or block.table]

    def _natural_size(self, data: bytes) -> tuple[float, float]:
        """As a browser shows it, within the page's margins."""
        width, height = ImageFile(data).size
        scale = min(72 / _SCREEN_DPI, _MARGINS * self._size[0] / max(width, 1))
        return width * scale, height * scale

    def _keep(self, data: bytes, suffix: str | None) -> str | None:
        if not self._options.images:
            return None
        self.images[name := f"images/{hashlib.sha256(data).hexdigest()[:20]}.{suffix}"] = data
        return name


def _decoded(data: bytes, picture: Picture) -> Image.Image:
    """What the document cuts off cannot be seen, so it is neither read nor written."""
    with ImageFile(data) as file:
        canvas = file.read(1).canvas
    assert isinstance(canvas, ImageCanvas)
    (width, height), (left, top, right, bottom) = canvas.image.size, picture.crop
    x, y = min(round(left * width), width - 1), min(round(top * height), height - 1)
    return canvas.image.crop((x, y, max(round((1 - right) * width), x + 1), max(round((1 - bottom) * height), y + 1)))


def _placed(block: Block, figure: Block) -> Block:
    """A picture has no headings or margins of the document's own."""
    is_kept = block.type in (BlockType.TABLE, BlockType.FIGURE, BlockType.FORMULA, BlockType.CODE, BlockType.LIST_ITEM)
    kind = block.type if is_kept else BlockType.PARAGRAPH
    level = 1 if kind is BlockType.LIST_ITEM else None
    return replace(block, type=kind, origins=figure.origins, level=level, image=None)


def _all_text(blocks: list[Block]) -> list[str]:
    return [text for b in blocks for text in ([cell.text for cell in b.table.cells] if b.table else [b.text])]
