from datetime import timedelta

import pytest
from django.utils import timezone

from core.errors import InputError
from core.jobs import cancel_job, job_kind, run_job, start_job
from core.jobs.queue import MOST_ATTEMPTS, sweep
from core.models import Job

calls = []


@job_kind(clean_up=lambda how: calls.append("cleaned"))
def work(run, how):
    calls.append("worked")
    if how == "refuse":
        raise InputError("Line 3 is wrong.")
    if how == "crash":
        raise KeyError("oops")
    if how == "get cancelled":
        cancel_job(run.job)
    if how == "lose the lease" and run.job.attempt == 1:
        expire(run.job)
        sweep()
    run.progress(0.5, "Halfway")
    return {"answer": 42}


def expire(job):
    Job.objects.filter(pk=job.pk).update(lease=timezone.now() - timedelta(seconds=1))


@pytest.fixture
def queued(db):
    calls.clear()
    return lambda how="well", **owner: start_job(work, "Work", {"how": how}, **owner)


def ran(job):
    run_job(job.pk)
    job.refresh_from_db()
    return job


def test_a_job_delivered_twice_runs_once(queued):
    job = ran(ran(queued()))
    assert (job.state, job.progress, job.result, calls) == ("done", 1, {"answer": 42}, ["worked"])


@pytest.mark.parametrize(
    ("how", "state", "error"),
    [
        ("refuse", "failed", "Line 3 is wrong."),
        ("crash", "failed", "Unexpected KeyError: 'oops'"),
        ("get cancelled", "cancelled", ""),
    ],
)
def test_a_job_that_does_not_finish_says_why_and_cleans_up(queued, how, state, error):
    job = ran(queued(how))
    assert (job.state, job.error, calls) == (state, error, ["worked", "cleaned"])


def test_a_job_cancelled_in_the_queue_never_starts(queued):
    job = queued()
    cancel_job(job)
    assert (ran(job).state, calls) == ("cancelled", ["cleaned"])


def test_a_worker_that_lost_its_lease_leaves_the_job_to_the_next(queued):
    job = ran(queued("lose the lease"))
    assert (job.state, calls) == ("queued", ["worked"])
    assert ran(job).state == "done"


def test_a_job_that_keeps_killing_its_worker_fails(queued):
    job = queued()
    Job.objects.update(state="running", attempt=MOST_ATTEMPTS)
    sweep()
    assert Job.objects.get().state == "running"
    expire(job)
    sweep()
    assert "worker stopped" in Job.objects.get(state="failed").error


def test_a_job_is_shown_to_its_owner_and_to_admins_only(queued, client_as, ontology):
    owner = client_as("researcher")
    address = f"/api/v1/jobs/{queued(user=owner.user, ontology_id=ontology.pk).pk}/"
    clients = [owner, client_as("admin"), client_as("curator"), client_as(None)]
    assert [client.get(address).status_code for client in clients] == [200, 200, 404, 404]
    assert owner.delete(address).json()["state"] == "cancelled"
