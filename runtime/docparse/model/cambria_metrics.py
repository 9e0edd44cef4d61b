"""The size and place of the glyphs of Cambria Math. They tell what a glyph is when its code does not."""

from functools import cache
from pathlib import Path

import numpy as np

from docparse.model.geometry import Floats
from docparse.model.glyphs import Glyphs

FILE, _UNITS = "cambria_metrics.npy", 2048
"""A row for each glyph: its character, the box of its ink from its origin, and its advance."""
_ROUNDING, _TOP_MARGIN = 0.0025, 1 / 64
"""In ems, and as a share: PDFium adds that to the top of a glyph in a composite font."""
ALIKE = str.maketrans("∆∼ʹ〈〉^", "Δ~'⟨⟩\u0302")


def fitting_characters(glyphs: Glyphs) -> list[str]:
    """The characters that each glyph's metrics fit. Mirror images, such as < and >, fit alike."""
    characters, known = _metrics()
    origin = np.column_stack([glyphs.box[:, 0], glyphs.baseline])
    measured = (
        np.column_stack([glyphs.ink - np.tile(origin, 2), glyphs.box[:, 2] - origin[:, 0]]) / glyphs.size[:, None]
    )
    shapes, which = np.unique(measured.round(4), axis=0, return_inverse=True)
    found = []
    for shape in shapes:
        error = np.abs(known - shape)
        error[:, 1] = np.minimum(error[:, 1], np.abs(known[:, 1] * (1 + _TOP_MARGIN) - shape[1]))
        near = np.flatnonzero(error[:, :4].max(axis=1) < _ROUNDING)
        near = near[error[near, 4] < error[near, 4].min(initial=1) + _ROUNDING]
        found.append("".join(sorted({characters[row] for row in near.tolist()})))
    return [found[index] for index in which.ravel().tolist()]


@cache
def _metrics() -> tuple[str, Floats]:
    table = np.load(Path(__file__).with_name(FILE))
    return "".join(map(chr, table[:, 0].tolist())).translate(ALIKE), (table[:, 1:] / _UNITS).astype(np.float32)
