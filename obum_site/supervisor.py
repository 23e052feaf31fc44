"""Keeps a set of `obum` commands running, and stops them together."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Event
from types import TracebackType

from obum_site import installation

GRACE_SECONDS = 4
OBUM = [sys.executable, "-m", "obum_site.tethered"]


class Supervisor:
    def __init__(self) -> None:
        self.stopping = Event()
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._arguments: dict[str, Sequence[str]] = {}

    def __enter__(self) -> Supervisor:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self.stopping.set())
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for child in self._children.values():
            child.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            _kill_family(child)

    def start(self, name: str, arguments: Sequence[str]) -> None:
        self._arguments[name] = arguments
        self._children[name] = subprocess.Popen(
            [*OBUM, *arguments], stdin=subprocess.PIPE, process_group=0, env=_environment()
        )

    def is_running(self, name: str) -> bool:
        return self._children[name].poll() is None

    def watch(self) -> None:
        """Restart children that die, until a signal says to stop."""
        while not self.stopping.wait(1):
            for name, child in list(self._children.items()):
                if not self.is_running(name):
                    _kill_family(child)
                    with suppress(OSError):  # out of memory or of room for the log: try again in a second
                        self.start(name, self._arguments[name])
                        print(f"The {name} stopped with code {child.returncode}; restarted.", file=sys.stderr)


def _environment() -> dict[str, str]:
    """Children import this OBUM, and nothing from the working directory, whichever that is."""
    checkout = None if installation.IS_WHEEL else str(installation.PACKAGE.parent)
    path = os.pathsep.join(filter(None, [checkout, os.environ.get("PYTHONPATH")]))
    return {**os.environ, "PYTHONPATH": path, "PYTHONSAFEPATH": "1"}


def _kill_family(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    if child.stdin:
        child.stdin.close()
