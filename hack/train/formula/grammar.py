"""Random formulas. They cover what papers and manuals lack: school sums, words, chemistry and rare symbols."""

from collections.abc import Callable, Sequence
from random import Random
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from hack.train.formula import vocabulary as v

_IDEOGRAPHS = bytes(byte for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF) for byte in (row, cell)).decode(
    "gb2312"
)
_SHORT_PHRASES = (
    "if",
    "for",
    "and",
    "or",
    "otherwise",
    "for~all",
    "where",
    "mod",
    "with",
    "for~some",
    "then",
    "else",
    "such~that",
    "as",
)
_PAIRS = [("(", ")")] * 16 + [("[", "]"), ("|", "|"), (r"\{", r"\}")] * 3 + [
    (r"\langle", r"\rangle"), (r"\|", r"\|"), ("|", r"\rangle"), (r"\langle", "|"), ("[", ")"),
    (r"\lfloor", r"\rfloor"), (r"\lceil", r"\rceil"),
]  # fmt: skip
_SEPARATORS = (r",\quad", ",", r",\ ", r"\qquad")
_PLACEHOLDERS = (r"\cdot", r"\cdot,\cdot", "-", r"x,\cdot")
_GAPS = (r"\quad", r"\ ", r",\quad")
_LETTER_ACCENTS = v.commands("hat bar tilde vec overline dot widetilde ddot check breve widehat mathring")
_WIDE_ACCENTS = v.commands("overline widehat underline overrightarrow widetilde overleftarrow")
_REACTS = v.commands("longrightarrow to rightleftharpoons rightleftarrows")
_NAMES = str.split(
    "Gal Ext ad arsinh OPT tr Tr Hom End Aut Re Im Var Cov diag rank sgn span erf id GL SL SO SU supp argmax softmax "
    "lcm div grad eff tot in out ref avg const kg mol cm Hz th"
)
_SUCH_THAT = (r"\mid", ":", "|", r"\,:\,")
_SUMS, _REASONS = ("+", "-", r"\times", r"\cdot", r"\div"), ("", "", r"\therefore", r"\because")
_NEW_ROW = r"\\"
_DEEPEST = 3


