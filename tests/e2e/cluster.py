"""The cluster that `python -m hack.cluster` provides: its API, and what can be done to its node and pods."""

import contextlib
import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urlencode

from hack import tools
from tests.support.kubectl import Kubectl
from tests.support.processes import LOOPBACK, Process, answers, free_ports, http_get, wait_for

PATIENCE = 600
"""Seconds to wait for anything. Far above what an idle machine needs, so that a busy one fails nothing."""


def eventually(condition, what=None, interval=0.5):
    return wait_for(condition, what, PATIENCE, interval)


class Cluster(Kubectl):
    def __init__(self, folder: Path):
        # Never KUBECONFIG: these tests taint nodes and kill pods.
        if "E2E_KUBECONFIG" not in os.environ:
            raise tools.UnavailableError("this needs the cluster that `make e2e` starts")
        super().__init__(Path(os.environ["E2E_KUBECONFIG"]))
        self._folder = folder
        node = self.get("nodes")["items"][-1]
        self.node = node["metadata"]["name"]
        self.address = next(each["address"] for each in node["status"]["addresses"] if each["type"] == "InternalIP")

    def __enter__(self):
        # Polling through one proxy costs far less than starting kubectl each time.
        (port,) = free_ports(1)
        self.api = f"http://{LOOPBACK}:{port}"
        command = [tools.kubernetes("kubectl"), "proxy", f"--port={port}"]
        self._proxy = Process(command, self._folder / "proxy.log", self.env)
        self._proxy.wait_until(lambda: answers(f"{self.api}/readyz"))
        return self

    def __exit__(self, *_):
        self._proxy.stop()

    def read(self, path, **query):
        return json.loads(http_get(f"{self.api}{path}?{urlencode(query)}"))

    def pods(self, namespace, *labels):
        return self.read(f"/api/v1/namespaces/{namespace}/pods", labelSelector=",".join(labels))["items"]

    def read_pod_port(self, pod, port, path):
        """The answer, or None while the pod gives none."""
        with contextlib.suppress(OSError):
            return http_get(f"{self.api}{_path_of(pod)}:{port}/proxy{path}")
        return None

    def scale(self, namespace, selector, replicas):
        """Returns once a Deployment is ready, or once its pods are gone."""
        found = (f"--namespace={namespace}", f"--selector={selector}")
        self.kubectl("scale", "deployment", *found, f"--replicas={replicas}")
        eventually(lambda: [*map(is_ready, self.pods(namespace, selector))] == [True] * replicas, selector)

    def evict(self, pod):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}}
        self.kubectl("create", f"--raw={_path_of(pod)}/eviction", "--filename=-", stdin=json.dumps(eviction))

    def sigkill(self, pod):
        """Goes to the container runtime, since even a forced deletion sends SIGTERM first."""
        container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        on_node = ["docker", "exec", pod["spec"]["nodeName"]] if "E2E_KIND" in os.environ else []
        kill = ["ctr", "--namespace=k8s.io", "tasks", "kill", "--all", "--signal=SIGKILL", container]
        subprocess.run([*on_node, *kill], check=True)

    @contextlib.contextmanager
    def advertising(self, resource):
        """The node claims one such device, which the scheduler and the kubelet then count."""
        self._set_capacity(resource, "1")
        try:
            eventually(lambda: self.read(f"/api/v1/nodes/{self.node}")["status"]["allocatable"].get(resource) == "1")
            yield
        finally:
            self._set_capacity(resource, None)

    @contextlib.contextmanager
    def tainted(self, taint):
        self.kubectl("taint", "node", self.node, taint, "--overwrite")
        try:
            yield
        finally:
            self.kubectl("taint", "node", self.node, f"{taint}-")

    def _set_capacity(self, resource, count):
        patch = {"status": {"capacity": {resource: count}, "allocatable": {resource: count}}}
        self.kubectl("patch", "node", self.node, "--subresource=status", f"--patch={json.dumps(patch)}")


def is_ready(pod):
    conditions = pod["status"].get("conditions", [])
    ready = any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)
    return ready and "deletionTimestamp" not in pod["metadata"]


def _path_of(pod):
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"
