"""Each alert fires on its fault and stays quiet on the nearest harmless case, by `promtool test rules`."""

import subprocess

import pytest
import yaml

from hack.tools import ROOT

RULES = ROOT / "charts/docparse/alerts.yaml"
ALERTS = {rule["alert"]: rule for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"]}

RESOURCE = '{resource_namespace="team",name="reports"}'
TRITON = '{job="docparse-triton",namespace="team"}'
UP = 'up{job="docparse-operator"}'
ERRORS = 'docparse_operator_reconcile_errors_total{subject="job"}'
WORKERS, DONE = f"docparse_job_workers{RESOURCE}", f"docparse_job_documents{RESOURCE}"
PARSED, FAILED = (f'docparse_documents_total{{status="{status}"}}' for status in ("parsed", "failed"))
POOR_PAGES, PAGES = 'docparse_text_coverage_ratio_bucket{le="0.95"}', "docparse_text_coverage_ratio_count"
QUEUED, ANSWERED = f"nv_inference_queue_duration_us{TRITON}", f"nv_inference_request_success{TRITON}"
REFUSED, ACCEPTED = (f'docparse_receiver_events_total{{outcome="{o}"}}' for o in ("unauthorized", "accepted"))
SOON, LATE, ALL = (f'docparse_result_lag_seconds_bucket{{le="{bound}"}}' for bound in ("900.0", "3600.0", "+Inf"))

# Three hours of series, a value a minute: first the fault, then each harmless case.
CASES = {
    "DocparseOperatorDown": [{UP: "1x60 _x120"}, {UP: "1x60 0x3 1x120"}],
    "DocparseReconcileFailing": [{ERRORS: "0+1x180"}, {ERRORS: "0x60 5x120"}],
    "DocparseJobFailed": [{f"docparse_job_failed{RESOURCE}": values} for values in ("0x60 1x120", "0x180")],
    "DocparseJobBlocked": [{f"docparse_job_blocked{RESOURCE}": values} for values in ("1x180", "1x10 0x170")],
    "DocparseJobStalled": [
        {WORKERS: "4x180", DONE: "70x180"},
        {WORKERS: "4x180", DONE: "0x60 70x60 140x60"},
        {WORKERS: "0x180", DONE: "70x180"},
    ],
    "DocparseDocumentsFailing": [
        {PARSED: "0+10x180", FAILED: "0+1x180"},
        {PARSED: "0+100x180", FAILED: "0+1x180"},
        {PARSED: "0x60 1x120", FAILED: "0x60 2x120"},
    ],
    "DocparseTextLost": [{PAGES: "0+50x180", POOR_PAGES: "0+1x180"}, {PAGES: "0+500x180", POOR_PAGES: "0+1x180"}],
    "DocparseTritonSaturated": [
        {ANSWERED: "0+10x180", QUEUED: "0+90000000x180"},
        {ANSWERED: "0+1000x180", QUEUED: "0+90000000x180"},
        {ANSWERED: "0x180", QUEUED: "0x180"},
    ],
    "DocparseTriggerUnhealthy": [{f"docparse_trigger_healthy{RESOURCE}": v} for v in ("1x60 0x120", "0x3 1x177")],
    "DocparseEventsRefused": [{REFUSED: "0+1x180"}, {REFUSED: "0x60 1x120", ACCEPTED: "0+9x180"}],
    "DocparseResultsLate": [
        {SOON: "0+1x180", LATE: "0+9x180", ALL: "0+9x180"},
        {SOON: "0+8x180", LATE: "0+9x180", ALL: "0+9x180"},
    ],
}


def scenario(alert, series, fires):
    ever_fired = f'count(max_over_time(ALERTS{{alertname="{alert}",alertstate="firing"}}[3h]))'
    expected = [{"labels": "{}", "value": 1}] if fires else []
    return {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [{"expr": ever_fired, "eval_time": "3h", "exp_samples": expected}],
    }


@pytest.mark.parametrize("alert", ALERTS)
def test_an_alert_fires_on_its_fault_and_not_otherwise(alert, promtool, tmp_path):
    fault, *harmless = CASES[alert]
    assert harmless
    tests = [scenario(alert, fault, fires=True), *(scenario(alert, series, fires=False) for series in harmless)]
    (tmp_path / "test.yaml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": tests}))
    done = subprocess.run([promtool, "test", "rules", tmp_path / "test.yaml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("alert", ALERTS)
def test_an_alert_points_to_its_runbook_entry(alert):
    page, anchor = ALERTS[alert]["annotations"]["runbook"].split("#")
    assert anchor == alert.lower()
    assert f"\n### {alert}\n" in (ROOT / page).read_text()
