"""What is set over or under something: accents, limits, and the labels of arrows and braces."""

import unicodedata

from msgspec.structs import replace

from docparse.formulas.bars import ABOVE, BELOW, distance, main_node, side_of
from docparse.formulas.nodes import SCRIPT_SIZE, Node, Sheet, combine, extent
from docparse.formulas.writing import join, write_line, write_nodes
from docparse.model.math_symbols import BRACE_TIP_DOWN, BRACE_TIP_UP, LATEX, LIMIT_FUNCTIONS, STRIKE, Kind, word_set
from docparse.patterns import regex

_WIDE_ACCENT, _TILDE_GAP = 0.62, 0.25
_LIMIT_GAP, _LIMIT_OFF_CENTRE = 0.55, 0.16
_COMBINING = dict(zip("ˆ˜¯˙¨ˇ˘´`˚", "\u0302\u0303\u0304\u0307\u0308\u030c\u0306\u0301\u0300\u030a", strict=True))
_WIDE = {"ˆ": r"\widehat", "˜": r"\widetilde", "¯": r"\overline", "\u20d7": r"\overrightarrow", "⟶": r"\overrightarrow"}
_BRACES = {"⏟": (r"\underbrace", ABOVE), "⏞": (r"\overbrace", BELOW)}
_SPELLED = regex(r"(arg)?([Mm]ax|[Mm]in)|[Ll]im|sup|inf")
_OTHER_NAMES = word_set("Max Min Lim Sup Inf MAX MIN Argmax Argmin mean maximize minimize Maximize Minimize")
_BASES = (Kind.LETTER, Kind.WORD, Kind.DIGIT, Kind.SYMBOL, Kind.COMPOUND, Kind.RELATION, Kind.OPERATOR)


def read_accent(accent: Node, sheet: Sheet, bars: Sheet) -> None:
    if accent.text in _BRACES:
        _read_brace(accent, sheet, bars)
        return
    if accent.text == STRIKE:
        _read_strike(accent, sheet)
        return
    em = accent.size
    under = [
        node
        for node in sheet.touching(accent.left, accent.bottom, accent.right, accent.bottom + 0.45 * em)
        if node.kind in _BASES and node is not accent and node.top > accent.top
    ]
    if not under or (accent.text not in _COMBINING and accent.text not in _WIDE):
        return
    if accent.width > _WIDE_ACCENT * em and accent.text in _WIDE:
        covered = side_of(replace(accent, axis=accent.top, bottom=accent.top), BELOW, sheet, bars)
        covered = [node for node in covered if node is not accent]
        if covered and (accent.kind is Kind.ACCENT or _is_arrow_over(accent, covered)):
            whole = combine(f"{_WIDE[accent.text]}{{{write_nodes(covered)}}}", [*covered, accent], main_node(covered))
            sheet.replace([accent, *covered], whole)
            return
    if accent.kind is Kind.ACCENT:
        # Accents lean to the right with italic letters.
        base = min(
            under,
            key=lambda node: max(abs(node.middle + 0.08 * em - accent.middle) - node.width / 2, 0) - node.size / 100,
        )
        sheet.replace([accent, base], _accented(accent, base))


def mark_typed_tildes(sheet: Sheet) -> None:
    """Equation editors lift the keyboard's tilde over a letter. Anywhere else it is a relation."""
    for tilde in [node for node in sheet if node.text == "∼"]:
        em = tilde.size
        under = sheet.touching(tilde.middle, tilde.bottom, tilde.middle, tilde.bottom + _TILDE_GAP * em)
        if any(n.kind is Kind.LETTER and n.top > tilde.top and n.size > SCRIPT_SIZE * em for n in under):
            tilde.text, tilde.kind = "˜", Kind.ACCENT


def _is_arrow_over(arrow: Node, covered: list[Node]) -> bool:
    return (
        min(node.top for node in covered) - arrow.bottom < 0.25 * arrow.size
        and main_node(covered).size > SCRIPT_SIZE * arrow.size
    )


def _accented(accent: Node, base: Node) -> Node:
    if base.kind is Kind.WORD:
        at = (
            min(max(int((accent.middle - base.left) / max(base.width, 0.1) * len(base.text)), 0), len(base.text) - 1)
            + 1
        )
        text = unicodedata.normalize("NFC", base.text[:at] + _COMBINING.get(accent.text, "") + base.text[at:])
        return replace(base, text=text, rows=base.rows + accent.rows)
    whole = combine(f"{LATEX[accent.text]}{{{write_line([base])}}}", [base, accent], base)
    whole.left, whole.right = base.left, base.right
    if base.kind is Kind.RELATION:
        whole.kind = Kind.RELATION
    elif base.kind is Kind.LETTER and not (base.math or accent.math):  # It may be the é of a French word.
        whole.kind, whole.style, whole.math = Kind.LETTER, base.style, False
    return whole


