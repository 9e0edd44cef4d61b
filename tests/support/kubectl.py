"""kubectl and helm, pointed at one cluster."""

import json
import os
import subprocess
from pathlib import Path

from hack import tools


class CommandError(Exception):
    """kubectl or helm failed. The message is what it printed."""


class Kubectl:
    def __init__(self, kubeconfig: Path):
        self.kubeconfig = kubeconfig
        self.env = {"KUBECONFIG": str(kubeconfig), "KUBECACHEDIR": str(kubeconfig.parent / "kubectl-cache")}

    def kubectl(self, *arguments, stdin=None):
        return self._run("kubectl", arguments, stdin)

    def helm(self, *arguments, stdin=None):
        return self._run("helm", arguments, stdin)

    def apply(self, *manifests):
        self.kubectl("apply", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests}))

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "-o", "json"))

    def succeeds(self, *arguments):
        try:
            self.kubectl(*arguments)
        except CommandError:
            return False
        return True

    def _run(self, program, arguments, stdin):
        command = [tools.kubernetes(program), *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, env={**os.environ, **self.env})
        if done.returncode:
            raise CommandError(f"{program} {' '.join(command[1:])}: {done.stderr or done.stdout}")
        return done.stdout
