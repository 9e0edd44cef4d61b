"""Decoding an image file's pages into upright, opaque, 8-bit pixels of a bounded size."""

import math
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import count
from pkgutil import resolve_name

import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin

from docparse.errors import DocumentError, Reason
from docparse.model.document import Problem
from docparse.readers.image.canvas import ImageCanvas

MOST_DECODED_BYTES = 320_000_000
"""A page that needs more is refused before it is decoded. A bilevel A0 sheet at 400 dpi fits."""
MOST_PIXELS_KEPT = 40_000_000
ASSUMED_DPI = 200.0
_CREDIBLE_DPI = (100, 2400)
"""Cameras and screen grabs say 72 or 96 whatever they show."""
_MOST_FAX_STRETCH = 4
_SAMPLE, _NEAR_WHITE = (256, 256), 200
_ORIENTATION, _END_OF_JPEG = 0x0112, b"\xff\xd9"
_NEW_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_DECODING_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    TypeError,
    KeyError,
    IndexError,
    RuntimeError,
    struct.error,
)
_READERS = {
    "PNG": "PIL.PngImagePlugin:PngImageFile",
    "JPEG": "PIL.JpegImagePlugin:JpegImageFile",
    "WEBP": "PIL.WebPImagePlugin:WebPImageFile",
    "TIFF": "PIL.TiffImagePlugin:TiffImageFile",
    "BMP": "PIL.BmpImagePlugin:BmpImageFile",
    "GIF": "PIL.GifImagePlugin:GifImageFile",
    "JP2": "PIL.Jpeg2KImagePlugin:Jpeg2KImageFile",
    "AVIF": "PIL.AvifImagePlugin:AvifImageFile",
    "HEIC": "pi_heif:HeifImageFile",
}


class Frames:
    """`pages` holds each page's frame. Only a TIFF has several: other formats' frames are animations or previews."""

    def __init__(self, data: bytes, format_name: str) -> None:
        self._data, self._format = data, format_name
        self.problems: list[Problem] = []
        with self._decoding():
            self._image = self._open()
        # The reader has stopped where the pixels start, past any thumbnail. Given an end, it fills in the rest.
        if format_name == "JPEG" and data.find(_END_OF_JPEG, self._stream.tell()) < 0:
            self._data += _END_OF_JPEG
            self.problems.append(Problem(Reason.CORRUPT, "the JPEG is cut short: part of the page may be missing"))
        self.size = self._image.size
        self.pages = self._tiff_pages() if isinstance(self._image, TiffImagePlugin.TiffImageFile) else [0]

    def close(self) -> None:
        self._image.close()

    def decode(self, number: int) -> ImageCanvas:
        with self._decoding():
            if self._format == "TIFF":
                self._image.seek(self.pages[number - 1])
                image = self._image
            else:  # Drafting changes a reader for good.
                image = self._open()
            canvas = _decode(image)
            if image is self._image and image.width * image.height > MOST_PIXELS_KEPT:  # Let go of the full size.
                self._image = self._open()
            return canvas

    def _open(self) -> Image.Image:
        reader: Callable[[BytesIO], Image.Image] = resolve_name(_READERS[self._format])
        self._stream = BytesIO(self._data)
        return reader(self._stream)

    def _tiff_pages(self) -> list[int]:
        pages = []
        for frame in count():
            try:
                with self._decoding():
                    try:
                        self._image.seek(frame)
                    except EOFError:
                        break
                    if not self._image.getexif().get(_NEW_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                        pages.append(frame)
            except DocumentError:
                message = f"the TIFF is damaged, and what follows page {len(pages)} is lost"
                self.problems.append(Problem(Reason.PAGES_LOST, message))
                self._image = self._open()
                break
        return pages or [0]

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        # Pillow's limit refuses large drawings that fit in memory. Ours takes its place while we decode.
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except _DECODING_ERRORS as error:
            raise DocumentError(Reason.CORRUPT, f"the {self._format} image is damaged: {error}") from error
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _decode(image: Image.Image) -> ImageCanvas:
    width, height = image.size
    dpi, stretch = _resolution(image)
    shrink = math.ceil(math.sqrt(width * height * max(stretch, 1 / stretch) / MOST_PIXELS_KEPT))
    image.draft(None, (max(1, width // shrink), max(1, height // shrink)))
    one_byte = image.mode in ("1", "L") and not image.has_transparency_data
    if image.width * image.height * (1 if one_byte else 4) > MOST_DECODED_BYTES:
        raise DocumentError(Reason.TOO_LARGE, f"the image is {width} by {height} pixels, too many to decode")
    image.load()
    if isinstance(image, TiffImagePlugin.TiffImageFile):  # It turns itself as it loads.
        width, height = image.size
    size = max(1, round(width / shrink)), max(1, round(height * stretch / shrink))
    backdrop = _backdrop(image)
    plain = _flattened(image, backdrop) if size == image.size else _resized(image, size, backdrop)
    plain.getexif()[_ORIENTATION] = image.getexif().get(_ORIENTATION, 1)
    ImageOps.exif_transpose(plain, in_place=True)
    return ImageCanvas(plain, dpi / shrink)


def _resolution(image: Image.Image) -> tuple[float, float]:
    """Pixels per inch across, and how much taller than wide a pixel is, as in a fax."""
    across, down = map(float, image.info.get("dpi", (0, 0)))
    if not _CREDIBLE_DPI[0] <= across <= _CREDIBLE_DPI[1]:
        return ASSUMED_DPI, 1.0
    return round(across), across / down if across / _MOST_FAX_STRETCH <= down <= across * _MOST_FAX_STRETCH else 1.0


def _resized(image: Image.Image, size: tuple[int, int], backdrop: str, rows: int = 512) -> Image.Image:
    """Band by band, so that a huge image is never in memory twice."""
    result = Image.new(_flattened(image.crop((0, 0, 1, 1)), backdrop).mode, size)
    for top in range(0, size[1], rows):
        bottom = min(top + rows, size[1])
        first, last = (row * image.height / size[1] for row in (top, bottom))
        band = _flattened(image.crop((0, math.floor(first), image.width, min(math.ceil(last), image.height))), backdrop)
        area = 0, first % 1, image.width, min(last - math.floor(first), band.height)
        result.paste(band.resize((size[0], bottom - top), Image.Resampling.HAMMING, area), (0, top))
    return result


def _backdrop(image: Image.Image) -> str:
    """White, unless all that is drawn on a transparent ground is white itself."""
    if not image.has_transparency_data:
        return "white"
    sample = np.asarray(image.resize(_SAMPLE, Image.Resampling.NEAREST).convert("RGBA"))
    drawn = sample[sample[..., 3] > 127]
    return "black" if 0 < len(drawn) < sample[..., 3].size / 2 and drawn[:, :3].min() > _NEAR_WHITE else "white"


def _flattened(image: Image.Image, backdrop: str) -> Image.Image:
    """A grey or RGB copy, with the backdrop behind whatever is transparent."""
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32))
        brightest = float(values.max())
        white = next((level for level in (1, 255, 4095, 65535) if brightest <= level), brightest)
        return Image.fromarray(np.rint(values.clip(0) * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        opaque = Image.new("RGB", image.size, backdrop)
        opaque.paste(layer, mask=layer)
        return opaque
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
