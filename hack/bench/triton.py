"""What Triton costs over the in-process engine, whether the two agree, and whether several clients' requests batch.

CPU time is that of whole process trees. The client's includes its start-up; the server's starts once it is ready.
"""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import psutil

from hack import tools
from hack.bench.compare import TOOLS, run_docparse
from tests.support.pdfs import PARAGRAPHS, article, pdf, scanned
from tests.support.triton import Triton


def write_scans(folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.pdf").write_bytes(scanned(pdf(article(f"Survey {number}", PARAGRAPHS * 3)), dpi=200))
    return folder


def cpu_seconds(server: Triton) -> float:
    parent = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children(recursive=True)))


def counters(server: Triton) -> list[Counter[str]]:
    return [Counter(server.counts(f"nv_inference_{name}")) for name in ("count", "exec_count")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=Path, nargs="?", help="a folder of documents (default: generated scans)")
    parser.add_argument("--pages", type=int, default=16, help="how many scans to generate")
    parser.add_argument("--clients", type=int, default=8)
    args = parser.parse_args()
    os.environ.setdefault("DOCPARSE_MODELS", str(tools.ocr_models()))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        inputs = args.inputs or write_scans(scratch / "scans", args.pages)
        subprocess.run([TOOLS / "docparse", "models", "export", "-o", scratch / "repository"], check=True)
        local = run_docparse(inputs, scratch / "local", [])
        with Triton(scratch / "repository", scratch) as server:
            url, idle = f"--triton-url={server.url}", cpu_seconds(server)
            client = run_docparse(inputs, scratch / "served", [url])
            served, before = cpu_seconds(server) - idle, counters(server)
            run_docparse(inputs, scratch / "crowd", [url, f"--workers={args.clients}"])
            rows, batches = (now - then for now, then in zip(counters(server), before, strict=True))
        for output in ("served", "crowd"):
            diff = subprocess.run(
                [TOOLS / "docparse", "diff", scratch / "local", scratch / output], capture_output=True, text=True
            )
            print(f"\ndiff against {output} exits {diff.returncode}\n{diff.stdout.partition('Latest run')[0].strip()}")
    ratio = (client + served) / local
    print(f"\nin process {local:.1f} CPU s; client {client:.1f} + server {served:.1f}: {ratio:.2f} times")
    for model in sorted(rows):
        print(f"{args.clients} clients, {model}: {rows[model]:.0f} rows in {batches[model]:.0f} batches")


if __name__ == "__main__":
    main()
