"""The in-process engine, and the runner that it shares with Triton's Python backend."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docparse.api.inference import EngineSettings, engine_variables
from docparse.cli.engine_flags import add_engine_flags, engine_settings
from docparse.cli.help import CommandParser
from docparse.errors import SetupError
from docparse.inference.backends import providers
from docparse.inference.local import LocalEngine
from docparse.inference.runner import CPU, CUDA, Runner
from tests.support.toy_models import PICK, PREPARED, SCALE, rows, scale_graph, toy_store


class SmallDevice:
    """Stands in for a session whose device holds only so many rows."""

    def __init__(self, session, capacity):
        self._session, self._capacity, self.batches = session, capacity, []

    def run(self, outputs, inputs):
        if len(inputs["x"]) > self._capacity:
            raise RuntimeError("BFCArena::AllocateRawInternal Failed to allocate memory for requested buffer")
        self.batches.append(inputs["x"].shape)
        return self._session.run(outputs, inputs)


def runner_with_room_for(capacity):
    runner = Runner("scale", scale_graph().SerializeToString(), [(CPU, {})], 1, 8)
    runner.session = SmallDevice(runner.session, capacity)
    return runner


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 3)), max_size=12), st.integers(1, 8))
def test_merging_and_shrinking_never_change_a_result(shapes, capacity):
    requests = [rows(count, width, 100 * index) for index, (count, width) in enumerate(shapes)]
    for request, result in zip(requests, runner_with_room_for(capacity).run_merged(requests), strict=True):
        np.testing.assert_array_equal(result["y"], request["x"] * 2, strict=True)


def test_equal_shapes_are_merged_and_batches_stay_shrunk():
    runner = runner_with_room_for(5)
    runner.run_merged([rows(1, width) for _ in range(8) for width in (2, 3)])
    assert (runner.session.batches, runner.max_rows) == ([(4, 2), (4, 2), (4, 3), (4, 3)], 4)
    with pytest.raises(MemoryError):
        runner_with_room_for(0).run(rows(4, 2))


class PlanningSession:
    """Stands in for a CUDA session with convolutions, and notes the shapes that it had to plan."""

    def __init__(self, graph):
        self._session, self.shapes = onnxruntime.InferenceSession(graph), set()
        self.get_outputs = self._session.get_outputs

    def get_provider_graph_assignment_info(self):
        return [SimpleNamespace(ep_name=CUDA, get_nodes=lambda: [SimpleNamespace(op_type="Conv")])]

    def run(self, outputs, inputs):
        self.shapes.add(inputs["x"].shape)
        return self._session.run(outputs, inputs)


def test_no_cuda_session_sees_more_shapes_than_it_keeps_plans_for(monkeypatch):
    def open_session(graph, *_):
        sessions.append(PlanningSession(graph))
        return sessions[-1]

    sessions = []
    monkeypatch.setattr("docparse.inference.runner._open", open_session)
    runner = Runner("scale", scale_graph().SerializeToString(), [(CUDA, {})], 1, 8)
    for count, width in product((1, 3, 20), range(1, 12)):
        np.testing.assert_array_equal(runner.run(rows(count, width))["y"], rows(count, width)["x"] * 2, strict=True)
    assert [session.shapes for session in sessions] == [{(8, w) for w in some} for some in (range(1, 9), range(9, 12))]


def test_int8_is_for_the_cpu_alone_and_one_row_at_a_time(tmp_path):
    def result(**settings):
        return LocalEngine(*toy_store(tmp_path, [PREPARED], **settings)).run("scale", [rows(2, 2)])[0]["y"].tolist()

    assert result() == [[-0.5, 0.5], [-0.5, 0.5]]
    assert result(precision="fp32") == [[0, 2], [4, 6]]
    auto, fp32 = (toy_store(tmp_path, precision=precision)[1] for precision in ("auto", "fp32"))
    assert auto.digests() != fp32.digests()
    assert auto.digest("scale") == fp32.digest("scale")


def test_fp16_halves_only_the_models_that_tolerate_it(tmp_path):
    engine = LocalEngine(*toy_store(tmp_path, factor=0.1, precision="fp16"))
    (result,) = engine.run("scale", [rows(1, 1, 1)])
    assert (result["y"].dtype, result["y"].item()) == (np.float32, float(np.float16(0.1)))
    settings = EngineSettings(backend="TensorrtExecutionProvider", precision="fp16", backend_options={"device_id": 1})
    assert providers(settings, SCALE)[0][1] == {"trt_fp16_enable": "True", "device_id": "1"}
    assert providers(settings, PICK)[0][1] == {"device_id": "1"}


@pytest.mark.parametrize("backend", ["cuda", "tensorrt", "cann", "openvino", "migraphx", "MUSAExecutionProvider"])
def test_a_provider_that_is_not_installed_is_an_error(tmp_path, backend):
    with pytest.raises(SetupError, match=f"backend {backend} cannot be used: this build of onnxruntime has no"):
        LocalEngine(*toy_store(tmp_path, backend=backend)).run("scale", [rows(1, 2)])


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_onnxruntime_drops_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider", CPU])
    with pytest.raises(SetupError, match="CUDAExecutionProvider did not start"):
        LocalEngine(*toy_store(tmp_path, backend="cuda")).run("scale", [rows(1, 2)])


def test_a_provider_that_leaves_everything_to_the_cpu_is_an_error(tmp_path):
    # This provider is in every build, and takes no standard operator.
    with pytest.raises(SetupError, match="runs none of the operators"):
        LocalEngine(*toy_store(tmp_path, backend="AzureExecutionProvider")).run("scale", [rows(1, 2)])


def test_settings_reach_a_pod_unchanged():
    chosen = {"backend": "cann", "backend_options": {"device_id": 1}, "triton_url": "grpcs://[::1]:8001"}
    variables = engine_variables(**chosen, precision=None)
    assert set(variables) == {"DOCPARSE_BACKEND", "DOCPARSE_BACKEND_OPTIONS", "DOCPARSE_TRITON_URL"}
    assert EngineSettings.from_env(variables) == EngineSettings(**chosen)


@pytest.mark.parametrize(
    "variable",
    [{"DOCPARSE_BACKEND": "gpu"}, {"DOCPARSE_BACKEND_OPTIONS": "a=b"}, {"DOCPARSE_TRITON_URL": "http://t:8000"}],
)
def test_a_wrong_variable_is_named(variable):
    with pytest.raises(SetupError, match=next(iter(variable))):
        EngineSettings.from_env(variable)


def test_flags_win_over_variables(monkeypatch):
    monkeypatch.setenv("DOCPARSE_BACKEND", "cuda")
    monkeypatch.setenv("DOCPARSE_THREADS", "3")
    add_engine_flags(parser := CommandParser())
    settings = engine_settings(parser.parse_args(["--backend=cann", "--model", "a=hf://o/r@v/f#sha256=0"]))
    assert (settings.backend, settings.threads, settings.model_sources) == ("cann", 3, {"a": "hf://o/r@v/f#sha256=0"})
