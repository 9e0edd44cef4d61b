"""Giving each glyph of a lying font the character that its readings agree on."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docparse.model.geometry import Floats, Indexes, Mask
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import PageContent
from docparse.recover.fonts.founder import in_founder_font, with_stops_closed
from docparse.recover.fonts.numbering import counted_characters
from docparse.recover.fonts.respelling import respelled
from docparse.recover.fonts.shapes import compare_shapes, dash_of
from docparse.recover.fonts.suspicion import Suspicion, is_nameless
from docparse.recover.fonts.votes import GlyphVotes, Passage, find_passages
from docparse.recover.letters import DIGITS, among, codes_of, plain
from docparse.recover.ocr.recognition import Recognizer

_READINGS_PER_GLYPH, _SAMPLES_PER_FONT = 3, 3
_FEWEST_FOR_VERDICT, _ACQUITTING, _IN_ALPHABET = 8, 0.6, 0.9
_SURE_OF_NAMELESS, _SURE_OF_LIE = 0.4, 0.6
_MOSTLY_REPEATED, _SHORTEST_RULE = 0.7, 4
_REPAIRED = 0.999
"""A confidence below 1 is all that marks a repaired glyph: its place and style are the file's, not OCR's."""
_FEWEST_HOLES, _MOST_GLYPHS_PER_CODE, _FEWEST_FOR_REREADING = 3, 3, 30


class Repair(Struct, frozen=True):
    glyphs: Glyphs
    lost: int
    """How many are known to be wrong still."""
    removed: Floats
    """The boxes of glyphs that no table of characters can put right. Their lines must be read as a scan is."""


def repair_fonts(content: PageContent, suspicion: Suspicion, recognizer: Recognizer) -> Repair:
    glyphs = content.glyphs
    named = ~is_nameless(glyphs) & np.array([character in recognizer.alphabet for character in glyphs.text])
    if suspicion.is_traced:
        if named.sum() > _IN_ALPHABET * (~is_nameless(glyphs)).sum():
            return Repair(glyphs[~suspicion.doubted], 0, glyphs.box[suspicion.doubted])
        return Repair(glyphs, int(suspicion.condemned.sum()), glyphs.box[:0])
    votes = GlyphVotes(content, recognizer)
    doubted, wrong = suspicion.doubted.copy(), suspicion.condemned.copy()
    passages = find_passages(glyphs, votes.frames, doubted)
    fonts = {font: doubted & (suspicion.family == font) for font in np.unique(suspicion.family[doubted]).tolist()}
    # Two swapped digits would be outvoted by the other eight, so there each is judged by itself.
    disputed = glyphs.has(Flag.DISPUTED)
    singled_out = disputed | among(glyphs.code, DIGITS)
    by_glyph = {font for font, own in fonts.items() if singled_out[own & named].all() and disputed[own].any()}
    large = {font: own for font, own in fonts.items() if own.sum() >= _FEWEST_FOR_VERDICT and font not in by_glyph}
    sampled = {number for own in large.values() for number in _richest(passages, own)}
    votes.read([passages[number] for number in sorted(sampled)], doubted)

    removed = np.zeros(len(glyphs), bool)
    for font, own in large.items():
        kinds = _kinds(glyphs, votes, own & named)
        agreed = [_same(text, chr(code)) for code, kind in kinds for text, _ in votes.readings[kind]]
        if len(agreed) >= _FEWEST_FOR_VERDICT and np.mean(agreed) >= _ACQUITTING:
            doubted &= ~own | is_nameless(glyphs)
        elif len(agreed) >= _FEWEST_FOR_VERDICT:
            wrong |= own
        if (own & doubted & wrong).sum() >= _FEWEST_FOR_REREADING and _has_no_table(glyphs, votes, font, own):
            removed |= own
    if 2 * removed.sum() > len(glyphs):  # Its lines are read anyway, and read better whole than around other fonts.
        removed |= doubted & wrong
    doubted &= ~removed
    rest = [passage for number, passage in enumerate(passages) if number not in sampled]
    counted = counted_characters(glyphs, votes, doubted & wrong)
    votes.read(_still_needed(rest, votes, doubted & ~np.isin(votes.kind, list(counted))), doubted)
    counted |= counted_characters(glyphs, votes, doubted & wrong)
    return _rewrite(glyphs, votes, counted, doubted, doubted & wrong, removed)


def _has_no_table(glyphs: Glyphs, votes: GlyphVotes, font: int, own: Mask) -> bool:
    """It maps letters to spaces, or many glyphs to one code."""
    codes = np.unique(glyphs.font[own].astype(np.int64) << 32 | glyphs.code[own])
    crowded = len(np.unique(votes.kind[own])) > _MOST_GLYPHS_PER_CODE * len(codes)
    # Of two spaces in a row, PDFium keeps one.
    return crowded or votes.holes[font] + int((glyphs.code[own] == ord(" ")).sum()) >= _FEWEST_HOLES


def _kinds(glyphs: Glyphs, votes: GlyphVotes, chosen: Mask) -> set[tuple[int, int]]:
    return set(zip(glyphs.code[chosen].tolist(), votes.kind[chosen].tolist(), strict=True))


def _same(read: str, claimed: str) -> bool:
    def bare(text: str) -> str:
        return "".join(c for c in unicodedata.normalize("NFD", plain(text)).lower() if not unicodedata.combining(c))

    return bare(read) == bare(claimed)


def _richest(passages: Sequence[Passage], wanted: Mask) -> list[int]:
    counts = np.array([wanted[passage.rows].sum() for passage in passages])
    return [number for number in np.argsort(-counts, kind="stable")[:_SAMPLES_PER_FONT].tolist() if counts[number]]


def _still_needed(passages: Sequence[Passage], votes: GlyphVotes, doubted: Mask) -> list[Passage]:
    """Enough for a few readings of each glyph."""
    counts = Counter({kind: len(readings) for kind, readings in votes.readings.items()})
    needed = []
    for passage in passages:
        kinds = votes.kind[passage.rows[doubted[passage.rows] & ~votes.inkless[passage.rows]]].tolist()
        if any(counts[kind] < _READINGS_PER_GLYPH for kind in kinds):
            counts.update(kinds)
            needed.append(passage)
    return needed


def _rewrite(
    glyphs: Glyphs, votes: GlyphVotes, counted: dict[int, str], doubted: Mask, wrong: Mask, removed: Mask
) -> Repair:
    """`wrong` glyphs take any fair reading, and are marked if there is none. The merely doubted need a sure one."""
    texts = ["" if gone else text for text, gone in zip(glyphs.text, removed.tolist(), strict=True)]
    flags, confidence, lost = glyphs.flags.copy(), glyphs.confidence.copy(), 0
    winners = {kind: votes.winner(kind) for kind in np.unique(votes.kind[doubted]).tolist()}
    winners |= {kind: (text, 1.0) for kind, text in counted.items()}
    is_founder = in_founder_font(glyphs)
    ornaments = is_founder & _is_repeated(votes.kind)
    for row in np.flatnonzero(doubted).tolist():
        text, sure = winners[int(votes.kind[row])]
        if wrong[row] and sure < _SURE_OF_NAMELESS and (dash := dash_of(votes.shapes[row])):
            text, sure = dash, 1.0
        if wrong[row] and (votes.inkless[row] or (sure < _SURE_OF_NAMELESS and ornaments[row])):
            texts[row] = ""
            flags[row + 1 : row + 2] |= Flag.SPACE_BEFORE
        elif sure >= _SURE_OF_NAMELESS if wrong[row] else _exposes(text, sure, texts[row], votes.shapes[row]):
            texts[row], confidence[row] = text, min(sure, _REPAIRED)
            flags[row] = flags[row] & ~np.uint16(Flag.UNMAPPED)
        elif wrong[row]:
            flags[row] |= Flag.UNMAPPED
            if is_founder[row] and texts[row] < "\ue000":  # Its code would pass for a letter or a digit.
                texts[row] = "\ufffd"
            lost += 1
    spelled = respelled(replace(glyphs, flags=flags, confidence=confidence), votes.frames, texts)
    return Repair(with_stops_closed(spelled), lost, glyphs.box[removed])


def _is_repeated(kind: Indexes) -> Mask:
    """Glyphs that nearly always follow themselves. A typesetter builds dotted and wavy rules of them."""
    counts = np.bincount(kind)
    again = np.bincount(kind[1:], kind[1:] == kind[:-1], len(counts))
    return np.asarray((again > np.maximum(_MOSTLY_REPEATED * counts, _SHORTEST_RULE))[kind])


def _exposes(text: str, sure: float, claimed: str, shape: Floats) -> bool:
    return (
        sure >= _SURE_OF_LIE
        and len(text) == 1
        and not _same(text, claimed)
        and not compare_shapes(codes_of(text), shape[None])[1][0]
    )
