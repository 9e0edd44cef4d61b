"""What a table holds."""

from collections.abc import Callable

from hack.train.layout.typeset.words import Words


def column(words: Words, kind: str) -> Callable[[], str]:
    """A maker of one column's cells, which share a format."""
    dice = words.dice
    scale, places = 10 ** dice.randint(0, 6), dice.pick(0, 0, 1, 2, 3)
    form = dice.pick("{}", "{}", "{}", "{}", "{}%", "${}", "({})", "{} ± 0.3", "{} (12.5)", "−{}", "{}**", "{} kg")
    return {
        "number": lambda: form.format(f"{dice.random() * scale:,.{places if scale < 1e4 else 0}f}"),
        "word": lambda: words.phrase(1, 2),
        "phrase": lambda: words.phrase(1, 7),
        "prose": lambda: dice.pick(words.sentence(), words.phrase(3, 14), words.prose(1, 2)),
        "mark": lambda: dice.pick("Yes", "No", "x", "–", "N/A"),
        "date": words.date,
        "serial": lambda: str(dice.randint(1, 40)),
        "blank": lambda: "",
        "name": lambda: dice.pick("\\{}", "{}()", "--{}", "{}_id").format(words.host().split(".")[0]),
    }[kind]


def column_kinds(words: Words, ems: float) -> list[str]:
    """Columns that fit a table so many ems wide."""
    dice = words.dice
    if dice.chance(0.1):
        return list(
            dice.pick(("name", "phrase"), ("word", "phrase") * 2, ("mark", "name") * 2, ("word",) * 4, ("phrase",))
        )
    if dice.chance(0.3):
        count = dice.randint(2, max(2, min(5, int(ems / 9))))
        rest = dice.choices(["prose", "phrase", "word", "number", "blank"], [4, 3, 2, 1, 0.7], k=count - 1)
        return [dice.pick("word", "phrase", "phrase", "serial", "name"), *rest]
    count = dice.randint(2, max(2, min(11, int(ems / 5.5))))
    rest = dice.choices(["number", "word", "mark", "date", "blank"], [14, 2, 1, 0.4, 0.3], k=count - 1)
    return [dice.pick("word", "word", "phrase", "phrase", "number", "serial"), *rest]
