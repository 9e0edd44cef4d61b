"""Running headers and footers. A line is one only if dropping it loses nothing: it repeats, but for a page counter."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from docparse.model.document import FURNITURE, Block, BlockType
from docparse.model.records import Draft, PageRecord
from docparse.patterns import regex
from docparse.text.cues import is_note

_MARGIN = 0.13
_BAND_POINTS = 6.0
_LEAST_REPEATS = 3
_LEAST_PAGES_TO_DOUBT = 4
"""With fewer, the heads of left and right pages need not repeat."""
_TITLE, _LARGEST_RUNNING_HEAD, _SMALL_PRINT = 1.3, 1.2, 0.92
_SIDEWAYS = 6.0
_LEAST_LIKENESS = 85
_LONGEST_HEADING, _LONGEST_LABEL = 80, 32
"""In characters, and in ems."""
_SURE, _LONGEST_BADGE = 0.8, 2
_MOST_PAGE_NUMBERS, _MOST_SHARED_TITLES = 2, 4
_SMALLEST_MASTHEAD, _SMALLEST_SLIDE_TITLE, _LARGEST_PAGE_NUMBER = 10.5, 18.0, 13.0
"""In points."""
_MAY_BE_FURNITURE = frozenset({BlockType.PARAGRAPH, BlockType.HEADING, BlockType.FOOTNOTE, BlockType.LIST_ITEM})
_NUMBER = regex(r"\d+|^[ivxlc]+(?= |$)|(?<= )[ivxlc]+$")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_PAGE_NUMBER = regex(r"\W*(page|pag\.?|p\.|第)?#(页|(of|/|页\W?共)#页?)?\W*")
_NAMED_PAGE = regex(r"(?i)\bpag(?:e|\.)\s?\d+(?:\s?(?:of|/)\s?\d+)?$")
_COUNTS_OTHER_THINGS = regex(
    r"(\b(question|problem|exercise|task|step|item|lesson|unit|chapter|section|article|part|appendix|exhibit|table|figure"
    r"|invoice|order|receipt|note|ticket|claim|case|account|no\.?|number|week|day)|#|号|例|题|表|图)\W{0,2}$|\d[.,]$"
)
_COUNTED_IN_CHINESE = regex(r" ?[题章节条课讲号期]|[.,]\d")
_ENDS_SENTENCE = regex(r"(?<=[a-z] )(?<!page )\d+\. [a-z]")
_ASKS = regex("[□☐☑☒]|____")
_AMOUNT = r"[$€£¥￥] ?\d|\d ?(eur|usd|gbp|rmb|元|%)|(?<![\d./])\d{1,3}(,\d{3})+\b|\b(total|balance|due)\b.{0,20}\d"
_REFERENCE = (
    r"\b(invoice|order|receipt|delivery note|ticket|claim|account|policy|customer|patient"
    r"|question|problem|exercise|solution)"
    r"( no| number| id)?\W{0,3}[a-z-]{0,4}\d|(发票|订单|合同|单据)编?号|合计|总计|答案"
)
_VALUE = regex(f"{_AMOUNT}|{_REFERENCE}")
_PUBLISHED = r"www\.|http|doi|©|copyright|\bet al"
_PAGINATION, _SOURCE = (
    regex(rf"^\d+ | \d+$|\bpage \d|{_PUBLISHED}"),
    regex(rf"^\d{{1,3}} |{_PUBLISHED}|\((c|19\d\d|20\d\d)\)"),
)
_BARRED_FOLIO = regex(r"[^|\d]{3,40} \| (?![qh]\d$|fy)[a-z]{0,4}\d{1,3}")
_FOLIO = regex(r"^\W*(?!(19|20)\d\d)\d{1,4}\W* | \W*\d{1,3}\W*$|^\S$")
_IMPRINT = regex(_PAGINATION.pattern + r"|^table of contents$|\b(19|20)\d\d\b|\||\d{4}-\d{3}[\dx]")
_PARTICULAR = regex(
    r"(?<!download )\b(date|dated|serial|ref|reference)( no| number)?[.:]+ ?\S*\d|^e-?mail ?:"
    r"|^(part|section) ([ivx]+|[a-z])\b(?!\.\d)|\d日? ?(发布|实施|批准)|(日期|编号)[:：]|^ics ?\d"
)
"""What a letter, a bill, an exam or a standard says only in its margin."""
_WORD = regex(r"\d+|[^\W\d]+")

Signature = tuple[str, tuple[int, ...], int]
"""A line's wording, its numbers, and which of them counts pages (or -1). That one is given less the page's own."""


class _Line(Struct, frozen=True):
    text: str
    wording: str
    """With # for each number."""
    numbers: tuple[int, ...]
    counters: list[int]
    """Which of the numbers might count pages."""
    page: int

    @classmethod
    def of(cls, draft: Draft) -> "_Line":
        text = " ".join(draft.block.text.lower().split())
        found = list(_NUMBER.finditer(text))
        counters = [
            place
            for place, number in enumerate(found)
            if not _COUNTS_OTHER_THINGS.search(text[max(number.start() - 12, 0) : number.start()])
            and not _COUNTED_IN_CHINESE.match(text, number.end())
            and not _ENDS_SENTENCE.match(text, number.start())
        ]
        numbers = tuple(_value(number[0]) for number in found)
        return cls(text, _NUMBER.sub("#", text).replace(" ", ""), numbers, counters, draft.block.origins[0].page)

    def signatures(self) -> Iterator[Signature]:
        yield self.wording, self.numbers, -1
        for place in self.counters:
            for step in (1, 2):  # A sheet may show two pages.
                numbers = (*self.numbers[:place], self.numbers[place] - step * self.page, *self.numbers[place + 1 :])
                yield self.wording, (step, *numbers), place

    def names(self) -> Iterator[str]:
        """Its letters and figures, with and without a page number at either end."""
        for text in (self.text, _NUMBER.sub("", self.text, count=1), re.sub(r"\d+\W*$", "", self.text)):
            yield re.sub(r"[\W_]|chapter|section", "", text)


