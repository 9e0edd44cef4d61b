"""What a document is called."""

from collections.abc import Iterable
from itertools import dropwhile, islice, takewhile

from docparse.model.document import ASIDES, FURNITURE, Block, BlockType, DocumentHead
from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex

# Programs fill in the title with the file's name, or leave that of their template.
_PLACEHOLDER = regex(
    r"(?i)^(microsoft \w+ - |[a-z]:\\|/)|\.(docx?|xlsx?|pptx?|pdf|rtf|txt|indd|qx[dp]|fm|dvi|tex|e?ps|ai|cdr|pmd|p65)$"
    r"|\.(key|book)$|^<[0-9a-f]{20}"
    r"|^\W*(untitled.*|unknown|none|title|document|slide|layout|book|print|powerpoint.*|presentation|sheet"
    r"|(enscript|gnuplot|sas) output|工作表|[无未]?[标命][题名]|幻灯片|演示文稿|)[\W\d_]*$"
)
_SECTION = regex(
    r"(?i)\d{1,2}[. ]|(table of )?contents|chapter|part |introduction|abstract|preface|foreword|summary|agenda|cover"
    r"|目\s*录|前\s*言|摘\s*要|第.{1,3}[章节]|一、"
)
_WORDS = regex(f"[{IDEOGRAPHIC}]{{2}}|[^\\W_{IDEOGRAPHIC}]{{3,}}")
_BLOCKS_SEARCHED = 12
_MOST_LINES = 2
_MOST_CHARACTERS = 300


def title_of(head: DocumentHead, blocks: Iterable[Block]) -> str | None:
    """The stated title, unless it misleads. Then what stands before the first long paragraph: a heading, or a line."""
    title = (head.metadata.title or "").strip()
    start = list(islice(blocks, _BLOCKS_SEARCHED))
    first = [block for block in start if block.type not in ASIDES | FURNITURE]
    opening = list(takewhile(lambda block: len(block.text) <= _MOST_CHARACTERS, first))
    from_heading = dropwhile(lambda block: block.type is not BlockType.HEADING, opening)
    headings = list(takewhile(lambda block: block.type is BlockType.HEADING, from_heading))[:_MOST_LINES]
    before = list(takewhile(lambda block: block.type is not BlockType.HEADING, opening))
    line = [block for block in before if block.type is BlockType.PARAGRAPH][:1] if headings or opening != first else []
    is_section = bool(headings and _SECTION.match(headings[0].text))
    lines = line if line and is_section else headings or line
    shown = " ".join(line.text for line in lines if line.level == lines[0].level)
    if _PLACEHOLDER.search(shown):
        shown = ""
    # A book's title is typed by its publisher, and its first heading is a chapter's.
    is_book = head.source.media_type == "application/epub+zip"
    is_rival = shown and headings and headings[0].origins[0].page == 1 and not is_section and not is_book
    if _PLACEHOLDER.search(title) or (is_rival and not _is_borne_out(title, start)):
        title = shown
    return title[:_MOST_CHARACTERS] or None


def _is_borne_out(title: str, blocks: list[Block]) -> bool:
    """A title that was left from a template or an earlier document has few words in common with the opening."""
    text, words = (
        " ".join(block.text for block in blocks).casefold(),
        _WORDS.findall(title[:_MOST_CHARACTERS].casefold()),
    )
    return 3 * sum(word in text for word in words) >= len(words)
