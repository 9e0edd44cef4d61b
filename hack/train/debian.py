"""Debian 12's packages as a source of material. Nothing is installed."""

import shutil
import subprocess
from pathlib import Path


def unpack(name: str, work: Path) -> Path:
    """Into a scratch folder, which the next call clears."""
    scratch = work / "unpacking"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    subprocess.run(["apt-get", "download", "-qq", "-o", "APT::Sandbox::User=root", name], cwd=scratch, check=True)
    subprocess.run(["dpkg-deb", "-x", *scratch.glob("*.deb"), scratch / name], check=True)
    return scratch / name
