"""Deciding when the classifier runs by itself."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import IntegrityError
from django.utils import timezone

from core.jobs.queue import may_repeat
from ontology_admin.access import published
from ontology_admin.models import Ontology
from propagation.imports.tagging import machine_tags
from recommender.classifying.training import example_tags, inputs_of, start_training, untagged_items
from recommender.models.classifying import Classification

PATIENCE = timedelta(minutes=2)  # how long changes that keep coming can put a run off
LEAST_REST = timedelta(seconds=10)


def classify_stale(now: datetime | None = None) -> None:
    """Start the jobs that are due. A change waits until a second look finds nothing newer."""
    now = now or timezone.now()
    known = Classification.objects.select_related("job").defer("report").in_bulk()
    for ontology in published().filter(feedback__tags_version__gt=0).select_related("feedback"):
        with suppress(IntegrityError):  # the ontology was deleted while we looked at it
            classification = (
                known.get(ontology.pk) or Classification.objects.get_or_create(ontology=ontology)[0]
            )
            _refresh(ontology, classification, now)


def _refresh(ontology: Ontology, classification: Classification, now: datetime) -> None:
    inputs = inputs_of(classification, ontology.revision, ontology.feedback.tags_version)
    if not classification.automatic or inputs == classification.inputs:
        return
    row = Classification.objects.filter(pk=ontology.pk)
    since = classification.stale_since or now
    if inputs != classification.noticed:
        row.update(noticed=inputs, stale_since=since)
        if now - since < PATIENCE:
            return
    if not _may_start(classification, inputs, now):
        return
    if _has_work(ontology.pk):
        start_training(ontology)
    else:
        row.update(inputs=inputs, stale_since=None)


def _has_work(ontology_id: int) -> bool:
    can_classify = example_tags(ontology_id).exists() and untagged_items(ontology_id).exists()
    return can_classify or machine_tags(ontology_id).exists()


def _may_start(classification: Classification, inputs: str, now: datetime) -> bool:
    return may_repeat(
        classification.job, inputs_changed=classification.attempted != inputs, now=now, least_rest=LEAST_REST
    )
