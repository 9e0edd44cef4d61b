import gc
import json
import logging
import os
import re
import signal
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest

from docparse.api.fields import descriptions, fields_of
from docparse.api.inference import ENVIRONMENT, EngineSettings
from docparse.api.job import TritonServer
from docparse.api.options import ParseOptions
from docparse.batch.job import Job
from docparse.batch.manifest import load_job
from docparse.batch.outputs import open_output
from docparse.checks.doctor import store_checks
from docparse.cli.engine_flags import job_engine_settings
from docparse.cli.main import main
from docparse.errors import SetupError
from docparse.logs import configure_logging
from hack.demo.__main__ import write_samples
from tests.support import faults, pdfs
from tests.support.batch import ROOT, documents, parse, put, results, step_config
from tests.support.faults import faulty, parsed_pages

MANIFEST = """\
apiVersion: docparse.dev/v1alpha1
kind: DocParseJob
metadata: {name: reports}
spec:
  input: {uri: 输入}
  output: {uri: out}
"""


def printed(capsys, *arguments):
    capsys.readouterr()
    assert main(arguments) == 0
    return capsys.readouterr().out


def test_the_demo_parses_whole_with_no_ocr_models(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    write_samples(Path("out/demo/pdfs"))
    assert main(["run", str(ROOT / "examples/job.yaml")]) == 0
    files = results("out/demo/parsed")
    assert "| Harbour tram | 8,412,300 |" in files["transit-report.pdf/document.md"].decode()
    assert "# 第三季度水库运行报告" in files["水库季度报告.pdf/document.md"].decode()
    assert "| Harbour tram | 8,412,300 | 94.1% |" in files["fleet-figures.xlsx/document.md"].decode()


def test_help_has_a_flag_for_each_option_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-c", "from docparse.cli.main import main; main(['parse', '-h'])"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"--{name.removesuffix('s').replace('_', '-')}" in done.stdout for name in fields_of(ParseOptions))
    assert not re.search(r"\| +(numpy|onnxruntime|botocore|pypdfium2)$", done.stderr, re.MULTILINE)
    text = " ".join(done.stdout.split())
    assert "Resolution of the figures written. (default: 144)" in text
    assert "Threads for each model call. [DOCPARSE_THREADS]" in text


def test_a_good_run_reads_no_descriptions():
    put(documents(1))
    descriptions.cache_clear()
    assert parse("--dpi", "72", "--threads", "1") == 0
    assert not descriptions.cache_info().misses


@pytest.mark.parametrize("flag", [("--dpi", "9"), ("--pages", "one"), ("--pages", "5-2"), ("--format", "docx")])
def test_a_bad_value_names_its_flag(flag, capsys):
    assert parse(*flag) == 2
    assert f"{flag[0]}. " in capsys.readouterr().err


def test_report_gives_the_latest_run_or_a_named_one(capsys):
    put(documents(2) | {"zero.pdf": b"", "weak.pdf": faulty("crash 2", pages=2)})
    parse()
    parse()
    newest, oldest = printed(capsys, "report", "out", "--runs").split()
    latest = json.loads(printed(capsys, "report", "out", "--json"))
    assert latest["run"] == newest
    assert latest["counts"] == {"parsed": 0, "partial": 1, "failed": 1, "unchanged": 2, "unsupported": 0}
    assert [failure["reason"] for failure in latest["failures"]] == ["empty", "crashed"]
    assert latest["weakest_pages"] == [{"key": "weak.pdf", "page": 2, "quality": 0.0}]
    assert json.loads(printed(capsys, "report", "out", "--json", "--run", oldest))["counts"]["parsed"] == 2
    assert json.loads(printed(capsys, "report", "out", "--documents", "failed"))["key"] == "zero.pdf"
    assert "weak.pdf, page 2" in printed(capsys, "report", "out")
    assert main(["report", "out", "--run", "other"]) == main(["report", "in"]) == 2
    assert main(["report", "mistyped", "--runs"]) == 2


def test_a_key_cannot_act_on_the_terminal(capsys):
    put({"\x1b[2Jred\n.pdf": b""})
    parse()
    for text in (capsys.readouterr().out, printed(capsys, "report", "out")):
        assert r"\x1b[2Jred\n.pdf" in text
        assert "\x1b" not in text


def test_keys_are_printed_in_a_terminal_that_lacks_their_characters(monkeypatch):
    put({"报告.pdf": b""})
    with Path("terminal").open("w", encoding="ascii") as terminal:
        monkeypatch.setattr(sys, "stdout", terminal)
        assert parse() == 1
    assert r"\u62a5\u544a.pdf" in Path("terminal").read_text()


def test_an_output_gives_its_documents_and_their_sources_over_all_runs():
    files = documents(2)
    put(files)
    for name in files:
        parse(source=f"in/{name}")
    output = open_output("out")
    found = {entry.key: entry for entry in output.documents()}
    assert found.keys() == files.keys()
    output.download_source(found["000.pdf"], Path("copy"))
    assert Path("copy").read_bytes() == files["000.pdf"]
    assert output.read(found["000.pdf"], "document.md") == results()["000.pdf/document.md"]


def test_a_dry_run_estimates_from_a_sample_and_writes_nothing(capsys):
    short, scan = faulty("short", pages=2), pdfs.scanned(pdfs.report(), dpi=30)
    put({f"short-{n}.pdf": short for n in range(150)} | {f"zero-{n}.pdf": b"" for n in range(50)})
    put({f"scan-{n}.pdf": scan for n in range(100)})
    text = printed(capsys, "parse", "in", "-o", "out", "--raw", "--ocr", "never", "--dry-run")
    assert "300 documents" in text
    assert 360 <= int(re.search(r"pages +(\d+)", text)[1]) <= 440
    assert 20 <= int(re.search(r"scans +(\d+)%", text)[1]) <= 30
    assert 40 <= int(re.search(r"(\d+) empty", text)[1]) <= 60
    assert len(parsed_pages()) < 150
    assert not Path("out").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_is_read_as_people_save_it(encoding):
    text = "kind: Secret\n---\n" + MANIFEST + "---\n"
    Path("job.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_job("job.yaml").spec.input.uri == "输入"


def test_a_time_limit_meant_as_none_fails_no_document():
    put({"in/a.pdf": faulty("a")}, ".")
    assert main(["parse", "in", "-o", "out", "--page-seconds", "9999999999"]) == 0


def test_a_wrong_engine_setting_is_named_as_it_was_given(capsys, monkeypatch):
    monkeypatch.setenv("DOCPARSE_PRECISION", "int8")
    monkeypatch.setenv("DOCPARSE_THREADS", "2")
    assert main(["parse", "in", "-o", "out", "--threads", "0"]) == 2
    assert re.findall(r"no value for (\S+)\.", capsys.readouterr().err) == ["DOCPARSE_PRECISION", "--threads"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MANIFEST + "  parse: {ocr: sometimes}", "spec.parse.ocr"),
        (MANIFEST + "  wokers: 2", "spec.wokers"),
        (MANIFEST + '  workers: "2"', "spec.workers: must be a whole number .* without quotes, not '2'"),
        (MANIFEST + "  workers: 2.5", "spec.workers: must be a whole number"),
        (MANIFEST + "  parse: {raw: 'true'}", "spec.parse.raw: must be true or false without quotes"),
        (MANIFEST + "  parse: {raw: 1}", "spec.parse.raw: must be true or false, not 1"),
        (MANIFEST + "\tworkers: 2", "line 7"),
        (MANIFEST + "  parse: {ocr: never}\n  parse: {raw: true}", "line 8.*parse is given twice"),
        (MANIFEST + "  parse: {pages: 2024-13-45}", "not valid YAML"),
        (MANIFEST.replace("{uri: out}", ""), "spec.output: is required"),
        (
            MANIFEST.replace("{uri: 输入}", "{uri: in, include: [*.pdf]}"),
            r"line 5.*quotes around text that starts with \*",
        ),
        ("kind: Job", "holds 'Job'"),
    ],
)
def test_a_bad_manifest_names_the_place(text, cause):
    Path("job.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(SetupError, match=cause):
        load_job("job.yaml")


def test_a_field_with_no_value_is_left_out_as_in_a_cluster():
    text = MANIFEST + "  parse:\n    # ocr: never\n  storage: &store {region: here}\n  limits: {pageSeconds: }\n"
    text = text.replace("  output: {uri: out}\n", "") + "  output: {uri: out, storage: {<<: *store, region: there}}"
    Path("job.yaml").write_text(text, encoding="utf-8")
    spec = load_job("job.yaml").spec
    assert (spec.parse, spec.limits.page_seconds, spec.output.storage.region) == (ParseOptions(), 300, "there")


def test_a_whole_number_may_have_a_point_and_a_fraction_may_lack_one_as_in_a_cluster():
    Path("job.yaml").write_text(MANIFEST + "  workers: 2.0\n  maxFailedPercent: 5", encoding="utf-8")
    spec = load_job("job.yaml").spec
    assert (spec.workers, spec.max_failed_percent) == (2, 5)


def test_workers_collect_garbage_as_seldom_as_their_command(monkeypatch):
    def parse_page(*arguments):
        Path("threshold").write_text(f"{gc.isenabled()} {gc.get_threshold()}")
        return faults.parse_page(*arguments)

    monkeypatch.setattr("docparse.pipeline.OpenDocument.parse_page", parse_page)
    put(documents(1))
    assert parse() == 0
    assert Path("threshold").read_text() == f"True {gc.get_threshold()}"


def test_a_manifest_with_certificates_for_triton_means_tls_as_in_a_cluster():
    server = TritonServer(url="127.0.0.1:8001", ca_certificates="-----BEGIN CERTIFICATE-----")
    with job_engine_settings(Namespace(**dict.fromkeys(ENVIRONMENT)), server) as settings:
        assert settings.triton_url == "grpcs://127.0.0.1:8001"


def test_doctor_takes_a_job_whose_input_is_one_file():
    put(documents(1))
    job = Job(step_config(input={"uri": "in/000.pdf"}), EngineSettings())
    assert "000.pdf" in dict(store_checks(job))["input"]()


def test_ctrl_c_ends_any_command_without_a_traceback(monkeypatch, capsys):
    monkeypatch.setattr("docparse.cli.report.open_output", lambda *_: signal.raise_signal(signal.SIGINT))
    assert main(["report", "out"]) == 130
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "status"), [("parse in -o out --raw", 1), ("diff out out", 0), ("report out --documents", 0)]
)
def test_a_reader_that_hangs_up_does_not_change_the_exit_status(command, status, monkeypatch):
    put(documents(1) | {"zero.pdf": b""})
    parse()
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w", buffering=1) as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(command.split()) == status


def test_logs_are_json_in_a_pod_and_plain_elsewhere(monkeypatch, capsys):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    configure_logging()
    logging.getLogger("docparse").warning("bad %s", "a\nb", extra={"shard": 3})
    assert capsys.readouterr().err == "warning: bad a\\nb\n"
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "set")
    configure_logging()
    logging.getLogger("docparse").warning("bad %s", "a\nb", extra={"shard": 3})
    assert (
        json.loads(capsys.readouterr().err).items() >= {"level": "warning", "message": "bad a\nb", "shard": 3}.items()
    )


@pytest.mark.parametrize(("level", "cause"), [("verbose", "DOCPARSE_LOG_LEVEL"), ("", "holds no run")])
def test_an_unknown_log_level_is_named_and_an_empty_one_ignored(level, cause, monkeypatch, capsys):
    monkeypatch.setenv("DOCPARSE_LOG_LEVEL", level)
    assert main(["report", "out"]) == 2
    assert cause in capsys.readouterr().err


def test_an_output_that_cannot_be_looked_up_is_an_error_and_no_traceback(tmp_path):
    assert main(["parse", str(tmp_path), "-o", str(tmp_path / ("x" * 300))]) == 2
