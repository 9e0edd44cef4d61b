"""What stands around tables, and what only looks like one. Each function sets a block, and returns where it ends."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from docparse.model.glyphs import Flag
from hack.train.tables.typeset.canvas import Canvas, Type
from hack.train.tables.typeset.wording import Wording


@dataclass(frozen=True)
class Column:
    canvas: Canvas
    w: Wording
    type: Type
    x: float
    width: float

    def styled(self, scale: float = 1.0, bold: bool = False) -> "Column":
        own = self.type
        return replace(
            self,
            type=replace(own, size=own.size * scale, leading=own.leading * scale, flags=own.flags | Flag.BOLD * bold),
        )

    def part(self, offset: float, width: float | None = None) -> "Column":
        return replace(self, x=self.x + offset, width=max(width or self.width - offset, 3 * self.type.size))

    def text(self, text: str, y: float, align: str = "left") -> float:
        return self.canvas.text(text, self.x, y, self.width, self.type, align)

    def rule(self, y: float) -> None:
        self.canvas.rules.append((self.x, y, self.x + self.width, y))


Block = Callable[[Column, float], float]


def paragraph(c: Column, y: float) -> float:
    dice = c.w.dice
    text = (
        c.w.prose(1, 4)
        if dice.chance(0.6)
        else c.w.phrase(5, 25) + c.w.either(" as follows:|:|.| (in millions):", "如下：|：|。")
    )
    lines = c.type.wrap(text, c.width, indent=dice.pick(0, 0, 2) * c.type.size)
    return c.canvas.write(lines, c.x, y, c.width, c.type, dice.pick("left", "justify"))


def stretched(c: Column, y: float) -> float:
    """The end of a paragraph whose justified lines have very wide spaces."""
    lines = c.type.wrap(c.w.prose(1, 2), c.width * c.w.dice.uniform(0.5, 0.85))
    return c.canvas.write(lines[-c.w.dice.randint(2, 4) :], c.x, y, c.width, c.type, "justify")


def heading(c: Column, y: float) -> float:
    dice, number = c.w.dice, c.w.dice.randint(1, 19)
    c, marker = (
        c.styled(dice.pick(1, 1, 1.1, 1.3, dice.uniform(1.2, 2)), dice.chance(0.6)),
        c.w.either("|||{}.|{}.2|Note {}.|({})", "|{}、|（{}）|({})|{}.|①|（一）|三、").format(number),
    )
    c = replace(c, type=replace(c.type, underlined=dice.chance(0.12)))
    if dice.chance(0.1):
        c.canvas.fills.append((c.x, y, c.x + c.width, y + c.type.leading))
    if marker and dice.chance(0.5):
        c.text(marker, y)
        return c.part(c.type.width(marker) + dice.uniform(0.5, 2.5) * c.type.size).text(c.w.phrase(1, 9), y)
    return c.part(dice.pick(0, 0, 2) * c.type.size).text(
        f"{marker} {c.w.phrase(1, dice.pick(2, 9))}".strip(), y, dice.pick("left", "left", "left", "centre")
    )


def caption(c: Column, y: float) -> float:
    dice = c.w.dice
    label = c.w.either(
        "Table {}.|Table {}:|Table {}|TABLE {}|Table A.{}|TABLE IV|Exhibit {}:|Tabla {}.|Figure {}.|Tab. {}",
        "表{}|表 {}：|图表{}：|表{}-1|续表|（续）",
    ).format(dice.randint(1, 20))
    c, title, align = (
        c.styled(dice.pick(1, 1, 0.9), dice.chance(0.4)),
        c.w.phrase(2, 28) * ("续" not in label),
        dice.pick("left", "left", "centre", "justify"),
    )
    if dice.chance(0.2):
        c.text(label, y)
        return max(c.part(c.type.width(label) + dice.uniform(0.8, 3) * c.type.size).text(title, y), y + c.type.leading)
    return c.text(label + dice.pick(" ", " ", "\n") + title, y, align)


def units(c: Column, y: float) -> float:
    dice = c.w.dice
    if c.w.chinese and dice.chance(0.25):
        return c.text(dice.pick("□适用 √不适用", "√适用   □不适用", "□ 是 √ 否"), y)
    if c.w.chinese and dice.chance(0.3):
        c.text("编制单位：" + c.w.phrase(3, 5), y)
        c.text(c.w.dates()() * (dice.chance(0.4) and c.width > 42 * c.type.size), y, "centre")
    text = c.w.either(
        "(In millions, except per share amounts)|(Unaudited)|(Dollars in thousands)",
        "单位：元|单位：万元   币种：人民币|金额单位：人民币元|（单位：百万元）",
    )
    return (
        c.text(text, y, "right")
        if c.w.chinese
        else c.text(text, c.styled(1.1, True).text(c.w.phrase(2, 6).upper(), y, "centre"), "centre")
    )


def title(c: Column, y: float) -> float:
    """A statement's name, on several lines."""
    dice, align = c.w.dice, c.w.dice.pick("centre", "centre", "centre", "left")
    unit = c.w.either(
        "(In millions, except per share amounts)|(Unaudited)|(in thousands)\n(unaudited)"
        "|For the Years Ended December 31, 2019 and 2018",
        "2021年12月31日|2020年度",
    )
    names = "\n".join(dice.pick(str.upper, str.title)(c.w.phrase(2, 8)) for _ in range(dice.randint(1, 3)))
    return c.styled(1, dice.chance(0.6)).text(
        unit * dice.chance(0.85), c.styled(dice.pick(1, 1.1), True).text(names, y, align), align
    )


