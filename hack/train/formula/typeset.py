"""Training samples: formulas set by pdfLaTeX and drawn by PDFium, with the place of each token on the image.

Each piece is set in a colour of its own. Its red is always zero, so the red channel is a plain black image.
"""

import ctypes
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from hack.train.formula.grammar import Grammar
from hack.train.formula.normalise import Piece, UnsupportedError, normalise
from hack.train.formula.vocabulary import TOKEN_IDS

PIXELS_PER_EM = 28
FONTS = (
    r"\usepackage{amssymb}",
    r"\usepackage{amssymb,txfonts}",
    r"\usepackage{kpfonts}",
    r"\usepackage[charter]{mathdesign}",
    r"\usepackage{amssymb,lmodern}",
    r"\usepackage{amssymb,palatino,eulervm}",
    r"\usepackage{amssymb,libertine,libertinust1math}",
    r"\usepackage{amssymb,mathptmx}",
    r"\usepackage{amssymb,mathpazo}",
    r"\usepackage{amssymb,pxfonts}",
    r"\usepackage{stix}",
    r"\usepackage{amssymb,fourier}",
    r"\usepackage{amssymb,palatino,euler}",
)
_PREAMBLE = r"""\documentclass{article}\usepackage{amsmath}
\let\iint\relax\let\iiint\relax\let\iiiint\relax\let\idotsint\relax %s
\providecommand\iint{\int\!\!\!\int}\providecommand\iiint{\int\!\!\!\int\!\!\!\int}
\ifdefined\mathscr\else\usepackage{mathrsfs}\fi
\pdfcompresslevel=0 \pdfobjcompresslevel=0 \hoffset=-1in \voffset=-1in
\begin{document}
\def\K#1{\pdfcolorstack0 set{0 #1 0 rg}}\def\<{\pdfcolorstack0 push{}}\def\>{\pdfcolorstack0 pop}
\def\S#1{\setbox0\hbox{\kern4pt\K0#1\kern4pt}\pdfpagewidth\wd0 \pdfpageheight\dimexpr\ht0+\dp0+8pt
\shipout\vbox{\kern4pt\box0}}
"""
_MOST_TOKENS, _LARGEST_AREA = 110, 90_000
_CORPUS_SHARE, _DISPLAY_SHARE, _IN_PROSE_SHARE, _ONLY_PROSE_SHARE = 0.25, 0.52, 0.22, 0.03


@dataclass(frozen=True, slots=True)
class Sample:
    ink: NDArray[np.uint8]
    tokens: NDArray[np.int64]
    places: NDArray[np.float32]
    """(tokens, 2): the centre of the token's glyph or, if it has none, of the next glyph; NaN after the last."""
    span: tuple[float, float]
    """The formula's left and right edge. Ink outside it is prose."""


def make_shard(number: int, count: int, corpus: list[str]) -> list[Sample]:
    """About `count` samples in one font, the same for the same arguments."""
    grammar = Grammar(Random(f"shard {number}"))
    formulas = [[] if grammar.chance(_ONLY_PROSE_SHARE) else _draw_formula(grammar, corpus) for _ in range(count)]
    lines = [_line(pieces, grammar) for pieces in formulas]
    preamble = _PREAMBLE % FONTS[number % len(FONTS)]
    with TemporaryDirectory() as folder:
        body = "".join(f"\\wlog{{<<{index}>>}}\\S{{{line}}}\n" for index, line in enumerate(lines))
        Path(folder, "shard.tex").write_text(preamble + body + r"\end{document}")
        subprocess.run(["pdflatex", "-interaction=batchmode", "shard.tex"], cwd=folder, capture_output=True)
        logs = re.split(r"<<\d+>>", Path(folder, "shard.log").read_text("latin-1"))[1:]
        document = pypdfium2.PdfDocument(Path(folder, "shard.pdf").read_bytes())
    pages = list(document)  # PDFium parses a font again once no open page uses it
    samples = [
        _sample(page, pieces)
        for page, pieces, log in zip(pages, formulas, logs, strict=True)
        if "\n!" not in log and "Missing character" not in log
    ]
    return [sample for sample in samples if sample and sample.ink.size <= _LARGEST_AREA]


