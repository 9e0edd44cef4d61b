"""MinIO and Prometheus, as pods that tests reach through node ports."""

import contextlib
import json
import uuid
from urllib.parse import urlencode

from hack.cluster.images import name_of
from tests.e2e.cluster import eventually
from tests.e2e.monitors import scrape_configs
from tests.support import minio
from tests.support.processes import answers, http_get

NAMESPACE = "docparse-e2e-services"


def _deploy(cluster, name, port, health_path, container, volume):
    """Returns the service's URL outside the cluster."""
    labels, metadata = {"app": name}, {"name": name, "namespace": NAMESPACE}
    container |= {
        "name": name,
        "image": name_of("services"),
        "imagePullPolicy": "Never",
        # With no request, a busy worker would starve it.
        "resources": {"requests": {"cpu": "200m"}},
        "readinessProbe": {
            "httpGet": {"path": health_path, "port": port},
            "periodSeconds": 1,
            "timeoutSeconds": 10,
            "failureThreshold": 60,
        },
        "volumeMounts": [{"name": "files", "mountPath": "/files"}],
    }
    pod = {
        "nodeName": cluster.node,
        "enableServiceLinks": False,
        "terminationGracePeriodSeconds": 1,
        "containers": [container],
        "volumes": [{"name": "files", **volume}],
    }
    deployment = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    service = {"type": "NodePort", "selector": labels, "ports": [{"port": port}]}
    cluster.apply(
        {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata | {"labels": labels}, "spec": deployment},
        {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service},
    )
    node_port = cluster.read(f"/api/v1/namespaces/{NAMESPACE}/services/{name}")["spec"]["ports"][0]["nodePort"]
    url = f"http://{cluster.address}:{node_port}"
    eventually(lambda: answers(url + health_path), name)
    return url


class MinioPod(minio.Store):
    inside = f"http://minio.{NAMESPACE}.svc:9000"
    """The endpoint for pods."""

    def __init__(self, cluster, settings):
        self._cluster = cluster
        container = {
            "command": ["minio", "server", "--quiet", "/files"],
            "env": [{"name": name, "value": value} for name, value in (minio.SETTINGS | settings).items()],
        }
        # On the node, so that the objects outlive the pod.
        volume = {"hostPath": {"path": f"/var/lib/docparse-e2e/{uuid.uuid4()}", "type": "DirectoryOrCreate"}}
        super().__init__(_deploy(cluster, "minio", 9000, "/minio/health/cluster", container, volume))

    @contextlib.contextmanager
    def outage(self):
        self._cluster.scale(NAMESPACE, "app=minio", 0)
        try:
            yield
        finally:
            self._cluster.scale(NAMESPACE, "app=minio", 1)
            eventually(lambda: answers(f"{self.endpoint}/minio/health/cluster"), "MinIO")


class PrometheusPod:
    def __init__(self, cluster, monitors, rules):
        config = {"rule_files": ["rules.json"], "scrape_configs": [c for m in monitors for c in scrape_configs(m)]}
        files = {"config.json": json.dumps(config), "rules.json": json.dumps(rules)}
        metadata = {"name": "prometheus", "namespace": NAMESPACE}
        binding = {
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": NAMESPACE},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"},
            "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": NAMESPACE}],
        }
        cluster.apply(binding, {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": files})
        container = {"command": ["prometheus", "--config.file=/files/config.json", "--storage.tsdb.path=/tmp/data"]}
        self.url = _deploy(cluster, "prometheus", 9090, "/-/ready", container, {"configMap": {"name": "prometheus"}})

    def ask(self, endpoint, **parameters):
        return json.loads(http_get(f"{self.url}/api/v1/{endpoint}?{urlencode(parameters)}"))["data"]

    def value(self, query):
        """Of a query that gives one series, or None if it gives none."""
        result = self.ask("query", query=query)["result"]
        return float(result[0]["value"][1]) if result else None
