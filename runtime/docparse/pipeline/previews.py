"""Whole pages as a viewer shows them."""

import math
from collections.abc import Sequence

import numpy as np

from docparse.document import Page
from docparse.pipeline.formats import media_type_of
from docparse.pipeline.parser import open_file
from docparse.pipeline.pictures import jpeg

_LONGEST_SIDE = 1400


def page_previews(data: bytes, passwords: Sequence[str], pages: Sequence[Page]) -> dict[int, bytes]:
    """A JPEG for each page, by number."""
    previews = {}
    with open_file(data, media_type_of(data), passwords) as file:
        for page in pages:
            content = file.read(page.number)
            dpi = 72 * _LONGEST_SIDE / max(content.width, content.height)
            pixels = content.canvas.render((0, 0, content.width, content.height), dpi)
            turns = round(math.atan2(content.to_display[1, 0], content.to_display[0, 0]) / (math.pi / 2))
            previews[page.number] = jpeg(np.rot90(pixels, -turns))
    return previews
