"""Lists a job's inputs, and finds from listings and ledgers which of them need no work."""

import logging
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from docparse.api.storage import TRIGGERS_FOLDER
from docparse.batch.inventory import Inventory
from docparse.batch.job import Job, digest
from docparse.batch.ledger import LedgerEntry, Task
from docparse.batch.listing import Selection, inputs_among, other_spellings, read_key_list
from docparse.batch.losses import describe_loss
from docparse.batch.names import split_result_key, stamp
from docparse.batch.orphans import check_not_empty, check_reachable, recorded_inputs
from docparse.batch.publish import ResultFolder, folder_stamp
from docparse.batch.runs import DamagedRunError, RunFolder, has_other_sources, run_names
from docparse.batch.saved_listing import resumed_listing
from docparse.batch.state import read_state, task_of
from docparse.errors import DocumentError, Reason, SetupError
from docparse.storage import STATE_FOLDER, Entry, Store, absolute, list_all
from docparse.storage.local import to_path
from docparse.threads import concurrent_map

log = logging.getLogger(__name__)

# Or a script that parses one file at a time would slow down with each.
_RUNS_FOR_FEW_INPUTS = 500
_MOST_UNCITED = 1000
_CHECKED_FOR_LOSSES = 16
_FOLDER_NOT_KNOWN = (Reason.OUTPUT_CONFLICT, Reason.NOT_REACHED)


@contextmanager
def survey(job: Job, failures: Iterable[LedgerEntry] | None = None, *, may_resume: bool = False) -> Iterator[Inventory]:
    """With `failures`, those are the inputs. `may_resume` saves the listing of the job's one source as it goes."""
    try:
        with closing(Inventory(job.output.max_key_bytes)) as inventory:
            if failures is None and job.only_failed:
                failures = _recorded_failures(job)
            if failures is None:
                _add_sources(job, inventory, may_resume)
            else:
                _add_failures(job, inventory, failures)
            if inventory.renamed:
                log.warning("%d inputs have another's name, so their folders end in a hash", inventory.renamed)
            if _stamp_results(job.output, inventory):
                _match_ledgers(job, inventory)
            # A trigger's jobs, which take keys, are too many to read each other's ledgers without cause.
            elif scope(job) or has_other_sources(job.output, job.sources):
                _stamp_each_result(job.output, inventory)
                _match_ledgers(job, inventory, _RUNS_FOR_FEW_INPUTS)
            _refuse_losses(job, inventory)
            yield inventory
    except sqlite3.OperationalError as error:
        raise SetupError(f"cannot write the plan's scratch file in {tempfile.gettempdir()}: {error}") from error


def scope(job: Job) -> str:
    """Equal for runs that list the same inputs; empty for one that takes a list of keys."""
    spec = job.config.input
    return "" if spec.keys or spec.keys_from or job.only_failed else digest(job.sources, spec.include, spec.exclude)


def pattern_hint(job: Job) -> str:
    """The end of a message that says that no input was found."""
    if any("*" in source for source in job.sources):
        return "; name the folder or prefix, and give the pattern in input.include (--include)"
    spec = job.config.input
    return "; the include and exclude patterns must match a whole key" if spec.include or spec.exclude else ""


def single_object(job: Job, source: str) -> tuple[Store, Entry] | None:
    """The file or object that a source names, with its folder, unless it names a folder or a prefix."""
    parent, key = _split(source)
    entry = job.input(parent).stat(key) if key else None
    return (job.input(parent), entry) if entry and entry.version else None


def _add_sources(job: Job, inventory: Inventory, may_resume: bool) -> None:
    listed = [store for source in job.sources if (store := _add_source(job, inventory, source, may_resume))]
    if listed and job.config.output.delete_orphans:
        with read_state(job.output) as state:
            inventory.keep_folders(task_of(entry, job.output) for entry in state.inputs())
            for store in listed:
                selection = Selection(job.config.input, store, job.output)
                known = recorded_inputs(state, job.output, store.uri, job.sources)
                _add_orphans(inventory, store, (task for task in known if task.key in selection))


def _add_orphans(inventory: Inventory, store: Store, known: Iterable[Task]) -> None:
    """They become inputs that are missing, so a worker looks for each once more before it deletes the result."""
    total = gone = 0
    for task in known:
        total, gone = total + 1, gone + inventory.add_absent(task)
    check_reachable(store, gone, total)


