"""Reading a doubted font's glyphs where they stand, and giving each glyph the character that most readings agree on."""

import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from docparse.geometry import Floats, Indexes, Mask, bounds, turn_boxes
from docparse.glyphs import Flag, Glyphs
from docparse.ocr.alignment import align
from docparse.ocr.letters import codes_of, plain
from docparse.ocr.models import LINE_HEIGHT
from docparse.ocr.recognition import Reading, Recognizer
from docparse.ocr.shapes import compare_shapes, ink_shapes, is_inkless
from docparse.ocr.sheet import Grey
from docparse.ocr.suspicion import Suspicion, is_nameless
from docparse.page import PageContent
from docparse.text.runs import find_runs, own_frames

_CONTEXT = 7
"""Glyphs on either side. The recogniser misreads a symbol that stands alone."""
_READINGS_PER_GLYPH, _SAMPLES_PER_FONT = 3, 3
_FEWEST_FOR_VERDICT, _ACQUITTING = 8, 0.6
_SURE_OF_NAMELESS, _SURE_OF_LIE, _LEGIBLE_LINE = 0.4, 0.6, 0.8
# Lengths are in ems.
_ABOVE, _BELOW, _ENDS = 1.0, 0.35, 0.25
_SHAPE_STEP = 0.004
_FULL_WIDTH, _SHORT = 0.85, 0.58
_SAME_IN_BOTH_CASES = "cosuvwxz"
_WIDENED = str.maketrans(",;:?!()", "，；：？！（）")
_NARROWED = str.maketrans("，；：？！（）△∆", ",;:?!()ΔΔ")


@dataclass(frozen=True, slots=True)
class _Passage:
    """Glyphs along one line."""

    rows: Indexes
    size: float
    baseline: float


class _Poll:
    """Votes on what each distinct glyph is. Its outline tells it from others that the font gives the same code."""

    def __init__(self, content: PageContent, recognizer: Recognizer, memo: dict[bytes, Reading]) -> None:
        self._content, self._recognizer, self._memo = content, recognizer, memo
        glyphs = self._glyphs = content.glyphs
        self.frames, self.shapes, self.inkless = own_frames(glyphs), ink_shapes(glyphs), is_inkless(glyphs)
        traits = np.column_stack([glyphs.font, glyphs.code, np.rint(np.nan_to_num(self.shapes) / _SHAPE_STEP + 0.37)])
        self.kind: Indexes = np.unique(traits, axis=0, return_inverse=True)[1].ravel()
        self.votes: defaultdict[int, list[tuple[str, float]]] = defaultdict(list)
        self.unclaimed: dict[int, tuple[str, float]] = {}
        """Characters seen in the gap after a glyph: a font can map letters to spaces too."""

    def read(self, passages: Sequence[_Passage], doubted: Mask) -> None:
        strips = [self._draw(passage) for passage in passages]
        keys = [hashlib.blake2b(strip.tobytes()).digest() for strip, _, _ in strips]
        fresh = {key: strip for key, (strip, _, _) in zip(keys, strips, strict=True) if key not in self._memo}
        self._memo.update(zip(fresh, self._recognizer.read(list(fresh.values())), strict=True))
        for passage, key, (_, left, scale) in zip(passages, keys, strips, strict=True):
            if (reading := self._memo[key]).mean_confidence >= _LEGIBLE_LINE:
                self._count(passage, reading, left + reading.x / np.float32(scale), doubted)

    def winner(self, kind: int) -> tuple[str, float]:
        """The text with the most support, and how sure that is."""
        support: defaultdict[str, float] = defaultdict(float)
        for text, confidence in self.votes[kind]:
            support[text] += confidence
        text = max(support, key=support.__getitem__, default="")
        return text, support[text] / max(len(self.votes[kind]), 1)

    def _draw(self, passage: _Passage) -> tuple[Grey, float, float]:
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

    def _count(self, passage: _Passage, reading: Reading, x: Floats, doubted: Mask) -> None:
        rows = passage.rows[~self.inkless[passage.rows]]
        claims = np.where(doubted[rows], 0, self._glyphs.code[rows])
        spans = self.frames[rows][:, ::2] / np.float32(passage.size)
        owners, between = align(spans, claims, x / np.float32(passage.size), codes_of(reading.text))
        for position in np.flatnonzero(doubted[rows]).tolist():
            row, own = int(rows[position]), np.flatnonzero((owners == position) & ~between)
            if len(own):
                text = self._in_style("".join(reading.text[at] for at in own), row)
                self.votes[int(self.kind[row])].append((text, float(reading.confidence[own].min())))
            if len(gap := np.flatnonzero((owners == position) & between)):
                self.unclaimed[row] = "".join(reading.text[at] for at in gap), float(reading.confidence[gap].min())

    def _in_style(self, text: str, row: int) -> str:
        """Case and width are plainer from the glyph's measures than from its pixels."""
        if text.lower() in _SAME_IN_BOTH_CASES and len(text) == 1:
            return text.lower() if self.shapes[row, 0] < _SHORT else text.upper()
        wide = self.frames[row, 2] - self.frames[row, 0] > _FULL_WIDTH * self._glyphs.size[row]
        return text.translate(_WIDENED if wide else _NARROWED)


