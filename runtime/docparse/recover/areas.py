"""Which parts of a page hold text that its text layer lacks. Sound pages get no further than a few sums."""

import zlib
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from msgspec import Struct

from docparse.model.document import Box
from docparse.model.geometry import Floats, Mask, areas, as_boxes, bounds, centres_inside, run_bounds
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import components, group_bounds, held_by_any, renumber, run_lengths, touching
from docparse.model.page import PageContent
from docparse.recover.lettering import Print, glance, measure_print
from docparse.text.runs import starts_of
from docparse.text.slants import find_watermarks

_GRID = 48
_SCAN_SHARE, _MOST_OF_PAGE, _NOTABLE_SHARE = 0.3, 0.6, 0.1
_FEWEST_HIDDEN = 10
_MARGIN, _WIDEST_LOGO = 0.11, 0.5
_MOST_TILES, _MOST_STRIPS = 500, 8
_LEAST_STRIP_RATIO = 4.5
# Lengths are in points.
_SMALLEST_FIGURE = 24.0
_NARROWEST_PRINT, _LOWEST_PRINT = 50.0, 6.0
_TALLEST_LOGO, _WIDEST_EMBLEM = 60.0, 180.0
_LARGEST_LETTER = 80.0

_FEWEST_LETTERS, _LONG_LINE, _HEADING_LETTERS = 4, 25, 12
_HEADING_HEIGHT = 1.15
_FOOT_OF_PAGE = 0.85
"""Large lettering below this is a logo."""


class Area(Struct, frozen=True):
    box: Box
    what: str
    """For messages."""
    scanned: bool = False
    """Its rules and pictures are in its pixels too."""
    required: bool = True
    """Text is lost if it goes unread. Otherwise it is still there as a figure."""
    is_pasted: bool = False
    """It was chosen for how it looks. Text that lies under it is no scanner's."""
    margin_lines: tuple[int, ...] = ()
    """A digest of each of its lines, if all are in the top or bottom margin."""


class Survey(Struct, frozen=True):
    to_read: list[Area]
    unexplained: list[Box]
    """Lettering that is left to the figure that it is part of."""
    strips: tuple[Box, ...] = ()
    """Small pictures in the margins that are shaped like a line of text. They are too common to be looked at."""


def find_areas(content: PageContent, figures: bool, pasted: bool) -> Survey:
    """`figures` adds every picture, and `pasted` those that look like print."""
    if not len(content.pictures) and not len(content.drawings):
        return Survey([], [])
    seen = content.glyphs[~content.glyphs.has(Flag.UNSEEN) & ~find_watermarks(content.glyphs)]
    look = cache(partial(_look_for_print, content, seen))
    found, unexplained = _scanned_area(content, seen, look), list[Box]()
    if not found:
        outlined, unexplained = _outlined_areas(content, seen)
        found = [Area(box, "text drawn as outlines", margin_lines=_margin_lines(content, box)) for box in outlined]
        if not found and not len(seen):
            return Survey(_wordless_page(content), [])
        found += [Area(tuple(box), "a stamp", required=False) for box in _outside(found, content.stamps).tolist()]
    sized = _print_sized(_outside(found, content.pictures))
    width, height = (sized[:, 2:] - sized[:, :2]).T
    is_logo = _in_margin(sized, content) & (height < _TALLEST_LOGO) & (width < _WIDEST_LOGO * content.width)
    for box in sized[~is_logo].tolist() if pasted else ():
        lettering = look(tuple(box))
        if lettering.is_text:
            found.append(Area(tuple(box), "pictures of text", scanned=True, required=False, is_pasted=True))
        elif lettering.is_wordy and not figures:
            unexplained.append(tuple(box))
    if figures:
        pictures = content.pictures[(content.pictures[:, 2:] - content.pictures[:, :2]).min(axis=1) >= _SMALLEST_FIGURE]
        found += [Area(tuple(box), "figures") for box in _outside(found, pictures).tolist()]
    is_strip = is_logo & (width > np.minimum(_LEAST_STRIP_RATIO * height, _WIDEST_EMBLEM))
    strips = _outside(found, sized[is_strip])[:_MOST_STRIPS].tolist() if is_strip.any() else []
    return Survey(found, unexplained, tuple(tuple(box) for box in strips if not centres_inside(seen.box, box).any()))


