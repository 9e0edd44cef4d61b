"""The index from a result's identity to a folder that holds it. An entry is a hint: files are checked before use."""

from contextlib import suppress

import msgspec
from msgspec import Struct

from docparse.batch.storage import STATE_FOLDER, Store
from docparse.batch.verdict import Verdict

_INDEX = f"{STATE_FOLDER}results/v1/"


class KnownResult(Struct):
    folder: str
    marker_sha256: str
    run: str
    verdict: Verdict


def look_up(store: Store, identity: str) -> KnownResult | None:
    if data := store.read(_key(identity)):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(data, type=KnownResult)
    return None


def remember(store: Store, identity: str, result: KnownResult) -> None:
    store.write(_key(identity), msgspec.json.encode(result))


def _key(identity: str) -> str:
    return f"{_INDEX}{identity[:2]}/{identity}.json"
