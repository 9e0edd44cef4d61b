"""Write the suite: python -m hack.bench.chinese OUT [--seed N] [--each N]."""

import argparse
import json
from itertools import product
from pathlib import Path
from random import Random

from hack.bench.chinese import by_chromium, by_reportlab, by_typst, genres

GENRES = {"report": genres.report, "notice": genres.notice, "paper": genres.paper}
TYPESETTERS = {"typst": by_typst.typeset, "chromium": by_chromium.typeset, "reportlab": by_reportlab.typeset}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="a seed that nothing was tuned on gives a fair figure")
    parser.add_argument("--each", type=int, default=3, help="documents for each genre and typesetter")
    args = parser.parse_args()
    for folder in ("input", "truth"):
        (args.out / folder).mkdir(parents=True, exist_ok=True)
    for genre, typesetter, number in product(GENRES, TYPESETTERS, range(args.each)):
        name = f"{genre}-{typesetter}-{number}"
        document = GENRES[genre](Random(f"{args.seed}-{name}"))
        (args.out / "input" / f"{name}.pdf").write_bytes(TYPESETTERS[typesetter](document))
        truth = json.dumps(document.truth(), ensure_ascii=False)
        (args.out / "truth" / f"{name}.json").write_text(truth, encoding="utf-8")


if __name__ == "__main__":
    main()
