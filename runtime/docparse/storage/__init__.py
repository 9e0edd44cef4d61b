"""A folder or an S3 prefix, behind one interface."""

import os
import re
from collections.abc import Iterator, Sequence

from docparse.api.steps import SecretVariable, Side
from docparse.api.storage import StorageSpec
from docparse.errors import SetupError
from docparse.storage.base import PATIENCE_SECONDS, STATE_FOLDER, Entry, Store
from docparse.storage.local import LocalStore, to_key

__all__ = ["PATIENCE_SECONDS", "STATE_FOLDER", "Entry", "Store", "absolute", "check_secrets", "list_all", "open_store"]

COMMAND_PATIENCE_SECONDS = 5.0
"""How long a command waits for a store that has never answered, which is most often a mistyped one."""


class MissingSecretError(SetupError):
    """It may be on its way, or in the middle of being replaced."""


def absolute(uri: str) -> str:
    """An s3:// URI as it is, or a local path made absolute. The last name is kept even if it is a link."""
    if uri.startswith("s3://"):
        return to_key(uri)
    if re.match(r"\s*([a-z][-+.\w]+://|s3:)", uri, re.IGNORECASE):
        raise SetupError(f"{uri} is neither a local path nor an s3:// URI")
    return to_key(os.path.abspath(os.path.expanduser(uri)))  # noqa: PTH100, PTH111


def open_store(
    uri: str, spec: StorageSpec | None = None, side: Side = "output", first_patience: float = PATIENCE_SECONDS
) -> Store:
    """The store rooted at `uri`. `first_patience` is how long to wait for one that has never answered."""
    if not uri.startswith("s3://"):
        return LocalStore(absolute(uri))
    from docparse.storage.s3 import S3Store

    return S3Store(absolute(uri), spec or StorageSpec(), side, first_patience)


def list_all(store: Store, *, skip: str | None = None) -> Iterator[Entry]:
    """Every object but those under the folder `skip`, in no order, as fast as the store allows."""
    return (entry for entries, _ in store.scan(skip=skip) for entry in entries)


def check_secrets(variables: Sequence[SecretVariable]) -> None:
    """A pod takes each key of a Secret as optional, so only here can it be seen that the Secret is missing."""
    for secret in {variable.secret for variable in variables}:
        keys = {variable.key: variable.name in os.environ for variable in variables if variable.secret == secret}
        if not any(keys.values()):
            raise MissingSecretError(
                f"the Secret {secret} does not exist in this namespace, or holds none of {', '.join(keys)}"
            )
