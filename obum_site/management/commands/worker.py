import os
import warnings
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management import BaseCommand
from kombu.transport.sqlalchemy import Transport as SQLiteTransport

from core.health.heartbeats import beating
from core.health.models import Heartbeat
from obum_site.celery import app


class Command(BaseCommand):
    help = "Run one Celery worker, which does one job at a time."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        SQLiteTransport.polling_interval = 0.05
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        warnings.simplefilter("ignore", SecurityWarning)  # about running as root, which containers do
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.loader.import_default_modules()  # a worker that cannot get past this must not count as alive
        with beating(Heartbeat.Role.WORKER):
            app.worker_main(["--quiet", "worker", "--pool=solo", "--concurrency=1", *alone])
