from celery import shared_task

from propagation.calibration.scheduling import refit_stale
from propagation.population.scheduling import refresh_stale
from propagation.profiles import checkpointing


@shared_task
def refresh_stale_contexts() -> None:
    refresh_stale()


@shared_task
def refit_stale_crowds() -> None:
    refit_stale()


@shared_task
def index_long_logs() -> None:
    checkpointing.index_long_logs()
