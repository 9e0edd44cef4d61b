"""Labelled pages."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from docparse.model.document import Box
from docparse.model.geometry import Indexes, Mask
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import PageContent
from docparse.structure.labels import Label
from docparse.text.segments import Segments

UNKNOWN_BLOCK = -1


def bits(*labels: Label) -> int:
    return sum(1 << label for label in labels)


ANY_TEXT = bits(*Label) - bits(Label.DECORATION)


class Sample(Struct, frozen=True):
    content: PageContent
    labels: NDArray[np.uint16]
    """For each glyph, a bit for each label that it may have. Generated pages have exactly one."""
    blocks: NDArray[np.int32]
    """Each glyph's block, or UNKNOWN_BLOCK."""
    figures: tuple[tuple[Box, int], ...] | None
    """Each figure's box and block; None where figures are not labelled."""

    def with_glyphs(self, rows: Indexes) -> "Sample":
        content = replace(self.content, glyphs=self.content.glyphs[rows])
        return Sample(content, self.labels[rows], self.blocks[rows], self.figures)


def is_seen(glyphs: Glyphs) -> Mask:
    return ~glyphs.has(Flag.CLIPPED | Flag.INVISIBLE | Flag.SLANTED)


def storable(content: PageContent) -> PageContent:
    """The page as the model sees it, less what is large or cannot be pickled."""
    glyphs = content.glyphs[is_seen(content.glyphs)]
    glyphs = replace(glyphs, ink=glyphs.box)
    return replace(content, glyphs=glyphs, canvas=None, backdrop=None, check_pictures=None, tagged_headings=())


def segment_of_glyphs(segments: Segments) -> Indexes:
    segment = np.empty(len(segments.glyphs), np.intp)
    segment[segments.glyphs] = np.repeat(np.arange(len(segments)), segments.counts)
    return segment
