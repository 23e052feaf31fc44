"""Running a job: claim it, keep its lease alive, record how it ended."""

import logging
import sys
import time
from collections.abc import Callable, Container
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from core.errors import InputError
from core.health.outages import outage_behind
from core.jobs.kinds import kind_named
from core.jobs.queue import abandon
from core.leases import new_lease, renewing
from core.models import Job
from core.storage import delete_strays
from core.turns import WRITES, Execute

REPORT_SECONDS = 0.25
REPORT = f'UPDATE "{Job._meta.db_table}"'  # progress and results, which name the claim themselves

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
        wanted = self.claim.filter(cancel_requested=False)
        # On a crowded machine, the thread that renews the lease may get less time than the work does.
        if not wanted.update(progress=fraction, step=self._step, lease=new_lease()):
            raise JobStopped

    def should_stop(self) -> bool:
        return not self.claim.filter(cancel_requested=False).exists()

    def keep_result(self, result: dict[str, Any]) -> dict[str, Any]:
        """Call in the transaction that publishes the work. A later attempt then finds it in `job.result`."""
        self.claim.update(result=result)
        return result

    def delete_strays(self, folder: str, wanted: Container[str]) -> None:
        """Delete the files that earlier attempts saved in this folder and never published."""
        if self.job.attempt > 1 and self.job.started:
            delete_strays(folder, wanted, before=self.job.started)

    def require_claim(self) -> None:
        """Raises JobStopped if the job was taken over. In a transaction, that holds until it ends."""
        lock = " FOR KEY SHARE" if connection.vendor == "postgresql" else ""  # lets the lease be renewed
        query = f"SELECT 1 FROM {Job._meta.db_table} WHERE id = %s AND attempt = %s AND state = %s{lock}"
        with connection.cursor() as cursor:
            cursor.execute(query, [self.job.pk, self.job.attempt, Job.State.RUNNING.value])
            if not cursor.fetchall():
                raise JobStopped

    def fence(self, execute: Execute, sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
        """Wraps the work's statements, so that a worker that has lost its lease writes nothing more."""
        if sql.startswith(WRITES) and not sql.startswith(REPORT):
            self.require_claim()
        return execute(sql, params, many, context)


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
        with (
            renewing(lambda: run.claim.update(lease=new_lease()), f"the lease of job {job.pk}"),
            connection.execute_wrapper(run.fence),
        ):
            result = kind_named(job.kind).work(run, **job.arguments)
        run.claim.update(state=Job.State.DONE, progress=1, result=result or {}, finished=timezone.now())
    except JobStopped:
        abandon(job, run.claim, Job.State.CANCELLED)
    except Exception as error:
        abandon(job, run.claim, Job.State.FAILED, _reason(job, error))


def _reason(job: Job, error: Exception) -> str:
    if outage := outage_behind(error):
        logger.error("Job %s (%s) failed: %s", job.pk, job.title, error)
        return outage.message
    if isinstance(error, InputError):
        return str(error)
    logger.error("Job %s (%s) failed", job.pk, job.title, exc_info=error)
    if isinstance(error, MemoryError):
        return "The server has too little memory for this job."
    return f"Unexpected {type(error).__name__}: {error}"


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
