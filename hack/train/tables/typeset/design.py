"""The choices that make up a table's look."""

from dataclasses import dataclass, replace

from hack.train.layout.typeset.dice import Dice
from hack.train.tables.typeset.canvas import Type
from hack.train.tables.typeset.material import Content

_RULES = {
    "grid": 4,
    "open grid": 1.2,
    "rows": 3,
    "three lines": 6,
    "groups": 2,
    "header": 1.5,
    "none": 3.5,
    "columns": 1.3,
    "some columns": 1.3,
    "boxed groups": 2.2,
    "box": 0.5,
    "underlines": 1,
}
GRIDS = ("grid", "open grid")
RULED_COLUMNS = (*GRIDS, "columns", "boxed groups")


@dataclass(frozen=True)
class Design:
    type: Type
    rules: str
    shading: str
    side: float
    end: float
    """The padding of a cell: left and right, and above and below."""
    figures: str
    headings: str
    text: str
    """How figures, headings and other text are aligned."""
    rise: float
    heading_rise: float
    """From 0 for the top of a row to 1 for its foot."""
    hang: float
    bold_headings: bool
    filling: bool
    """Whether it takes the whole width."""
    seed: int
    typed: bool = False
    """Laid out by hand, as auditors do the notes to a statement: narrow labels, underlining and blank lines."""


def choose_design(dice: Dice, type_: Type, content: Content, chinese: bool) -> Design:
    statement, wordy, em = content.kind == "statement", content.kind == "text", type_.size
    weights = _RULES | ({"underlines": 22} if statement else {}) | ({"grid": 8, "rows": 6} if wordy else {})
    if content.kind == "regression":
        weights = {"three lines": 8, "groups": 2, "columns": 1, "none": 1, "underlines": 1, "box": 1}
    choices = {"form": ["grid"], "column": ["grid", "three lines"], "boxed": ["grid", "grid", "open grid", "rows"]}
    allowed = content.rules or choices.get(content.kind)
    rules = dice.choice(allowed) if allowed else dice.weighted(weights)
    end = dice.pick(0, 0, 0.05, 0.1, dice.uniform(0, 0.3), dice.uniform(0.1, 0.7))
    if wordy and dice.chance(0.7):
        end = dice.uniform(0.1, 0.6)
    end += 0.08 * (rules in (*GRIDS, "rows"))
    side = dice.pick(dice.uniform(0.16, 0.45), 0.5, 0.6, dice.uniform(0.4, 1.5)) * (
        dice.pick(1, 0.5) if rules in RULED_COLUMNS else 1
    )
    side = 0.3 if type_.font == "Courier" and dice.chance(0.5) else side
    side = dice.uniform(0.14, 0.3) if content.kind == "tight" else side
    shadings = {"none": 10, "header": 3, "stripes": 6 if statement else 4, "cells": 1.5, "labels": 0.8}
    figures = dice.pick(*["right"] * (12 if statement else 2), "centre", "centre", "centre", "left", "point")
    text = dice.weighted({"left": 20 if statement else 5, "centre": 2, "justify": 3 if statement else 1.5})
    if statement and (not chinese or rules not in GRIDS):
        rise = dice.pick(1, 1, 1, 0, 0.5)
    elif content.kind == "fields":
        rise, text, figures = 0, "left", "left"
    elif rules == "underlines":
        rise = dice.pick(1, 1, 0)
    else:
        rise = dice.pick(0, 0.5, 0.5, 0.5, 0.5, 1) if chinese else dice.pick(0, 0, 0, 0.5, 0.5, 0 if wordy else 1)
    design = Design(
        type_,
        rules,
        "stripes" if content.kind == "striped" else dice.weighted(shadings),
        side * em,
        end * em,
        figures,
        dice.pick("same", "same", "centre", "centre", "centre", "left"),
        text,
        rise,
        dice.pick(0, 0.5, 0.5, 1, 1, 1 if statement else 0),
        dice.pick(0, 0, dice.uniform(0.5, 1.5)) * em * (text == "left"),
        dice.chance(0.55),
        content.kind == "fields" or (side != 0.3 and content.kind != "tight" and dice.chance(0.6)),
        dice.getrandbits(32),
    )
    if statement and rules in ("underlines", "none", "header") and dice.chance(0.7 if chinese else 0.15):
        design = replace(design, typed=True, figures="right", text="left", headings="same", rise=1, heading_rise=1)
        return replace(design, hang=dice.pick(1, 1, 1, 2, 0.5, 0) * em, end=dice.pick(0, 0, end) * em)
    return design
