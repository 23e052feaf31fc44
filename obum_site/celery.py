"""The Celery application and what the scheduler runs."""

import logging
import os
import sqlite3
from contextlib import closing
from typing import Any

from celery import Celery, Task
from django.conf import settings

from core.health.outages import outage_behind
from core.leases import lease_length

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "obum_site.settings")

# Task name and seconds between runs. A run that waited for longer than that, and 3 seconds, is dropped.
SCHEDULE = {
    "core.tasks.sweep_jobs": lease_length().total_seconds() / 6,
    "core.tasks.forget_expired": 60,
    "propagation.tasks.refresh_stale_contexts": 3,
    "propagation.tasks.refit_stale_crowds": 5,
    "propagation.tasks.index_long_logs": 3,
    "recommender.tasks.recommend_when_due": 30,
    "recommender.tasks.classify_when_due": 4,
    "obum_site.privacy.tasks.tidy_personal_data": 60,
    "obum_site.tasks.delete_expired_exports": 600,
    "obum_site.celery.prune_queue": 60,
}


class QuietInOutages(Task):
    """Logs one line, not a traceback every few seconds. The scheduler repeats whatever was missed."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.run(*args, **kwargs)
        except Exception as error:
            if not (outage := outage_behind(error)):
                raise
            logging.getLogger(__name__).error("%s: %s", self.name, outage.message)


app = Celery("obum", task_cls=QuietInOutages)
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.beat_schedule = {
    task: {"task": task, "schedule": seconds, "options": {"expires": max(seconds, 3)}}
    for task, seconds in SCHEDULE.items()
}
app.autodiscover_tasks()
app.autodiscover_tasks(["obum_site.privacy"])
app.set_default()


@app.task
def prune_queue() -> None:
    """Kombu's SQLite transport only hides the messages that it has delivered."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(settings.QUEUE_FILE, timeout=30)) as queue, queue:
            queue.execute("DELETE FROM kombu_message WHERE NOT visible")


def declare_queue() -> None:
    """Create the SQLite queue before several processes race to do so."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(settings.QUEUE_FILE)) as queue:
            queue.execute("PRAGMA journal_mode=WAL")
        with app.connection_for_write() as connection:
            connection.default_channel.queue_declare(app.conf.task_default_queue)
