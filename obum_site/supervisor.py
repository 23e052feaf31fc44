"""Keeps a set of child processes running, and stops them together."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Event
from types import TracebackType

GRACE_SECONDS = 4


class Supervisor:
    def __init__(self) -> None:
        self.stopping = Event()
        self._children: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Supervisor":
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

    def start(self, name: str, command: Sequence[str]) -> None:
        self._children[name] = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)

    def is_running(self, name: str) -> bool:
        return self._children[name].poll() is None

    def watch(self) -> None:
        """Restart children that die, until a signal says to stop."""
        while not self.stopping.wait(1):
            for name, child in list(self._children.items()):
                if not self.is_running(name):
                    print(f"The {name} stopped with code {child.returncode}; restarting it.", file=sys.stderr)
                    _kill_family(child)
                    self.start(name, child.args)  # type: ignore[arg-type]


def _kill_family(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
