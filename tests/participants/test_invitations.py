import csv
import io

import pytest
from rest_framework.test import APIClient

from core.models import Grant
from recommender.models import Invitation
from recommender.participants import views
from recommender.recommending import address_of, set_subscription

API = "/api/v1/ontologies/wine/invitations/"
OWN = ["", "search/", "interests/", "add/", "settings/"]
OWN += [f"data/{name}/" for name in ("suggestions", "results", "topics", "graph")]


def statuses(client, home):
    return {client.get(home + path).status_code for path in OWN}


@pytest.fixture
def researcher(library, client_as):
    return client_as("researcher")


@pytest.mark.parametrize(("role", "status"), [("curator", 403), ("participant", 403), (None, 404)])
def test_only_those_who_see_people_handle_links(library, client_as, role, status):
    client = client_as(role)
    answers = client.get("/o/wine/participants/"), client.get(API), client.post(API, {"person": "ann"})
    assert {answer.status_code for answer in (*answers, client.delete(f"{API}?person=ann"))} == {status}


def test_a_link_is_stored_hashed_and_leaves_the_address(researcher):
    link = researcher.post(API, {"person": "ann"}).json()["links"][0]["link"]
    token, guest = link.split("/")[-2], APIClient()
    opened = guest.get(link)
    assert len(token) >= 43
    assert token not in f"{list(Invitation.objects.values())} {dict(guest.session)} {opened.url}"
    assert opened["Referrer-Policy"] == "no-referrer"
    assert researcher.get(API).json()["invitations"][0]["state"] == "unopened"
    assert statuses(guest, opened.url) == {200}
    assert researcher.get(API).json()["opened"] == 1
    assert researcher.get("/o/wine/participants/").status_code == 200


def test_a_link_opens_nothing_else(ann, visit, researcher):
    bob = visit("bob")
    assert statuses(ann, bob.home) == statuses(ann, "/my/999999/") == statuses(researcher, bob.home) == {403}
    assert {ann.get(page).status_code for page in ("/", "/o/wine/", "/o/wine/library/", "/jobs/")} == {302}
    assert {ann.get(call).status_code for call in (API, "/api/v1/ontologies/wine/people/")} == {401}


def test_a_second_link_or_signing_out_ends_the_visit(ann, visit):
    bob = visit("bob")
    ann.get(bob.link)
    assert (statuses(ann, ann.home), statuses(ann, bob.home)) == ({403}, {200})
    ann.post("/my/leave/")
    assert statuses(ann, bob.home) == {403}


def test_revoking_ends_the_link_its_visits_and_its_mail(ann, researcher):
    set_subscription(ann.person, "ann@example.org")
    assert researcher.delete(f"{API}?person=ann").status_code == 204
    assert (ann.get(ann.link).status_code, statuses(ann, ann.home)) == (404, {403})
    assert statuses(APIClient(), ann.home) == {403}
    assert address_of(ann.person) == ""


def test_a_working_link_is_replaced_only_when_asked(ann, researcher):
    assert researcher.post(API, {"person": "ann"}).status_code == 409
    assert ann.get(ann.home).status_code == 200
    link = researcher.post(API, {"person": "ann", "renew": True}).json()["links"][0]["link"]
    assert (ann.get(ann.home).status_code, ann.get(ann.link).status_code) == (403, 404)
    assert ann.get(link, follow=True).status_code == 200


def test_a_cohort_gets_a_table_of_the_missing_links(ann, researcher):
    answer = researcher.post(f"{API}?as=csv", {"cohort": "everyone"})
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    assert [row["person"] for row in rows] == ["bob", "dan"]
    for row in rows:
        guest = APIClient()
        assert f"<b>{row['person']}</b>" in guest.get(f"{guest.get(row['link']).url}settings/").text
    assert researcher.post(API, {"cohort": "everyone"}).status_code == 409
    assert len(researcher.post(API, {"cohort": "everyone", "renew": True}).json()["links"]) == 3


def test_a_person_is_added_only_when_asked_and_never_twice(researcher):
    assert researcher.post(API, {"person": "Éva"}).status_code == 404
    assert researcher.post(API, {"person": "ann", "new": True}).status_code == 409
    assert researcher.post(API, {"person": "  ", "new": True}).status_code == 400
    link = researcher.post(API, {"person": "Éva", "new": True}).json()["links"][0]["link"]
    guest = APIClient()
    assert guest.get(f"{guest.get(link).url}data/suggestions/").json()["known"] is False
    assert "Éva" in researcher.get("/api/v1/ontologies/wine/people/").text


def test_wrong_links_are_throttled_without_locking_out_right_ones(ann, monkeypatch):
    monkeypatch.setattr(views, "WRONG_LINKS", views.throttle.Throttle("test", most=2, seconds=10**9))
    assert [ann.get("/join/mistyped/").status_code for _ in range(3)] == [404, 404, 429]
    assert ann.get(ann.link).status_code == 302


def test_changes_need_the_pages_csrf_token(visit):
    ann = visit("ann", enforce_csrf_checks=True)
    assert ann.delete(f"{ann.data}mail/").status_code == 403
    token = ann.get(ann.home).cookies["obum_csrf"].value
    assert ann.delete(f"{ann.data}mail/", headers={"X-CSRFToken": token}).status_code == 200


def test_an_account_is_led_to_its_own_person_while_it_has_a_role(library, client_as):
    client, person = client_as("participant"), library.people.get(ident="ann")
    library.people.filter(pk=person.pk).update(account=client.user)
    home = f"/my/{person.pk}/"
    assert f'href="{home}"' in client.get("/o/wine/").text
    assert statuses(client, home) == {200}
    Grant.objects.all().delete()
    assert statuses(client, home) == {403}
