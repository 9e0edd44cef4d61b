"""python -m hack.generate [--check]"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from hack.generate import crds, document_schema, reference, values
from hack.monitoring import dashboards

ROOT = Path(__file__).resolve().parents[2]

GENERATORS: tuple[Callable[[], dict[Path, str]], ...] = (
    crds.files,
    values.files,
    reference.files,
    document_schema.files,
    dashboards.generate,
)
"""Each returns the text of its files, by their paths in the repository."""


def main(arguments: list[str] | None = None, root: Path = ROOT) -> int:
    parser = argparse.ArgumentParser("hack.generate", description="Writes the generated files.")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    check = parser.parse_args(arguments).check
    wanted = {path: text.encode() for generator in GENERATORS for path, text in generator().items()}
    stale = [path for path, data in wanted.items() if not (root / path).exists() or (root / path).read_bytes() != data]
    for path in stale:
        if check:
            print(f"{path} is out of date: run make generate", file=sys.stderr)
        else:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(wanted[path])
            print(f"wrote {path}")
    return 1 if check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
