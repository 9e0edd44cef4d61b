import json
import shutil

import pytest

from docparse.cli.main import main
from tests.support.pdfs import report


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diff")
    (folder / "in").mkdir()
    (folder / "in/a.pdf").write_bytes(report())
    (folder / "in/b\x1b[2J.pdf").write_bytes(report("Cider"))
    (folder / "in/bad.pdf").write_bytes(b"%PDF-1.4 and no more")
    assert main(["parse", str(folder / "in"), "-o", str(folder / "out"), "--workers=1"]) == 1
    return folder


@pytest.fixture
def copy(parsed, tmp_path):
    return shutil.copytree(parsed / "out", tmp_path / "out")


@pytest.fixture
def diff(parsed, copy, capsys):
    def diff(*flags, other=copy):
        capsys.readouterr()
        return main(["diff", str(parsed / "out"), str(other), *flags]), capsys.readouterr().out

    return diff


def edit_blocks(output, change):
    path = output / "a.pdf/document.json"
    document = json.loads(path.read_text())
    change(document["blocks"])
    path.write_text(json.dumps(document))


def test_equal_runs_agree_and_their_costs_are_shown(diff):
    status, text = diff()
    assert status == 0
    assert "3 identical, 0 within tolerance, 0 beyond" in text
    assert "extract (s)" in text
    assert "peak memory (MB)" in text


def test_text_is_held_to_its_tolerance(copy, diff):
    edit_blocks(copy, lambda blocks: blocks[1].update(text=blocks[1]["text"].replace("survey", "survay")))
    status, text = diff()
    assert (status, "1 within tolerance" in text) == (0, True)
    status, text = diff("--text=0")
    assert (status, "a.pdf: 1 of" in text, "survay" in text) == (1, True, True)


def test_a_change_in_the_markdown_alone_is_found(copy, diff):
    path = copy / "a.pdf/document.md"
    path.write_text(path.read_text().replace("nine percent", "fifteen percent"))
    status, text = diff()
    assert (status, "fifteen" in text) == (1, True)


def test_a_changed_kind_of_block_is_found(copy, diff):
    edit_blocks(copy, lambda blocks: blocks[-1].update(type="caption"))
    assert "blocks differ" in diff()[1]
    assert (diff()[0], diff("--structure=50%")[0]) == (1, 0)


@pytest.mark.parametrize(("points", "expected"), [(1.5, 0), (2.5, 1)])
def test_boxes_may_drift_a_little(copy, diff, points, expected):
    def shift(blocks):
        blocks[1]["origins"][0]["box"][3] += points

    edit_blocks(copy, shift)
    status, text = diff()
    assert (status, f"drift: {points:.2f}" in text) == (expected, True)


def test_a_lost_or_damaged_result_is_beyond_any_tolerance(copy, diff):
    (copy / "a.pdf/document.json").write_text("{")
    next(copy.glob("b*/document.md")).unlink()
    status, text = diff("--text=100", "--structure=100")
    assert (status, "cannot be read" in text, "files missing in the second" in text) == (1, True, True)
    assert "\x1b" not in text


def test_other_inputs_and_a_folder_with_no_run(parsed, tmp_path, diff):
    main(["parse", str(parsed / "in/bad.pdf"), "-o", str(tmp_path / "other"), "--workers=1"])
    status, text = diff(other=tmp_path / "other")
    assert (status, "a.pdf: a result in the first, absent in the second" in text) == (1, True)
    assert main(["diff", str(tmp_path / "other"), str(tmp_path / "other")]) == 2
    assert diff(other=parsed / "in")[0] == 2
