"""The drift check, and the chart's version."""

import yaml

from docparse.version import __version__
from hack.generate.__main__ import main
from tests.support.operator import CHART


def test_the_drift_check_names_an_edited_file_and_writes_nothing(tmp_path, capsys):
    assert main([], tmp_path) == main(["--check"], tmp_path) == 0
    crd = tmp_path / "crds/docparsejobs.docparse.dev.yaml"
    crd.write_text("edited")
    assert main(["--check"], tmp_path) == 1
    assert capsys.readouterr().err == "crds/docparsejobs.docparse.dev.yaml is out of date: run make generate\n"
    assert crd.read_text() == "edited"


def test_the_chart_pulls_the_images_of_this_version():
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == __version__
