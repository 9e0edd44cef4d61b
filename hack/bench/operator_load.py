"""The operator's memory while it takes many jobs through all three steps on a real API server, and after a restart."""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from docparse_operator import metrics
from docparse_operator.kinds import Kind
from tests.support.control_plane import ControlPlane
from tests.support.operator import Api, Kubelet, Operator, install_chart
from tests.support.processes import wait_for
from tests.support.step_reports import SPEC, planned, totalled, worked

NAMESPACE = "load"
PAGES = 10
REPORTS = {
    "plan": planned(shards=1, listed=1),
    "work": worked(0, parsed=1, pages=PAGES),
    "finish": totalled(parsed=1, pages=PAGES),
}
_PATIENCE_SECONDS = 1800


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=500)
    count = parser.parse_args().jobs
    with tempfile.TemporaryDirectory() as folder, ControlPlane(Path(folder)) as plane:
        api = Api(plane.kubeconfig)
        api.add_node("node")
        install_chart(plane, api.add_namespace(NAMESPACE), {})
        operator = Operator(plane, NAMESPACE, Path(folder))
        with operator:
            start = time.monotonic()
            _run_jobs(api, operator, count)
            print(f"{count} jobs Complete in {time.monotonic() - start:.0f} s: {_cost(operator)}")
            print(f"pages counted: {operator.metric(metrics.PAGES):.0f} of {count * PAGES}")
            print(f"failed reconciles: {operator.metric(metrics.RECONCILE_ERRORS):.0f}")
        with operator:
            _wait(lambda: operator.metric(f"{metrics.RECONCILE_SECONDS}_count") >= count)
            _wait(lambda: psutil.Process(operator.process.pid).cpu_percent(interval=1) < 5)
            print(f"restart among {count} jobs, with {3 * count} Jobs and as many pods: {_cost(operator)}")
            print(f"pages counted again: {operator.metric(metrics.PAGES):.0f}")


def _run_jobs(api: Api, operator: Operator, count: int) -> None:
    """No pod runs: each is given its step's report as soon as it is scheduled."""
    kubelet = Kubelet(api)

    def end_pods() -> bool:
        selectors = {"label_selector": "docparse.dev/job", "field_selector": "status.phase=Pending,spec.nodeName=node"}
        pods = api.request("get", Kind.POD.path(NAMESPACE), **selectors)["items"]
        reports = [REPORTS[pod["metadata"]["labels"]["app.kubernetes.io/component"]] for pod in pods]
        list(threads.map(lambda pod, report: kubelet.end(pod, message=report), pods, reports))
        return bool(not pods and operator.metric(metrics.JOBS_ENDED, phase="Complete") == count)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda number: api.create(Kind.DOCPARSE_JOB, NAMESPACE, f"job-{number}", SPEC), range(count)))
        _wait(end_pods)


def _wait(condition) -> None:
    wait_for(condition, timeout=_PATIENCE_SECONDS, interval=1)


def _cost(operator: Operator) -> str:
    pid = operator.process.pid
    peak = next(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("VmHWM"))
    cpu = sum(psutil.Process(pid).cpu_times()[:2])
    return f"peak memory {int(peak.split()[1]) * 1024 / 1e6:.0f} MB, {cpu:.1f} s of CPU"


if __name__ == "__main__":
    main()
