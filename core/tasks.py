from celery import shared_task

from core.jobs import queue, run_job


@shared_task
def run_queued_job(job_id: int) -> None:
    run_job(job_id)


@shared_task
def sweep_jobs() -> None:
    queue.sweep()
