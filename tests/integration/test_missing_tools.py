"""A test whose real part is missing skips with the reason, and CI lets no skip pass."""

import os
import subprocess
import sys

import pytest

from hack.tools import ROOT

NEEDS_A_TOOL = "from hack import tools\ndef test_it(): tools.on_path('no-such-program', 'a hint')"
SKIPS_ITS_MODULE = "import pytest\npytest.skip('a hint', allow_module_level=True)"


@pytest.mark.parametrize(
    ("source", "ci", "verdict"),
    [(NEEDS_A_TOOL, "", "1 skipped"), (NEEDS_A_TOOL, "true", "1 failed"), (SKIPS_ITS_MODULE, "true", "1 error")],
    ids=["skips", "fails-in-ci", "module-fails-in-ci"],
)
def test_a_skip_gives_its_reason_and_fails_in_ci(tmp_path, source, ci, verdict):
    (tmp_path / "test_sample.py").write_text(source)
    command = [sys.executable, "-m", "pytest", "-ra", "-p", "tests.conftest", tmp_path]
    environment = os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    output = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True).stdout
    assert verdict in output.splitlines()[-1]
    assert "a hint" in output
