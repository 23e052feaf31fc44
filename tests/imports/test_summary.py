"""The actions in use and the span of times, as events come and go."""

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from obum_site.privacy import rows as erased_rows
from obum_site.privacy.erasing import erase_person
from propagation.imports import add_feedback, events, undo_import
from propagation.models import Batch, Event, FeedbackState
from tests.imports.helpers import load

PEOPLE = ["ann", "bob", "cy"]
ROWS = st.fixed_dictionaries(
    {
        "id": st.integers(1, 12),  # so that some rows are duplicates, with another action and time
        "person": st.sampled_from(PEOPLE),
        "concept": st.just("red"),
        "action": st.sampled_from(["like", "view", "buy", ""]),
        "time": st.integers(1, 30).map(lambda step: 1e9 + step),
    }
)


def summary(ontology):
    state = FeedbackState.objects.get(pk=ontology.pk)
    return state.actions, state.oldest_event, state.newest_event


def by_the_events(ontology):
    found = list(Event.objects.published(ontology.pk).values_list("action", "time"))
    times = [time for _, time in found]
    return sorted({action for action, _ in found} - {""}), min(times, default=None), max(times, default=None)


def erase(ontology, person):
    erase_person(ontology, person, None, queue=False)
    erased_rows.resummarise(ontology)


@settings(max_examples=30)
@given(calls=st.lists(st.lists(ROWS, min_size=1, max_size=6), min_size=1, max_size=4), data=st.data())
def test_it_follows_undos_and_erasures_in_any_order(ontology, monkeypatch, calls, data):
    monkeypatch.setattr(events, "FEWEST_FOR_SPANS", 2)
    with transaction.atomic():
        for rows in calls:
            add_feedback(ontology, rows)
            assert summary(ontology) == by_the_events(ontology)
        for leaving in data.draw(st.permutations([*PEOPLE, *Batch.objects.values_list("pk", flat=True)])):
            if leaving in PEOPLE:
                erase(ontology, leaving)
            for batch in Batch.objects.filter(pk=0 if leaving in PEOPLE else leaving):
                undo_import(batch)
            assert summary(ontology) == by_the_events(ontology)
        transaction.set_rollback(True)


@pytest.fixture
def long_file():
    return "person,concept,action,time\n" + "".join(f"p{n},red,like,{10**9 + n}\n" for n in range(200))


def test_a_long_import_is_not_read_again_when_other_events_go(ontology, long_file):
    long = load(ontology, long_file)
    later = load(ontology, "person,concept,action,time\np1,red,buy,1500000000\n")
    erase(ontology, "p7")
    long.events.update(time=0)  # which would show if they were read
    undo_import(later)
    assert summary(ontology) == (["like"], 1e9, 1e9 + 199)


def test_somebody_erased_during_an_import_leaves_no_time_behind(ontology, long_file, monkeypatch):
    load(ontology, "person,concept,action,time\np199,red,like,1000000000\n")
    publish = events.EventWriter.publish

    def erase_first(writer, state):
        erase_person(ontology, "p199", None, queue=False)
        state.refresh_from_db()
        publish(writer, state)

    monkeypatch.setattr(events.EventWriter, "publish", erase_first)
    load(ontology, long_file)
    erased_rows.resummarise(ontology)
    assert summary(ontology) == (["like"], 1e9, 1e9 + 198)
