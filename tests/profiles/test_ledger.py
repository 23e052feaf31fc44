"""The events in memory always equal those in the database, whichever way they were read."""

import random

import numpy as np
import pytest
from django.core.files.storage import default_storage

from core.memo import Memo
from obum_site.privacy.erasing import erase_person
from ontology_admin.access import ontology_named
from propagation.engine import placement
from propagation.imports import add_feedback, add_items, undo_import
from propagation.models import Context, Event
from propagation.people import heatmap
from propagation.profiles import checkpoints, counting, histories, ledger, sampling
from propagation.profiles.census import censuses_of
from propagation.profiles.checkpointing import index_long_logs
from propagation.profiles.groups import Group
from propagation.profiles.roster import Members, roster_of
from propagation.profiles.setup import Setup
from propagation.profiles.stored import tags_of

CONCEPTS = ["barbera", "alba", "asti", "stout", "white"]
FIELDS = ["person", "concept", "item", "action", "value", "rating", "time"]


@pytest.fixture(autouse=True)
def small_thresholds(monkeypatch, ontology):
    monkeypatch.setattr(counting, "EVENTS_BETWEEN_CHECKPOINTS", 5)
    monkeypatch.setattr(histories, "CHUNK_EVENTS", 7)
    monkeypatch.setattr("propagation.profiles.checkpointing.may_repeat", lambda *_, **__: True)
    add_items(ontology, [{"item": f"i{n}", "concept": CONCEPTS[n]} for n in range(3)])


def send(ontology, pick, count):
    def row():
        target = pick.choice([{"concept": pick.choice(CONCEPTS)}, {"item": f"i{pick.randrange(3)}"}])
        deed = pick.choice([{"action": pick.choice(["like", "view", "buy"])}, {"rating": 4}, {"value": 2.5}])
        return {
            "person": f"p{pick.randrange(9)}",
            "time": 1_700_000_000 + pick.randrange(99),
            **target,
            **deed,
        }

    assert add_feedback(ontology, [row() for _ in range(count)])["accepted"] == count
    return ontology_named(ontology.slug)


def in_database(ontology):
    events = Event.objects.published(ontology.pk).filter(batch__version__lte=ontology.feedback.version)
    return list(events.order_by("batch__version", "pk").values_list(*FIELDS))


def rows_of(log):
    columns = {name: [x if x >= 0 else None for x in getattr(log, name).tolist()] for name in FIELDS}
    columns["action"] = [log.actions[code] for code in log.action]
    return list(zip(*columns.values(), strict=True))


def restart(monkeypatch):
    monkeypatch.setattr(ledger, "_ledgers", Memo(size=4))


@pytest.mark.parametrize("seed", range(3))
def test_through_imports_checkpoints_undoing_and_restarts(ontology, run_jobs, monkeypatch, seed):
    pick, earlier = random.Random(seed), None
    for _ in range(15):
        ontology = send(ontology, pick, pick.choice([1, 3, 12]))
        step = pick.choice(["index", "index", "undo", "erase", "restart", "nothing"])
        if step == "index":
            index_long_logs()
            run_jobs()
            ontology = ontology_named(ontology.slug)  # an erasure may have finished
            earlier = earlier if earlier and earlier.feedback.epoch == ontology.feedback.epoch else None
        elif step == "undo":
            undo_import(pick.choice(ontology.batches.filter(version__isnull=False, kind="feedback")))
            ontology, earlier = ontology_named(ontology.slug), None
        elif step == "erase":
            erase_person(ontology, f"p{pick.randrange(9)}", None)
            ontology, earlier = ontology_named(ontology.slug), None
        elif step == "restart":
            restart(monkeypatch)
        if step in ("undo", "erase") and pick.random() < 0.5:
            restart(monkeypatch)
        held, expected = ledger.ledger_of(ontology), in_database(ontology)
        assert rows_of(held.log()) == expected
        assert counting.event_count(ontology) == len(expected)
        some = roster_of(ontology).pks[::2]
        by_person = sorted((row for row in expected if row[0] in some), key=lambda row: row[0])
        assert sorted(rows_of(held.log_of(some)), key=lambda row: row[0]) == by_person
        assert held.sizes(some).sum() == len(by_person)
        hierarchy, tags = Setup.saved(ontology, Context.objects.get()).scope.hierarchy, tags_of(ontology)
        counted = sum(placement(log, hierarchy, tags, times) for _, log, times in censuses_of(ontology))
        assert (counted == placement(held.log(), hierarchy, tags)).all()
        if earlier:
            assert rows_of(ledger.ledger_of(earlier).log()) == in_database(earlier)
        earlier = ontology