def remark(c: Column, y: float) -> float:
    text = c.w.either(
        "See accompanying notes.|The accompanying notes are an integral part of these statements.|(continued)",
        "后附财务报表附注为本财务报表的组成部分|（续）",
    )
    return c.text(
        c.w.dice.pick(text, c.w.phrase(2, 7) + c.w.either(".", "。")),
        y + c.w.dice.random() * c.type.size,
        c.w.dice.pick("left", "centre"),
    )


def notes(c: Column, y: float) -> float:
    dice = c.w.dice
    c, marker = (
        c.styled(dice.pick(1, 0.9, 0.8)),
        c.w.either(
            "Note:|Notes:|Source:|Source:|*|({})|({})|a|{}|Abbreviations:|",
            "注：|注{}：|资料来源：|数据来源：|说明：|({})",
        ),
    )
    indent = c.type.width(marker) + dice.uniform(0.5, 2.5) * c.type.size if dice.chance(0.5) else 0
    for number in range(dice.few(1, 4) if "{" in marker or len(marker) == 1 else 1):
        text, own = (
            dice.pick(c.w.sentence(), c.w.phrase(1, 8), "p < 0.05; ** p < 0.01." if marker == "*" else c.w.sentence()),
            marker.format(number + 1),
        )
        if indent:
            c.text(own, y)
        y = c.part(indent).text(text if indent else f"{own} {text}".strip(), y)
    if dice.chance(0.2):
        c.rule(y + dice.uniform(0.1, 1) * c.type.size)
    return y


def running_line(c: Column, y: float) -> float:
    """A page's header or footer, or a line of signatures."""
    dice = c.w.dice
    c = c.styled(dice.pick(1, 0.85))
    texts = [
        c.w.phrase(1, 3),
        c.w.either("{}|Page {} of 40|- {} -", "{}|第 {} 页|法定代表人：").format(dice.randint(1, 200)),
        dice.pick("", c.w.dates()()),
    ]
    for align, text in zip(("left", "centre", "right"), dice.sample(texts, 3), strict=True):
        c.text(text, y + c.type.size, align)
    if dice.chance(0.4):
        c.rule(y + c.type.size + dice.pick(0, c.type.leading))
    return y + 2 * c.type.leading


def listing(c: Column, y: float) -> float:
    dice = c.w.dice
    marker, longest = (
        dice.pick("•", "•", "–", "{0}.", "({0})", "[{0}]", "{1})", "({1})", "{0}", "2.{0}", "☐", "{2}."),
        dice.pick(3, 8, 30),
    )
    indent, spacing = dice.uniform(1.6, 4) * c.type.size, dice.pick(0, 0.3, 0.8) * c.type.size
    for number in range(dice.few(2, 12)):
        c.text(marker.format(number + 1, chr(97 + number), chr(65 + number)), y)
        y = c.part(indent).text(c.w.sentence() if longest > 8 else c.w.phrase(1, longest), y) + spacing
    return y


