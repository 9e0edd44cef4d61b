"""Lines that were ended on purpose, as in an address or a list of fields."""

from msgspec.structs import replace

from docparse.model.document import Span
from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex
from docparse.text.joining import append_span
from docparse.text.reading import Line, Passage

_FIELD = regex(r"[^\W\da-z][^.,;。，；、]{1,30}[:：]")
_NAME = regex(r"(?:\d+ )?[A-Z][a-z].*[^-]$")
_WORD_END = regex(f"[ {IDEOGRAPHIC}]")
_CHINESE_LABEL = regex(f"[^，。；、]*[{IDEOGRAPHIC}][^，。；、]*")
_SPARE, _NARROW, _LABEL_PITCH, _PROSE_WIDTH = 2.0, 7.0, 1.7, 14.0
"""In ems."""


def with_line_breaks(passage: Passage) -> list[Span]:
    """Its text, with a newline after each line that did not merely wrap."""
    spans: list[Span] = []
    start = 0
    for stop in [*_breaks(passage.lines), len(passage.lines)]:
        for span in [Span("\n")] * bool(start) + replace(passage, lines=passage.lines[start:stop]).flowed():
            append_span(spans, span)
        start = stop
    return spans


def _breaks(lines: list[Line]) -> list[int]:
    if len(lines) < 2:
        return []
    texts = ["".join(span.text for span in line.spans).strip() for line in lines]
    edge, margin, em = max(line.right for line in lines), min(line.left for line in lines), lines[0].size
    is_spread = lines[1].baseline - lines[0].baseline > _LABEL_PITCH * em
    are_labels = is_spread and all(map(_CHINESE_LABEL.fullmatch, texts))
    if edge - margin < _NARROW * em and (are_labels or all(_NAME.match(text) for text in texts)):
        return list(range(1, len(lines)))
    fields = [n for n, text in enumerate(texts) if _FIELD.match(text)]
    breaks = set(fields) - {0} if len(fields) > max(len(lines) / 2, 1) else set()
    for n in range(1, len(lines)):
        above, line, text = lines[n - 1], lines[n], texts[n]
        if edge - above.right > _SPARE * em and text and not text[0].islower() and not texts[n - 1].endswith("-"):
            word = (line.right - line.left) * max(len(_WORD_END.split(text, 1)[0]), 1) / len(text)
            if edge - above.right > word + _SPARE * em and not _runs_round_picture(lines, n - 1):
                breaks.add(n)
    return sorted(breaks)


def _runs_round_picture(lines: list[Line], n: int) -> bool:
    """Such lines are short too, but equally so."""
    line, others = lines[n], lines[max(n - 1, 0) : n] + lines[n + 1 : n + 2]
    is_wide = line.right - line.left > _PROSE_WIDTH * line.size
    return is_wide and any(abs(other.right - line.right) < 2 * line.size for other in others)
