"""Fixtures and helpers for tests of whole runs. Most use --raw, since layout is not their subject."""

import json
import logging
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from docparse.api.reading import from_json, from_options
from docparse.api.steps import CONFIG_ENV, SHARD_ENV, StepConfig, StepReport
from docparse.api.writing import to_json
from docparse.batch.outputs import open_output
from docparse.cli.main import main
from docparse.pipeline import OpenDocument
from tests.support import faults

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """A working folder, temporary files that can be counted, and pages that can misbehave."""
    for name in ("faults", "tmp"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(faults.FOLDER_ENV, str(tmp_path / "faults"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("DOCPARSE_CPUS", "2")
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setattr(OpenDocument, "parse_page", faults.parse_page)
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)


def put(files, folder="in"):
    for name, data in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def documents(count, pages=1):
    return {f"{number:03}.pdf": faults.faulty(f"document-{number}", pages) for number in range(count)}


def parse(*flags, source="in", output="out"):
    return main(["parse", source, "-o", output, "--raw", *flags])


def ledger(output="out"):
    entries = list(open_output(output).entries())
    assert len(entries) == open_output(output).summary().listed
    return {entry.key: entry for entry in entries}


def statuses(output="out"):
    """By key: the status, with the reason if there is one."""
    return {key: " ".join(filter(None, [entry.status, entry.reason])) for key, entry in ledger(output).items()}


def results(output="out"):
    files = (path for path in Path(output).rglob("*") if path.is_file() and "_docparse" not in path.parts)
    return {str(path.relative_to(output)): path.read_bytes() for path in files}


def pages_with_errors(folder):
    pages = json.loads(Path(folder, "document.json").read_bytes())["pages"]
    return {page["number"]: page["errors"][0]["reason"] for page in pages if page.get("errors")}


@contextmanager
def started(*arguments, env=()):
    """The command line in a process of its own, which is killed at the end if it still runs."""
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": search_path, **dict(env)}
    command = [sys.executable, "-m", "tests.support.faults", *arguments]
    with subprocess.Popen(command, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def step_config(**fields):
    usual = {"run": "job", "input": {"uri": "in"}, "output": {"uri": "out"}, "parse": {"raw": True}}
    return from_options(usual | fields, StepConfig)


def step_env(config, shard=0):
    return {CONFIG_ENV: to_json(config), SHARD_ENV: str(shard)}


def step(name, config, shard=0):
    """The exit code and the termination message of one step."""
    with pytest.MonkeyPatch.context() as patch:
        for variable, value in step_env(config, shard).items():
            patch.setenv(variable, value)
        code = main(["step", name, "--report", "report.json"])
    return code, last_report()


def last_report():
    return from_json(Path("report.json").read_bytes(), StepReport)
