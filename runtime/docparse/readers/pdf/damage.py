"""Streams that cannot be decoded. PDFium draws a page up to such a fault, and says nothing."""

import re
import zlib
from collections.abc import Callable

import numpy as np
import pikepdf

from docparse.model.geometry import areas
from docparse.model.page import PageContent, Pixels

_DRAWN = re.compile(rb"/([^\s/]+)\s+Do\b")
_WIPED = bytes(32)
_PIECE_BYTES = 4096
_FLUSHED = b"\0\0\xff\xff"
_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
_NO_MARKER = re.compile(rb"\xff[\x01-\xbf]")
_STANDARD_CODES = bytes.fromhex("0002010303020403050504040000017d")
"""The Huffman table that most JPEGs have. With it, no picture gives a run of zeros."""
_FEWEST_BYTES, _LONGER_SIDE, _PAPER, _NOISE = 1000, 1100, 235, 50
_MOST_STREAKS, _EDGE_TO_EDGE, _NOTABLE_SHARE = 5, 0.985, 0.05

Streams = set[tuple[int, int]]
ImageCheck = Callable[[str, bytes], bool]
"""Whether an image with this filter and these bytes is sound."""


def find_damage(
    streams: list[pikepdf.Object], resources: pikepdf.Object, is_sound: ImageCheck, sound: Streams, seen: Streams
) -> str | None:
    """The part of a page that is damaged, for a message. `sound` gathers the images that pass, for other pages."""
    for stream in streams:
        content = _content(stream) if isinstance(stream, pikepdf.Stream) else None
        if content is None or (_WIPED in content.rstrip(b"\0") and b"BI" not in content):
            return "its content"
        drawable = resources.get("/XObject", pikepdf.Dictionary())
        for name in dict.fromkeys(_DRAWN.findall(content)) if drawable.keys() else ():
            drawn = drawable.get(f"/{name.decode('latin-1')}")
            if not isinstance(drawn, pikepdf.Stream) or drawn.objgen in seen or drawn.objgen in sound:
                continue
            seen.add(drawn.objgen)
            if drawn.get("/Subtype") == "/Image":
                if not is_sound(*_unwrapped(drawn)):
                    return "a picture on it"
                sound.add(drawn.objgen)
            elif inner := find_damage([drawn], drawn.get("/Resources", resources), is_sound, sound, seen):
                return inner
    return None


def _unwrapped(stream: pikepdf.Object) -> tuple[str, bytes]:
    """The stream's last filter, and its bytes with the others undone. They are zeros if that fails."""
    filters, raw = stream.get("/Filter", pikepdf.Array()), stream.read_raw_bytes()
    *outer, last = (list(filters) if isinstance(filters, pikepdf.Array) else [filters]) or [pikepdf.Name("/None")]
    if outer:
        with pikepdf.new() as scratch:
            raw = _decoded(scratch.make_stream(raw, Filter=pikepdf.Array(outer))) or _WIPED
    return str(last), raw


def _decoded(
    stream: pikepdf.Object, level: pikepdf.StreamDecodeLevel = pikepdf.StreamDecodeLevel.generalized
) -> bytes | None:
    try:
        return stream.read_bytes(level)
    except (pikepdf.PdfError, pikepdf.DataDecodingError):
        return None


def _content(stream: pikepdf.Object) -> bytes | None:
    last, raw = _unwrapped(stream)
    if last != "/FlateDecode" or "/DecodeParms" in stream:
        return _decoded(stream)
    pieces: list[bytes] = []
    return b"".join(pieces) if _inflates(raw, pieces.append) else None


def _inflates(raw: bytes, keep: Callable[[bytes], object] = len) -> bool:
    """Sound files may lack the checksum or the last block, but they have no wrong one.

    It goes piece by piece, because a small picture can inflate to hundreds of megabytes.
    """
    inflater, adler = zlib.decompressobj(-zlib.MAX_WBITS), zlib.adler32(b"")
    for start in range(2, len(raw), _PIECE_BYTES):
        try:
            keep(piece := inflater.decompress(raw[start : start + _PIECE_BYTES]))
        except zlib.error:
            return False
        adler = zlib.adler32(piece, adler)
        if inflater.eof:
            checksum = (inflater.unused_data + raw[start + _PIECE_BYTES : start + _PIECE_BYTES + 4])[:4]
            return len(checksum.strip(b"\0\r\n")) <= 2 or int.from_bytes(checksum) == adler
    return _FLUSHED in raw[-10:] or not raw.strip()


def is_sound_image(is_scan: bool, codec: str, raw: bytes) -> bool:
    """As far as its bytes tell. Only a scan's pixels are worth inflating a second time."""
    match codec:
        case "/DCTDecode":
            scan = raw.rfind(_JPEG_SCAN)
            if not 0 <= raw.find(_JPEG_START) < scan < (end := raw.find(_JPEG_END, scan)):
                return False
            wiped = raw.find(_WIPED, scan, end) >= 0 and _STANDARD_CODES in raw[:scan]
            return not wiped and not _NO_MARKER.search(raw, scan + 14, end)
        case "/JPXDecode":
            return 0 <= raw.find(b"\xff\x4f\xff\x51") < raw.rfind(_JPEG_END)
        case "/FlateDecode":
            return _inflates(raw) if is_scan else int.from_bytes(raw[:2]) % 31 == 0 and raw[:1] != b"\0"
        case "/CCITTFaxDecode" | "/JBIG2Decode":
            return bool(raw.strip(b"\0")) and _WIPED not in raw.rstrip(b"\0")
    return True


def decodes_cleanly(content: PageContent, codec: str, raw: bytes) -> bool:
    """For a picture that goes to OCR, beside which it costs little."""
    if codec == "/DCTDecode":
        with pikepdf.new() as scratch:
            return (
                _decoded(scratch.make_stream(raw, Filter=pikepdf.Name.DCTDecode), pikepdf.StreamDecodeLevel.all)
                is not None
            )
    if codec not in ("/CCITTFaxDecode", "/JBIG2Decode") or not content.picture_dpi or len(raw) < _FEWEST_BYTES:
        return True
    x0, y0, x1, y1 = content.pictures[areas(content.pictures).argmax()].tolist()
    grey = content.canvas.render((x0, y0, x1, y1), 72 * _LONGER_SIDE / max(x1 - x0, y1 - y0))[..., 1]
    return bool(np.ptp(grey)) and not any(map(_is_noisy if codec == "/JBIG2Decode" else _is_streaked, (grey, grey.T)))


def _is_streaked(grey: Pixels) -> bool:
    """Each row of a fax is coded from the one before. After a wrong code, many run dead straight from edge to edge."""
    streaks = (grey < _PAPER).mean(axis=1) > _EDGE_TO_EDGE
    return bool(np.count_nonzero(streaks[1:] > streaks[:-1]) > _MOST_STREAKS)


def _is_noisy(grey: Pixels) -> bool:
    """After a wrong bit, JBIG2 gives as much black as white, margins included."""
    sides = (grey[:, : len(grey.T) // 20 + 1], grey[:, -len(grey.T) // 20 :], grey)
    levels = np.stack([side.mean(axis=1) for side in sides])
    shares = (np.abs(levels - 128) < _NOISE).all(axis=0).mean(), (levels[-1] > _PAPER).mean()
    return bool(min(shares) > _NOTABLE_SHARE)
