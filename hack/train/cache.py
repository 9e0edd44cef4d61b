"""Work that is kept on disk, so that a second run carries on from the first."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any


def ensure(path: Path, make: Callable[[], Any]) -> Path:
    """Write what `make` returns, unless an earlier run has."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").rename(path)
    return path


def read(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
