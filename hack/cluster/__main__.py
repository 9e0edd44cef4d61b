"""Builds the images, and runs a command against a cluster that has them: `python -m hack.cluster -- bash`."""

import argparse
import os
import signal
import subprocess
import sys

from filelock import FileLock

from hack import tools
from hack.cluster import images, sandbox


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m hack.cluster", description=__doc__)
    parser.add_argument("--kind", metavar="NAME", help="use this kind cluster instead of starting a one-node cluster")
    parser.add_argument("--no-build", action="store_true", help="use the images from the last run")
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        tools.kubernetes("kubectl")
        with FileLock(images.STORE / "lock"):
            if arguments.kind:
                return _run_on_kind(arguments.kind, arguments.command, not arguments.no_build)
            sandbox.check_machine()
            if not arguments.no_build:
                images.build_layout()
            return sandbox.run(arguments.command)
    except tools.UnavailableError as error:
        print(f"No cluster: {error}", file=sys.stderr)
        return 2


def _run_on_kind(name: str, command: list[str], build: bool) -> int:
    kind = tools.on_path("kind", "it loads the images into the cluster")
    kubeconfig = tools.CACHE / "kind.kubeconfig"
    subprocess.run([kind, "export", "kubeconfig", f"--name={name}", f"--kubeconfig={kubeconfig}"], check=True)
    if build:
        images.build_with_docker()
        subprocess.run(
            [kind, "load", "docker-image", f"--name={name}", *map(images.name_of, images.IMAGES)], check=True
        )
    environment = {"KUBECONFIG": str(kubeconfig), "E2E_KUBECONFIG": str(kubeconfig), "E2E_KIND": name}
    return subprocess.run(command, env={**os.environ, **environment}).returncode


if __name__ == "__main__":
    sys.exit(main())