def join_braces(nodes: list[Node]) -> list[Node]:
    """TeX draws a horizontal brace as four tips, joined by rules."""
    tips = [node for node in nodes if node.text in (BRACE_TIP_DOWN, BRACE_TIP_UP)]
    if len(tips) % 4:
        return nodes
    braces = [
        combine("⏟" if four[0].text == BRACE_TIP_UP else "⏞", four, four[0], Kind.ACCENT)
        for four in (tips[start : start + 4] for start in range(0, len(tips), 4))
    ]
    return [node for node in nodes if node.text not in (BRACE_TIP_DOWN, BRACE_TIP_UP)] + braces


def _read_brace(brace: Node, sheet: Sheet, bars: Sheet) -> None:
    command, direction = _BRACES[brace.text]
    for rule in bars.touching(brace.left, brace.top, brace.right, brace.bottom):
        bars.remove(rule)
    brace.axis = (brace.top + brace.bottom) / 2
    if covered := side_of(brace, direction, sheet, bars):
        label = _limit(brace, -direction, sheet, bars)
        mark = f"{'_' if direction == ABOVE else '^'}{{{write_nodes(label, may_stack=True)}}}" if label else ""
        parts = [brace, *covered, *label]
        sheet.replace(parts, combine(f"{command}{{{write_nodes(covered)}}}{mark}", parts, main_node(covered)))


def _read_strike(strike: Node, sheet: Sheet) -> None:
    near = sheet.touching(strike.left, strike.top, strike.right, strike.bottom)
    if struck := [
        n
        for n in near
        if strike.left < n.middle < strike.right and strike.top < n.axis < strike.bottom and n is not strike
    ]:
        whole = combine(rf"\cancel{{{write_nodes(struck)}}}", struck, main_node(struck))
        whole.rows += strike.rows
        sheet.replace([strike, *struck], whole)


def takes_limits(node: Node) -> bool:
    return node.kind in (Kind.LARGE, Kind.RELATION) or (node.kind is Kind.WORD and node.text in LIMIT_FUNCTIONS)


def read_limits(operator: Node, sheet: Sheet, bars: Sheet) -> None:
    if operator.text == "⟶":
        read_accent(operator, sheet, bars)
        if operator not in sheet:
            return
    for names in _names_ending_in(operator, sheet):
        base = combine(operator.text, names, operator, operator.kind)
        base.hangs = operator.hangs
        lower = _limit(base, BELOW, sheet, bars)
        upper = _limit(base, ABOVE, sheet, bars) if operator.kind is not Kind.WORD else []
        if lower or upper:
            parts = [*names, *lower, *upper]
            text = _with_limits(names, write_nodes(lower, may_stack=True), write_nodes(upper, may_stack=True))
            sheet.replace(
                parts, combine(text, parts, operator, Kind.LARGE if operator.kind is Kind.WORD else operator.kind)
            )
            return


def spelled_limit_functions(atoms: list[Node]) -> list[list[Node]]:
    """The letters of each `min` or `argmax` that its author typed as variables, or with a capital."""
    text = "".join(node.text if node.kind is Kind.LETTER and len(node.text) == 1 else " " for node in atoms)
    words = [[node] for node in atoms if node.text in _OTHER_NAMES]
    return words + [atoms[found.start() : found.end()] for found in _SPELLED.finditer(text)]


def read_spelled_limit(letters: list[Node], sheet: Sheet, bars: Sheet) -> None:
    name = combine("".join(letter.text for letter in letters), letters, letters[0], Kind.WORD)
    is_whole = all(letter in sheet for letter in letters) and name.width < 0.7 * len(name.text) * name.size
    if is_whole and (lower := _limit(name, BELOW, sheet, bars)):
        text = rf"\operatorname*{{{name.text}}}_{{{write_nodes(lower, may_stack=True)}}}"
        sheet.replace([*letters, *lower], combine(text, [name, *lower], name, Kind.LARGE))


def _names_ending_in(operator: Node, sheet: Sheet) -> list[list[Node]]:
    """The limit of `lim sup` or `arg max` is usually centred under both words."""
    if operator.kind is not Kind.WORD:
        return [[operator]]
    near = sheet.touching(operator.left - 0.3 * operator.size, operator.axis, operator.left, operator.axis)
    first = [node for node in near if node.text in ("lim", "arg") and node is not operator]
    return [[*first, operator], [operator]] if first else [[operator]]


