import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from core.errors import InputError
from core.health.models import Heartbeat


class Command(BaseCommand):
    help = "Succeed if a worker, or the scheduler, is alive on this machine. For a container's health check."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("role", choices=Heartbeat.Role.values)

    def handle(self, *args: Any, **options: Any) -> None:
        if not Heartbeat.alive(options["role"]).filter(host=socket.gethostname()).exists():
            raise InputError(f"No {options['role']} is alive on this machine.")
