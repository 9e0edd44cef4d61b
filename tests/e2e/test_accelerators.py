"""Jobs on an accelerator pool. The node only claims a device, so the test's profile runs Triton on the CPU."""

from collections import Counter
from functools import reduce
from operator import or_

from prometheus_client.parser import text_string_to_metric_families

from docparse.api.inference import TRITON_METRICS_PORT
from tests.e2e import documents
from tests.e2e.cluster import eventually
from tests.e2e.site import NAMESPACE
from tests.support import pdfs

GPU = "nvidia.com/gpu"
GPU_TAINT = f"{GPU}=present:NoSchedule"
SHARED_TRITON = "app.kubernetes.io/component=triton"
OCR_MODELS = ("ocr_detector", "ocr_latin_recognizer", "ocr_draft_recognizer")


def requests_served(site, job, triton_pods):
    """By model, from the server's first answer, which counts its warm-up, to its highest before the job ends."""
    readings = []

    def read_until_the_end():
        for pod in triton_pods():
            if text := site.cluster.read_pod_port(pod, TRITON_METRICS_PORT, "/metrics"):
                readings.append(_successes(text))
        return job.ended

    job.wait_until(read_until_the_end, interval=0.25)
    # A server that is stopping drops the counters of its models.
    readings = [*filter(None, readings)]
    assert readings, job.status
    return reduce(or_, readings) - readings[0]


def _successes(metrics):
    samples = (sample for family in text_string_to_metric_families(metrics) for sample in family.samples)
    return Counter({s.labels["model"]: s.value for s in samples if s.name.startswith("nv_inference_request_success")})


def device_holders(pod):
    containers = [*pod["spec"].get("initContainers", []), *pod["spec"]["containers"]]
    return [each["name"] for each in containers if GPU in each["resources"].get("limits", {})]


def test_a_job_runs_ocr_on_a_triton_sidecar_on_the_tainted_gpu_node(site):
    inputs = documents.scans(8) | {
        "survey.pdf": pdfs.report(pages=2),
        "中文 扫描.pdf": pdfs.scanned(documents.chinese_note()),
    }
    bucket = site.bucket_with(inputs)
    stage_count = 'docparse_stage_duration_seconds_count{{profile="nvidia",stage="{}"}}'.format
    stages = ("download", "extract", "layout", "ocr_detection", "ocr_recognition", "triton_wait", "assemble", "upload")
    before = {stage: site.prometheus.value(stage_count(stage)) for stage in stages}

    with site.cluster.advertising(GPU), site.cluster.tainted(GPU_TAINT):
        job = site.start("sidecar", bucket, accelerator={"profile": "nvidia"})
        served = requests_served(site, job, job.workers)
    job.kubectl("wait", "--for=condition=Complete", "--timeout=60s")

    status = job.status
    assert status["counts"] == {"parsed": 10, "partial": 0, "failed": 0, "unchanged": 0, "unsupported": 0}
    assert (status["listed"], status["done"], status["pages"]) == (10, 10, 11)
    assert {"sidecar", "Complete", "10", "11"} <= set(job.kubectl("get", "--no-headers").split())
    assert bucket.committed() == inputs.keys()
    assert pdfs.PARAGRAPHS[0] in bucket.markdown("survey.pdf")
    assert documents.sentence_of("Scanned Note 3") in bucket.markdown("scans/3.pdf")
    assert documents.CHINESE_LINE in bucket.markdown("中文 扫描.pdf")

    assert all(served[model] > 0 for model in OCR_MODELS), served
    assert {pod["spec"]["nodeName"] for pod in job.pods()} == {site.cluster.node}
    holders = {pod["metadata"]["labels"]["app.kubernetes.io/component"]: device_holders(pod) for pod in job.pods()}
    assert holders == {"plan": [], "work": ["triton"], "finish": []}
    assert [stage for stage in stages if site.operator_total(stage_count(stage)) <= before[stage]] == []


def test_a_shared_triton_serves_cpu_workers_and_then_scales_to_zero(site):
    def servers():
        return site.cluster.pods(NAMESPACE, SHARED_TRITON)

    bucket = site.bucket_with(documents.scans(6))
    with site.cluster.advertising(GPU):
        job = site.start("shared", bucket, accelerator={"profile": "nvidia", "serving": "shared"}, workers=2)
        (server,) = job.wait_until(servers)
        served = requests_served(site, job, servers)
        status = job.wait_for_completion()
        eventually(lambda: not servers(), "the shared Triton's pod to go")

    assert (status["counts"]["parsed"], status["pages"], status["shards"]) == (6, 6, 2)
    assert documents.sentence_of("Scanned Note 5") in bucket.markdown("scans/5.pdf")
    assert all(served[model] > 0 for model in OCR_MODELS), served
    assert device_holders(server) == ["triton"]
    assert not any(map(device_holders, job.pods()))
    (deployment,) = site.cluster.get("deployments", f"--namespace={NAMESPACE}", f"--selector={SHARED_TRITON}")["items"]
    assert deployment["spec"]["replicas"] == 0
