"""The process that holds the port. It needs no Django: its children load the site."""

import os
from argparse import ArgumentParser

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from core.limits import MEGABYTE


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--processes", type=int, default=1)


def listen(host: str, port: int, processes: int) -> None:
    # Requests run on Rust threads, whose 2 MB of stack OpenBLAS's parallel solver overflows.
    os.environ["RUST_MIN_STACK"] = str(16 * MEGABYTE)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # requests already run side by side
    Granian(
        "obum_site.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=8,
        backpressure=512,
        websockets=False,
        workers_kill_timeout=2,
        log_level=LogLevels.error,
    ).serve()
