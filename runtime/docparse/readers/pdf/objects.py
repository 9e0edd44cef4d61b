"""A page's objects, with Form XObjects opened up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray

from docparse.model.geometry import Affine, Floats, Indexes, Mask, run_bounds, transform_boxes
from docparse.model.grouping import ranks
from docparse.readers.pdf import calls
from docparse.readers.pdf.calls import Handle

UNCLIPPED = np.array([-1e9, -1e9, 1e9, 1e9], np.float32)
FAINTEST_ALPHA = 8
_INWARD = np.array([1, 1, -1, -1], np.float32)


class PageObjects(Struct, frozen=True):
    """In the order in which they are drawn."""

    address: Indexes
    type: Indexes
    to_page: NDArray[np.float64]
    """(n, 3, 3): from the space of the form that holds the object to the page's."""
    clip: Floats
    """(n, 4): the bounds of all that clips it, in page space."""
    parent: Indexes
    """The address of the form that holds it, or 0."""
    root: Indexes
    """The position, among the page's own objects, of itself or its outermost form."""

    def __getitem__(self, rows: Indexes | Mask) -> "PageObjects":
        return PageObjects(*(column[rows] for column in astuple(self)))

    def of_type(self, type: int) -> "PageObjects":
        return self[self.type == type]

    def rows_of(self, addresses: Indexes) -> Indexes:
        order = np.argsort(self.address)
        rows: Indexes = order[np.searchsorted(self.address, addresses, sorter=order).clip(max=len(order) - 1)]
        return rows


def read_objects(page: Handle) -> PageObjects:
    count = calls.bound("FPDFPage_CountObjects")(page)
    address = calls.addresses("FPDFPage_GetObject", repeat(page), range(count))
    parts = _walk(address, np.eye(3), UNCLIPPED, 0, np.arange(count))
    return PageObjects(*map(np.concatenate, zip(*parts, strict=True)))


def _walk(
    address: Indexes, to_page: Affine, outer_clip: Floats, parent: int, root: Indexes
) -> Iterator[list[NDArray[Any]]]:
    objects = calls.handles(address)
    types = calls.integers("FPDFPageObj_GetType", objects)
    clips = intersect(_clips(objects, to_page), outer_clip)
    matrices, parents = to_page[None].repeat(len(address), axis=0), np.full(len(address), parent)
    columns: list[NDArray[Any]] = [address, types, matrices, clips, parents, root]
    start, forms = 0, np.flatnonzero(types == pdfium.FPDF_PAGEOBJ_FORM)
    if len(forms):
        clips[forms[is_transparent(calls.handles(address[forms]))]] = -UNCLIPPED
    for row in forms.tolist():
        yield [column[start:row] for column in columns]
        form, start = objects[row], row + 1
        count = max(calls.bound("FPDFFormObj_CountObjects")(form), 0)
        children = calls.addresses("FPDFFormObj_GetObject", repeat(form), range(count))
        to_form = to_page @ read_matrices([form])[0]
        yield from _walk(children, to_form, clips[row], int(address[row]), np.full(count, root[row]))
    yield [column[start:] for column in columns]


def is_transparent(objects: list[Handle]) -> Mask:
    """Which are filled so thinly that nothing shows."""
    transparent: Mask = read_colors("FPDFPageObj_GetFillColor", objects)[:, 3] < FAINTEST_ALPHA
    if transparent.any():  # Zeros also mean that the colour was never set.
        transparent &= calls.integers("FPDFPageObj_HasTransparency", objects) != 0
    return transparent


def set_active(addresses: Indexes, active: bool) -> None:
    """PDFium neither draws an inactive object nor reads its text."""
    calls.integers("FPDFPageObj_SetIsActive", calls.handles(addresses), repeat(int(active)))


@contextmanager
def left_out(addresses: Indexes) -> Iterator[None]:
    set_active(addresses, False)
    try:
        yield
    finally:
        set_active(addresses, True)


def innermost_marks(addresses: Indexes, wanted: Callable[[Handle], bool]) -> Indexes:
    """For each object, the address of the last marked-content sequence around it that is wanted, or 0."""
    counts = calls.integers("FPDFPageObj_CountMarks", calls.handles(addresses)).clip(0)
    if not counts.any():
        return counts
    owner = np.repeat(np.arange(len(addresses)), counts)
    marks = calls.addresses("FPDFPageObj_GetMark", calls.handles(addresses[owner]), ranks(counts).tolist())
    distinct, which = np.unique(marks, return_inverse=True)
    chosen = np.fromiter(map(wanted, calls.handles(distinct)), bool)[which]
    found = np.zeros(len(addresses), np.intp)
    found[owner[chosen]] = marks[chosen]
    return found


def read_bounds(objects: PageObjects, to_content: Affine) -> Floats:
    count = len(objects.address)
    boxes = calls.outputs("FPDFPageObj_GetBounds", np.float32, [1, 1, 1, 1], count, calls.handles(objects.address))
    return transform_boxes(boxes, to_content @ objects.to_page)


def read_matrices(objects: list[Handle]) -> NDArray[np.float64]:
    values = calls.outputs("FPDFPageObj_GetMatrix", np.float32, [6], len(objects), objects)
    matrices = np.zeros((len(objects), 3, 3))
    matrices[:, :2] = values.reshape(-1, 3, 2).transpose(0, 2, 1)
    matrices[:, 2, 2] = 1
    return matrices


def read_points(segments: list[Handle]) -> Floats:
    return calls.outputs("FPDFPathSegment_GetPoint", np.float32, [1, 1], len(segments), segments)


def read_colors(name: str, objects: list[Handle]) -> NDArray[np.uint32]:
    """(n, 4): red, green, blue and alpha."""
    return calls.outputs(name, np.uint32, [1, 1, 1, 1], len(objects), objects)


def intersect(boxes: Floats, others: Floats) -> Floats:
    """Where they do not meet, the result has a negative side."""
    shared: Floats = np.maximum(boxes * _INWARD, others * _INWARD) * _INWARD
    return shared


def _clips(objects: list[Handle], to_page: Affine) -> Floats:
    boxes = UNCLIPPED[None].repeat(len(objects), axis=0)
    clips = calls.handles(calls.addresses("FPDFPageObj_GetClipPath", objects))
    depths = calls.integers("FPDFClipPath_CountPaths", clips)
    for depth in range(depths.max(initial=0)):
        rows = np.flatnonzero(depths > depth)
        clipped = [clips[row] for row in rows.tolist()]
        # Objects under one clipping path share its points, so the first point's address names the path.
        first_points = calls.addresses("FPDFClipPath_GetPathSegment", clipped, repeat(depth), repeat(0))
        _, examples, shared = np.unique(first_points, return_index=True, return_inverse=True)
        paths = _clip_bounds([clipped[example] for example in examples.tolist()], depth)
        boxes[rows] = intersect(boxes[rows], transform_boxes(paths, to_page)[shared])
    return boxes


def _clip_bounds(clips: list[Handle], depth: int) -> Floats:
    counts = calls.integers("FPDFClipPath_CountPathSegments", clips, repeat(depth)).clip(0)
    repeated = chain.from_iterable(map(repeat, clips, counts.tolist()))
    segments = calls.addresses("FPDFClipPath_GetPathSegment", repeated, repeat(depth), ranks(counts).tolist())
    points, drawn = read_points(calls.handles(segments)), counts > 0
    boxes = UNCLIPPED[None].repeat(len(clips), axis=0)
    boxes[drawn] = run_bounds(np.hstack([points, points]), (counts.cumsum() - counts)[drawn])
    return boxes
