from celery import shared_task


@shared_task
def refresh_stale_contexts() -> None:
    pass
