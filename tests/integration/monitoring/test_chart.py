"""What the chart hands to Grafana and Prometheus is what the repository holds."""

import json
import subprocess

import pytest
import yaml

from hack.tools import ROOT

CHART = ROOT / "charts/docparse"
ALL_ON = [f"--set=monitoring.{part}.enabled=true" for part in ("podMonitor", "rules", "dashboards")]


@pytest.fixture
def render(helm):
    def objects_of(kind, *flags):
        command = [helm, "template", "docparse", CHART, "--kube-version=1.34.0", *flags]
        text = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        return [each for each in yaml.safe_load_all(text) if each and each["kind"] == kind]

    return objects_of


def test_the_sidecar_gets_the_importable_dashboards(render):
    (found,) = (each for each in render("ConfigMap", *ALL_ON) if "grafana_dashboard" in each["metadata"]["labels"])
    files = {f"docparse-{path.name}": json.loads(path.read_text()) for path in CHART.glob("dashboards/*.json")}
    assert len(files) == 3
    assert {name: json.loads(text) for name, text in found["data"].items()} == files


def test_the_rule_holds_the_tested_alerts_and_the_labels_asked_for(render):
    (rule,) = render("PrometheusRule", *ALL_ON, "--set=monitoring.rules.labels.release=metrics")
    assert rule["spec"] == yaml.safe_load((CHART / "alerts.yaml").read_text())
    assert rule["metadata"]["labels"]["release"] == "metrics"


def test_workloads_are_scraped_only_in_watched_namespaces(render):
    _, workloads = render("PodMonitor", *ALL_ON, "--set=watchNamespaces={legal,finance}")
    assert workloads["spec"]["namespaceSelector"] == {"matchNames": ["legal", "finance"]}


def test_a_default_install_needs_no_prometheus_operator(render):
    assert render("PodMonitor") + render("PrometheusRule") == []
