"""From the odds of pairs to one order."""

import numpy as np

from docparse.model.geometry import Floats, Mask

_SURE, _NEXT_WEIGHT = 1.5, 1.0


def likeliest_order(later: Floats, following: Floats) -> list[int]:
    """Each step takes the passage that is likeliest to follow the last one, and to come before all that are left."""
    is_later = (later > 0).astype(np.float32)
    passages = _passages(np.where(is_later @ is_later > 0, -np.inf, np.minimum(later, following)))
    members = np.zeros((len(passages), len(later)), np.float32)
    for row, passage in zip(members, passages, strict=True):
        row[passage] = 1 / len(passage)
    before = -np.logaddexp(0, -(members @ later @ members.T))
    joints = following[np.ix_([each[-1] for each in passages], [each[0] for each in passages])]
    follows, lead = -_NEXT_WEIGHT * np.logaddexp(0, -joints), before.sum(axis=1)
    order: list[int] = []
    for _ in passages:
        order.append(chosen := int(np.argmax(lead + follows[order[-1]] if order else lead)))
        lead -= before[:, chosen]
        lead[chosen] = -np.inf
    return [piece for number in order for piece in passages[number]]


def doubts(later: Floats, is_text: Mask) -> Floats:
    """For each piece, in reading order, the largest chance that some text after it should be before it."""
    is_after = np.triu(np.outer(is_text, is_text), 1)
    return np.asarray(np.exp(-np.logaddexp(0, np.where(is_after, later, np.inf).min(axis=1))))


def _passages(odds: Floats) -> list[list[int]]:
    """Runs of pieces that surely follow one another, with none between. So a side box keeps its title."""
    by_first, by_last = ({piece: [piece] for piece in range(len(odds))} for _ in range(2))
    is_sure = odds > _SURE
    for last, first in np.argwhere(is_sure)[np.argsort(-odds[is_sure])].tolist():
        if last in by_last and first in by_first and by_last[last][0] != first:
            joined = by_last.pop(last) + by_first.pop(first)
            by_first[joined[0]] = by_last[joined[-1]] = joined
    return list(by_first.values())
