"""`docparse run`: a DocParseJob manifest, on this machine."""

import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from docparse.api.inference import EngineSettings
from docparse.api.job import TritonServer
from docparse.batch.manifest import load_job
from docparse.cli.engine_flags import engine_settings
from docparse.cli.running import add_running_flags, new_run_name, run_here


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("manifest", metavar="job.yaml", help="the manifest that kubectl takes, or - for standard input")
    add_running_flags(parser)


def run(arguments: Namespace) -> int:
    spec = load_job(arguments.manifest).spec
    with tempfile.NamedTemporaryFile(suffix=".pem") as authority:
        engine = engine_settings(arguments)
        if spec.triton and not engine.triton_url:
            engine = _with_server(engine, spec.triton, Path(authority.name))
        return run_here(spec.step_config(new_run_name()), engine, arguments)


def _with_server(engine: EngineSettings, server: TritonServer, authority: Path) -> EngineSettings:
    changes: dict[str, object] = {"triton_url": f"grpcs://{server.url}" if server.tls else server.url}
    if server.ca_certificates:
        authority.write_text(server.ca_certificates)
        changes["triton_ca"] = authority
    return engine.model_copy(update=changes)
