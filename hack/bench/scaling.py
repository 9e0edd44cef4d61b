"""How CPU time grows when a document has ten times the characters, rules, table cells, pictures, paths or pages."""

import math
import random
import time
from collections.abc import Callable

from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import docparse
from tests.support.pdfs import PARAGRAPHS, pdf, report

SIDE = 2000
WORDS = " ".join(PARAGRAPHS).split()


def sheet(draw: Callable[[Canvas, int], None]) -> Callable[[int], bytes]:
    return lambda count: pdf(lambda canvas: draw(canvas, count), pagesize=(SIDE, SIDE))


def characters(canvas: Canvas, count: int) -> None:
    dice = random.Random(0)
    canvas.setFont("Times-Roman", 6)
    for line in range(count // 50):
        column, row = divmod(line, 200)
        canvas.drawString(40 + 190 * column, SIDE - 100 - 8 * row - 5 * (row // 8), " ".join(dice.sample(WORDS, 11)))


def rules(canvas: Canvas, count: int) -> None:
    dice = random.Random(0)
    characters(canvas, 1000)
    for index in range(count):
        x, y, length = dice.uniform(300, 1800), dice.uniform(50, 1800), dice.uniform(5, 100)
        canvas.line(x, y, x + length * (index % 2), y + length * (1 - index % 2))


def cells(canvas: Canvas, count: int) -> None:
    columns = round(math.sqrt(count / 5))
    rows = count // columns
    canvas.grid([40 + 40 * n for n in range(columns + 1)], [SIDE - 100 - 8 * n for n in range(rows + 1)])
    canvas.setFont("Helvetica", 5)
    for row in range(rows):
        for column in range(columns):
            canvas.drawString(44 + 40 * column, SIDE - 106 - 8 * row, f"{row * column + 1000:,}")


def pictures(canvas: Canvas, count: int) -> None:
    dice = random.Random(0)
    characters(canvas, 1000)
    for index in range(count):
        picture = ImageReader(Image.frombytes("L", (8, 8), dice.randbytes(64)))
        canvas.drawImage(picture, 300 + 80 * (index % 20), 100 + 80 * (index // 20), 50, 50)


def paths(canvas: Canvas, count: int) -> None:
    dice = random.Random(0)
    characters(canvas, 1000)
    for _ in range(count):
        x, y = dice.uniform(300, 1800), dice.uniform(50, 1800)
        canvas.bezier(x, y, *(origin + dice.uniform(-15, 15) for origin in (x, y) * 3))


CASES: dict[str, tuple[Callable[[int], bytes], int]] = {
    "characters": (sheet(characters), 10_000),
    "rules": (sheet(rules), 2_000),
    "table cells": (sheet(cells), 1_000),
    "pictures": (sheet(pictures), 40),
    "paths": (sheet(paths), 10_000),
    "pages": (lambda count: report(pages=count), 50),
}


def cpu_seconds(data: bytes) -> float:
    def once() -> float:
        started = time.process_time()
        docparse.parse(data).markdown.encode()
        return time.process_time() - started

    return min(once(), once())


def main() -> None:
    print("| input | count | CPU s | ten times: CPU s | ratio |\n|---|---|---|---|---|")
    for name, (make, count) in CASES.items():
        small, large = cpu_seconds(make(count)), cpu_seconds(make(10 * count))
        print(f"| {name} | {count:,} | {small:.3f} | {large:.3f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
