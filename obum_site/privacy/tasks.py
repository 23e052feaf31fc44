from celery import shared_task

from obum_site.privacy.erasing import resume_erasures
from ontology_admin.creating import finish_deletions
from propagation.imports.staging import discard_abandoned
from recommender.recommending.subscriptions import forget_unconfirmed


@shared_task
def tidy_personal_data() -> None:
    resume_erasures()
    finish_deletions()
    discard_abandoned()
    forget_unconfirmed()
