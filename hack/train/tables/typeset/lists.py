"""Tables that list things, where a line with few cells is still a row of its own."""

from itertools import product

from hack.train.tables.typeset.material import Cell, Content
from hack.train.tables.typeset.wording import Wording

_OPEN = ("none", "three lines", "three lines", "three lines", "header", "groups", "box")


def list_content(w: Wording) -> Content:
    kinds = {_categories: 3, _roster: 1, _specification: 3, _scores: 1, _intervals: 1.2, _narrow: 3, _exhibits: 3}
    return w.dice.weighted(kinds)(w)


def _categories(w: Wording) -> Content:
    """Who took part in a study: each trait, and its values."""
    dice, numbers, shares = w.dice, w.numbers(3), w.numbers(2)
    figures = [w.measures() for _ in range(dice.pick(0, 0, 1, 2, 2, 3))]
    form = "{}" if figures else dice.pick("{} ({}; {}%)", "{} ({})", "{}: {}", "{} (n = {})")
    cells = [Cell(w.phrase(1, 2), 0, column) for column in range(2 + len(figures))]
    content, row, spanned = Content(cells, 1, "grouped", rules=(*_OPEN, "boxed groups")), 1, dice.chance(0.7)
    for _ in range(dice.randint(2, 6)):
        size = dice.few(2, 7)
        item = dice.pick(*[w.column("word")] * 3, w.column("serial"), lambda: f"{shares()}-{shares()}")
        content.groups.add(row)
        cells.append(Cell(w.phrase(1, 3), row, 0, size if spanned else 1))
        for _ in range(size):
            cells.append(Cell(form.format(item(), numbers(), shares()), row, 1))
            cells += [Cell(make(), row, column) for column, make in enumerate(figures, 2)]
            row += 1
    return content


def _roster(w: Wording) -> Content:
    """Names, a few of them ticked."""
    dice, cells, folds, first = w.dice, [], w.dice.randint(1, 3), w.dice.randrange(2)
    tick, share, comma = dice.choice("√✓X*•"), dice.uniform(0.15, 0.6), dice.pick(", ", " ")
    for fold in range(folds):
        cells.append(Cell(w.phrase(1, 3), 0, 2 * fold, 1, 2))
    for row, fold in product(range(1, dice.randint(5, 16)), range(folds)):
        cells.append(Cell(f"{w.phrase(1, 1)}{comma}{w.phrase(1, 1)}", row, 2 * fold + first))
        cells.append(Cell(tick * (row == 2 or dice.chance(share)), row, 2 * fold + 1 - first))
    return Content(cells, 1, rules=("box", "three lines", "some columns", "columns", "rows"))


def _specification(w: Wording) -> Content:
    """A product's properties, in sections. A value may take several lines, and a label may come in two languages."""
    dice, sets, sections = w.dice, w.dice.pick(1, 1, 1, 2), w.dice.pick(0, 0.2, 0.3)
    kinds = ["measure", "measure", "name", "word", "phrase", "date", *dice.pick([], ["lines"], ["lines", "prose"])]
    form = dice.pick("{0}", "{0}", "{0}", "{0}:", "{0}:", "· {0}", "{0} ({2})", "{0}\n{1}")
    lead, bold = dice.pick("", "", "", ":  ") * (":" not in form), dice.chance(0.4)
    content = Content([], 0, "text", rules=("none", "none", "rows", "rows", "groups", "open grid", "box"))
    stop = dice.few(4, 24)
    for row in range(stop):
        if sections and row < stop - 1 and (not row or (row - 1 not in content.groups and dice.chance(sections))):
            content.groups.add(row)
            content.cells.append(Cell(w.phrase(1, 3), row, 0, 1, 2 * sets, True))
            continue
        for column in range(0, 2 * dice.pick(sets, sets, 1), 2):
            label = form.format(w.phrase(1, 3), w.phrase(1, 3), dice.pick("mm", "g", "MHz", "%"))
            value = lead + w.column(dice.choice(kinds))()
            content.cells += [Cell(label, row, column, bold=bold and not sections), Cell(value, row, column + 1)]
    return content


