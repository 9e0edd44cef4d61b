"""Putting what was read from pixels into the page."""

import math
from functools import partial

import numpy as np
from msgspec.structs import replace

from docparse.model.document import Box
from docparse.model.geometry import Affine, Floats, as_boxes, centres_inside, grown, run_bounds, transform_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import held_pairs
from docparse.model.page import PageContent
from docparse.recover.clean.dewarp import FlatCanvas
from docparse.recover.ocr.image import TurnedCanvas, inverse, similarity
from docparse.recover.ocr.scan import Scan
from docparse.text.runs import find_runs, own_frames

_BODY_SIZE, _SMALLEST_BODY, _LARGEST_BODY = 10.5, 6.0, 15.0
_USUAL_SIDE = 842.0


def merge(content: PageContent, area: Box, scan: Scan, with_graphics: bool, may_turn: bool) -> PageContent:
    """If it `may_turn`, the page takes the scan's orientation and skew if the scan holds most of its text."""
    to_page = scan.to_page
    inside = [
        centres_inside(boxes, area) for boxes in (content.rules, content.fills, content.drawings, content.pictures)
    ]
    if may_turn and len(scan.glyphs) > (~content.glyphs.has(Flag.UNSEEN | Flag.SLANTED)).sum():
        content, to_new = _reframed(content, scan)
        to_page = to_new @ to_page
    if scan.warp:
        warp = scan.warp.after(inverse(to_page))
        # In two steps, a box would grow twice.
        to_display = partial(warp.warped_boxes, then=content.to_display)
        content = replace(content, canvas=FlatCanvas(content.canvas, warp), bend=to_display, to_display=np.eye(3))
    glyphs = _not_in_layer(_moved_glyphs(scan.glyphs, to_page), content.glyphs)
    kept = (content.rules, content.fills, content.drawings, content.pictures)
    if with_graphics:
        found = (scan.rules, scan.artwork.fills, scan.artwork.drawings, scan.artwork.pictures)
        rules, fills, drawings, pictures = (
            np.vstack([old[~gone], _moved(new, to_page)]) for old, gone, new in zip(kept, inside, found, strict=True)
        )
    else:
        rules, fills, drawings, pictures = (_not_lettering(boxes, glyphs) for boxes in kept)
    glyphs = _spliced(content.glyphs, glyphs)
    seals = ((tuple(_moved(as_boxes(seal.box), to_page)[0].tolist()), seal.text) for seal in scan.seals)
    content = replace(content, seals=(*content.seals, *seals))
    return replace(content, glyphs=glyphs, rules=rules, fills=fills, drawings=drawings, pictures=pictures)


def _parts(matrix: Affine) -> tuple[float, float, int]:
    """Scale, angle and the nearest number of quarter turns."""
    angle = math.atan2(matrix[1, 0], matrix[0, 0])
    return math.hypot(matrix[0, 0], matrix[1, 0]), angle, round(angle / (math.pi / 2))


def _reframed(content: PageContent, scan: Scan) -> tuple[PageContent, Affine]:
    points_per_pixel, angle, turn = _parts(scan.to_page)
    scale = _page_scale(float(np.median(scan.glyphs.size)) * points_per_pixel, max(content.width, content.height))
    if angle == 0 and scale == 1:
        return content, np.eye(3)
    width, height = (side * scale for side in (content.width, content.height)[:: -1 if turn % 2 else 1])
    to_new = similarity(width / 2, height / 2, -angle, scale) @ similarity(-content.width / 2, -content.height / 2)
    to_old = inverse(to_new)

    def moved_box(box: Box) -> Box:
        x0, y0, x1, y1 = _moved(as_boxes(box), to_new)[0].tolist()
        return x0, y0, x1, y1

    turned = replace(
        content,
        width=width,
        height=height,
        glyphs=_moved_glyphs(content.glyphs, to_new),
        canvas=TurnedCanvas(content.canvas, to_old),
        backdrop=None,
        comments=tuple((moved_box(box), text) for box, text in content.comments),
        seals=tuple((moved_box(box), text) for box, text in content.seals),
        unread=tuple(replace(margin, box=moved_box(margin.box)) for margin in content.unread),
        warnings=tuple(replace(warning, box=moved_box(warning.box)) for warning in content.warnings),
        links=tuple((moved_box(box), target) for box, target in content.links),
        tagged_headings=tuple((moved_box(box), level) for box, level in content.tagged_headings),
        to_display=content.to_display @ to_old,
        picture_dpi=content.picture_dpi / scale,
        rules=_moved(content.rules, to_new),
        fills=_moved(content.fills, to_new),
        drawings=_moved(content.drawings, to_new),
        pictures=_moved(content.pictures, to_new),
    )
    return turned, to_new


