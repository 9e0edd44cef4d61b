"""The outside of the one-node cluster: the namespaces and cgroups that hold it, made and removed."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from hack import tools
from tests.support.processes import wait_for

STATE = tools.CACHE / "cluster"
CGROUPS = Path("/sys/fs/cgroup")
DEBIAN_PROGRAMS = ("buildah", "catatonit", "conntrack", "containerd", "ip", "iptables", "mmdebstrap", "runc", "sysctl")
NAMESPACES = ("--net", "--mount", "--pid", "--uts", "--ipc", "--cgroup")


def check_machine() -> None:
    if not (CGROUPS / "memory").is_dir() or os.geteuid() != 0:
        raise tools.UnavailableError("the one-node cluster needs root on Linux with cgroup v1; or name a kind cluster")
    for program in DEBIAN_PROGRAMS:
        tools.on_path(program, "docs/development.md lists the Debian packages")


def run(command: list[str]) -> int:
    """Runs the command inside a new cluster. The logs of its programs and pods stay in STATE."""
    tools.node("kubelet")  # There is no network inside to install with.
    shutil.rmtree(STATE, ignore_errors=True)
    STATE.mkdir(parents=True)
    unshare = ["unshare", *NAMESPACES, "--fork", "--kill-child", "--mount-proc", "catatonit", "--"]
    inside = [Path(__file__).with_name("isolate.sh"), STATE, sys.executable, "-m", "hack.cluster.node", STATE]
    with _child_cgroups() as groups:

        def join() -> None:
            for group in groups:
                (group / "cgroup.procs").write_text("0")

        return subprocess.run([*unshare, *inside, *command], preexec_fn=join, cwd=tools.ROOT).returncode


@contextlib.contextmanager
def _child_cgroups() -> Iterator[list[Path]]:
    """A cgroup below this process's own in each hierarchy, so that its limits hold for the cluster too."""
    groups = []
    try:
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            parent = CGROUPS / (controllers.removeprefix("name=") or "unified") / path.lstrip("/")
            if parent.is_dir():
                groups.append(_create(parent / f"docparse-{os.getpid()}"))
        yield groups
    finally:
        wait_for(lambda: all(map(_removed, groups)), "the processes of the cluster to end")


def _create(group: Path) -> Path:
    group.mkdir()
    for name in ("cpuset.cpus", "cpuset.mems"):
        if (group / name).exists():
            (group / name).write_text((group.parent / name).read_text())
    if (shares := group / "cpu.shares").exists():
        # By default the whole cluster would get the time of one process on a busy machine.
        shares.write_text(str(4 * int(shares.read_text())))
    return group


def _removed(group: Path) -> bool:
    for folder, _, _ in os.walk(group, topdown=False):
        with contextlib.suppress(OSError):
            Path(folder).rmdir()
    return not group.exists()