class Furniture:
    def __init__(self) -> None:
        self._pages = self._wide_pages = 0
        self._is_paginated = False
        self._bands: defaultdict[Signature, Counter[int]] = defaultdict(Counter)
        self._first_page: dict[Signature, int] = {}
        self._wordings: Counter[str] = Counter()
        self._running_words: Counter[str] = Counter()
        self._headings: defaultdict[str, set[tuple[int, bool]]] = defaultdict(set)
        self._furniture_bands: Counter[int] = Counter()
        self._body_bands: Counter[int] = Counter()

    def observe(self, record: PageRecord) -> None:
        self._pages += 1
        self._wide_pages += record.page.width > record.page.height
        placed = [(band, draft) for draft in record.drafts if (band := _band(draft, record.frame_height)) is not None]
        lines = [(band, _Line.of(draft)) for band, draft in placed]
        for signature, band in {each: band for band, line in lines for each in line.signatures()}.items():
            self._bands[signature][band] += 1
            self._first_page.setdefault(signature, record.page.number)
        self._wordings.update({line.wording for _, line in lines})
        self._furniture_bands.update({band for band, draft in placed if draft.block.type in FURNITURE})
        guessed = [draft for _, draft in placed if draft.block.type in FURNITURE]
        self._running_words.update({word for each in guessed for word in _WORD.findall(each.block.text.lower())})
        self._is_paginated |= any(_is_number(each) or _PAGINATION.search(each.block.text.lower()) for each in guessed)
        for draft in record.drafts:
            if draft.block.type is BlockType.HEADING:
                short = re.sub(r"[\W_]", "", re.split("[:：]", draft.block.text.lower())[0])
                for name in (next(_Line.of(draft).names()), short):
                    self._headings[name].add(_type_of(draft))
        body = (d for d in record.drafts if d.block.type not in FURNITURE and (d.line_count > 2 or d.block.table))
        edges = (edge for d in body for edge in (d.frame[1], d.frame[3] - d.size))
        self._body_bands.update({_band_at(edge, record.frame_height) for edge in edges})

    def retype(self, drafts: list[Draft], height: float, body_size: float) -> None:
        """Correct the page's own guesses, in place."""
        drafts[:] = [part for draft in drafts for part in self._without_head(draft, height)]
        is_bare = all(draft.block.type in FURNITURE for draft in drafts)
        titles = self._title_block(drafts, body_size)
        numbers = [draft for draft in drafts if draft.block.type in FURNITURE and _is_number(draft)]
        guesses = [draft.block.type for draft in drafts]
        for draft in drafts:
            band, block = _band(draft, height), draft.block
            if band is None or block.type not in FURNITURE | _MAY_BE_FURNITURE:
                continue
            line = _Line.of(draft)
            if block.type in (BlockType.HEADING, BlockType.HEADER) and self._titles_slide(draft, band, drafts):
                block.type = BlockType.HEADING
            elif block.type in FURNITURE:
                if draft in numbers:
                    may_drop = self._is_page_number(draft, band, numbers, body_size)
                else:
                    may_drop = self._may_drop(draft, line, band, body_size, is_bare)
                if draft in titles or not may_drop:
                    block.type = _restored_type(draft, band, body_size)
                elif self._is_on_loose_sheet(draft, line) or (
                    draft not in numbers and self._is_unproven(draft, line, numbers)
                ):
                    block.type = BlockType.PARAGRAPH
            elif self._runs(draft, line, band, body_size) or self._names_page(draft, line, band, drafts, body_size):
                kind = BlockType.HEADER if band >= 0 else BlockType.FOOTER
                block.type = BlockType.PAGE_NUMBER if _PAGE_NUMBER.fullmatch(line.wording) else kind
        self._keep_inner_lines(drafts, guesses, height, body_size)
        self._keep_last_lines(drafts)

    def _without_head(self, draft: Draft, height: float) -> list[Draft]:
        """A table that runs on from the page before may have taken the running head for its first row."""
        table, (left, top, right, _) = draft.block.table, draft.frame
        if not table or table.rows < 2 or top > _MARGIN * height:
            return [draft]
        band, row = _band_at(top, height), [cell for cell in table.cells if cell.row == 0]
        if _around(self._furniture_bands, band) < self._enough_repeats or any(cell.row_span > 1 for cell in row):
            return [draft]
        text = " ".join(cell.text for cell in row if cell.text)
        block = Block(BlockType.HEADER, draft.block.origins, text, draft.block.confidence)
        head = Draft(block, (left, top, right, top + draft.size), draft.size, line_count=1)
        parts = [_Line.of(replace(head, block=replace(block, text=cell.text))) for cell in row if cell.text]
        line = _Line.of(head)
        repeats = max(self._repeats(line, band), min((self._repeats(part, band) for part in parts), default=0))
        # What no earlier margin has may be the table's own headings, which would then be on no page.
        if repeats < self._enough_repeats or all(map(self._is_first, [line, *parts])):
            return [draft]
        cells = [replace(cell, row=cell.row - 1) for cell in table.cells[len(row) :]]
        draft.block.table = replace(table, rows=table.rows - 1, header_rows=max(table.header_rows - 1, 0), cells=cells)
        return [head, draft]

    def _keep_inner_lines(self, drafts: list[Draft], guesses: list[BlockType], height: float, body_size: float) -> None:
        """Furniture is outermost. A line with the page's own text between it and the edge belongs to that text."""
        pairs = zip(drafts, guesses, strict=True)
        for draft, guess in sorted(pairs, key=lambda pair: min(pair[0].frame[1], height - pair[0].frame[3])):
            if draft.block.type not in FURNITURE or (band := _band(draft, height)) is None or _is_number(draft):
                continue
            if guess in FURNITURE and self._repeats(_Line.of(draft), band) >= self._enough_repeats:
                continue
            body = (d for d in drafts if d.block.type in _MAY_BE_FURNITURE)
            outer = (d for d in body if (draft.follows_closely(d) if band >= 0 else d.follows_closely(draft)))
            if any(self._repeats(_Line.of(each)) <= 1 for each in outer):
                draft.block.type = _restored_type(draft, band, body_size) if guess in FURNITURE else guess

    def _keep_last_lines(self, drafts: list[Draft]) -> None:
        """A line that goes on from the text, in its type and at its margin, is no footer unless it repeats."""
        for above, draft in pairwise(sorted(drafts, key=lambda each: each.frame[1])):
            if above.block.type in _MAY_BE_FURNITURE and draft.block.type is BlockType.FOOTER:
                is_alike = _type_of(above) == _type_of(draft) and abs(above.frame[0] - draft.frame[0]) < 1
                is_next = abs(draft.frame[1] - above.frame[3]) < draft.size / 2
                line = _Line.of(draft)
                if is_alike and is_next and self._repeats(line) <= 1 and not _SOURCE.search(line.text):
                    draft.block.type = BlockType.PARAGRAPH

    def _copies_heading(self, draft: Draft, line: _Line) -> bool:
        """A running head has a type of its own. In the heading's bold type, it is one more such heading."""
        types = set[tuple[int, bool]]().union(*(self._headings.get(name, ()) for name in line.names()))
        return bool(types) and not (draft.bold and _type_of(draft) in types and self._repeats(line) < _LEAST_REPEATS)

    def _is_unproven(self, draft: Draft, line: _Line, numbers: list[Draft]) -> bool:
        """A head that nothing repeats needs a page number beside it, or in it. Only a lone digital page is spared."""
        is_spared = self._pages == 1 and draft.block.ocr_confidence is None
        if is_spared or self._pages >= _LEAST_PAGES_TO_DOUBT or self._repeats(line) > 1:
            return False
        is_beside = any(each.frame[1] < draft.frame[3] and each.frame[3] > draft.frame[1] for each in numbers)
        # What opens a paragraph is an item's number, and not the page's.
        words = line.text.lstrip("0123456789") if draft.line_count > 1 and line.text.endswith(".") else line.text
        is_named = _NAMED_PAGE.search(words) or _SOURCE.search(words)
        is_numbered = self._pages > 1 and _FOLIO.search(words)
        return not (is_beside or is_named or is_numbered or self._copies_heading(draft, line))

    def _is_on_loose_sheet(self, draft: Draft, line: _Line) -> bool:
        """A page with no number and no imprint is a bill or a form, not a leaf of something with running heads."""
        return self._pages == 1 and not self._is_paginated and not self._copies_heading(draft, line)

    def _titles_slide(self, draft: Draft, band: int, drafts: list[Draft]) -> bool:
        """A slide is read on its own, so it keeps its title though the slides before had the same."""
        worded = (each for each in drafts if len(each.block.text) > _LONGEST_BADGE)
        is_large = draft.size >= _SMALLEST_SLIDE_TITLE and all(each.size <= draft.size for each in worded)
        return is_large and band >= 0 and 2 * self._wide_pages > self._pages

    def _title_block(self, drafts: list[Draft], body_size: float) -> list[Draft]:
        """The heads that say what a document, or a part of it, is."""
        heads = [each for each in drafts if each.block.type is BlockType.HEADER and not _is_number(each)]
        heads = [each for each in heads if not _NAMED_PAGE.search(each.block.text)]
        if self._pages == 1 or not heads:
            return []
        if heads[0].block.origins[0].page > 1:
            # A few exhibits or products in a row may have the same title.
            titles = _stacked([each for each in heads if each.bold and each.size >= _SMALL_PRINT * body_size])
            rare = min(_MOST_SHARED_TITLES, self._pages / _LEAST_REPEATS)
            return [each for each in titles if self._repeats(_Line.of(each)) <= rare]
        body = [each for each in drafts if each.block.type not in FURNITURE and each.line_count]
        least = min(_SMALLEST_MASTHEAD, body_size or _SMALLEST_MASTHEAD)
        under_text = [each for each in heads if any(map(each.follows_closely, body))]
        return _stacked([each for each in heads if each.size >= least]) + under_text

    def _runs(self, draft: Draft, line: _Line, band: int, body_size: float) -> bool:
        """Whether the other pages show that what looked like body text is furniture."""
        repeats = self._repeats(line, band)
        on_most = 2 * repeats > self._pages
        return (
            draft.line_count <= 2
            and (repeats >= _LEAST_REPEATS or (repeats == self._pages > 1 and _around(self._furniture_bands, band) > 0))
            and (draft.size <= _LARGEST_RUNNING_HEAD * body_size or (on_most and not self._is_first(line)))
            and not self._is_usually_body(band)
            and (on_most or _around(self._furniture_bands, band) > 0)
            and not self._is_news(line)
            and not _ASKS.search(line.text)
            and not (draft.block.marker and line.wording.strip("#"))
            and (not line.text.isdigit() or self._counts_pages(line))
        )

    def _names_page(self, draft: Draft, line: _Line, band: int, drafts: list[Draft], body_size: float) -> bool:
        """For a document too short to show what repeats: "page 12" at the head. A list of contents has several."""
        if self._pages >= _LEAST_REPEATS or band < 0:
            return False
        if _BARRED_FOLIO.fullmatch(line.text) and not any(
            each.block.type in FURNITURE and _is_number(each) for each in drafts
        ):
            is_title = draft.size > max(_TITLE * body_size, _LARGEST_PAGE_NUMBER) or self._is_news(line)
            return not is_title and all(each.frame[3] > draft.frame[1] for each in drafts)
        if draft.block.type is not BlockType.PARAGRAPH:
            return False
        is_named = _NAMED_PAGE.fullmatch(line.text)
        return bool(is_named) and sum(bool(_NAMED_PAGE.search(each.block.text)) for each in drafts) == 1

    def _is_page_number(self, draft: Draft, band: int, numbers: list[Draft], body_size: float) -> bool:
        """`numbers` are all those in the page's margins. A year, a form's name or a chart's scale may be among them."""
        line = _Line.of(draft)
        if self._counts_pages(line) or any(map(str.isalpha, line.wording)):
            return True
        if self._repeats(line, band) > 1:
            return not self._is_first(line)
        if any(self._counts_pages(_Line.of(each)) for each in numbers) or len(numbers) > _MOST_PAGE_NUMBERS:
            return False
        # A large number may be a chapter's, but seldom at the foot.
        if draft.size > max(_TITLE * body_size, _LARGEST_PAGE_NUMBER * (2 if band < 0 else 1)):
            return False
        if self._pages < _LEAST_PAGES_TO_DOUBT:
            return max(line.numbers, default=0) < 1000 or self._pages == 1
        # Where the count starts again, or OCR misread it, it stands where the others do.
        return len(numbers) == 1 and _around(self._page_number_bands, band) > 0

    def _counts_pages(self, line: _Line) -> bool:
        steps = (self._bands.get(signature, Counter()) for signature in line.signatures() if signature[2] >= 0)
        return line.page in line.numbers or any(bands.total() > 1 for bands in steps)

    @cached_property
    def _page_number_bands(self) -> Counter[int]:
        counters = ((key[0], bands) for key, bands in self._bands.items() if key[2] >= 0 and bands.total() > 1)
        return sum((bands for wording, bands in counters if _PAGE_NUMBER.fullmatch(wording)), Counter())

    def _may_drop(self, draft: Draft, line: _Line, band: int, body_size: float, is_bare: bool) -> bool:
        repeats = self._repeats(line, band)
        if self._is_news(line) or (is_note(draft.block.text) and 2 * repeats <= max(self._pages, 2)):
            return False
        is_large = bool(body_size) and draft.size > _LARGEST_RUNNING_HEAD * body_size
        is_heading = self._copies_heading(draft, line)
        # A title that a few slides share is said once.
        is_title = is_large or (draft.size >= body_size and _LEAST_REPEATS * repeats < self._pages)
        if repeats > 1 and is_title and self._is_first(line) and not is_heading:
            return False
        if repeats > 1 and is_large:
            return repeats >= _LEAST_REPEATS or repeats == self._pages
        # Where the same words come with other figures on most pages, two that agree do so by chance.
        if repeats >= _LEAST_REPEATS or (repeats > 1 and 2 * repeats >= self._wordings[line.wording]):
            return True
        if is_bare or (is_large and self._pages > 1):
            return False
        if is_heading or self._repeats(line) >= self._enough_repeats:
            return True
        if self._wordings[line.wording] > 1:  # With other figures.
            return False
        if self._is_recut(line) or (draft.block.ocr_confidence is not None and self._is_misread(line, band)):
            return True
        is_cover = self._pages > 1 and line.page == 1
        if is_cover or _PARTICULAR.search(line.text):
            return False
        if self._pages > 1 and _around(self._furniture_bands, band) < 2:  # Left and right heads are at one height.
            return False
        return self._pages < _LEAST_PAGES_TO_DOUBT and not _looks_like_body(draft, line, body_size)

    def _is_recut(self, line: _Line) -> bool:
        """Whether it is part of a running line, or several of them run together."""
        new = [word for word in _WORD.findall(line.text) if self._running_words[word] < _LEAST_REPEATS]
        return not new or (len(new) == 1 and new[0].isdigit() and bool(line.counters) and len(line.wording) > 8)

    def _is_news(self, line: _Line) -> bool:
        """An amount or a reference is kept where it first stands, and wherever it changes."""
        if not _VALUE.search(line.text) or re.search(r"©|\d{4}-\d{3}[\dx]", line.text):  # A journal's price is no news.
            return False
        return self._repeats(line) < self._wordings[line.wording] or self._is_first(line)

    def _is_first(self, line: _Line) -> bool:
        return all(self._first_page.get(signature, line.page) >= line.page for signature in line.signatures())

    def _is_misread(self, line: _Line, band: int) -> bool:
        """OCR does not read a running head the same on every page."""
        from rapidfuzz import fuzz, process

        others = [wording for wording, count in self._wordings.items() if count > 1 and wording != line.wording]
        likes = process.extract(line.wording, others, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS)
        return any(self._repeats(replace(line, wording=wording), band) > 1 for wording, _, _ in likes)

    @property
    def _enough_repeats(self) -> int:
        return min(_LEAST_REPEATS, max(self._pages, 2))

    def _is_usually_body(self, band: int) -> bool:
        return _around(self._body_bands, band) > _around(self._furniture_bands, band)

    def _repeats(self, line: _Line, band: int | None = None) -> int:
        """On how many pages the line stands: at this height, or in any margin."""
        places = (self._bands.get(signature, Counter()) for signature in line.signatures())
        return max(bands.total() if band is None else _around(bands, band, reach=3) for bands in places)


