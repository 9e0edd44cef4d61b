"""LaTeX as people write it, to pieces that pair what TeX is to draw with the one token the model is to say."""

import re
from dataclasses import dataclass

from hack.train.formula.vocabulary import ACCENTS, ATOMS, STYLES, commands

_LEXEME = re.compile(r"\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\\.|\S")
_ATOMS = frozenset(ATOMS)
_SAME_LOOK = {
    "\\" + name: token
    for name, token in (
        pair.split("=")
        for pair in str.split(r"""le=\leq ge=\geq ne=\neq rightarrow=\to ast=* vert=| mid=| Vert=\| parallel=\|
        dots=\ldots dag=\dagger bot=\perp lbrack=[ rbrack=] lbrace=\{ rbrace=\} land=\wedge colon=: widehat=\hat
        widetilde=\tilde cal=\mathcal bf=\mathbf rm=\mathrm sf=\mathsf textrm=\mathrm text=\mathrm
        operatorname=\mathrm mathscr=\mathcal dfrac=\frac tfrac=\frac stackrel=\overset""")
    )
}
_SWITCHES = frozenset(commands("cal bf rm sf"))
_UNSEEN = frozenset([*commands(", ; : ! displaystyle textstyle limits"), "\\ "])
_SIZED = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)")
_STYLED = {r"\mathcal": "[A-Z]", r"\mathbb": "[A-Z]", r"\boldsymbol": r"\\?[a-zA-Z]+"}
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

    @property
    def ahead(self) -> str:
        return self.stack[-1] if self.stack else ""

    def take(self, expected: str | None = None) -> str:
        if not self.stack or expected not in (None, self.ahead):
            raise UnsupportedError(f"expected {expected}")
        return self.stack.pop()

    def row(self) -> list[Piece]:
        pieces: list[Piece] = []
        while self.ahead not in _GROUP_ENDS and not self.ahead.startswith(r"\end"):
            pieces += self.scripts() if self.ahead in ("^", "_", "'") else self.item()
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
        if name in _ATOMS:
            return [Piece(name, source, True)]
        if source == "{":
            pieces = self.row()
            self.take("}")
            return pieces
        if source in _UNSEEN or source == "~":
            return [Piece("", source)]
        if source in (r"\quad", r"\qquad"):
            return [Piece(r"\quad", source)]
        if _SIZED.fullmatch(source):
            return self.fenced(source)
        if source.startswith(r"\begin"):
            return self.environment(source[7:-1])
        if name in STYLES:
            return _styled(name, source, self.row() if source in _SWITCHES else self.styled_argument())
        if name in ACCENTS:
            return _accented(name, source, self.item())
        if name in (r"\frac", r"\binom", r"\overset"):
            return _group(name + "{", source + "{", self.item(), self.item())
        if name == r"\sqrt":
            return self.root()
        raise UnsupportedError(source)

    def styled_argument(self) -> list[Piece]:
        return [Piece("~", "~") if piece.source == "~" else piece for piece in self.item()]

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
        if name not in ("array", "matrix", "smallmatrix", "cases", "aligned", "gathered"):
            raise UnsupportedError(name)
        opening = rf"\begin{{{name}}}"
        while name == "array" and not opening.endswith(" }"):
            opening += self.take().replace("}", " }").replace("|", "")
        kind = "aligned" if name in ("aligned", "gathered") else "matrix"
        pieces = [Piece(r"\{", "", True)] if name == "cases" else []
        pieces += [Piece(rf"\begin{{{kind}}}", opening), *self.row()]
        while self.ahead in ("&", r"\\"):
            mark = self.take()
            if not self.ahead.startswith(r"\end"):
                pieces += [Piece("" if (kind, mark) == ("aligned", "&") else mark, mark), *self.row()]
        if name == "array" and not any(piece.token in ("&", r"\\") for piece in pieces):
            raise UnsupportedError("an array of one cell looks like no array")
        return [*pieces, Piece(rf"\end{{{kind}}}", self.take(rf"\end{{{name}}}"))]


def _styled(name: str, source: str, body: list[Piece]) -> list[Piece]:
    if not all(re.fullmatch(_STYLED.get(name, "[a-zA-Z~]"), piece.token) for piece in body):
        raise UnsupportedError(f"{name} around more than letters")
    if source in _SWITCHES:
        source = name
    return _single(name, source, body) if len(body) == 1 else _group(name + "{", source + "{", body)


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
