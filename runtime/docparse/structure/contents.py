"""The entries of a table of contents: a title, often a leader, and a page number."""

from itertools import pairwise

from docparse.patterns import regex
from docparse.structure.graph import PageGraph, Slot

_LEADER = r"[.·．‧∙](?: ?[.·．‧∙]){2,}+|[…⋯┄┈](?: ?[…⋯┄┈])++|[_-]{4,}+"
_PAGE = r"(?:[(（]|第 ?)?(?:[A-Z]-|\d\d?-)?(\d{1,4}|[ivxlcIVXLC]{1,6})(?:[)）]| ?页)?"
_ANY_LEADER, _PAGE_ALONE = regex(_LEADER), regex(rf"[ .·…]*+{_PAGE} ?")
_LED_TO_PAGE, _ENDS_IN_LEADER = regex(rf"(?:{_LEADER})[ .·…]*{_PAGE} ?$"), regex(rf"(?:{_LEADER}) ?$")
_LAST_WORD = regex(rf"(?<=[ .·．‧∙…⋯┄┈_-]){_PAGE}$")
_FEWEST_ENTRIES, _RISING, _LONGEST_ROW = 3, 0.8, 5
_TAIL, _LONGEST_NUMBER = 16, 12
"""In characters."""
_NUMBER_REACH = 12.0
"""In ems."""


def without_leader(entry: str) -> str | None:
    """None if it does not end with a page number. One after a comma ends a line of an index."""
    page = _LAST_WORD.search(entry, max(len(entry) - _TAIL, 0))
    title = entry[: page.start()].rstrip(" .·．‧∙…⋯┄┈_-") if page else ""
    return f"{title} … {page[0]}" if page and title and not title.endswith(",") else None


def has_leader(texts: list[str]) -> bool:
    return _ANY_LEADER.search("\n".join(text[-_TAIL:] for text in texts)) is not None


def entry_rows(graph: PageGraph, texts: list[str], likely: set[int]) -> list[list[int]]:
    """The nodes of each line that ends an entry, from the right. The model took those in `likely` for entries."""
    if not likely and not has_leader(texts):
        return []
    left, right = graph.neighbours[:, Slot.LEFT].tolist(), graph.neighbours[:, Slot.RIGHT].tolist()
    pages: dict[int, str] = {}
    for node, text in enumerate(texts):
        if alone := _PAGE_ALONE.fullmatch(text):
            is_led = left[node] < len(texts) and _ENDS_IN_LEADER.search(texts[left[node]][-_TAIL:])
            ends_line = left[node] != node and (right[node] == node or right[node] not in likely)
            if is_led or (node in likely and ends_line):
                pages[node] = alone[1]
        elif led := _LED_TO_PAGE.search(text[-_TAIL:]):
            pages[node] = led[1]
    # In a statement or a form, more figures or boxes follow the first.
    ends = [node for node in pages if right[node] == node or node in likely]
    numbers = [int(pages[node]) for node in ends if pages[node].isdecimal()]
    if len(ends) < _FEWEST_ENTRIES or sum(a <= b for a, b in pairwise(numbers)) < _RISING * (len(numbers) - 1):
        return []
    rows = [[node] for node in ends]
    for row in rows:
        while len(row) < _LONGEST_ROW and (node := left[row[-1]]) < len(texts):
            if node in row or node in pages or not _is_same_entry(graph, node, row, texts):
                break
            row.append(node)
    # A form's lines repeat their own numbers at the end.
    echoes = sum(len(row) > 1 and texts[row[-1]].split()[:1] == [pages[row[0]]] for row in rows)
    return rows if 2 * echoes < len(rows) else []


def _is_same_entry(graph: PageGraph, node: int, row: list[int], texts: list[str]) -> bool:
    """Leftwards from the page number, an entry has its title, and perhaps a short number before that."""
    if not any(sum(map(str.isalpha, texts[n])) > 1 and not _PAGE_ALONE.fullmatch(texts[n]) for n in row):
        return True
    gap = graph.box[row[-1], 0] - graph.box[node, 2]
    return bool(graph.lengths[node] <= _LONGEST_NUMBER and gap < _NUMBER_REACH * graph.em)
