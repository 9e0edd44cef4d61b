"""Pages a second with two workers against one, on a folder and on one long file, start-up included."""

import argparse

from hack.bench.workload import docparse, workspace, write_documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=700)
    pages = parser.parse_args().pages
    with workspace() as folder:
        for name, count, length in (("folder", pages // 5, 5), ("file", 1, pages)):
            source = write_documents(folder / name, count, length)
            costs = (docparse("parse", source, "-o", folder / f"{name}{n}", "--workers", n) for n in (1, 2))
            one, two = (count * length / cost.wall for cost in costs)
            print(f"{name} of {count * length} pages: {one:.0f} and {two:.0f} pages a second, {two / one:.2f} times")


if __name__ == "__main__":
    main()
