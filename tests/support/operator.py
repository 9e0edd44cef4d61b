"""The operator as a process under the chart's own roles, and a stand-in for the kubelet of Node objects."""

import json
import sys
from pathlib import Path

import kubernetes
from kubernetes.dynamic.exceptions import NotFoundError
from prometheus_client.parser import text_string_to_metric_families

from docparse_operator.kinds import Kind
from tests.support.processes import LOOPBACK, Process, Server, answers, free_ports, http_get, wait_for

CHART = Path(__file__).parents[2] / "charts" / "docparse"
RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}


class Api:
    """An administrator's client. It is much cheaper to poll with than kubectl."""

    def __init__(self, kubeconfig):
        client = kubernetes.config.new_client_from_config(str(kubeconfig))
        self._client = kubernetes.dynamic.DynamicClient(client, discoverer=lambda *_: None)

    def request(self, method, path, body=None, **options):
        return json.loads(self._client.request(method, path, body, serialize=False, **options).data)

    def create(self, kind: Kind, namespace, name, spec, labels=None, **options):
        body = kind.header | {"metadata": {"name": name, "labels": labels or {}}, "spec": spec}
        return self.request("post", kind.path(namespace), body, **options)

    def get(self, kind: Kind, namespace, name):
        try:
            return self.request("get", kind.path(namespace, name))
        except NotFoundError:
            return None

    def list(self, kind: Kind, namespace, selector=None):
        return self.request("get", kind.path(namespace), label_selector=selector)["items"]

    def patch(self, kind: Kind, namespace, name, patch):
        return self.request("patch", kind.path(namespace, name), patch, content_type="application/merge-patch+json")

    def delete(self, kind: Kind, namespace, name, **options):
        self.request("delete", kind.path(namespace, name), **options)

    def add_namespace(self, name):
        self.request("post", "/api/v1/namespaces", {"metadata": {"name": name, "labels": RESTRICTED}})
        accounts = f"/api/v1/namespaces/{name}/serviceaccounts"
        wait_for(lambda: self.request("get", accounts)["items"], "the default service account", interval=0.05)
        return name

    def add_node(self, name, device=None, labels=None):
        capacity = {"cpu": "4000", "memory": "8000Gi", "pods": "4000"} | ({device: "4"} if device else {})
        node = {
            "metadata": {"name": name, "labels": labels or {}},
            "spec": {"taints": [{"key": device, "value": "present", "effect": "NoSchedule"}] if device else []},
            "status": {"capacity": capacity, "allocatable": capacity},
        }
        self.request("post", "/api/v1/nodes", node)


class Kubelet:
    """Writes the pod statuses that a kubelet would. The Job controller and the operator react for real."""

    def __init__(self, api: Api):
        self._api = api

    def start(self, pod, address=None):
        self._report(pod, {"phase": "Running", "podIP": address}, {"running": {}}, ready=True)

    def hold(self, pod, reason, message):
        self._report(pod, {"phase": "Pending"}, {"waiting": {"reason": reason, "message": message}})

    def end(self, pod, code=0, message="", reason="Error"):
        state = {"terminated": {"exitCode": code, "message": message, "reason": reason if code else "Completed"}}
        self._report(pod, {"phase": "Failed" if code else "Succeeded"}, state)

    def confirm_deletion(self, pod):
        self.end(pod, 143)
        meta = pod["metadata"]
        if self._api.get(Kind.POD, meta["namespace"], meta["name"]):
            self._api.delete(Kind.POD, meta["namespace"], meta["name"], grace_period_seconds=0)

    def _report(self, pod, status, state, ready=False):
        main = pod["spec"]["containers"][0]
        state = dict.fromkeys(("running", "waiting", "terminated")) | state
        container = {"name": main["name"], "image": main["image"], "imageID": "", "restartCount": 0}
        patch = status | {
            "containerStatuses": [container | {"ready": ready, "state": state}],
            "conditions": [{"type": "Ready", "status": str(ready)}],
        }
        path = f"{Kind.POD.path(pod['metadata']['namespace'], pod['metadata']['name'])}/status"
        self._api.request("patch", path, {"status": patch}, content_type="application/strategic-merge-patch+json")


def install_chart(plane, namespace, values, *flags):
    plane.helm("upgrade", "--install", "docparse", CHART, "-n", namespace, "-f", "-", *flags, stdin=json.dumps(values))
    plane.kubectl(
        "wait", "--for=condition=Established", "crd/docparsejobs.docparse.dev", "crd/docparsetriggers.docparse.dev"
    )


class Operator(Server):
    """Runs with the configuration and the service account of the chart installed in `namespace`."""

    def __init__(self, plane, namespace, folder: Path):
        self._config = folder / "config.yaml"
        self._config.write_text(plane.get("configmap", "docparse-operator", "-n", namespace)["data"]["config.yaml"])
        self._kubeconfig = plane.kubeconfig_for(f"system:serviceaccount:{namespace}:docparse-operator")
        self._metrics_port, self._health_port = free_ports(2)
        self.log = folder / "operator.log"

    def start(self):
        ports = [f"--metrics-port={self._metrics_port}", f"--health-port={self._health_port}"]
        command = [sys.executable, "-m", "docparse_operator", f"--config={self._config}", f"--address={LOOPBACK}"]
        env = {"KUBECONFIG": str(self._kubeconfig), "KUBERNETES_SERVICE_HOST": "", "POD_ID": "test"}
        self.process = Process([*command, *ports], self.log, env)
        self.process.wait_until(lambda: answers(f"http://{LOOPBACK}:{self._health_port}/healthz"))

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        families = text_string_to_metric_families(http_get(f"http://{LOOPBACK}:{self._metrics_port}/metrics"))
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())
