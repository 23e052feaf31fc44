import csv
import io
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from ontology_admin.editing import commit
from ontology_admin.snapshot import snapshot_of
from propagation.models import Declaration, FeedbackState
from propagation.people.events import moment
from recommender.participants.drawing import draw
from recommender.participants.invitations import invite
from recommender.participants.opinions import give_verdict
from recommender.recommending import click_path, log_click, log_showing, recommend, treatment_of
from studies.models import Trial
from studies.trials import results
from studies.trials.managing import end_trial
from studies.trials.measuring.measures import DAY, WEEK
from tests.trials.simulating import backdate, simulate_weeks

PLAN = {"name": "Flat?", "groups": [{"name": "=A"}, {"name": "B", "flat": True}]}


def api(library, path=""):
    return reverse("api:trials", args=[library.slug]) + path


def test_what_a_participant_does_appears_in_their_group(library, client):
    trial, ann, today = library.start(), library.person(), timezone.localdate()
    chosen = recommend(library.ontology, ann, count=5)
    log_showing(ann, chosen, "page")
    showings = log_showing(ann, chosen, "page")  # a reload
    assert library.share(trial, "page_accuracy") == (0, 5)
    client.get(click_path(showings[0]))
    log_click(ann, library.item("stout6"), "search")
    log_showing(ann, chosen[1:3], "mail")
    give_verdict(ann, chosen[1].item, "not_interesting")
    draw(treatment_of(library.ontology, ann), ann, "stout", 1, today, today)

    topics = len({each.topic for each in chosen})
    assert library.share(trial, "good_topics") == (topics - 1, topics)
    assert library.share(trial, "page_accuracy") == (1, 5)
    assert library.share(trial, "mail_accuracy") == (0, 2)
    for measure in ("jumps_to_recommendations", "jumps_to_topics", "profile_accuracy"):
        assert library.share(trial, measure) == (1, 2)
    assert library.share(trial, "predictive_accuracy") is None
    counts = [
        (g["active"], g["showings"], g["jumps"], g["drawings"])
        for g in library.figures(trial).result["groups"]
    ]
    assert sorted(counts) == [(0, 0, 0, 0), (1, 12, 2, 1)]

    give_verdict(ann, chosen[1].item, "")
    assert library.share(trial, "good_topics") == (topics, topics)
    end_trial(trial)
    log_click(ann, chosen[3].item, "page")
    assert library.share(trial, "page_accuracy") == (1, 5)


@pytest.mark.parametrize(("may_draw", "status"), [(True, 201), (False, 403)])
def test_an_invited_participant_is_served_and_counted_in_their_group(library, client, may_draw, status):
    trial, ann, today = library.start(*[{"may_draw": may_draw}] * 2), library.person(), timezone.localdate()
    commit(library.ontology, [{"op": "add", "concept": "cider"}, {"op": "remove", "concept": "stout"}])
    client.get(reverse("join", args=[invite(ann)]))
    data = f"/my/{ann.pk}/data/"
    bar = {"topic": "stout", "level": 1, "start": today, "end": today}
    assert client.post(f"{data}bars/", bar, "application/json").status_code == status
    shown = client.get(f"{data}suggestions/").json()["items"]
    assert ("Stout no." in str(shown[0]["title"])) == may_draw
    client.get(shown[0]["link"])
    assert library.share(trial, "page_accuracy") == (1, len(shown))
    assert sum(group["drawings"] for group in library.figures(trial).result["groups"]) == may_draw


@pytest.mark.parametrize(("may_draw", "hits"), [(True, 2), (False, 1)])
def test_a_profile_is_judged_only_on_what_came_after_it(library, may_draw, hits):
    library.add({"person": "eve", "item": "alba1", "time": "2020-01-01"})
    trial = library.start(*[{"flat": True, "may_draw": may_draw}] * 2)
    backdate(trial, 4 * WEEK + DAY)
    for day, item in {1.2: "alba2", 1.3: "alba2", 2.5: "stout1", 3.5: "white1", 9.5: "nebbiolo1"}.items():
        when = moment(trial.started + day * DAY).isoformat()
        library.add({"person": "eve", "item": item, "action": "view", "time": when})
    for concept in ("white", "nebbiolo"):  # both reach into the past, but were drawn on day 5
        key = snapshot_of(library.ontology).index[concept]
        library.person("eve").declarations.create(concept=key, level=1, start=0, end=1e10)
    Declaration.objects.update(created=moment(trial.started) + timedelta(days=5))
    assert library.share(trial, "profile_accuracy", "eve") == (hits, 4)
    assert library.share(trial, "predictive_accuracy", "eve") == (1, 4)


