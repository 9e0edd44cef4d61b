"""LaTeX as people write it, to pieces that pair what TeX is to draw with the one token the model is to say."""

import re
from dataclasses import dataclass, replace
from string import ascii_letters, ascii_uppercase, digits

from hack.train.formula.vocabulary import ACCENTS, ATOMS, FUNCTIONS, GREEK, IDEOGRAPH, LIMITS, STYLES, commands

_LEXEME = re.compile(r"\\(?:begin|end)\{\w+\}|\\not\\(?:equiv|subset)\b|\\[a-zA-Z]+|\\.|\S")
_ATOMS = frozenset(ATOMS)
_SAME_LOOK = {
    "\\" + name: token
    for name, token in (
        pair.split("=")
        for pair in str.split(r"""le=\leq ge=\geq ne=\neq rightarrow=\to ast=* vert=| mid=| Vert=\| parallel=\|
        dots=\ldots dag=\dagger bot=\perp lbrack=[ rbrack=] lbrace=\{ rbrace=\} land=\wedge colon=: widehat=\hat
        widetilde=\tilde cal=\mathcal bf=\mathbf rm=\mathrm sf=\mathsf textrm=\mathrm text=\mathrm
        operatorname=\mathrm mathscr=\mathcal dfrac=\frac tfrac=\frac stackrel=\overset
        implies=\Longrightarrow iff=\Longleftrightarrow lor=\vee lnot=\neg gets=\leftarrow backslash=\setminus
        lvert=| rvert=| lVert=\| rVert=\| Box=\square textbf=\mathbf mbox=\mathrm texttt=\mathtt tt=\mathtt
        cfrac=\frac tbinom=\binom dbinom=\binom intercal=\top""")
    )
}
_PLAINER = (
    (r"\\begin\{split\}", r"\\begin{aligned}"),
    (r"\\end\{split\}", r"\\end{aligned}"),
    *(
        pair
        for letter, left, right in ("p()", "b[]", "v||")
        for pair in (
            (rf"\\begin\{{{letter}matrix\}}", rf"\\left{left}\\begin{{matrix}}"),
            (rf"\\end\{{{letter}matrix\}}", rf"\\end{{matrix}}\\right{right}"),
        )
    ),
    (r"\\pmod\s*(\{[^{}]*\}|\w)", r"\\ (\\mathrm{mod}\\ \1)"),
    (r"\\b?mod\b", r"\\;\\mathrm{mod}\\;"),
    (r"\\not\s*=", r"\\neq "),
    (r"\\not\s*\\in\b", r"\\notin "),
    (r"\\bm\b", r"\\boldsymbol"),
    (r"\\(?:mathit|textit|mathop|nonumber)\b", ""),
    (r"\\(?:text|textrm|mbox)\{[^{}]*\}", lambda text: text[0].replace(" ", "~")),
)
_SWITCHES = frozenset(commands("cal bf rm sf tt"))
_OWN_LOOK = frozenset(commands("mathscr operatorname text"))
_UNSEEN = frozenset([*commands(", ; : ! displaystyle textstyle limits"), "\\ "])
_SIZED = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)")
_STYLABLE = dict.fromkeys(STYLES, frozenset(ascii_letters)) | {
    **dict.fromkeys((r"\mathcal", r"\mathbb"), frozenset(ascii_uppercase)),
    r"\mathbf": frozenset(ascii_letters + digits),
    r"\boldsymbol": frozenset((*ascii_letters, *GREEK)),
}
_BY_THE_LETTER = frozenset(commands("mathcal mathbb boldsymbol"))
_GROUP_ENDS = ("}", "&", r"\\", r"\right", "")


class UnsupportedError(ValueError):
    """The formula uses something that the vocabulary cannot say."""


@dataclass(frozen=True, slots=True)
class Piece:
    token: str
    """Empty for what leaves no mark, such as a thin space."""
    source: str
    inked: bool = False
    """Whether it draws glyphs of its own, whose place on the page can be looked up."""


