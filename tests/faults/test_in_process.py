"""Health, outages and recovery, where one process is enough to show them."""

import logging
import shutil
import signal
import threading
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.utils import timezone

from core import tasks
from core.health import probes
from core.health.heartbeats import beating
from core.health.models import Heartbeat
from core.health.outages import ShortenOutages
from core.jobs import cancel_job, job_kind, run_job, start_job
from core.jobs.queue import sweep
from core.models import Job, Tally
from obum_site.celery import SCHEDULE, app
from ontology_admin import creating
from ontology_admin.models import Ontology
from propagation.imports import add_feedback, start_import, undo_import, undoing
from propagation.imports import jobs as import_jobs
from propagation.models import Batch
from tests.conftest import WINE, missing
from tests.imports.helpers import events, load, log, people, stage, stored_files
from tests.running_site import wait_until
from tests.services import Redis

ROWS = [("ann", "red", 1), ("bob", "red", 2), ("bob", "stout", 3), ("cy", "white", 4), ("cy", "alba", 5)]
ONCE_EACH = {(who, what): 1 for who, what, _ in ROWS}

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="it is about SQLite")


class Killed(BaseException):
    """Passes every handler, as a dying process does."""


def die(*_, **__):
    raise Killed


def lapse():
    Job.objects.update(lease=timezone.now() - timedelta(seconds=1))
    sweep()


@job_kind()
def write_late(run):
    Job.objects.filter(pk=run.job.pk).update(attempt=2)  # as another worker does when it takes over
    Tally.objects.create(key="late", expires=0)


@pytest.fixture
def health(transactional_db, client, monkeypatch):
    monkeypatch.setattr(probes, "_latest", {})
    monkeypatch.setattr(probes, "FRESH_SECONDS", 0)
    monkeypatch.setattr(probes, "PATIENCE_SECONDS", 30)  # a busy machine is no outage
    return lambda query="": client.get(f"/healthz{query}")


@pytest.fixture
def redis(settings):
    if not shutil.which("redis-server"):
        missing("redis-server is not installed")
    with Redis() as server:
        settings.REDIS_URL = server.url
        yield server


def test_health_follows_heartbeats_and_a_frozen_redis(health, redis):
    assert (health().status_code, health("?all").status_code) == (200, 503)
    with beating(Heartbeat.Role.WORKER), beating(Heartbeat.Role.SCHEDULER):
        assert health("?all").status_code == 200
        redis.process.send_signal(signal.SIGSTOP)
        Heartbeat.objects.filter(role="worker").update(expires=timezone.now())
        answer = health().json()
    parts = {"database": "ok", "queue": "down", "workers": "down", "scheduler": "ok"}
    assert answer.pop("storage") in ("ok", "low") and answer == {"status": "degraded", **parts}
    assert not Heartbeat.objects.exists()


def test_a_database_that_hangs_is_down(health, monkeypatch):
    thawed, tries = threading.Event(), []
    monkeypatch.setattr(probes, "PATIENCE_SECONDS", 0.1)
    monkeypatch.setitem(probes.PROBES, "database", lambda: tries.append(1) or thawed.wait())
    answers = [health(), health()]
    thawed.set()
    assert [(answer.status_code, answer.json()["workers"]) for answer in answers] == [(503, "unknown")] * 2
    assert len(tries) == 1


def test_the_status_page_and_a_waiting_job_name_what_is_wrong(health, client_as, monkeypatch):
    member = client_as("admin")
    assert member.get("/status/").status_code == 403
    User.objects.update(is_superuser=True)
    job = start_job(write_late, "Waits for ever", {})
    Job.objects.update(created=timezone.now() - timedelta(minutes=1))
    page = member.get("/status/").text
    assert "No worker is alive" in page and "Waits for ever" in page
    assert "No worker is running" in member.get(f"/jobs/{job.pk}/").text
    monkeypatch.setattr(probes.shutil, "disk_usage", lambda _: SimpleNamespace(free=0, total=10**9))
    assert "disk is full" in member.get(f"/api/v1/jobs/{job.pk}/").json()["hindrance"]