def repair_fonts(
    content: PageContent, suspicion: Suspicion, recognizer: Recognizer, memo: dict[bytes, Reading]
) -> tuple[Glyphs, int]:
    """The page's glyphs with wrong characters put right, and how many are known to be wrong still."""
    glyphs, poll = content.glyphs, _Poll(content, recognizer, memo)
    doubted, convicted = suspicion.doubted, suspicion.condemned
    named = doubted & ~glyphs.has(Flag.UNMAPPED) & np.array([c in recognizer.alphabet for c in glyphs.text])
    passages = _passages(glyphs, poll.frames, doubted)
    fonts = np.unique(glyphs.font[named]).tolist()
    sampled = {n for font in fonts for n in _richest(passages, named & (glyphs.font == font))}
    poll.read([passages[number] for number in sorted(sampled)], doubted)

    for font in fonts:
        own = glyphs.font == font
        agreed = [
            _same(text, chr(code)) for code, kind in _kinds(glyphs, poll, named & own) for text, _ in poll.votes[kind]
        ]
        if len(agreed) >= _FEWEST_FOR_VERDICT:
            if np.mean(agreed) >= _ACQUITTING:
                doubted = doubted & (~own | is_nameless(glyphs))
            else:
                convicted = convicted | own
    rest = [passage for number, passage in enumerate(passages) if number not in sampled]
    poll.read(_still_needed(rest, poll, doubted, convicted), doubted)
    return _rewrite(glyphs, poll, doubted, doubted & convicted)


def _kinds(glyphs: Glyphs, poll: _Poll, chosen: Mask) -> set[tuple[int, int]]:
    return set(zip(glyphs.code[chosen].tolist(), poll.kind[chosen].tolist(), strict=True))


def _same(read: str, claimed: str) -> bool:
    def bare(text: str) -> str:
        return "".join(c for c in unicodedata.normalize("NFD", plain(text)).lower() if not unicodedata.combining(c))

    return bare(read) == bare(claimed)


def _passages(glyphs: Glyphs, frames: Floats, doubted: Mask) -> list[_Passage]:
    seen = np.flatnonzero(~glyphs.has(Flag.INVISIBLE | Flag.CLIPPED))
    runs = find_runs(frames[seen], glyphs.size[seen], glyphs.turn[seen].astype(np.intp))
    passages = []
    for run in np.flatnonzero(np.logical_or.reduceat(doubted[seen], runs.starts)).tolist():
        rows = seen[runs.starts[run] : runs.starts[run] + runs.counts[run]]
        rows = rows[np.argsort(frames[rows, 0], kind="stable")]
        at = np.flatnonzero(doubted[rows])
        for cluster in np.split(at, np.flatnonzero(np.diff(at) > 2 * _CONTEXT) + 1):
            window = rows[max(cluster[0] - _CONTEXT, 0) : cluster[-1] + _CONTEXT + 1]
            passages.append(_Passage(window, float(runs.size[run]), float(runs.baseline[run])))
    return passages


