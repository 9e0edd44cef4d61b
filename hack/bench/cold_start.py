"""The time of `--help`, and of one born-digital page from a cold command line."""

import argparse
from pathlib import Path
from statistics import median

from hack.bench.workload import docparse, workspace, write_documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", nargs="?", type=Path, help="default: a generated page")
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    with workspace() as folder:
        source = arguments.pdf or write_documents(folder / "in", 1, 1)
        commands = {
            "docparse --help": lambda _: docparse("--help"),
            "docparse parse --help": lambda _: docparse("parse", "--help"),
            "docparse parse, one page": lambda repeat: docparse("parse", source, "-o", folder / f"out{repeat}"),
            "docparse report": lambda _: docparse("report", folder / "out0"),
        }
        for name, command in commands.items():
            costs = [command(repeat) for repeat in range(arguments.repeats)]
            print(f"{name}: {median(c.wall for c in costs):.2f} s, {median(c.cpu for c in costs):.2f} s of CPU")


if __name__ == "__main__":
    main()