def _page_scale(body: float, longer_side: float) -> float:
    """A scan's size in points is often arbitrary. Bring it to where its text has a usual size."""
    if body < _SMALLEST_BODY:
        return _BODY_SIZE / body
    return min(1.0, max(_BODY_SIZE / body, _USUAL_SIDE / longer_side)) if body > _LARGEST_BODY else 1.0


def _moved(boxes: Floats, matrix: Affine, about: Floats | None = None) -> Floats:
    """Each box goes where the middle of `about`, or its own, goes. It turns only by quarters, so it stays tight."""
    scale, _, turn = _parts(matrix)
    square = similarity(angle=turn * math.pi / 2, scale=scale)
    about = boxes if about is None else about
    shift = (about[:, :2] + about[:, 2:]) / 2 @ (matrix - square)[:2, :2].T + matrix[:2, 2]
    return as_boxes(transform_boxes(boxes, square) + np.tile(shift, 2))


def _moved_glyphs(glyphs: Glyphs, matrix: Affine) -> Glyphs:
    """Run by run, so that every line stays level."""
    if not len(glyphs):
        return glyphs
    scale, _, turn = _parts(matrix)
    runs = find_runs(own_frames(glyphs), glyphs.size, glyphs.turn.astype(np.intp))
    about = np.repeat(run_bounds(glyphs.box, runs.starts), runs.counts, axis=0)
    return replace(
        glyphs,
        box=_moved(glyphs.box, matrix, about),
        ink=_moved(glyphs.ink, matrix, about),
        size=glyphs.size * np.float32(scale),
        turn=((glyphs.turn + turn % 4) % 4).astype(np.uint8),
    )


def _not_in_layer(read: Glyphs, layer: Glyphs) -> Glyphs:
    """A picture may repeat the text that is set over it, as a shadow does."""
    layer = layer[~layer.has(Flag.UNSEEN | Flag.SLANTED)]
    if not len(read) or not len(layer):
        return read
    under, repeated = np.zeros((2, len(read)), bool)
    for over, row in held_pairs(grown(layer.box, 0.4 * layer.size, 0 * layer.size), read.box):
        under[row] = repeated[row[read.code[row] == layer.code[over]]] = True
    runs = find_runs(own_frames(read), read.size, read.turn.astype(np.intp))
    shares = np.add.reduceat(np.stack([repeated, under]), runs.starts, axis=1, dtype=np.intp)
    return read[~(under & np.repeat(2 * shares[0] > shares[1], runs.counts))]


def _not_lettering(boxes: Floats, glyphs: Glyphs) -> Floats:
    """Without the outlines of the text that has now been read."""
    if not len(glyphs):
        return boxes
    runs = find_runs(own_frames(glyphs), glyphs.size, glyphs.turn.astype(np.intp))
    for line, size in zip(run_bounds(glyphs.box, runs.starts).tolist(), runs.size.tolist(), strict=True):
        margin = 0.3 * size
        boxes = boxes[
            ~((boxes[:, :2] >= np.array(line[:2]) - margin) & (boxes[:, 2:] <= np.array(line[2:]) + margin)).all(axis=1)
        ]
    return boxes


def _spliced(old: Glyphs, new: Glyphs) -> Glyphs:
    """The new text goes before the first of the old that lies below its start."""
    if not len(old) or not len(new):
        return new if len(new) else old
    below = np.flatnonzero(old.box[:, 1] > new.box[0, 3])
    at = int(below[0]) if len(below) else len(old)
    return Glyphs.concatenate([old[:at], new, old[at:]])
