"""From what PDFium reports to one glyph per character that a reader sees."""

import re
from collections.abc import Callable, Mapping

import numpy as np
from msgspec.structs import replace

from docparse.model.geometry import Indexes, Mask, turn_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.grouping import ranks, run_lengths
from docparse.model.scripts import is_ideographic, is_lower_case
from docparse.readers.pdf.bitmap_fonts import spell_beyond_ascii, without_dingbats
from docparse.readers.pdf.characters import TextLayer
from docparse.readers.pdf.codes import one_spelling, plain_codes

_LAM, _ALEFS = 0x644, (0x622, 0x623, 0x625, 0x627)
_TEX_EXTENSION = re.compile(r"(?i)ex\d*$|extension|-Ex-")
_CELL_OVERLAP = 0.15


Meanings = Callable[[], Mapping[tuple[str, int], str]]
"""Looks up what the page's fonts call their codes. That is slow, so it waits for a need."""


def tidy(layer: TextLayer, meanings: Meanings) -> TextLayer:
    if not len(layer.glyphs):
        return layer
    layer = _without_respellings(_join_surrogates(layer))
    layer = _name_unmapped(TextLayer(without_dingbats(layer.glyphs), layer.owner), meanings)
    glyphs = _spread_ligatures(_part_lam_alefs(layer.glyphs), layer.owner)
    code = plain_codes(glyphs.code, glyphs.font, glyphs.fonts, glyphs.has(Flag.UNMAPPED))
    flags = np.where(code == glyphs.code, glyphs.flags, glyphs.flags & ~np.uint16(Flag.UNMAPPED))
    glyphs = _fit_wide_cells(replace(glyphs, code=code, flags=flags))
    return TextLayer(_mark_vertical(glyphs, layer.owner), layer.owner)


def _join_surrogates(layer: TextLayer) -> TextLayer:
    code = layer.glyphs.code
    halves = code >> 11 == 0xD800 >> 11
    if not halves.any():
        return layer
    high = np.flatnonzero((code[:-1] >> 10 == 0xD800 >> 10) & (code[1:] >> 10 == 0xDC00 >> 10))
    joined, flags = np.where(halves, np.uint32(0xFFFD), code), layer.glyphs.flags.copy()
    joined[high] = 0x10000 + ((code[high] & 0x3FF) << 10 | code[high + 1] & 0x3FF)
    flags[halves & (joined == 0xFFFD)] |= Flag.UNMAPPED
    kept = np.delete(np.arange(len(code)), high + 1)
    return TextLayer(replace(layer.glyphs, code=joined, flags=flags)[kept], layer.owner[kept])


def _without_respellings(layer: TextLayer) -> TextLayer:
    """One character for a glyph that is no ligature, but comes as several.

    macOS gives every code point that the font has for it: 人 comes with its radical, and a hyphen thrice. And PDFium
    takes some raw codes for ligatures, such as ⅑, and spells them out.
    """
    glyphs = layer.glyphs
    shared = _shares_glyph(glyphs, layer.owner)
    if not (shared & ~is_lower_case(glyphs.code[1:])).any():
        return layer
    code, kept, text = glyphs.code.copy(), np.ones(len(glyphs), bool), glyphs.text
    is_raw = 2 * np.bincount(glyphs.font, glyphs.has(Flag.UNMAPPED)) > np.bincount(glyphs.font)
    for start, last in np.flatnonzero(np.diff(shared, prepend=False, append=False)).reshape(-1, 2).tolist():
        spelled, font = text[start : last + 1], glyphs.font[start]
        is_false = is_raw[font] and not glyphs.fonts[font].is_type_3 and not (spelled.isascii() and spelled.isalpha())
        if character := "\ufffd" if is_false else one_spelling(spelled):
            code[start], kept[start + 1 : last + 1] = ord(character), False
    return TextLayer(replace(glyphs, code=code).flagged(code == 0xFFFD, Flag.UNMAPPED), layer.owner)[kept]


def _shares_glyph(glyphs: Glyphs, owner: Indexes) -> Mask:
    """Whether each character but the first stands for the same glyph as the one before."""
    ink = glyphs.ink
    same: Mask = (ink[1:, 0] == ink[:-1, 0]) & (ink[1:, 1] == ink[:-1, 1]) & (owner[1:] == owner[:-1])
    return same


def _name_unmapped(layer: TextLayer, meanings: Meanings) -> TextLayer:
    glyphs = layer.glyphs
    # The formula stage knows TeX's large symbols by their codes.
    nameable = np.array([not _TEX_EXTENSION.search(font.name) for font in glyphs.fonts])[glyphs.font]
    rows = np.flatnonzero(glyphs.has(Flag.UNMAPPED) & nameable & (glyphs.code < 0xFFFD))
    if not len(rows):
        return layer
    known = meanings()
    keys = zip(rows.tolist(), glyphs.font[rows].tolist(), glyphs.code[rows].tolist(), strict=True)
    texts = {row: text for row, font, code in keys if (text := known.get((glyphs.fonts[font].name, code)))}
    spelled = spell_beyond_ascii(glyphs)
    misnamed = {row: text for row, text in spelled.items() if text == "ffi" and texts.get(row) == "Æ"}
    texts = dict(sorted((spelled | texts | misnamed).items()))
    counts = np.ones(len(glyphs), np.intp)
    counts[list(texts)] = [len(text) for text in texts.values()]
    source = np.repeat(np.arange(len(glyphs)), counts)
    glyphs, named = glyphs[source], np.isin(source, list(texts))
    glyphs.code[named] = [ord(character) for text in texts.values() for character in text]
    glyphs.flags[named] &= ~np.uint16(Flag.UNMAPPED)
    glyphs.flags[ranks(counts) > 0] &= ~np.uint16(Flag.SPACE_BEFORE)
    return TextLayer(glyphs, layer.owner[source])


