"""Queuing, ending and recovering jobs. The job row is the truth; a Celery message is only a nudge."""

import logging
from datetime import datetime, timedelta
from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from core.access import Account
from core.jobs.kinds import JobKind, kind_named
from core.leases import lease_length, new_lease, renewing
from core.models import Job

MOST_ATTEMPTS = 3
REST_FACTOR = 4
KEEP_AUTOMATIC_JOBS = timedelta(days=1)
CLEANING_UP = "Cleaning up"  # the step of a job that has ended, until its clean-up has run to the end

logger = logging.getLogger(__name__)


def create_job(
    kind: JobKind,
    title: str,
    arguments: dict[str, Any],
    *,
    user: Account | None = None,
    ontology_id: int | None = None,
) -> Job:
    """A job that no worker is told of, for `run_here` or a later `send_job`."""
    return Job.objects.create(
        kind=kind.name,
        title=title,
        arguments=arguments,
        user_id=user.pk if user else None,
        ontology_id=ontology_id,
        lease=timezone.now() + lease_length(),
    )


def start_job(
    kind: JobKind,
    title: str,
    arguments: dict[str, Any],
    *,
    user: Account | None = None,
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
    if _take(claim, state=state, error=error, finished=timezone.now(), step=CLEANING_UP):
        _clean_up(job)


@transaction.atomic
def _take(claim: QuerySet[Job], **changes: Any) -> bool:
    """The lock waits for a transaction in which the job's worker has checked its claim."""
    return bool(claim.select_for_update().values_list("pk") and claim.update(lease=new_lease(), **changes))


def _clean_up(job: Job) -> None:
    """If this fails or is interrupted, its lease runs out and the sweep calls it again."""
    row = Job.objects.filter(pk=job.pk)
    try:
        with renewing(lambda: row.update(lease=new_lease()), f"the lease of job {job.pk}"):
            _undo_work(job)
        row.update(step="")
    except Exception:
        logger.exception("Job %s (%s) is not cleaned up yet", job.pk, job.title)


def _undo_work(job: Job) -> None:
    try:
        clean_up = kind_named(job.kind).clean_up
    except ImportError:  # a kind that an earlier release had
        return
    if clean_up:
        clean_up(**job.arguments)


def sweep() -> None:
    """Send again the jobs whose message or worker was lost, and finish interrupted clean-ups."""
    lapsed = Job.objects.filter(lease__lt=Now())
    for job in lapsed.filter(state__in=Job.UNFINISHED).order_by("pk"):
        with transaction.atomic():
            if not lapsed.filter(pk=job.pk).select_for_update(skip_locked=True).values_list("pk"):
                continue  # a frozen worker holds the row, and must not hold up the other jobs
        _recover(job, lapsed.filter(pk=job.pk, state=job.state, attempt=job.attempt))
    untidy = lapsed.filter(state__in=(Job.State.FAILED, Job.State.CANCELLED), step=CLEANING_UP)
    for job in untidy.all():
        if _take(untidy.filter(pk=job.pk)):
            _clean_up(job)
    old = timezone.now() - KEEP_AUTOMATIC_JOBS
    forgettable = Job.objects.filter(state=Job.State.DONE, user=None, finished__lt=old)
    if forgettable.exists():
        forgettable.delete()


def _recover(job: Job, claim: QuerySet[Job]) -> None:
    if job.cancel_requested:
        abandon(job, claim, Job.State.CANCELLED)
    elif job.attempt >= MOST_ATTEMPTS:
        error = f"Its worker stopped {job.attempt} times, perhaps for lack of memory."
        abandon(job, claim, Job.State.FAILED, error)
    elif _take(claim, state=Job.State.QUEUED, progress=0, step=""):
        _send(job.pk)


def _send(job_id: int) -> None:
    try:
        current_app.send_task("core.tasks.run_queued_job", [job_id])
    except Exception as error:
        logger.warning("Job %s waits for the queue to come back: %s", job_id, error)
