"""What the two commands share."""

import signal
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from obum_site.backup.restoring import LAST_STEP

STOPS = signal.SIGINT, signal.SIGTERM


class ArchiveCommand(BaseCommand):
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the archive, a zip file")

    def run_from_argv(self, argv: Any) -> None:
        for stop in STOPS:  # leave by an exception, which clears up
            signal.signal(stop, lambda *_: sys.exit("Stopped."))
        super().run_from_argv(argv)

    def say(self, step: str) -> None:
        if step == LAST_STEP:  # stopping now could take back the files of rows that were committed
            for stop in STOPS:
                signal.signal(stop, signal.SIG_IGN)
        print(f"{step}…", file=sys.stderr, flush=True)