def contents(c: Column, y: float) -> float:
    dice, page = c.w.dice, c.w.dice.pick(0, c.w.dice.randint(1, 60))
    marker, spacing, em = (
        c.w.either("||{}|{}.|3.{}|Chapter {}|Item {}.", "|第{}节|{}|1.{}"),
        dice.pick(0, 0.4, 1) * c.type.size,
        c.type.size,
    )
    c = c.part(0, dice.pick(c.width, dice.uniform(13, 26) * em))
    for number in range(dice.few(3, 20)):
        own, page = c.styled(1, dice.chance(0.15)).part(dice.pick(0, 0, 0, 1.5) * em), page + dice.few(0, 14)
        own.text(marker.format(number + 1), y)
        y = own.part(bool(marker) * (c.type.width(marker) + em), max(c.width - 12 * em, 11 * em)).text(
            c.w.phrase(1, 9 if c.width > 30 * em else 3), y
        )
        c.text(str(page), y - c.type.leading, "right")
        y += spacing
    return y


def prose_columns(c: Column, y: float) -> float:
    dice = c.w.dice
    count, gutter = (
        min(dice.pick(2, 2, 3, 3, 4), max(int(c.width / c.type.size / 11), 2)),
        dice.uniform(0.8, 3) * c.type.size,
    )
    width, height, ends = (c.width + gutter) / count, dice.randint(3, 25) * c.type.leading, []
    parts, spacing = (
        dice.pick({paragraph: 1}, {paragraph: 4, heading: 1}, {paragraph: 2, heading: 1, listing: 1}, {listing: 1}),
        dice.pick(0, 0, 0.6) * c.type.size,
    )
    for number in range(count):
        own, at = c.part(number * width, width - gutter), y
        while at < y + height:
            at = dice.weighted(parts)(own, at) + spacing
        ends.append(at)
    if dice.chance(0.25):
        c.canvas.rules += [
            (c.x + n * width - gutter / 2, y, c.x + n * width - gutter / 2, max(ends)) for n in range(1, count)
        ]
    return max(ends)


def choices(c: Column, y: float) -> float:
    dice = c.w.dice
    for number in range(dice.few(1, 4)):
        y = c.text(f"{number + 3}. {c.w.sentence()}", y) if number or dice.chance(0.5) else y
        across, form, make, end = (
            dice.pick(2, 4, 4),
            dice.pick("{}. {}", "({}) {}", "{}．{}", "{} {}", "{}.   {}"),
            c.w.column(dice.pick("measure", "word")),
            y,
        )
        for index, letter in enumerate("ABCD"):
            y = end if index % across == 0 else y
            end = max(
                end,
                c.part(c.width / across * (index % across), c.width / across - 5).text(form.format(letter, make()), y),
            )
        y = end
    return y


def addresses(c: Column, y: float) -> float:
    """Authors or parties, side by side."""
    dice, w = c.w.dice, c.w
    count, align, end = dice.randint(2, 4), dice.pick("centre", "centre", "left"), y
    mailed, most = dice.chance(0.6), dice.pick(1, 3)
    for _ in range(dice.pick(1, 2, 2, 3)):
        for number in range(count):
            own = c.part(c.width / count * number, c.width / count - 8)
            lines = [
                w.either("University of |Department of |", "|") + w.phrase(1, 3).title()
                for _ in range(dice.randint(1, most))
            ]
            end = max(
                end,
                own.text(
                    "\n".join([*lines, f"{w.name().split()[0]}@example.org" * mailed]),
                    own.styled(1.1, count > 2).text(w.phrase(2, 2).title(), y, align),
                    align,
                ),
            )
        y = end + dice.uniform(0.3, 1.2) * c.type.size
    return end


def glosses(c: Column, y: float) -> float:
    """Lines of prose with remarks over and under their underlined parts."""
    dice = c.w.dice
    for line in c.type.wrap(c.w.prose(1, 2), c.width)[:3]:
        for step in dice.pick((0, 2), (2,), (0,)):
            for _, start, stop in line[dice.randrange(2) :: dice.randint(3, 5)]:
                c.part(start, 20 * c.type.size).text(c.w.phrase(1, 1), y + step * c.type.leading)
                c.part(start, 2 * (stop - start)).rule(y + 2 * c.type.leading)
        c.canvas.put(line, c.x, y + c.type.leading, c.type)
        y += 3 * c.type.leading
    return y


def contacts(c: Column, y: float) -> float:
    """Names, each beside a few lines that say how to reach its bearer."""
    dice, w = c.w.dice, c.w
    for _ in range(dice.randint(1, 3)):
        c.text(dice.pick(w.either("Analyst|Contact|Author", "分析师|联系人|研究助理"), w.phrase(1, 1)), y)
        lines = [
            f"{w.phrase(1, 2)} S{dice.randint(10**5, 10**9)}",
            *[f"010-{dice.randint(10**6, 10**8)}"] * dice.randrange(2),
            w.column("address")(),
        ]
        y = c.part(7 * c.type.size).text("\n".join(lines), y)
    return y


