"""Finds the Warning that tells why an object is stuck.

A search makes the API server read all of a namespace's Events. So searches run one at a time, in the background, and
more rarely the longer an object has waited.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from docparse_operator.cluster import ApiError, Cluster
from docparse_operator.kinds import Key
from docparse_operator.observed import View
from docparse_operator.reconcile.problems import PATIENCE_SECONDS, Problem

log = logging.getLogger("docparse.operator")

_SHORTEST_PAUSE = timedelta(seconds=PATIENCE_SECONDS)
_LONGEST_PAUSE = timedelta(minutes=5)


@dataclass
class _Search:
    suspect: View
    due: datetime
    warning: str | None = None


class EventSearch:
    def __init__(self, cluster: Cluster, wake: Callable[[Key], None]) -> None:
        self._cluster, self._wake = cluster, wake
        self._searches: dict[Key, _Search] = {}

    def hints(self, key: Key, suspect: View | None, now: datetime) -> list[Problem]:
        """What is known so far. `key` is woken when there is more."""
        if suspect is None:
            self.drop(key)
            return []
        search = self._searches.get(key)
        if search is None or search.suspect.uid != suspect.uid:
            search = self._searches[key] = _Search(suspect, due=now)
        message = f"The {suspect.component} pod cannot start: {search.warning}"
        return [Problem("PodCannotStart", message)] if search.warning else []

    def drop(self, key: Key) -> None:
        self._searches.pop(key, None)

    async def search_next(self, now: datetime) -> None:
        if not self._searches:
            return
        key, search = min(self._searches.items(), key=lambda item: item[1].due)
        if search.due > now:
            return
        search.due = now + min(max((now - search.suspect.created) / 2, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        try:
            search.warning = await self._cluster.latest_warning(search.suspect)
        except ApiError as error:
            log.warning("Cannot search Events: %s", error)
        self._wake(key)
