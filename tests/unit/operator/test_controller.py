"""The controller's own bookkeeping, against a cluster that is only a list."""

import asyncio

from docparse_operator import metrics
from docparse_operator.controller import Controller
from docparse_operator.kinds import Key, Kind, Subject
from docparse_operator.work_queue import WorkQueue
from tests.support.step_reports import SPEC
from tests.unit.operator.scenes import CONFIG


class Listing:
    def __init__(self, *names):
        self.names = names

    async def each(self, kind, namespace, only_metadata=False):
        for name in self.names if kind is Kind.DOCPARSE_JOB else ():
            metadata = {"name": name, "uid": name, "creationTimestamp": "2030-01-01T00:00:00Z"}
            yield {"metadata": metadata, "spec": SPEC, "status": {"phase": "Complete"}}


def test_a_deletion_that_the_watch_missed_is_found():
    async def scenario():
        cluster = Listing("kept", "deleted")
        controller = Controller(CONFIG, cluster)
        await controller.load()
        cluster.names = ["kept"]
        await controller.forget_missing()
        return controller.metrics.registry.get_sample_value(metrics.JOBS, {"phase": "Complete"})

    assert asyncio.run(scenario()) == 1


def test_events_during_a_reconcile_become_one_more():
    key, calls = Key(Subject.JOB, "team", "job"), []

    async def scenario():
        async def reconcile(_):
            calls.append(len(queue))
            for _ in range(5 if len(calls) == 1 else 0):
                queue.add(key)

        queue = WorkQueue(reconcile)
        queue.add(key)
        while len(queue):
            await asyncio.sleep(0.05)

    asyncio.run(scenario())
    assert calls == [1, 1]
