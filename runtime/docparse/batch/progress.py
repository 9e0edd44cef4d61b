"""Shows how far the work is: a bar in a terminal, a log line now and then elsewhere."""

import logging
import sys
import threading
import time
from typing import TYPE_CHECKING, NoReturn, Self

from docparse.api.tally import DocumentStatus
from docparse.batch.ledger import LedgerEntry

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger(__name__)

_BAR_AFTER_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 30.0


class Progress:
    """With `log_faults`, each document that is not whole gets a log line."""

    def __init__(self, total: int, *, log_faults: bool = False) -> None:
        self._total = total
        self._log_faults = log_faults
        self._done = self._failed = 0
        self._started = time.monotonic()
        self._is_terminal = sys.stderr.isatty()
        self._due = self._started + (_BAR_AFTER_SECONDS if self._is_terminal else _LOG_SECONDS)
        self._bar: tqdm[NoReturn] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def add(self, entry: LedgerEntry) -> None:
        self._done += 1
        self._failed += entry.status is DocumentStatus.FAILED
        if self._log_faults and entry.reason:
            fields = {"key": entry.key, "status": entry.status, "reason": entry.reason}
            log.warning("%s: %s", entry.key, entry.message, extra=fields)

    def show(self, pages: int) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + (_REDRAW_SECONDS if self._is_terminal else _LOG_SECONDS)
        details = f"{pages:,} pages, {pages / (now - self._started):.1f} a second, {self._failed:,} failed"
        if not self._is_terminal:
            fields = {"done": self._done, "total": self._total, "failed": self._failed, "pages": pages}
            log.info("%d of %d documents: %s", self._done, self._total, details, extra=fields)
            return
        if self._bar is None:
            from tqdm import tqdm

            layout = "{percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} documents{postfix} [{elapsed}<{remaining}]"
            tqdm.set_lock(threading.RLock())  # The default is a semaphore that a killed process leaks.
            self._bar = tqdm(total=self._total, initial=self._done, leave=False, bar_format=layout, smoothing=0.05)
        self._bar.set_postfix_str(details, refresh=False)
        self._bar.update(self._done - self._bar.n)
        self._bar.refresh()
