"""The project's own models, through the commands that users run."""

import json

import pytest

from docparse.cli.main import main
from docparse.inference.models import CATALOGUE
from tests.support.pdfs import report, scanned
from tests.support.processes import LOOPBACK, free_ports


@pytest.fixture(scope="module")
def flags(ocr_models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pulled")
    cache = f"--cache={folder / 'cache'}"
    assert main(["models", "pull", f"--models={ocr_models}", cache, "-o", str(folder / "models")]) == 0
    return [f"--models={folder / 'models'}", cache]


@pytest.fixture(scope="module")
def server(flags, start_triton, tmp_path_factory):
    repository = tmp_path_factory.mktemp("repository")
    assert main(["models", "export", "-o", str(repository), *flags]) == 0
    server = start_triton(repository)
    yield server
    server.stop()


def doctor(capsys, *arguments):
    capsys.readouterr()
    status = main(["doctor", *arguments])
    rows = (line.split(maxsplit=2) for line in capsys.readouterr().out.splitlines())
    return status, {name: f"{verdict} {text}" for verdict, name, text in rows if verdict in ("ok", "FAIL")}


def manifest(folder, source, output, **spec):
    spec |= {"input": {"uri": source}, "output": {"uri": output}}
    (folder / "job.yaml").write_text(
        json.dumps({"apiVersion": "docparse.dev/v1alpha1", "kind": "DocParseJob", "spec": spec})
    )
    return str(folder / "job.yaml")


def test_triton_gives_what_the_process_gives(server, flags, tmp_path, capsys):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/digital.pdf").write_bytes(report())
    (tmp_path / "in/scan.pdf").write_bytes(scanned(report()))
    warm_up = server.counts()
    for name, engine in {"local": [], "served": [f"--triton-url={server.url}"]}.items():
        assert main(["parse", str(tmp_path / "in"), "-o", str(tmp_path / name), "--workers=1", *flags, *engine]) == 0
    assert main(["diff", str(tmp_path / "local"), str(tmp_path / "served")]) == 0
    assert "2 identical" in capsys.readouterr().out
    assert "eastern orchard" in (tmp_path / "served/scan.pdf/document.md").read_text()
    served = {model.role for model in CATALOGUE if server.counts()[model.name] > warm_up[model.name]}
    assert served >= {"layout", "ocr"}


def test_a_server_with_other_models_stops_the_run(server, flags, tmp_path, capsys):
    (tmp_path / "a.pdf").write_bytes(report())
    (tmp_path / "other.onnx").write_bytes(b"other weights")
    layout = next(model.name for model in CATALOGUE if model.role == "layout")
    engine = [f"--triton-url={server.url}", f"--model={layout}={tmp_path / 'other.onnx'}"]
    assert main(["parse", str(tmp_path / "a.pdf"), "-o", str(tmp_path / "out"), *flags, *engine]) == 2
    assert f"serves a different {layout}" in capsys.readouterr().err


@pytest.mark.parametrize("backend", [["--backend=cuda"], ["--backend=tensorrt", "--precision=fp16"]])
def test_every_model_exports_for_nvidia(flags, tmp_path, backend):
    assert main(["models", "export", "-o", str(tmp_path), *flags, *backend]) == 0
    for model in CATALOGUE:
        assert 'backend: "onnxruntime"' in (tmp_path / model.name / "config.pbtxt").read_text()


def test_only_the_models_with_free_shapes_stay_off_the_device(flags, tmp_path):
    assert main(["models", "export", "-o", str(tmp_path), *flags, "--backend=cann"]) == 0
    off = [file.parent.name for file in tmp_path.glob("*/config.pbtxt") if "CANNExecution" not in file.read_text()]
    assert sorted(off) == ["formula_decoder", "formula_encoder", "formula_spotter", "ocr_latin_recognizer", "table"]


@pytest.mark.parametrize("precision", ["auto", "fp16"])
def test_doctor_runs_every_model(flags, capsys, precision):
    status, checks = doctor(capsys, *flags, f"--precision={precision}")
    assert status == 0
    assert all(checks[model.name].startswith("ok runs on CPUExecutionProvider") for model in CATALOGUE)
    assert checks["fonts"].startswith("ok")


def test_doctor_passes_a_sound_job_and_leaves_nothing(server, flags, minio, bucket, tmp_path, capsys):
    minio.put(bucket, "in/a.pdf", b"x" * 2_000_000)
    job = manifest(tmp_path, f"s3://{bucket}/in/", f"s3://{bucket}/out/", triton={"url": server.url})
    status, checks = doctor(capsys, job, *flags)
    assert (status, checks["input"][:2], checks["output"][:2]) == (0, "ok", "ok")
    assert all(server.url in checks[model.name] for model in CATALOGUE)
    assert minio.keys(bucket) == ["in/a.pdf"]


def test_doctor_names_every_fault_and_its_fix(flags, bucket, tmp_path, capsys):
    job = manifest(tmp_path, f"s3://{bucket}/in/", f"s3://{bucket}-missing/out/")
    status, checks = doctor(capsys, job, *flags, "--backend=cuda")
    assert status == 1
    assert "--backend cpu" in checks["ocr_detector"]
    assert "check input.uri" in checks["input"]
    assert "does not exist" in checks["output"]
    status, checks = doctor(capsys, *flags, f"--triton-url={LOOPBACK}:{free_ports(1)[0]}", "--triton-patience=0.1")
    assert (status, "gRPC port" in checks["ocr_detector"]) == (1, True)
