"""A job from creation to its end, driven by the real Job controller."""

import os
import signal

from docparse.api.steps import Step
from docparse_operator import metrics
from docparse_operator.kinds import Kind
from tests.integration.operator.conftest import shard_of
from tests.support.processes import wait_for
from tests.support.step_reports import LEDGER, gave_up, planned, totalled, worked


def test_three_steps_end_in_exact_counts(space, kubelet, control_plane):
    space.submit(workers=2)
    kubelet.end(space.pod("plan"), message=planned(shards=2, listed=10))
    first, second = space.pods("work", 2)
    kubelet.start(second)
    kubelet.end(first, message=worked(0, parsed=5, pages=50))
    space.status(phase="Running", done=5, pages=50, shardsDone=1, workers=1)
    kubelet.end(second, message=worked(1, parsed=4, failed=1, pages=40))
    kubelet.end(space.pod("finish"), message=totalled(parsed=9, failed=1, pages=90))

    control_plane.kubectl("wait", "-n", space.name, "--for=condition=Complete", "--timeout=60s", "dpj/job")
    control_plane.kubectl("wait", "-n", space.name, "--for=condition=DocumentsFailed", "--timeout=5s", "dpj/job")
    space.status(observedGeneration=1, ledger=LEDGER, message="10 inputs: 9 parsed, 1 failed. 90 pages parsed.")
    header, row = (line.split() for line in control_plane.kubectl("get", "dpj", "-n", space.name).splitlines())
    assert header == ["NAME", "PHASE", "DOCUMENTS", "DONE", "FAILED", "PAGES", "AGE"]
    assert row[:-1] == ["job", "Complete", "10", "10", "1", "90"]
    wait_for(lambda: len(space.events(Kind.DOCPARSE_JOB)) == 4, "the events")
    assert [why for why, _ in space.events(Kind.DOCPARSE_JOB)] == ["Started", "Planned", "DocumentsFailed", "Complete"]


def test_a_small_job_needs_one_pod_and_goes_after_its_time_to_live(space, kubelet):
    space.submit()
    kubelet.end(space.pod("plan"), message=totalled(Step.PLAN, parsed=1, pages=3))
    space.status(phase="Complete", pages=3)
    assert len(space.all(Kind.POD)) == 1
    space.edit(ttlSecondsAfterFinished=1)
    wait_for(lambda: not space.all(Kind.DOCPARSE_JOB), "the job to go")
    wait_for(lambda: not space.all(Kind.JOB) and not space.all(Kind.POD), "its Jobs and pods to go")


def test_a_restart_loses_no_report_and_counts_none_twice(space, kubelet, operator):
    space.submit(workers=2)
    kubelet.end(space.pod("plan"), message=planned(shards=2, listed=2))
    first, second = space.pods("work", 2)
    before = operator.metric(metrics.PAGES)
    kubelet.end(first, message=worked(0, parsed=1, pages=7))
    wait_for(lambda: operator.metric(metrics.PAGES) == before + 7, "the first shard's pages")
    with operator.outage():
        kubelet.end(second, message=worked(1, parsed=1, pages=11))
    kubelet.end(space.pod("finish"), message=totalled(parsed=2, pages=18))
    wait_for(lambda: operator.metric(metrics.JOBS_ENDED) == 1, "the job to end")
    assert operator.metric(metrics.PAGES) == 11
    assert operator.metric(f"{metrics.STAGE_SECONDS}_count", stage="layout") == 11
    space.status(phase="Complete", pages=18)


def test_workers_and_suspend_change_mid_run(space, kubelet):
    space.submit(retries=0)
    kubelet.end(space.pod("plan"), message=planned(shards=3, listed=3))
    kubelet.end(space.pod("work"), message=worked(0, parsed=1))
    kubelet.start(space.pod("work"))
    space.edit(suspend=True)
    kubelet.confirm_deletion(space.terminating("work"))
    space.status(phase="Suspended", workers=0, done=1)
    space.edit(suspend=False, workers=5)
    assert [shard_of(pod) for pod in space.pods("work", 2)] == [1, 2]
    space.status(phase="Running", observedGeneration=3)


def test_an_eviction_costs_no_retry(space, kubelet, api):
    space.submit(retries=0)
    kubelet.end(space.pod("plan"), message=planned(shards=1, listed=1))
    pod = space.pod("work")
    kubelet.start(pod)
    name = pod["metadata"]["name"]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    api.request("post", f"{Kind.POD.path(space.name, name)}/eviction", eviction)
    kubelet.confirm_deletion(pod)
    assert space.pod("work")["metadata"]["name"] != name
    space.status(phase="Running")


def test_a_fatal_fault_fails_the_job_after_its_ledger_is_totalled(space, kubelet):
    space.submit(workers=2)
    kubelet.end(space.pod("plan"), message=planned(shards=2, listed=2))
    first, second = space.pods("work", 2)
    kubelet.start(second)
    kubelet.end(first, 2, gave_up(Step.WORK, "The store refused the credentials."))
    dying = space.terminating("work")
    space.status(says="Stopping")
    assert not space.all(Kind.JOB, "finish")
    kubelet.confirm_deletion(dying)
    kubelet.end(space.pod("finish"), message=totalled(failed=2))
    space.status(phase="Failed", done=2, message="The store refused the credentials.")


def test_the_deadline_ends_a_job_and_says_what_held_it_up(space):
    space.submit(activeDeadlineSeconds=4, pod={"nodeSelector": {"pool": "absent"}})
    space.status(phase="Failed", says="The job ran past its deadline of 4 s.")


def test_kueue_keeps_control_of_suspend(space, kubelet, api):
    space.submit(labels={"kueue.x-k8s.io/queue-name": "research"})
    space.status(phase="Queued")
    plan = space.one(Kind.JOB, "plan")
    assert plan["spec"]["suspend"]
    assert plan["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "research"
    api.patch(Kind.JOB, space.name, plan["metadata"]["name"], {"spec": {"suspend": False}})
    kubelet.end(space.pod("plan"), message=totalled(Step.PLAN, parsed=1))
    space.status(phase="Complete")


def test_sigterm_stops_the_operator_cleanly(space, operator):
    space.submit()
    space.status(phase="Planning")
    os.kill(operator.process.pid, signal.SIGTERM)
    wait_for(lambda: not operator.process.running, "the operator to stop")
    operator.start()
    assert "Traceback" not in operator.log.read_text()
