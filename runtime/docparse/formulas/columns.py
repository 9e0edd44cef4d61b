"""The columns of running text, against which a display is centred or indented."""

import numpy as np

from docparse.model.geometry import as_boxes
from docparse.model.grouping import median_of
from docparse.model.page import Region

_NEAREST_PROSE = 3
_SPANNING = 1.7
"""A title or an abstract this much wider than the paragraphs near it spans two columns."""


class Columns:
    def __init__(self, prose: list[Region]) -> None:
        self._boxes = as_boxes([region.box for region in prose])

    def __bool__(self) -> bool:
        return bool(len(self._boxes))

    def around(self, left: float, right: float, y: float) -> tuple[float, float] | None:
        """The left and right edge of the nearest paragraphs above and below."""
        over = self._boxes[(self._boxes[:, 0] < right) & (self._boxes[:, 2] > left)]
        distance = np.maximum(over[:, 1] - y, y - over[:, 3])
        nearest = over[np.argsort(distance, kind="stable")[:_NEAREST_PROSE]]
        if not len(nearest):
            return None
        widths = nearest[:, 2] - nearest[:, 0]
        nearest = nearest[widths < _SPANNING * median_of(widths)]
        return float(nearest[:, 0].min()), float(nearest[:, 2].max())
