"""Keeps the tour complete, since the tests of faults, erasure, backups and access rest on it."""

import gc

from django.apps import apps

from core.jobs.kinds import JobKind
from core.models import Job

ON_REQUEST = {"run_reasoner", "erase_traces"}
MAY_STAY_EMPTY = {"Erasure", "Agreement", "Chunk", "Heartbeat"}  # on request, or kept by running processes


def test_the_tour_fills_every_table(made):
    ours = [model for model in apps.get_models() if not model.__module__.startswith("django.")]
    assert {model.__name__ for model in ours if not model._default_manager.exists()} <= MAY_STAY_EMPTY


def test_the_tour_starts_every_kind_of_job_but_the_two_on_request(made):
    kinds = {kind.name for kind in gc.get_objects() if type(kind) is JobKind}
    unused = kinds - set(Job.objects.values_list("kind", flat=True))
    assert {name.rpartition(".")[2] for name in unused if not name.startswith("tests.")} == ON_REQUEST
