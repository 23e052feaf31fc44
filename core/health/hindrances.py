"""Why a job does not get on."""

from datetime import timedelta

from django.utils import timezone

from core.health.outages import DISK_FULL
from core.health.probes import examine
from core.models import Job

USUAL_WAIT = timedelta(seconds=2)
NO_WORKER = "No worker is running. This job starts by itself once one is."
NO_QUEUE = "The job queue cannot be reached. This job starts by itself once it is back."


def hindrance_of(job: Job) -> str:
    """Empty unless the job waits for a part of the installation that is down."""
    now = timezone.now()
    is_waiting = job.state == Job.State.QUEUED or (job.state == Job.State.RUNNING and job.lease < now)
    if not is_waiting or now - job.created < USUAL_WAIT:
        return ""
    found = examine()
    if found["storage"].state == "full":
        return DISK_FULL.message
    if found["workers"].state == "down":
        return NO_WORKER
    return "" if found["queue"].works else NO_QUEUE
