"""Our own small recogniser, which reads plain English and figures before the larger ones are asked."""

import cv2
import numpy as np

from docparse.inference.models.ocr import LATIN_FRAME, LATIN_HEIGHT
from docparse.recover.ocr.image import Grey, as_grey, resize


def latin_image(strip: Grey, stretch: float) -> Grey:
    """The model's input: 0 on paper and 255 on the strongest ink, whichever is the darker."""
    frames = max(1, round(strip.shape[1] * stretch * LATIN_HEIGHT / len(strip) / LATIN_FRAME))
    small = resize(strip, frames * LATIN_FRAME, LATIN_HEIGHT)
    ink = cv2.absdiff(small, np.full_like(small, strip[0, 0]))
    return as_grey(cv2.normalize(ink, ink, 255, norm_type=cv2.NORM_INF))
