"""One page, from its content to its record."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from docparse import formulas, quality, structure, tables
from docparse.api.options import ParseOptions
from docparse.api.stages import Stage
from docparse.inference.engine import Engine
from docparse.model.document import Block, BlockType, Origin, Route, SecondReading
from docparse.model.geometry import Indexes, bounds
from docparse.model.glyphs import Flag
from docparse.model.page import InlineFormula, PageContent, Region
from docparse.model.records import Answer, Draft, PageRecord
from docparse.pipeline.aside import drawn_text, hidden_text_warnings, set_aside
from docparse.pipeline.audit import audit_page, claim_every_glyph, senseless_glyphs, unread_margins
from docparse.pipeline.drafts import displayed_boxes, make_drafts
from docparse.pipeline.pictures import crop
from docparse.second_reader.presets import Preset
from docparse.text.reading import read_groups
from docparse.text.segments import Segments, find_segments
from docparse.timing import timed

_NO_INLINE_FORMULAS = frozenset({BlockType.CODE, BlockType.FIGURE, BlockType.FORMULA})


def parse_content(
    number: int,
    size: tuple[float, float],
    whole: PageContent,
    options: ParseOptions,
    engine: Engine,
    preset: Preset | None = None,
    answers: Sequence[Answer] = (),
) -> PageRecord:
    """`size` is the page's width and height as a viewer shows it.

    With a `preset`, a doubtful page's record has questions for the second reader, unless these are its `answers`.
    """
    body, aside = set_aside(whole.glyphs)
    warnings = hidden_text_warnings(aside[BlockType.HIDDEN]) if BlockType.HIDDEN in aside else ()
    content = replace(whole, glyphs=body, warnings=(*whole.warnings, *warnings))
    if not options.hidden_text:
        aside.pop(BlockType.HIDDEN, None)
    with timed(Stage.FORMULA):
        content = formulas.restore_symbols(content)
        body = content.glyphs
    with timed(Stage.LAYOUT):
        segments = find_segments(content)
        if marginalia := {} if options.raw else structure.find_marginalia(content, segments):
            aside |= {kind: body[rows] for kind, rows in marginalia.items()}
            body = body[np.setdiff1d(np.arange(len(body)), np.concatenate(list(marginalia.values())))]
            content = replace(content, glyphs=body)
            segments = find_segments(content)
    notes = [(kind, bounds(glyphs.ink), drawn_text(glyphs)) for kind, glyphs in aside.items()]
    notes += [(BlockType.COMMENT, box, text) for box, text in content.comments]
    notes += [(BlockType.SEAL, box, text) for box, text in content.seals]
    regions = _find_regions(content, segments, options, engine)
    if preset and answers:
        from docparse.second_reader.revision import revise

        content, regions = revise(content, regions, answers, preset)
        body = content.glyphs
    inline = _find_inline(content, regions, options, engine)
    with timed(Stage.TEXT):
        body = formulas.with_true_characters(body)
        passages = read_groups(body, [group for region in regions for group in _groups(region)], inline, content.links)
        boxes = displayed_boxes(content, [r.box for r in regions] + [box for _, box, _ in notes])
        drafts = make_drafts(content, regions, (Origin(number, box) for box in boxes), passages)
        structure.settle_types(drafts)
        for (kind, _, text), box in zip(notes, boxes[len(regions) :], strict=True):
            drafts.append(Draft(Block(kind, [Origin(number, box)], text, 1.0)))

    images = {}
    for region, draft in zip(regions, drafts, strict=False):
        unread_formula = region.type is BlockType.FORMULA and region.latex is None
        if options.images and (region.type is BlockType.FIGURE or unread_formula):
            draft.block.image, data = crop(content, region.box, options.dpi)
            images[draft.block.image] = data

    set_apart = sum(map(len, aside.values()))
    placed = sum(passage.characters for passage in passages) + set_apart
    in_latex = [region.glyphs for region in regions if region.latex] + [formula.glyphs for formula in inline]
    garbled = senseless_glyphs(body, in_latex)
    doubts = quality.find_doubts(content, regions, [draft.block for draft in drafts[: len(regions)]], garbled)
    rating = quality.rate(doubts)
    page = audit_page(number, size, content, len(body) + set_apart, placed, int(garbled.sum()), rating)
    if any(region.second_reading is SecondReading.TEXT for region in regions):
        page.route = Route.VLM
    record = PageRecord(page, drafts, images, float(content.height), unread=unread_margins(content, regions))
    if preset and not answers and page.is_doubtful:
        from docparse.second_reader.questions import make_questions

        unseen = whole.glyphs.ink[whole.glyphs.has(Flag.UNSEEN)]
        record.questions = make_questions(content, regions, rating.hazards, unseen, preset)
    return record


def _find_regions(content: PageContent, segments: Segments, options: ParseOptions, engine: Engine) -> list[Region]:
    with timed(Stage.LAYOUT):
        if options.raw:
            return _in_content_order(segments)
        regions = structure.find_regions(content, segments, engine)
    with timed(Stage.TABLE):
        regions = tables.build_tables(content, segments, regions, engine)
    if options.formulas:
        with timed(Stage.FORMULA):
            regions = formulas.read_display(content, regions, engine, options)
    else:
        regions = [replace(r, type=BlockType.PARAGRAPH) if r.type is BlockType.FORMULA else r for r in regions]
    return claim_every_glyph(content.glyphs, segments, regions)


def _in_content_order(segments: Segments) -> list[Region]:
    return [
        Region(BlockType.PARAGRAPH, tuple(box), segments.glyphs_of([row]))
        for row, box in enumerate(segments.box.tolist())
    ]


def _find_inline(
    content: PageContent, regions: list[Region], options: ParseOptions, engine: Engine
) -> list[InlineFormula]:
    if options.raw or not options.formulas:
        return []
    groups = [group for r in regions if r.type not in _NO_INLINE_FORMULAS for group in _groups(r) if len(group)]
    with timed(Stage.FORMULA):
        return formulas.find_inline(content, groups, engine, options)


def _groups(region: Region) -> list[Indexes]:
    return [cell.glyphs for cell in region.grid.cells] if region.grid else [region.glyphs]
