"""The `obum` command as a supervisor's child: it ends, with its own children, when the supervisor does."""

import os
import signal
import sys
from argparse import ArgumentParser
from threading import Thread

from obum_site.cli import main


def _end_with_supervisor() -> None:
    os.read(0, 1)  # a pipe that the supervisor holds open and never writes to
    os.killpg(os.getpid(), signal.SIGKILL)


def _run_web() -> None:
    """The command `web` without its checks, which `serve` has made. That saves one start of Django."""
    from obum_site import webserver

    parser = ArgumentParser()
    webserver.add_arguments(parser)
    webserver.listen(**vars(parser.parse_args(sys.argv[2:])))


if __name__ == "__main__":
    Thread(target=_end_with_supervisor, daemon=True).start()
    if sys.argv[1] == "web":
        _run_web()
    else:
        main()