def _recorded_failures(job: Job) -> Iterator[LedgerEntry]:
    spec, folders = job.config.input, {source.rstrip("/") + "/" for source in job.sources}
    if spec.keys or spec.keys_from:
        raise SetupError("--retry-failed takes its keys from the ledger; leave out the list of keys")
    selection = cache(lambda root: Selection(spec, job.input(root), job.output))
    with read_state(job.output) as state:
        if state.is_empty:
            raise SetupError(f"{job.output.uri} holds no run, so nothing has failed there; leave out --retry-failed")
        for entry in state.inputs():
            if entry.retry and (
                entry.source in job.sources or (entry.root in folders and entry.key in selection(entry.root))
            ):
                yield entry


def _add_failures(job: Job, inventory: Inventory, failures: Iterable[LedgerEntry]) -> None:
    roots = set()
    for entry in failures:
        inventory.add_absent(task_of(entry, job.output))
        roots.add(entry.root)
    for store in map(job.input, roots):
        _look_up_keys(inventory, store)
        _check_before_erasing(job, inventory, store)


def _check_before_erasing(job: Job, inventory: Inventory, store: Store) -> None:
    """For inputs that are named, not listed. All of those may rightly be gone, but not the rest of the store too."""
    if job.config.output.delete_orphans and any(inventory.undescribed(store.uri)):
        check_not_empty(store)


def _add_source(job: Job, inventory: Inventory, source: str, may_resume: bool) -> Store | None:
    """Returns the source's store if it was listed whole."""
    spec = job.config.input
    if not (spec.keys or spec.keys_from) and (single := single_object(job, source)):
        store, entry = single
        if store.address == job.output.address:
            raise SetupError(f"the result of {source} would be a folder of the same name; name another output")
        inventory.add(store.uri, [entry])
        return None
    store = job.input(source)
    if not source.startswith("s3://") and not Path(to_path(source)).is_dir():
        if (spec.keys or spec.keys_from) and Path(to_path(source)).exists():
            raise SetupError(f"{source} is a file; with a list of keys, name the folder that they are in")
        raise SetupError(f"there is no file or folder {source}{pattern_hint(job)}")
    # As when `docparse parse * -o out` is run again.
    if store.address == job.output.address and len(set(job.sources)) > 1:
        return None
    if spec.keys or spec.keys_from:
        _add_named_keys(job, inventory, store)
        return None
    listing = resumed_listing(store, job.run) if may_resume else list_all(store)
    inventory.add(store.uri, inputs_among(listing, spec, store, job.output))
    return store


def _split(uri: str) -> tuple[str, str]:
    """The folder and the last name, which a bucket's root lacks."""
    parent, _, name = uri.rpartition("/")
    return (uri, "") if parent == "s3:/" else (parent + "/", name)


def _add_named_keys(job: Job, inventory: Inventory, store: Store) -> None:
    spec = job.config.input
    selection = Selection(spec, store, job.output)
    with _key_list(job, store) as listed_keys:
        keys = chain((key.removeprefix(store.uri) for key in spec.keys), listed_keys())
        inventory.add(store.uri, (Entry(key, 0, "", 0.0) for key in keys if key in selection))
        _describe_named_keys(inventory, store)
        _respell_missing_keys(inventory, store)
        if spec.keys_from and absolute(spec.keys_from).startswith(job.output.uri + TRIGGERS_FOLDER):
            return
        _check_before_erasing(job, inventory, store)
        if spec.keys_from:
            _hide_strange_lines(job, inventory, store, listed_keys)


@contextmanager
def _key_list(job: Job, store: Store) -> Iterator[Callable[[], Iterable[str]]]:
    if job.config.input.keys_from is None:
        yield tuple
        return
    uri = absolute(job.config.input.keys_from)
    parent, name = _split(uri)
    in_output_bucket = uri.split("/")[:3] == job.output.uri.split("/")[:3]
    holder = job.open_beside_output(parent) if in_output_bucket else job.input(parent)
    with tempfile.NamedTemporaryFile() as copy:
        try:
            holder.download(name, Path(copy.name))
        except DocumentError as error:
            raise SetupError(f"cannot read the key list {uri}: {error}") from error
        yield lambda: read_key_list(Path(copy.name), uri, store.uri)


