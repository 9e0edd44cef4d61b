"""Runs one reconcile at a time for each key, however many events ask for one."""

import asyncio
from collections.abc import Awaitable, Callable

from docparse_operator.kinds import Key

_SETTLE_SECONDS = 0.1
"""A pause after each reconcile, in which a burst of events becomes one."""


class WorkQueue:
    def __init__(self, reconcile: Callable[[Key], Awaitable[float | None]]) -> None:
        """`reconcile` returns the seconds until it wants to run again, and never raises."""
        self._reconcile = reconcile
        self._wanted: set[Key] = set()
        self._running: dict[Key, asyncio.Task[None]] = {}
        self._timers: dict[Key, asyncio.TimerHandle] = {}

    def __len__(self) -> int:
        return len(self._running)

    def add(self, key: Key) -> None:
        self._wanted.add(key)
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._drain(key))

    def close(self) -> None:
        for timer in self._timers.values():
            timer.cancel()
        for task in self._running.values():
            task.cancel()

    async def _drain(self, key: Key) -> None:
        while key in self._wanted:
            self._wanted.remove(key)
            if timer := self._timers.pop(key, None):
                timer.cancel()
            delay = await self._reconcile(key)
            if delay is not None:
                self._timers[key] = asyncio.get_running_loop().call_later(delay, self.add, key)
            await asyncio.sleep(_SETTLE_SECONDS)
        del self._running[key]
