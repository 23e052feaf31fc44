import os
from typing import Any

from celery.beat import ScheduleEntry, Scheduler
from django.core.management import BaseCommand
from django.db import Error, connection

from core.health.heartbeats import beating
from core.health.models import Heartbeat
from obum_site.celery import app


class ThriftyScheduler(Scheduler):
    """Sends nothing while no worker is alive, or a night's worth of messages would delay the first job."""

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        try:
            if Heartbeat.alive(Heartbeat.Role.WORKER).exists():
                super().apply_entry(entry, producer)
        except Error:
            connection.close()


class Command(BaseCommand):
    help = "Run the Celery scheduler. An installation needs exactly one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        with beating(Heartbeat.Role.SCHEDULER):
            app.start(["--quiet", "beat", f"--scheduler={__name__}:ThriftyScheduler"])
