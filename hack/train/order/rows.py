"""Designs that are read across."""

from docparse.model.document import BlockType, Box
from hack.train.order.areas import inside_frame, parts, under_title
from hack.train.order.flow import Flow, Sketch


def cards(sketch: Sketch, area: Box) -> None:
    """A grid that is read by rows, unless its numbers run down. A card may be a picture, an author or an address."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    across = parts(left, right, [1] * dice.randint(2, min(int((right - left) / em / 9), 4)), em * dice.uniform(1, 3))
    down = parts(top, bottom, [1] * dice.randint(1, min(int((bottom - top) / em / 9) + 1, 3)), em * dice.uniform(1, 3))
    cells = [(x0, y0, x1, y1) for y0, y1 in down for x0, x1 in across]
    numbered, framed, align = dice.chance(0.3), dice.chance(0.3), dice.pick(0, 0, 0.5)
    if numbered and dice.chance(0.4):
        cells.sort()
    icon, body = dice.pick("", "", "above", "beside"), dice.pick("prose", "prose", "lines", "lines", "picture", "")
    title, size = dice.pick(BlockType.HEADING, BlockType.HEADING, BlockType.PARAGRAPH), em * dice.pick(1, 1.2, 1.5)
    gap = dice.pick(0.3, 0.3, 1, 2.5)
    titles = dice.pick(0, 0, sketch.new_story())
    for number, cell in enumerate(cells[: len(cells) - dice.chance(0.2)], 1):
        (x0, y0, x1, y1), story = inside_frame(sketch, cell, framed), sketch.new_story()
        if body == "picture":
            sketch.picture((x0, y0, x1, y1), True)
            continue
        if icon == "above":
            sketch.add(BlockType.FIGURE, (x0, y0, x1, y0 := y0 + 0.4 * (y1 - y0)), story)
        elif icon:
            sketch.add(BlockType.FIGURE, (x0, y0, x0 + 2.5 * em, y0 + 2.5 * em), story)
            x0 += 3 * em
        y0 = sketch.line(title, (x0, y0 + em / 3, x1, y1), titles or story, size, align, f"{number}." * numbered)
        y0 += em * gap
        story, y1 = dice.pick(story, sketch.new_story()), y0 + (y1 - y0) * dice.uniform(0.4, 1)
        if body == "prose":
            flow = Flow(sketch, 1, True)
            flow.story = story
            flow.fill((x0, y0, x1, y1), True)
        for _ in range(dice.randint(1, 6) * (body == "lines")):
            if y0 + em < y1:
                y0 = sketch.line(BlockType.PARAGRAPH, (x0, y0, x1, y1), story, em, align) + em / 3


def form(sketch: Sketch, area: Box) -> None:
    """Rows of a label or question and its answers. The answers are often drawn after all the labels."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    stops = parts(left, right, [dice.pick(0.4, 1, 1, 2, 5, 8), *[1] * dice.few(1, 4)], em)
    stories = [sketch.new_story() for _ in stops] if dice.chance(0.5) else [sketch.new_story()] * len(stops)
    level, space = dice.pick(0, 0, 0.5, 1), em * dice.pick(0.1, 0.3, 1, 2)
    answered = dice.pick(0.9, 1, 0.4, 0.15) if stops[0][1] - left > 25 * em else 0.9
    openings = [dice.pick("☐", "☐", "2020", "", "", "$", "_") for _ in stops]
    ruled, boxed, loose, numbered, scattered = (dice.chance(0.3) for _ in range(5))
    closing, longest = dice.pick(":", "?", "", ".", "1"), dice.pick(0, 1, 2, 4)
    kinds = [dice.pick(BlockType.PARAGRAPH, BlockType.PARAGRAPH, BlockType.LIST_ITEM) for _ in stops]
    for row in range(1, dice.randint(3, int(14 / answered))):
        if (height := em * (1.1 + 1.2 * dice.few(0, longest))) > bottom - top:
            break
        if dice.chance(0.07):
            top = sketch.line(BlockType.HEADING, (left, top, right, bottom), stories[0], em) + space
        if loose:
            stops = parts(left, right, [dice.uniform(1, 3) for _ in range(dice.randint(1, len(stories)))], em)
        answers = [
            each for each in list(zip(stops, stories, openings, kinds, strict=False))[1:] if dice.chance(answered)
        ]
        x0, x1 = left + em * dice.pick(0, 0, 0, 1.5), stops[0][1] if answers or dice.chance(0.6) else right
        box = (x0, top, x0 + (x1 - x0) * dice.pick(1, dice.uniform(0.3 if height < 2 * em else 0.85, 1)), top + height)
        sketch.add(kinds[0], box, stories[0], em, f"{row}." * numbered, dice.pick(closing, closing, closing, ""))
        for (x0, x1), story, opening, kind in answers:
            y0, width = top + level * (height - 1.1 * em), min(x1 - x0, em * dice.uniform(1, 12))
            story = sketch.new_story() if scattered else story
            sketch.add(kind, (x0, y0, x0 + width, y0 + 1.1 * em), story, em, opening, "1" * (opening in ("2020", "$")))
            if boxed:
                sketch.frames.append((x0 - 2, y0 - 1, x1, y0 + 1.2 * em))
        top += height + space
        if ruled:
            sketch.rules.append((left, top - space / 2, right, top - space / 2))


