import errno
import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.db import connection

from core.errors import InputError
from obum_site.celery import declare_queue
from obum_site.deployment.preparing import prepare
from obum_site.deployment.proxy import require_proxy_for_https
from obum_site.supervisor import Supervisor

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate, then run the web server, the workers and the scheduler until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=2, help="jobs that can run at once (default 2)")
        parser.add_argument("--processes", type=int, default=2, help="of the web server (default 2)")
        parser.add_argument("--no-demo", action="store_true", help="load no demo on the first start")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = _free_address(options["host"], options["port"]), options["port"]
        if options["processes"] < 1:
            raise InputError("--processes must be at least 1.")
        require_proxy_for_https()
        sign_in = prepare(with_demo=not options["no_demo"])
        connection.close()

        shown = "127.0.0.1" if host in EVERY_ADDRESS else options["host"]
        shown = f"[{shown}]" if ":" in shown else shown
        os.environ["OBUM_HOSTS"] = ",".join(filter(None, [os.environ.get("OBUM_HOSTS"), shown]))
        with Supervisor() as children:
            web = ["web", "--host", host, "--port", str(port), "--processes", str(options["processes"])]
            children.start("web server", web)
            declare_queue()  # while the web server loads
            _wait_for_web(children, shown.strip("[]"), port)
            address = settings.SITE_URL or f"http://{shown}:{port}"
            self.stdout.write(f"\nOBUM is running at {address}/\n{sign_in}\nCtrl-C stops it.\n\n")
            self.stdout.flush()
            for number in range(options["workers"]):
                children.start(f"worker {number + 1}", ["worker"])
            children.start("scheduler", ["scheduler"])
            children.watch()


def _free_address(host: str, port: int) -> str:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server((str(address[0]), port), family=family).close()
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            advice = "perhaps by an OBUM that is already running. Stop that, or choose another --port"
            raise InputError(f"On {host}, port {port} is taken, {advice}.") from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
    return str(address[0])


def _wait_for_web(children: Supervisor, host: str, port: int) -> None:
    while not children.stopping.wait(0.05):
        if not children.is_running("web server"):
            raise InputError("The web server could not start; the lines above say why.")
        try:
            with socket.create_connection((host, port), timeout=30) as probe:
                probe.sendall(b"GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n")
                if probe.recv(1):
                    return
        except OSError:
            continue
