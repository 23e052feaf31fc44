"""Imports that are interrupted, or that overlap with other writes."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from core.jobs import cancel_job, run_job
from core.models import Job
from propagation.imports import add_feedback, jobs, start_import, undo_import
from propagation.imports.events import EventWriter
from propagation.models import Batch, Event, Person
from tests.imports.helpers import events, load, log, people, stage, stored_files

ROWS = [("ann", "red", 1), ("bob", "red", 2), ("bob", "stout", 3), ("cy", "white", 4)]
ONCE_EACH = {(who, what): 1 for who, what, _ in ROWS}


class Killed(BaseException):
    """Passes every handler, as a dying process does."""


@pytest.fixture
def midway(monkeypatch):
    """Calls a function once, when an import has written its first two rows."""
    monkeypatch.setattr(EventWriter, "chunk_rows", 2)
    prepare, waiting = EventWriter.prepare, []

    def interrupted(self, chunk):
        if chunk.start and waiting:
            waiting.pop()()
        prepare(self, chunk)

    monkeypatch.setattr(EventWriter, "prepare", interrupted)
    return waiting.append


def raising(error):
    def fail(*_):
        raise error

    return fail


def run_again(job):
    Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED)
    run_job(job.pk)
    job.refresh_from_db()
    assert job.state == Job.State.DONE


def test_a_crash_shows_nothing_and_the_next_attempt_doubles_nothing(ontology, midway):
    job = start_import([stage(ontology, log(*ROWS))], queue=False)
    midway(raising(Killed))
    with pytest.raises(Killed):
        run_job(job.pk)
    assert Event.objects.count() == 2
    assert not events(ontology) and not people(ontology)
    run_again(job)
    assert events(ontology) == ONCE_EACH and len(people(ontology)) == 3


def test_a_crash_after_publishing_only_leaves_the_tidying(ontology, monkeypatch):
    job = start_import([stage(ontology, log(*ROWS))], queue=False)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(jobs, "prune", raising(Killed))
        run_job(job.pk)
    run_again(job)
    assert Event.objects.count() == 4 and job.result["imports"][0]["accepted"] == 4


@pytest.mark.parametrize("ending", ["cancelled", "failed"])
def test_a_stopped_import_leaves_nothing(ontology, midway, ending):
    job = start_import([stage(ontology, log(*ROWS, ("dee", "cider", 1)))], queue=False)
    midway(raising(OSError("disk full")) if ending == "failed" else lambda: cancel_job(job))
    run_job(job.pk)
    job.refresh_from_db()
    assert job.state == ending
    assert not any(model.objects.exists() for model in (Event, Person, Batch)) and not stored_files(ontology)


def test_an_overlapping_import_that_finishes_first_wins(ontology, midway):
    midway(lambda: load(ontology, log(*ROWS[1:])))
    slow = load(ontology, log(*ROWS))
    assert (slow.accepted, slow.duplicates) == (1, 3)
    assert events(ontology) == ONCE_EACH


def test_rows_count_if_their_first_import_is_undone_meanwhile(ontology, midway):
    first = load(ontology, log(*ROWS[:2]))
    midway(lambda: undo_import(first))
    assert load(ontology, log(*ROWS)).accepted == 4
    assert events(ontology) == ONCE_EACH and len(people(ontology)) == 3


def test_a_posted_event_is_visible_at_once_and_outlives_an_import_that_held_its_id(ontology, midway):
    def post_then_fail():
        assert add_feedback(ontology, [{"id": "1", "person": "ann", "concept": "red"}])["accepted"] == 1
        assert people(ontology) == {"ann": {}}
        raise OSError("disk full")

    job = start_import([stage(ontology, "id,person,concept\n1,ann,red\n2,bob,red\n3,cy,red\n")], queue=False)
    midway(post_then_fail)
    run_job(job.pk)
    job.refresh_from_db()
    assert "disk full" in job.error
    assert events(ontology) == {("ann", "red"): 1} and Person.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_simultaneous_writers_store_each_id_once(ontology, monkeypatch):
    monkeypatch.setattr(EventWriter, "chunk_rows", 40)

    def write(number):
        ids = range(number * 20, number * 20 + 100)
        try:
            if number % 2:
                return load(ontology, "id,user,concept\n" + "".join(f"{n},p{n},red\n" for n in ids)).accepted
            return add_feedback(ontology, [{"id": n, "user": f"p{n}", "concept": "red"} for n in ids])[
                "accepted"
            ]
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(write, range(6))) == 200
    assert events(ontology) == {(f"p{n}", "red"): 1 for n in range(200)}
    assert len(people(ontology)) == 200
