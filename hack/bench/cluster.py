"""Figures from the one-node test cluster. Run it as `python -m hack.cluster -- python -m hack.bench.cluster`."""

import argparse
import statistics
import time
from pathlib import Path

import yaml

from hack import tools
from hack.bench import workload
from tests.e2e.site import Site, installed, resource
from tests.e2e.triggers import watching

_POLL_SECONDS = 0.1
_PAGES_A_DOCUMENT = 20
_PODS = Path("/sys/fs/cgroup/cpuacct/kubepods/burstable")


def apply_to_complete(site: Site, settings: argparse.Namespace) -> str:
    seconds = []
    for attempt in range(settings.repeats):
        bucket = site.bucket_with({"one.pdf": workload.document(1, attempt)})
        started = time.perf_counter()
        job = site.start(f"one-{attempt}", bucket)
        job.wait_until(lambda job=job: job.ended, _POLL_SECONDS)
        seconds.append(time.perf_counter() - started)
        job.wait_for_completion()
    return f"a one-document job, apply to Complete: {_spread(seconds)}"


def upload_to_result(site: Site, settings: argparse.Namespace) -> str:
    seconds = []
    with watching(site, "inbox") as trigger:
        for attempt in range(settings.repeats):
            key, data = f"{attempt}.pdf", workload.document(1, attempt)
            started = time.perf_counter()
            trigger.bucket.upload({key: data})
            trigger.wait_until(lambda key=key: key in trigger.bucket.committed(), _POLL_SECONDS)
            seconds.append(time.perf_counter() - started)
            trigger.wait_until_done(attempt + 1)
    return f"upload to result, under a trigger: {_spread(seconds)}"


def pod_cpu(site: Site, settings: argparse.Namespace) -> str:
    """All that the job's pods use, from their cgroups, against `docparse run` on the same bucket."""
    count = settings.pages // _PAGES_A_DOCUMENT
    bucket = site.bucket_with({f"{n}.pdf": workload.document(_PAGES_A_DOCUMENT, n) for n in range(count)})
    standing = list(_PODS.glob("pod*"))
    before, started = _cpu_seconds_of_other_pods(standing), time.perf_counter()
    pages = site.start("long", bucket).wait_for_completion()["pages"]
    in_pods, wall = _cpu_seconds_of_other_pods(standing) - before, time.perf_counter() - started
    with workload.workspace() as folder:
        spec = bucket.locations | {"output": {"uri": f"s3://{bucket.name}/local/"}}
        (folder / "job.yaml").write_text(yaml.safe_dump(resource("DocParseJob", "local", spec)))
        environment = site.store.env | {"DOCPARSE_MODELS": str(tools.ocr_models()), "DOCPARSE_CPUS": "1"}
        local = workload.docparse("run", folder / "job.yaml", env=environment).cpu
    costs = f"pods {1000 * in_pods / pages:.1f} ms, docparse run {1000 * local / pages:.1f} ms"
    return f"CPU a page, in a job of {pages} pages and {wall:.0f} s: {costs}, ratio {in_pods / local:.2f}"


def _cpu_seconds_of_other_pods(standing: list[Path]) -> float:
    """A pod's cgroup goes with it, but its time stays in the parent's."""
    total, *known = (int((group / "cpuacct.usage").read_text()) for group in (_PODS, *standing))
    return (total - sum(known)) / 1e9


def _spread(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds):.1f} s of {len(seconds)}, {min(seconds):.1f} to {max(seconds):.1f} s"


def main() -> None:
    # Pod CPU comes first, while no other job's pods are about.
    figures = {"cpu": pod_cpu, "apply": apply_to_complete, "upload": upload_to_result}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=figures)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--pages", type=int, default=8000, help="enough for the job to take a minute")
    settings = parser.parse_args()
    with installed() as site:
        for name, measure in figures.items():
            if settings.only in (None, name):
                print(measure(site, settings), flush=True)


if __name__ == "__main__":
    main()