def _part_lam_alefs(glyphs: Glyphs) -> Glyphs:
    """These two letters share one place, in whichever order the file has them. The lam is read first: on the right."""
    if not (lam := glyphs.code == _LAM).any():
        return glyphs
    alef, (left, _, right, bottom) = np.isin(glyphs.code, _ALEFS), glyphs.box.T
    shared = np.minimum(right[1:], right[:-1]) - np.maximum(left[1:], left[:-1])
    stacked = shared > 0.5 * np.minimum((right - left)[1:], (right - left)[:-1])
    stacked &= (np.abs(np.diff(bottom)) < 0.5 * glyphs.size[1:]) & (glyphs.turn[1:] == 0)
    first = np.flatnonzero(stacked & ((lam[1:] & alef[:-1]) | (lam[:-1] & alef[1:])))
    lams, alefs = first + ~lam[first], first + lam[first]
    start, stop = np.minimum(left[lams], left[alefs]), np.maximum(right[lams], right[alefs])
    box, ink = glyphs.box.copy(), glyphs.ink.copy()
    for boxes in (box, ink):
        boxes[alefs, 0], boxes[lams, 2] = start, stop
        boxes[alefs, 2] = boxes[lams, 0] = (start + stop) / 2
    return replace(glyphs, box=box, ink=ink)


def _spread_ligatures(glyphs: Glyphs, owner: Indexes) -> Glyphs:
    """The characters of one glyph all get its box; give each a share, so that sorting by position keeps their order."""
    same = _shares_glyph(glyphs, owner)
    if not same.any():
        return glyphs
    starts = np.flatnonzero(np.concatenate([[True], ~same]))
    counts = run_lengths(starts, len(glyphs))
    starts, counts = starts[counts > 1], counts[counts > 1]
    rank, parts = ranks(counts), np.repeat(counts, counts)
    rows = np.repeat(starts, counts) + rank
    box = glyphs.box.copy()
    for turn in set(glyphs.turn[rows].tolist()):
        chosen = glyphs.turn[rows] == turn
        whole = turn_boxes(glyphs.box[np.repeat(starts, counts)[chosen]], turn)
        share = (whole[:, 2] - whole[:, 0]) / parts[chosen]
        whole[:, 0] += share * rank[chosen]
        whole[:, 2] = whole[:, 0] + share
        box[rows[chosen]] = turn_boxes(whole, -turn)
    return replace(glyphs, box=box)


def _fit_wide_cells(glyphs: Glyphs) -> Glyphs:
    """Chinese typesetters centre Latin letters and punctuation in cells an em wide, and then overlap the cells."""
    (left, _, right, _), size = glyphs.box.T, glyphs.size
    wide = (np.abs(right - left - size) < 0.03 * size) & (glyphs.turn == 0)
    overlap = (right[:-1] - left[1:]) / size[1:]
    on_line = (overlap > -0.5) & (overlap < 1) & (np.abs(np.diff(glyphs.box[:, 3])) < 0.5 * size[1:])
    crowded = on_line & (overlap > _CELL_OVERLAP)
    if not (crowded & (wide[1:] | wide[:-1])).any():
        return glyphs
    ideographic, font, count = is_ideographic(glyphs.code), glyphs.font, len(glyphs.fonts)
    latin = wide & ~ideographic
    pairs, crowded_pairs = (np.bincount(font[:-1], latin[:-1] & mask, count) for mask in (on_line, crowded))
    others = np.bincount(font, ~wide & ~ideographic, count)
    fitted = latin & ((2 * crowded_pairs > pairs) & (pairs > others))[font]
    is_digit = (glyphs.code >= ord("0")) & (glyphs.code <= ord("9"))
    half = np.maximum((glyphs.ink[:, 2] - glyphs.ink[:, 0]) / 2 + 0.05 * size, np.where(is_digit, 0.26, 0.15) * size)
    middle = (glyphs.ink[:, 0] + glyphs.ink[:, 2]) / 2
    box = glyphs.box.copy()
    box[fitted, 0], box[fitted, 2] = (middle - half)[fitted], (middle + half)[fitted]
    # An opening bracket's empty half may lie over the character before it.
    squeezed = np.flatnonzero(crowded & (wide & ideographic)[1:]) + 1
    box[squeezed, 0] = np.clip(box[squeezed - 1, 2], box[squeezed, 0], glyphs.ink[squeezed, 0])
    return replace(glyphs, box=box)


def _mark_vertical(glyphs: Glyphs, owner: Indexes) -> Glyphs:
    """PDFium does not tell a font's writing mode, so look for upright ideographs that follow each other downwards."""
    ideographic = is_ideographic(glyphs.code) & (glyphs.turn == 0)
    if not ideographic.any():
        return glyphs
    step = (glyphs.box[1:, :2] - glyphs.box[:-1, :2]) / glyphs.size[1:, None]
    below = (np.abs(step[:, 0]) < 0.3) & (step[:, 1] > 0.4) & (step[:, 1] < 1.3) & ideographic[1:] & ideographic[:-1]
    vertical = np.isin(glyphs.font, glyphs.font[1:][below & (owner[1:] == owner[:-1])]) & (glyphs.turn == 0)
    if 2 * below.sum() > len(glyphs):
        vertical[1:] |= below
        vertical[:-1] |= below
    square = glyphs.box.copy()
    square[:, 2] = square[:, 0] + glyphs.size
    return replace(
        glyphs,
        box=np.where(vertical[:, None], square, glyphs.box),
        turn=np.where(vertical, np.uint8(1), glyphs.turn),
        flags=glyphs.flags | (vertical * Flag.VERTICAL).astype(np.uint16),
    )
