"""The weekly mail. A conditional update claims each mail before it is sent, so none goes out twice."""

from datetime import timedelta
from smtplib import SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.core.mail import mailers
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from core.errors import InputError
from core.jobs import JobRun, job_kind, start_job, unfinished_job
from core.models import Job
from propagation.models import Person
from recommender.models.recommending import Channel, Showing, Subscription
from recommender.recommending.choosing import Recommendation, recommend
from recommender.recommending.list_mail import ListMail
from recommender.recommending.subscriptions import mail_is_configured, unsubscribe_path
from recommender.recommending.tracking import click_path, log_showing

MAILED_ITEMS = 3
WEEK = timedelta(weeks=1)
PAUSE_WITHOUT_ITEMS = timedelta(days=1)
PAUSE_AFTER_FAILURE = timedelta(hours=1)


def start_due_mail() -> None:
    if not mail_is_configured() or not _due().exists() or unfinished_job(send_weekly_mail):
        return
    lately = Job.objects.filter(kind=send_weekly_mail.name, finished__gt=timezone.now() - PAUSE_AFTER_FAILURE)
    if not lately.exclude(state=Job.State.DONE).exists():
        start_job(send_weekly_mail, "Weekly recommendations by mail", {})


@job_kind()
def send_weekly_mail(job: JobRun) -> dict[str, Any]:
    """Connects before it claims anything, so a mail server that is down costs nobody their mail."""
    if not mail_is_configured():
        return {"sent": 0}
    waiting, sent = list(_due().values_list("pk", flat=True)), 0
    try:
        with mailers.default as connection:
            for done, pk in enumerate(waiting):
                job.progress(done / len(waiting), "Sending")
                if subscription := _due().select_related("person__ontology").filter(pk=pk).first():
                    sent += _send(subscription, connection)
    except OSError as error:
        raise InputError(f"The mail server failed after {sent:,} mails: {error}") from None
    return {"sent": sent}


def _due() -> QuerySet[Subscription]:
    wanted = Subscription.objects.filter(due__lte=timezone.now(), person__batch__version__isnull=False)
    return wanted.exclude(address="")


def _send(subscription: Subscription, connection: Any) -> bool:
    person, now = subscription.person, timezone.now()
    row = Subscription.objects.filter(pk=subscription.pk)
    claim = row.filter(due=subscription.due, address=subscription.address)
    try:
        chosen, problem = recommend(person.ontology, person, count=MAILED_ITEMS), ""
    except InputError as error:
        chosen, problem = [], str(error)
    if not chosen:
        claim.update(due=now + PAUSE_WITHOUT_ITEMS, error=problem)
        return False
    if not claim.update(due=now + WEEK, error=""):
        return False
    showings = log_showing(person, chosen, Channel.MAIL)
    try:
        connection.send_messages([_message(person, subscription.address, chosen, showings)])
    except (OSError, ValueError) as error:  # it may have arrived all the same, so it is not tried again
        Showing.objects.filter(pk__in=[showing.pk for showing in showings]).delete()
        row.update(error=str(error) or type(error).__name__)
        if isinstance(error, SMTPRecipientsRefused | ValueError):  # only this address is at fault
            return False
        raise
    row.update(sent=now)
    return True


def _message(person: Person, address: str, chosen: list[Recommendation], showings: list[Showing]) -> ListMail:
    leave, library = settings.SITE_URL + unsubscribe_path(person), " ".join(person.ontology.name.split())
    links = [settings.SITE_URL + click_path(showing) for showing in showings]
    facts = {"library": library, "rows": list(zip(chosen, links, strict=True)), "unsubscribe": leave}
    headers = {
        "List-Unsubscribe": f"<{leave}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        "Auto-Submitted": "auto-generated",
    }
    text = render_to_string("recommending/mail.txt", facts)
    message = ListMail(f"This week from {library}", text, to=[address], headers=headers)
    message.attach_alternative(render_to_string("recommending/mail.html", facts), "text/html")
    return message
