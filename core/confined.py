"""Running a native parser in a process of its own, so that a file cannot crash or exhaust ours."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from core import limits
from core.errors import InputError

_WAITING = 6  # on a busy machine, a second of work may take this many


class Crashed(InputError):
    """The program failed, whether for lack of memory or on a damaged file. Callers give the likely cause."""


def run_confined(command: list[str], data: bytes, *, seconds: int, memory: int, output: int) -> bytes:
    """Give a program `data` as its input, and return the file `result` that it writes.

    It runs in an empty folder that is also its TMPDIR. Only Linux enforces the limits on memory and output.
    """
    with tempfile.TemporaryDirectory() as folder:
        inherited = {name: os.environ[name] for name in ("HOME", "PYTHONPATH") if name in os.environ}
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env={**inherited, "TMPDIR": folder},
        ) as process:
            _restrain(process.pid, seconds, memory, output)  # it waits for its input, so this comes in time
            try:
                process.communicate(data, timeout=seconds * _WAITING)
                too_slow = process.returncode == -signal.SIGXCPU
            except subprocess.TimeoutExpired:
                too_slow = True
            finally:
                process.kill()
        if too_slow:
            raise InputError(f"Reading it took more than {seconds} seconds.")
        result = Path(folder, "result")
        if process.returncode or not result.exists():
            raise Crashed(
                f"It cannot be read within the limit of {memory // limits.MEGABYTE:,} MB of memory."
            )
        return result.read_bytes()


def python_program(script: Path, *arguments: str) -> list[str]:
    return [sys.executable, "-P", str(script), *arguments]


def run_parser(name: str, command: list[str], data: bytes, size: int, advice: str) -> bytes:
    """`run_confined` with the allowance for `size` unpacked bytes. `advice` ends the message of a refusal."""
    memory = limits.PARSER_MEMORY + limits.PARSER_MEMORY_RATIO * size
    seconds = limits.PARSER_SECONDS + size // limits.PARSER_BYTES_PER_SECOND
    try:
        return run_confined(command, data, seconds=seconds, memory=memory, output=memory)
    except InputError as error:
        raise InputError(f"{name}: {error} {advice}") from None


def _restrain(pid: int, seconds: int, memory: int, output: int) -> None:
    if sys.platform == "linux":
        with suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
            for kind, most, spare in (
                (resource.RLIMIT_AS, memory, 0),
                (resource.RLIMIT_FSIZE, output, 0),
                (resource.RLIMIT_CPU, seconds, 1),  # the first limit sends SIGXCPU, the second SIGKILL
            ):
                inherited = resource.getrlimit(kind)[1]
                if inherited == resource.RLIM_INFINITY or most < inherited:
                    resource.prlimit(pid, kind, (most, most + spare))