def normalise(latex: str) -> list[Piece]:
    for pattern, plainer in _PLAINER:
        latex = re.sub(pattern, plainer, latex)
    reader = _Reader(_LEXEME.findall(latex)[::-1])
    pieces = reader.row()
    if reader.ahead:
        raise UnsupportedError(latex)
    return pieces


def _group(token: str, source: str, *arguments: list[Piece], inked: bool = False) -> list[Piece]:
    """`\\<` and `\\>` save and restore the colour, which is how a glyph is traced back to its piece."""
    pieces = [Piece(token, source + r"\<", inked)]
    for argument in arguments:
        if not any(piece.token for piece in argument):
            raise UnsupportedError("empty group")
        pieces += [*argument, Piece("}{", r"\>}{\<")]
    return [*pieces[:-1], Piece("}", r"\>}")]


@dataclass
class _Reader:
    stack: list[str]
    style: tuple[str, str] | None = None
    """The token and the command of the alphabet that letters are now in."""

    @property
    def ahead(self) -> str:
        return self.stack[-1] if self.stack else ""

    def take(self, expected: str | None = None) -> str:
        if not self.stack or expected not in (None, self.ahead):
            raise UnsupportedError(f"expected {expected}")
        return self.stack.pop()

    def row(self) -> list[Piece]:
        pieces: list[Piece] = []
        last = ""
        while self.ahead not in _GROUP_ENDS and not self.ahead.startswith(r"\end"):
            more = self.scripts() if self.ahead in ("^", "_", "'") else self.item()
            style = _style_of(more)
            # Two groups in one alphabet, with nothing between them, look like one.
            if last and more and more[0].token == last:
                pieces[-1], more[0] = replace(pieces[-1], token=""), replace(more[0], token="")
            pieces, last = pieces + more, style
        return pieces

    def scripts(self) -> list[Piece]:
        found: dict[str, list[Piece]] = {"_": [], "^": []}
        while self.ahead in ("^", "_", "'"):
            mark = self.take()
            found[mark.replace("'", "^")] += [Piece(r"\prime", r"\prime", True)] if mark == "'" else self.item()
        return [piece for mark, script in found.items() if script for piece in _group(mark + "{", mark + "{", script)]

    def item(self) -> list[Piece]:
        source = self.take()
        name = _SAME_LOOK.get(source, source)
        if self.style and name in _STYLABLE[self.style[0]]:
            return self.styled_letters(source, *self.style)
        if name in _ATOMS:
            return [Piece(name, source, True)]
        if "\u4e00" <= source <= "\u9fff":
            return [Piece(IDEOGRAPH, ideograph(source), True)]
        if source == "{":
            pieces = self.row()
            self.take("}")
            return pieces or [Piece("", "{}")]
        if source in _UNSEEN or source == "~":
            return [Piece("", source)]
        if source in (r"\quad", r"\qquad"):
            return [Piece(r"\quad", source)]
        return self.command(name, source)

    def command(self, name: str, source: str) -> list[Piece]:
        if _SIZED.fullmatch(source):
            return self.fenced(source)
        if source.startswith(r"\begin"):
            return self.environment(source[7:-1])
        if name in STYLES:
            outer, self.style = self.style, (name, source if source in _OWN_LOOK else name)
            pieces = self.row() if source in _SWITCHES else self.item()
            self.style = outer
            return pieces
        if name in ACCENTS:
            return _accented(name, source, self.item())
        if name in (r"\frac", r"\binom", r"\overset", r"\underset"):
            return _group(name + "{", source + "{", self.item(), self.item())
        if name == r"\xrightarrow":
            return _group(name + "{", source + "{", self.item(), inked=True)
        if name == r"\sqrt":
            return self.root()
        raise UnsupportedError(source)

    def styled_letters(self, first: str, name: str, source: str) -> list[Piece]:
        letters, allowed = [first], _STYLABLE[name]
        while name not in _BY_THE_LETTER and self.stack and allowed.issuperset(self.next_letters()):
            letters.append(self.take())
        if name == r"\mathrm" and (function := "\\" + "".join(letters)) in FUNCTIONS + LIMITS:
            return [Piece(function, function, True)]
        body = [Piece(letter, letter, letter != "~") for letter in letters]
        return _single(name, source, body) if len(body) == 1 else _group(name + "{", source + "{", body)

    def next_letters(self) -> list[str]:
        """A space counts as the letter after it."""
        return self.stack[-2:-1] or ["~"] if self.ahead == "~" else [self.ahead]

    def root(self) -> list[Piece]:
        if self.ahead != "[":
            return _group(r"\sqrt{", r"\sqrt{", self.item(), inked=True)
        self.take()
        degree = self.item()
        self.take("]")
        return [Piece(r"\sqrt[", r"\sqrt["), *degree, *_group("]{", "]{", self.item())]

    def fenced(self, size: str) -> list[Piece]:
        pieces = [self.fence(size)]
        return [*pieces, *self.row(), self.fence(self.take(r"\right"))] if size == r"\left" else pieces

    def fence(self, size: str) -> Piece:
        source = self.take()
        name = {"<": r"\langle", ">": r"\rangle", ".": ""}.get(source, _SAME_LOOK.get(source, source))
        if name and name not in _ATOMS:
            raise UnsupportedError(source)
        return Piece(name, size + source, bool(name))

    def environment(self, name: str) -> list[Piece]:
        if name not in ("array", "matrix", "smallmatrix", "cases", "aligned", "gathered", "subarray"):
            raise UnsupportedError(name)
        opening = rf"\begin{{{name}}}"
        while name.endswith("array") and not opening.endswith(" }"):
            opening += self.take().replace("}", " }").replace("|", "")
        kind = "aligned" if name in ("aligned", "gathered") else "matrix"
        cells, is_divided = self.row(), False
        while self.ahead in ("&", r"\\"):
            mark = self.take()
            if not self.ahead.startswith(r"\end"):
                is_divided |= (kind, mark) != ("aligned", "&")
                cells += [Piece("" if (kind, mark) == ("aligned", "&") else mark, mark), *self.row()]
        ending = self.take(rf"\end{{{name}}}")
        if not is_divided:  # One cell looks like no array.
            return [piece for piece in cells if piece.source != "&"]
        brace = [Piece(r"\{", "", True)] if name == "cases" else []
        return [*brace, Piece(rf"\begin{{{kind}}}", opening), *cells, Piece(rf"\end{{{kind}}}", ending)]


