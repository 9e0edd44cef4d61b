"""Random formulas, spelled for Typst or for LaTeX. They need the shapes of mathematics, not its sense."""

from dataclasses import dataclass

from hack.train.layout.typeset.dice import Dice

_GREEK = ("alpha", "beta", "gamma", "delta", "theta", "lambda", "mu", "pi", "rho", "sigma", "phi", "omega", "Delta")
_OPERATORS = (("+", "+"), ("+", "+"), ("-", "-"), ("-", "-"), (" ", " "), ("times", r"\times"), ("dot", r"\cdot"))
_RELATIONS = (("=", "="), ("=", "="), ("=", "="), ("<=", r"\leq"), (">", ">"), ("approx", r"\approx"), ("in", r"\in"))
_FORMS = {
    ("ATOM_(ATOM)", "ATOM_{ATOM}"): 5,
    ("ATOM^(ATOM)", "ATOM^{ATOM}"): 3,
    ("ATOM_(ATOM ATOM)^(ATOM)", "ATOM_{ATOM ATOM}^{ATOM}"): 2,
    ("ATOM (ATOM, ATOM)", "ATOM (ATOM, ATOM)"): 2,
    ("frac(SUM, SUM)", r"\frac{SUM}{SUM}"): 3,
    ("lr((SUM))", r"\left(SUM\right)"): 2,
    ("lr([SUM])^2", r"\left[SUM\right]^2"): 0.7,
    ("sqrt(SUM)", r"\sqrt{SUM}"): 0.7,
    ("sum_(ATOM = 1)^(ATOM) SUM", r"\sum_{ATOM=1}^{ATOM} SUM"): 1.2,
    ("integral_(ATOM)^(ATOM) SUM d x", r"\int_{ATOM}^{ATOM} SUM dx"): 0.8,
    ("max_(ATOM in ATOM) SUM", r"\max_{ATOM \in ATOM} SUM"): 0.4,
    ("exp(SUM)", r"\exp(SUM)"): 0.6,
    ("log ATOM", r"\log ATOM"): 0.5,
    ("hat(ATOM)", r"\hat{ATOM}"): 0.5,
    ('"WORD"', r"\text{WORD}"): 0.5,
}
_TALL_FORMS = {
    ("mat(ATOM, ATOM; ATOM, SUM)", r"\begin{pmatrix}ATOM & ATOM \\ ATOM & SUM\end{pmatrix}"): 1,
    (
        "mat(ATOM, 0, SUM; 0, ATOM, ATOM; 1, SUM, 0)",
        r"\begin{bmatrix}ATOM & 0 & SUM \\ 0 & ATOM & ATOM \\ 1 & SUM & 0\end{bmatrix}",
    ): 1,
    (
        'cases(SUM & quad "if" ATOM > 0, SUM & quad "otherwise")',
        r"\begin{cases}SUM & \text{if } ATOM > 0 \\ SUM & \text{otherwise}\end{cases}",
    ): 1.5,
}
_WORDS = ("Var", "loss", "rate", "Total", "const", "where", "for all", "Re")


@dataclass(frozen=True)
class Formulas:
    dice: Dice
    latex: bool

    def symbol(self) -> str:
        return self._fill(self.dice.choice(list(_FORMS)[:2])[self.latex], 1)

    def inline(self) -> str:
        if self.dice.chance(0.6):
            return self._term(1)
        return f"{self._term(1)} {self._one_of(_RELATIONS)} {self._sum(1, 2)}"

    def rows(self, terms: int) -> list[str]:
        """The rows of a display formula, each of at most so many terms, with `&` before the relation."""
        dice = self.dice
        if dice.chance(0.1):
            return [f"{self._term(1)} &= {self._fill(dice.weighted(_TALL_FORMS)[self.latex], 1)}"]
        count = 1 if dice.chance(0.8) else dice.randint(2, 4)
        sides = [self._term(1) if row == 0 or dice.chance(0.4) else "" for row in range(count)]
        ending = dice.pick("", "", ",", ".")
        return [f"{side} &{self._one_of(_RELATIONS)} {self._sum(2, terms)} {ending}" for side in sides]

    def _one_of(self, symbols: tuple[tuple[str, str], ...]) -> str:
        return self.dice.choice(symbols)[self.latex]

    def _atom(self) -> str:
        greek = "\\" * self.latex + self.dice.choice(_GREEK)
        return self.dice.pick(greek, *self.dice.sample("abcfgijkmnpqrstuvxyzACEFHLNPRSTV012", 3))

    def _sum(self, depth: int, terms: int) -> str:
        rest = (f"{self._one_of(_OPERATORS)} {self._term(depth)}" for _ in range(self.dice.randrange(terms)))
        return " ".join([self._term(depth), *rest])

    def _term(self, depth: int) -> str:
        if depth == 0 or self.dice.chance(0.2):
            return self._atom()
        return self._fill(self.dice.weighted(_FORMS)[self.latex], depth)

    def _fill(self, form: str, depth: int) -> str:
        while "ATOM" in form:
            form = form.replace("ATOM", self._atom(), 1)
        while "SUM" in form:
            form = form.replace("SUM", self._sum(depth - 1, 2), 1)
        return form.replace("WORD", self.dice.choice(_WORDS))
