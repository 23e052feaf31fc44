"""Chunks of a population job, with the helper played in this process at the moment when it is called."""

import numpy as np
import pytest

from core.derived import load_arrays
from core.jobs import cancel_job
from core.models import Job
from ontology_admin.models import Ontology
from propagation.imports.direct import add_feedback
from propagation.models.contexts import Chunk, Context, Population
from propagation.population import sharing
from propagation.population.jobs import start_propagation

CONCEPTS = ["alba", "asti", "stout", "white", "nebbiolo"]


def rate(*rows):
    rows = [dict(zip(("person", "concept", "rating"), row, strict=True)) for row in rows]
    assert add_feedback(Ontology.objects.get(), rows)["accepted"] == len(rows)


def help_once():
    sharing.help_with_chunk(Context.objects.get().pk)


@pytest.fixture
def propagate(ontology, run_jobs, monkeypatch):
    """Runs the job in four chunks. `others` acts once, as another worker, when they are on offer."""
    rate(*[(f"p{n % 11}", CONCEPTS[n % 5], n * n % 5 + 1) for n in range(33)])

    def run(others=lambda: None, chunk_people=3):
        waiting = [others]

        def call(_):
            with monkeypatch.context() as elsewhere:
                elsewhere.setattr(sharing, "_THIS_WORKER", "another")
                if waiting:
                    waiting.pop()()

        monkeypatch.setattr(sharing, "CHUNK_PEOPLE", chunk_people)
        monkeypatch.setattr(sharing, "_call_helper", call)
        job = start_propagation(Context.objects.get())
        run_jobs()
        job.refresh_from_db()
        assert not Chunk.objects.exists()
        return job

    return run


def results():
    population = Population.objects.get()
    arrays = {name: array.tolist() for name, array in load_arrays(population.file).items()}
    return arrays, {**population.summary, "as_of": None}


@pytest.mark.parametrize("model", ["anisotropic", "calibrated"])
def test_helpers_change_nothing_but_who_does_the_work(propagate, model):
    Context.objects.update(parameters={"model": model})
    assert propagate().result["chunks_by_worker"] == [4]
    alone, jobs = results(), Job.objects.count()
    assert propagate(lambda: (help_once(), help_once())).result["chunks_by_worker"] == [2, 2]
    assert results() == alone
    assert Job.objects.count() == jobs + 1
    assert propagate(chunk_people=100).result["chunks_by_worker"] == [1]
    assert np.allclose(results()[0]["interests"], alone[0]["interests"])


@pytest.mark.parametrize(
    "loss",
    [lambda: Chunk.objects.update(worker="dead"), lambda: Chunk.objects.all().delete()],
    ids=["worker", "rows"],
)
def test_lost_chunks_are_done_again(propagate, loss):
    propagate()
    expected = results()
    assert propagate(loss).result["chunks_by_worker"] == [4]
    assert results() == expected


def test_a_helper_leaves_out_what_came_since_the_job_began(propagate):
    propagate()
    expected = results()[0]
    job = propagate(lambda: (rate(("p0", "beer", 5), ("newcomer", "red", 5)), help_once()))
    assert (job.result["chunks_by_worker"], results()[0]) == ([3, 1], expected)


def test_a_helper_declines_once_the_context_has_changed(propagate):
    propagate()
    expected = results()
    job = propagate(lambda: (Context.objects.update(parameters={"k": 3}), help_once()))
    assert (job.result["chunks_by_worker"], results()) == ([4], expected)


def test_cancelling_withdraws_the_chunks(propagate, monkeypatch):
    job = propagate(lambda: (help_once(), cancel_job(Job.objects.latest("pk")), _report_always(monkeypatch)))
    assert (job.state, Population.objects.get().file) == ("cancelled", "")
    assert job.progress == pytest.approx(0.1)  # where propagating begins


def test_progress_counts_the_helpers_chunks(propagate, monkeypatch):
    reported = []
    monkeypatch.setattr("core.jobs.JobRun.progress", lambda _, share, step="": reported.append(share))
    propagate(lambda: (help_once(), help_once()))
    assert reported == sorted(reported)
    assert pytest.approx(0.1 + 0.8 * 3 / 4) in reported


def _report_always(monkeypatch):
    monkeypatch.setattr("core.jobs.running.REPORT_SECONDS", 0)
