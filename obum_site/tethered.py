"""The `obum` command as a supervisor's child: it ends, with its own children, when the supervisor does."""

import os
import signal
from threading import Thread

from obum_site.cli import main


def _end_with_supervisor() -> None:
    os.read(0, 1)  # a pipe that the supervisor holds open and never writes to
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    Thread(target=_end_with_supervisor, daemon=True).start()
    main()
