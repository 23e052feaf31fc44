from celery import shared_task

from obum_site.exports.keeping import delete_expired


@shared_task
def delete_expired_exports() -> None:
    delete_expired()
