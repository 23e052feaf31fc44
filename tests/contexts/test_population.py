"""What the job computes, checked against profiles computed one at a time."""

import numpy as np
import pytest
from django.core.files.storage import default_storage
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology_admin.models import Ontology
from propagation.engine import AS_PUBLISHED, Hierarchy, Scope, rank, threads
from propagation.imports.direct import add_feedback
from propagation.models import Context, Declaration, Person, Population
from propagation.population import computing, sharing
from propagation.population.jobs import start_propagation
from propagation.population.results import stored_top_interests
from propagation.profiles import histories
from propagation.profiles.groups import Group
from propagation.profiles.roster import cohort_named
from propagation.profiles.setup import Setup


@pytest.fixture
def computed(run_jobs):
    def compute(**fields):
        Context.objects.update(**fields)
        job = start_propagation(Context.objects.get())
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error
        return Context.objects.get()

    return compute


@pytest.mark.parametrize("parameters", [{}, AS_PUBLISHED, {"model": "decay"}, {"max_p": 1}])
def test_chunks_give_what_single_profiles_give(
    ontology, people, add_table, computed, monkeypatch, parameters
):
    monkeypatch.setattr(histories, "CHUNK_EVENTS", 7)
    monkeypatch.setattr(sharing, "CHUNK_PEOPLE", 5)
    monkeypatch.setattr(threads, "PEOPLE_PER_STEP", 3)
    monkeypatch.setattr(threads, "THREADED_FROM_CONCEPTS", 0)
    random, ids = np.random.default_rng(0), list(ontology.concepts.values_list("ident", flat=True))
    add_table("item,concept\nbox,asti\nbox,stout\n")
    rows = [
        {"person": f"p{n % 7}", "concept": str(random.choice(ids)), "rating": n % 5 + 1} for n in range(30)
    ]
    assert add_feedback(ontology, [*rows, {"person": "p3", "item": "box", "action": "buy"}])["accepted"] == 31
    Declaration.objects.create(person=Person.objects.get(ident="p5"), concept=3, level=1, start=0, end=1e10)

    context = computed(parameters=parameters)
    setup = Setup.saved(Ontology.objects.get(), context)
    stored = stored_top_interests(context, Person.objects.values_list("pk", flat=True))
    for person in Person.objects.all():
        interest = Group(setup, person).profile.interest
        expected = rank(interest, setup.scope.hierarchy, interest > 1e-12, 10)
        assert stored[person.pk] == [(key, pytest.approx(interest[key])) for key in expected]
    assert sum(map(bool, stored.values())) == 7
    summary = context.population.summary
    for cohort in summary["cohorts"]:
        mean = Group(setup, cohort_named(setup.ontology, cohort["name"])).profile.interest
        assert cohort["top"][0][1] == pytest.approx(mean.max())
        assert cohort["branch_means"] == pytest.approx(setup.scope.branch_mean(mean, summary["branches"]))


def test_the_report_has_common_interests_and_distances(admin, api, people, computed):
    context = computed(surface={"red": 0, "beer": 1}, parameters={"c": 3})
    report = admin.get(f"{api}contexts/{context.pk}/population/").json()
    results = report["results"]
    assert (report["state"], results["as_of"], results["people"]) == ("current", "2025-03-09T00:00:00Z", 8)
    assert {one["concept"]: one["people"] for one in results["common"]}["alba"] == 6
    at = [branch["concept"] for branch in results["branches"]].index
    assert results["distances"][at("alba")][at("nebbiolo")] == pytest.approx(2 + 1 / 3)
    assert results["distances"][at("alba")][at("stout")] is None


def test_curators_see_no_small_cohort_and_no_person(client_as, api, people, computed):
    address = f"{api}contexts/{computed().pk}/population/"
    curator, researcher = client_as("curator"), client_as("researcher")
    seen = [client.get(address).json()["results"]["cohorts"] for client in (curator, researcher)]
    assert [[cohort["name"] for cohort in cohorts][1:] for cohorts in seen] == [
        ["team=red"],
        ["team=red", "team=small"],
    ]
    assert curator.get(f"{address}people/").status_code == 403
    page = researcher.get(f"{address}people/?offset=6&limit=1").json()
    assert (page["count"], [one["person"] for one in page["people"]]) == (8, ["p6"])
    assert "stout" in [interest["concept"] for interest in page["people"][0]["interests"]]


def test_a_handful_of_people_are_no_aggregate(client_as, api, add_table, computed):
    add_table("person,concept\nonly,alba\n")
    results = client_as("curator").get(f"{api}contexts/{computed().pk}/population/").json()["results"]
    assert (results["common"], results["cohorts"]) == ([], [])


def test_only_the_latest_file_is_kept(people, computed, django_capture_on_commit_callbacks):
    first = computed().population.file
    context = computed(parameters={"k": 2})
    second = context.population.file
    assert (default_storage.exists(first), default_storage.exists(second)) == (False, True)
    with django_capture_on_commit_callbacks(execute=True):
        context.delete()
    assert not default_storage.exists(second)


def test_missing_results_are_absent_and_a_lost_file_is_made_again(people, computed):
    pks = list(Person.objects.values_list("pk", flat=True))
    assert stored_top_interests(Context.objects.get(), pks) == {}
    context = computed()
    default_storage.delete(context.population.file)
    assert stored_top_interests(context, pks) == {}
    assert Population.objects.get().inputs == ""
    assert list(stored_top_interests(computed(), [pks[0], max(pks) + 1])) == [pks[0]]


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 1000), max_size=2), min_size=1, max_size=80))
def test_top_branches_are_few_distinct_and_follow_a_parent(choices):
    parents = {str(n): [str(choice % n) for choice in chosen if n] for n, chosen in enumerate(choices)}
    scope = Scope(Hierarchy.from_parents(parents))
    branches = computing.top_branches(scope).tolist()
    assert 0 < len(set(branches)) == len(branches) <= computing.MOST_BRANCHES
    for at, concept in enumerate(branches):
        assert concept in scope.tops or set(scope.parents(concept).tolist()) & set(branches[:at])