def _stacked(heads: list[Draft]) -> list[Draft]:
    """Those that have several lines, or stand over or under another."""
    return [
        a
        for a in heads
        if a.line_count > 1 or any(a.follows_closely(b) or b.follows_closely(a) for b in heads if b is not a)
    ]


def _type_of(draft: Draft) -> tuple[int, bool]:
    return round(2 * draft.size), draft.bold


def _is_number(draft: Draft) -> bool:
    return draft.block.type is BlockType.PAGE_NUMBER or bool(_PAGE_NUMBER.fullmatch(_Line.of(draft).wording))


def _looks_like_body(draft: Draft, line: _Line, body_size: float) -> bool:
    """For a document too short to show what repeats: a title, or a line of the body's type that says something."""
    if not body_size or draft.size < _SMALL_PRINT * body_size or _IMPRINT.search(line.text):
        return False
    is_title = draft.size > _TITLE * body_size or (draft.bold and draft.size >= body_size and not line.numbers)
    width = draft.frame[2] - draft.frame[0]
    is_sentence = not draft.block.text.isupper() and (
        width > _LONGEST_LABEL * draft.size or line.text[-1:] in ".。?？!！"
    )
    return is_title or is_sentence or draft.block.confidence < _SURE


def _restored_type(draft: Draft, band: int, body_size: float) -> BlockType:
    left, top, right, bottom = draft.frame
    # As a footnote, it does not part a paragraph that runs on to the next page.
    if bottom - top > _SIDEWAYS * (right - left) or (band < 0 and draft.size < _SMALL_PRINT * body_size):
        return BlockType.FOOTNOTE
    stands_out = draft.size > _LARGEST_RUNNING_HEAD * body_size or (
        draft.bold and draft.size >= _SMALL_PRINT * body_size
    )
    text = draft.block.text
    is_title = (
        stands_out and body_size > 0 and len(text) < _LONGEST_HEADING and not re.search(r"[:：] ?\W?\d|^[\W\d]*$", text)
    )
    return BlockType.HEADING if is_title else BlockType.PARAGRAPH


def _value(number: str) -> int:
    if number.isdigit():
        return int(number[:18])
    digits = [_ROMAN[letter] for letter in number]
    return sum(-digit if digit < following else digit for digit, following in pairwise([*digits, 0]))


def _band(draft: Draft, height: float) -> int | None:
    """How far into the top margin (from 0 up) or the bottom one (from -1 down) a block stands."""
    in_margin = draft.frame[3] < _MARGIN * height or draft.frame[1] > (1 - _MARGIN) * height
    return (
        _band_at(draft.frame[1], height) if (in_margin or draft.block.type in FURNITURE) and draft.line_count else None
    )


def _band_at(y: float, height: float) -> int:
    return int((max(y, 0) if y < height / 2 else min(y - height, -1)) // _BAND_POINTS)


def _around(counts: Counter[int], band: int, reach: int = 1) -> int:
    return sum(counts[near] for near in range(band - reach, band + reach + 1))
