"""Doubts about characters, words and formulas."""

import numpy as np

from docparse.model.document import Block, BlockType, Span
from docparse.model.geometry import Mask, centres_inside
from docparse.model.glyphs import Flag
from docparse.model.grouping import median_of
from docparse.model.page import PageContent, Region
from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex
from docparse.quality.signals import LINE, Amounts, Signal
from docparse.text.lexicon import is_english

_MIXED_UP = regex(r"[a-z][01]{1,2}[A-Za-z]|\d[OlI]\d|[a-z]{2}[A-Z]{2}[a-z]|\d[.,] \d{2,3}\b")
_OTHER_SCRIPT = "\u0152\u0153\u00c0-\u00d6\u02b0-\u02c6\u0530-\u1dff"
_STRAY_SCRIPT = regex(f"[{_OTHER_SCRIPT}](?:(?=[{IDEOGRAPHIC}])|(?<=[{IDEOGRAPHIC}].))")
"""A wrong Unicode map gives letters of some other script among the right ones."""
_WORD = regex(r"\b[a-z]{4,}\b")
_MATH = regex("[∑∏∫∂∇∈∉⊂⊆\u0302-\u0307\u20d7\u239b-\u23b3]|√[0-9a-z(]")
_PHRASE = regex(rf"[{IDEOGRAPHIC}]{{2}}|[A-Za-z]{{2}} [A-Za-z]{{2}}|[=`]")
_BARRED = regex(r"\\[dt]?frac")
_BAR_WIDTHS, _FROM_BAR = (0.3, 8.0), 0.5
"""In ems."""
_IN_A_WORD = 0.4
"""A slip in a small letter seldom changes a fact, as one in a digit, a capital or an ideograph does."""
_MOST_BARS = 100
_PRIVATE_USE, _ICON = 0xE000, 0.2
"""A private character is most often a bullet or an icon."""
_TWO_DIMENSIONAL = regex(r"\\(?:frac|sqrt|begin|sum|int|prod|lim|over|under)|[_^]")


def doubts_of_text(content: PageContent, region: Region, block: Block, garbled: Mask) -> Amounts:
    glyphs, rows = content.glyphs, region.glyphs
    is_scanned = bool((glyphs.flags[rows] & Flag.OCR).any())
    formulas = Signal.SCANNED_FORMULAS if is_scanned else Signal.FORMULAS
    if region.type is BlockType.FORMULA:
        yield Signal.FORMULA_ODDS, 1 - region.confidence if region.latex else 3
        yield formulas, _intricacy(region.latex or "")
        return
    parts = block.table.cells if block.table else [block]
    prose = " ".join("".join(s.text for s in part.spans if not s.math) if part.spans else part.text for part in parts)
    spans = [span for part in parts for span in part.spans]
    yield formulas, sum(_intricacy(span.text) for span in spans if span.math)
    yield Signal.STRAY_MATH, len(_MATH.findall(prose)) + sum(map(_is_odd_script, spans))
    if len(content.rules) and region.type not in (BlockType.TABLE, BlockType.CODE):
        yield (
            Signal.STRAY_BARS,
            _count_bars(content, region) - sum(len(_BARRED.findall(s.text)) for s in spans if s.math),
        )
    yield Signal.GARBLED, 0 if prose.isascii() else len(_STRAY_SCRIPT.findall(prose))
    if len(nameless := glyphs.code[rows[garbled[rows]]]):
        yield Signal.GARBLED, float(np.where(nameless >= _PRIVATE_USE, _ICON, 1).sum())
    if len(unsure := rows[glyphs.confidence[rows] < 1]):
        characters = glyphs.code[unsure].view("U1")
        stakes = np.where(np.strings.islower(characters), _IN_A_WORD, np.strings.isalnum(characters))
        yield Signal.OCR_DOUBT, float(stakes @ (1 - glyphs.confidence[unsure]) ** 2)
    if is_scanned:
        yield Signal.SCANNED_TABLE, bool(block.table)
        yield Signal.SCANNED_TEXT, len(rows) / (20 * LINE)
        unknown = sum(not is_english(word) for word in set(_WORD.findall(prose)))
        yield Signal.UNLIKELY_WORDS, len(_MIXED_UP.findall(prose)) + unknown / 3


def _is_odd_script(span: Span) -> bool:
    """Marks and indexes are short. A raised or lowered phrase has strayed from another line."""
    return (span.subscript or span.superscript) and bool(_PHRASE.search(span.text))


def _count_bars(content: PageContent, region: Region) -> int:
    """Short rules that just reach over the characters close above and below them."""
    bars = content.rules[centres_inside(content.rules, region.box)]
    if not len(bars) or not len(region.glyphs):
        return 0
    ink, em = content.glyphs.ink[region.glyphs], median_of(content.glyphs.size[region.glyphs])
    widths = bars[:, 2] - bars[:, 0]
    bars = bars[(widths > _BAR_WIDTHS[0] * em) & (widths < _BAR_WIDTHS[1] * em)][:_MOST_BARS, None]
    inside = (ink[:, 0] >= bars[..., 0] - em / 10) & (ink[:, 2] <= bars[..., 2] + em / 10)
    near = (ink[:, 2] > bars[..., 0] - em / 4) & (ink[:, 0] < bars[..., 2] + em / 4)
    is_fraction = np.ones(len(bars), bool)
    for gap in (ink[:, 1] - bars[..., 3], bars[..., 1] - ink[:, 3]):
        close = (gap > 0) & (gap < _FROM_BAR * em)
        is_fraction &= (close & inside).any(axis=1) & ~(close & near & ~inside).any(axis=1)
    return int(is_fraction.sum())


def _intricacy(latex: str) -> float:
    return len(_TWO_DIMENSIONAL.findall(latex)) / 10
