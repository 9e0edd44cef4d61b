"""Designs in which a story runs down columns."""

from itertools import pairwise

from docparse.model.document import BlockType, Box
from hack.train.order.areas import inside_frame, parts, under_title
from hack.train.order.flow import Flow, Sketch


def article(sketch: Sketch, area: Box) -> None:
    """Columns that run past an inset, which is read first if it heads them and otherwise last."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    columns, flow = _columns(sketch, area, 1), Flow(sketch)
    inset, is_picture, leads = None, dice.chance(0.55), False
    if bottom - top > 18 * em and right - left > 24 * em and dice.chance(0.45):
        first = dice.randrange(len(columns))
        x0, x1 = columns[first][0], columns[min(first + dice.pick(0, 1, 1, 3), len(columns) - 1)][1]
        if len(columns) == 1 or (x1 > columns[first][1] and dice.chance(0.4)):
            cut = (columns[0][1] - left) * dice.uniform(0.5, 0.7)
            x0, x1 = dice.choice([(x0 + cut, x1), (x0, x1 - cut), (x0 + cut, x1 - cut)][: 2 + (len(columns) > 1)])
        height = (bottom - top) * dice.uniform(0.15, 0.45)
        y0 = top + (bottom - top - height) * dice.pick(0, 1, dice.random(), dice.random())
        inset, leads = (x0, y0, x1, y0 + height), y0 == top and x0 == left
    if inset and leads:
        _inset(sketch, inset, is_picture)
    if (not sketch.pieces or leads) and dice.chance(0.5):
        flow.start_midway()
    slots = [slot for x0, x1 in columns for slot in _around((x0, top, x1, bottom), inset, em)]
    for number, (x0, y0, x1, y1) in enumerate(slots, 1):
        is_last = number == len(slots)
        count = len(sketch.pieces)
        flow.fill((x0, y0, x1, y0 + (y1 - y0) * dice.pick(1, 1, dice.random()) if is_last else y1), is_last)
        if y0 > top and 0 < count < len(sketch.pieces):
            sketch.join_wrapped(count)
        if dice.chance(0.1):
            flow.story = sketch.new_story()
    if inset and not leads:
        _inset(sketch, inset, is_picture)
    if dice.chance(0.1):
        sketch.rules += [((a + b) / 2, top, (a + b) / 2, bottom) for (_, a), (b, _) in pairwise(columns)]


def interrupted(sketch: Sketch, area: Box) -> None:
    """A story that fills its columns above a wide picture, formula or gap, and starts again from the left below it."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    columns, flow, kind = _columns(sketch, area, 2), Flow(sketch), dice.pick("picture", "picture", "line", "gap")
    height = (bottom - top) * dice.uniform(0.1, 0.4) if kind == "picture" else em * dice.uniform(3.5, 6)
    y0 = top + (bottom - top - height) * dice.uniform(0.2, 0.8)
    flow.start_midway()
    for x0, x1 in columns:
        flow.fill((x0, top, x1, y0), kind == "gap" and x1 == columns[-1][1])
    if kind == "picture":
        sketch.picture((left, y0 + em / 3, right, y0 + height), dice.chance(0.6))
    elif kind == "line":
        box, height = (left + em * dice.uniform(0, 8), y0 + em / 3, right, y0 + 1.7 * em), 1.7 * em
        sketch.add(dice.pick(BlockType.FORMULA, BlockType.HEADING, BlockType.PARAGRAPH), box, flow.story)
    for x0, x1 in columns:
        flow.fill((x0, y0 + height + em / 3, x1, bottom))


def level_columns(sketch: Sketch, area: Box) -> None:
    """Columns of prose whose paragraphs happen to end at the same heights, as cards would."""
    (_, top, _, bottom), dice, em = area, sketch.dice, sketch.em
    count, story = dice.few(2, min(int((bottom - top) / em / 8), 5)), sketch.new_story()
    rows = parts(top, bottom, [dice.uniform(1, 2) for _ in range(count)], em * dice.uniform(0.3, 2))
    for left, right in _columns(sketch, area, 2):
        story = dice.pick(story, story, sketch.new_story())
        for y0, y1 in rows:
            sketch.add(BlockType.PARAGRAPH, (left, y0, right, y1), story, closing=sketch.closing(True))


