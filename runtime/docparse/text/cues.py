"""What the first words of a line say about it: the one list of captions, notes and page numbers."""

from docparse.patterns import regex

HAN_NUMBER = "[一二三四五六七八九十百零〇]+"
PAGE_NUMBER = regex(
    r"(?i:[-–—·\[(|~ ]*(?:p(?:age|ágina|agina|ág|ag)?\.? ?\|? ?|seite |стр\.? ?|第 ?)?(?:[a-z]?-?\d{1,5}|[ivxlc]{1,6})"
    r"(?: ?[页頁])?(?:[ ,，]*(?:of|/|de|von|sur|di|из|共) ?\d+(?: ?[页頁])?)?(?: ?\| ?p ?a ?g ?e)?[-–—·\])|~. ]*)$"
)

_TABLE_WORDS = r"tab(?:le|la|ela|elle|ella|leau|el)?|cuadro|quadro|таблица|[附续]?表|표"
_FIGURE_WORDS = r"fig(?:ure|ura)?s?|abb(?:ildung)?|plate|photo|gambar|рис(?:унок)?|附?图(?!表)|圖|図|그림"
_EITHER_WORDS = r"chart|graph|diagram|exhibit|schedule|scheme|map|listing|algorithm|gr[aá]fico|图表"
CAPTION = regex(
    rf"(?i:{_TABLE_WORDS}|{_FIGURE_WORDS}|{_EITHER_WORDS})\.? ?"
    rf"(?:[A-Z]{{0,2}}[-.]? ?\d|[IVX]+\b|[A-Z][.:]|{HAN_NUMBER}[ ：:、])|[(（]?续表"
)
_FLOAT_TITLE = regex(
    rf"(?i:{_TABLE_WORDS}|{_FIGURE_WORDS}|{_EITHER_WORDS}|算法)\.? ?\d[\d.-]* ?[:：]|Algorithm \d[\d.]*(?<!\.) [A-Z]"
)
PLACED_CAPTION = regex(r"(?i)(?:(?:above|below|top|bottom|far|left|right|opposite|inset)[ ,]*){1,2}:|[上下左右]图[:：]")
_NAMES_TABLE, _NAMES_FIGURE = (regex(rf"(?i)\W*(?:{words})") for words in (_TABLE_WORDS, _FIGURE_WORDS))
NOTE = regex(
    r"(?i:(?:data )?sources?|notes?|abbreviations?|fuente|fonte|quelle)\s?[:.：]"
    r"|(?:备?注|说明|(?:资料|数据)?来源) ?\d? ?[:：]"
)
_MARKED_NOTE = regex(r"[*†‡]+ ?\w{2}")
_CONTINUED = regex(r"(?i).{0,120}(\bcont(inued|'d|’d|d?\.)|续表|续上表|[(（]续[)）]?|接上页)")


def is_caption(text: str) -> bool:
    """Whether it opens with a numbered name, such as "Table 2" or "图 3"."""
    return CAPTION.match(text) is not None


def opens_float(text: str) -> bool:
    """Whether it opens with a title, such as "Algorithm 2: Training", and not with a mere mention of one."""
    return _FLOAT_TITLE.match(text) is not None


def names_table(caption: str) -> bool:
    return _NAMES_TABLE.match(caption) is not None


def names_figure(caption: str) -> bool:
    return _NAMES_FIGURE.match(caption) is not None


def is_table_caption(text: str) -> bool:
    """A Chinese 图表 may be either a table or a chart."""
    return is_caption(text) and not names_figure(text) and (names_table(text) or text.startswith("图表"))


def is_note(text: str) -> bool:
    """Whether it opens as the notes under a table or figure do."""
    return bool(NOTE.match(text.lstrip("(（[*†‡ ")) or _MARKED_NOTE.match(text))


def says_continued(text: str) -> bool:
    return _CONTINUED.match(text) is not None
