import time
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db.models import F

from core.models import Job
from ontology_admin.snapshot import snapshot_of
from propagation.imports.undoing import withdraw
from propagation.models import Batch, Declaration, Event, FeedbackState, Item, Person
from recommender.models.recommending import Click, DailyRun, Showing
from recommender.ranking import METHODS
from recommender.recommending import (
    click_path,
    default_treatment,
    jump_path,
    log_showing,
    rankers,
    recommend,
    similar_people,
)
from recommender.recommending.daily import start_due_runs
from recommender.signals import choosing_treatment, listing_treatments


def offered(library, method=None, who="ann"):
    return [each.item.ident for each in recommend(library.ontology, library.person(who), method=method)]


def draw(library, concept, level):
    key, now = snapshot_of(library.ontology).index[concept], time.time()
    Declaration.objects.create(person=library.person(), concept=key, level=level, start=now, end=now + 9999)
    FeedbackState.objects.filter(pk=library.pk).update(version=F("version") + 1)


def api(library, call):
    return f"/api/v1/ontologies/{library.slug}/{call}/"


@pytest.mark.parametrize("model", ["anisotropic", "decay", "calibrated"])
def test_every_method_gives_reasons_that_name_nobody(library, model):
    library.ontology.contexts.update(parameters={"model": model})
    for method in METHODS:
        chosen = recommend(library.ontology, library.person(), method=method)
        assert chosen[0].topic_id == "alba"
        assert all(each.topic_label in each.reason for each in chosen)
        assert not any(name in each.reason.split() for each in chosen for name in ("bob", "cat", "dan"))


def test_new_events_and_drawings_count_at_once_after_the_daily_run(library, run_jobs):
    start_due_runs()
    run_jobs()
    assert offered(library)[0] == "alba3"
    library.add({"person": "ann", "item": "alba3", "quality": 4})
    assert "alba3" not in offered(library)
    draw(library, "beer", 1)
    assert offered(library)[0].startswith("stout")
    assert offered(library, "quickstep")[0].startswith("stout")
    draw(library, "barbera", -1)
    assert not any(item.startswith("a") for method in METHODS for item in offered(library, method))


def test_a_large_log_works_before_its_first_run_and_gains_similar_people_by_it(
    library, monkeypatch, run_jobs
):
    monkeypatch.setattr(rankers, "MOST_EVENTS_IN_REQUEST", 3)
    assert len(offered(library)) == 10
    assert not similar_people(library.ontology, library.person())
    start_due_runs()
    run_jobs()
    library.add({"person": "eve", "item": "stout1"})
    assert [each.person.ident for each in similar_people(library.ontology, library.person("eve"))] == ["dan"]
    assert offered(library, "foxtrot", "eve")[0] == "stout2"


def test_the_run_repeats_daily_and_after_an_undo(library, run_jobs):
    def runs():
        start_due_runs()
        start_due_runs()
        run_jobs()
        return Job.objects.filter(kind__endswith="daily_run", state="done").count()

    library.add({"person": "eve", "item": "alba1"})
    assert (runs(), runs()) == (1, 1)
    first = DailyRun.objects.get().file
    DailyRun.objects.update(computed=F("computed") - timedelta(hours=25))
    assert runs() == 2
    assert not default_storage.exists(first)
    withdraw(Batch.objects.latest("pk"))
    assert rankers.usable_run(library.ontology) is None
    assert runs() == 3


def test_a_treatment_sets_method_topics_and_drawing(library, run_jobs):
    def choose(default, **_):
        return replace(default, method="quickstep", flat=True, may_draw=False, name="group b")

    def in_use(ontology, **_):
        return [choose(default_treatment(ontology))]

    draw(library, "stout", 1)
    choosing_treatment.connect(choose)
    listing_treatments.connect(in_use)
    try:
        chosen = recommend(library.ontology, library.person())
        start_due_runs()
        run_jobs()
    finally:
        choosing_treatment.disconnect(choose)
        listing_treatments.disconnect(in_use)
    assert {(each.method, each.treatment) for each in chosen} == {("quickstep", "group b")}
    assert {each.topic_id for each in chosen} == {"alba", "asti"}
    assert rankers.usable_run(library.ontology, "group b")


