"""Reads an output: its runs, its documents and their sources."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docparse.api.reading import from_json
from docparse.api.storage import StorageSpec
from docparse.batch.ledger import LedgerEntry
from docparse.batch.runs import RunFolder, run_names
from docparse.batch.state import State, read_state
from docparse.batch.summary import Summary, summarise
from docparse.errors import InvalidValueError, SetupError
from docparse.storage import COMMAND_PATIENCE_SECONDS, Store, open_store


class Output:
    def __init__(self, store: Store, input_storage: StorageSpec | None = None) -> None:
        self.store = store
        self._input_storage = input_storage

    def run_names(self) -> list[str]:
        """Newest first."""
        if not (names := run_names(self.store)):
            raise self._no_run()
        return names

    def run(self, name: str | None = None) -> RunFolder:
        """The latest run, or the one with this name."""
        names = self.run_names()
        if name is not None and name not in names:
            raise SetupError(f"{self.store.uri} holds no run named {name}; the latest are {', '.join(names[:5])}")
        for candidate in (n for n in names if name in (None, n)):
            if (folder := RunFolder(self.store, candidate)).read_plan():
                return folder
        raise self._no_run()

    def summary(self, run: str | None = None) -> Summary:
        """The totals of a finished run, or those so far of one that is not."""
        folder = self.run(run)
        plan = folder.require_plan()
        with suppress(InvalidValueError):
            return from_json(folder.read_summary() or b"", Summary)
        return summarise(folder, plan, folder.read_parts(plan))

    def entries(self, run: str | None = None) -> Iterator[LedgerEntry]:
        """One run's ledger."""
        return _entries(self.run(run))

    def documents(self, run: str | None = None) -> Iterator[LedgerEntry]:
        """Each input as it now stands, or as one run left it. Those with a result have a `folder`."""
        if run:
            yield from self.entries(run)
            return
        with self.state() as state:
            yield from state.inputs()

    @contextmanager
    def state(self) -> Iterator[State]:
        with read_state(self.store) as state:
            if state.is_empty:
                raise self._no_run()
            yield state

    def read(self, entry: LedgerEntry, name: str) -> bytes | None:
        """A file of a result, such as document.json."""
        return self.store.read(f"{entry.folder}/{name}") if entry.folder else None

    def download_source(self, entry: LedgerEntry, target: Path) -> None:
        """Raises `DocumentError` if it is gone. It may have changed since: `entry.sha256` tells."""
        self.open_input(entry.root).download(entry.key, target)

    def open_input(self, root: str) -> Store:
        return open_store(root, self._input_storage, "input", COMMAND_PATIENCE_SECONDS)

    def _no_run(self) -> SetupError:
        return SetupError(f"{self.store.uri} holds no run; give the output of `docparse parse` or of a job")


def _entries(run: RunFolder) -> Iterator[LedgerEntry]:
    plan = run.read_plan()
    return (entry for part in (run.read_parts(plan) if plan else ()) for entry in part)


def open_output(uri: str, storage: StorageSpec | None = None) -> Output:
    return Output(open_store(uri, storage, "output", COMMAND_PATIENCE_SECONDS), storage)
