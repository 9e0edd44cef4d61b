"""One installed chart and one operator, with a plain node and three pools. Each test gets a `restricted` namespace."""

import itertools

import pytest
import yaml

from docparse_operator.kinds import Kind
from tests.support.operator import CHART, Api, Kubelet, Operator, install_chart
from tests.support.processes import wait_for
from tests.support.step_reports import SPEC

SYSTEM = "docparse-system"
POOLS = {
    "nvidia": ("nvidia.com/gpu", {}),
    "ascend-910": ("huawei.com/Ascend910", {"accelerator": "huawei-Ascend910"}),
    "ascend-310p": ("huawei.com/Ascend310P", {"accelerator": "huawei-Ascend310P"}),
}
IDLE_DEVICE = "example.com/idle"
_numbers = itertools.count()


@pytest.fixture(scope="package")
def api(control_plane):
    api = Api(control_plane.kubeconfig)
    api.add_namespace(SYSTEM)
    api.add_node("plain")
    for name, (device, labels) in POOLS.items():
        api.add_node(name, device, labels)
    values = yaml.safe_load((CHART.parents[1] / "examples/profiles.yaml").read_text())
    values["profileDefaults"] = {"triton": {"shared": {"idleSeconds": 1}}}
    values["profiles"]["no-account"] = {"serviceAccountName": "absent"}
    tolerations = [{"key": IDLE_DEVICE, "operator": "Exists"}]
    values["profiles"]["idle-device"] = {"resource": IDLE_DEVICE, "serving": "in-process", "tolerations": tolerations}
    api.add_node("idle-device", IDLE_DEVICE)
    install_chart(control_plane, SYSTEM, values | {"image": {"registry": "registry.test/team"}})
    return api


@pytest.fixture(scope="package")
def operator(control_plane, api, tmp_path_factory):
    with Operator(control_plane, SYSTEM, tmp_path_factory.mktemp("operator")) as running:
        yield running
    log = running.log.read_text()
    assert "Traceback" not in log
    assert "is forbidden: User" not in log


@pytest.fixture
def kubelet(api):
    return Kubelet(api)


@pytest.fixture
def space(api, operator):
    return Space(api, api.add_namespace(f"test-{next(_numbers)}"))


class Space:
    """A namespace, and ways to wait for what should appear in it."""

    def __init__(self, api, name):
        self.api, self.name = api, name

    def submit(self, name="job", labels=None, **spec):
        return self.api.create(Kind.DOCPARSE_JOB, self.name, name, SPEC | spec, labels)

    def edit(self, name="job", kind=Kind.DOCPARSE_JOB, **spec):
        self.api.patch(kind, self.name, name, {"spec": spec})

    def status(self, name="job", kind=Kind.DOCPARSE_JOB, says="", **expected):
        """Waits until the status has these fields, and its message these words."""

        def read():
            return (self.api.get(kind, self.name, name) or {}).get("status", {})

        def matching():
            status = read()
            return status if expected.items() <= status.items() and says in status.get("message", "") else None

        return wait_for(matching, lambda: f"{expected} and {says!r} in {read()}")

    def all(self, kind, component=None):
        return self.api.list(kind, self.name, component and f"app.kubernetes.io/component={component}")

    def one(self, kind, component=None, where=lambda _: True):
        found = wait_for(lambda: list(filter(where, self.all(kind, component))), f"a {kind.title} of {component}")
        assert len(found) == 1
        return found[0]

    def pods(self, component, count=1):
        """Waits for this many pods that are scheduled and have not started, and gives them in the order of shards."""

        def fresh():
            pods = [
                pod
                for pod in self.all(Kind.POD, component)
                if pod["status"]["phase"] == "Pending" and "nodeName" in pod["spec"]
                if "deletionTimestamp" not in pod["metadata"]
            ]
            return sorted(pods, key=shard_of) if len(pods) == count else None

        return wait_for(fresh, lambda: f"{count} {component} pods; events: {self.events()}")

    def pod(self, component):
        return self.pods(component)[0]

    def terminating(self, component):
        return self.one(Kind.POD, component, lambda pod: "deletionTimestamp" in pod["metadata"])

    def events(self, kind=None):
        events = sorted(self.all(Kind.EVENT), key=lambda event: int(event["metadata"]["resourceVersion"]))
        return [
            (e["reason"], e["message"]) for e in events if kind is None or e["involvedObject"]["kind"] == kind.title
        ]


def shard_of(pod):
    return int(pod["metadata"].get("annotations", {}).get("batch.kubernetes.io/job-completion-index", 0))
