"""The package works when it is installed away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.pdfs import TITLE, report, scanned
from tests.support.processes import free_ports

ROOT = Path(__file__).parents[2]


def run(*command, **settings):
    return subprocess.run(command, capture_output=True, text=True, **settings)


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_parses_and_says_how_to_get_ocr_models(source, tmp_path):
    site = tmp_path / "site"
    install = "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target"
    run(sys.executable, *install, site, source(tmp_path), check=True)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "digital.pdf").write_bytes(report())
    (tmp_path / "in" / "scan.pdf").write_bytes(scanned(report()))
    environment = os.environ | {
        "PYTHONPATH": f"{site}{os.pathsep}{sysconfig.get_path('purelib')}",
        "DOCPARSE_CACHE": str(tmp_path / "cache"),
        "HF_ENDPOINT": f"http://127.0.0.1:{free_ports(1)[0]}",
    }

    def docparse(*arguments):
        # Without the site module, the checkout's editable install is out of reach.
        return run(sys.executable, "-S", site / "bin" / "docparse", *arguments, cwd=tmp_path, env=environment)

    assert docparse("parse", "in", "-o", "out", "--workers", "1").returncode == 1
    assert (tmp_path / "out" / "digital.pdf" / "document.md").read_text().startswith(f"# {TITLE}")
    failure = json.loads(docparse("report", "out", "--documents", "failed").stdout)
    assert (failure["key"], failure["reason"]) == ("scan.pdf", "model_unavailable")
    assert "--models" in failure["message"]
