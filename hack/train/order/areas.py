"""Dividing, heading and framing an area of an imagined page."""

from itertools import accumulate, pairwise

from docparse.model.document import BlockType, Box
from hack.train.order.flow import Sketch


def parts(start: float, stop: float, shares: list[float], gap: float) -> list[tuple[float, float]]:
    unit = (stop - start + gap) / sum(shares)
    return [(start + a * unit, start + b * unit - gap) for a, b in pairwise([0, *accumulate(shares)])]


def under_title(sketch: Sketch, area: Box, chance: float) -> Box:
    """What is left under a title, if it gets one."""
    (left, top, right, bottom), dice, em = area, sketch.dice, sketch.em
    if bottom - top > 7 * em and dice.chance(chance):
        align, story = dice.pick(0, 0, 0.5), sketch.new_story()
        top = sketch.line(BlockType.HEADING, area, story, em * dice.pick(1, 1.1, 1.3, 1.6, 2.2), align) + em / 2
        if dice.chance(0.15):
            sketch.pieces[-1].box = (left, area[1], right, top - em / 2)
        sketch.frames += [(left - 3, area[1] - 3, right + 3, top - 1)] * dice.chance(0.15)
        if bottom - top > 10 * em and dice.chance(0.25):
            kind, story = dice.pick(BlockType.PARAGRAPH, BlockType.HEADING), dice.pick(story, sketch.new_story())
            top = sketch.line(kind, (left, top, right, bottom), story, em, dice.pick(align, align, 1)) + em / 4
        if dice.chance(0.15):
            sketch.rules.append((left, top, right, top))
        top += em * dice.pick(-0.2, 0.2, 1.5 * dice.random())
    return left, top, right, bottom


def inside_frame(sketch: Sketch, area: Box, chance: float) -> Box:
    if not sketch.dice.chance(chance):
        return area
    sketch.frames.append(area)
    pad = sketch.em * 0.6
    return area[0] + pad, area[1] + pad, area[2] - pad, area[3] - pad
