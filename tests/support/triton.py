"""A real Triton server, with the Python backend on the CPU."""

import os
import sysconfig
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from hack import tools
from tests.support.processes import LOOPBACK, Process, Server, answers, free_ports, http_get


class Triton(Server):
    """Serves a model repository. `url` is the gRPC address; `flags` go to tritonserver as they are."""

    def __init__(self, repository: Path, folder: Path, *flags):
        grpc, http, metrics = free_ports(3)
        self.url = f"{LOOPBACK}:{grpc}"
        self.http_url = f"http://{LOOPBACK}:{http}"
        self.metrics_url = f"http://{LOOPBACK}:{metrics}/metrics"
        self._folder = folder
        self._flags = [
            f"--model-repository={repository.resolve()}",
            *(f"--{kind}-address={LOOPBACK}" for kind in ("grpc", "http", "metrics")),
            f"--grpc-port={grpc}",
            f"--http-port={http}",
            f"--metrics-port={metrics}",
            *flags,
        ]

    def start(self):
        server = tools.triton_server()
        environment = {
            "PATH": f"{tools.triton_venv()}/bin{os.pathsep}{os.environ['PATH']}",
            # The backend embeds libpython, which has to be the one that the venv was made from.
            "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR"),
            "ORT_DISABLE_TELEMETRY": "1",
        }
        self._folder.mkdir(parents=True, exist_ok=True)
        command = [server / "bin/tritonserver", f"--backend-directory={server}/backends", *self._flags]
        self.process = Process(command, self._folder / "triton.log", environment)
        self.process.wait_until(lambda: answers(f"{self.http_url}/v2/health/ready") and answers(self.metrics_url))

    def stop(self):
        """Kills the server, and frees the shared memory that its backend therefore leaves behind."""
        words = Path(f"/proc/{self.process.pid}/maps").read_text().split() if self.process.running else []
        super().stop()
        for region in {word for word in words if word.startswith("/dev/shm/triton_python_backend")}:
            Path(region).unlink(missing_ok=True)

    def counts(self, metric="nv_inference_request_success"):
        """One of Triton's metrics, by model."""
        families = text_string_to_metric_families(http_get(self.metrics_url))
        return {s.labels["model"]: s.value for family in families if family.name == metric for s in family.samples}
