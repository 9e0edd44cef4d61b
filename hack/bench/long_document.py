"""Memory and time a page as one document grows. For the full range: --pages 2000 20000."""

import argparse

from docparse.batch.outputs import open_output
from hack.bench.workload import docparse, workspace, write_documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[200, 2000])
    for pages in parser.parse_args().pages:
        with workspace() as folder:
            cost = docparse("parse", write_documents(folder / "in", 1, pages), "-o", folder / "out")
            peak = open_output(str(folder / "out")).summary().tally.peak_memory_bytes >> 20
        print(f"{pages:,} pages: {cost.wall:.1f} s, {1000 * cost.cpu / pages:.1f} ms of CPU a page, {peak} MB at most")


if __name__ == "__main__":
    main()