@on_sqlite
def test_a_full_database_is_named_to_callers_and_in_jobs(transactional_db, ontology, client_as, caplog):
    client, rows = client_as("admin"), [(f"person {number}", "red", 1) for number in range(1, 2000)]
    client.raise_request_exception = False
    caplog.handler.addFilter(ShortenOutages())
    job = start_import([stage(ontology, log(*rows))], queue=False)
    connection.connection.executescript("VACUUM; PRAGMA max_page_count = 1")  # no more than it has
    try:
        run_job(job.pk)
        body = [{"person": who, "concept": what} for who, what, _ in rows[:900]]
        answer = client.post(f"/api/v1/ontologies/{ontology.slug}/feedback/", body)
    finally:
        connection.close()
    job.refresh_from_db()
    assert (job.state, answer.status_code) == ("failed", 507)
    assert "disk is full" in job.error and answer.json() == {"detail": job.error}
    assert not any(record.exc_info for record in caplog.records if record.levelno >= logging.ERROR)
    assert not events(ontology) and not stored_files(ontology)


@on_sqlite
def test_a_writer_that_never_rests_lets_others_have_their_turn(transactional_db):
    chunks, ended = [], threading.Event()

    def import_for_ever():
        while not ended.is_set() and len(chunks) < 100:
            with transaction.atomic():
                chunks.append(time.sleep(0.05))
        connection.close()

    (importer := threading.Thread(target=import_for_ever)).start()
    wait_until(lambda: chunks)
    for number in range(3):
        Tally.objects.create(key=number, expires=0)
        time.sleep(0.02)
    waited = len(chunks)
    ended.set()
    importer.join()
    assert waited < 30


def test_a_worker_whose_job_was_taken_over_writes_nothing(transactional_db):
    run_job(start_job(write_late, "Late", {}).pk)
    assert not Tally.objects.exists() and Job.objects.get().state == "running"


def test_an_interrupted_clean_up_is_finished_later(ontology, monkeypatch):
    job = start_import([stage(ontology, log(*ROWS))], queue=False)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(import_jobs, "delete_rows", die)
        cancel_job(job)
    sweep()
    assert Batch.objects.exists()
    lapse()
    assert not Batch.objects.exists() and not stored_files(ontology) and not Job.objects.get(pk=job.pk).step


def test_a_late_clean_up_leaves_a_newer_import_of_the_file_alone(ontology, monkeypatch, run_jobs):
    batch = stage(ontology, log(*ROWS))
    job = start_import([batch], queue=False, keep_uploads=True)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(import_jobs, "prune", die)
        cancel_job(job)
    start_import([batch], queue=False)
    lapse()
    run_jobs()
    assert events(ontology) == ONCE_EACH


def test_a_crash_while_creating_an_ontology_leaves_its_slug_free(db, monkeypatch):
    monkeypatch.setattr(creating, "start_job", die)
    monkeypatch.setattr(creating, "delete_folder", die)
    with pytest.raises(Killed):
        creating.create_ontology("wine", [ContentFile(WINE, "wine.csv")])
    assert not Ontology.objects.exists()


@pytest.mark.parametrize("next_undone", [0, 1])
def test_an_undo_that_stops_halfway_counts_every_event_once(ontology, monkeypatch, next_undone):
    batches, swap = [load(ontology, log(*ROWS)) for _ in range(2)], undoing._swap
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(undoing, "SWAP_ROWS", 2)
        patch.setattr(
            undoing, "_swap", lambda batch, *rest: (die if "kept" in batch.report else swap)(batch, *rest)
        )
        undoing.withdraw(batches[0])
    assert events(ontology) == ONCE_EACH and batches[0].events.filter(duplicate=True).count() == 2
    undo_import(batches.pop(next_undone))
    assert events(ontology) == ONCE_EACH and len(people(ontology)) == 3
    undo_import(batches.pop())
    assert not events(ontology) and not people(ontology)


def test_what_arrives_while_an_undo_prepares_is_kept(ontology, monkeypatch):
    batch, prepare = load(ontology, log(*ROWS)), undoing._prepare

    def overtaken(batch):
        remainder = prepare(batch)
        load(ontology, log(ROWS[0]))
        add_feedback(ontology, [{"person": "bob", "concept": "asti", "action": "buy"}])
        return remainder

    monkeypatch.setattr(undoing, "_prepare", overtaken)
    undo_import(batch)
    ontology.feedback.refresh_from_db()
    assert events(ontology) == {("ann", "red"): 1, ("bob", "asti"): 1} and len(people(ontology)) == 2
    assert "buy" in ontology.feedback.actions


def test_expired_tallies_are_swept(db):
    Tally.objects.bulk_create([Tally("old", 1, int(time.time()) - 1), Tally("new", 1, int(time.time()) + 60)])
    tasks.forget_expired()
    assert Tally.objects.get().key == "new"


def test_workers_know_every_scheduled_task(db):
    app.loader.import_default_modules()
    assert not SCHEDULE.keys() - app.tasks.keys()
