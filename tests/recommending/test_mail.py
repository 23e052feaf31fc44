from datetime import timedelta
from email import message_from_bytes, policy
from smtplib import SMTPRecipientsRefused

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.db.models import F
from django.test import Client

from core.errors import InputError
from core.jobs import create_job, run_job
from core.models import Job
from propagation.models import Item
from recommender.models.recommending import Showing, Subscription
from recommender.participants.invitations import invite
from recommender.recommending import address_of, mailing, recommend, set_subscription


@pytest.fixture(autouse=True)
def _subscribed(library, settings):
    settings.SITE_URL = "http://testserver"
    set_subscription(library.person(), " ann@example.org ")


def send():
    job = create_job(mailing.send_weekly_mail, "Mail", {})
    run_job(job.pk)
    return Job.objects.get(pk=job.pk)


def test_subscribers_get_their_top_three_once_a_week(library, mailoutbox, run_jobs):
    Item.objects.filter(ident="alba3").update(title="<b>Alba</b> & co")
    top = [each.item for each in recommend(library.ontology, library.person())[:3]]
    mailing.start_due_mail()
    run_jobs()
    set_subscription(library.person(), None)
    set_subscription(library.person(), "ann@example.org")
    send()
    (mail,) = mailoutbox
    assert mail.to == ["ann@example.org"]
    assert all(item.title in mail.body for item in top)
    assert "&lt;b&gt;Alba" in mail.alternatives[0].content
    assert [showing.item for showing in Showing.objects.filter(channel="mail").order_by("position")] == top
    Subscription.objects.update(due=F("due") - timedelta(weeks=1))
    assert send().result == {"sent": 1}


def test_a_long_link_to_unsubscribe_is_sent_as_mail_programs_read_it(library, mailoutbox, settings):
    settings.SITE_URL = "https://recommendations.library.example.org"
    send()
    sent = message_from_bytes(mailoutbox[0].message(policy=policy.SMTP).as_bytes())
    assert (
        sent["List-Unsubscribe"].strip()
        == f"<{settings.SITE_URL}{mailing.unsubscribe_path(library.person())}>"
    )


def test_of_two_workers_at_once_only_one_sends(monkeypatch, mailoutbox):
    def overtaken(*arguments, **options):
        monkeypatch.setattr(mailing, "recommend", recommend)
        send()
        return recommend(*arguments, **options)

    monkeypatch.setattr(mailing, "recommend", overtaken)
    assert send().result == {"sent": 0}
    assert len(mailoutbox) == 1


def test_a_worker_that_dies_after_sending_does_not_send_again(monkeypatch, mailoutbox):
    deliver = EmailBackend.send_messages

    def die(backend, messages):
        deliver(backend, messages)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(EmailBackend, "send_messages", die)
        send()
    send()
    assert len(mailoutbox) == 1


def test_a_server_that_is_down_costs_nobody_their_mail(monkeypatch, mailoutbox):
    def refuse(backend):
        raise ConnectionRefusedError("nobody listens")

    with monkeypatch.context() as patch:
        patch.setattr(EmailBackend, "open", refuse)
        assert "nobody listens" in send().error
    assert send().result == {"sent": 1}


def test_a_refused_address_stops_no_other_mail(library, monkeypatch):
    def choosy(backend, messages):
        if messages[0].to == ["ann@example.org"]:
            raise SMTPRecipientsRefused({})

    monkeypatch.setattr(EmailBackend, "send_messages", choosy)
    set_subscription(library.person("bob"), "bob@example.org")
    assert send().result == {"sent": 1}
    assert {showing.person.ident for showing in Showing.objects.all()} == {"bob"}


def test_only_a_post_unsubscribes(library, mailoutbox):
    send()
    headers, client = mailoutbox[0].message(), Client(enforce_csrf_checks=True)
    link = headers["List-Unsubscribe"].strip("<>")
    assert headers["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert "Stop the weekly mail?" in client.get(link).text
    assert address_of(library.person()) == "ann@example.org"
    assert "You are unsubscribed" in client.post(link, {"List-Unsubscribe": "One-Click"}).text
    Subscription.objects.update(due=F("due") - timedelta(weeks=1))
    assert send().result == {"sent": 0}


def test_a_mailed_link_leads_on_to_the_own_pages_only_in_a_browser_that_may_open_them(library, mailoutbox):
    send()
    link, own_page = mailoutbox[0].message()["List-Unsubscribe"].strip("<>"), f"/my/{library.person().pk}/"
    invited = Client()
    invited.get(f"/join/{invite(library.person())}/")
    assert own_page in invited.post(link).text
    assert own_page not in Client().post(link).text


def test_with_no_mail_server_nothing_is_claimed(settings):
    settings.MAILERS = {}
    assert send().result == {"sent": 0}
    assert not Showing.objects.exists()


def test_a_bad_address_is_refused(library):
    with pytest.raises(InputError, match="not an e-mail address"):
        set_subscription(library.person(), "ann@example.org\nBcc: bob@example.org")
