import os
from typing import Any

from django.core.management import BaseCommand

from obum_site.celery import app


class Command(BaseCommand):
    help = "Run the Celery scheduler. An installation needs exactly one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        app.start(["--quiet", "beat"])
