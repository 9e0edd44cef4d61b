"""A rerun over unchanged input against the first run, and what the run's own bookkeeping costs a document."""

import argparse

from docparse.batch.outputs import open_output
from hack.bench.workload import docparse, workspace, write_documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1000)
    count = parser.parse_args().documents
    with workspace() as folder:
        command = ("parse", write_documents(folder / "in", count, 1), "-o", folder / "out", "--workers", 1)
        first = docparse(*command)
        stages = open_output(str(folder / "out")).summary().tally.stages
        again = min(docparse(*command).wall for _ in range(3))
        single = ("parse", write_documents(folder / "one", 1, 1), "-o", folder / "one-out")
        cold = docparse(*single)
        start_up = min(docparse(*single).wall for _ in range(3))
    print(f"{count:,} one-page documents: first run {first.wall:.2f} s, rerun {again:.2f} s, start-up {start_up:.2f} s")
    print(f"rerun, start-up aside: {(again - start_up) / (first.wall - start_up):.1%} of the first run")
    parsing = sum(histogram.sum for stage, histogram in stages.items() if stage not in ("download", "upload"))
    print(f"CPU outside the parsing stages: {1000 * (first.cpu - cold.cpu - parsing) / count:.1f} ms a document")


if __name__ == "__main__":
    main()
