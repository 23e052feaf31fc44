from celery import shared_task

from propagation.population.scheduling import refresh_stale


@shared_task
def refresh_stale_contexts() -> None:
    refresh_stale()
