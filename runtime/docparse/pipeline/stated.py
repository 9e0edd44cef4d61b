"""A page whose file states its structure, as a record."""

from collections.abc import Callable, Iterator
from statistics import fmean

from msgspec import msgpack

from docparse.api.options import ParseOptions
from docparse.api.stages import Stage
from docparse.model.document import ASIDES, FURNITURE, Block, BlockType, Page, PageWarning, Problem, Route, WarningCode
from docparse.model.page import PageContent
from docparse.model.records import PageRecord
from docparse.readers.base import PAPER, StatedPage
from docparse.readers.stated.blocks import clean
from docparse.timing import timed

_BESIDE_THE_TEXT = FURNITURE | ASIDES | {BlockType.FIGURE, BlockType.SPEAKER_NOTE}


def stated_record(
    number: int, page: StatedPage, options: ParseOptions, read_pixels: Callable[[PageContent], PageRecord]
) -> PageRecord:
    items: list[bytes | Block] = []
    characters = garbled = 0
    has_text, warnings = False, list[PageWarning]()
    with timed(Stage.EXTRACT):
        for block in page.blocks:
            text = _text(block)
            characters, garbled = characters + len(text) - text.count(" "), garbled + text.count("\ufffd")
            has_text |= bool(text) and block.type not in _BESIDE_THE_TEXT
            if block.type is BlockType.FORMULA and not block.latex:
                warnings.append(PageWarning(WarningCode.DOUBTFUL_FORMULA, block.origins[0].box))
            items.append(block if block.image else msgpack.encode(block))

    images: dict[str, bytes] = {}
    confidences: list[float] = []
    packed = [item for item in items if isinstance(item, bytes)]
    route = Route.TEXT if characters else Route.NONE
    if len(packed) < len(items):
        from docparse.pipeline.embedded import EmbeddedPictures

        pictures, packed = EmbeddedPictures(page.size or PAPER, options, read_pixels), []
        for item in items:
            if isinstance(item, bytes):
                packed.append(item)
                continue
            for block in pictures.blocks(item, page.pictures[item.image or ""], not has_text):
                packed.append(msgpack.encode(block))
                if block.ocr_confidence is not None:
                    confidences.append(block.ocr_confidence)
                    characters += len(_text(block).replace(" ", ""))
        images, page.problems = pictures.images, page.problems + pictures.problems
        warnings += pictures.warnings
    for hidden in page.hidden if options.hidden_text else ():
        texts = filter(None, map(clean, hidden.texts))
        packed += [msgpack.encode(Block(BlockType.HIDDEN, [hidden.origin], text, 1.0)) for text in texts]
    warnings += [PageWarning(hidden.cause, hidden.origin.box) for hidden in page.hidden]
    if confidences:
        route = Route.MIXED if route is Route.TEXT else Route.OCR
    width, height = page.size or (0.0, 0.0)
    audit = Page(
        number=number,
        width=round(width, 1),
        height=round(height, 1),
        route=route,
        characters=characters,
        coverage=1.0,
        garbled=round(garbled / (characters or 1), 4),
        ocr_confidence=round(fmean(confidences), 2) if confidences else None,
        errors=list(_first_of_each(page.problems)),
        warnings=list(dict.fromkeys(warnings)),
    )
    return PageRecord(audit, [], images, stated=packed)


def _text(block: Block) -> str:
    return "".join([cell.text for cell in block.table.cells]) if block.table else block.text


def _first_of_each(problems: list[Problem]) -> Iterator[Problem]:
    return iter({problem.reason: problem for problem in reversed(problems)}.values())
