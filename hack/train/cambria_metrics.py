"""Writes the metrics of Cambria Math: python -m hack.train.cambria_metrics FILE.pdf...

Word for Windows embeds a subset of the font with its glyphs' own numbers, and with the tables that say which glyph is
a larger or smaller form of which. Only each glyph's box and character are kept, and no outline.
"""

import argparse
import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pikepdf
from fontTools.ttLib import TTFont

from docparse.model import cambria_metrics
from docparse.readers.pdf.dictionaries import FAULTS
from docparse.recover.fonts import cambria
from docparse.text.math_fonts import OFFICE_MATH

_FEWEST_GLYPHS = 6000
"""A font with fewer has been renumbered."""
_PIECES = {"(": "⎝⎜⎛", ")": "⎠⎟⎞", "[": "⎣⎢⎡", "]": "⎦⎥⎤", "{": "⎩⎪⎨⎪⎧", "}": "⎭⎪⎬⎪⎫", "∫": "⌡⎮⌠"}
"""From the bottom up."""


def _programs(path: Path) -> Iterator[bytes]:
    with suppress(*FAULTS), pikepdf.open(path) as file:
        for each in file.objects:
            is_font = isinstance(each, pikepdf.Dictionary) and "/FontFile2" in each
            if is_font and OFFICE_MATH.search(str(each.get("/FontName"))):
                yield each.FontFile2.read_bytes()


def _forms(font: TTFont) -> Iterator[tuple[str, str]]:
    """Pairs of a glyph and another size of it."""
    for record in font["GSUB"].table.FeatureList.FeatureRecord if "GSUB" in font else ():
        for index in record.Feature.LookupListIndex if record.FeatureTag in ("ssty", "flac", "dtls") else ():
            for table in font["GSUB"].table.LookupList.Lookup[index].SubTable:
                table = getattr(table, "ExtSubTable", table)
                yield from getattr(table, "mapping", {}).items()
                yield from ((base, form) for base, forms in getattr(table, "alternates", {}).items() for form in forms)
    for base, construction in _constructions(font):
        yield from ((base, each.VariantGlyph) for each in construction.MathGlyphVariantRecord)


def _constructions(font: TTFont) -> Iterator[tuple[str, Any]]:
    if "MATH" in font:
        variants = font["MATH"].table.MathVariants
        yield from zip(variants.VertGlyphCoverage.glyphs, variants.VertGlyphConstruction, strict=True)
        yield from zip(variants.HorizGlyphCoverage.glyphs, variants.HorizGlyphConstruction, strict=True)


def _measure(fonts: list[TTFont]) -> list[tuple[int, ...]]:
    votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    boxes = set()
    for font in fonts:
        for code, name in (font.getBestCmap() or {}).items() if "cmap" in font else ():
            votes[font.getGlyphID(name)][chr(code)] += 1
        for number in np.flatnonzero(np.diff(font["loca"].locations)).tolist():
            glyph = font["glyf"][font.getGlyphName(number)]
            if number and glyph.numberOfContours:
                reach = max(font["hmtx"][font.getGlyphName(number)][0], glyph.xMax)
                boxes.add((number, glyph.xMin, -glyph.yMax, glyph.xMax, -glyph.yMin, reach))
    named = cambria.BY_INDEX | {number: min(counts, key=lambda c: (-counts[c], c)) for number, counts in votes.items()}
    newest = max((font for font in fonts if "GSUB" in font and "MATH" in font), key=lambda f: f["head"].fontRevision)
    for base, form in 2 * [tuple(map(newest.getGlyphID, pair)) for pair in _forms(newest)]:
        if base in named:
            named.setdefault(form, named[base])
    for base, construction in _constructions(newest):
        if (pieces := _PIECES.get(named.get(newest.getGlyphID(base), ""))) and construction.GlyphAssembly:
            parts = [newest.getGlyphID(part.glyph) for part in construction.GlyphAssembly.PartRecords]
            named |= dict(zip(parts, pieces, strict=True))
    return sorted({(ord(named[number]), *box) for number, *box in boxes if number in named})


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("files", type=Path, nargs="+")
    programs = dict.fromkeys(program for path in arguments.parse_args().files for program in _programs(path))
    fonts = [font for each in programs if (font := TTFont(io.BytesIO(each)))["maxp"].numGlyphs >= _FEWEST_GLYPHS]
    np.save(Path(cambria_metrics.__file__).with_name(cambria_metrics.FILE), np.array(_measure(fonts), np.int32))


if __name__ == "__main__":
    main()
