from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand
from django.db import connection

from obum_site import webserver
from obum_site.deployment.agreement import require_agreement
from obum_site.deployment.proxy import require_proxy_for_https


class Command(BaseCommand):
    help = "Run the web server alone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        webserver.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        require_proxy_for_https()
        require_agreement()
        connection.close()
        webserver.listen(options["host"], options["port"], options["processes"])
