"""Spans as Markdown or HTML. Whatever a document says stays text."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from urllib.parse import quote

from msgspec.structs import replace

from docparse.model.document import Span
from docparse.patterns import regex
from docparse.text.joining import append_span
from docparse.text.spans import wrap

# An opening bracket is harmless while no closing one can end a link.
_MARKUP = regex(r"\\|`|\*|\$|\||~|_(?:(?<!\w_)|(?!\w)|(?<=__)|(?=_))|<(?! )|&(?=#?\w+;|#?\w*$)|\](?=[(\[:])")
_BLOCK_START = regex(r"^(?:(\d{1,9})(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-+](?: |$)|[-=][-= ]*$))")
_IN_LATEX = {"$": r"\$", "`": "‘", "\\": ""}
_URL_SAFE = "/:?#@!&+,;=%~"


def escape(text: str) -> str:
    return _MARKUP.sub(lambda found: f"\\{found[0]}", text.replace("\n", " "))


def guard_line_start(markdown: str) -> str:
    """Keep a line from reading as a heading, a quotation, a list item or a rule."""
    return _BLOCK_START.sub(r"\1\\", markdown, count=1)


def safe_latex(latex: str) -> str:
    """The same formula, spelled so that a reader with no math support finds no tag, link or delimiter in it."""
    latex = re.sub(r"<(?! )|\](?=[(\[:])", r"\g<0> ", " ".join(latex.split()))
    return re.sub(r"(\\.)|[$`\\]", lambda found: found[1] or _IN_LATEX[found[0]], latex.strip()).strip() or "{}"


def inline_markdown(spans: Sequence[Span], in_table: bool = False) -> str:
    runs = [(struck, _linked_markdown(run, in_table)) for struck, run in groupby(spans, key=lambda span: span.struck)]
    result = ""
    for (struck, text), (_, following) in pairwise([*runs, (False, "")]):
        result += _struck_out(text, result[-1:], following[:1]) if struck else text
    return result.strip()


def _struck_out(text: str, before: str, after: str) -> str:
    # Like asterisks, tildes count for nothing between a letter and punctuation.
    opens, closes = (
        not outer.isalnum() or inner.isalnum() or inner == " "
        for outer, inner in ((before, text[:1]), (after, text[-1:]))
    )
    return wrap(text, "~~", "~~") if opens and closes else wrap(text, "<del>", "</del>")


def _linked_markdown(spans: Iterable[Span], in_table: bool) -> str:
    pieces: list[str] = []
    for link, group in groupby(spans, key=lambda span: span.link):
        text = _styled_markdown(list(group), in_table, in_link=bool(link))
        if link and text.strip():
            if pieces and pieces[-1].endswith(("!", "]")):
                pieces[-1] = f"{pieces[-1][:-1]}\\{pieces[-1][-1]}"
            text = wrap(text, "[", f"]({quote(link, _URL_SAFE).replace('&', '&amp;')})")
        pieces.append(text)
    return "".join(pieces)


def inline_html(spans: Sequence[Span]) -> str:
    import html

    pieces = []
    for span in spans:
        if span.math:
            pieces.append(f"${safe_latex(span.text)}$")
            continue
        text = html.escape(span.text, quote=False).replace("$", "&#36;").replace("\n", " ")
        for tag in ["code"] * span.code + _script_tags(span) + _emphasis_tags(span) + ["del"] * span.struck:
            text = wrap(text, f"<{tag}>", f"</{tag}>")
        if span.link:
            text = wrap(text, f'<a href="{html.escape(quote(span.link, _URL_SAFE))}">', "</a>")
        pieces.append(text)
    return "".join(pieces).strip()


def without_emphasis(spans: Sequence[Span]) -> list[Span]:
    plain: list[Span] = []
    for span in spans:
        append_span(plain, replace(span, bold=False, italic=False))
    return plain


def _styled_markdown(spans: list[Span], in_table: bool, in_link: bool) -> str:
    result = ""
    for span, following in zip(spans, [*spans[1:], Span(" ")], strict=True):
        after = following.text[:1]
        if span.math:
            latex = safe_latex(span.text)
            if in_table:  # A pipe would end the cell.
                latex = latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
            result += f"{' ' if result.endswith('$') else ''}${latex}${' ' if after.isdigit() else ''}"
            continue
        if span.code and "`" not in span.text and "$" not in span.text and not result.endswith("`"):
            text = wrap(span.text.replace("|", r"\|") if in_table else span.text, "`", "`")
        else:
            text = escape(span.text)
            if in_link:
                text = re.sub(r"(\\.)|[\[\]]", lambda found: found[1] or f"\\{found[0]}", text)
            elif text.endswith("]") and after in "([:":
                text = f"{text[:-1]}\\]"
        for tag in _script_tags(span):
            text = wrap(text, f"<{tag}>", f"</{tag}>")
        result += _emphasised(text, span, result[-1:], after)
    return result


def _emphasised(text: str, span: Span, before: str, after: str) -> str:
    if not _emphasis_tags(span):
        return text
    # CommonMark ignores asterisks that touch both punctuation and a letter, as they often must in Chinese.
    opens = not before.strip() or text[0] == " " or (text[0].isalnum() and before != "*")
    closes = text[-1] == " " or after in " .,;:" or text[-1].isalnum()
    if opens and closes and before != "*":
        stars = "**" * span.bold + "*" * span.italic
        return wrap(text, stars, stars)
    for tag in _emphasis_tags(span):
        text = wrap(text, f"<{tag}>", f"</{tag}>")
    return text


def _emphasis_tags(span: Span) -> list[str]:
    """None for punctuation alone: TeX takes a number's decimal point from an italic font."""
    return ["em"] * span.italic + ["strong"] * span.bold if any(map(str.isalnum, span.text)) else []


def _script_tags(span: Span) -> list[str]:
    return ["sup"] * span.superscript + ["sub"] * span.subscript
