"""Fonts whose codes are glyph numbers. Most keep ASCII and the ideographs in Unicode's order, so a few give all."""

from collections import Counter

import numpy as np

from docparse.model.geometry import Mask
from docparse.model.glyphs import Flag, Glyphs
from docparse.recover.fonts.votes import GlyphVotes

_ASCII, _IDEOGRAPHS = range(ord("!"), ord("~") + 1), range(0x4E00, 0x9FA6)
_FEWEST_WITNESSES, _AGREEING = 8, 0.9


def counted_characters(glyphs: Glyphs, votes: GlyphVotes, wrong: Mask) -> dict[int, str]:
    """By kind of glyph, in the fonts where what was read is always one distance from the code."""
    found: dict[int, str] = {}
    raw = wrong & glyphs.has(Flag.UNMAPPED) & ~votes.inkless
    for font in np.unique(glyphs.font[raw]).tolist():
        own = raw & (glyphs.font == font)
        codes = dict(zip(votes.kind[own].tolist(), glyphs.code[own].tolist(), strict=True))
        read = {code: ord(text) for kind, code in codes.items() if len(text := votes.winner(kind)[0]) == 1}
        for run in (_ASCII, _IDEOGRAPHS):
            steps = Counter(character - code for code, character in read.items() if character in run)
            for step, count in steps.most_common(1):
                # TeX's fonts have their letters at no distance, but other signs than ASCII between them.
                if step and count >= max(_FEWEST_WITNESSES, _AGREEING * steps.total()):
                    # A subset that was numbered anew has one step in a full alphabet, and others around it.
                    agreeing = [character for code, character in read.items() if character - code == step]
                    proved = range(min(agreeing), max(agreeing) + 1) if run is _ASCII else run
                    found |= {kind: chr(code + step) for kind, code in codes.items() if code + step in proved}
    return found
