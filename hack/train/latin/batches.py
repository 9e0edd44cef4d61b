"""An endless stream of worn lines, in batches of one width."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from docparse.inference.models.ocr import FOREIGN, LATIN_FRAME, LATIN_HEIGHT
from docparse.recover.ocr.image import Grey
from docparse.recover.ocr.latin import latin_image
from hack.train.latin.lines import Line, label_of
from hack.train.latin.typeset import Typesetter
from hack.train.latin.wear import worn
from hack.train.layout.typeset.dice import Dice

_WIDTHS, _COLUMNS = (48, 80, 120, 160, 208, 256, 320, 400), 4000
_LONGEST = 14
"""In line heights."""
_SHARES = {"printed": 45, "typeset": 35, "scanned": 12, "foreign": 6, "turned": 2}


class Batch(Struct, frozen=True):
    images: Grey
    labels: list[str]


def batches(printed: list[Line], scanned: list[Line], typesetter: Typesetter, dice: Dice) -> Iterator[Batch]:
    latin = [line for line in printed if not line.is_foreign]
    foreign = [line for line in printed if line.is_foreign]
    stocks = {"printed": latin, "turned": latin, "foreign": foreign, "scanned": scanned}
    waiting = defaultdict(list)
    while True:
        kind = dice.weighted(_SHARES)
        line = typesetter.line(dice) if kind == "typeset" else dice.choice(stocks[kind])
        if not line or not (sample := _sample(line, kind, dice)):
            continue
        width = next(width for width in _WIDTHS if width >= sample[0].shape[1])
        waiting[width].append(sample)
        if len(waiting[width]) * width >= _COLUMNS:
            images = np.zeros((len(samples := waiting.pop(width)), 1, LATIN_HEIGHT, width), np.uint8)
            for row, (image, _) in zip(images, samples, strict=True):
                row[0, :, : image.shape[1]] = image
            yield Batch(images, [label for _, label in samples])


def _sample(line: Line, kind: str, dice: Dice) -> tuple[Grey, str] | None:
    """Some words of the line. Nothing that is upside down or mirrored should pass for text."""
    first = 0 if dice.chance(0.3) else dice.randrange(len(line.words))
    stop = max(first + 1, int(np.searchsorted(line.cuts, line.cuts[first] + _LONGEST * len(line.ink))) - 1)
    ink = line.ink[:, max(int(line.cuts[first]), 0) : int(line.cuts[stop])]
    label = label_of(" ".join(line.words[first:stop]))
    if FOREIGN in label and kind == "foreign" and not label.strip(FOREIGN):
        ink = ink[:, : _LONGEST * len(ink) // 2]
    if kind == "turned" and sum(map(str.islower, label)) > 5:
        ink, label = ink[:: dice.pick(1, -1), ::-1], FOREIGN
    if not ink.size or ink.shape[1] > 2 * _LONGEST * len(ink) or (strip := worn(ink, dice, kind == "scanned")) is None:
        return None
    image = latin_image(strip, dice.uniform(0.85, 1.3))
    return (image, label) if 1.4 * LATIN_FRAME * len(label) < image.shape[1] <= _WIDTHS[-1] else None
