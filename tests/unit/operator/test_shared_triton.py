"""When the shared Triton runs, and with how many replicas."""

import pytest

from docparse.api.profiles import OperatorConfig
from docparse.api.reading import from_manifest
from docparse_operator.kinds import Key, Kind, Subject
from docparse_operator.reconcile.shared_triton import reconcile_shared_triton
from tests.unit.operator.scenes import PROFILES, at, parse_job, view

KEY = Key(Subject.SHARED_TRITON, "team", "nvidia")
SCALING = {"triton": {"shared": {"workersPerReplica": 10, "maxReplicas": 3, "idleSeconds": 60}}}
CONFIG = from_manifest({"profiles": PROFILES | {"nvidia": PROFILES["nvidia"] | SCALING}}, OperatorConfig)


def user(workers=1, phase="Running", step="work", profile="nvidia", serving="shared"):
    status = {"phase": phase, "shards": 1000, "bookkeeping": {"step": step}}
    return parse_job(status=status, workers=workers, accelerator={"profile": profile, "serving": serving})


def deployment_after(jobs, existing=None, seconds=0):
    for action in reconcile_shared_triton(KEY, jobs, [existing] if existing else [], CONFIG, at(seconds)).actions:
        if action.manifest["kind"] == "Deployment":
            return view(Kind.DEPLOYMENT, spec=action.manifest["spec"], **action.manifest["metadata"])
    return existing


@pytest.mark.parametrize(("workers", "replicas"), [([1], 1), ([5, 5], 1), ([5, 6], 2), ([500], 3)])
def test_replicas_follow_the_workers(workers, replicas):
    assert deployment_after([user(count) for count in workers]).replicas == replicas


def test_no_device_is_held_for_jobs_that_cannot_use_it():
    waiting = [user(phase="Suspended"), user(phase="Queued"), user(step="plan"), user(step="finish")]
    assert deployment_after([*waiting, user(serving="sidecar"), user(profile="ascend-910")]) is None


def test_it_lingers_for_the_next_job_and_the_wait_restarts_after_each():
    running = deployment_after([user(30)])
    idle = deployment_after([], running, seconds=100)
    assert (idle.replicas, idle.owner_references) == (1, running.owner_references)
    assert deployment_after([], idle, seconds=159) is idle
    assert deployment_after([], idle, seconds=160).replicas == 0
    idle_again = deployment_after([], deployment_after([user()], idle, seconds=150), seconds=155)
    assert deployment_after([], idle_again, seconds=200).replicas == 1
