"""What tables say, genre by genre."""

from dataclasses import replace
from itertools import pairwise, product

from hack.train.tables.typeset.lists import list_content
from hack.train.tables.typeset.material import Cell, Content
from hack.train.tables.typeset.small import small_content
from hack.train.tables.typeset.wording import Maker, Wording


def any_content(w: Wording) -> Content:
    return w.dice.weighted(
        {
            _real: 6,
            _statement: 9 if w.chinese else 6,
            _results: 7,
            _textual: 6,
            _pairs: 2.6,
            _ledger: 1,
            _form: 0.9,
            _fields: 0.9,
            _illustrated: 0.8,
            _folded: 1.2,
            _regression: 1.6,
            _datasheet: 1,
            _register: 0.3,
            small_content: 11,
            list_content: 6,
            _last_row: 0.6,
            _essays: 1.5,
        }
    )(w)


def without_header(content: Content) -> Content:
    """As it continues on the next page."""
    top = content.header_rows
    cells = [replace(cell, row=cell.row - top) for cell in content.cells if cell.row >= top]
    totals, groups = ({row - top for row in rows} for rows in (content.totals, content.groups))
    return replace(content, cells=cells, header_rows=0, totals=totals, groups=groups)


def _row_count(w: Wording, most: int = 22) -> int:
    return w.dice.pick(w.dice.randint(1, 5), w.dice.few(2, most), w.dice.few(3, most), w.dice.few(3, most * 3 // 2))


def _real(w: Wording) -> Content:
    table = w.dice.choice(w.texts.tables)
    rows = table.header_rows + _row_count(w, 16)
    cells = [
        replace(cell, rows=min(cell.rows, rows - cell.row)) for cell in table.cells if cell.row < rows and cell.text
    ]
    return Content(cells, table.header_rows)


def _header(w: Wording, stubs: int, count: int, leaf: Maker, group: Maker, deep: float) -> tuple[list[Cell], int]:
    """Headings of `stubs` columns of labels and `count` of values, in groups with the chance `deep`."""
    dice = w.dice
    depth = 1 + (count > 1 and dice.chance(deep)) * (1 + (count > 3 and dice.chance(0.25)))
    cells: list[Cell] = []

    def divide(row: int, first: int, width: int, leaves: list[str]) -> None:
        if row == depth - 1:
            cells.extend(Cell(leaves[n] if leaves else leaf(), row, first + n) for n in range(width))
            return
        even = [size for size in range(2, min(width, 6) + 1) if width % size == 0]
        size = dice.choice(even) if even and dice.chance(0.7) else 0
        leaves = leaves or ([leaf() for _ in range(width)] if size and dice.chance(0.75) else [])
        size, column = width if row < depth - 2 and dice.chance(0.5) else size, first
        while column < first + width:
            span = size or dice.randint(1, first + width - column)
            if span == 1:
                cells.append(Cell(leaf(), row, column, depth - row))
            else:
                cells.append(Cell(group(), row, column, 1, span))
                divide(row + 1, column, span, leaves)
            column += span

    divide(0, stubs, count, [])
    if all(cell.columns == 1 for cell in cells):
        cells, depth = [replace(cell, row=0, rows=1) for cell in cells], 1
    named = dice.chance(0.9 if w.chinese else 0.6)
    stub = w.either(
        "Variable|Method|Model|Item|(in millions)|(Dollars in thousands)|Characteristic", "项目|项目|类别|名称"
    )
    cells += [Cell(dice.pick(stub, w.heading()), 0, column, depth) for column in range(stubs) if named]
    return cells, depth


def _statement(w: Wording) -> Content:
    dice = w.dice
    count, year, noted = dice.pick(1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 6, 8, 10), dice.randint(1998, 2028), dice.chance(0.12)
    form = w.either(
        "{}|{}|{}|December 31, {}|FY {}|{}\n£m|{}\nRMB|12/{}|{}\n$'000|Q3 {}|{}E|June 30,\n{}",
        "{}年|{}年度|{}年12月31日|{}A|{}E|{}|{}年\n人民币千元|{}年\n12月31日",
    )
    years = iter(range(year, 0, -1))
    leaf = dice.pick(lambda: form.format(next(years)), w.heading)

    def period() -> str:
        english = "Year Ended December 31,|Three Months Ended\nJune 30,|As of|Fiscal Year|Six Months Ended March 31,"
        return dice.pick(w.either(english, "期末余额|本期发生额|本集团"), form.format(next(years)), w.heading())

    cells, depth = _header(w, 1 + noted, count, leaf, period, 0.5)
    cells = [
        replace(cell, text=w.either("Note|Notes", "附注")) if noted and cell.column == 1 else cell for cell in cells
    ]
    if count > 1 and dice.chance(0.08):
        cells.append(Cell(period(), -1, 1 + noted, 1, count))
        cells, depth = [replace(cell, row=cell.row + 1) for cell in cells], depth + 1
    if count > 1 and not w.chinese and dice.chance(0.2):
        cells.append(
            Cell(
                dice.pick("(in millions)", "(In thousands, except per share data)", "(Unaudited)"),
                depth,
                1 + noted,
                1,
                count,
            )
        )
        depth += 1
    content, labels, amounts = Content(cells, depth, "statement"), w.labels(), w.amounts()
    percent = [dice.chance(0.2) for _ in range(count)]
    sign = dice.pick("$ ", "$ ", "$ ", "$", "€ ", "", "") * (not w.chinese)
    blanks, blank = dice.pick(0, 0.05, 0.2, 0.5), dice.pick("", "", "—", "—", "-", "–", "*", "NM")
    sections, unfilled, suffix = dice.pick(0, 0.1, 0.25), dice.pick(0, 0, 0.4) * w.chinese, dice.pick("%", " %")
    repeated, marked, numbers = dice.chance(0.6), dice.pick(0, 0, 0, 0, 0.06), w.numbers(2)
    share = dice.pick(numbers, lambda: dice.pick("{}", "({})").format(numbers()))
    wordy, dash = dice.pick(0, 0, 0.1, 0.4), dice.pick("", "", "", "", "- ", "–   ")
    colon, stressed = w.either(":|", "：|"), dice.chance(0.4)
    indent, signed, indents = 0, True, dice.chance(0.6)
    described = (
        {dice.randrange(count): w.column(dice.pick("option", "word", "lines"))}
        if count > 2 and dice.chance(0.15)
        else {}
    )
    for row in range(depth, depth + _row_count(w)):
        label = (
            dice.pick(w.phrase(8, 24), w.phrase(8, 24), w.sentence().rstrip(".。")) if dice.chance(wordy) else labels()
        )
        label = dash + label if indent and not label.endswith((":", "：")) else label
        if label.endswith((":", "：")) or (dice.chance(sections) and row - 1 not in content.groups):
            cells.append(Cell(label.rstrip(":：") + colon, row, 0, bold=stressed))
            content.groups.add(row)
            indent = int(indents)
            continue
        total = label.startswith(("Total", "Net ", "合计", "小计")) or dice.chance(0.08)
        if total:
            content.totals.add(row)
        cells.append(
            Cell(
                label * (not total or dice.chance(0.85)),
                row,
                0,
                bold=total and dice.chance(0.5),
                indent=dice.pick(0, 2 * indent) if total else indent,
            )
        )
        if noted and dice.chance(0.4):
            cells.append(Cell(w.either("{}|{}(a)", "五、{}|七（{}）").format(dice.randint(1, 40)), row, 1))
        for column in range(count * (not dice.chance(unfilled))):
            text = (
                blank
                if dice.chance(blanks)
                else share() + suffix * (signed or total or repeated)
                if percent[column]
                else amounts()
            )
            if column in described:
                cells.append(Cell(described[column]() * (not total), row, 1 + noted + column))
                continue
            text += f" ({dice.choice('abc')})" * bool(text and dice.chance(marked))
            cells.append(
                Cell(sign * bool(text and (signed or total) and not percent[column]) + text, row, 1 + noted + column)
            )
        signed = dice.chance(0.08)
    if dice.chance(0.4) and row not in content.groups:
        cells.append(Cell(w.either("Total|Total|", "合计|合计|小计|年末余额|"), row + 1, 0))
        cells += [Cell(sign + amounts(), row + 1, 1 + noted + n) for n in range(count) if n not in described]
        content.totals.add(row + 1)
    return content


def _results(w: Wording) -> Content:
    """As in papers and statistical reports."""
    dice = w.dice
    count, grouped = dice.pick(1, 2, 2, 3, 3, 4, 4, 5, 6, 6, 7, 8, 9, 12), dice.chance(0.35)
    stubs, numbers = 1 + grouped + dice.chance(0.12), iter(range(1, 99))
    short = "n|%|Mean|SD|p|P value|95% CI|OR (95% CI)|Acc.|F1|Min|Max|N (%)|R2|Total|Avg.|β|SE|1|5|10|0.5|100"
    leaf = dice.pick(
        w.heading,
        w.heading,
        w.name,
        lambda: dice.choice(short.split("|")),
        lambda: f"{w.phrase(1, 3)}{dice.pick(' ', chr(10))}({dice.pick('%', 'mg/kg', 'n = 48', 's')})",
        lambda: f"({next(numbers)})\n{w.phrase(1, 3)}",
        w.column("serial"),
        lambda: f"{dice.randint(1, 40)},000-\n{dice.randint(1, 40)},999",
    )
    cells, depth = _header(w, stubs, count, leaf, dice.pick(w.heading, w.name, w.column("word")), 0.45)
    if dice.chance(0.06):
        cells, depth = (
            [
                Cell(w.phrase(2, 7), 0, stubs * (count > 1), 1, count + stubs * (count == 1)),
                *(replace(c, row=c.row + 1) for c in cells),
            ],
            depth + 1,
        )
    content, common = (
        Content(cells, depth, "centred" if (centred := dice.chance(0.3)) else "grouped" if grouped else "plain"),
        w.measures(),
    )
    kinds = {"measure": 12, "digit": 1, "word": 1, "mark": 1.2, "option": 1, "name": 0.5, "date": 0.3}
    same, by_row = dice.chance(0.4), dice.chance(0.25)
    makers = [
        w.column(dice.pick("label", "label", "word", "phrase", "name", "name", "serial", "measure", "variant"))
        for _ in range(stubs)
    ]
    makers += [common if same else w.column(dice.weighted(kinds)) for _ in range(count)]
    sparse = [dice.pick(0, 0, 0, 0, 0, 0, 0.1, 0.6) for _ in makers]
    blank, sections = dice.pick("", "", "-", "–", "NA"), dice.pick(0, 0, 1) * (not grouped)
    spanned, indent, shared = dice.chance(0.6), int(dice.chance(0.7)), count > 2 and dice.chance(0.2)
    row, stop = depth, depth + _row_count(w)
    # Each group may give the same few measures, one to a row.
    measures = [(makers[stubs - 1](), w.measures()) for _ in range(dice.pick(2, 2, 3) if grouped else 40)] * by_row
    best, stressed, remarks = dice.pick(0, 0, 0.2), dice.chance(0.15), dice.pick(0, 0, 0, 0, 0, 0.15)
    while row < stop:
        size = len(measures) if by_row and grouped else dice.few(1, 6) + dice.chance(0.6)
        content.groups.add(row)
        if sections:
            cells.append(Cell(w.phrase(1, 7), row, 0, 1, len(makers) if centred or not shared else 1, dice.chance(0.5)))
            if shared and not centred:
                cells.append(Cell(makers[-1](), row, len(makers) - 1))
            row += 1
        if grouped:
            cells.append(Cell(makers[0](), row, 0, size if spanned else 1))
            if shared:
                cells.append(Cell(makers[-1](), row, len(makers) - 1, size if spanned else 1))
        for place in range(size):
            last = len(makers) - (shared and (grouped or (sections and not centred)))
            covered = range(0)
            if last - stubs > 2 and dice.chance(remarks):
                covered = range(start := dice.randint(stubs, last - 2), dice.randint(start + 2, last))
                cells.append(Cell(w.phrase(2, 4), row, start, 1, len(covered)))
            elif grouped and size == 1 and spanned and dice.chance(0.7):
                covered = range(1, 2)
                cells = [replace(cell, columns=2) if (cell.row, cell.column) == (row, 0) else cell for cell in cells]
            for column in (column for column in range(grouped, last) if column not in covered):
                text = blank if column >= stubs and dice.chance(sparse[column]) else makers[column]()
                if by_row and column >= stubs - 1 and text != blank:
                    name, measure = measures[(place if grouped else row) % len(measures)]
                    text = measure() if column >= stubs else name
                bold = dice.chance(best) if column else stressed
                cells.append(
                    Cell(text, row, column, bold=bold, indent=indent * bool(sections and not column and not centred))
                )
            row += 1
    return content


def _textual(w: Wording) -> Content:
    dice = w.dice
    first = dice.pick(
        "word", "phrase", "label", "serial", "serial", "name", "date", "person", "amount", "lines", "hex", "variant"
    )
    others = {
        "prose": 4,
        "phrase": 4,
        "word": 2,
        "option": 2,
        "items": 1.2,
        "lines": 1.2,
        "measure": 2,
        "name": 1.5,
        "date": 0.7,
        "mark": 0.7,
        "blank": 0.8,
        "person": 1.5,
        "address": 0.3,
        "hex": 0.5,
        "spaced": 0.7,
        "paragraphs": 1,
        "variant": 1,
        "parameters": 0.6,
        "amount": 1.5,
    }
    kinds = [first, *(dice.weighted(others) for _ in range(dice.pick(1, 1, 2, 2, 2, 3, 3, 4, 5, 7)))]
    cells, depth = _header(w, 0, len(kinds), w.heading, w.heading, 0.08)
    content, makers = Content(cells, depth, "text"), [w.column(kind) for kind in kinds]
    sections, blanks, spanned, grouped = (
        dice.pick(0, 0, 0, 0.15),
        dice.pick(0, 0, 0.15),
        dice.chance(0.5),
        dice.chance(0.15) and len(kinds) > 2,
    )
    bold, opens_group = dice.chance(0.15), dice.pick(1, 0.3, 0.3)
    row, stop = depth, depth + _row_count(w, 7 if {"prose", "items", "paragraphs"} & set(kinds) else 16)
    while row < stop:
        if dice.chance(sections):
            cells.append(Cell(w.phrase(1, 6), row, 0, 1, len(kinds), True))
            content.groups.add(row)
            row += 1
        size = dice.few(1, 4) if grouped else 1
        content.groups |= {row} if grouped or (not sections and dice.chance(opens_group)) else set()
        cells.append(Cell(makers[0](), row, 0, size if spanned else 1, bold=bold))
        for _ in range(size):
            cells += [
                Cell(make(), row, column) for column, make in enumerate(makers) if column and not dice.chance(blanks)
            ]
            row += 1
    return content


def _pairs(w: Wording) -> Content:
    """Labels, each with its value beside it."""
    dice, cells = w.dice, []
    values = [
        w.column(kind)
        for kind in dice.sample(
            [
                "measure",
                "amount",
                "word",
                "phrase",
                "date",
                "name",
                "prose",
                "prose",
                "spaced",
                "paragraphs",
                "items",
                "parameters",
            ],
            dice.pick(1, 1, 3),
        )
    ]
    colon, label, sets = (
        w.either(":||", "：|||"),
        dice.pick(w.labels(), w.heading, w.column("word"), w.variants()),
        dice.pick(1, 1, 1, 2),
    )
    bold, lead = dice.chance(0.35), ":  " * (not colon and dice.chance(0.3))
    content, sections = Content(cells, 0, dice.pick("text", "text", "text", "boxed")), dice.pick(0, 0, 0.25)
    if dice.chance(0.25):
        label, values = (
            w.name,
            [dice.pick(w.sentence, w.column("phrase"), lambda: w.phrase(7, 12) + w.either(".", "。"))],
        )
    for row in range(dice.few(3, 18)):
        if content.kind == "boxed" and row > 1 and dice.chance(sections):
            cells.append(Cell(dice.pick(w.phrase(1, 5), w.prose(1, 5)), row, 0, 1, 2 * sets))
            continue
        for column in range(0, 2 * sets, 2):
            cells += [
                Cell(label() + colon, row, column, bold=bold),
                Cell(lead + dice.choice(values)(), row, column + 1),
            ]
    return content


def _folded(w: Wording) -> Content:
    """A long list that is set in several columns, or a single column."""
    dice = w.dice
    kinds = dice.pick(
        ("word", "measure"),
        ("serial", "measure"),
        ("name", "phrase"),
        ("person", "digit", "measure"),
        ("name",),
        ("word",),
    )
    makers, titles = [w.column(kind) for kind in kinds], [w.phrase(1, 2) for _ in kinds]
    folds, headed, rows = (
        dice.pick(1, 3, 4) if len(kinds) == 1 else dice.randint(2, 4),
        int(dice.chance(0.7)),
        dice.few(4, 16),
    )
    places = [(row, column) for column in range(folds * len(kinds)) for row in range(rows)]
    cells = [
        Cell(titles[c % len(kinds)] if r < headed else makers[c % len(kinds)](), r, c)
        for r, c in places[: len(places) - dice.pick(0, 1)]
    ]
    if headed and len(kinds) > 1 and dice.chance(0.35):
        heads = range(0, rows, dice.pick(rows, 6))
        cells = [cell for cell in cells if cell.row not in heads]
        cells += [Cell(w.phrase(2, 4), row, n * len(kinds), 1, len(kinds), True) for row in heads for n in range(folds)]
    return Content(cells, headed, "column" if folds == 1 else "plain")


def _ledger(w: Wording) -> Content:
    """A bank statement or an invoice."""
    dice = w.dice
    titles = w.either(
        "Date,Details,Paid out,Paid in,Balance|Date,Description,Debit,Credit,Balance"
        "|Posted,Transaction,Withdrawals,Deposits,Total",
        "日期,摘要,支出,收入,余额",
    ).split(",")
    cells = [Cell(title, 0, column) for column, title in enumerate(titles)]
    dates, details, amounts, every = (
        w.dates(),
        w.column(dice.pick("lines", "lines", "phrase")),
        w.numbers(5),
        dice.pick(1, 1, 0.6),
    )
    for row in range(1, 1 + _row_count(w, 12)):
        cells += [Cell(dates() * (row == 1 or dice.chance(every)), row, 0), Cell(details(), row, 1)]
        cells += [Cell(amounts(), row, dice.pick(2, 2, 3)), Cell(amounts() * dice.chance(every), row, 4)]
    content = Content(cells, 1, "ledger")
    if dice.chance(0.3):
        content.groups.add(row + 1)
        for below, name in enumerate(
            w.either("Subtotal,Tax,Total|Net:,VAT 20%:,Total due:", "小计,税额,合计").split(",")
        ):
            cells += [Cell(name, row + 1 + below, 3), Cell(amounts(), row + 1 + below, 4)]
    return content


def _regression(w: Wording) -> Content:
    """Estimates with their errors below. The two are one cell only where rules box them together."""
    dice, count, numbers = w.dice, w.dice.randint(1, 7), iter(range(1, 99))
    leaf = dice.pick(w.heading, lambda: f"({next(numbers)})", lambda: f"({next(numbers)})\n{w.phrase(1, 3)}")
    cells, row = _header(w, 1, count, leaf, w.heading, 0.4)
    content = Content(cells, row, dice.pick("regression", "regression", "regression", "boxed"))
    labels, values, errors = w.column(dice.pick("word", "name", "phrase")), w.numbers(1), w.numbers(1)
    form = dice.pick("({0})", "({0})", "(-{0})", "[{0}]", "({0}, {1})", "[{0}–{1}]")
    blanks, blank, stars = dice.pick(0, 0, 0.3), dice.pick("", "", "-"), dice.pick(0, 3, 3)
    minus, indent = dice.pick("-", "-", "−", "− "), dice.pick(0, 0, 2)
    for _ in range(_row_count(w, 8)):
        if dice.chance(0.3 if indent else 0.05):
            cells.append(Cell(w.phrase(1, 4), row, 0, bold=True))
            content.groups.add(row)
            row += 1
        cells.append(Cell(labels(), row, 0, indent=indent))
        for column in range(1, count + 1):
            value = dice.pick("", minus) + values() + "*" * dice.few(0, stars)
            lines = [blank] if dice.chance(blanks) else [value, form.format(errors(), errors())]
            lines = ["\n".join(lines)] if content.kind == "boxed" else lines
            cells += [Cell(text, row + below, column) for below, text in enumerate(lines)]
        row += 1 if content.kind == "boxed" else 2
    content.totals.add(row)
    for below in range(dice.randint(0, 4)):
        make = w.column(dice.pick("measure", "mark", "amount"))
        cells += [Cell(make() if column else labels(), row + below, column) for column in range(count + 1)]
    return content


def _datasheet(w: Wording) -> Content:
    """Parameters, each measured under several conditions. The fields of a register are listed in the same way."""
    dice = w.dice
    titles, kinds = dice.pick(
        (
            w.either("Symbol,Parameter,Conditions,Min,Typ,Max,Unit", "符号,参数,条件,最小值,典型值,最大值,单位"),
            ("name", "phrase", "phrase", "measure", "measure", "measure", "option"),
        ),
        (
            w.either("Bit,Name,Access,Value,Description", "位,名称,访问,复位值,描述"),
            ("hex", "name", "option", "hex", dice.pick("prose", "lines", "phrase", "parameters")),
        ),
    )
    cells = [Cell(title, 0, column) for column, title in enumerate(titles.split(","))]
    content, makers, row = Content(cells, 1, "grouped"), [w.column(kind) for kind in kinds], 1
    spanned, blank = dice.chance(0.7), dice.pick("", "-", "—")
    for _ in range(dice.few(2, 9)):
        size = dice.few(1, 4)
        content.groups.add(row)
        for column, make in enumerate(makers):
            if column < 2 or (kinds[column] == "option" and dice.chance(0.7)):
                cells.append(Cell(make(), row, column, size if spanned else 1))
            else:
                sparse = 0.4 * (kinds[column] == "measure")
                cells += [Cell(blank if dice.chance(sparse) else make(), row + n, column) for n in range(size)]
        row += size
    return content


def _register(w: Wording) -> Content:
    """Numbered bits, and fields that span them."""
    dice, bits = w.dice, w.dice.pick(8, 8, 16)
    cells = [Cell(str(bits - 1 - column), 0, column) for column in range(bits)]
    for row in range(1, dice.few(2, 6)):
        cuts = [0, *(n for n in range(1, bits) if dice.chance(0.4)), bits]
        cells += [Cell(w.name()[: 4 * (b - a)].strip(), row, a, 1, b - a) for a, b in pairwise(cuts)]
    return Content(cells, 1, "form")


def _essays(w: Wording) -> Content:
    """Whole paragraphs in each cell. Only the rules tell it from columns of prose."""
    dice, columns, top = w.dice, w.dice.pick(2, 2, 3), int(w.dice.chance(0.8))
    cells, short = [Cell(w.phrase(1, 5), 0, column) for column in range(columns * top)], dice.chance(0.3)
    for row, column in product(range(top, top + dice.few(1, 3)), range(columns)):
        marker = dice.pick("", "", w.either("•  |{}. |({}) ", "{}、|（{}）|•  |\u3000\u3000"))
        count = dice.randint(2, 7) if marker else dice.few(1, 4)
        text = "\n".join(marker.format(n + 1) + w.prose(1, 1 if marker else 2) for n in range(count))
        cells.append(Cell(w.phrase(1, 3) if short and not column else text, row, column))
    return Content(cells, top, "form", rules=("grid", "grid", "open grid"))


def _last_row(w: Wording) -> Content:
    """All that a page break leaves of a grid: its header, or one row."""
    if w.dice.chance(0.3):
        return Content(*_header(w, 1, w.dice.randint(2, 6), w.heading, w.heading, 0.3), "form")
    kinds = ["word", *w.dice.choices(["phrase", "prose", "amount", "amount", "blank", "spaced"], k=w.dice.few(1, 5))]
    return Content([Cell(w.column(kind)(), 0, column) for column, kind in enumerate(kinds)], 0, "form")


def _illustrated(w: Wording) -> Content:
    """Steps or parts, as in a manual. One column holds pictures."""
    dice = w.dice
    kinds = [dice.pick("serial", "word", "phrase"), *dice.choices(["prose", "items", "phrase"], k=dice.few(1, 2))]
    kinds.insert(pictured := dice.randint(0, len(kinds)), "blank")
    makers, top = [w.column(kind) for kind in kinds], int(dice.chance(0.7))
    rows = range(top + dice.few(2, 6))
    cells = [Cell(w.phrase(1, 2) if r < top else make(), r, c) for r in rows for c, make in enumerate(makers)]
    return Content(cells, top, "form", rules=("grid", "grid", "open grid", "rows"), pictured=pictured)


def _fields(w: Wording) -> Content:
    """Boxes of any width, each with its question at the top and perhaps its answer below."""
    dice, cells, columns = w.dice, [], w.dice.randint(4, 9)
    answers = [w.column(kind) for kind in ("person", "word", "amount", "date", "choice", "lines")]
    answered, form = dice.pick(0, 0.5, 0.9), dice.pick("{1}", "{1}", "{0}. {1}", "{0}   {1}")
    for row in range(dice.few(2, 8)):
        for start, stop in pairwise([0, *(n for n in range(1, columns) if dice.chance(0.35)), columns]):
            question = form.format(len(cells) + 1, w.phrase(1, 2 * (stop - start)))
            answer = dice.choice(answers)() if dice.chance(answered) else " "
            cells.append(Cell(f"{question}\n{answer}", row, start, 1, stop - start))
    return Content(cells, 0, "fields", rules=("grid", "grid", "open grid"))


def _form(w: Wording) -> Content:
    """A drawn grid whose rows are divided each in its own way, and partly left blank."""
    dice, cells = w.dice, []
    columns, values = (
        dice.randint(2, 8),
        [w.column(kind) for kind in ("word", "phrase", "amount", "date", "choice", "spaced", "blank", "blank")],
    )
    headed, rows = dice.chance(0.4), dice.few(2, 12)
    for row in range(rows):
        cuts = [0, *(n for n in range(1, columns) if headed or dice.chance(0.55)), columns]
        for number, (start, stop) in enumerate(pairwise(cuts)):
            asks = row == 0 if headed else number % 2 == 0
            text = w.heading() if asks else dice.choice(values)() * (not headed or (start == 0 and rows % 2 == 0))
            cells.append(Cell(text, row, start, 1, stop - start))
    return Content(cells, int(headed), "form")