def equations(c: Column, y: float) -> float:
    dice, em = c.w.dice, c.type.size
    c, numbered = replace(c, type=replace(c.type, flags=Flag.ITALIC)), dice.chance(0.6)

    def term() -> str:
        return " ".join(
            dice.pick("x", "f(x)", "αi", "2n", "(1", "y)", "+", "−", "∑", "dt", "0", "λ", "≤", "∂u", "∈")
            for _ in range(dice.few(1, 7))
        )

    for number in range(dice.few(2, 7)):
        c.part(0, c.width * 0.3).text(term() * (not number or dice.chance(0.6)), y, "right")
        c.part(c.width * 0.3 + em * 0.8).text("=", y)
        x = c.width * 0.3 + 2.4 * em
        if dice.chance(0.4):
            for shift in (-0.7, 0.7):
                c.part(x, 7 * em).text(term()[:10].strip(), y + shift * em, "centre")
            c.part(x + em, 5 * em).rule(y + c.type.leading / 2)
            x += 7.5 * em
        c.part(x, 40 * em).text(term(), y)
        c.text(f"({number + 4})" * numbered, y, "right")
        y += c.type.leading * dice.uniform(1.2, 2.4)
    return y


def matrices(c: Column, y: float) -> float:
    """An equation between matrices, whose brackets are built of pieces."""
    dice, em, rows, x = c.w.dice, c.type.size, c.w.dice.randint(2, 8), 0.0
    barred = dice.chance(0.3)
    for sign in ("=", dice.pick("+", "×", "·"), ",")[: dice.randint(2 - barred, 3)]:
        count, form = dice.pick(1, rows, 3), dice.pick("{2}", "a{0}{1}", "x{0}", "−{0}", "{2}")
        for row in range(rows):
            left, right = "⎡⎤" if not row else "⎣⎦" if row == rows - 1 else "⎢⎥"
            left, right = ("", "") if barred else (left, right)
            entries = [left, *(form.format(row + 1, n + 1, dice.randrange(2)) for n in range(count)), right]
            for number, entry in enumerate(entries):
                c.part(x + 2 * em * number, 3 * em).text(entry, y + row * c.type.leading, "centre")
        for side in (c.x + x + 2.4 * em, c.x + x + (2 * count + 2.6) * em) if barred else ():
            c.canvas.rules.append((side, y, side, y + rows * c.type.leading))
        x += 2 * em * (count + 3)
        c.part(x - 1.5 * em, 3 * em).text(sign, y + (rows - 1) * c.type.leading / 2)
    return y + rows * c.type.leading


