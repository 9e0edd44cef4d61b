"""Parts of pages: tables with their captions and notes, one above or beside another, and things that are no tables."""

from collections.abc import Mapping
from dataclasses import replace

from docparse.model.glyphs import Flag
from hack.train.layout.typeset.dice import Dice
from hack.train.tables.pages import Page
from hack.train.tables.typeset import others
from hack.train.tables.typeset.canvas import Canvas, Type
from hack.train.tables.typeset.contents import any_content, without_header
from hack.train.tables.typeset.design import Design, choose_design
from hack.train.tables.typeset.material import Cell, Content, Texts
from hack.train.tables.typeset.others import Block, Column
from hack.train.tables.typeset.returns import Return
from hack.train.tables.typeset.tables import set_table
from hack.train.tables.typeset.wording import Wording

_ABOVE: dict[Block, float] = {
    others.paragraph: 4,
    others.heading: 4,
    others.caption: 5,
    others.title: 1.5,
    others.running_line: 0.8,
    others.listing: 0.4,
    others.stretched: 1,
}
_BELOW: dict[Block, float] = {
    others.paragraph: 4,
    others.heading: 4.5,
    others.caption: 1.5,
    others.notes: 5,
    others.remark: 1.2,
    others.running_line: 1.2,
    others.listing: 0.5,
    others.chart: 1.5,
    others.prose_columns: 0.7,
}
_LOOKALIKES: dict[Block, float] = {
    others.prose_columns: 4,
    others.listing: 2.5,
    others.contents: 2,
    others.choices: 1,
    others.addresses: 1.3,
    others.contacts: 1,
    others.glosses: 0.4,
    others.legend: 0.7,
    others.ranking: 0.6,
    others.matrices: 0.5,
    others.schematic: 0.6,
    others.equations: 1,
    others.code: 1.6,
    others.panels: 0.4,
    others.chart: 3,
    others.diagram: 1.2,
    others.framed_text: 1,
    others.notes: 0.7,
    others.paragraph: 0.7,
}
_BESIDE: dict[Block, float] = {
    others.paragraph: 7,
    others.chart: 1,
    others.listing: 1,
    others.heading: 1,
    others.framed_text: 1,
    others.diagram: 0.4,
}
_SIDEBAR: dict[Block, float] = {others.heading: 2, others.contacts: 2, others.addresses: 0.5, others.chart: 1}


def scene(dice: Dice, texts: Mapping[str, Texts], kind: str) -> Page:
    """`kind` is `alone`, `surrounded`, `stacked`, `beside`, `return` or `lookalike`."""
    chinese, canvas = dice.chance(0.33), Canvas()
    font, size = dice.weighted({"Times-Roman": 5, "Helvetica": 5, "Courier": 0.8}), dice.uniform(7, 11)
    leading = dice.pick(1.2, 1.3, dice.uniform(1.1, 1.9)) if chinese else dice.pick(1.15, 1.2, dice.uniform(1.0, 1.5))
    leading = dice.uniform(1.5, 2.4) if dice.chance(0.15 if chinese else 0.06) else leading
    flags = Flag.MONOSPACE * (font == "Courier")
    type_ = Type(font, size, leading * size, 1 if flags else dice.uniform(0.88, 1.12), flags, 0, dice.chance(0.5))
    type_ = replace(type_, space=dice.uniform(1.3, 2)) if not flags and dice.chance(0.3 if chinese else 0.04) else type_
    wording = Wording(dice, chinese, texts["zh" if chinese else "en"])
    column = Column(
        canvas, wording, type_, 50, dice.pick(dice.uniform(18, 34), dice.uniform(40, 62), dice.uniform(45, 80)) * size
    )
    if kind == "lookalike":
        top = _blocks(column, 0, _ABOVE, dice.pick(0, 1))
        bottom = dice.weighted(_LOOKALIKES)(column, top)
        canvas.lookalikes.append((column.x, top, column.x + column.width, bottom))
        for y in (top - 2, bottom + 2) if dice.chance(0.25) else ():
            column.rule(y)
        _blocks(column, bottom + size, _BELOW, dice.pick(0, 1))
    elif kind == "return":
        column = replace(column, width=dice.uniform(40, 70) * size)
        bottom = Return(column).set(_blocks(column, 0, _ABOVE, dice.pick(0, 1))).box[3]
        _blocks(column, bottom + size / 2, _BELOW, dice.pick(0, 1))
    elif kind == "beside":
        dice.pick(_side_by_side, _side_by_side, _twins)(replace(column, width=dice.uniform(16, 38) * size))
    else:
        bottom = _stack(column, 0, dice.pick(2, 2, 3) if kind == "stacked" else 1, kind != "alone")
        if kind != "alone" and dice.chance(0.1):
            _frame_all(canvas, bottom, dice.uniform(0.4, 2) * size, dice.chance(0.5))
    return canvas.page()


