"""Reading doubted glyphs where they stand, and counting the readings of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from docparse.inference.models.ocr import LINE_HEIGHT
from docparse.model.geometry import Floats, Indexes, Mask, bounds, turn_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import PageContent
from docparse.recover.fonts.alignment import align
from docparse.recover.fonts.shapes import ink_shapes, is_inkless
from docparse.recover.letters import WIDENED, codes_of, is_han
from docparse.recover.ocr.image import Grey
from docparse.recover.ocr.recognition import Reading, Recognizer
from docparse.text.runs import find_runs, own_frames

_CONTEXT = 7
"""Glyphs on either side. The recogniser misreads a symbol that stands alone."""
_LEGIBLE_LINE = 0.8
# Lengths are in ems.
_ABOVE, _BELOW, _ENDS = 1.0, 0.35, 0.25
_SHAPE_STEP = 0.004
_FULL_WIDTH, _SHORT = 0.85, 0.6
_SAME_IN_BOTH_CASES = "cosuvwxz"
_NARROWED = str.maketrans("，；：？！（）△∆", ",;:?!()ΔΔ")


class Passage(Struct, frozen=True):
    """Glyphs along one line."""

    rows: Indexes
    size: float
    baseline: float


class GlyphVotes:
    """Votes on what each distinct glyph is. Its outline tells it from others that the font gives the same code."""

    def __init__(self, content: PageContent, recognizer: Recognizer) -> None:
        self._content, self._recognizer = content, recognizer
        glyphs = self._glyphs = content.glyphs
        self.frames, self.shapes, self.inkless = own_frames(glyphs), ink_shapes(glyphs), is_inkless(glyphs)
        traits = np.column_stack([glyphs.font, glyphs.code, np.rint(np.nan_to_num(self.shapes) / _SHAPE_STEP + 0.37)])
        self.kind: Indexes = np.unique(traits, axis=0, return_inverse=True)[1].ravel()
        self.readings: defaultdict[int, list[tuple[str, float]]] = defaultdict(list)
        self.holes: Counter[int] = Counter()
        """By font: characters seen where it has no glyph, as when it maps letters to spaces."""

    def read(self, passages: Sequence[Passage], doubted: Mask) -> None:
        strips = [self._draw(passage) for passage in passages]
        readings = self._recognizer.read([strip for strip, _, _ in strips])
        for passage, reading, (_, left, scale) in zip(passages, readings, strips, strict=True):
            if reading.mean_confidence >= _LEGIBLE_LINE:
                self._count(passage, reading, left + reading.x / np.float32(scale), doubted)

    def winner(self, kind: int) -> tuple[str, float]:
        """The text with the most support, and how sure that is."""
        support: defaultdict[str, float] = defaultdict(float)
        for text, confidence in self.readings[kind]:
            support[text] += confidence
        text = max(support, key=support.__getitem__, default="")
        return text, support[text] / max(len(self.readings[kind]), 1)

    def _draw(self, passage: Passage) -> tuple[Grey, float, float]:
        """The strip, where it starts, and its pixels per point."""
        turn, size = int(self._glyphs.turn[passage.rows[0]]), passage.size
        left, _, right, _ = bounds(self.frames[passage.rows])
        box = (
            left - _ENDS * size,
            passage.baseline - _ABOVE * size,
            right + _ENDS * size,
            passage.baseline + _BELOW * size,
        )
        scale = LINE_HEIGHT / (box[3] - box[1])
        pixels = self._content.canvas.render(tuple(turn_boxes(np.array(box, np.float32), -turn).tolist()), 72 * scale)
        return np.ascontiguousarray(np.rot90(pixels.mean(axis=2).astype(np.uint8), turn)), box[0], scale

    def _count(self, passage: Passage, reading: Reading, x: Floats, doubted: Mask) -> None:
        rows = passage.rows[~self.inkless[passage.rows]]
        claims = np.where(doubted[rows], 0, self._glyphs.code[rows])
        spans = self.frames[rows][:, ::2] / np.float32(passage.size)
        owners, between = align(spans, claims, x / np.float32(passage.size), codes_of(reading.text))
        for position in np.flatnonzero(doubted[rows]).tolist():
            row, own = int(rows[position]), np.flatnonzero((owners == position) & ~between)
            if len(own):
                text = self._in_style("".join(reading.text[at] for at in own), row)
                text = (
                    "—" if text == "一" and is_han(codes_of(reading.text)).sum() == reading.text.count("一") else text
                )
                self.readings[int(self.kind[row])].append((text, float(reading.confidence[own].min())))
            self.holes[int(self._glyphs.font[row])] += int(((owners == position) & between).sum())

    def _in_style(self, text: str, row: int) -> str:
        """Case and width are plainer from the glyph's measures than from its pixels."""
        if text.lower() in _SAME_IN_BOTH_CASES and len(text) == 1:
            return text.lower() if self.shapes[row, 0] - self.shapes[row, 1] < _SHORT else text.upper()
        wide = self.frames[row, 2] - self.frames[row, 0] > _FULL_WIDTH * self._glyphs.size[row]
        return text.translate(WIDENED if wide else _NARROWED)


def find_passages(glyphs: Glyphs, frames: Floats, doubted: Mask) -> list[Passage]:
    seen = np.flatnonzero(~glyphs.has(Flag.INVISIBLE | Flag.CLIPPED))
    runs = find_runs(frames[seen], glyphs.size[seen], glyphs.turn[seen].astype(np.intp))
    passages = []
    for run in np.flatnonzero(np.logical_or.reduceat(doubted[seen], runs.starts)).tolist():
        rows = seen[runs.starts[run] : runs.starts[run] + runs.counts[run]]
        rows = rows[np.argsort(frames[rows, 0], kind="stable")]
        at = np.flatnonzero(doubted[rows])
        for cluster in np.split(at, np.flatnonzero(np.diff(at) > 2 * _CONTEXT) + 1):
            window = rows[max(cluster[0] - _CONTEXT, 0) : cluster[-1] + _CONTEXT + 1]
            passages.append(Passage(window, float(runs.size[run]), float(runs.baseline[run])))
    return passages
