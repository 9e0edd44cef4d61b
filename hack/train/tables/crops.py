"""Crops of labelled pages as the product would make them, in other designs, and as OCR would read them."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from docparse.model.document import Box
from docparse.model.geometry import Floats, Mask, as_boxes, bounds, centres_inside
from docparse.model.glyphs import Flag
from docparse.tables.ruling import TOUCH, Ruling, mend
from docparse.tables.words import Crop, surroundings
from hack.train.layout.typeset.dice import Dice
from hack.train.tables.pages import Page

_PHRASE_GAP = 0.9
"""In ems."""


def exact_crop(page: Page, table: int) -> Crop:
    return _crop(page.crop, page.table == table, page.tables[table].box)


def loose_crop(page: Page, box: Box, dice: Dice, sideways: bool = False) -> Crop | None:
    """What is in the box, and some lines above and below it."""
    words = page.crop.words
    em = float(np.median(words.size))
    above, below = (em * dice.pick(0, dice.uniform(1, 8), 7, 7) for _ in range(2))
    left, right = (em * dice.pick(0, dice.uniform(2, 30), 60) * sideways for _ in range(2))
    reached = centres_inside(words.box, (box[0] - left, box[1] - above, box[2] + right, box[3] + below))
    apart = (np.abs(np.diff(words.baseline)) > 1) | (np.abs(words.box[1:, 0] - words.box[:-1, 2]) > _PHRASE_GAP * em)
    phrase = np.append(0, np.cumsum(apart))
    chosen = np.isin(phrase, phrase[reached])
    return _crop(page.crop, chosen, box) if chosen.sum() > 1 else None


def _crop(whole: Crop, chosen: Mask, frame: Box) -> Crop:
    return whole.part(surroundings(whole.words[chosen], frame), chosen)


def erased(page: Page, dice: Dice) -> Page:
    """Drawn tables with some or all of their rules taken away."""
    crop, style = page.crop, dice.weighted({"rows": 3, "three lines": 4, "none": 2, "columns": 1.5, "sides": 1})
    horizontal, vertical, tables = crop.ruling.horizontal, crop.ruling.vertical, list(page.tables)
    for number, truth in enumerate(tables):
        if not truth.drawn:
            continue
        x0, y0, x1, y1 = truth.box
        own = centres_inside(vertical[:, [0, 1, 0, 2]], truth.box, TOUCH)
        if style != "columns":
            vertical = vertical[
                ~own | ((style == "sides") & (np.abs(vertical[:, 0] - (x0 + x1) / 2) < (x1 - x0) / 2 - TOUCH))
            ]
        own = centres_inside(horizontal[:, [1, 0, 2, 0]], truth.box, TOUCH)
        head = (page.table == number) & np.isin(page.cell, truth.cells[: max(truth.header_rows, 0)])
        under = horizontal[own & (horizontal[:, 0] > crop.words.baseline[head].max(initial=y0 - TOUCH)), 0].min(
            initial=y1
        )
        if style not in ("rows", "sides"):
            horizontal = horizontal[
                ~own | ((style != "none") & ((horizontal[:, 0] <= under) | (horizontal[:, 0] > y1 - TOUCH)))
            ]
        if style != "sides":
            tables[number] = replace(truth, cells=_seen_spans(page, number, style))
    fills = crop.fills if dice.chance(0.3) else crop.fills[:0]
    return replace(page, crop=replace(crop, ruling=Ruling(horizontal, vertical), fills=fills), tables=tables)


def _seen_spans(page: Page, number: int, style: str) -> np.ndarray:
    """Without rules, nothing shows that an empty cell, or a short label at the left, spans columns."""
    cells, box = page.tables[number].cells.copy(), page.crop.words.box
    own = page.table == number
    second = own & np.isin(page.cell, np.setdiff1d(cells[:, 1:], cells[:, 0]))
    wide = page.cell[own & (box[:, 2] > box[second, 0].min(initial=np.inf))]
    spare = cells.max() + 1 + np.arange(cells.size).reshape(cells.shape)
    unseen = ~np.isin(cells, page.cell[own])
    if style != "columns":
        unseen[:, 1:] |= (cells[:, 1:] == cells[:, :1]) & ~np.isin(cells[:, :1], wide)
    return np.where(unseen, spare, cells)


def squeezed(crop: Crop, dice: Dice) -> Crop:
    """With less room between columns, or between rows, as where a table barely fits."""
    words, em = crop.words, float(np.median(crop.words.size))
    across = _closing(words.box[:, ::2], em * dice.pick(dice.uniform(0.35, 0.7), dice.uniform(0.5, 1.5), 99))
    down = _closing(words.box[:, 1::2], em * dice.pick(dice.uniform(0.1, 0.6), 99))

    def moved(boxes: Floats) -> Floats:
        return np.stack([across(boxes[:, ::2]), down(boxes[:, 1::2])], axis=2).reshape(-1, 4)

    horizontal, vertical = crop.ruling.horizontal, crop.ruling.vertical
    ruling = Ruling(
        np.hstack([down(horizontal[:, :1]), across(horizontal[:, 1:])]),
        np.hstack([across(vertical[:, :1]), down(vertical[:, 1:])]),
    )
    words = replace(words, box=moved(words.box), baseline=down(words.baseline))
    return Crop(bounds(moved(as_boxes([crop.box]))), words, ruling, moved(crop.fills), moved(crop.art))


def _closing(spans: Floats, widest: float) -> Callable[[Floats], Floats]:
    """Where places on an axis go when the gaps between these spans narrow to about `widest`."""
    spans = spans[np.argsort(spans[:, 0])]
    gaps = np.column_stack([np.maximum.accumulate(spans[:-1, 1]), spans[1:, 0]])
    gaps = gaps[gaps[:, 1] - gaps[:, 0] > widest]
    lost = np.append(0, np.cumsum(0.9 * (gaps[:, 1] - gaps[:, 0] - widest)))
    knots, shifts = np.append(gaps, np.inf), np.repeat(lost, 2)[1:]
    return lambda places: (places - np.interp(places, knots, shifts)).astype(np.float32)


def disturbed(crop: Crop, dice: Dice) -> Crop:
    """Producers differ in the order in which they draw text and in what their fonts reveal. OCR is inexact too."""
    words, random = crop.words, np.random.default_rng(dice.getrandbits(32))
    scanned = dice.chance(0.17)
    if scanned or dice.chance(0.22):
        words = replace(words, order=np.argsort(np.lexsort((words.box[:, 0], np.round(words.baseline / 3)))))
    elif dice.chance(0.06):
        words = replace(words, order=np.argsort(np.lexsort((words.order, np.round(words.box[:, 0] / 60)))))
    if scanned or dice.chance(0.15):
        flags = words.flags & (Flag.VERTICAL | Flag.BOLD * dice.chance(0.4)) | Flag.OCR * (scanned and dice.chance(0.8))
        words = replace(words, flags=flags, color=words.color * 0)
    if dice.chance(0.12):
        crop = replace(crop, art=np.vstack([crop.art, _decoration(crop, dice)]))
    if not scanned:
        return replace(crop, words=words)
    size, roughness = words.size, dice.uniform(0.3, 1.3)
    apart = (np.abs(np.diff(words.baseline)) > 1) | (np.abs(words.box[1:, 0] - words.box[:-1, 2]) > size[1:])
    phrase = np.append(0, np.cumsum(apart))
    rise = random.normal(0, 0.05 * roughness, len(size))[phrase] * size + dice.gauss(0, 0.002) * (
        words.box[:, 0] - crop.box[0]
    )
    box = words.box + rise[:, None] * [0, 1, 0, 1] + random.normal(0, 0.06 * roughness, (len(size), 4)) * size[:, None]
    box[:, 2] = np.maximum(box[:, 2], box[:, 0] + 0.5)
    size = size * np.exp(random.normal(0, 0.05 * roughness, len(size))[dice.pick(phrase, phrase, slice(None))])
    words = replace(words, box=as_boxes(box), baseline=(words.baseline + rise).astype("f4"), size=size.astype("f4"))
    # A lone digit or dash is easily missed.
    missed = np.array([len(text) == 1 for text in words.text]) & (random.random(len(size)) < dice.pick(0, 0.1, 0.4))
    words, lost = words[~missed], dice.pick(0, 0, 0, 0.05, 0.05, 0.15, 0.3)
    ruling = Ruling(*(_worn(rules, lost, random) for rules in (crop.ruling.horizontal, crop.ruling.vertical)))
    return replace(crop, words=words, ruling=ruling, fills=crop.fills[: len(crop.fills) * dice.chance(0.3)])


def _decoration(crop: Crop, dice: Dice) -> Floats:
    """Art that makes no chart: a rounded border, a background in bands, a watermark, or icons."""
    x0, y0, x1, y1 = crop.box
    heights, kind = crop.ruling.horizontal[:, 0].tolist(), dice.pick("border", "bands", "mark", "icons")
    if kind == "border":
        return as_boxes([x0, min(heights, default=y0), x1, max(heights, default=y1)])
    if kind == "bands":
        step = dice.uniform(12, 120)
        return as_boxes(
            [(x0 - 9, y, x1 + 9, y + step * dice.pick(1, 1, 0.5)) for y in np.arange(y0 - 9, y1, step).tolist()]
        )
    if kind == "mark":
        return as_boxes(
            [*(corner := (dice.uniform(x0, x1) - 60, dice.uniform(y0, y1) - 60)), corner[0] + 160, corner[1] + 120]
        )
    x = dice.uniform(x0, x1)
    return as_boxes([(x, y - 8, x + 9, y + 1) for y in np.unique(crop.words.baseline).tolist() if dice.chance(0.7)])


def _worn(rules: Floats, lost: float, random: np.random.Generator) -> Floats:
    rules = rules[random.random(len(rules)) >= lost]
    return mend((rules + random.normal(0, [0.3, 1.5, 1.5], rules.shape)).astype(np.float32))