def _with_limits(names: list[Node], lower: str, upper: str) -> str:
    name = rf"\operatorname*{{arg\,{names[1].text}}}" if names[0].text == "arg" else write_line(names)
    if names[0].kind is not Kind.RELATION:
        limits = r"\limits" if names[0].text in "∫∬∭∮" else ""
        return join([name, limits, f"_{{{lower}}}" if lower else "", f"^{{{upper}}}" if upper else ""])
    if names[0].text in "⟶⟵":
        arrow = r"\xrightarrow" if names[0].text == "⟶" else r"\xleftarrow"
        return f"{arrow}{f'[{{{lower}}}]' if lower else ''}{{{upper}}}"
    name = rf"\overset{{{upper}}}{{{name}}}" if upper else name
    return rf"\underset{{{lower}}}{{{name}}}" if lower else name


def _limit(base: Node, direction: int, sheet: Sheet, bars: Sheet) -> list[Node]:
    """Lines of small type, each centred on `base`."""
    found: list[Node] = []
    while line := _limit_line(base, direction, sheet, bars, found):
        found += line
        _, top, _, bottom = extent([base, *line])
        base = replace(base, top=top, bottom=bottom)
    return found


def _limit_line(base: Node, direction: int, sheet: Sheet, bars: Sheet, found: list[Node]) -> list[Node]:
    """The next line after those `found`. A flat one, such as a minus sign, would seem to follow itself."""
    em, reach = base.size, 0.4 if found else _LIMIT_GAP
    edge = base.bottom if direction == BELOW else base.top
    top, bottom = sorted((edge, edge + direction * reach * em))

    def small(left: float, top: float, right: float, bottom: float) -> list[Node]:
        near = (node for node in sheet.touching(left, top, right, bottom) if node not in found)
        return [n for n in near if n.size < SCRIPT_SIZE * em and distance(base, n, direction) > -0.08 * em]

    near = small(base.middle - 0.8 * em, top, base.middle + 0.8 * em, bottom)
    if base.hangs or base.kind is Kind.RELATION:
        near = [node for node in near if not sheet.are_drawn_apart(base, [node])]
    if not near:
        return []
    first = min(near, key=lambda node: (-round(node.size), abs(node.middle - base.middle)))
    if bars.touching(base.middle, min(edge, first.axis), base.middle, max(edge, first.axis)):
        return []
    band = small(base.middle - 8 * em, first.body[0] - 0.1 * em, base.middle + 8 * em, first.body[1] + 0.1 * em)
    band = [
        n for n in band if abs(n.axis - first.axis) < (0.6 if n.size < SCRIPT_SIZE * first.size else 0.3) * first.size
    ]
    line = _centred_run(sorted(band, key=lambda node: node.left), first, base)
    if line and base.kind is Kind.RELATION and base.text not in "⟶⟵" and line[-1].right - line[0].left > 4 * em:
        return []
    return [] if not line or _hangs_on_a_base(line[0], sheet) else line


def _centred_run(band: list[Node], first: Node, base: Node) -> list[Node]:
    """The longest unbroken run around `first` whose middle is the base's."""
    start = stop = band.index(first)
    while start and band[start].left - max(node.right for node in band[:start]) < 0.35 * base.size:
        start -= 1
    while (
        stop + 1 < len(band) and band[stop + 1].left - max(node.right for node in band[: stop + 1]) < 0.35 * base.size
    ):
        stop += 1
    while start <= band.index(first) <= stop:
        offset = (band[start].left + max(node.right for node in band[start : stop + 1])) / 2 - base.middle
        if abs(offset) < _LIMIT_OFF_CENTRE * base.size + (0.3 * base.size if base.text in "∫∬∭∮⟶" else 0):
            return band[start : stop + 1]
        start, stop = (start + 1, stop) if offset < 0 else (start, stop - 1)
    return []


def _hangs_on_a_base(node: Node, sheet: Sheet) -> bool:
    """A script on the next line may fall under an operator by chance."""
    before = sheet.touching(
        node.left - 0.25 * node.size, node.top - node.size / 2, node.left, node.bottom + node.size / 2
    )
    return any(
        other.size * SCRIPT_SIZE > node.size
        and not other.centred
        and abs(other.axis - node.axis) < 0.45 * other.size
        and other.kind is not Kind.RELATION
        for other in before
    )
