"""The chart on a real API server."""

import json
import shutil

import pytest

from docparse.version import __version__
from docparse_operator.kinds import Kind
from tests.integration.operator.conftest import SYSTEM, Space
from tests.support.control_plane import ControlPlane
from tests.support.kubectl import CommandError
from tests.support.operator import CHART, Api, Operator, install_chart


def test_the_operators_own_pod_passes_the_restricted_level(api):
    pod = Space(api, SYSTEM).pod("operator")
    assert pod["spec"]["containers"][0]["image"] == f"registry.test/team/docparse-operator:{__version__}"


@pytest.mark.parametrize("right", ["get secrets", "list secrets", "list configmaps", "create pods", "list nodes"])
def test_the_operator_lacks_the_right_to(api, control_plane, right):
    account = f"--as=system:serviceaccount:{SYSTEM}:docparse-operator"
    assert control_plane.succeeds("auth", "can-i", "list", "pods", account)
    assert not control_plane.succeeds("auth", "can-i", *right.split(), account)


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"profiles": {"nvidia": {"resourse": "nvidia.com/gpu"}}}, "resourse"),
        ({"profiles": {"mine": {"execution": {"backend": "gpu"}}}}, "backend"),
        ({"profiles": {"Big_One": {}}}, "Big_One"),
        ({"profiles": {"cpu": None}}, "cpu"),
    ],
)
def test_wrong_values_are_refused(control_plane, values, named):
    with pytest.raises(CommandError, match=f"(?s)don't meet the specifications.*{named}"):
        control_plane.helm("template", CHART, "-f", "-", stdin=json.dumps(values))


def test_an_upgrade_renews_the_crds_and_can_narrow_the_operator_to_one_namespace(tmp_path):
    older = shutil.copytree(CHART, tmp_path / "older")
    definition = older / "definitions/docparsejobs.docparse.dev.yaml"
    definition.write_text(definition.read_text().replace("maxFailedPercent", "formerName"))
    with ControlPlane(tmp_path / "plane") as plane:
        api = Api(plane.kubeconfig)
        system, served, other = (Space(api, api.add_namespace(name)) for name in ("system", "served", "other"))
        plane.helm("install", "docparse", older, "-n", system.name)
        install_chart(plane, system.name, {"watchNamespaces": [served.name]})
        assert "maxFailedPercent" in json.dumps(plane.get("crd", "docparsejobs.docparse.dev")["spec"])
        assert not plane.succeeds("get", "clusterrolebinding", "docparse-operator")

        with Operator(plane, system.name, tmp_path) as operator:
            other.submit()
            served.submit()
            served.status(says="No node can take the plan pod")
        assert "status" not in other.one(Kind.DOCPARSE_JOB)
        assert "forbidden" not in operator.log.read_text().lower()

        plane.helm("uninstall", "docparse", "-n", system.name)
        assert served.all(Kind.DOCPARSE_JOB)
