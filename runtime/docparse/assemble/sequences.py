"""A document's titles and numbered blocks, and the sequences that their numbers form."""

from msgspec import Struct, field

from docparse.model.document import BlockType
from docparse.model.records import Draft
from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex
from docparse.text.numbering import Number, Scheme, read_numbers

_SENTENCE = regex(
    r"[。；=$□☐☑☒√]|：.|: \S.*\d|[.,;:?!，：？！、…_＿]\W?$|[（(] *[）)]|^.{25,}，|，.{25,}|(?:^|[\s(（])[BD][.．、)）]"
)
_CONTINUED = regex(r"(?i)[-–—\s(（]*(?:续|cont(?:inued|'d|’d|d?\.))[)）]?$")
_LETTER, _IDEOGRAPH = regex(r"[^\W\d_]"), regex(f"[{IDEOGRAPHIC}]")
_LONGEST_TITLE = 120
_SAME_SIZE, _SAME_SIZE_IN_PIXELS = 1.04, 1.12
_MOST_OPEN, _MOST_SKIPPED = 24, 2


class Look(Struct, frozen=True):
    size: float
    bold: bool
    face: int


class Entry(Struct, eq=False):
    """A block that is a heading or might be one, or that has a number."""

    page: int
    position: int
    """Among its page's drafts."""
    order: int
    """Among the document's body blocks."""
    look: Look
    is_heading: bool
    is_title: bool
    """Whether it is worded as titles are: short, and no sentence."""
    wording: str
    """Of a title, without spaces."""
    is_chinese: bool
    capitals: bool
    from_pixels: bool
    declared: int | None
    """Its level in the file's bookmarks or tags."""
    readings: list[Number]
    number: Number | None = None
    sequence: "Sequence | None" = None
    repeats: "Entry | None" = None
    """The same title on an earlier page, if this one only says that its section goes on."""
    level: int = 0

    @classmethod
    def of(cls, draft: Draft, position: int, order: int) -> "Entry":
        block = draft.block
        text = f"{block.marker} {block.text}" if block.marker else block.text
        numbers, is_heading = read_numbers(text), block.type is BlockType.HEADING
        words = text[len(numbers[0].text) :] if numbers else text
        fits = len(words) <= _LONGEST_TITLE and draft.line_count <= 1 + (draft.bold or is_heading)
        is_chinese = fits and not words.isascii() and bool(_IDEOGRAPH.search(words))
        return cls(
            page=block.origins[0].page,
            position=position,
            order=order,
            look=Look(round(draft.size, 1), draft.bold, draft.face),
            is_heading=is_heading,
            is_title=fits and bool(_LETTER.search(words)) and not _SENTENCE.search(words),
            wording="".join(text.split()) if fits else "",
            is_chinese=is_chinese,
            capitals=fits and words.isupper() and not is_chinese,
            from_pixels=block.ocr_confidence is not None,
            declared=draft.tag_level,
            readings=numbers,
        )

    def is_larger_than(self, size: float) -> bool:
        return self.look.size > size * (_SAME_SIZE_IN_PIXELS if self.from_pixels else _SAME_SIZE)

    def is_set_like(self, other: "Entry") -> bool:
        differs = self.is_larger_than(other.look.size) or other.is_larger_than(self.look.size)
        return not differs and (self.look.bold == other.look.bold or self.from_pixels)


class Sequence(Struct, eq=False):
    """Blocks whose numbers count on from one to the next."""

    parent: Entry | None
    """The numbered block that it opens under."""
    members: list[Entry] = field(default_factory=list)


def mark_repeats(entries: list[Entry]) -> None:
    """A title is repeated if it says so, or if it opens a page after standing on the page before."""
    latest: dict[str, Entry] = {}
    page, is_opening = 0, True
    for entry in (entry for entry in entries if entry.is_heading or (entry.readings and entry.is_title)):
        page, is_opening = entry.page, is_opening or entry.page != page
        wording = _CONTINUED.sub("", entry.wording)
        earlier = latest.get(wording) if wording else None
        if earlier and (wording != entry.wording or (is_opening and earlier.page == page - 1 and not entry.readings)):
            entry.repeats = earlier.repeats or earlier
        latest[wording], is_opening = entry, is_opening and bool(entry.repeats)


def find_sequences(entries: list[Entry]) -> list[Sequence]:
    """Sets the number and the sequence of each numbered entry. Counting on closes the sequences opened since."""
    found: list[Sequence] = []
    open_now: list[Sequence] = []
    for entry in entries:
        if not entry.readings or entry.repeats:
            continue
        choices = [
            (doubt, -depth, reading)
            for depth, sequence in enumerate(open_now)
            for reading, number in enumerate(entry.readings)
            if (doubt := _doubt(sequence.members[-1], entry, number)) is not None
        ]
        if choices:
            _, depth, reading = min(choices)
            del open_now[1 - depth :]
        else:
            if len(open_now) == _MOST_OPEN:
                open_now.remove(
                    min(open_now, key=lambda sequence: (sequence.members[-1].is_heading, len(sequence.members)))
                )
            reading = 0
            open_now.append(Sequence(open_now[-1].members[-1] if open_now else None))
            found.append(open_now[-1])
        entry.number, entry.sequence = entry.readings[reading], open_now[-1]
        open_now[-1].members.append(entry)
    return found


def _doubt(last: Entry, entry: Entry, number: Number) -> int | None:
    """How many things speak against the entry's following `last`; None if too many do."""
    if not last.number or last.number.scheme is not number.scheme or last.number.path[:-1] != number.path[:-1]:
        return None
    skipped = number.path[-1] - last.number.path[-1] - 1
    if skipped == -1 and number.scheme is Scheme.SECTION:  # Item 1A follows Item 1.
        return 1 if entry.is_set_like(last) else None
    unlike = (not entry.is_set_like(last)) + (entry.is_title != last.is_title)
    unlike += number.is_bare != last.number.is_bare
    return 2 * skipped + unlike if 0 <= skipped <= _MOST_SKIPPED and bool(skipped) + unlike <= 1 else None
