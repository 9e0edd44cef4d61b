"""Derived files, kept on disk where that is possible. A read-only cache only costs time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def default_folder() -> Path:
    # expanduser, unlike Path.home, tolerates a user id with no home, as in pods.
    return Path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache"), "docparse")  # noqa: PTH111


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def cached(path: Path, make: Callable[[], bytes]) -> bytes:
    with suppress(OSError):
        if content := path.read_bytes():
            return content
    content = make()
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
    return content


def file_sha256(file: Path, cache: Path) -> str:
    """Hashed again only once the file has changed."""

    def digest() -> bytes:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest().encode()

    stat = file.stat()
    key = fingerprint(file.resolve(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)
    return cached(cache / "digests" / key, digest).decode()
