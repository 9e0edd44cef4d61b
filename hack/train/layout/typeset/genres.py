"""The kinds of document, by what they are made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hack.train.layout.typeset import figures, lists, prose
from hack.train.layout.typeset.arrangements import (
    cards,
    catalogue,
    colour_field,
    headed_lists,
    long_table,
    margin_note,
    outdented,
    pair,
    panel,
    section,
    side_heading,
    sidebar,
    stories,
    story,
    table_pair,
    wide_float,
)
from hack.train.layout.typeset.openings import (
    chapter,
    cover,
    drop_capital,
    headline,
    hero,
    letterhead,
    paper_title,
    plain_title,
    poster_title,
)
from hack.train.layout.typeset.style import Writer
from hack.train.layout.typeset.tables import table

Part = Callable[[Writer], str]
WIDE_PARTS = (
    cards,
    pair,
    table_pair,
    side_heading,
    margin_note,
    long_table,
    figures.wrapped_figure,
    figures.side_caption,
)
"""They do not fit a narrow column."""
_PORTRAIT = {(595, 842): 10, (612, 792): 8, (432, 648): 2, (482, 680): 2, (420, 595): 1, (540, 720): 1, (842, 595): 1}
_SLIDES = {(720, 540): 1, (960, 540): 1, (720, 405): 1, (842, 595): 0.5}
_LEAFLETS = {(842, 595): 3, (792, 612): 3, (595, 842): 2, (1008, 612): 1}
_BROADSHEETS = {(842, 1190): 1, (1190, 842): 0.7, (792, 612): 1, (595, 842): 3}


@dataclass(frozen=True)
class Genre:
    name: str
    weight: float
    parts: Mapping[Part, float]
    openings: tuple[Part, ...] = ()
    columns: tuple[int, ...] = (1,)
    sizes: tuple[float, float] = (9.0, 12.0)
    sheets: Mapping[tuple[int, int], float] = field(default_factory=lambda: _PORTRAIT)
    math: float = 0.0
    plain: bool = False
    part_area: float = 330
    """Of an average part, in square ems."""


_TEXT = {
    prose.paragraph: 10,
    section: 3.5,
    prose.run_in: 1,
    prose.short_line: 0.8,
    lists.items: 1,
    prose.quotation: 0.4,
    lists.unmarked: 0.35,
    lists.keyed: 0.15,
}
_FLOATS = {figures.figure: 1.4, table: 1.3}
_PAPER = _TEXT | _FLOATS | {wide_float: 0.6, lists.references: 0.4, prose.formula: 0.5, prose.algorithm: 0.15}
_MATHEMATICS = _PAPER | {prose.formula: 9, prose.derivation: 3, prose.symbols: 0.6}
_BOOK = _TEXT | {section: 1.2, prose.quotation: 1.5, figures.figure: 0.8, prose.dialogue: 0.8, margin_note: 0.3}
_REPORT = (
    _TEXT | _FLOATS | {lists.items: 2.5, panel: 0.6, pair: 0.4, cards: 0.2, lists.clauses: 0.2, lists.definitions: 0.2}
)
_REPORT |= {figures.wrapped_figure: 0.7, figures.side_caption: 0.25, headed_lists: 0.4, colour_field: 0.15}
_TEXTBOOK = _REPORT | {prose.formula: 2, figures.icon_note: 0.7, lists.questions: 1, section: 6, prose.symbols: 0.3}
_MANUAL = _REPORT | {prose.code: 4, section: 6, figures.icon_note: 0.5, side_heading: 0.4, lists.definitions: 1}
_MANUAL |= {prose.walkthrough: 3, outdented: 2.5}
_ACCOUNTS = _TEXT | {table: 12, long_table: 3, pair: 1, table_pair: 1, prose.paragraph: 4, prose.short_line: 2}
_BROKER = _REPORT | {pair: 3, table: 3, table_pair: 1.5, prose.run_in: 4}
_OFFICIAL = _TEXT | {
    lists.items: 4,
    lists.clauses: 4,
    lists.unmarked: 2,
    section: 6,
    prose.address: 0.7,
    prose.symbols: 0.3,
    table: 0.6,
}
_EXAM = _FLOATS | {lists.questions: 10, section: 1.5, prose.paragraph: 1, prose.derivation: 1}
_FORM = _TEXT | {prose.fields: 6, prose.address: 2, prose.paragraph: 3, table: 3, side_heading: 2, lists.career: 2}
_MAGAZINE = _TEXT | {figures.figure: 1.8, panel: 1, headline: 0.8, drop_capital: 0.8, wide_float: 0.2}
_BROCHURE = {
    prose.paragraph: 3,
    section: 3,
    headed_lists: 3,
    colour_field: 1.5,
    poster_title: 1.5,
    figures.photograph: 2,
}
_BROCHURE |= {prose.address: 0.7, prose.short_line: 1, prose.quotation: 0.4, panel: 0.5, figures.icon_note: 0.5}
_SLIDE = _FLOATS | {
    lists.items: 6,
    cards: 1.5,
    pair: 1,
    figures.wrapped_figure: 2,
    prose.short_line: 1,
    prose.formula: 0.3,
}
_TITLES = (plain_title, plain_title, chapter)
SLIDES = Genre("slides", 7, _SLIDE, sizes=(12, 26), sheets=_SLIDES)
BROKER = Genre("broker", 3, _BROKER, (letterhead, plain_title), sizes=(8, 10.5))
GENRES = (
    Genre("paper", 16, _PAPER, (paper_title,), (1, 2, 2, 2, 3), (8, 11), plain=True),
    Genre("mathematics", 6, _MATHEMATICS, (paper_title, chapter), (1, 1, 2), math=0.45, plain=True),
    Genre("book", 8, _BOOK, (chapter, chapter, cover), plain=True),
    Genre("report", 16, _REPORT, (*_TITLES, cover, hero), (1, 1, 1, 2)),
    Genre("textbook", 7, _TEXTBOOK, _TITLES, math=0.08),
    Genre("manual", 6, _MANUAL, (*_TITLES, cover, cover)),
    Genre("accounts", 6, _ACCOUNTS, _TITLES, sizes=(7, 11), part_area=450),
    Genre("official", 6, _OFFICIAL, (letterhead, plain_title, cover), sizes=(10, 16), plain=True),
    Genre("exam", 3, _EXAM, _TITLES, (1, 1, 2), math=0.2, plain=True),
    Genre("form", 4, _FORM, (letterhead, plain_title)),
    Genre("magazine", 6, _MAGAZINE, (headline, hero), (2, 3, 3), (8, 10.5)),
    Genre("newspaper", 3, {story: 2, stories: 1, sidebar: 0.3}, sizes=(7.5, 10), sheets=_BROADSHEETS, part_area=2500),
    Genre("brochure", 4, _BROCHURE, (), (2, 3, 3), (9, 15), _LEAFLETS, part_area=200),
    Genre("catalogue", 3, {catalogue: 4, section: 2, table: 0.5}, _TITLES, (1, 2, 2, 3), (8, 10.5), part_area=700),
    Genre("contents", 3, {lists.contents: 1}, (), (1, 1, 1, 1, 2), part_area=1600),
    Genre("references", 3, {lists.references: 5, section: 2}, (), (1, 2), (7, 11), plain=True, part_area=1300),
    Genre("index", 0.7, {lists.index: 1}, (), (2, 2, 3), (8, 10), plain=True, part_area=1600),
    SLIDES,
    BROKER,
)
