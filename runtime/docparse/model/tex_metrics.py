"""The size and place of each glyph of TeX's own fonts. They tell what a glyph is when its name and code do not.

From the AMS fonts: copyright (c) 1997, 2009 American Mathematical Society, under the SIL Open Font License 1.1.
"""

from functools import cache
from pathlib import Path

import numpy as np

from docparse.model.geometry import Floats

FILE = "tex_metrics.npz"
CODES = 128


@cache
def tex_metrics() -> dict[str, Floats]:
    """By font and code: the box of the ink from the glyph's origin, then the advance. In ems, with y downwards."""
    with np.load(Path(__file__).with_name(FILE)) as stored:
        return dict(zip(stored["names"].tolist(), stored["tables"].astype(np.float32) / 1000, strict=True))
