"""Queuing, ending and recovering jobs. The job row is the truth; a Celery message is only a nudge."""

import logging
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.jobs.kinds import JobKind, kind_named
from core.models import Job

if TYPE_CHECKING:
    from core.access import Account

LEASE_SECONDS = 30
MOST_ATTEMPTS = 3
REST_FACTOR = 4
KEEP_AUTOMATIC_JOBS = timedelta(days=1)

logger = logging.getLogger(__name__)


def new_lease() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


def create_job(
    kind: JobKind,
    title: str,
    arguments: dict[str, Any],
    *,
    user: "Account | None" = None,
    ontology_id: int | None = None,
) -> Job:
    """A job that no worker is told of, for `run_here` or a later `send_job`."""
    return Job.objects.create(
        kind=kind.name,
        title=title,
        arguments=arguments,
        user_id=user.pk if user else None,
        ontology_id=ontology_id,
        lease=new_lease(),
    )


def start_job(
    kind: JobKind,
    title: str,
    arguments: dict[str, Any],
    *,
    user: "Account | None" = None,
    ontology_id: int | None = None,
) -> Job:
    """Queue a job. Workers hear of it when the current transaction commits."""
    job = create_job(kind, title, arguments, user=user, ontology_id=ontology_id)
    send_job(job)
    return job


def send_job(job: Job) -> None:
    transaction.on_commit(lambda: _send(job.pk))


def unfinished_job(kind: JobKind, **arguments: Any) -> Job | None:
    """The queued or running job of this kind that has these arguments, if any."""
    matching = {f"arguments__{name}": value for name, value in arguments.items()}
    return Job.objects.filter(kind=kind.name, state__in=Job.UNFINISHED, **matching).first()


def may_repeat(last: Job | None, *, inputs_changed: bool, now: datetime, least_rest: timedelta) -> bool:
    """Whether automatic work may start again. Resting keeps a stream of changes from filling a worker's day,
    and a job that failed or was cancelled waits for its inputs to change."""
    if last is None:
        return True
    if last.finished is None or (last.state != Job.State.DONE and not inputs_changed):
        return False
    took = last.finished - (last.started or last.finished)
    return now - last.finished >= max(least_rest, REST_FACTOR * took)


def cancel_job(job: Job) -> None:
    """A queued job ends at once, and a running one when it next reports progress."""
    row = Job.objects.filter(pk=job.pk)
    row.filter(state__in=Job.UNFINISHED).update(cancel_requested=True)
    abandon(job, row.filter(state=Job.State.QUEUED), Job.State.CANCELLED)
    job.refresh_from_db()


def abandon(job: Job, claim: QuerySet[Job], state: Job.State, error: str = "") -> None:
    """End a job without a result, provided that `claim` still matches its row."""
    if claim.update(state=state, error=error, finished=timezone.now()):
        clean_up = kind_named(job.kind).clean_up
        if clean_up:
            clean_up(**job.arguments)


def sweep() -> None:
    """Send again the jobs whose message or worker was lost."""
    now = timezone.now()
    for job in Job.objects.filter(state__in=Job.UNFINISHED, lease__lt=now):
        claim = Job.objects.filter(pk=job.pk, state=job.state, lease=job.lease)
        if job.cancel_requested:
            abandon(job, claim, Job.State.CANCELLED)
        elif job.attempt >= MOST_ATTEMPTS:
            error = f"Its worker stopped {job.attempt} times, perhaps for lack of memory."
            abandon(job, claim, Job.State.FAILED, error)
        elif claim.update(state=Job.State.QUEUED, lease=new_lease()):
            _send(job.pk)
    forgettable = Job.objects.filter(state=Job.State.DONE, user=None, finished__lt=now - KEEP_AUTOMATIC_JOBS)
    if forgettable.exists():
        forgettable.delete()


def _send(job_id: int) -> None:
    try:
        current_app.send_task("core.tasks.run_queued_job", [job_id])
    except Exception as error:
        logger.warning("Job %s waits for the queue to come back: %s", job_id, error)