def _frame_all(canvas: Canvas, bottom: float, margin: float, boxed: bool) -> None:
    """Journals put a table in one box or on one tint with its caption and notes."""
    edges = [
        x for box in (*(word[1] for word in canvas.words), *(truth.box for truth in canvas.tables)) for x in box[::2]
    ]
    box = min(edges) - margin, -margin, max(edges) + margin, bottom
    if boxed:
        canvas.frame(*box)
    else:
        canvas.fills.append(box)


def _content(w: Wording, kind: str | None = None) -> Content:
    while True:
        content = any_content(w)
        if kind and content.kind != kind:
            continue
        content = without_header(content) if w.dice.chance(0.08) else content
        if w.dice.chance(0.05):
            content = replace(content, cells=[replace(cell, text=cell.text.upper()) for cell in content.cells])
        written = [cell for cell in content.cells if cell.text.strip()]
        if (len({cell.column for cell in written}) > 1 or content.kind == "column") and len(written) > (
            1 if content.kind == "form" else 3
        ):
            return content


def _blocks(c: Column, y: float, weights: dict[Block, float], count: int) -> float:
    for _ in range(count):
        y = c.w.dice.weighted(weights)(c, y) + c.w.dice.pick(0.1, 0.4, c.w.dice.uniform(0.2, 1.8)) * c.type.size
    return y


def _stack(c: Column, y: float, count: int, surrounded: bool) -> float:
    dice, em = c.w.dice, c.type.size
    around, content = c.styled(dice.pick(1, 1, 1.1, 1.2)), _content(c.w)
    design: Design = choose_design(dice, c.type, content, c.w.chinese)
    for number in range(count):
        if number:
            # Tables that follow each other often share their design, and sometimes their header.
            same = dice.chance(0.5) and content.header_rows > 0
            content = _like(c.w, content) if same else _content(c.w, "statement" if design.typed else None)
            design = (
                design
                if (same or dice.chance(0.6))
                and content.kind not in ("form", "column", "boxed", "regression")
                and not content.rules
                and design.rules != "none"
                else choose_design(dice, c.type, content, c.w.chinese)
            )
        between = dice.pick(0, 1, 1, 1, 2) if surrounded else 0
        y += design.typed * bool(number) * dice.uniform(0.5, 1.5) * em
        if number and not between:
            y += (
                dice.uniform(0.7, 2.5) * em * (1 if content.header_rows else 2) * (0.4 if design.rules == "grid" else 1)
            )
        overlined = y - em / 4 if between and not number and dice.chance(0.2) else None
        y += dice.pick(0, 0, 0, dice.uniform(0, 5)) * em * bool(number)
        y = _blocks(around, y, {others.heading: 1} if dice.chance(0.55 if number else 0.2) else _ABOVE, between)
        y += design.typed * between * dice.uniform(0.3, 1.2) * em
        if surrounded and dice.chance(0.3 if c.w.chinese else 0.05):
            y = others.units(c, y) + dice.uniform(0.1, 0.6) * em
        if number and dice.chance(0.25) and content.kind != "form":
            design = replace(design, filling=True)
        x = c.x + dice.pick(0, 0, 0, -design.side, dice.uniform(0, 4) * em)
        top, (_, _, right, y) = y, set_table(c.canvas, content, design, x, y, c.width).box
        if overlined is not None:
            dice.pick(around, replace(c, x=x, width=right - x)).rule(overlined)
        if design.rules == "grid" and right - x > 20 * em and surrounded and dice.chance(0.15):
            y = _boxed_labels(replace(c, x=x, width=right - x), top, y, not between and not number)
        around = replace(around, width=max(c.width if dice.chance(0.7) else 16 * em, right - c.x))
        y += dice.pick(0.2, 0.5, dice.uniform(0.3, 2)) * em
        y = _blocks(
            around, y, _BELOW, dice.pick(0, 0, 0, 1) if number < count - 1 else dice.pick(0, 1, 2, 2) * surrounded
        )
    return y