def _hide_strange_lines(job: Job, inventory: Inventory, store: Store, keys: Callable[[], Iterable[str]]) -> None:
    """The list may be any text object, so a line that names nothing is repeated only if it is evidently a key.

    It is if it has the extension of a line that names an object, or if it has a result.
    """
    if next(inventory.undescribed(store.uri), None) is None:
        return
    extensions = {_extension(key) for key in keys() if inventory.is_described(store.uri, key)} - {""}
    strange = (
        (number, key)
        for number, key in enumerate(keys(), 1)
        if _extension(key) not in extensions and not inventory.is_described(store.uri, key)
    )

    def has_result(line: tuple[int, str]) -> tuple[int, str, bool]:
        return *line, bool(ResultFolder(job.output, inventory.folder_for(line[1])).files())

    for number, key, is_known in concurrent_map(has_result, strange, job.output.concurrency):
        if not is_known:
            inventory.respell(store.uri, key, Entry(f"(key {number} of the list)", 0, "", 0.0))


def _extension(key: str) -> str:
    return PurePosixPath(key).suffix.lower()


def _describe_named_keys(inventory: Inventory, store: Store) -> None:
    if store.concurrency > 1:
        listing = store.list()
        inventory.describe(store.uri, islice(listing, inventory.listing_budget))
        if next(listing, None) is None:
            return
    _look_up_keys(inventory, store)


def _look_up_keys(inventory: Inventory, store: Store) -> None:
    found = concurrent_map(store.stat, inventory.undescribed(store.uri), store.concurrency)
    inventory.describe(store.uri, filter(None, found))


def _respell_missing_keys(inventory: Inventory, store: Store) -> None:
    def find(key: str) -> tuple[str, Entry | None]:
        return key, next((entry for entry in map(store.stat, other_spellings(key)) if entry and entry.version), None)

    missing = (key for key in inventory.undescribed(store.uri) if other_spellings(key))
    for key, entry in concurrent_map(find, missing, store.concurrency):
        if entry:
            inventory.respell(store.uri, key, entry)


def _stamp_results(output: Store, inventory: Inventory) -> bool:
    """False for a few inputs in a vast output, which are sooner looked up one by one."""
    budget = inventory.listing_budget

    def stamps() -> Iterator[tuple[int, str]]:
        nonlocal budget
        for entry in list_all(output, skip=STATE_FOLDER):
            place = split_result_key(entry.key)
            if place:
                yield stamp(place[1], entry.size, entry.version), place[0]
            budget -= not (place and place[1].startswith("images/"))
            if budget < 0:
                return

    inventory.add_stamps(stamps())
    return budget >= 0


def _stamp_each_result(output: Store, inventory: Inventory) -> None:
    def look(folder: str) -> tuple[int, str]:
        return folder_stamp(ResultFolder(output, folder).files()), folder

    inventory.set_stamps(concurrent_map(look, inventory.folders(), output.concurrency))


def _match_ledgers(job: Job, inventory: Inventory, most_runs: int | None = None) -> None:
    """Newest first, until every result is accounted for or a run like this one has told all that it knew.

    Such a run knows nothing of other sources' results, whose folders a new input may want.
    """
    is_shared = has_other_sources(job.output, job.sources)
    names_source = "chunks" in job.config.parse.formats
    for name in run_names(job.output)[:most_runs]:
        if not inventory.has_unmatched_results():
            return
        run = RunFolder(job.output, name)
        try:
            if (plan := run.read_plan()) is None:
                continue
            tells_all = bool(plan.scope) and plan.scope == scope(job) and not is_shared
            # A small ledger is written whole. The parts of a run that is under way may still change.
            may_cite = inventory.listed > _MOST_UNCITED and run.read_summary() is not None
            for part, entries in run.read_numbered(plan, run.parts(plan)):
                inventory.match(entries, job.settings_of, part if may_cite else None, names_source=names_source)
                if is_shared:
                    inventory.note_holders(entries.values())
                tells_all = tells_all and not any(entry.reason in _FOLDER_NOT_KNOWN for entry in entries.values())
        except DamagedRunError as error:
            log.warning("%s; its documents will be checked by their content", error)
            continue
        if tells_all and run.read_summary() is not None:
            return


def _refuse_losses(job: Job, inventory: Inventory) -> None:
    """Stops the whole run before it starts. Workers check each result too, for what these few do not show."""

    def look(task: Task) -> tuple[Task, str | None]:
        return task, describe_loss(ResultFolder(job.output, task.folder).read_marker(), job.config)

    tasks = [] if job.config.output.replace else inventory.replacing(_CHECKED_FOR_LOSSES)
    for task, loss in concurrent_map(look, tasks, job.output.concurrency):
        if loss:
            raise SetupError(f"the result of {task.key} in {job.output.uri} {loss}")
