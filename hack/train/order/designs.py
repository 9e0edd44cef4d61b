"""Imagined pages, as boxes in reading order. Each design fills an area, and some hold others."""

from collections.abc import Callable

from docparse.model.document import BlockType, Box
from hack.train.layout.typeset.dice import Dice
from hack.train.order.areas import inside_frame, parts, under_title
from hack.train.order.columns import annotated, article, figure, interlocked, interrupted, level_columns, side_headed
from hack.train.order.flow import Flow, Sketch
from hack.train.order.rows import cards, form, illustrated, letter, paired, parties, questions


def sketch_page(dice: Dice) -> Sketch:
    is_slide = dice.chance(0.25)
    sketch = Sketch(dice, dice.uniform(12, 22) if is_slide else dice.uniform(8, 12), dice.chance(0.3))
    width, height = (dice.uniform(650, 900), 450) if is_slide else (dice.uniform(400, 620), dice.uniform(300, 720))
    width *= dice.pick(1, 1, 1, 1, 1, 1, 1, 1.6) if not is_slide else 1
    area = (0, 0, width, height)
    if dice.chance(0.1):
        area = (0, _letterhead(sketch, width), width, height)
    _any(sketch, under_title(sketch, area, 0.85 if is_slide else 0.25), 0)
    return sketch


def _letterhead(sketch: Sketch, width: float) -> float:
    """A logo, a name or a number at each side. Returns the top of what is left."""
    dice, em, reached = sketch.dice, sketch.em, 0.0
    for left, right in parts(0, width, dice.pick([3, 1], [2, 1], [1, 4], [1, 3, 1], [1, 1, 1]), em):
        story, top, align = sketch.new_story(), dice.uniform(0, em), dice.pick(0.4, 1, 1) if left else 0
        if dice.chance(0.25):
            sketch.add(BlockType.FIGURE, (left, top, left + 6 * em, top := top + 3 * em), story)
        for _ in range(dice.few(0, 2) + (top < em)):
            kind, size = dice.pick((BlockType.HEADING, 1.5 * em), (BlockType.PARAGRAPH, em))
            top = sketch.line(kind, (left, top, right, top), story, size, align) + em / 3
        reached = max(reached, top)
    return reached + em * dice.uniform(0.7, 3)


def _any(sketch: Sketch, area: Box, depth: int) -> None:
    width, height = (area[2] - area[0]) / sketch.em, (area[3] - area[1]) / sketch.em
    if height < 2 or width < 5:
        return
    nests = depth < 3
    if nests and height > 14 and sketch.dice.chance(0.4):
        _stacked(sketch, area, depth)
    elif not depth and height > 35 and sketch.dice.chance(0.14):
        _alternating(sketch, area)
    elif nests and width > 26 and sketch.dice.chance(0.22):
        _side_by_side(sketch, area, depth)
    else:
        designs: dict[Callable[[Sketch, Box], None], float] = {
            article: 6,
            interlocked: 0.8 * (width > 36 and height > 28),
            cards: 2 * (width > 20 and height > 4),
            form: 2.2 * (width > 20),
            annotated: 0.5 * (width > 35 and height > 10),
            questions: 0.6 * (width > 20),
            side_headed: 1.2 * (width > 28 and height > 8),
            illustrated: 0.8 * (width > 24 and height > 8),
            interrupted: 1.6 * (width > 30 and height > 22),
            level_columns: 0.3 * (width > 30 and height > 16),
            parties: 1.2 * (width > 24 and height > 7),
            paired: 0.7 * (width > 18 and height > 8),
            letter: 0.8 * (width > 24),
            figure: 0.8 * (depth > 0),
        }
        start = len(sketch.pieces)
        (design := sketch.dice.weighted(designs))(sketch, area)
        if sketch.dice.chance({parties: 0.5, paired: 0.6, cards: 0.15}.get(design, 0)):
            sketch.tabulate(start)


def _stacked(sketch: Sketch, area: Box, depth: int) -> None:
    (left, top, right, bottom), dice = area, sketch.dice
    gap, ruled = sketch.em * dice.pick(0.4, 1, 2, 3.5), dice.chance(0.3)
    for start, stop in parts(top, bottom, [dice.uniform(1, 4) for _ in range(dice.few(2, 3 if depth else 5))], gap):
        if ruled and start > top:
            sketch.rules.append((left, start - gap / 2, right, start - gap / 2))
        _any(sketch, under_title(sketch, inside_frame(sketch, (left, start, right, stop), 0.1), 0.55), depth + 1)


def _alternating(sketch: Sketch, area: Box) -> None:
    """Prose or pictures across the page, between several short runs of columns or rows."""
    (left, top, right, bottom), dice = area, sketch.dice
    flow, design = Flow(sketch, 1, True), dice.pick(cards, cards, form, article, article, illustrated)
    is_pictured = dice.chance(0.4)
    for number, (y0, y1) in enumerate(parts(top, bottom, [1, 1.6] * dice.randint(2, 3), sketch.em), 1):
        if number % 2 and is_pictured:
            sketch.picture((left, y0, right, y1), dice.chance(0.6))
        elif number % 2:
            flow.fill((left, y0, right, y1), True)
        else:
            design(sketch, (left, y0, right, y1))


def _side_by_side(sketch: Sketch, area: Box, depth: int) -> None:
    (left, top, right, bottom), dice = area, sketch.dice
    gap, ruled = sketch.em * dice.uniform(1, 4), dice.chance(0.25)
    for start, stop in parts(left, right, dice.pick([1, 1], [1, 1], [1, 2.3], [2.3, 1], [1, 1, 1]), gap):
        if ruled and start > left:
            sketch.rules.append((start - gap / 2, top, start - gap / 2, bottom))
        column = (start, top + dice.pick(0, 0, 0, 3 * sketch.em * dice.random()), stop, bottom)
        _any(sketch, under_title(sketch, inside_frame(sketch, column, 0.2), 0.55), depth + 1)
