"""Formulas in full-width characters, as Chinese journals set them. Each character has an origin of its own."""

import numpy as np

from docparse.formulas.nodes import AXIS, Node
from docparse.model.geometry import Mask
from docparse.model.glyphs import Glyphs
from docparse.model.math_symbols import KINDS, Kind
from docparse.text.math_fonts import FOUNDER_SUBSET

# In ems.
_DESCENDER, _WIDEST_BRACKET = 0.2, 0.6
_HIGHEST_SIGN, _NEIGHBOURS = 0.35, 4
_OPERANDS = (Kind.LETTER, Kind.WORD, Kind.DIGIT)
_BRACKETS = dict(zip("（）［］｛｝", "()[]{}", strict=True))


def is_full_width(glyphs: Glyphs) -> Mask:
    """Those of Founder's fonts have already been given plain codes."""
    founder = np.array([FOUNDER_SUBSET.match(font.name) is not None for font in glyphs.fonts])[glyphs.font]
    found: Mask = ((glyphs.code > 0xFF00) & (glyphs.code < 0xFF5E)) | (founder & (glyphs.code < 0x7F))
    return found


def is_narrow_bracket(glyphs: Glyphs) -> Mask:
    """Founder's typesetter scales these to fit what they enclose."""
    is_narrow = glyphs.box[:, 2] - glyphs.box[:, 0] < _WIDEST_BRACKET * glyphs.size
    found: Mask = is_narrow & np.isin(glyphs.code, [ord(each) for pair in _BRACKETS.items() for each in pair])
    return found


def place_by_ink(node: Node, ink: list[float]) -> None:
    """`ink` is that of the node's first glyph."""
    _, top, _, bottom = ink
    first = node.text[0]
    if first in _BRACKETS and node.width < _WIDEST_BRACKET * node.size:
        node.text = _BRACKETS[first]
        node.kind = KINDS[node.text]
    elif node.kind in _OPERANDS or first == ".":
        descends = first in "gjpqyQ" or (first == "f" and bottom - top > 0.8 * node.size)
        node.axis = bottom - (AXIS + _DESCENDER * descends) * node.size


def level_signs(nodes: list[Node], wide: set[int]) -> None:
    """Each font draws its signs at another height, so they take the axis of an operand beside them."""
    for index, sign in enumerate(nodes):
        if sign.rows[0] not in wide or sign.kind not in (Kind.OPERATOR, Kind.RELATION, Kind.OPEN, Kind.CLOSE):
            continue
        middle, em = (sign.top + sign.bottom) / 2, sign.size
        beside = [
            node
            for node in nodes[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
            if node.kind in _OPERANDS
            and abs(node.size - em) < 0.1 * em
            and abs(node.axis - middle) < _HIGHEST_SIGN * em
        ]
        sign.axis = min(beside, key=lambda node: abs(node.middle - sign.middle), default=sign).axis