def _exhibits(w: Wording) -> Content:
    """A paragraph in each row, beside short cells. It is not a column of prose beside a table."""
    dice, top = w.dice, w.dice.randrange(2)
    makers = [w.column(kind) for kind in dice.choices(["option", "name", "date", "measure"], k=dice.randint(2, 4))]
    makers = [w.column("serial"), lambda: w.prose(1, 2), *makers][dice.pick(0, 0, 1) :]
    cells = [Cell(w.phrase(1, 2), 0, column) for column in range(len(makers) * top)]
    rows = range(top, dice.randint(4, 12))
    cells += [Cell(make(), row, column) for row in rows for column, make in enumerate(makers)]
    return Content(cells, top, "text", rules=("none", "none", "none", "header", "three lines"))


def _scores(w: Wording) -> Content:
    """Boxes for an examiner's marks, or for answers."""
    dice, count = w.dice, w.dice.randint(1, 12)
    numbers = "一二三四五六七八九十" if w.chinese and dice.chance(0.6) else [str(n + 1) for n in range(count)]
    heads = [w.either("Question|Problem|No.", "题号|题 号"), *numbers[:count], w.either("Total|", "总分|合计|")]
    cells = [Cell(text, 0, column) for column, text in enumerate(filter(None, heads))]
    columns = len(cells)
    for row in range(1, dice.few(2, 4)):
        answers = dice.pick([""], [""], "ABCD", ["5", "10", "20"])
        cells.append(Cell(w.either("Score|Points|Answer|Marker", "得分|得 分|答案|评卷人|满分"), row, 0))
        cells += [Cell(dice.choice(answers), row, column) for column in range(1, columns)]
    return Content(cells, 1, "form")


def _intervals(w: Wording) -> Content:
    """Estimates with their intervals on the row below, and a test beside them."""
    dice, groups, values, tests = w.dice, w.dice.randint(1, 4), w.numbers(1), w.numbers(0)
    cells, row = [], 2
    for column in range(1, 2 * groups, 2):
        cells += [Cell(w.phrase(1, 3), 0, column, 1, 2), Cell("OR (95% CI)", 1, column), Cell("p", 1, column + 1)]
    content, form = Content(cells, 2, "regression"), dice.pick("({}, {})", "({}–{})", "[{}; {}]", "({})")
    label, reference = w.column(dice.pick("word", "variant")), dice.pick("ref", "Ref.", "1.00", "1", "—")
    for _ in range(dice.randint(1, 3)):
        content.groups.add(row)
        cells.append(Cell(w.phrase(1, 3), row, 0, bold=True))
        row += 1
        for is_reference in dice.sample([True, False, False, False], dice.randint(2, 4)):
            cells.append(Cell(label(), row, 0, indent=1))
            for column in range(1, 2 * groups, 2):
                cells.append(Cell(reference if is_reference else values(), row, column))
                if not is_reference:
                    cells += [Cell(tests(), row, column + 1), Cell(form.format(values(), values()), row + 1, column)]
            row += 2 - is_reference
    return content


def _narrow(w: Wording) -> Content:
    """Short values under long headings, which all but touch."""
    dice, size, top = w.dice, w.dice.randint(2, 3), w.dice.pick(1, 2)
    cells, makers = [Cell(w.phrase(1, 2), 0, 0, top)], [w.column(dice.pick("word", "label", "name"))]
    leaf = dice.pick(w.variants(), lambda: w.phrase(1, 4), lambda: f"{w.phrase(1, 2)} ({dice.pick('%', 'cm', 'n')})")
    for _ in range(dice.randint(1, 3)):
        cells += [Cell(w.phrase(1, 3), 0, len(makers), 1, size)] * (top - 1)
        cells += [Cell(leaf(), top - 1, len(makers) + n) for n in range(size)]
        makers += [dice.pick(w.numbers(3), w.numbers(1), w.measures(), w.column("option"))] * size
    rows = range(top, top + dice.few(2, 12))
    cells += [Cell(make(), row, column) for row in rows for column, make in enumerate(makers)]
    return Content(cells, top, "tight", rules=(*_OPEN, "rows"))
