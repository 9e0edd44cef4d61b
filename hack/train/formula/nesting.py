"""The groups that are open at each token. A small model miscounts braces, so it is told, and kept to legal tokens.

A stack is one integer, whose digits in base KINDS are the open groups, the innermost last.
"""

from enum import IntEnum

import torch
from torch import Tensor

from hack.train.formula.vocabulary import END, PAD, START, STYLES, TOKENS

KINDS = 16
_DEEPEST = 14


class Group(IntEnum):
    NONE = 0
    ABOVE = 1
    BELOW = 2
    FIRST_ARGUMENT = 3
    SECOND_ARGUMENT = 4
    DEGREE = 5
    ROOT = 6
    STYLE = 7
    ACCENT = 8
    MATRIX = 9
    ALIGNED = 10


_OPENS = {
    "^{": Group.ABOVE,
    "_{": Group.BELOW,
    **dict.fromkeys((r"\frac{", r"\binom{", r"\overset{", r"\underset{"), Group.FIRST_ARGUMENT),
    "}{": Group.SECOND_ARGUMENT,
    r"\sqrt[": Group.DEGREE,
    **dict.fromkeys((r"\sqrt{", "]{"), Group.ROOT),
    **{name + "{": Group.STYLE for name in STYLES},
    r"\begin{matrix}": Group.MATRIX,
    r"\begin{aligned}": Group.ALIGNED,
    r"\{": Group.NONE,
}
_CLOSES = {
    "}": {Group.ABOVE, Group.BELOW, Group.SECOND_ARGUMENT, Group.ROOT, Group.STYLE, Group.ACCENT},
    "}{": {Group.FIRST_ARGUMENT},
    "]{": {Group.DEGREE},
    r"\end{matrix}": {Group.MATRIX},
    r"\end{aligned}": {Group.ALIGNED},
}
_ONLY_IN = _CLOSES | {END: {Group.NONE}, "&": {Group.MATRIX}, r"\\": {Group.MATRIX, Group.ALIGNED}, PAD: {}, START: {}}
_PUSHES = torch.tensor([_OPENS.get(token, Group.ACCENT if token.endswith("{") else Group.NONE) for token in TOKENS])
_POPS = torch.tensor([KINDS if token in _CLOSES else 1 for token in TOKENS])
_SHIFTS = torch.where(_PUSHES > 0, KINDS, 1)
PENALTIES = torch.tensor([[0.0 if top in _ONLY_IN.get(t, {top}) else -1e4 for t in TOKENS] for top in range(KINDS)])
"""By the innermost group: what to add to the score of each token."""


def advance(stack: Tensor, token: Tensor) -> Tensor:
    return stack.div(_POPS[token], rounding_mode="trunc") % KINDS**_DEEPEST * _SHIFTS[token] + _PUSHES[token]


def stacks_after(tokens: Tensor) -> Tensor:
    stacks = [torch.zeros_like(tokens[:, 0])]
    for column in tokens.T:
        stacks.append(advance(stacks[-1], column))
    return torch.stack(stacks[1:], dim=1)
