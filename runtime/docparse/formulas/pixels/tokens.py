"""The model's tokens as LaTeX, if they make sense as LaTeX."""

import re
from collections.abc import Sequence

from docparse.formulas.writing import environment, join
from docparse.model.math_symbols import FUNCTIONS, GREEK, KINDS, LATEX, Kind, word_set
from docparse.model.scripts import IDEOGRAPHIC

_RELATIONS = frozenset(LATEX[character] for character, kind in KINDS.items() if kind is Kind.RELATION)
_TWO_ARGUMENTS = {r"\frac{": "}{", r"\binom{": "}{", r"\overset{": "}{", r"\underset{": "}{", r"\sqrt[": "]{"}
_ENDS = frozenset(("}", "}{", "]{", "&", r"\\", ""))
_PAIRS = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", r"\{\}": "Bmatrix", "||": "vmatrix", r"\|\|": "Vmatrix"}
_TALL = re.compile(r"\\(?:frac|sum|prod|int|begin|left.*\\right)\b")
_REPEATS = re.compile(r"(?:^| )((?:\S+ ){1,12}?)\1{15}")
_AS_IN_TEXT = re.compile(
    r"\\math(?:rm|sf|tt|bf)\{ [^}]*\}|[_^]\{ [\d ,*]*\}|\^\{ \\(?:circ|dagger) \}|(?<!\S)[a-zA-Z](?: [a-z](?!\S)){4,}"
)
_SIGNS_IN_TEXT = _RELATIONS | word_set(
    r"\pm \times \cdot \bullet \circ \star \ldots \cdots \quad \dagger \langle \rangle \flat \sharp \triangle \square"
    r" \underline{"
)
_NEVER_IN_TEXT = word_set(
    r"= \leq \geq \neq \approx \equiv \in \to \frac{ \binom{ \sqrt{ \sum \prod \int \begin{matrix}"
) | {command for letter, command in GREEK.items() if letter.islower()}
_WORDS = re.compile(r"\\mathrm\{[a-zA-Z~]{2,}\}")
_CONNECTIVE = re.compile(r"(?<=[^{])\\mathrm\{(and|or|for|if|where|when)\}(?=[^}_^])")
_IDEOGRAPHS = re.compile(f"[{IDEOGRAPHIC}]+")
_ALIGNED = re.compile(r"\\begin\{aligned\} ((?:(?!\{aligned\}).)*) \\end\{aligned\}")
_ITALIC_WORD = re.compile(r"[aAI]|to|of|in|is|it|on|or|the|and|(?=.*[a-z]{2})(?=.*[aeiou])[a-zA-Z]{4,}")
_BOLD = (r"\mathbf{", r"\boldsymbol{")
_NAMED_BY_LATEX = FUNCTIONS - word_set("argmax argmin mod")
_DEEPEST = 12


class _MalformedError(ValueError):
    pass


def spell(tokens: Sequence[str]) -> str | None:
    """None for tokens that are unbalanced, or that go round in circles."""
    if _REPEATS.search(" ".join(tokens) + " "):
        return None
    if r"\models" in tokens and tokens.count("|") % 2:  # The bar of |A| = 1 touches its sign.
        tokens = [part for token in tokens for part in (("|", "=") if token == r"\models" else (token,))]
    stack = ["", *reversed(tokens)]
    try:
        items = _row(stack, 0)
    except _MalformedError:
        return None
    if stack != [""] or not items:
        return None
    return _IDEOGRAPHS.sub(r"\\text{\g<0>}", _CONNECTIVE.sub(r"\\text{ \1 }", join(items)))


def align_rows(rows: Sequence[str]) -> str:
    """The lines of one display, aligned at the first relation that stands outside all braces."""
    return environment(
        "aligned", [found[1] if (found := _ALIGNED.fullmatch(row)) else _with_anchor(row) for row in rows]
    )


def _with_anchor(row: str) -> str:
    depth = 0
    for found in re.finditer(r"\\[a-zA-Z]+|\\.|.", row):
        depth += (found[0] in ("{", r"\left", r"\begin")) - (found[0] in ("}", r"\right", r"\end"))
        if depth == 0 and found[0] in _RELATIONS:
            return f"{row[: found.start()]} &{row[found.start() :]}".strip()
    return "&" + row


def _take(stack: list[str], expected: str) -> str:
    if stack[-1] != expected:
        raise _MalformedError
    return stack.pop()


