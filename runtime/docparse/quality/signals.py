"""The kinds of doubt. An amount near 1 is one clear case of its signal."""

from collections.abc import Iterator
from enum import StrEnum, auto

from msgspec import Struct

from docparse.model.document import Box, WarningCode

LINE = 60
"""Characters."""


class Signal(StrEnum):
    PAGE = auto()
    INK = auto()
    FORM = auto()
    MODEL_TEXT = auto()

    SCANNED_TEXT = auto()
    OCR_DOUBT = auto()
    UNLIKELY_WORDS = auto()
    GARBLED = auto()

    FORMULAS = auto()
    SCANNED_FORMULAS = auto()
    FORMULA_ODDS = auto()
    STRAY_MATH = auto()
    STRAY_BARS = auto()

    TABLE = auto()
    SCANNED_TABLE = auto()
    TABLE_ODDS = auto()
    CROWDED_CELLS = auto()
    RAGGED_TABLE = auto()

    LAYOUT_ODDS = auto()
    SIDE_BY_SIDE = auto()
    GAPS_IN_TEXT = auto()
    FRAGMENTS = auto()
    OVERLAPS = auto()
    ORDER = auto()
    ORDER_ODDS = auto()
    INTERLEAVED = auto()
    FURNITURE_ODDS = auto()
    LARGE_HEADER = auto()
    TEXT_IN_FIGURE = auto()
    PICTURE = auto()


WARNINGS = {
    Signal.OCR_DOUBT: WarningCode.LOW_OCR_CONFIDENCE,
    Signal.UNLIKELY_WORDS: WarningCode.UNLIKELY_TEXT,
    Signal.GARBLED: WarningCode.UNLIKELY_TEXT,
    Signal.SCANNED_FORMULAS: WarningCode.DOUBTFUL_FORMULA,
    Signal.FORMULA_ODDS: WarningCode.DOUBTFUL_FORMULA,
    Signal.STRAY_MATH: WarningCode.DOUBTFUL_FORMULA,
    Signal.STRAY_BARS: WarningCode.DOUBTFUL_FORMULA,
    Signal.TABLE_ODDS: WarningCode.DOUBTFUL_TABLE,
    Signal.RAGGED_TABLE: WarningCode.DOUBTFUL_TABLE,
    Signal.CROWDED_CELLS: WarningCode.CROWDED_CELLS,
    Signal.LAYOUT_ODDS: WarningCode.DOUBTFUL_LAYOUT,
    Signal.SIDE_BY_SIDE: WarningCode.DOUBTFUL_LAYOUT,
    Signal.GAPS_IN_TEXT: WarningCode.DOUBTFUL_LAYOUT,
    Signal.FRAGMENTS: WarningCode.DOUBTFUL_LAYOUT,
    Signal.OVERLAPS: WarningCode.DOUBTFUL_LAYOUT,
    Signal.FURNITURE_ODDS: WarningCode.DOUBTFUL_LAYOUT,
    Signal.LARGE_HEADER: WarningCode.DOUBTFUL_LAYOUT,
    Signal.ORDER: WarningCode.DOUBTFUL_ORDER,
    Signal.ORDER_ODDS: WarningCode.DOUBTFUL_ORDER,
    Signal.INTERLEAVED: WarningCode.DOUBTFUL_ORDER,
    Signal.TEXT_IN_FIGURE: WarningCode.TEXT_IN_FIGURE,
}
"""The other signals are the plain risk of a kind of content, or were warned of by the stage that found them."""

Amounts = Iterator[tuple[Signal, float]]


class Doubt(Struct, frozen=True):
    signal: Signal
    amount: float
    box: Box
    region: int | None = None
