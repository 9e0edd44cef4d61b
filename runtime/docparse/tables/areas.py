"""Where to look for tables: the layout model's proposals, reconciled with the frames that rules draw."""

from dataclasses import dataclass

import numpy as np

from docparse.document import Box
from docparse.geometry import Indexes, Mask, as_boxes, bounds
from docparse.tables import cues
from docparse.tables.frames import find_frames
from docparse.tables.view import View

_FRAMED_SHARE = 0.6
_PROSE_WORDS = 5


@dataclass(frozen=True, slots=True)
class Area:
    segments: Indexes
    frame: Box | None
    proposed: bool


def find_areas(view: View, proposal: Indexes) -> list[Area]:
    """`proposal` numbers the proposed table that each segment is in, or is negative. Framed areas come first."""
    frames, parts = find_frames(view, proposal >= 0)
    members = [view.segment_index.inside(frame) for frame in frames]
    frame_of = np.full(len(proposal), -1)
    for number, inside in enumerate(members):
        frame_of[inside] = number
    loose = []
    for number in np.unique(proposal[proposal >= 0]).tolist():
        own = np.flatnonzero(proposal == number)
        if not view.faces(own):
            continue
        framed = frame_of[own] >= 0
        touched = np.unique(frame_of[own[framed]]).tolist()
        if len(touched) == 1:
            outside = _without_prose_beside(view, own[~framed], frames[touched[0]])
            members[touched[0]] = np.union1d(members[touched[0]], outside)
        elif touched and framed.mean() < _FRAMED_SHARE:
            members[touched[0]] = np.unique(np.concatenate([own, *(members[frame] for frame in touched)]))
            frames[touched[0]] = bounds(as_boxes([frames[frame] for frame in touched]))
            for frame in touched[1:]:
                members[frame] = own[:0]
        loose.append(Area(own, None, True))
    pairs = [*zip(members, frames, strict=True), *((view.segment_index.inside(part), part) for part in parts)]
    return [Area(inside, frame, _mostly(proposal[inside] >= 0)) for inside, frame in pairs if len(inside)] + loose


def _mostly(mask: Mask) -> bool:
    return bool(mask.mean() > 0.5)


def _without_prose_beside(view: View, outside: Indexes, frame: Box) -> Indexes:
    """Row labels may stand outside a frame; a column of running text is no part of it."""
    boxes = view.segment_index.boxes[outside]
    keep = np.ones(len(outside), bool)
    for side in (boxes[:, 2] < frame[0], boxes[:, 0] > frame[2]):
        words = [cues.word_count(view.segments.text[segment]) for segment in outside[side].tolist()]
        if words and np.median(words) >= _PROSE_WORDS:
            keep &= ~side
    return outside[keep]
