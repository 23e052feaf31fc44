from celery import shared_task

from recommender.classifying.scheduling import classify_stale
from recommender.recommending.daily import start_due_runs
from recommender.recommending.mailing import start_due_mail


@shared_task
def recommend_when_due() -> None:
    start_due_runs()
    start_due_mail()


@shared_task
def classify_when_due() -> None:
    classify_stale()
