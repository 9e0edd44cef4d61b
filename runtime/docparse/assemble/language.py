"""A document's main language, from its scripts and its commonest words."""

import re
from collections import Counter

_SAMPLE_CHARACTERS, _PER_BLOCK = 6000, 400
_SCRIPTS = {
    "zh": "[\u4e00-\u9fff]",
    "ja": "[\u3040-\u30ff]",
    "ko": "[\uac00-\ud7af]",
    "ar": "[\u0600-\u06ff]",
    "he": "[\u0590-\u05ff]",
    "ru": "[\u0400-\u04ff]",
    "el": "[\u0370-\u03ff]",
    "th": "[\u0e00-\u0e7f]",
    "hi": "[\u0900-\u097f]",
}
_CHARACTERS_PER_WORD = {"zh": 1.5, "ja": 1.5, "ko": 2.5}
# Letters that mark a language off from the commonest one in its script.
_NEIGHBOURS = {"zh": ("ja", _SCRIPTS["ja"]), "ar": ("fa", "[پچژگکی]"), "ru": ("uk", "[іїєґ]")}
_COMMON_WORDS = {
    "en": "the and of to is that with for are this",
    "fr": "le les des et est une dans pour du qui",
    "de": "der die und das ist nicht mit von den ein",
    "es": "el los las y del una por con para es",
    "pt": "os não uma do da em com para ao dos",
    "it": "il che di della per non sono gli è delle",
    "nl": "het een van en niet dat voor zijn met op",
    "pl": "się nie jest na że oraz przez dla od są",
    "tr": "ve bir bu için ile olarak olan daha gibi veya",
    "id": "yang dan dengan untuk dari ini pada tidak dalam adalah",
}
_COMMON_SHARE, _NEIGHBOUR_SHARE = 0.04, 0.03


class LanguageSample:
    def __init__(self) -> None:
        self._text = ""

    def add(self, text: str) -> None:
        if len(self._text) < _SAMPLE_CHARACTERS:
            self._text += " " + text[:_PER_BLOCK]

    def detect(self) -> str | None:
        """An ISO 639-1 code, or None where the sample does not say."""
        words = Counter(re.findall(r"[a-zà-ž]+", self._text.lower()))
        foreign = re.sub("[\0-\u036f\u2000-\u2bff]+", "", self._text)
        counts = {code: len(re.findall(script, foreign)) for code, script in _SCRIPTS.items()} if foreign else {}
        script = max(counts, key=counts.__getitem__, default=None)
        if script and counts[script] / _CHARACTERS_PER_WORD.get(script, 5) > 0.5 * words.total():
            neighbour, letters = _NEIGHBOURS.get(script, (script, "."))
            return neighbour if len(re.findall(letters, foreign)) > _NEIGHBOUR_SHARE * counts[script] else script
        hits = {code: sum(words.get(word, 0) for word in common.split()) for code, common in _COMMON_WORDS.items()}
        best = max(hits, key=hits.__getitem__)
        return best if hits[best] > _COMMON_SHARE * words.total() else None
