"""Servers as child processes, and waiting for them."""

import contextlib
import os
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import psutil

LOOPBACK = "127.0.0.1"
STARTUP_SECONDS = 180

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def wait_for(condition, what=None, timeout=120, interval=0.2):
    """The condition's first true value. `what` names it in the error: text, or a function that gives text."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what() if callable(what) else what or condition}")
        time.sleep(interval)
    return value


def http_get(url):
    with _direct.open(url, timeout=30) as response:
        return response.read().decode()


def answers(url):
    try:
        http_get(url)
    except OSError:
        return False
    return True


class Process:
    """A running program whose output goes to a file. Stopping it also ends its children."""

    def __init__(self, command, log: Path, env=None):
        self.log = log
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env={**os.environ, **(env or {})},
                cwd=log.parent,
            )
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def running(self):
        return self._process.poll() is None

    def wait_until(self, ready):
        def ready_or_dead():
            if not self.running:
                raise RuntimeError(f"exit status {self._process.returncode} from {self._describe()}")
            return ready()

        try:
            wait_for(ready_or_dead, self._describe, STARTUP_SECONDS)
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self):
        if not self.running:
            return
        parent = psutil.Process(self.pid)
        for process in [parent, *parent.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()

    def _describe(self):
        return f"{self._process.args[0]}, whose log ends:\n{self.log.read_text(errors='replace')[-3000:]}"


class Server:
    """A server that can be killed and started again on the same ports and data."""

    process: Process

    def start(self):
        raise NotImplementedError

    def stop(self):
        self.process.stop()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @contextlib.contextmanager
    def outage(self):
        self.stop()
        try:
            yield
        finally:
            self.start()
