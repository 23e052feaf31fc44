from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from obum_site.deployment.preparing import prepare


class Command(BaseCommand):
    help = "Migrate and make the first admin, as `serve` does. Run it before `web`, `worker` and `scheduler`."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-demo", action="store_true", help="load no demo the first time")
        parser.add_argument(
            "--adopt",
            action="store_true",
            help="make this machine's secret key and storage folder the ones that all must have",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(prepare(with_demo=not options["no_demo"], adopt=options["adopt"]))
