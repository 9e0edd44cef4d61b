"""Pictures of lines whose text is known, and the characters that the model has."""

import re
import string
import unicodedata

import numpy as np
from msgspec import Struct

from docparse.inference.models.ocr import FOREIGN
from docparse.model.geometry import Floats
from docparse.recover.ocr.image import Grey, resize

CHARACTERS = string.digits + string.ascii_letters + string.punctuation + "“”‘’–—•£€§°" + FOREIGN
CLASSES = ["", *CHARACTERS, " "]
_PLAIN = str.maketrans("−‐‑\xad●", "----•")
_UNKNOWN = re.compile(f"[^{re.escape(CHARACTERS)} ]")
_FOREIGN_RUN = re.compile(f"{FOREIGN}(?: ?{FOREIGN})+")
_HIGHEST = 36


class Line(Struct, frozen=True):
    ink: Grey
    """0 on paper."""
    words: list[str]
    cuts: Floats
    """The columns before, between and after the words."""

    @classmethod
    def of(cls, ink: Grey, words: list[str], cuts: Floats) -> "Line":
        scale = min(1.0, _HIGHEST / len(ink))
        small = resize(ink, max(1, round(ink.shape[1] * scale)), round(len(ink) * scale))
        return cls(small, words, np.asarray(cuts * scale, np.float32))

    @property
    def is_foreign(self) -> bool:
        return any(FOREIGN in label_of(word) for word in self.words)


def label_of(text: str) -> str:
    """Ligatures, wide forms and raised digits are spelled plainly. A run of other characters is one FOREIGN."""
    plain = "".join(c if c > "\uffff" else unicodedata.normalize("NFKC", c) for c in text).translate(_PLAIN)
    return _FOREIGN_RUN.sub(FOREIGN, _UNKNOWN.sub(FOREIGN, " ".join(plain.split())))