def _row(stack: list[str], depth: int) -> list[str]:
    if depth > _DEEPEST:
        raise _MalformedError
    items: list[str] = []
    scripts: set[str] = set()
    while stack[-1] not in _ENDS and not stack[-1].startswith(r"\end"):
        token = stack.pop()
        if token in scripts or (token in ("^{", "_{") and items[-1:] in ([], [r"\quad"], ["~"])):
            items.append("{}")
            scripts.clear()
        scripts = scripts | {token} if token in ("^{", "_{") else set()
        item = _item(token, stack, depth + 1)
        if items and _WORDS.fullmatch(items[-1]) and _WORDS.fullmatch(item):
            items.append("\\ ")
        items.append(item)
    return _with_fences(items)


def _item(token: str, stack: list[str], depth: int) -> str:
    if token.startswith(r"\begin"):
        return _environment(token.removeprefix(r"\begin{")[:-1], stack, depth)
    if token.startswith("<") and len(token) > 1:
        raise _MalformedError
    if not (token.endswith("{") and token != r"\{") and token not in _TWO_ARGUMENTS:
        return token
    first = _row(stack, depth)
    rest = [_take(stack, _TWO_ARGUMENTS[token]), *_row(stack, depth)] if token in _TWO_ARGUMENTS else []
    _take(stack, "}")
    if token == r"\frac{" and not (first and rest[1:]):  # The crop has cut it in two.
        raise _MalformedError
    if token == r"\sqrt{" and not first:  # A tick.
        raise _MalformedError
    if token == "^{" and set(first) == {r"\prime"}:
        return "'" * len(first)
    if len(first) == 2 and first[0] == "{}" and first[1].startswith((token, "'")) and token in ("^{", "_{"):
        return first[1]  # A script that is only smaller than the model is used to.
    if token in _BOLD and not any(part.isalpha() or part in GREEK.values() or "{" in part for part in first):
        return join(first)  # Heavy print, since figures and signs are seldom bold.
    if token == r"\mathrm{" and (name := "".join(first)) in _NAMED_BY_LATEX:
        return "\\" + name
    if token == r"\sqrt[" and "]" in join(first):
        raise _MalformedError
    return join([token, *first, *rest, "}"])


def _environment(name: str, stack: list[str], depth: int) -> str:
    rows = [join(_row(stack, depth))]
    while stack[-1] in ("&", r"\\"):
        mark, cell = stack.pop(), join(_row(stack, depth))
        rows[-1:] = [f"{rows[-1]} & {cell}"] if mark == "&" else [rows[-1], cell]
    _take(stack, rf"\end{{{name}}}")
    return align_rows(rows) if name == "aligned" else environment(name, rows)


def _with_fences(items: list[str]) -> list[str]:
    """The model is not asked for the sizes of delimiters: they follow from what stands between them."""
    result: list[str] = []
    waiting: list[int] = []
    for item in items:
        is_matrix = len(result) > 1 and result[-1].startswith(r"\begin{matrix}")
        if is_matrix and result[-2] + item in _MATRICES:
            result[-2:] = [_renamed(result[-1], _MATRICES[result[-2] + item])]
            waiting = [index for index in waiting if index < len(result) - 1]
            continue
        if item in _PAIRS:
            waiting.append(len(result))
        elif waiting and _PAIRS[result[waiting[-1]]] == item:
            start = waiting.pop()
            if any(_TALL.match(inner) for inner in result[start:]):
                result[start:] = [join([r"\left", *result[start:], r"\right", item])]
                continue
        result.append(item)
    for start in reversed(waiting):
        if result[start] == r"\{" and "".join(result[start + 1 : start + 2]).startswith(r"\begin{matrix}"):
            result[start : start + 2] = [_renamed(result[start + 1], "cases")]
    return result


def _renamed(matrix: str, name: str) -> str:
    return rf"\begin{{{name}}}" + matrix.removeprefix(r"\begin{matrix}").removesuffix("{matrix}") + f"{{{name}}}"


def is_statement(tokens: Sequence[str]) -> bool:
    return any(token in _RELATIONS for token in tokens[1:-1])


def is_unlike_text(tokens: Sequence[str]) -> bool:
    """Whether there is a sign here that misread names, codes and figures do not give."""
    return not _NEVER_IN_TEXT.isdisjoint(tokens)


def is_mathematical(tokens: Sequence[str]) -> bool:
    """Whether there is more to these than words, figures, units and footnote marks."""
    if _IDEOGRAPHS.search("".join(tokens)):
        return is_statement(tokens) or r"\frac{" in tokens
    bare = _AS_IN_TEXT.sub("", " ".join(tokens)).split()
    variables = [t for t in bare if (t.endswith("{") or t.lstrip("\\").isalpha()) and t not in _SIGNS_IN_TEXT]
    is_unit = variables == [r"\mu"] and len(tokens) > 1 and not is_statement(tokens)
    if is_unit or _ITALIC_WORD.fullmatch("".join(tokens)):
        return False
    return bool(variables) or (is_statement(tokens) and len(tokens) > 4)
