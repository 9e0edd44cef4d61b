"""Vector charts and diagrams, with text inside them."""

import math
from dataclasses import dataclass

from hack.train.layout.typeset.cells import column
from hack.train.layout.typeset.dice import Dice
from hack.train.layout.typeset.ink import Ink
from hack.train.layout.typeset.style import Look
from hack.train.layout.typeset.typst_code import array, at, call, join, picture, pt
from hack.train.layout.typeset.words import Words

_CENTRE = "center + horizon"


@dataclass(frozen=True)
class Sketch:
    """Draws in a box of this width and height."""

    words: Words
    ink: Ink
    look: Look
    width: float
    height: float

    @property
    def dice(self) -> Dice:
        return self.words.dice

    def draw(self) -> str:
        kinds = {self._plot: 6, self._bars_across: 1.5, self._pie: 1.2, self._boxes: 2.5, self._labelled_picture: 1}
        kinds |= {self._schematic: 2, self._tree: 0.6, self._heat_map: 0.5}
        parts = self.dice.weighted(kinds)()
        if self.dice.chance(0.25):
            parts.insert(0, self._rectangle(0, 0, self.width, self.height, self.dice.pick(None, None, "luma(240)")))
        return join(*parts)

    def _text(self, x: float, y: float, text: str, anchor: str = _CENTRE, angle: int = 0, **look: object) -> str:
        body = call("box", self.look.but(**look).write(self.ink, text))
        body = call("context box", body, width=f"measure({body}).width + 1pt")
        return at(x, y, call("rotate", f"{angle}deg", body, reflow=True) if angle else body, anchor)

    def _rectangle(self, x: float, y: float, width: float, height: float, fill: str | None) -> str:
        return at(x, y, call("rect", width=pt(width), height=pt(height), fill=fill, stroke=None if fill else "0.5pt"))

    def _path(self, *points: tuple[float, float]) -> str:
        first, *rest = (array(pt(x), pt(y)) for x, y in points)
        steps = (call("curve.line", point) for point in rest)
        return call("place", "left + top", call("curve", call("curve.move", first), *steps, stroke="0.6pt"))

    def _title(self) -> list[str]:
        title = self.words.phrase(2, 7)[: int(self.width / self.look.size * (0.6 if self.words.chinese else 1.3))]
        return [self._text(self.width / 2, self.look.size, title, scale=1.15, bold=self.dice.chance(0.5))]

    def _legend(self, x: float, y: float, across: bool) -> list[str]:
        size, parts = self.look.size, []
        for n in range(self.dice.randint(2, 4)):
            left, top = (x + n * self.width / 5, y) if across else (x, y + n * size * 1.5)
            parts.append(self._rectangle(left - size, top - size / 3, size * 0.7, size * 0.7, "teal"))
            parts.append(self._text(left, top, self.words.phrase(1, 1), "left + horizon"))
        return parts

    def _plot(self) -> list[str]:
        dice, size = self.dice, self.look.size
        titled, legend = dice.chance(0.3), dice.pick("", "", "below", "inside", "right")
        left, right = size * 4.2, self.width - size * (7 if legend == "right" else 1)
        top, bottom = size * (2.5 if titled else 0.7), self.height - size * (5 if legend == "below" else 3.3)
        parts = self._title() if titled else []
        parts += self._axes(left, top, right, bottom)
        count = dice.randint(3, max(3, min(12, int((right - left) / size / 3))))
        step, first = (right - left) / count, dice.pick(0, 1, self.words.year())
        worded, bars, valued = step > 5 * size and dice.chance(0.6), dice.chance(0.45), dice.chance(0.4)
        points = [(left + step * (n + 0.5), dice.uniform(top + size, bottom - 2)) for n in range(count)]
        value, dated = column(self.words, "number"), step > 4 * size and dice.chance(0.35)
        for n, (x, y) in enumerate(points):
            parts.append(self._text(x, bottom + size, self._tick_label(first + n, worded, dated)))
            if bars:
                parts.append(self._rectangle(x - step / 3, y, step / 1.5, bottom - y, "blue"))
            if bars and valued:
                parts.append(self._text(x, y - size * 0.7, value()[:5]))
        parts += [] if bars else self._series(points, top, bottom)
        if dice.chance(0.5):
            parts.append(self._text((left + right) / 2, bottom + 2.4 * size, self.words.phrase(1, 3)))
        spots = {
            "below": (left, self.height - size),
            "inside": (right - 7 * size, top + size),
            "right": (right + 1.7 * size, top + size),
        }
        return parts + (self._legend(*spots[legend], across=legend == "below") if legend else [])

    def _tick_label(self, number: int, worded: bool, dated: bool) -> str:
        return f"2021-{number % 12 + 1:02}" if dated else self.words.phrase(1, 1) if worded else str(number)

    def _axes(self, left: float, top: float, right: float, bottom: float) -> list[str]:
        dice, size = self.dice, self.look.size
        frame = self._rectangle(left, top, right - left, bottom - top, dice.pick(None, None, "luma(235)"))
        base = self._path((left, bottom), (right, bottom))
        parts = [dice.pick(frame, base, self._path((left, top), (left, bottom), (right, bottom)))]
        ticks, unit = dice.randint(3, max(3, min(9, int((bottom - top) / size / 1.6)))), dice.pick(0.1, 0.5, 2, 10, 500)
        lowest, second_axis = dice.pick(0, 0, -2), dice.chance(0.15)
        reach, suffix = dice.pick(right, left + 3, left - 2), dice.pick("", "", "%")
        for n in range(ticks + 1):
            y = bottom - n * (bottom - top) / ticks
            parts += [
                self._path((left, y), (reach, y)),
                self._text(left - 4, y, f"{(lowest + n) * unit:g}{suffix}", "right + horizon"),
            ]
            parts += [self._text(right + 2, y, f"{n * 5}", "left + horizon")] * second_axis
        if dice.chance(0.55):
            parts.append(self._text(size * 0.7, (top + bottom) / 2, self.words.phrase(1, 3), angle=-90))
        return parts

    def _series(self, points: list[tuple[float, float]], top: float, bottom: float) -> list[str]:
        dice, dot = self.dice, call("circle", radius="1.5pt", fill="red")
        if dice.chance(0.3):
            return [at(dice.uniform(points[0][0], points[-1][0]), dice.uniform(top, bottom), dot) for _ in range(30)]
        others = [self._path(*((x, dice.uniform(top, bottom)) for x, _ in points)) for _ in range(dice.few(0, 4))]
        return [self._path(*points), *others]

    def _bars_across(self) -> list[str]:
        dice, size = self.dice, self.look.size
        count = dice.randint(2, max(2, min(12, int(self.height / size / 2.2))))
        left, step = self.width * 0.42, (self.height - 2.5 * size) / count
        parts = self._title() if dice.chance(0.3) else []
        for n in range(count):
            y, length = 2.5 * size + step * (n + 0.5), self.width * dice.uniform(0.03, 0.47)
            label = self.words.phrase(1, 5)[: int(left / size * (0.9 if self.words.chinese else 1.7))]
            parts.append(self._text(left - 4, y, label, "right + horizon"))
            parts.append(self._rectangle(left, y - step / 3, length, step / 1.5, "orange"))
            parts.append(self._text(left + length + 3, y, f"{dice.randint(1, 99)}%", "left + horizon"))
        return parts + [self._path((left, 2.5 * size), (left, self.height))] * dice.chance(0.6)

    def _pie(self) -> list[str]:
        dice, radius = self.dice, min(self.width, self.height) * 0.33
        x, y, reach = self.width * 0.4, self.height * 0.55, dice.pick(0.6, 1.25)
        parts = [at(x, y, call("circle", radius=pt(radius), fill="aqua"), _CENTRE)]
        count = dice.randint(2, 7)
        for n in range(count):
            across, down = radius * math.cos(n * math.tau / count), radius * math.sin(n * math.tau / count)
            label = f"{self.words.phrase(1, 1) * (reach > 1)} {dice.randint(1, 60)}%"
            parts += [
                self._path((x, y), (x + across, y + down)),
                self._text(x + across * reach, y + down * reach, label),
            ]
        return parts + self._title() * dice.chance(0.4) + self._legend(self.width * 0.8, y / 2, False) * (reach < 1)

    def _boxes(self) -> list[str]:
        dice, size = self.dice, self.look.size
        columns, rows = (
            dice.randint(1, max(1, min(5, int(room)))) for room in (self.width / size / 9, self.height / size / 5)
        )
        across, down, parts = self.width / max(columns, 3 - rows), self.height / rows, []
        shape = dice.pick({"stroke": "0.6pt"}, {"fill": "aqua", "radius": "5pt"}, {"stroke": "0.6pt", "fill": "silver"})
        previous = None
        for n in range(max(2, columns * rows)):
            x, y = across * (n // rows + 0.5), down * (n % rows + 0.5)
            if n > 1 and dice.chance(0.25):
                continue
            label = call("par", self.look.write(self.ink, self.words.phrase(1, 6)), justify=False, leading="0.2em")
            box = call(
                "rect",
                call("align", _CENTRE, label),
                width=pt(across * 0.75),
                height=pt(down * 0.6),
                inset="1pt",
                **shape,
            )
            parts.append(at(x, y, box, _CENTRE))
            if previous:
                parts.append(self._path((previous[0], previous[1] + down * 0.3), (x, y - down * 0.3)))
                parts.append(at(x - 2, y - down * 0.3 - 4, "polygon((0pt, 0pt), (4pt, 0pt), (2pt, 4pt), fill: black)"))
            previous = x, y
        return parts

    def _labelled_picture(self) -> list[str]:
        dice, margin = self.dice, self.dice.pick(0, 0.15)
        parts = [at(self.width * margin, 0, picture(self.width * (1 - 2 * margin), self.height))]
        for _ in range(dice.few(1, 12)):
            x, y = self.width * dice.uniform(0.12, 0.88), self.height * dice.uniform(0.05, 0.95)
            parts.append(self._text(x, y, dice.pick(self.words.phrase(1, 2), dice.choice("ABCDabcd"), "10 µm")))
        return parts

    def _schematic(self) -> list[str]:
        """Rows of small boxes, arrows and loose labels, as in the diagram of a system."""
        dice, size = self.dice, self.look.size
        rows = dice.randint(2, max(2, min(7, int(self.height / size / 3.2))))
        down, parts = self.height / rows, []
        for row in range(rows):
            count = dice.few(1, max(1, min(9, int(self.width / size / 4.5))))
            across, y = self.width / count, down * (row + 0.4)
            fill, boxed = dice.pick(None, None, "silver", "aqua"), dice.chance(0.75)
            longest = int(across / size * (0.7 if self.words.chinese else 1.3))
            for n in range(count):
                x, label = across * (n + 0.5), dice.pick(self.words.phrase(1, 5), self.words.word(), f"x{n}")
                parts += [self._rectangle(x - across * 0.43, y - size, across * 0.86, 2 * size, fill)] * boxed
                parts.append(self._text(x, y, label[:longest], bold=row == 0 and not boxed))
                if row < rows - 1 and dice.chance(0.6):
                    parts.append(
                        self._path((x, y + size * 1.3), (x + dice.pick(0, 0, across / 3), y + down - size * 1.3))
                    )
        return parts

    def _tree(self) -> list[str]:
        dice, size = self.dice, self.look.size
        leaves = dice.randint(4, max(4, min(24, int(self.height / size / 1.3))))
        down, parts = self.height / (leaves + 1), []
        for n in range(1, leaves + 1):
            fork, tip = self.width * dice.uniform(0.02, 0.3), self.width * dice.uniform(0.35, 0.55)
            parts.append(self._path((fork, down * (n - 1)), (fork, down * n), (tip, down * n)))
            parts.append(self._text(tip + 2, down * n, self.words.phrase(1, 3), "left + horizon"))
        return parts

    def _heat_map(self) -> list[str]:
        dice, size = self.dice, self.look.size
        count = dice.randint(3, 8)
        left, side = self.width * 0.3, min(self.width * 0.65, self.height - 4 * size) / count
        parts = []
        for n in range(count):
            parts.append(self._text(left - 3, side * (n + 0.5), self.words.word()[:9], "right + horizon"))
            parts.append(
                self._text(left + side * (n + 0.5), side * count + 3, self.words.word()[:6], "center + top", -90)
            )
            parts += [
                self._rectangle(left + side * m, side * n, side, side, dice.pick("red", "blue")) for m in range(count)
            ]
        return parts