def test_a_new_process_reads_only_the_rows_since_the_checkpoint(ontology, run_jobs, monkeypatch):
    send(ontology, random.Random(0), 20)
    index_long_logs()
    run_jobs()
    ontology = send(ontology, random.Random(1), 2)
    restart(monkeypatch)
    held = ledger.ledger_of(ontology)
    assert (held.settled.columns.size, held.recent.columns.size) == (20, 2)


def test_an_erasure_sifts_the_checkpoint_and_reads_no_event_again(ontology, run_jobs, monkeypatch):
    send(ontology, random.Random(0), 20)
    add_feedback(ontology, [{"person": "leaver", "concept": "asti", "action": "a secret"}])
    add_feedback(ontology, [{"person": "p1", "item": "i1", "quality": 3}])
    index_long_logs()
    run_jobs()
    erase_person(ontology_named(ontology.slug), "leaver", None)
    load, read = ledger.load_columns, []
    monkeypatch.setattr(ledger, "load_columns", lambda *query: read.append(load(*query)) or read[-1])
    restart(monkeypatch)
    assert counting.event_count(ontology_named(ontology.slug)) == 21
    run_jobs()
    ontology = ontology_named(ontology.slug)
    checkpoint = checkpoints.newest_checkpoint(ontology)
    assert (checkpoint.epoch, checkpoint.events) == (ontology.feedback.epoch, 21)
    assert (checkpoint.load().columns.size, sum(columns.size for columns in read)) == (20, 0)
    with default_storage.open(checkpoint.file) as file:
        assert b"a secret" not in file.read()


def test_duplicates_that_take_over_from_an_undone_batch_are_read(ontology, run_jobs):
    rows = [{"id": f"e{n}", "person": "p", "concept": "asti", "time": 1e9 + n} for n in range(9)]
    add_feedback(ontology, rows[:8])
    first = ontology.batches.last()
    add_feedback(ontology, rows[4:])
    index_long_logs()
    run_jobs()
    undo_import(first)
    ontology = ontology_named(ontology.slug)
    assert rows_of(ledger.ledger_of(ontology).log()) == in_database(ontology)
    assert counting.event_count(ontology) == 5


def test_a_checkpoint_that_an_erasure_overtook_is_not_kept(ontology):
    ontology = send(ontology, random.Random(0), 20)
    block = ledger.ledger_of(ontology).settled
    undo_import(ontology.batches.last())
    checkpoints.save_checkpoint(ontology, block, 20)
    assert default_storage.listdir(f"{ontology.uid}/cache/events") == ([], [])


@pytest.mark.parametrize("model", ["anisotropic", "decay"])
def test_a_cohort_read_in_chunks_is_the_mean_of_its_members(ontology, model):
    ontology = send(ontology, random.Random(0), 60)
    Context.objects.update(parameters={"model": model})
    setup, people = Setup.saved(ontology, Context.objects.get()), np.array([1, 2, 5, 7])
    members = ontology.people.filter(pk__in=roster_of(ontology).pks[people])
    mean = np.mean([Group(setup, person).profile.interest for person in members], axis=0)
    assert mean.any()
    assert Group(setup, Members("some", people)).profile.interest == pytest.approx(mean)


def test_a_heatmap_of_too_many_events_shows_a_sample(ontology, client_as, monkeypatch):
    send(ontology, random.Random(0), 60)
    monkeypatch.setattr(heatmap, "MOST_EVENTS", 1)
    monkeypatch.setattr(sampling, "SMALLEST_SAMPLE", 4)
    answer = client_as("researcher").get(f"/api/v1/ontologies/{ontology.slug}/heatmap/").json()
    assert (answer["ordered"], answer["with_feedback"]) == (4, 9)
