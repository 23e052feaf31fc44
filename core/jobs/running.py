"""Running a job: claim it, keep its lease alive, record how it ended."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from django.db import DatabaseError, connection
from django.db.models import F, QuerySet
from django.utils import timezone

from core.errors import InputError
from core.jobs.kinds import kind_named
from core.jobs.queue import LEASE_SECONDS, abandon, new_lease
from core.models import Job

REPORT_SECONDS = 0.25

logger = logging.getLogger(__name__)


class JobStopped(Exception):
    """The job was cancelled, or another worker has taken it over."""


class JobRun:
    """One attempt at a job, handed to its work."""

    def __init__(self, job: Job, on_step: Callable[[str], None] | None = None) -> None:
        self.job = job
        self._on_step = on_step
        self._step = ""
        self._reported = 0.0

    @property
    def claim(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt owns it."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    def progress(self, fraction: float, step: str = "") -> None:
        """Report how far the work is, from 0 to 1. Cheap to call often. Raises JobStopped."""
        is_new_step = bool(step) and step != self._step
        if not is_new_step and time.monotonic() - self._reported < REPORT_SECONDS:
            return
        self._step, self._reported = step or self._step, time.monotonic()
        if is_new_step and self._on_step:
            self._on_step(step)
        if not self.claim.filter(cancel_requested=False).update(progress=fraction, step=self._step):
            raise JobStopped

    def should_stop(self) -> bool:
        return not self.claim.filter(cancel_requested=False).exists()


def run_job(job_id: int, on_step: Callable[[str], None] | None = None) -> None:
    """Do a queued job. Of several callers exactly one gets it, so a repeated message is harmless."""
    claimed = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING, attempt=F("attempt") + 1, lease=new_lease(), started=timezone.now()
    )
    if not claimed:
        return
    job = Job.objects.get(pk=job_id)
    run = JobRun(job, on_step)
    try:
        with _renewing_lease(run):
            result = kind_named(job.kind).work(run, **job.arguments)
        run.claim.update(state=Job.State.DONE, progress=1, result=result or {}, finished=timezone.now())
    except JobStopped:
        abandon(job, run.claim, Job.State.CANCELLED)
    except InputError as error:
        abandon(job, run.claim, Job.State.FAILED, str(error))
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.title)
        abandon(job, run.claim, Job.State.FAILED, f"Unexpected {type(error).__name__}: {error}")


def run_here(job: Job, *, quiet: bool = False) -> Job:
    """Do a job in this process, as commands do, with its steps on standard error. Raises if it fails."""
    run_job(job.pk, None if quiet else lambda step: print(f"{step}…", file=sys.stderr))
    job.refresh_from_db()
    while not job.is_finished:  # a worker was quicker
        time.sleep(REPORT_SECONDS)
        job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise InputError(job.error or "The job was cancelled.")
    return job


@contextmanager
def _renewing_lease(run: JobRun) -> Iterator[None]:
    ended = Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            try:
                run.claim.update(lease=new_lease())
            except DatabaseError as error:
                logger.warning("Could not renew the lease of job %s: %s", run.job.pk, error)
            finally:
                connection.close()

    Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
