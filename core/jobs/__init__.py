"""Background work. Declare it with `@job_kind`, and queue it with `start_job`."""

from core.jobs.kinds import JobKind, job_kind
from core.jobs.queue import cancel_job, create_job, send_job, start_job, unfinished_job
from core.jobs.running import JobRun, JobStopped, run_here, run_job

__all__ = [
    "JobKind",
    "JobRun",
    "JobStopped",
    "cancel_job",
    "create_job",
    "job_kind",
    "run_here",
    "run_job",
    "send_job",
    "start_job",
    "unfinished_job",
]