def ideograph(character: str) -> str:
    code = f"{ord(character):04x}"
    return rf"\Z{{{code[:2]}}}{{{code[2:].upper()}}}"


def _style_of(pieces: list[Piece]) -> str:
    """The opening token, if these are one group of letters that a neighbour could run into."""
    opening = pieces[0].token if pieces else ""
    is_one_group = sum(piece.token == "}" for piece in pieces) == 1 and pieces[-1].token == "}"
    is_spaced = bool(pieces) and r"\operatorname" in pieces[0].source
    return opening if is_one_group and not is_spaced and opening[:-1] in set(STYLES) - _BY_THE_LETTER else ""


def _accented(name: str, source: str, body: list[Piece]) -> list[Piece]:
    if sum(bool(piece.token) for piece in body) == 1:
        return _single(r"\bar" if name == r"\overline" else name, source, body)
    if name == r"\overline" and len(body) == 3 and body[0].token[:-1] in STYLES:
        name = r"\bar"
    return _group(name + "{", source + "{", body)


def _single(name: str, source: str, body: list[Piece]) -> list[Piece]:
    """No colour change inside the braces: TeX places accents and scripts differently on a lone character."""
    drawn = source + "{" + " ".join(piece.source for piece in body) + "}"
    letter = next(piece for piece in body if piece.token)
    return [Piece(name + "{", ""), Piece(letter.token, drawn, True), Piece("}", "")]
