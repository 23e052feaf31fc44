import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand
from django.db import connection
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from core.limits import MEGABYTE
from obum_site.deployment.agreement import require_agreement
from obum_site.deployment.proxy import require_proxy_for_https


class Command(BaseCommand):
    help = "Run the web server alone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--processes", type=int, default=1)

    def handle(self, *args: Any, **options: Any) -> None:
        require_proxy_for_https()
        require_agreement()
        connection.close()
        # Requests run on Rust threads, whose 2 MB of stack OpenBLAS's parallel solver overflows.
        os.environ["RUST_MIN_STACK"] = str(16 * MEGABYTE)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # requests already run side by side
        Granian(
            "obum_site.wsgi:application",
            address=options["host"],
            port=options["port"],
            interface=Interfaces.WSGI,
            workers=options["processes"],
            blocking_threads=8,
            backpressure=512,
            websockets=False,
            workers_kill_timeout=2,
            log_level=LogLevels.error,
        ).serve()