def _richest(passages: Sequence[_Passage], wanted: Mask) -> list[int]:
    counts = np.array([wanted[passage.rows].sum() for passage in passages])
    return [number for number in np.argsort(-counts, kind="stable")[:_SAMPLES_PER_FONT].tolist() if counts[number]]


def _still_needed(passages: Sequence[_Passage], poll: _Poll, doubted: Mask, convicted: Mask) -> list[_Passage]:
    """Enough for a few readings of each glyph; but every line, if a lying font hides letters among its spaces."""
    hides = any(convicted[row] for row in poll.unclaimed)
    counts = Counter({kind: len(votes) for kind, votes in poll.votes.items()})
    needed = []
    for passage in passages:
        kinds = poll.kind[passage.rows[doubted[passage.rows] & ~poll.inkless[passage.rows]]].tolist()
        if any(hides or counts[kind] < _READINGS_PER_GLYPH for kind in kinds):
            counts.update(kinds)
            needed.append(passage)
    return needed


def _rewrite(glyphs: Glyphs, poll: _Poll, doubted: Mask, wrong: Mask) -> tuple[Glyphs, int]:
    """`wrong` glyphs take any fair reading, and are marked if there is none. The merely doubted need a sure one."""
    texts, flags, confidence = list(glyphs.text), glyphs.flags.copy(), glyphs.confidence.copy()
    frames, lost = poll.frames.copy(), 0
    winners = {kind: poll.winner(kind) for kind in np.unique(poll.kind[doubted]).tolist()}
    for row in np.flatnonzero(doubted).tolist():
        text, sure = winners[int(poll.kind[row])]
        if wrong[row] and poll.inkless[row]:
            texts[row] = ""
            flags[row + 1 : row + 2] |= Flag.SPACE_BEFORE
        elif sure >= _SURE_OF_NAMELESS if wrong[row] else _exposes(text, sure, texts[row], poll.shapes[row]):
            extra = poll.unclaimed.get(row, ("", 0.0))[0] if wrong[row] else ""
            if (
                extra
                and row + 1 < len(glyphs)
                and 0 < frames[row + 1, 0] - frames[row, 2] < len(extra) * glyphs.size[row]
            ):
                text, frames[row, 2] = text + extra, frames[row + 1, 0]
            texts[row], confidence[row] = text, sure
            flags[row] = flags[row] & ~np.uint16(Flag.UNMAPPED) | Flag.OCR
        elif wrong[row]:
            flags[row] |= Flag.UNMAPPED
            lost += 1
    return _respelled(replace(glyphs, flags=flags, confidence=confidence), frames, texts), lost


def _exposes(text: str, sure: float, claimed: str, shape: Floats) -> bool:
    return (
        sure >= _SURE_OF_LIE
        and len(text) == 1
        and not _same(text, claimed)
        and not compare_shapes(codes_of(text), shape[None])[1][0]
    )


def _respelled(glyphs: Glyphs, frames: Floats, texts: list[str]) -> Glyphs:
    """Each glyph becomes as many as its text has characters, side by side in its box."""
    counts = np.fromiter(map(len, texts), np.intp)
    rows = np.repeat(np.arange(len(texts)), counts)
    rank = np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts)
    spelled, box = glyphs[rows], frames[rows]
    share = (box[:, 2] - box[:, 0]) / counts[rows]
    box[:, 2] -= share * (counts[rows] - 1 - rank)
    box[:, 0] += share * rank
    for turn in (1, 2, 3):
        box[spelled.turn == turn] = turn_boxes(box[spelled.turn == turn], -turn)
    flags = np.where(rank > 0, spelled.flags & ~np.uint16(Flag.SPACE_BEFORE), spelled.flags)
    return replace(spelled, code=codes_of("".join(texts)), box=box, flags=flags)