def _draw_formula(grammar: Grammar, corpus: list[str]) -> list[Piece]:
    from_corpus = grammar.chance(_CORPUS_SHARE)
    while True:
        try:
            pieces = normalise(_excerpt(grammar.random, corpus) if from_corpus else grammar.formula())
        except UnsupportedError:
            continue
        tokens = [piece.token for piece in pieces if piece.token]
        short_enough = len(tokens) <= grammar.random.triangular(20, _MOST_TOKENS, 45)
        if any(piece.inked for piece in pieces) and short_enough and r"\quad" not in (tokens[0], tokens[-1]):
            return pieces


def _excerpt(random: Random, corpus: list[str]) -> str:
    sides = random.choice(corpus).split(" = ")
    start = random.randrange(len(sides))
    return " = ".join(sides[start : start + random.randint(1, 3)])


def _line(pieces: list[Piece], grammar: Grammar) -> str:
    if not pieces:
        return grammar.prose(grammar.random.randint(3, 7))
    marked = (
        (rf"\K{{{(index + 1) / 255:.4f}}}" if piece.inked else "") + _ended(piece.source)
        for index, piece in enumerate(pieces)
    )
    stretch = grammar.random.uniform(0.6, 1.5)
    formula = rf"\thickmuskip={5 * stretch:.1f}mu\medmuskip={4 * stretch:.1f}mu " + "".join(marked)
    if grammar.chance(_DISPLAY_SHARE) or r"\begin" in formula:
        return rf"$\displaystyle {formula}$"
    like_prose = pieces[-1].token in (",", ".") or all(piece.token in "0123456789.,-\\%" for piece in pieces)
    if like_prose or not grammar.chance(_IN_PROSE_SHARE / (1 - _DISPLAY_SHARE)):
        return f"${formula}$"
    before, after = (grammar.prose(grammar.random.randint(0, 2)) for _ in range(2))
    stop = grammar.common(["", "", ",", "."]) if after else ""
    return rf"\spaceskip={grammar.random.uniform(0.2, 0.55):.2f}em {before} ${formula}$\K0{stop} {after}"


def _ended(source: str) -> str:
    """A space ends a command's name; anywhere else inside `\\text` it would be set."""
    return re.sub(r"(\\[a-zA-Z]+)$", r"\1 ", source)


def _sample(page: pypdfium2.PdfPage, pieces: list[Piece]) -> Sample | None:
    scale = PIXELS_PER_EM / 10
    ink = 255 - page.render(scale=scale).to_numpy()[..., 2]
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows):
        return None
    boxes = _piece_boxes(page, len(pieces)) * scale - np.array([columns[0], rows[0]] * 2)
    places, place = [], np.full(2, np.nan)
    for piece, box in zip(pieces[::-1], boxes[::-1], strict=True):
        if piece.inked and np.isfinite(box[0]):
            place = (box[:2] + box[2:]) / 2
        if piece.token:
            places.append(place)
    if pieces and not np.isfinite(boxes).any():
        return None
    return Sample(
        ink=ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy(),
        tokens=np.array([TOKEN_IDS[piece.token] for piece in pieces if piece.token], np.int64),
        places=np.array(places[::-1], np.float32).reshape(-1, 2),
        span=(boxes[:, 0].min(), boxes[:, 2].max()) if pieces else (np.inf, np.inf),
    )


def _piece_boxes(page: pypdfium2.PdfPage, count: int) -> NDArray[np.float64]:
    """The bounds of each piece's glyphs; infinite where it has none."""
    boxes = [[np.inf, np.inf, -np.inf, -np.inf] for _ in range(count)]
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    height = page.get_height()
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        item = raw.FPDFPage_GetObject(page.raw, index)
        raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha)
        if 0 < green.value <= count and raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_TEXT:
            raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
            x0, y0, x1, y1 = boxes[green.value - 1]
            boxes[green.value - 1] = [
                min(x0, left.value), min(y0, height - top.value), max(x1, right.value), max(y1, height - bottom.value)
            ]  # fmt: skip
    return np.array(boxes).reshape(-1, 4)