def whole_page(content: PageContent) -> Box:
    return 0.0, 0.0, content.width, content.height


def around(lines: Floats, content: PageContent) -> Box:
    """With room for a short line above or below."""
    x0, y0, x1, y1 = bounds(lines)
    reach = 2 * float((lines[:, 3] - lines[:, 1]).max())
    return max(x0 - reach, 0), max(y0 - reach, 0), min(x1 + reach, content.width), min(y1 + reach, content.height)


def _outside(found: list[Area], boxes: Floats) -> Floats:
    return boxes[~held_by_any(as_boxes([area.box for area in found]), boxes)]


def _picture_share(content: PageContent) -> float:
    """Scanners cut a page into strips or layers, so this is the share that any picture covers."""
    covered = np.zeros((_GRID, _GRID), bool)
    cells = np.rint(content.pictures / np.tile([content.width, content.height], 2) * _GRID).astype(int).clip(0)
    for x0, y0, x1, y1 in cells[(cells[:, 2:] > cells[:, :2]).all(axis=1)].tolist():
        covered[y0:y1, x0:x1] = True
    return float(covered.mean())


def _scanned_area(content: PageContent, seen: Glyphs, look: Callable[[Box], Print]) -> list[Area]:
    page_area = content.width * content.height
    if areas(content.pictures).sum() < _SCAN_SHARE * page_area or (share := _picture_share(content)) < _SCAN_SHARE:
        return []
    sizes = areas(content.pictures)
    box = bounds(content.pictures[sizes >= 0.05 * sizes.max()])
    if not len(seen):
        return [Area(whole_page(content), "scanned text", scanned=True)]
    hidden = content.glyphs.has(Flag.INVISIBLE) & ~content.glyphs.has(Flag.CLIPPED | Flag.COVERED)
    if (hidden & centres_inside(content.glyphs.box, box)).sum() >= max(_FEWEST_HIDDEN, len(seen)):
        return [Area(box, "scanned text", scanned=True)]
    # Pictures that are laid out on a page are judged one by one.
    if areas(as_boxes(box))[0] > 1.15 * share * page_area:
        return []
    lettering = look(box)
    # About two letters go to a line's height.
    is_most = 2 * lettering.length > len(seen)
    if lettering.is_text or (is_most and share > _MOST_OF_PAGE and lettering.is_scan):
        return [Area(box, "scanned text", scanned=True, required=is_most, is_pasted=True)]
    return []


def _print_sized(pictures: Floats) -> Floats:
    """Pictures that could hold a line of text, with tiles joined."""
    if 1 < len(pictures) <= _MOST_TILES:
        group = renumber(components(len(pictures), *np.nonzero(touching(pictures, 0.5))))
        whole = group_bounds(pictures, group)
        tiled = np.bincount(group, areas(pictures)) > 0.95 * areas(whole)
        pictures = np.vstack([whole[tiled], pictures[~tiled[group]]])
    width, height = (pictures[:, 2:] - pictures[:, :2]).T
    return as_boxes(pictures[(width > _NARROWEST_PRINT) & (height > _LOWEST_PRINT)])


def _in_margin(boxes: Floats, content: PageContent) -> Mask:
    return np.logical_or(boxes[:, 3] < _MARGIN * content.height, boxes[:, 1] > (1 - _MARGIN) * content.height)


def _margin_lines(content: PageContent, area: Box) -> tuple[int, ...]:
    shapes = np.vstack([content.drawings, content.pictures])
    lines, letters = _lettering(shapes)
    inside = centres_inside(lines, area)
    if not _in_margin(lines[inside], content).all():
        return ()
    lines = lines[inside & (letters >= _HEADING_LETTERS)]
    sides = np.rint(4 * (shapes[:, 2:] - shapes[:, :2])).astype(np.int16)
    return tuple(zlib.crc32(sides[centres_inside(shapes, line)].tobytes()) for line in lines.tolist())


