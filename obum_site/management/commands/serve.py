import os
import secrets
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from core.errors import InputError
from obum_site.celery import declare_queue
from obum_site.supervisor import Supervisor

OBUM = [sys.executable, "-m", "obum_site"]
EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate, then run the web server, the workers and the scheduler until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=2, help="jobs that can run at once (default 2)")
        parser.add_argument("--no-demo", action="store_true", help="load no demo on the first start")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = _free_address(options["host"], options["port"]), options["port"]
        self._migrate()
        declare_queue()
        sign_in = "Sign in with your account. To set a new password for admin: ./run changepassword admin"
        if not User.objects.exists():
            sign_in = self._set_up(with_demo=not options["no_demo"])
        connection.close()

        shown = "127.0.0.1" if host in EVERY_ADDRESS else options["host"]
        shown = f"[{shown}]" if ":" in shown else shown
        os.environ["OBUM_HOSTS"] = ",".join(filter(None, [os.environ.get("OBUM_HOSTS"), shown]))
        with Supervisor() as children:
            children.start("web server", [*OBUM, "web", "--host", host, "--port", str(port)])
            _wait_for_web(children, shown.strip("[]"), port)
            self.stdout.write(f"\nOBUM is running at http://{shown}:{port}/\n{sign_in}\nCtrl-C stops it.\n\n")
            self.stdout.flush()
            for number in range(options["workers"]):
                children.start(f"worker {number + 1}", [*OBUM, "worker"])
            children.start("scheduler", [*OBUM, "scheduler"])
            children.watch()

    def _migrate(self) -> None:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            print("Preparing the database…", file=sys.stderr)
            call_command("migrate", verbosity=0, interactive=False)

    def _set_up(self, *, with_demo: bool) -> str:
        """The account comes last, so that an interrupted first start is repeated and no password is lost."""
        from propagation.engine import warm_up

        print("Compiling the engine…", file=sys.stderr)
        warm_up()
        if with_demo:
            print("Loading the demo…", file=sys.stderr)
            call_command("load_demo", verbosity=0)
        chosen = os.environ.get("OBUM_ADMIN_PASSWORD")
        password = chosen or secrets.token_urlsafe(12)
        User.objects.create_superuser("admin", password=password)
        if chosen:
            return "Sign in as admin with the password in OBUM_ADMIN_PASSWORD."
        return f"Sign in as admin with the password {password} (it is shown only this once)."


def _free_address(host: str, port: int) -> str:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server((str(address[0]), port), family=family).close()
    except (OSError, OverflowError) as error:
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
