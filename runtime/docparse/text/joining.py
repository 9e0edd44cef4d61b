"""What goes between the end of one line and the start of the next."""

import re
from collections.abc import Callable
from operator import attrgetter

from msgspec.structs import replace

from docparse.model.document import Span
from docparse.model.scripts import IDEOGRAPHIC
from docparse.patterns import regex
from docparse.text.lexicon import is_english

WordTest = Callable[[str], bool]
"""Whether a lower-case word, which may hold a hyphen, stands whole somewhere near."""

_HYPHENS = "-\u2010"
_UNSPACED = regex(f"[{IDEOGRAPHIC}\u0e00-\u0e7f]")
_LAST_WORD = regex(rf"([{_HYPHENS}]?)([^\W\d_]+)[{_HYPHENS}]$")
_FIRST_WORD = regex(rf"([^\W\d_]+)([{_HYPHENS}]\w)?")
_OPEN_ADDRESS = regex(r"(https?:|www\.)\S*[/_=?&#.:-]$|https?:$")
_CUT_AMOUNT = regex(r"\d,(\d{3}\.\d?|\d{0,2})$")
_AMOUNT = regex(r"[-(]?\d{1,3}(,\d{3})+(\.\d\d)?\)?")
_SUFFIX = regex(
    "ers?|est|ly|ings?|ed|ments?|ity|ness|ized?|ization|tions?|ary|some|ables?|ability|ions?|ages?|ate[ds]?"
)
_PREFIX = regex(
    "(anti|auto|bio|con|com|dis|hyper|inter|macro|meta|micro|mis|mono|over|para|per|poly|pre|pro|sub|super|trans|under)"
)
_PARTICLES = frozenset({"up", "in", "on", "of", "to", "by", "so", "no"})
_LETTERS, _ENGLISH_SHARE = regex(r"[^\W\d_]{3,}"), 0.7
_FEWEST_CAPITAL_WORDS = 5
"""With so many, a line is prose set in capitals, and its last word no acronym."""
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})
_JOINING_SIGN = (
    r"(?:[-+=<>:]|\\(?:[lg]eq(?:slant)?|neq|in|to|mapsto|times|cdot|circ|o(?:times|plus)|c[au]p|sub?set(?:eq)?|pm"
    r"|approx|equiv|sim(?:eq)?|cong|wedge|vee|setminus|(?:[Ll]ong|[Ll]eft)?[Rr]ightarrow)(?![a-zA-Z]))"
)
_OPEN_FORMULA, _CONTINUED_FORMULA = (
    regex(rf"(?<!\\){_JOINING_SIGN}$"),
    regex(rf"(?![-+]|\\pm){_JOINING_SIGN}"),
)
"""A formula that is broken across lines is broken at an operator or a relation."""
_style = attrgetter("bold", "italic", "code", "superscript", "subscript", "math", "link", "struck")


def append_line(spans: list[Span], line: list[Span], is_word: WordTest, broken: bool = False) -> None:
    """Continue `spans` with the next line, mending a hyphenated word. `broken` says that the last was not wrapped."""
    if spans and line:
        last, first = spans[-1], line[0]
        if last.math and first.math and (_OPEN_FORMULA.search(last.text) or _CONTINUED_FORMULA.match(first.text)):
            spans[-1:] = [replace(last, text=f"{last.text} {first.text}")]
            for span in line[1:]:
                append_span(spans, span)
            return
        before, after = ("x" if last.math else last.text[-80:]), ("x" if first.math else first.text[:40])
        if not first.math and _hyphen_is_soft(before, after, is_word):
            spans[-1] = replace(last, text=last.text[:-1])
        elif _takes_space(before, after) or (broken and before[-1:].isalnum() and not (before + after).isascii()):
            append_span(spans, Span(" ") if last.math else replace(last, text=" "))
    for span in line:
        append_span(spans, span)


def append_span(spans: list[Span], span: Span) -> None:
    if spans and not span.math and _style(spans[-1]) == _style(span):
        spans[-1] = replace(span, text=spans[-1].text + span.text)
    else:
        spans.append(span)


def word_test(text: str) -> WordTest:
    """Looks words up in `text`, leaving out the halves of those broken at the end of a line."""
    words: set[str] = set()

    def is_word(word: str) -> bool:
        if not words:
            words.update(re.findall(r"[\w-]+", text.lower().replace("-\n", "_")))
        return word in words

    return is_word


def _hyphen_is_soft(before: str, after: str, is_word: WordTest) -> bool:
    last_word = before.rpartition(" ")[2]
    if not last_word or last_word[-1] not in _HYPHENS or _OPEN_ADDRESS.search(last_word):
        return False
    end, start = _LAST_WORD.search(last_word), _FIRST_WORD.match(after)
    if not end or not start or _has_unspaced(end[2] + start[1]) or len(end[2]) < 2:
        return False
    head, tail = end[2].lower(), start[1].lower()
    if is_word(f"{head}-{tail}"):
        return False
    if is_word(head + tail):
        return True
    in_capitals = before.isupper() and after.isupper() and before.count(" ") >= _FEWEST_CAPITAL_WORDS
    if tail in _CONJUNCTIONS or not (in_capitals or (start[1].islower() and not end[2].isupper())):
        return False
    if _SUFFIX.fullmatch(tail) or is_english(head + tail):
        return True
    if (end[1] or start[2]) and (is_word(head) or is_english(head)):  # One link of a chain, as in state-of-the-art.
        return False
    around = _LETTERS.findall(f"{before} {after}")
    if sum(map(is_english, around)) >= _ENGLISH_SHARE * len(around):
        whole = (half in _PARTICLES or (len(half) > 2 and (is_english(half) or is_word(half))) for half in (head, tail))
        return bool(_PREFIX.fullmatch(head)) or not all(whole)
    return not (min(len(head), len(tail)) > 3 and is_word(head) and is_word(tail))


def _has_unspaced(text: str) -> bool:
    """The pattern is slow to compile, and ASCII needs none."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def _takes_space(before: str, after: str) -> bool:
    if not before or not after or _has_unspaced(before[-1] + after[0]):
        return False
    if before[-1].isalpha():
        return True
    if before[-1] in f"{_HYPHENS}–—/" and before[-2:-1].strip():
        return before[-1] in _HYPHENS and after.partition(" ")[0] in _CONJUNCTIONS
    if before[-1] in "“”‘’…" and _has_unspaced(before[-3:] + after[:3]):
        return False
    if _OPEN_ADDRESS.search(before) and not after[0].isupper():
        return False
    return not (_CUT_AMOUNT.search(before) and _AMOUNT.fullmatch(before + after))
