"""When results are computed again. The clock is a number that each tick moves on."""

from datetime import timedelta

import pytest
from django.utils import timezone

from core.jobs import cancel_job
from core.models import Job
from propagation.imports.direct import add_feedback
from propagation.models import Context, Person, Population
from propagation.population import jobs
from propagation.population.report import state_of
from propagation.population.scheduling import MOST_ATTEMPTS, refresh_stale


def started():
    return Job.objects.filter(kind=jobs.propagate.name)


def state():
    return state_of(Context.objects.get(name="default"))


@pytest.fixture
def tick(run_jobs):
    now = timezone.now()

    def advance(times=1, *, seconds=3, run=True):
        nonlocal now
        for _ in range(times):
            now += timedelta(seconds=seconds)
            refresh_stale(now)
            if run:
                run_jobs()

    return advance


@pytest.fixture
def like(ontology):
    return lambda: add_feedback(ontology, [{"person": "p7", "concept": "asti", "action": "like"}])


@pytest.fixture
def settled(people, tick):
    tick(2, seconds=30)
    assert (started().count(), state()) == (1, "current")


def test_nothing_is_done_without_people(admin, ontology, api, tick):
    tick(3)
    assert (started().count(), Population.objects.count(), state()) == (0, 0, "no_people")
    assert admin.post(f"{api}contexts/{ontology.contexts.get().pk}/population/").status_code == 400


@pytest.mark.parametrize("change", ["feedback", "tags", "people", "cohort", "context", "structure"])
def test_each_input_brings_one_new_job(ontology, settled, tick, like, add_table, edit_concept, change):
    {
        "feedback": like,
        "tags": lambda: add_table("item,concept\nbox,asti\n"),
        "people": lambda: add_table("person,team\np0,small\n"),
        "cohort": lambda: ontology.cohorts.create(name="all").members.set(Person.objects.all()),
        "context": lambda: Context.objects.update(weights={"sniff": 1}),
        "structure": lambda: edit_concept("asti", parents={"white": "asserted"}),
    }[change]()
    tick()
    assert (started().count(), state()) == (1, "stale")
    tick(4)
    assert (started().count(), state()) == (2, "current")


def test_swapping_a_cohorts_members_is_a_change(ontology, settled, tick):
    cohort = ontology.cohorts.create(name="one")
    cohort.members.set(Person.objects.filter(ident="p0"))
    tick(2)
    cohort.members.set(Person.objects.filter(ident="p6"))
    assert state() == "stale"


def test_renames_need_no_job(settled, tick, edit_concept):
    edit_concept("asti", structural=False, label="Asti")
    Context.objects.update(description="New words")
    tick(3)
    assert (started().count(), state()) == (1, "current")


def test_a_steady_stream_is_debounced_but_not_starved(settled, tick, like):
    for _ in range(25):
        like()
        tick()
    assert started().count() == 1 + 2


def test_a_context_never_has_two_jobs(admin, ontology, api, people, tick, like):
    tick(2, run=False)
    like()
    tick(20, run=False)
    asked = admin.post(f"{api}contexts/{ontology.contexts.get().pk}/population/")
    assert (asked.status_code, asked.json()["job"], state()) == (202, started().get().pk, "computing")


def test_contexts_take_turns(ontology, people, tick, like):
    ontology.contexts.create(name="second")
    for _ in range(14):
        like()
        tick()
    assert Population.objects.exclude(inputs="").count() == 2


def test_new_feedback_waits_for_the_rest_after_another_contexts_long_job(ontology, people, tick, like):
    ontology.contexts.create(name="second")
    tick(4)
    long = started().last()
    started().filter(pk=long.pk).update(started=long.finished - timedelta(seconds=100))
    like()
    tick(2, seconds=150)
    assert started().count() == 2
    tick(1, seconds=150)
    assert started().count() == 3


def test_feedback_that_comes_during_a_job_is_not_missed(people, tick, like, monkeypatch):
    compute = jobs.compute
    monkeypatch.setattr(jobs, "compute", lambda *given: (compute(*given), like())[0])
    tick(2)
    assert (started().get().state, state()) == ("done", "stale")


def test_failures_stop_until_the_context_changes(people, tick, like, edit_concept):
    Context.objects.update(surface={"red": 0, "white": 1})
    edit_concept("red", equivalents=["white"])
    for _ in range(10):
        like()
        tick(2, seconds=100)
    assert (started().count(), state()) == (MOST_ATTEMPTS, "failed")
    assert "are equivalent" in started().last().error
    Context.objects.update(surface={"red": 0})
    tick(2)
    assert state() == "current"


def test_a_cancelled_job_waits_for_the_next_change(people, tick, like):
    tick(2, run=False)
    cancel_job(started().get())
    tick(3, seconds=100)
    assert (started().count(), state()) == (1, "paused")
    like()
    tick(2)
    assert state() == "current"


def test_results_go_with_the_last_person(admin, api, people, settled, tick):
    for batch in people:
        assert admin.delete(f"{api}imports/{batch.pk}/").status_code < 300
    tick(2)
    assert not Population.objects.exists()