def _boxed_labels(c: Column, top: float, bottom: float, has_room_above: bool) -> float:
    """A caption and notes in rows of the grid's own frame."""
    dice, inner = c.w.dice, c.part(3, c.width - 6)
    if has_room_above:
        above = top - c.type.leading - 4
        inner.text(
            c.w.either("Table {}: |Exhibit {}. |Table {} ", "表{} ").format(dice.randint(1, 12)) + c.w.phrase(1, 3),
            above + 2,
            dice.pick("left", "centre"),
        )
        c.canvas.frame(c.x, above, c.x + c.width, top)
    end = (
        inner.text(
            c.w.either("Note: |Notes: |Source: |* |Abbreviations: ", "注：|资料来源：") + c.w.phrase(2, 30), bottom + 2
        )
        + 2
    )
    c.canvas.frame(c.x, bottom, c.x + c.width, end)
    return end


def _like(w: Wording, content: Content) -> Content:
    """Another table under the same column headings."""
    labels, stop = w.labels(), content.header_rows + w.dice.randint(2, 10)
    cells = [replace(cell, rows=min(cell.rows, stop - cell.row)) for cell in content.cells if cell.row < stop]
    renamed, amounts = w.dice.chance(0.5), w.amounts()
    if content.kind == "statement":
        cells = [
            replace(c, text=amounts()) if c.row >= content.header_rows and c.column and c.text else c for c in cells
        ]
    return replace(
        content,
        cells=[replace(c, text=labels()) if not c.column and c.text and (renamed or c.row) else c for c in cells],
    )


def _side_by_side(c: Column) -> None:
    dice, canvas, em = c.w.dice, c.canvas, c.type.size
    pairs = ("table", "table"), ("table", "text"), ("text", "table"), ("text", "sidebar"), ("sidebar", "text")
    divider = None
    for kind in dice.pick(*pairs, *pairs, ("numbers", "table")):
        if divider:
            canvas.rules.append((divider, -3 * em, divider, 60 * em))
        if kind == "sidebar":
            _sidebar(replace(c, width=dice.uniform(16, 26) * em).styled(dice.uniform(0.75, 1)))
        elif kind == "table":
            _stack(c, dice.pick(0, 0, dice.uniform(0, 4)) * em, dice.pick(1, 1, 2), dice.chance(0.5))
        elif kind == "text":
            _blocks(c.styled(dice.pick(1, 1.15)), -2 * em, _BESIDE, dice.randint(3, 7))
        else:
            step = dice.uniform(1.3, 2.4) * em
            for number in range(20):
                c.part(0, 3 * em).text(str(number + 8), number * step - 2 * em, "right")
        edges = [word[1][2] for word in canvas.words] + [truth.box[2] for truth in canvas.tables]
        c = replace(c, x=max(edges) + dice.uniform(1, 4) * em)
        divider = (max(edges) + c.x) / 2 if dice.chance(0.15) else None


def _sidebar(c: Column) -> None:
    """Of a broker's report: who wrote it, a few figures and a chart."""
    dice, values = c.w.dice, c.w.measures()
    y = _blocks(c, dice.uniform(-3, 3) * c.type.size, _SIDEBAR, dice.randint(0, 2))
    y = others.heading(c, y) + 2
    cells = [Cell(c.w.phrase(1, 4) if not n % 2 else values(), *divmod(n, 2)) for n in range(2 * dice.randint(3, 8))]
    content = Content(cells, 0, rules=("none", "rows", "rows", "three lines"))
    design = replace(choose_design(dice, c.type, content, c.w.chinese), filling=True, text="left", figures="right")
    _blocks(c, set_table(c.canvas, content, design, c.x, y, c.width).box[3] + 3, _SIDEBAR, dice.randint(1, 2))


def _twins(c: Column) -> None:
    """Tables of one design, whose rows are level. Only their own rules, or their titles, part them."""
    dice, em, content, titled = c.w.dice, c.type.size, _content(c.w), c.w.dice.chance(0.6)
    content = replace(content, rules=content.rules or ("grid", "grid", "rows", "three lines", "open grid"))
    design = choose_design(dice, c.type, content, c.w.chinese)
    titled |= design.rules in ("none", "underlines")
    for _ in range(dice.pick(2, 2, 2, 3)):
        c.styled(1, True).text(c.w.phrase(1, 3) * titled, -c.type.leading - 2)
        right = set_table(c.canvas, content, design, c.x, 0, c.width).box[2]
        c = replace(c, x=right + dice.uniform(0.7, 3.5) * em)
        content = _shuffled(dice, _like(c.w, content) if dice.chance(0.3) else content)


def _shuffled(dice: Dice, content: Content) -> Content:
    cells = list(content.cells)
    for column in {cell.column for cell in cells}:
        own = [
            n
            for n, cell in enumerate(cells)
            if cell.column == column and cell.row >= content.header_rows and cell.text.strip()
        ]
        for number, other in zip(own, dice.sample(own, len(own)), strict=True):
            cells[number] = replace(cells[number], text=content.cells[other].text)
    return replace(content, cells=cells)
