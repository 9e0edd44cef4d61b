"""An endless stream of examples, generated and real, in padded batches."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct

from docparse.inference.engine import Tensors
from docparse.model.geometry import bounds
from docparse.tables.features import model_inputs
from docparse.tables.lattice import build_lattice
from docparse.tables.words import Crop
from hack.train.layout.typeset.dice import Dice
from hack.train.tables.crops import disturbed, erased, exact_crop, loose_crop, squeezed
from hack.train.tables.pages import UNKNOWN, Page
from hack.train.tables.targets import find_targets
from hack.train.tables.typeset.material import Texts
from hack.train.tables.typeset.scenes import scene

_SCENES = {"alone": 4.5, "surrounded": 3.2, "stacked": 1.4, "beside": 0.6, "return": 0.5, "lookalike": 2}
_REAL = {"drawn": 2.4, "undrawn": 0.9, "lookalike": 0.7, "text": 0.4}
_MOST_POSITIONS, _POSITIONS_PER_BATCH = 1000, 2400
_SIZES = (3, 5, 7, 9, 12, 16, 21, 28, 37, 50, 70, 100)
_REMEMBERED, _ENOUGH_TO_REUSE, _REUSED = 20_000, 2500, 0.65


class Stock(Struct):
    texts: Mapping[str, Texts]
    pages: Sequence[Page]


def examples(stock: Stock, dice: Dice) -> Iterator[Tensors]:
    for page, crop in _crops(stock, dice):
        lattice = build_lattice(disturbed(crop, dice)) if crop else None
        fits = lattice and np.prod(lattice.shape) <= _MOST_POSITIONS and max(lattice.shape) <= _SIZES[-1]
        if lattice and fits and (targets := find_targets(lattice, page)):
            inputs = {name: array[0] for name, array in model_inputs(lattice).items()}
            inputs["features"] = inputs["features"].astype(np.float16)
            yield inputs | {"lines": targets.lines, "strips": targets.strips, "positions": targets.positions}


def _crops(stock: Stock, dice: Dice) -> Iterator[tuple[Page, Crop | None]]:
    trusted = [(page, number) for page in stock.pages for number, truth in enumerate(page.tables) if truth.trusted]
    real = {
        "drawn": [pair for pair in trusted if pair[0].tables[pair[1]].drawn],
        "undrawn": [pair for pair in trusted if not pair[0].tables[pair[1]].drawn],
        "lookalike": [(page, number) for page in stock.pages for number in range(len(page.lookalikes))],
        "text": [(page, 0) for page in stock.pages if not page.tables],
    }
    while True:
        if dice.chance(sum(_SCENES.values()) / sum([*_SCENES.values(), *_REAL.values()])):
            page = scene(dice, stock.texts, kind := dice.weighted(_SCENES))
            for number in range(len(page.tables)):
                if kind != "beside" and (kind == "alone" or dice.chance(0.5)):
                    yield page, _table_alone(page, number, dice)
            if kind != "alone":
                box = page.lookalikes[0] if page.lookalikes else dice.choice(page.tables).box
                box = bounds(page.crop.words.box) if kind in ("stacked", "beside") and dice.chance(0.4) else box
                yield page, loose_crop(page, box, dice, kind == "beside")
                if kind == "beside" and dice.chance(0.5):
                    yield page, loose_crop(page, dice.choice(page.tables).box, dice)
        elif real[kind := dice.weighted(_REAL)]:
            page, number = dice.choice(real[kind])
            if kind == "lookalike":
                yield page, loose_crop(page, page.lookalikes[number], dice)
            elif kind == "text":
                x0, y0, x1, y1 = bounds(page.crop.words.box)
                yield page, loose_crop(page, (x0, top := dice.uniform(y0, y1), x1, top + dice.uniform(20, 250)), dice)
            else:
                page = erased(page, dice) if kind == "drawn" and dice.chance(0.65) else page
                yield (
                    page,
                    _table_alone(page, number, dice)
                    if dice.chance(0.45)
                    else loose_crop(page, page.tables[number].box, dice, dice.chance(0.15)),
                )


def _table_alone(page: Page, number: int, dice: Dice) -> Crop:
    crop = exact_crop(page, number)
    # Blank rows are known by their place on the page, so a table that has them stays where it is.
    is_full = np.isin(page.tables[number].cells, page.cell[page.table == number]).any(axis=1).all()
    return squeezed(crop, dice) if is_full and dice.chance(0.2) else crop


def batches(stream: Iterator[Tensors], dice: Dice) -> Iterator[Tensors]:
    """Batches come in few shapes, because a CPU compiles its kernels anew for each."""
    recent: deque[Tensors] = deque(maxlen=_REMEMBERED)
    waiting: dict[tuple[int, int], list[Tensors]] = defaultdict(list)
    while True:
        # Making an example costs more than learning from it, so each is used about three times.
        if dice.chance(_REUSED * min(len(recent) / _ENOUGH_TO_REUSE, 1)):
            example = dice.choice(recent)
        else:
            recent.append(example := next(stream))
        lines, strips = (next(s for s in _SIZES if s >= len(example[name])) for name in ("lines", "strips"))
        waiting[lines, strips].append(example)
        if len(waiting[lines, strips]) * (lines + 2) * (strips + 2) >= _POSITIONS_PER_BATCH:
            yield _padded(waiting.pop((lines, strips)), lines, strips)


def _padded(group: list[Tensors], lines: int, strips: int) -> Tensors:
    batch = {}
    for name, first in group[0].items():
        shape = {"lines": (lines,), "strips": (strips,)}.get(name, (lines, strips))
        blank = UNKNOWN * (name in ("lines", "strips", "positions"))
        batch[name] = np.full((len(group), *shape, first.shape[-1]), blank, first.dtype)
    for number, example in enumerate(group):
        line, strip = np.divmod(example["neighbours"], len(example["strips"]))
        for name, array in {**example, "neighbours": (number * lines + line) * strips + strip}.items():
            batch[name][(number, *map(slice, array.shape))] = array
    return batch
