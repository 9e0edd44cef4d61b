"""Score and time docparse beside its peers, and print the table that the docs show.

A suite is a folder with input/ and, to be scored, truth/. CPU time is the whole process tree's, start-up included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from hack.bench.peers import PEERS
from hack.bench.score import figures_of, score_suite
from hack.bench.workload import docparse

TOOLS = Path(sys.executable).parent


def run_docparse(inputs: Path, outputs: Path, flags: list[str]) -> float:
    return docparse("parse", inputs, "-o", outputs, "--workers", 1, *flags, allowed=(0, 1)).cpu


def run_peer(name: str, inputs: Path, outputs: Path) -> float:
    command = [sys.executable, Path(__file__).with_name("peers.py"), name, inputs, outputs]
    environment = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
    return float(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, nargs="+")
    parser.add_argument("--peer", action="append", default=[], choices=PEERS, help="repeat for several")
    parser.add_argument("--flag", action="append", default=[], help="passed to docparse, as in --flag=--ocr=never")
    parser.add_argument("--keep", type=Path, help="an empty folder for the outputs")
    args = parser.parse_args()
    print("| suite | parser | CPU s | scores |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for suite in args.suites:
            for name in ("docparse", *args.peer):
                inputs, outputs = suite / "input", Path(args.keep or scratch, suite.name, name)
                seconds = run_peer(name, inputs, outputs) if name in PEERS else run_docparse(inputs, outputs, args.flag)
                scores = ", ".join(f"{m} {value:.3f}" for m, value in figures_of(score_suite(suite, outputs)).items())
                print(f"| {suite.name} | {name} | {seconds:.2f} | {scores} |", flush=True)


if __name__ == "__main__":
    main()
