"""Fits in the site: made in the request or by a job, kept up, and shown."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from core.jobs import cancel_job
from core.models import Job
from ontology_admin.models import Ontology
from propagation.calibration import crowd
from propagation.calibration.scheduling import refit_stale
from propagation.imports.direct import add_feedback
from propagation.models import Calibration, Context, Person
from propagation.population.inputs import inputs_of
from propagation.population.jobs import start_propagation
from propagation.population.results import stored_top_interests
from propagation.profiles import histories


def add(*rows):
    assert add_feedback(Ontology.objects.get(), list(rows))["accepted"] == len(rows)


@pytest.fixture
def ask(ontology, client_as):
    """Eight people love stout and dislike white wine; ann has only liked Barbera."""
    tastes = {"stout": 5, "white": 1, "asti": 3}
    rows = [{"person": f"p{n}", "concept": c, "rating": r} for n in range(8) for c, r in tastes.items()]
    rows.append({"person": "ann", "concept": "barbera", "action": "like"})
    add(*(row | {"time": "2025-03-01"} for row in rows))
    client = client_as("admin")

    def get(what="profile", **query):
        query = {"person": "ann", "model": "calibrated"} | query
        response = client.get(f"/api/v1/ontologies/{ontology.slug}/{what}/", query)
        assert response.status_code == 200, response.content
        return response.content.decode() if "as" in query else response.json()

    return get


def rows(answer):
    return {row["concept"]: row for row in answer["interests"]}


def tick(*seconds):
    for later in seconds:
        refit_stale(timezone.now() + timedelta(seconds=later))
    return Job.objects.filter(state=Job.State.QUEUED).count()


def test_a_small_crowd_is_fitted_in_the_request(ask):
    answer = ask()
    assert rows(answer)["stout"]["interest"] > 0.5 > -0.5 > rows(answer)["white"]["interest"]
    assert all(row["spread"] > 0 for row in answer["interests"])
    assert (answer["crowd"]["state"], answer["crowd"]["people"], answer["crowd"]["note"]) == ("ready", 9, "")
    assert "later events" in ask(at="2025-01-01")["crowd"]["note"]
    assert ask(**{"as": "csv"}).splitlines()[0].endswith("interest,spread")
    assert "spread" not in ask(model="anisotropic")["interests"][0]
    assert "spread" not in ask(person="", cohort="everyone")["interests"][0]
    why = ask("explore", selected="stout")["why"]
    assert why["sources"][0]["kind"] == "crowd"
    assert sum(source["amount"] for source in why["sources"]) == pytest.approx(why["value"])
    assert why["spread"] == pytest.approx(rows(answer)["stout"]["spread"])


@pytest.mark.parametrize("part", ["sensed", "propagated"])
def test_the_parts_of_an_interest_are_explained(ask, part):
    for person in ("ann", "p0"):
        why = ask("explore", person=person, selected="stout", part=part)["why"]
        assert sum(each["amount"] for each in why["sources"] + why["others"]) == pytest.approx(why["value"])


def test_a_new_event_counts_at_once_and_the_refit_follows(ask, run_jobs):
    before, file = rows(ask())["nebbiolo"]["interest"], Calibration.objects.get().file
    assert not tick(0, 10)
    add({"person": "ann", "concept": "nebbiolo", "rating": 1})
    assert rows(ask())["nebbiolo"]["interest"] < before - 0.3
    assert Calibration.objects.get().file == file
    assert not tick(0, 1)
    assert tick(10, 20) == 1
    run_jobs()
    assert Calibration.objects.get().file != file
    assert not default_storage.exists(file)
    add({"person": "ann", "concept": "nebbiolo", "rating": 2})
    assert not tick(0, 10)
    assert tick(60)


def test_a_large_crowd_is_fitted_by_a_job(ask, run_jobs, monkeypatch):
    monkeypatch.setattr(crowd, "MOST_EVENTS_IN_REQUEST", 10)
    waiting = ask()
    assert waiting["crowd"]["state"] == "fitting"
    assert waiting["crowd"]["job"] == ask()["crowd"]["job"]
    assert abs(rows(waiting)["stout"]["interest"]) < 0.1
    run_jobs()
    assert rows(ask())["stout"]["interest"] > 0.5


def test_a_cancelled_job_is_not_started_again_at_once(ask, monkeypatch):
    monkeypatch.setattr(crowd, "MOST_EVENTS_IN_REQUEST", 10)
    cancel_job(Job.objects.get(pk=ask()["crowd"]["job"]))
    assert ask()["crowd"]["state"] == "stopped"
    assert not tick(0, 100)


def test_a_lost_file_is_made_again_and_an_unused_what_if_is_dropped(ask):
    expected = ask()["interests"]
    default_storage.delete(Calibration.objects.get().file)
    crowd._fits._values.clear()
    assert ask()["interests"] == expected
    add({"person": "ann", "concept": "red", "rating": 2})
    assert not tick(2 * 86_400)
    assert not Calibration.objects.exists()


def test_a_fit_of_a_few_events_is_soon_outgrown(ask):
    ask()
    add(*({"person": f"q{n}", "concept": "nebbiolo", "rating": 5} for n in range(30)))
    assert ask()["crowd"]["people"] == 39


def test_propagating_for_everyone_uses_the_fit(ask, run_jobs, monkeypatch):
    monkeypatch.setattr(crowd, "MOST_EVENTS_IN_REQUEST", 10)
    monkeypatch.setattr(histories, "CHUNK_EVENTS", 7)
    Context.objects.update(parameters={"model": "calibrated"})
    start_propagation(Context.objects.get())
    run_jobs()
    context = Context.objects.get()
    for person in Person.objects.all():
        stored = stored_top_interests(context, [person.pk])[person.pk]
        assert stored[0][1] == pytest.approx(ask(person=person.ident)["interests"][0]["interest"])
    assert context.population.inputs == inputs_of(context)
    Calibration.objects.update(file="another")
    assert context.population.inputs != inputs_of(context)
