"""Image files open as people save them, and broken ones say what is wrong."""

import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, TiffImagePlugin

from docparse.errors import DocumentError, Reason
from docparse.readers.image import ImageFile, frames, sniff
from tests.support.scans import encoded


def card(width=80, height=40):
    """White, with its top left quarter black."""
    image = Image.new("L", (width, height), 255)
    image.paste(0, (0, 0, width // 2, height // 2))
    return image


def pixels(data, page=1):
    with ImageFile(data) as file:
        content = file.read(page)
        return content.canvas.render((0, 0, content.width, content.height), content.picture_dpi)


def is_card(drawn, shape=(40, 80)):
    return drawn.shape == (*shape, 3) and np.abs(drawn[..., 0] - np.asarray(card(*shape[::-1]), int)).mean() < 6


@pytest.mark.parametrize(
    ("format", "mode"),
    [
        *(("PNG", mode) for mode in ("1", "L", "P", "RGB", "RGBA", "LA")),
        *(("JPEG", mode) for mode in ("L", "RGB", "CMYK")),
        *(("TIFF", mode) for mode in ("1", "L", "RGB", "CMYK", "F")),
        ("WEBP", "RGB"),
    ],
)
def test_every_format_and_mode_gives_the_same_pixels(format, mode):
    data = encoded(card().convert(mode), format)
    assert sniff(data) == f"image/{format.lower()}"
    assert is_card(pixels(data))


def test_sixteen_bits_are_scaled_and_not_clipped():
    deep = Image.fromarray(np.asarray(card(), np.uint16) * 240 + 1000)
    drawn = pixels(encoded(deep))
    assert drawn[0, 0, 0] < 10 < 230 < drawn[-1, -1, 0]


@pytest.mark.parametrize(("ink", "contrast"), [("black", -255), ("white", 255)])
def test_ink_on_a_transparent_ground_stays_visible(ink, contrast):
    image = Image.new("RGBA", (80, 40), (0, 0, 0, 0))
    image.paste(ink, (0, 0, 40, 20))
    drawn = pixels(encoded(image)).astype(int)
    assert drawn[0, 0, 0] - drawn[-1, -1, 0] == contrast


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(("orientation", "stored"), [(6, 90), (3, 180), (8, 270)])
def test_exif_rotation_is_applied(format, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    with ImageFile(encoded(card().rotate(stored, expand=True), format, exif=exif)) as file:
        for content in (file.read(1), file.read(1)):
            assert is_card(content.canvas.render((0, 0, content.width, content.height), content.picture_dpi))


def test_a_tiff_has_pages_that_can_be_read_in_any_order():
    data = encoded(
        card(), "TIFF", save_all=True, append_images=[card(60, 90).convert("1"), card(30, 30).convert("RGB")]
    )
    with ImageFile(data) as file:
        shapes = [file.read(number).canvas.image.size for number in (3, 1, 2, 1)]
        assert (file.page_count, shapes) == (3, [(30, 30), (80, 40), (60, 90), (80, 40)])


def test_a_tiffs_thumbnail_is_no_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as writer:
        for image, kind in ((card(), 0), (card(8, 4), 1), (card(), 2)):
            image.save(writer, "TIFF", tiffinfo={254: kind})
            writer.newFrame()
    assert ImageFile((tmp_path / "a.tif").read_bytes()).page_count == 2


def test_a_cut_tiff_keeps_its_first_pages_and_says_that_the_rest_are_lost():
    data = encoded(card(), "TIFF", save_all=True, append_images=[card()])
    with ImageFile(data[: len(data) // 2 + 20]) as file:
        assert (file.page_count, [problem.reason for problem in file.problems]) == (1, [Reason.PAGES_LOST])
        assert file.read(1).canvas.image.size == (80, 40)


def test_a_fax_with_tall_pixels_is_stretched():
    assert is_card(pixels(encoded(card(80, 20).convert("1"), "TIFF", dpi=(204, 102), compression="group4")))


@pytest.mark.parametrize(("dpi", "points"), [(300, 144), (72, 216), (0, 216)])
def test_the_page_size_follows_a_credible_resolution(dpi, points):
    assert ImageFile(encoded(card(600, 300), "JPEG", dpi=(dpi, dpi))).read(1).width == pytest.approx(points)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_huge_image_is_scaled_and_keeps_its_size_in_points(format, monkeypatch):
    monkeypatch.setattr(frames, "MOST_PIXELS_KEPT", 400_000)
    data = encoded(card(1000, 1400), format)
    assert is_card(pixels(data), (700, 500))
    assert ImageFile(data).read(1).width == pytest.approx(360)


def test_an_image_too_large_to_decode_is_refused_unread():
    data = bytearray(encoded(card()))
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(DocumentError, match="60000 by 60000") as raised:
        pixels(bytes(data))
    assert raised.value.reason is Reason.TOO_LARGE


def test_drawing_beyond_the_edge_gives_paper():
    drawn = ImageFile(encoded(card())).read(1).canvas.render((-7.2, -7.2, 7.2, 7.2), 200)
    assert (drawn[5, 5, 0], drawn[30, 30, 0]) == (255, 0)


@pytest.mark.parametrize("data", [b"", b"%PDF-1.7", b"BMW is no bitmap, only text", b"RIFF\0\0\0\0WAVE"])
def test_other_files_are_not_images(data):
    assert sniff(data) is None


@given(st.sampled_from(["PNG", "JPEG", "WEBP", "TIFF"]), st.integers(12, 200), st.binary(max_size=3), st.booleans())
def test_damage_gives_pixels_or_a_document_error(format, at, junk, cut):
    data = encoded(card(), format)
    try:
        assert pixels(data[:at] if cut else data[:at] + junk + data[at + len(junk) :]).ndim == 3
    except DocumentError as error:
        assert error.reason in (Reason.CORRUPT, Reason.TOO_LARGE)


@pytest.mark.parametrize(("kept", "problems"), [(None, 0), (-20, 1)])
def test_a_jpeg_that_is_cut_short_is_read_and_says_so(kept, problems):
    file = ImageFile(encoded(card(600, 300), "JPEG")[:kept] + b"trailer")
    assert (file.read(1).width, len(file.problems)) == (pytest.approx(216), problems)