def interlocked(sketch: Sketch, area: Box) -> None:
    """Stories that end at another height in each column, and one more that runs under them all."""
    (_, top, _, bottom), dice, em = area, sketch.dice, sketch.em
    flow, ruled, lower = Flow(sketch), dice.chance(0.6), []
    for number, (left, right) in enumerate(_columns(sketch, area, 2)):
        end, slot = top + (bottom - top) * dice.uniform(0.3, 0.8), (left, top, right, bottom)
        if starts := not number or dice.chance(0.4):
            flow = Flow(sketch)
        flow.fill((*under_title(sketch, slot, starts)[:3], end), dice.chance(0.5))
        if ruled:
            sketch.rules.append((left, end + em, right, end + em))
        lower.append((left, end + 2 * em, right, bottom))
    flow = Flow(sketch)
    for number, slot in enumerate(lower):
        flow.fill(under_title(sketch, slot, not number), slot is lower[-1])


def annotated(sketch: Sketch, area: Box) -> None:
    """Notes or callouts at the right, each read after the paragraph that it stands beside."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    (_, edge), (start, _) = parts(left, right, [dice.uniform(3, 6), 1], em)
    flow, size = Flow(sketch), em * dice.pick(0.75, 0.85)
    while bottom - top > 5 * em:
        reached = flow.fill((left, top, edge, min(top + em * dice.uniform(5, 30), bottom)), True)
        if reached > top and sketch.pieces[-1].closing == "." and dice.chance(0.8):
            y0 = dice.uniform(sketch.pieces[-1].box[1], reached - em)
            box = (start, y0, right - dice.uniform(0, em), y0 + size * dice.uniform(1, 5))
            sketch.add(BlockType.PARAGRAPH, box, dice.pick(flow.story, sketch.new_story()), size, closing=".")
        top = max(reached, top) + em * dice.uniform(0.3, 1.5)


def side_headed(sketch: Sketch, area: Box) -> None:
    """Headings, terms or dates in the left margin, each read before the text that it stands beside."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    (_, edge), (start, _) = parts(left, right, [1, dice.uniform(2.2, 7)], em * dice.uniform(1, 2))
    flow, size, align = Flow(sketch), em * dice.pick(0.85, 1, 1, 1.2, 1.5), dice.pick(0, 0, 1)
    story, kind = dice.pick(flow.story, sketch.new_story()), dice.pick(BlockType.HEADING, BlockType.PARAGRAPH)
    longest, ruled = dice.pick(5, 12, 30), dice.chance(0.2)
    is_headed = dice.chance(0.6)
    while bottom - top > 4 * em:
        reached = (
            sketch.line(kind, (left, top + dice.uniform(-2, 2), edge, bottom), story, size, align) if is_headed else top
        )
        end = min(top + em * dice.uniform(2, longest), bottom)
        top, is_headed = max(flow.fill((start, top, right, end), True), reached) + em * dice.uniform(0.8, 2), True
        if ruled:
            sketch.rules.append((left, top - em / 2, right, top - em / 2))


def figure(sketch: Sketch, area: Box) -> None:
    sketch.picture(area, sketch.dice.chance(0.6))


def _columns(sketch: Sketch, area: Box, fewest: int) -> list[tuple[float, float]]:
    most = max(int((area[2] - area[0]) / sketch.em / 14), fewest)
    count = min(max(sketch.dice.pick(1, 2, 2, 2, 3, 4), fewest), most)
    return parts(area[0], area[2], [1] * count, sketch.em * sketch.dice.uniform(0.9, 2.6))


def _around(column: Box, inset: Box | None, em: float) -> list[Box]:
    left, top, right, bottom = column
    if not inset or inset[0] >= right or inset[2] <= left:
        return [column]
    x0, y0, x1, y1 = inset[0] - em, inset[1] - em / 2, inset[2] + em, inset[3] + em / 2
    beside = (left, y0, x0, y1) if x0 - left > right - x1 else (x1, y0, right, y1)
    return [(left, top, right, y0), beside, (left, y1, right, bottom)]


def _inset(sketch: Sketch, area: Box, is_picture: bool) -> None:
    if is_picture:
        figure(sketch, area)
    elif sketch.dice.chance(0.3):
        kind = sketch.dice.pick(BlockType.HEADING, BlockType.PARAGRAPH)
        sketch.add(kind, inside_frame(sketch, area, 0.4), sketch.new_story(), 1.5 * sketch.em, closing=".")
    else:
        scale = sketch.dice.pick(0.85, 0.9, 1, 1.1)
        Flow(sketch, scale, True).fill(
            under_title(sketch, inside_frame(sketch, area, 1 if scale == 1 else 0.7), 0.6), True
        )