@pytest.mark.parametrize(("uptakes", "state"), [((0.1, 0.3), "different"), ((0.2, 0.2), "alike")])
def test_simulated_groups_differ_only_if_an_effect_is_planted(library, uptakes, state):
    library.crowd(46)
    trial = library.start({}, {"model": "decay"} if state == "different" else {})
    simulate_weeks(trial, 5, uptakes)
    result = library.figures(trial).result
    assert result["verdict"]["state"] == result["measures"][1]["finding"]["state"] == state
    assert all(measure["differences"] for measure in result["measures"])


def test_a_large_trial_is_computed_by_one_job(library, client_as, run_jobs, monkeypatch):
    monkeypatch.setattr(results, "MOST_PROFILES_IN_REQUEST", 0)
    trial, client = library.start({}, {"model": "calibrated"}), client_as("researcher")
    address = api(library, f"{trial.pk}/figures")
    first = client.get(f"{address}/")
    assert (first.status_code, first.json()["result"]) == (202, None)
    assert client.get(f"{address}/").json()["job"] == first.json()["job"]
    assert client.get(f"{address}.csv").status_code == 409
    assert b"<progress" in client.get(trial.get_absolute_url()).content
    run_jobs()
    assert client.get(f"{address}/").json()["is_current"]
    log_click(library.person(), library.item("stout6"), "search")
    assert b"Compute now" in client.get(trial.get_absolute_url()).content
    assert client.post(f"{address}/").status_code == 202
    run_jobs()
    assert library.share(trial, "jumps_to_recommendations") == (0, 1)
    FeedbackState.objects.update(epoch=99)  # as when a person is erased
    assert library.figures(trial).result is None


def test_a_trial_from_start_to_deletion_by_api(library, client_as):
    client = client_as("researcher")
    made = client.post(api(library), PLAN, format="json").json()
    address = api(library, f"{made['id']}/")
    assert [(group["people"], group["flat"]) for group in made["groups"]] == [(2, False), (2, True)]
    assert client.patch(address, {"name": "Other"}, format="json").json()["name"] == "Other"
    assert client.patch(address, {"seed": 3}, format="json").status_code == 400
    log_click(library.person(), library.item("stout6"), "search")

    def table(name):
        return list(csv.DictReader(io.StringIO(client.get(address + name).content.decode("utf-8-sig"))))

    assert {row["group"] for row in table("assignments.csv")} == {"'=A", "B"}
    jumps = [row for row in table("figures.csv") if row["measure"] == "jumps_to_topics"]
    assert [(row["period"], row["cases"]) for row in jumps] == [
        (p, "1") for p in ("overall", "weekly", "cumulative")
    ]
    assert client.delete(address).status_code == 400
    assert client.post(f"{address}end/").json()["ended"]
    assert b"Ended" in client.get(reverse("trials:list", args=[library.slug])).content
    assert client.delete(address).status_code == 204
    assert client.get(api(library)).json() == []


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"groups": [{"name": "A"}]}, "2 to 6 groups"),
        ({"groups": [{"name": "A"}, {"name": "a"}]}, "Two groups"),
        ({"groups": [{"name": "A"}, {"name": "B", "context": "x"}]}, "Group “B”: There is no context"),
        ({"groups": [{"name": "A"}, {"name": "B", "falt": True}]}, "falt: There is no such setting"),
        ({"groups": [{"name": "A"}, {"name": "B", "method": "x"}]}, "method must be"),
        ({"groups": [{"name": "A"}, {"name": "B", "parameters": {"k": "nan"}}]}, "k must"),
        ({"groups": [{"name": "A"}, {"name": "B", "flat": True, "model": "calibrated"}]}, "hierarchy"),
        ({"cohort": "x"}, "no cohort"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(library, client_as, change, said):
    answer = client_as("researcher").post(api(library), PLAN | change, format="json")
    assert (answer.status_code, said in answer.json()["detail"]) == (400, True), answer.json()
    assert not Trial.objects.exists()


def test_only_those_who_may_see_people_reach_trials(library, client_as, make_ontology):
    trial = library.start()
    paths = ["", *(f"{trial.pk}/{end}" for end in ("", "figures/", "figures.csv", "assignments.csv"))]
    addresses = [trial.get_absolute_url(), *(api(library, path) for path in paths)]
    for role, status in {"curator": 403, "participant": 403, None: 404}.items():
        client = client_as(role)
        assert {client.get(address).status_code for address in addresses} == {status}
        assert client.post(api(library, f"{trial.pk}/end/")).status_code == status
    other = make_ontology()
    address = reverse("api:trial", args=[other.slug, trial.pk])
    assert client_as("researcher", other).get(address).status_code == 404
