"""What can be seen of a page's faults without knowing the truth."""

from collections.abc import Sequence

from docparse.model.document import ASIDES, FURNITURE, Block, BlockType, SecondReading, WarningCode
from docparse.model.geometry import Mask
from docparse.model.page import PageContent, Region
from docparse.quality.layout import RUNNING_TEXT, count_gaps, doubts_of_arrangement
from docparse.quality.signals import LINE, Amounts, Doubt, Signal
from docparse.quality.tables import doubts_of_table
from docparse.quality.text import doubts_of_text

_FRAGMENT = 3


def find_doubts(content: PageContent, regions: list[Region], blocks: Sequence[Block], garbled: Mask) -> list[Doubt]:
    """`blocks` are what the regions became, and `garbled` marks the glyphs that have no sound meaning."""
    of_page = [Signal.PAGE, Signal.FORM] if content.has_fields else [Signal.PAGE]
    doubts = [Doubt(signal, 1.0, (0.0, 0.0, content.width, content.height)) for signal in of_page]
    doubts += [Doubt(Signal.INK, 1.0, w.box) for w in content.warnings if w.code is WarningCode.UNEXPLAINED_INK]
    gaps = count_gaps(content.glyphs, regions).tolist()
    for number, (region, block) in enumerate(zip(regions, blocks, strict=True)):
        amounts = _of_region(content, region, block, garbled, gaps[number])
        doubts += [Doubt(signal, float(amount), region.box, number) for signal, amount in amounts if amount > 0]
    return doubts + list(doubts_of_arrangement(content.glyphs, regions))


def _of_region(content: PageContent, region: Region, block: Block, garbled: Mask, gaps: int) -> Amounts:
    lines = len(region.glyphs) / LINE
    yield Signal.MODEL_TEXT, region.second_reading is SecondReading.TEXT
    if region.type in FURNITURE | ASIDES:
        return
    if region.type is BlockType.FIGURE:
        left, top, right, bottom = region.box
        yield Signal.TEXT_IN_FIGURE, lines / 5
        yield Signal.PICTURE, 3 * (right - left) * (bottom - top) / max(content.width * content.height, 1)
    else:
        yield from doubts_of_text(content, region, block, garbled)
    if block.table:
        yield from doubts_of_table(block.table, region.confidence, gaps)
    elif region.type in RUNNING_TEXT:
        yield Signal.LAYOUT_ODDS, (1 - region.confidence) * min(lines, 1)
        yield Signal.ORDER_ODDS, region.order_doubt
        yield Signal.GAPS_IN_TEXT, gaps / 3
        yield Signal.FRAGMENTS, (0 < len(region.glyphs) <= _FRAGMENT and region.type is BlockType.PARAGRAPH) / 2
