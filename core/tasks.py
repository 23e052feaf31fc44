import time

from celery import shared_task
from django.db.models.functions import Now

from core.health.models import Heartbeat
from core.jobs import queue, run_job
from core.models import Tally


@shared_task
def run_queued_job(job_id: int) -> None:
    run_job(job_id)


@shared_task
def sweep_jobs() -> None:
    queue.sweep()


@shared_task
def forget_expired() -> None:
    Tally.objects.filter(expires__lte=time.time()).delete()
    Heartbeat.objects.filter(expires__lte=Now()).delete()
