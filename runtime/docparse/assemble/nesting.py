"""The depth of list items."""

from msgspec import Struct

from docparse.model.document import BlockType
from docparse.model.records import Draft
from docparse.patterns import regex

_INDENT, _DEEPEST_INDENT = 0.8, 8.0
_DEEPEST = 8
_MARKER_SHAPES = (
    (regex(r"\d+"), "1"),
    (regex(r"[ivx]{2,}|[a-z]"), "a"),
    (regex(r"[A-Z]+"), "A"),
    (regex("[一二三四五六七八九十]+"), "一"),
    (regex("[①-⒛]"), "①"),
)


class _Level(Struct):
    left: float
    shape: str


class ListNesting:
    """Give it the body's blocks in order."""

    def __init__(self) -> None:
        self._levels: list[_Level] = []
        self._last: Draft | None = None

    def place(self, draft: Draft) -> None:
        if draft.block.type not in (BlockType.LIST_ITEM, BlockType.CONTENTS_ENTRY):
            self._levels.clear()
            return
        left, shape = draft.frame[0] + max(draft.first_line_indent, 0), _shape(draft.block.marker or "")
        if self._levels and self._last and self._is_new_column(self._last, draft):
            # Indents do not compare across columns, but markers do.
            like = next((level for level in reversed(self._levels) if level.shape == shape), self._levels[-1])
            shift = left - like.left
            for level in self._levels:
                level.left += shift
        step = _INDENT * draft.size
        while self._levels and left < self._levels[-1].left - step:
            self._levels.pop()
        if not self._levels or (left > self._levels[-1].left + step and len(self._levels) < _DEEPEST):
            self._levels.append(_Level(left, shape))
        draft.block.level, self._last = len(self._levels), draft

    @staticmethod
    def _is_new_column(last: Draft, draft: Draft) -> bool:
        moved_far = abs(draft.frame[0] - last.frame[0]) > _DEEPEST_INDENT * draft.size
        return moved_far or draft.block.origins[0].page != last.block.origins[0].page


def _shape(marker: str) -> str:
    for pattern, stand_in in _MARKER_SHAPES:
        marker = pattern.sub(stand_in, marker)
    return marker
