"""Training samples: formulas set by pdfLaTeX and drawn by PDFium, with the place of each token on the image.

Each piece is set in a colour of its own. Its red is always zero, so the red channel is a plain black image.
"""

import ctypes
import re
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from hack.train.formula.lines import OTHER_FORMULA, STRUCTURE, Writer
from hack.train.formula.normalise import Piece
from hack.train.formula.vocabulary import TOKEN_IDS

PIXELS_PER_EM = 38
WIDEST, TALLEST, _LARGEST_AREA = 42, 9, 170
"""In ems."""
_PREAMBLE = r"""\documentclass{article}\usepackage{amsmath}
\let\iint\relax\let\iiint\relax\let\iiiint\relax\let\idotsint\relax %s
\providecommand\iint{\int\!\!\!\int}\providecommand\iiint{\int\!\!\!\int\!\!\!\int}
\ifdefined\mathscr\else\usepackage{mathrsfs}\fi
\pdfcompresslevel=0 \pdfobjcompresslevel=0 \hoffset=-1in \voffset=-1in
\begin{document}
\def\K#1{\pdfcolorstack0 set{0 #1 0 rg}}\def\<{\pdfcolorstack0 push{}}\def\>{\pdfcolorstack0 pop}
\def\Z#1#2{\text{\font\z=gbsnu#1 at\csname f@size\endcsname pt\z\char"#2}}
\def\S#1{\setbox0\hbox{\kern4pt\K0#1\kern4pt}\pdfpagewidth\wd0 \pdfpageheight\dimexpr\ht0+\dp0+8pt
\shipout\vbox{\kern4pt\box0}}
"""
_MOST_FAILURES = 0.15


@dataclass(frozen=True, slots=True)
class Sample:
    packed_ink: bytes
    size: tuple[int, int]
    """Width and height."""
    tokens: NDArray[np.int64]
    places: NDArray[np.float32]
    """(tokens, 2): the centre of the token's glyph or, if it has none, of the next glyph; NaN after the last."""
    spans: NDArray[np.float32]
    """(2, 2): the left and right edge of the formula, and of any other on the line. Ink outside them is prose."""

    @property
    def ink(self) -> NDArray[np.uint8]:
        return np.frombuffer(zlib.decompress(self.packed_ink), np.uint8).reshape(self.size[::-1])


def typeset(writer: Writer, font: str, count: int) -> list[Sample]:
    """About `count` samples."""
    formulas, lines = zip(*(writer.line() for _ in range(count)), strict=True)
    with TemporaryDirectory() as folder:
        body = "".join(f"\\wlog{{<<{index}>>}}\\S{{{line}}}\n" for index, line in enumerate(lines))
        Path(folder, "shard.tex").write_text(_PREAMBLE % font + body + r"\end{document}")
        subprocess.run(["pdflatex", "-interaction=batchmode", "shard.tex"], cwd=folder, capture_output=True)
        logs = re.split(r"<<\d+>>", Path(folder, "shard.log").read_text("latin-1"))[1:]
        document = pypdfium2.PdfDocument(Path(folder, "shard.pdf").read_bytes())
    pages = list(document)  # PDFium parses a font again once no open page uses it
    made = (
        _sample(page, pieces)
        for page, pieces, log in zip(pages, formulas, logs, strict=True)
        if "\n!" not in log and "Missing character" not in log
    )
    samples = [sample for sample in made if sample]
    # Failures skew the data towards whatever compiles.
    if len(samples) < (1 - _MOST_FAILURES) * count:
        raise RuntimeError(f"only {len(samples)} of {count} samples could be set in {font}")
    return samples


def _sample(page: pypdfium2.PdfPage, pieces: list[Piece]) -> Sample | None:
    scale = PIXELS_PER_EM / 10
    width, height = np.divide(page.get_size(), 10) - 0.8
    if width > WIDEST or height > TALLEST or width * height > _LARGEST_AREA:
        return None
    ink = 255 - page.render(scale=scale).to_numpy()[..., 2]
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows):
        return None
    coloured = _coloured_boxes(page) * scale - np.array([columns[0], rows[0]] * 2)
    boxes = coloured[1 : len(pieces) + 1]
    places, place = [], np.full(2, np.nan)
    for piece, box in zip(pieces[::-1], boxes[::-1], strict=True):
        if piece.inked and np.isfinite(box[0]):
            place = (box[:2] + box[2:]) / 2
        if piece.token:
            places.append(place)
    if pieces and not np.isfinite(boxes).any():
        return None
    ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    span = coloured[:OTHER_FORMULA, 0].min(), coloured[:OTHER_FORMULA, 2].max()
    return Sample(
        packed_ink=zlib.compress(ink.tobytes(), 1),
        size=ink.shape[::-1],
        tokens=np.array([TOKEN_IDS[piece.token] for piece in pieces if piece.token], np.int64),
        places=np.array(places[::-1], np.float32).reshape(-1, 2),
        spans=np.array([span, coloured[OTHER_FORMULA, ::2]], np.float32),
    )


def _coloured_boxes(page: pypdfium2.PdfPage) -> NDArray[np.float64]:
    """For each value of green, the bounds of its glyphs; infinite where it has none."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    height, found = page.get_height(), []
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        item = raw.FPDFPage_GetObject(page.raw, index)
        raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha)
        if green.value == STRUCTURE or (green.value and raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_TEXT):
            raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
            found.append((green.value, left.value, height - top.value, -right.value, bottom.value - height))
    glyphs, boxes = np.reshape(found, (-1, 5)), np.full((256, 4), np.inf)
    np.minimum.at(boxes, glyphs[:, 0].astype(int), glyphs[:, 1:])
    return boxes * (1, 1, -1, -1)