def schematic(c: Column, y: float) -> float:
    """Chips, each with numbered pins and named wires."""
    dice, em, end, x = c.w.dice, c.type.size, y, c.x
    for _ in range(dice.randint(1, 3)):
        pins, pitch, top = dice.randint(3, 14), dice.uniform(1, 1.5) * em, y + dice.uniform(0, 4) * em
        left, right = x + dice.uniform(6, 9) * em, x + dice.uniform(13, 20) * em
        c.canvas.frame(left, top, right, top + (pins + 1) * pitch)
        c.canvas.fills += [(left, top, right, top + (pins + 1) * pitch)] * dice.chance(0.6)
        for pin in range(2 * pins):
            at, wire = top + (pin // 2 + 1) * pitch, (right, right + 7 * em) if pin % 2 else (x, left)
            inner = c.part(left - c.x + em / 2, right - left - em)
            inner.text(str(pin + 1), at - c.type.leading / 2, "right" if pin % 2 else "left")
            if dice.chance(0.8):
                c.canvas.rules.append((wire[0], at, wire[1], at))
                c.part(wire[0] - c.x + em, 9 * em).text(c.w.name().split()[0].upper()[:6], at - c.type.leading)
                c.canvas.art += [(wire[0], at - em / 2, wire[0] + em, at + em / 2)] * dice.chance(0.15)
        x, end = right + dice.uniform(8, 12) * em, max(end, top + (pins + 1) * pitch)
    return end


def code(c: Column, y: float) -> float:
    dice, em = c.w.dice, c.type.size
    c, numbered, commented, depth = (
        replace(c, type=replace(c.type, font="Courier", flags=Flag.MONOSPACE)),
        dice.chance(0.6),
        dice.chance(0.4),
        0,
    )
    top, forms = (
        y,
        (
            "{} = {};",
            "if ({} > {}) {{",
            "}}",
            "return {}",
            "int {};",
            "for {} in {}:",
            "end",
            "{}({}, 0);",
            "{} = <40, 41, 42>;",
        ),
    )
    forms = dice.pick(
        forms,
        forms,
        ("#define {:24} (1 << 3)", "#define {:24} 0x10"),
        ("#define {:16} 300", "-#define {:16} 2048", "+#define {:16} 720", "#if {}"),
        ("unsigned int   {:12} /* {} */", "char *{};"),
        ("[  1.204] {}: {} ok", "$ {} -l /dev/{}"),
    )
    for number in range(dice.few(2, 18)):
        depth = max(0, min(3, depth + dice.pick(-1, 0, 0, 1)))
        c.part(0, 3 * em).text(str(number + 1) * numbered, y, "right")
        c.part((4 + 2 * depth) * em, 60 * em).text(
            dice.choice(forms).format(c.w.name().split()[0], c.w.name().split()[0]), y
        )
        c.part(30 * em, 60 * em).text(f"// {c.w.phrase(1, 4)}" * (commented and dice.chance(0.7)), y)
        y += c.type.leading
    for edge in (top, y) if dice.chance(0.4) else ():
        c.rule(edge)
    c.canvas.fills += [(c.x, top - em / 2, c.x + c.width, y + em / 2)] * dice.chance(0.4)
    return y


def chart(c: Column, y: float) -> float:
    dice, canvas = c.w.dice, c.canvas
    if dice.chance(0.4):
        y = c.styled(1, dice.chance(0.5)).text(c.w.phrase(1, 4), y) + 2
        c.rule(y)
        y += c.type.size
    c = c.styled(dice.uniform(0.7, 1))
    em, ticks, count, step = c.type.size, dice.randint(4, 9), dice.randint(3, 10), dice.pick(1, 5, 10, 20, 0.2, 500)
    plot, height, form = (
        c.part(4 * em, c.width - 8 * em),
        dice.uniform(1.5, 3) * em * ticks,
        dice.pick("{:g}", "{:g}%", "{:,.1f}"),
    )
    lined, twin, bars, valued, sideways = (
        dice.chance(0.5),
        dice.chance(0.3),
        dice.chance(0.6),
        dice.chance(0.5),
        dice.chance(0.2),
    )
    names, values, foot = c.w.column(dice.pick("serial", "word", "date")), c.w.numbers(3), y + height
    for tick in range(ticks + 1):
        at, number = foot - height * tick / ticks, form.format(tick * step)
        c.part(-6 * em, 9.5 * em).text(c.w.phrase(1, 1) if sideways else number, at - em / 2, "right")
        c.part(c.width - 3.5 * em, 6 * em).text(f"{tick * 3}%" * twin, at - em / 2)
        if sideways:
            length = dice.uniform(0.05, 0.85) * plot.width
            canvas.fills.append((plot.x, at - em / 2, plot.x + length, at + em / 2))
            plot.part(length + 3).text(values() * valued, at - em / 2)
        elif lined or not tick:
            plot.rule(at)
    slot, end = plot.width / count, foot
    for number in range(count):
        own, top = plot.part(slot * number, slot), foot - dice.uniform(0.1, 0.95) * height
        end = max(end, own.text(form.format(number * step) if sideways else names(), foot + em * 0.7, "centre"))
        if not sideways:
            canvas.fills += [(own.x + slot * 0.2, top, own.x + slot * 0.8, foot)] * bars
            own.text(values() * valued, top - 1.3 * em, "centre")
        canvas.rules += [(own.x, y, own.x, foot)] * (not number or (lined and not bars))
    if dice.chance(0.2):
        canvas.frame(c.x - em, y - em, c.x + c.width, end + em / 3)
    canvas.art += [(plot.x, y + em, plot.x + plot.width, foot - em)] * (not bars and dice.chance(0.85))
    for number in range(dice.pick(0, 2, 3)):
        plot.part(plot.width / 3 * number + em).text(c.w.phrase(1, 2), end + em / 2)
        canvas.fills.append(
            (
                plot.x + plot.width / 3 * number,
                end + em * 0.7,
                plot.x + plot.width / 3 * number + em * 0.7,
                end + em * 1.4,
            )
        )
    if dice.chance(0.3):
        c.rule(end + 2 * em)
    return end + 2 * em


def legend(c: Column, y: float) -> float:
    """Names of a chart's series, each after a swatch or a stroke."""
    dice, em, count = c.w.dice, c.type.size, c.w.dice.randint(1, 4)
    names, key = dice.pick(c.w.variants(), c.w.column("word")), dice.uniform(0.7, 3) * em
    for row, number in (divmod(n, count) for n in range(dice.randint(count + 1, 4 * count + 1))):
        own, at = c.part(c.width / count * number, c.width / count), y + row * c.type.leading
        shapes, half = dice.pick((c.canvas.fills, 0.3 * em), (c.canvas.rules, 0))
        shapes.append((own.x, at + c.type.leading / 2 - half, own.x + key, at + c.type.leading / 2 + half))
        c.canvas.write(c.type.wrap(names(), own.width - key - em)[:1], own.x + key + 2, at, own.width, c.type)
    y = at + c.type.leading
    return chart(c, y + em / 2) if dice.chance(0.6) else y


def ranking(c: Column, y: float) -> float:
    """Level bars, each between its name and its value."""
    dice, em, series = c.w.dice, c.type.size, c.w.dice.pick(1, 1, 2)
    names, values, plot, top = c.w.labels(), c.w.measures(), c.part(c.width * 0.35), y
    pitch, skew = dice.uniform(1.1, 1.9) * em, dice.pick(1, 1, 6)
    for _ in range(dice.randint(4, 24 // series)):
        c.canvas.write(
            c.type.wrap(names(), 99 * em)[:1], c.x, y + (series - 1) * pitch / 2, plot.x - c.x - 4, c.type, "right"
        )
        for _ in range(series):
            length = dice.random() ** skew * 0.8 * plot.width
            c.canvas.fills += [(plot.x, y + 0.1 * em, plot.x + length, y + em)] * (length > 2)
            plot.part(length + 3, 20 * em).text(values(), y)
            y += pitch
    for tick in range(dice.pick(1, 1, 6)):
        c.canvas.rules.append((x := plot.x + plot.width * tick / 5, top, x, y))
    return y


def panels(c: Column, y: float) -> float:
    """Small charts in a grid, each under its name."""
    dice, em = c.w.dice, c.type.size
    count, height, lines = dice.randint(2, 6), dice.uniform(5, 9) * em, dice.randint(1, 4)
    for _ in range(dice.randint(1, 3)):
        for number in range(count):
            own = c.part(c.width / count * number, c.width / count - dice.pick(0, 2))
            top = own.text(c.w.phrase(1, 1), y, "centre")
            c.canvas.frame(own.x, y, own.x + own.width, y + height)
            c.canvas.art.append(
                (
                    own.x + em,
                    dice.uniform(top, y + height / 2),
                    own.x + own.width - em,
                    y + height - dice.uniform(0.3, 2) * em,
                )
            )
            for line in range(lines):
                own.rule(top + (y + height - top) * line / lines)
        y += height
    return y


def diagram(c: Column, y: float) -> float:
    """Boxes with words in them, and arrows between."""
    dice, em = c.w.dice, c.type.size
    boxed, count, gap = dice.pick("rules", "fills", "art"), dice.randint(2, 5), dice.uniform(1, 3) * em
    for _ in range(dice.randint(2, 5)):
        count = count if dice.chance(0.4) else dice.randint(1, 5)
        slot, ends = c.width / count, []
        for number in range(count):
            own, top = c.part(slot * number + dice.random() * em, slot - gap), y + dice.pick(0, 0, dice.random()) * em
            ends.append(own.text(c.w.phrase(1, 4), top + em / 2, "centre") + em / 2)
            box = own.x, top, own.x + own.width, ends[-1]
            if boxed == "rules":
                c.canvas.frame(*box)
            else:
                getattr(c.canvas, boxed).append(box)
            c.canvas.art += [
                (own.x + own.width / 2 - 2, ends[-1], own.x + own.width / 2 + 2, ends[-1] + gap)
            ] * dice.chance(0.7)
        y = max(ends) + gap
    return y


def framed_text(c: Column, y: float) -> float:
    dice, top, em = c.w.dice, y, c.type.size
    inner = c.part(em / 2, c.width - em)
    y = heading(inner, y + em / 3) + em / 3
    if dice.chance(0.6):
        c.rule(y)
    for _ in range(dice.few(1, 3)):
        y = dice.pick(paragraph, paragraph, listing)(inner, y + em / 3)
    c.canvas.frame(c.x, top, c.x + c.width, y + em / 3)
    return y + em / 3
