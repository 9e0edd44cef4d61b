"""Words and figures for cells and for the text around tables."""

from collections.abc import Callable
from dataclasses import dataclass

from hack.train.layout.typeset.dice import Dice
from hack.train.tables.typeset.material import Texts

Maker = Callable[[], str]
_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_FORMS = {
    "{0}": 48,
    "↑{0}": 0.3,
    "{0} ({1}) {0}": 0.1,
    "{0}%": 6,
    "{0} ± {1}": 3,
    "{0}±{1}": 1.5,
    "{0} ({1})": 4,
    "{2} ({1}%)": 2,
    "{0} ({1}–{0})": 2,
    "{0} ({1}, {0})": 1,
    "{0} [{1}, {0}]": 1,
    "({0})": 1,
    "${0}": 2,
    "{0} / {1}": 1,
    "{0}–{1}": 1.5,
    "{0} - {1}": 0.7,
    "{0} to {1}": 0.5,
    "< {0}": 0.5,
    "{0} {3}": 3,
    "{0}{3}": 1,
    "{0} × 10−{2}": 0.5,
    "{0}e-0{2}": 0.5,
    "{2}: {0}": 0.3,
    "+{0}": 0.5,
    "{0} %": 1,
    "€ {0}": 0.5,
    "{2}/{2}": 0.5,
}
_UNITS = ("kg", "mm", "ms", "V", "mA", "h", "days", "M", "K", "x", "mg/L", "years", "°C", "MHz", "GB")
_MARKS = (("Yes", "No"), ("✓", "✗"), ("✓", ""), ("X", ""), ("•", ""), ("+", "−", "++"), ("Y", "N", "N/A"), ("☐", "☒"))


