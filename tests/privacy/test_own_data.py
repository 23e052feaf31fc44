"""What participants and respondents do for themselves, and the links that they are sent."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core import mail
from django.utils import timezone
from rest_framework.test import APIClient

from core.models import AuditEntry
from obum_site.privacy.tasks import tidy_personal_data
from propagation.imports import add_feedback, add_items
from propagation.models import Erasure, Item, Person
from recommender.models import Click, Subscription
from recommender.participants.invitations import invite, revoke
from recommender.recommending import address_of, jump_path, mailing
from recommender.recommending.subscriptions import unsubscribe_path
from tests.privacy.conftest import tables_in


@pytest.fixture
def ann(ontology, settings):
    settings.SITE_URL = "http://testserver"
    add_items(ontology, [{"item": "a", "concept": "red", "url": "https://example.org/a"}])
    add_feedback(ontology, [{"person": name, "concept": "red", "action": name} for name in ("ann", "bob")])
    client = APIClient()
    client.person = Person.objects.get(ident="ann")
    client.home = client.get(f"/join/{invite(client.person)}/").url
    return client


def confirmation_link(ann, address):
    assert ann.put(f"{ann.home}data/mail/", {"address": address}).status_code == 200
    assert mail.outbox[-1].to == [address]
    return re.search("http://testserver(\\S+)", mail.outbox[-1].body)[1]


def test_a_participant_downloads_and_erases_themselves_and_nobody_else(ann):
    bob = f"/my/{Person.objects.get(ident='bob').pk}/"
    assert ann.get(f"{bob}download/").status_code == ann.post(f"{bob}erase/").status_code == 403
    assert [row["action"] for row in tables_in(ann.get(f"{ann.home}download/").content)["events"]] == ["ann"]
    for typed, status, left in ("", 400, 2), (" Erase", 200, 1):
        answer = ann.post(f"{ann.home}erase/", {"typed": typed}, format="multipart")
        assert (answer.status_code, Person.objects.count()) == (status, left)
    assert ann.get(ann.home).status_code == 403
    logged = AuditEntry.objects.filter(detail__endswith="at their own request")
    assert list(logged.values_list("action", "username")) == [("download", ""), ("erasure", "")]


def test_erasing_oneself_closes_the_account(ann, client_as):
    own = client_as("participant")
    Person.objects.filter(ident="ann").update(account=own.user)
    assert own.post(f"{ann.home}erase/", {"typed": "erase"}, format="multipart").status_code == 200
    assert not User.objects.filter(pk=own.user.pk).exists()
    assert own.user.username not in str(list(AuditEntry.objects.values()))


def test_a_respondent_downloads_their_answers_and_withdrawing_is_an_erasure(ontology, client_as, run_jobs):
    admin, api = client_as("admin"), "/api/v1/ontologies/wine/"
    admin.post(f"{api}questionnaires/", {"title": "Tastes", "consent": "Yes", "concepts": ["red", "beer"]})
    asked = ontology.questionnaires.get()

    def send(step, secret="a" * 32, **body):
        return APIClient().post(f"{asked.public_path}{step}/", {"secret": secret, **body})

    send("consent", consent_digest=asked.consent_digest)
    send("answer", question=0, value=4)
    assert [row["answer"] for row in tables_in(send("download").content)["answers"]] == ["4"]
    assert send("download", secret="b" * 32).status_code == 409
    assert admin.post(f"{api}exports/", {"kind": "answers", "questionnaire": asked.pk}).status_code == 202
    run_jobs()
    send("withdraw")
    run_jobs()
    assert (ontology.exports.count(), Erasure.objects.exclude(finished=None).count()) == (0, 1)


@pytest.mark.parametrize("end", [revoke, lambda person: invite(person, renew=True)])
def test_links_to_items_end_with_the_invitation(ann, end):
    old = jump_path(ann.person, Item.objects.get())
    assert ann.head(old).status_code == 302
    end(ann.person)
    assert ann.get(old).status_code == 404
    invite(ann.person, renew=True)
    assert (ann.get(old).status_code, Click.objects.count()) == (404, 0)
    assert ann.get(jump_path(ann.person, Item.objects.get())).status_code == 302


def test_somebody_who_gets_an_erased_persons_key_gets_nothing_of_theirs(ann, ontology, erase):
    links = [jump_path(ann.person, Item.objects.get()), unsubscribe_path(ann.person)]
    erase("ann")
    newcomer = Person.objects.create(
        pk=ann.person.pk, ontology=ontology, ident="cy", batch=ontology.batches.first()
    )
    assert [ann.get(link).status_code for link in (*links, ann.home)] == [404, 404, 403]
    assert not newcomer.events.exists()


def test_an_address_gets_no_weekly_mail_until_it_is_confirmed(ann):
    replaced, link = confirmation_link(ann, "typo@example.org"), confirmation_link(ann, "ann@example.org")
    stranger = APIClient(enforce_csrf_checks=True)
    assert (stranger.post(replaced).status_code, stranger.get(link).status_code) == (404, 200)
    assert (address_of(ann.person), mailing._due().count()) == ("", 0)
    assert "You are subscribed" in stranger.post(link).text
    assert (address_of(ann.person), mailing._due().count()) == ("ann@example.org", 1)
    revoke(ann.person)
    assert stranger.post(link).status_code == 404


def test_an_unconfirmed_address_is_forgotten(ann):
    link = confirmation_link(ann, "ann@example.org")
    Subscription.objects.update(asked=timezone.now() - timedelta(days=4))
    tidy_personal_data()
    assert (ann.post(link).status_code, Subscription.objects.get().unconfirmed) == (404, "")
