"""The receiver's loops, each in a thread that outlives any failure."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from docparse.ingest.http import Server
from docparse.ingest.receiver import Receiver
from docparse.ingest.sqs import Queue

log = logging.getLogger(__name__)

_SEAL_SECONDS = 0.1
_SAVE_SECONDS = 300
_RETRY_SECONDS = 3
_LAST_SAVE_SECONDS = 10


def serve(receiver: Receiver, control: Server, webhook: Server | None, stop: threading.Event) -> None:
    """Runs until `stop` is set. Being killed instead loses nothing."""
    settings = receiver.settings
    loops: list[Callable[[], None]] = [
        partial(_repeat, receiver, receiver.seal, _SEAL_SECONDS),
        partial(_repeat, receiver, receiver.sweep, settings.sweep_seconds),
        partial(_repeat, receiver, receiver.save, _SAVE_SECONDS),
        *(server.serve_forever for server in (webhook, control) if server),
    ]
    if settings.sqs:
        loops.append(partial(_repeat, receiver, Queue(settings.sqs, receiver).poll, 0))
    threads = [threading.Thread(target=loop, daemon=True) for loop in loops]
    control.is_alive = lambda: all(thread.is_alive() for thread in threads if thread.ident)
    for thread in threads:
        thread.start()
    threading.Thread(target=_until_done, args=[receiver.load], daemon=True).start()
    log.info("watching %s", settings.input.uri)
    stop.wait()
    saving = threading.Thread(target=_until_done, args=[receiver.save], daemon=True)
    saving.start()
    saving.join(_LAST_SAVE_SECONDS)


def _repeat(receiver: Receiver, step: Callable[[], None], pause: float) -> None:
    receiver.loaded.wait()
    while True:
        _until_done(step)
        time.sleep(pause)


def _until_done(step: Callable[[], None]) -> None:
    while True:
        try:
            return step()
        except Exception:  # noqa: BLE001 - each step logs its own failure and puts it in the status
            time.sleep(_RETRY_SECONDS)