@dataclass(frozen=True)
class Wording:
    dice: Dice
    chinese: bool
    texts: Texts

    def either(self, english: str, chinese: str) -> str:
        """One of the choices, which bars part, in the language at hand."""
        return self.dice.choice((chinese if self.chinese else english).split("|"))

    def sentence(self) -> str:
        return self.dice.choice(self.texts.sentences)

    def prose(self, low: int, high: int) -> str:
        return ("" if self.chinese else " ").join(self.sentence() for _ in range(self.dice.few(low, high)))

    def phrase(self, low: int, high: int, capital: bool = True) -> str:
        count, sentence = self.dice.few(low, high), self.sentence()
        if self.chinese:
            start = self.dice.randint(0, max(len(sentence) - 2 * count - 1, 0))
            return sentence[start : start + 2 * count].strip("，。、；： ") or "其他"
        words = sentence.split()
        start = self.dice.randint(0, max(len(words) - count, 0))
        words = words[start : start + count]
        while len(words) > 1 and len(words[-1]) < 5:
            words.pop()
        while len(words) > 1 and len(words[0]) < 4:
            words.pop(0)
        text = " ".join(words).strip(".,;:()") or "other"
        return text[0].upper() + text[1:] if capital else text.lower()

    def heading(self) -> str:
        return self.dice.choice(self.texts.headings) if self.dice.chance(0.7) else self.phrase(1, 6)

    def labels(self) -> Maker:
        """Row labels of a real table, in their order."""
        labels, at = self.dice.choice(self.texts.labels), self.dice.randrange(50)
        following = iter(range(at, at + 1000))
        return lambda: labels[next(following) % len(labels)]

    def name(self) -> str:
        """Such as a program or a part has."""
        word = "".join(self.dice.choices("aeioubcdglmnprst", k=self.dice.randint(2, 9)))
        forms = (
            word,
            word.upper(),
            f"{word}_id",
            f"--{word}",
            f"{word}()",
            f"{word.title()}-{self.dice.randint(1, 99)}",
        )
        return self.dice.choice(
            (*forms, f"{word.title()} et al. [{self.dice.randint(1, 60)}]", f"{word.upper()}{self.dice.randint(0, 31)}")
        )

    def dates(self) -> Maker:
        dice = self.dice
        forms = (
            ("{2}年{1}月{0}日", "{2}-{1:02}-{0:02}", "{2}/{1}/{0}")
            if self.chinese
            else (
                "{0:02}.{1:02}.{2}",
                "{1}/{0}/{2}",
                "{0} {3:.3}",
                "{0} {3:.3} {2}",
                "{3} {0}, {2}",
                "{2}-{1:02}-{0:02}",
                "{1:02}/{0:02}",
                "{3} 1 - {0}",
                "{2}-{1:02}-{0:02} {1:02}:{0:02}",
            )
        )
        form, year = dice.choice(forms), dice.randint(1970, 2028)
        return lambda: form.format(dice.randint(1, 28), month := dice.randint(1, 12), year, _MONTHS[month - 1])

    def numbers(self, largest: int = 6) -> Maker:
        dice = self.dice
        scale, spread, places = dice.uniform(-0.5, largest), dice.pick(0.1, 0.5, 1, 2), dice.pick(0, 0, 1, 1, 2, 2, 3)
        places = max(places, 2) if scale < 0.5 else min(places, 2) if scale > 3 else places
        marks = str.maketrans(",.", dice.weighted({",.": 24, ".,": 2, " ,": 1, " .": 0.5}))
        grouping, zero = dice.pick(",", ",", ""), "0" * (places > 0 and dice.chance(0.1))
        return lambda: f"{10 ** (scale - spread * dice.random()):{grouping}.{places}f}".removeprefix(zero).translate(
            marks
        )

    def measures(self) -> Maker:
        dice = self.dice
        form, first, second, unit = dice.weighted(_FORMS), self.numbers(4), self.numbers(2), dice.choice(_UNITS)
        unit = dice.pick("元", "万元", "年", "个月", unit) if self.chinese else unit
        negative, starred, minus = dice.pick(0, 0, 0.3), dice.pick(0, 0, 0, 0.3), dice.pick("-", "−", "–")
        return lambda: (
            minus * dice.chance(negative)
            + form.format(first(), second(), dice.randint(1, 99), unit)
            + "*" * dice.randint(1, 3) * dice.chance(starred)
        )

    def amounts(self) -> Maker:
        dice, number = self.dice, self.numbers(10 if self.chinese else 6)
        negative = dice.pick("({})", "-{}") if self.chinese else dice.pick("({})", "({})", "({})", "-{}")
        return lambda: (negative if dice.chance(0.15) else "{}").format(number())

    def variants(self) -> Maker:
        """Labels that share most of their words, so that their spaces line up."""
        dice, stem, tail = self.dice, self.phrase(1, 4), self.dice.pick("", "", self.phrase(1, 2))
        stem = dice.pick(stem, stem, f"{self.phrase(1, 2)} {dice.randint(1, 12)} {stem.lower()}")
        own = dice.pick(lambda: self.phrase(1, 2, False), self.column("serial"), lambda: dice.choice("ABCDEFS"))
        return lambda: f"{stem} {own()} {tail}".strip()

    def parameters(self) -> Maker:
        """Typed lines of a program's manual, with wide spaces in them."""
        dice, gap = self.dice, " " * self.dice.pick(1, 2, 3, 4)
        form = dice.pick("{0} - {1}", "{0}: {1}", "{2}: {1}", "0x{2} = {1}", "int {0}( char {0}, int size )")
        return lambda: "\n".join(
            form.replace(" ", gap).format(self.name(), self.phrase(1, 5), number) for number in range(dice.few(1, 4))
        )

    def column(self, kind: str) -> Maker:
        dice = self.dice
        capital, marks, counter = (
            dice.chance(0.85),
            dice.choice(_MARKS),
            iter(range(dice.pick(1, 1, 1, 17, 1998), 9999)),
        )
        serial, bullet = (
            dice.pick("{}", "{}", "{}", "{}.", "1.{}", "({})"),
            dice.pick("•", "•", "-", "–", "▪", "{}.", "({})") + " " * dice.pick(0, 0, 2, 4, 6),
        )
        options, longest = [self.phrase(1, 2, capital) for _ in range(3)], dice.pick(3, 12)
        hexadecimal = dice.pick("0x{0:02X}", "0x4000{0:04X}", "{0:02X}h", "[{1}:0]", "{1}:{1}", "{0:04b}b", "{1}'h0")
        makers: dict[str, Callable[[], Maker]] = {
            "measure": self.measures,
            "amount": self.amounts,
            "date": self.dates,
            "variant": self.variants,
            "parameters": self.parameters,
            "label": self.labels,
            "word": lambda: lambda: self.phrase(1, 2, capital),
            "person": lambda: lambda: self.phrase(2, 4).title(),
            "address": lambda: lambda: f"{self.name().split()[0].lower()}@example.org",
            "digit": lambda: lambda: str(dice.few(0, 12)),
            "option": lambda: lambda: dice.choice(options),
            "phrase": lambda: lambda: self.phrase(1, 9, capital),
            "prose": lambda: (
                lambda: dice.pick(self.sentence(), self.phrase(2, 16), self.phrase(4, 20), self.prose(1, 2))
            ),
            "paragraphs": lambda: lambda: "\n \n".join(self.phrase(3, 18) for _ in range(dice.few(1, 3))),
            "items": lambda: (
                lambda: "\n".join(f"{bullet.format(n + 1)} {self.phrase(1, longest)}" for n in range(dice.few(1, 4)))
            ),
            "lines": lambda: (
                lambda: "\n".join(
                    dice.pick(self.phrase(1, 5), f"{self.phrase(1, 2)} {dice.randint(10, 99999)}")
                    for _ in range(dice.few(1, 4))
                )
            ),
            "mark": lambda: lambda: dice.choice(("是", "否", "不适用") if self.chinese and capital else marks),
            "serial": lambda: lambda: serial.format(next(counter)),
            "name": lambda: self.name,
            "hex": lambda: lambda: hexadecimal.format(dice.getrandbits(8), dice.randint(1, 31)),
            "spaced": lambda: (
                lambda: self.phrase(1, 7).replace(" ", " " * dice.pick(1, 1, 2, 3, 5), dice.randint(1, 3))
            ),
            "choice": lambda: lambda: "   ".join(f"{dice.pick('☐', '☐', '☒')} {option}" for option in options[:2]),
            "blank": lambda: str,
        }
        return makers[kind]()
