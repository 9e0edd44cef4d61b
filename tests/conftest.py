"""The real parts that tests run against, and an environment that keeps tests away from the developer's own accounts."""

import contextlib
import os
import signal
import socket

import pytest
from hypothesis import HealthCheck, settings

from hack import tools

# Held but never listening: a test that forgets to name its store is refused here instead of calling AWS.
_no_store = socket.socket()
_no_store.bind(("127.0.0.1", 0))

for name in [name for name in os.environ if name.startswith(("AWS_", "DOCPARSE_"))]:
    del os.environ[name]
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    AWS_ACCESS_KEY_ID="unset-by-tests",
    AWS_SECRET_ACCESS_KEY="unset-by-tests",
    AWS_ENDPOINT_URL=f"http://127.0.0.1:{_no_store.getsockname()[1]}",
    AWS_DEFAULT_REGION="us-east-1",
    KUBECONFIG=os.devnull,
)

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "docparse",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("docparse")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    if call.excinfo and call.excinfo.errisinstance(tools.UnavailableError):
        report.outcome = "skipped"
        report.longrepr = (report.location[0], report.location[1] or 0, str(call.excinfo.value))
    return _forbid_skip_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip_in_ci((yield))


def _forbid_skip_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure under CI=true: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    from tests.support.minio import Minio

    with Minio(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def bucket(minio, monkeypatch):
    """The name of a new bucket, with the AWS variables pointing at its MinIO."""
    for name, value in minio.env.items():
        monkeypatch.setenv(name, value)
    return minio.new_bucket()


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    from tests.support.control_plane import ControlPlane

    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as plane:
        yield plane


@pytest.fixture(scope="session")
def start_triton(tmp_path_factory):
    """`start_triton(repository, *flags)` gives a ready server, which lives until it is stopped or the session ends."""
    from tests.support.triton import Triton

    with contextlib.ExitStack() as servers:
        yield lambda repository, *flags: servers.enter_context(
            Triton(repository, tmp_path_factory.mktemp("triton"), *flags)
        )


@pytest.fixture(scope="session")
def ocr_models():
    return tools.ocr_models()


@pytest.fixture(scope="session")
def promtool():
    return tools.promtool()


@pytest.fixture(scope="session")
def helm():
    return tools.kubernetes("helm")


@pytest.fixture(scope="module")
def chromium():
    """A Playwright browser. It lives for one module, as it holds the thread's event loop."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=tools.chromium(), args=["--disable-quic"])
        yield browser
        browser.close()