def test_a_link_logs_one_click_and_one_event_and_leads_to_the_item(library, client):
    showing = log_showing(library.person(), recommend(library.ontology, library.person()), "mail")[1]
    link = click_path(showing)
    client.head(link)
    assert not Click.objects.exists()
    assert client.get(link).url == client.get(link).url == showing.item.url
    click = Click.objects.get()
    assert (click.showing, click.channel, click.method, click.position) == (showing, "mail", "ranked", 2)
    assert (click.topic, click.on_top_topic) == (snapshot_of(library.ontology).index["asti"], True)
    assert Event.objects.get(action="follow").item == showing.item
    assert client.get(link[:-2] + "/").status_code == 404


@pytest.mark.parametrize("url", ["", "javascript:alert(1)", "//example.org/", "http://[", "http://a/\nb"])
def test_a_jump_from_search_to_an_item_with_no_web_address_shows_its_page(library, client, url):
    Item.objects.update(url=url)
    assert "Stout no. 3" in client.get(jump_path(library.person(), library.item("stout3"))).text
    click = Click.objects.get()
    assert (click.channel, click.method, click.on_top_topic) == ("search", "", False)
    assert Event.objects.filter(action="browse").count() == 1


def test_the_api_recommends_reranks_and_logs(library, client_as, run_jobs):
    client, ann = client_as("researcher"), {"person": "ann"}
    looked = client.get(api(library, "recommendations"), ann | {"count": 3}).json()["items"]
    assert not Showing.objects.exists()
    shown = client.post(api(library, "recommendations"), ann | {"count": 3}).json()["items"]
    assert [row["item"] for row in shown] == [row["item"] for row in looked]
    assert Showing.objects.count() == 3
    assert client.post(api(library, "clicks"), ann | {"item": shown[2]["item"]}).json() == {"position": 3}
    assert client.post(api(library, "clicks"), ann | {"item": "gin"}).status_code == 404
    answer = client.post(api(library, "rerank"), ann | {"items": ["stout5", "gin", "white5", "alba1"]}).json()
    assert ([row["item"] for row in answer["items"]], answer["unknown"]) == (
        ["alba1", "white5", "stout5"],
        ["gin"],
    )
    assert {row["person"] for row in client.get(api(library, "similar-people"), ann).json()["people"]} == {
        "bob",
        "cat",
    }
    assert client.get(api(library, "recommendations"), ann | {"method": "tango"}).status_code == 400
    assert client.get(api(library, "recommendations/everyone")).status_code == 400
    client.post(api(library, "recommendations/run"))
    run_jobs()
    assert client.get(api(library, "recommendations/run")).json()["people"] == 4
    lines = client.get(api(library, "recommendations/everyone")).text.splitlines()
    assert [line.split(",")[2] for line in lines if line.startswith("ann,")] == offered(library)


def test_a_participant_reaches_only_their_own_list(library, client_as):
    client = client_as("participant")
    Person.objects.filter(ident="ann").update(account=client.user)
    calls = [
        ("recommendations", {"person": "ann"}),
        ("recommendations", {"person": "bob"}),
        ("recommendations", {"person": "ann", "method": "foxtrot"}),
        ("similar-people", {"person": "ann"}),
        ("recommendations/everyone", {}),
    ]
    assert [client.get(api(library, call), query).status_code for call, query in calls] == [200, *[403] * 4]
    assert client.post(api(library, "clicks"), {"person": "bob", "item": "alba6"}).status_code == 403
    assert client_as("curator").get(f"/o/{library.slug}/recommendations/").status_code == 403


def test_the_page_says_what_is_missing(ontology, client_as, request):
    client, address = client_as("researcher"), f"/o/{ontology.slug}/recommendations/"
    assert "nothing to recommend yet" in client.get(address).text
    request.getfixturevalue("library")
    assert "No mail is sent" in client.get(address).text
    assert "There is no person “zed”" in client.get(address, {"person": "zed"}).text
    assert not Showing.objects.exists()