class Grammar:
    def __init__(self, random: Random, words: Sequence[str]) -> None:
        self.random, self.words = random, words

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def common(self, options: Sequence[str]) -> str:
        """One of the options, the earlier ones more often."""
        return options[int(len(options) * self.random.random() ** 2.2)]

    def one_of(self, *options: tuple[float, Callable[[], str]]) -> str:
        weights, makers = zip(*options, strict=True)
        return str(self.random.choices(makers, weights)[0]())

    def several(self, make: Callable[[], str], separator: str, least: int, most: int) -> str:
        return f" {separator} ".join(make() for _ in range(self.random.randint(least, most)))

    def formula(self) -> str:
        body = self.one_of(
            (50, self.statement),
            (24, lambda: self.expression(0)),
            (7, lambda: self.listing(1)),
            (4, lambda: f"{self.statement(1)} {self.common(_SEPARATORS)} {self.statement(2)}"),
            (3, lambda: rf"{self.term(2)} : {self.factor(2)} \to {self.expression(2)}"),
            (4, lambda: f"{self.term(2)} = {self.matrix()}" if self.chance(0.7) else self.matrix()),
            (2, self.cases),
            (3, self.aligned),
            (2, self.reaction),
            (3, lambda: f"{self.term(2)} {self.relation()} {self.figures()}"),
            (1.2, lambda: rf"{self.statement(2)} \ (\mathrm{{mod}} \ {self.index(_DEEPEST)})"),
            (
                2,
                lambda: (
                    rf"{self.statement(2)} {self.common(_GAPS)} \text{{{self.common(_SHORT_PHRASES)}}}\ {self.bound()}"
                ),
            ),
            (2, lambda: f"{self.text()} = {self.expression(1)}"),
            (2, self.in_words),
            (2, lambda: self.in_words(self.ideographs)),
            (1, lambda: rf"{self.statement(1)} {self.common(_GAPS)} ({self.ideographs()})"),
            (3, self.geometry),
            (3, self.arithmetic),
            (1.5, lambda: self.several(lambda: self.term(2), self.arrow(), 2, 4)),
            (1.5, lambda: rf"\{{ {self.listing(2)} {self.common(_SUCH_THAT)} {self.statement(2)} \}}"),
            (5, lambda: self.several(lambda: self.expression(0), "=", 2, 4)),
        )
        return body + (self.random.choice(",.") if self.chance(0.1) else "")

    def relation(self) -> str:
        return self.one_of(
            (52, lambda: "="),
            (9, lambda: self.common(["<", ">", ":=", r"\mid", ":"])),
            (38, lambda: self.common(v.RELATIONS)),
            (1, lambda: r"\overset" + self.common([r"{\mathrm{def}}=", rf"{{{self.letter()}}}\to", "{?}="])),
            (0.6, self.arrow),
        )

    def arrow(self) -> str:
        label = self.common([self.index(_DEEPEST), self.scripted(_DEEPEST), self.statement(_DEEPEST)])
        below = rf"\underset{{{self.bound()}}}{{\longrightarrow}}"
        return self.common([r"\to", rf"\xrightarrow{{\ {label}\ }}", rf"\stackrel{{{self.index(_DEEPEST)}}}\to", below])

    def statement(self, depth: int = 0) -> str:
        sides = f"{self.term(depth + 1)} {self.relation()} {self.expression(depth)}"
        return f"{sides} {self.relation()} {self.term(depth + 1)}" if self.chance(0.12) else sides

    def expression(self, depth: int) -> str:
        text = ("-" if self.chance(0.08) else "") + self.term(depth)
        while self.chance(0.38 - 0.06 * depth):
            operator = self.common(v.OPERATORS) if self.chance(0.3) else self.random.choice("++++----//*")
            text += f" {operator} {self.term(depth + 1)}"
        return text

    def term(self, depth: int) -> str:
        if self.chance(0.12):
            return self.number()
        text = (self.number() if self.chance(0.1) else "") + " " + self.factor(depth)
        while self.chance(0.25 - 0.05 * depth):
            text += (r"\, " if self.chance(0.15) else " ") + self.factor(depth + 1)
        return text

    def factor(self, depth: int) -> str:
        if depth >= _DEEPEST:
            return self.scripted(depth)
        inner = depth + 1
        return self.one_of(
            (48, lambda: self.scripted(depth)),
            (15, lambda: f"{self.scripted(inner)} ({self.listing(inner + 1)})"),
            (9, lambda: self.fenced(self.expression(inner) if self.chance(0.6) else self.listing(inner), inner)),
            (9, lambda: self.fraction(inner)),
            (2.5, lambda: rf"\sqrt{self.common([''] * 10 + ['[3]', '[n]', '[4]'])}{{{self.expression(inner)}}}"),
            (4, lambda: f"{self.common(v.FUNCTIONS)} {self.scripts(inner, 0.08, 0.12)} {self.factor(inner)}"),
            (3, lambda: self.named_function(inner)),
            (4.5, lambda: f"{self.large(inner)} {self.term(inner)}"),
            (1.2, lambda: rf"{self.common(v.LIMITS)}_{{{self.bound()}}} {self.term(inner)}"),
            (2, self.derivative),
            (0.5, lambda: rf"{{}}{self.scripts(_DEEPEST, 0.5, 0.8)} {self.scripted(inner)}" if depth < 2 else "1"),
            (0.4, lambda: rf"\left. {self.fraction(inner)} \right|_{{{self.bound()}}}"),
            (0.3, lambda: rf"\underset{{{self.bound()}}}{{\operatorname{{{self.name()}}}}} {self.term(inner)}"),
            (0.5, lambda: self.random.choice(self.words)),
            (1, lambda: rf"{self.number()} \, \mathrm{{{self.name()}}}"),
            (1.2, lambda: rf"\binom{{{self.index(inner)}}}{{{self.index(inner)}}}"),
            (0.8, lambda: rf"\frac{{{self.word()}}}{{{self.word()}}}"),
            (0.6, lambda: rf"{self.letter()} ({self.common(_PLACEHOLDERS)})"),
            (1, lambda: rf"{self.common(_WIDE_ACCENTS)}{{{self.term(inner)} {self.letter()}}}"),
            (0.2, lambda: rf"\underbrace{{{self.expression(inner)} + {self.letter()}}}_{{{self.index(inner)}}}"),
            (0.1, lambda: rf"\overbrace{{{self.expression(inner)} + {self.letter()}}}^{{{self.index(inner)}}}"),
            (0.4, lambda: rf"{self.letter()} \ (\mathrm{{mod}} \ {self.index(inner)})"),
        )  # fmt: skip

    def fraction(self, depth: int) -> str:
        return rf"\{self.common(['frac'] * 9 + ['tfrac'])}{{{self.expression(depth)}}}{{{self.expression(depth)}}}"

    def named_function(self, depth: int) -> str:
        return rf"\operatorname{{{self.name()}}} {self.scripts(depth, 0.2, 0.05)} ({self.listing(depth + 1)})"

    def fenced(self, body: str, depth: int) -> str:
        left, right = self.random.choice(_PAIRS)
        sizes = self.random.choice([("", ""), (r"\left", r"\right")] * 4 + [(r"\bigl", r"\bigr")])
        return f"{{{sizes[0]}{left} {body} {sizes[1]}{right} {self.scripts(depth, 0.06, 0.22)}}}"

    def listing(self, depth: int) -> str:
        if self.chance(0.12):
            letter, dots = self.letter(), self.common([r",\ldots,", r",\cdots,", r"+\cdots+", r"\cdots"])
            return f"{letter}_{self.common('10')} {dots} {letter}_{self.common('nkmNrd')}"
        return self.several(lambda: self.expression(depth + 1), self.common(",,,,,,;|"), 1, self.random.randint(1, 3))

    def number(self) -> str:
        whole = str(int(10 ** (self.random.random() ** 2 * 5)))
        return self.one_of(
            (60, lambda: self.common("1203456789")),
            (27, lambda: whole),
            (11, lambda: f"{self.common(['0', whole[:2]])}.{self.random.randrange(10 ** self.random.randint(1, 4))}"),
            (2, lambda: whole[:3] + self.common([r"^\circ", r"\%", "!"])),
        )

    def figures(self) -> str:
        def digits() -> str:
            return str(self.random.randrange(10 ** self.random.randint(1, 8)))

        return self.one_of(
            (3, lambda: f"{self.number().split('.')[0]}.{digits()}"),
            (2, digits),
            (2, lambda: f"({self.several(self.number, ',', 2, 4)})"),
            (
                2,
                lambda: (
                    rf"{self.number()} \{self.common(['times', 'cdot'])} 10^{{{self.common(['', '-'])}{digits()[:2]}}}"
                ),
            ),
            (2, lambda: rf"{self.number()} \, \mathrm{{{self.name()}}}"),
        )

    def letter(self) -> str:
        return self.one_of(
            (22, lambda: self.common("xnatkfiyzpr")),
            (30, lambda: self.random.choice(ascii_lowercase)),
            (27, lambda: self.random.choice(ascii_uppercase)),
            (21, lambda: self.random.choice(v.GREEK) + " "),
        )

    def symbol(self) -> str:
        pick = self.random.choice
        return self.one_of(
            (76, self.letter),
            (5, lambda: self.common(v.SYMBOLS[:-3]) + " "),
            (5, lambda: rf"\mathbf{{{pick(ascii_letters + '001')}}}"),
            (3, lambda: rf"\{self.common(['mathcal'] * 5 + ['mathscr'])}{{{pick(ascii_uppercase)}}}"),
            (3, lambda: rf"\mathbb{{{self.common('RRZCNQEPF' + ascii_uppercase)}}}"),
            (3, lambda: rf"\{self.common(['mathrm', 'mathfrak', 'mathsf', 'mathtt'])}{{{pick(ascii_letters)}}}"),
            (2, lambda: rf"\boldsymbol{{{self.letter()}}}"),
        )

    def scripted(self, depth: int) -> str:
        base = self.symbol()
        if self.chance(0.07):
            base = f"{self.common(_LETTER_ACCENTS)}{{{base}}}"
        return f"{{{base}{self.scripts(depth, 0.3, 0.17) if depth <= _DEEPEST + 1 else ''}}}"

    def scripts(self, depth: int, below: float, above: float) -> str:
        marks = ["2", "2", "-1", r"\prime", "*", "3", "T", "+", "-", r"\prime\prime", r"\dagger", r"\top", r"\times"]
        lower = f"_{{{self.index(depth)}}}" if self.chance(below) else ""
        upper = self.common(marks) if self.chance(0.55) else self.index(depth)
        return lower + (f"^{{{upper}}}" if self.chance(above) else "")

    def index(self, depth: int) -> str:
        def small() -> str:
            return self.common("ni1k0j2mt3") if self.chance(0.55) else self.letter()

        return self.one_of(
            (52, small),
            (7, self.number),
            (10, lambda: small() + self.common(["", "", ","]) + small()),
            (9, lambda: small() + self.common("-+/") + self.common("112nk")),
            (9, lambda: rf"\mathrm{{{self.name()}}}"),
            (2, lambda: f"({small()})"),
            (4, self.name),
            (0.6, lambda: self.ideographs(2)),
            (2, lambda: "".join(self.random.choices("0123456789", k=self.random.randint(1, 3)))),
            (2, lambda: small() + self.common([":", r"\to ", r"\times ", "|", "=", r"\pm "]) + small()),
            (2.5, lambda: self.common(v.commands("infty circ bullet ominus perp pm star otimes") + list("*+-"))),
            (3, self.symbol),
            (9, lambda: self.expression(max(depth, 2) + 1)),
            (1.5, lambda: rf"\frac{{{small()}}}{{{small()}{self.common(['', '+1'])}}}"),
        )

    def bound(self) -> str:
        if self.chance(0.25):
            return self.index(_DEEPEST)
        relation = self.common(["=", "=", r"\in", r"\to", r"\geq", "<", r"\neq"])
        value = self.common(["1", "0", self.symbol(), r"\infty"])
        return f"{self.common('inkjxmt')} {relation} {value}"

    def large(self, depth: int) -> str:
        operator = self.common([r"\sum", r"\int", r"\sum", r"\int", r"\prod", *v.LARGE])
        if self.chance(0.15):
            return operator
        lower = self.common(["0", self.index(depth), r"-\infty"]) if "int" in operator else self.bound()
        if "int" not in operator and self.chance(0.06):
            lower = rf"\begin{{subarray}}{{c}} {lower} \\ {self.bound()} \end{{subarray}}"
        upper = self.common([self.index(depth), "n", r"\infty", "N"])
        return f"{operator}_{{{lower}}}" + (f"^{{{upper}}}" if self.chance(0.65) else "")

    def derivative(self) -> str:
        mark = self.common([r"\partial", "d", r"\mathrm{d}"])
        order, top = self.common(["", "", "^2", "^n"]), self.common([self.scripted(_DEEPEST), ""])
        return rf"\frac{{{mark}{order} {top}}}{{{mark} {self.scripted(_DEEPEST)}{order}}}"

    def name(self) -> str:
        word = self.random.choice(self.words)[: self.random.choice([2, 3, 3, 4, 10])]
        if self.chance(0.2):
            word = "".join(self.random.choices(ascii_lowercase, k=self.random.randint(1, 3)))
        if self.chance(0.25):
            return self.random.choice(_NAMES)
        return self.common([word, word, word.capitalize(), word[:3].upper()])

    def word(self) -> str:
        return self.common([rf"\mathrm{{{self.name()}}}", self.name(), self.text()])

    def text(self) -> str:
        return rf"\text{{{'~'.join(self.random.choices(self.words, k=self.random.randint(1, 4))).capitalize()}}}"

    def ideographs(self, most: int = 6) -> str:
        return "".join(self.random.choices(_IDEOGRAPHS, k=self.random.randint(1, most)))

    def in_words(self, word: Callable[[], str] | None = None) -> str:
        """As accountants and engineers write."""
        word = word or self.word

        def part() -> str:
            return self.several(lambda: self.common([word, word, self.number])(), self.common(_SUMS), 1, 2)

        right = rf"\frac{{{part()}}}{{{part()}}}" if self.chance(0.7) else part()
        ending = self.common(["", "", r"\times 100\%", f"+ {word()}", f"= {self.number()}"])
        return f"{self.common([word, word, self.letter])()} = {right} {ending}"

    def arithmetic(self) -> str:
        unit = self.common(["", "", "", r"\$"])

        def amount() -> str:
            return self.one_of(
                (5, lambda: unit + self.number()),
                (1, lambda: f"{unit}{self.random.randrange(10**7):,}"),
                (1.5, lambda: rf"\frac{{{unit}{self.number()}}}{{{unit}{self.number()}}}"),
                (0.5, lambda: rf"\sqrt{{{self.number()}}}"),
                (1, lambda: f"({self.several(self.number, self.common('-+,/'), 2, 3)})"),
            )

        left = "".join(f"{amount()} {self.common(_SUMS)} " for _ in range(self.random.randint(1, 3))) + amount()
        return f"{left} {self.relation()} {amount()}" if self.chance(0.7) else left

    def geometry(self) -> str:
        """As in school books."""

        def points(count: int) -> str:
            return "".join(self.common("ABCDEFOPMNQG") + self.common([""] * 9 + ["_1", "'"]) for _ in range(count))

        def figure() -> str:
            return self.common(
                [points(2), rf"\angle {points(3)}", rf"\triangle {points(3)}", rf"\overrightarrow{{{points(2)}}}",
                 f"|{points(2)}|", rf"S_{{\triangle {points(3)}}}", rf"\frac{{{points(2)}}}{{{points(2)}}}"]
            )  # fmt: skip

        relation = self.common(["=", "=", r"\perp", r"\parallel", r"\cong", r"\sim", r"\leqslant"])
        value = self.common([figure(), rf"{self.random.randrange(181)}^\circ", self.expression(2)])
        return f"{self.common(_REASONS)} {figure()} {relation} {value}"

    def matrix(self) -> str:
        columns, kind = self.random.randint(1, 5), self.common(["matrix"] * 8 + ["smallmatrix"])
        entry = self.random.choice([lambda: self.common(["0", "1", "-1", self.number()]), lambda: self.term(_DEEPEST)])
        height = self.random.randint(1 + (columns == 1), self.random.randint(2, 5))
        cells = [[entry() for _ in range(columns)] for _ in range(height)]
        if height > 2 and self.chance(0.25):
            cells[-2] = [r"\vdots"] * columns
            for row in cells if columns > 2 else ():
                row[-2] = self.common([r"\ddots", ""]) if row is cells[-2] else r"\cdots"
        rows = _NEW_ROW.join(" & ".join(row) for row in cells)
        left, right = self.random.choice(["()", "()", "[]", "[]", "[]", "||"])
        return rf"\left{left} \begin{{{kind}}} {rows} \end{{{kind}}} \right{right}"

    def cases(self) -> str:
        def row() -> str:
            phrase = rf"\text{{{self.common(_SHORT_PHRASES)}}}\ " if self.chance(0.6) else ""
            return f"{self.expression(2)} {self.common(['', ','])} & {phrase} {self.statement(_DEEPEST)}"

        if self.chance(0.35):
            return rf"\begin{{cases}} {self.several(lambda: self.statement(1), _NEW_ROW, 2, 3)} \end{{cases}}"
        return rf"{self.factor(2)} = \begin{{cases}} {self.several(row, _NEW_ROW, 2, 4)} \end{{cases}}"

    def aligned(self) -> str:
        def row() -> str:
            return f"{self.term(2) if self.chance(0.7) else ''} & {self.relation()} {self.expression(1)}"

        return rf"\begin{{aligned}} {self.several(row, _NEW_ROW, 2, 3)} \end{{aligned}}"

    def reaction(self) -> str:
        def element() -> str:
            name = self.common(["H", "O", "C", "N", "OH", "CH", "Cl", "Na", "SO", "Fe", self.name()[:2].capitalize()])
            count, charge = (
                self.common(["_2", "", "_3", "_4", "_6", "_{12}"]),
                self.common([""] * 9 + ["^+", "^-", "^{2+}"]),
            )
            return rf"\mathrm{{{name}}}{count}{charge}"

        def side() -> str:
            return self.several(lambda: self.common(["", "", r"2\,"]) + self.several(element, "", 1, 3), "+", 1, 2)

        return f"{side()} {self.common([*_REACTS, self.arrow()])} {side()}"