def parties(sketch: Sketch, area: Box) -> None:
    """A seller and a buyer, or two signatures: titles side by side, each over its own lines."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    size, gap, pitch = em * dice.pick(1, 1, 1.2, 1.5), em * dice.pick(0.3, 1, 2, 3.5), em * dice.uniform(1.3, 2.5)
    is_whole = dice.chance(0.4)
    for x0, x1 in parts(left, right, [1] * dice.pick(2, 2, 2, 3), 2 * em):
        story, y0, full = sketch.new_story(), top + 1.2 * size + gap, dice.chance(0.3)
        sketch.add(
            BlockType.HEADING,
            (x0, top, x0 + (x1 - x0) * dice.uniform(0.2 + 0.8 * full, 1), top + 1.2 * size),
            story,
            size,
        )
        lines = min(dice.randint(1, 7), max(int((bottom - y0) / pitch), 1))
        for line in range(1 if is_whole else lines):
            y1 = y0 + pitch * (lines - 1 if is_whole else line) + 1.1 * em
            box = (x0, y0 + pitch * line, x0 + (x1 - x0) * dice.uniform(0.3 + 0.7 * full, 1), y1)
            sketch.add(BlockType.PARAGRAPH, box, story, closing=dice.pick("", "1", "."))


def paired(sketch: Sketch, area: Box) -> None:
    """A table of prose that layout did not find."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    columns, story = parts(left, right, [dice.uniform(1, 2) for _ in range(dice.few(2, 3))], em), sketch.new_story()
    tallest_row = dice.pick(4, 6, 6, 18)
    while (height := em * dice.uniform(1.2, tallest_row)) < bottom - top and dice.chance(0.9):
        tallest = dice.choice(columns)
        for x0, x1 in columns:
            y1 = top + (height if (x0, x1) == tallest else dice.uniform(1.1 * em, height))
            drop = min(dice.pick(0, 0, 0, 1.5 * em), y1 - top - 1.1 * em) * (x0 > left)
            box = (x0, top + drop, x1 - em * dice.pick(0, dice.random()), y1 + drop)
            sketch.add(BlockType.PARAGRAPH, box, story, closing=dice.pick(".", ".", ""))
        top += height + em * (dice.uniform(0.5, 1.5) if tallest_row < 18 else dice.uniform(1, 7))


def letter(sketch: Sketch, area: Box) -> None:
    """One column of short pieces, some at the left and some at the right, as are a date, totals and a signature."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    for _ in range(dice.randint(2, 6)):
        story, (x0, x1) = sketch.new_story(), dice.choice(parts(left, right, [1, 1], em * dice.uniform(1, 8)))
        for _ in range(dice.few(1, 4)):
            if bottom - top > 4 * em:
                kind = dice.pick(*[BlockType.PARAGRAPH] * 3, BlockType.HEADING, BlockType.FIGURE, BlockType.TABLE)
                top = sketch.line(kind, (x0, top, x1, bottom), story, em, dice.pick(0, 0, 1)) + em * dice.random()
        top += em * dice.uniform(0, 4)


def questions(sketch: Sketch, area: Box) -> None:
    """An exam: each question, then its options in rows, and perhaps a figure at the right."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    story, first, leading = sketch.new_story(), dice.randint(1, 20), em * dice.uniform(1.3, 2)
    for number in range(first, first + 6):
        across, edge = dice.pick(1, 2, 2, 4), right - (right - left) * dice.pick(0, 0, 0.3)
        start = top + leading * dice.few(1, 4)
        if (end := start + leading * 4 / across) > bottom:
            break
        box = (left, top, right - (right - left) * dice.pick(0, 0.4 * dice.random()), start - leading + 1.1 * em)
        sketch.add(BlockType.LIST_ITEM, box, story, em, f"{number}.", dice.pick(")", "?", ""))
        for position, letter in enumerate("ABCD"):
            x0, x1 = parts(left + em, edge, [1] * across, em)[position % across]
            y0 = start + leading * (position // across)
            box = (x0, y0, x0 + (x1 - x0) * dice.uniform(0.3, 1), y0 + 1.1 * em)
            sketch.add(dice.pick(BlockType.LIST_ITEM, BlockType.PARAGRAPH), box, story, em, f"{letter}.")
        if edge < right:
            sketch.picture((edge + em, start, right, end), False)
        top = end + em / 2


def illustrated(sketch: Sketch, area: Box) -> None:
    """Rows of a picture beside its text, as in a catalogue or a list of steps."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    side, share = dice.pick(0, 0, 1), dice.uniform(0.2, 0.9)
    for y0, y1 in parts(top, bottom, [1] * dice.randint(1, min(int((bottom - top) / em / 8) + 1, 4)), 1.5 * em):
        for position, (x0, x1) in enumerate(parts(left, right, [1, share] if side else [share, 1], em)):
            if position == side:
                sketch.picture((x0, y0, x1, y1), dice.chance(0.2))
            elif position and dice.chance(0.3):
                box = (x0, y0, x1, y0 + (y1 - y0) * dice.uniform(0.2, 0.6))
                sketch.add(dice.pick(BlockType.CAPTION, BlockType.PARAGRAPH), box, sketch.new_story(), closing=".")
            else:
                Flow(sketch, 1, True).fill(
                    under_title(sketch, (x0, y0, x1, y0 + (y1 - y0) * dice.uniform(0.6, 1)), 0.7), True
                )