def _look_for_print(content: PageContent, seen: Glyphs, box: Box) -> Print:
    """What the text layer does not account for in this box."""
    grey, scale = glance(content.backdrop or content.canvas, box)
    known = seen.box[centres_inside(seen.box, box)]
    is_large = areas(as_boxes(box))[0] > _NOTABLE_SHARE * content.width * content.height
    if len(known) and box[3] - box[1] > (1 - _MARGIN) * content.height:  # A letterhead, or a slide's design.
        rims = [(0, 0, content.width, _MARGIN * content.height), (0, (1 - _MARGIN) * content.height, *box[2:])]
        known = np.vstack([known, as_boxes(rims)])
    known = (known - np.tile(box[:2], 2)) * scale
    across = measure_print(grey, known)
    if is_large and not across.is_text and across.length > 0:
        down = measure_print(np.ascontiguousarray(grey.T), known[:, [1, 0, 3, 2]])
        across = down if down.is_text and down.in_prose > across.in_prose else across
    return across


def _wordless_page(content: PageContent) -> list[Area]:
    """Nothing else on it can be lost, so it is read in any case; a mere logo or chart is not missed if it cannot be."""
    page = whole_page(content)
    required = _picture_share(content) >= _NOTABLE_SHARE or measure_print(glance(content.canvas, page)[0]).is_scan
    return [Area(page, "pictures and no text layer", required=required)]


def _outlined_areas(content: PageContent, seen: Glyphs) -> tuple[list[Box], list[Box]]:
    """Lines and headings drawn as shapes; and the labels of charts, which are short and small and are left to them."""
    lines, letters = (
        np.concatenate(parts) for parts in zip(*map(_lettering, (content.drawings, content.pictures)), strict=True)
    )
    if not len(lines):
        return [], []
    if letters.sum() > len(seen) and letters.max() >= _HEADING_LETTERS:
        return [whole_page(content)], []
    chosen: Mask = letters >= _LONG_LINE
    in_body = lines[:, 3] < _FOOT_OF_PAGE * content.height
    if len(seen):
        large = lines[:, 3] - lines[:, 1] > _HEADING_HEIGHT * float(np.median(seen.size))
        chosen |= (letters >= _HEADING_LETTERS) & large & in_body
    read = [around(lines[centres_inside(lines, around(lines[chosen], content))], content)] if chosen.any() else []
    left = lines[(letters >= _HEADING_LETTERS) & in_body & ~held_by_any(as_boxes(read), lines)]
    return read, [bounds(left)] if len(left) else []


def _lettering(shapes: Floats) -> tuple[Floats, Floats]:
    """Rows of small, unlike shapes drawn one after another, and how many letters each row is worth."""
    shapes = shapes[(shapes[:, 2:] - shapes[:, :2]).max(axis=1) < _LARGEST_LETTER]
    if len(shapes) < _FEWEST_LETTERS:
        return as_boxes([]), np.empty(0, np.float32)
    sides = shapes[:, 2:] - shapes[:, :2]
    reach = np.maximum(sides[1:].max(axis=1), sides[:-1].max(axis=1))
    # A dot or a short stroke may be far from the shape before it, but not from all of the last few.
    far = np.ones(len(shapes), bool)
    for lag in range(1, _FEWEST_LETTERS):
        own, other = shapes[lag:], shapes[:-lag]
        apart = np.maximum(own[:, :2] - other[:, 2:], other[:, :2] - own[:, 2:])
        far[lag:] &= (apart > np.outer(np.maximum(sides[lag:], sides[:-lag]).max(axis=1), (2.5, 0.7))).any(axis=1)
    starts = starts_of(far[1:])
    lines, counts = run_bounds(shapes, starts), run_lengths(starts, len(shapes))
    width, height = (lines[:, 2:] - lines[:, :2]).T
    unlike = np.add.reduceat(np.append(0, np.abs(np.diff(sides, axis=0)).max(axis=1) > 0.05 * reach), starts)
    tall = np.add.reduceat(sides[:, 1] > 0.4 * np.repeat(height, counts), starts)
    letters = np.minimum(counts, 2.5 * width / np.maximum(height, 1)).astype(np.float32)
    print_like = (
        (letters >= _FEWEST_LETTERS)
        & (unlike > 0.6 * counts)
        & (tall > 0.5 * width / np.maximum(height, 1))
        & (height > 3)
    )
    return lines[print_like], letters[print_like]
