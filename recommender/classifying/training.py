"""The job that learns from people's tags and tags the items that have none."""

from collections.abc import Iterable
from typing import Any

import orjson
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Left
from django.utils import timezone

from core.bulk import insert_rows
from core.errors import InputError
from core.jobs import JobRun, JobStopped, job_kind, start_job
from core.models import Job
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.imports.tagging import peoples_tags, replace_machine_tags
from propagation.imports.writer import locked
from propagation.models import Item, Tag
from propagation.profiles.setup import hierarchy_of
from recommender.classifier import Document, Outcome, Task, classify, validation
from recommender.classifier.task import TEXT_LENGTH
from recommender.models.classifying import Classification, Guess

MOST_ITEMS = 500_000
TEXT_BUDGET = 250_000_000  # characters; in a library with more, each text is cut shorter

Choices = list[tuple[int, float]]


def readable_items(ontology_id: int) -> QuerySet[Item]:
    return Item.objects.published(ontology_id).exclude(title="", text="")


def untagged_items(ontology_id: int) -> QuerySet[Item]:
    """The items that are the classifier's to tag."""
    return readable_items(ontology_id).exclude(pk__in=peoples_tags(ontology_id).values("item"))


def example_tags(ontology_id: int) -> QuerySet[Tag]:
    """A tag imported with a confidence below 1 is some machine's guess, and is no example either."""
    return peoples_tags(ontology_id).filter(confidence=1).exclude(item__title="", item__text="")


def inputs_of(classification: Classification, revision: int, tags_version: int) -> str:
    return f"{revision}:{tags_version}:{classification.method}:{classification.min_confidence}"


@transaction.atomic
def start_training(ontology: Ontology) -> Job:
    """Queue the job, unless it is already under way. It is nobody's own, so every curator can follow it."""
    classification = Classification.objects.select_for_update().get_or_create(ontology=ontology)[0]
    if classification.job is None or classification.job.is_finished:
        arguments = {"ontology_id": ontology.pk}
        classification.job = start_job(train, "Classify items", arguments, ontology_id=ontology.pk)
        classification.attempted = inputs_of(
            classification, ontology.revision, ontology.feedback.tags_version
        )
        classification.save(update_fields=["job", "attempted"])
    return classification.job


@job_kind()
def train(run: JobRun, ontology_id: int) -> dict[str, Any]:
    ontology = Ontology.objects.select_related("feedback").get(pk=ontology_id)
    classification = Classification.objects.get_or_create(ontology=ontology)[0]
    run.progress(0.02, "Loading the items")
    items, task = _task(ontology)
    report, choices = {}, {}
    if len(task.examples):
        outcome = classify(task, classification.method, run.progress)
        report, choices = (
            validation(task, outcome, classification.min_confidence),
            _choices(items, task, outcome),
        )
    run.progress(0.95, "Storing the tags")
    return _publish(run, ontology, classification, report, choices) | {"examples": len(task.examples)}


def _task(ontology: Ontology) -> tuple[list[int], Task]:
    items = readable_items(ontology.pk).order_by("pk")
    size = items.count()
    if size > MOST_ITEMS:
        raise InputError(f"The classifier takes at most {MOST_ITEMS:,} items, and this library has {size:,}.")
    length = min(TEXT_LENGTH, TEXT_BUDGET // max(size, 1))
    rows = items.values_list("pk", "title", Left("text", length), "authors").iterator()
    documents = {pk: Document(*fields) for pk, *fields in rows}
    position = {pk: row for row, pk in enumerate(documents)}
    snapshot = snapshot_of(ontology)
    tags = example_tags(ontology.pk).filter(concept__lt=len(snapshot.ids)).values_list("item", "concept")
    examples = [(position[item], concept) for item, concept in tags if item in position]
    return list(documents), Task.of(
        list(documents.values()), examples, hierarchy_of(snapshot), snapshot.labels
    )


def _choices(items: list[int], task: Task, outcome: Outcome) -> dict[int, Choices]:
    concepts = task.concepts.tolist()
    columns = (column.tolist() for column in (outcome.rows, *outcome.guesses))
    return {
        items[row]: [(concepts[one], sure) for one, sure in zip(classes, confidence, strict=True) if one >= 0]
        for row, classes, confidence in zip(*columns, strict=True)
    }


def _publish(
    run: JobRun, seen: Ontology, settings: Classification, report: dict[str, Any], choices: dict[int, Choices]
) -> dict[str, Any]:
    """Replace all guesses and machine tags at once, except on items that were tagged or removed meanwhile."""
    with locked(seen.pk) as state:
        if run.should_stop():
            raise JobStopped
        version = seen.feedback.tags_version
        undisturbed = state.tags_version == version
        still_open = set(untagged_items(seen.pk).values_list("pk", flat=True))
        choices = {item: best for item, best in choices.items() if item in still_open}
        tags = [
            (item, *best[0])
            for item, best in choices.items()
            if best and best[0][1] >= settings.min_confidence
        ]
        replace_machine_tags(state, tags)
        _replace_guesses(seen.pk, choices.items())
        inputs = inputs_of(settings, seen.revision, state.tags_version if undisturbed else version)
        Classification.objects.filter(pk=seen.pk).update(
            inputs=inputs,
            stale_since=None,
            trained=timezone.now(),
            report=report and report | {"inputs": inputs},
        )
    return {"tagged": len(tags), "abstained": len(choices) - len(tags)}


def _replace_guesses(ontology_id: int, choices: Iterable[tuple[int, Choices]]) -> None:
    Guess.objects.filter(ontology_id=ontology_id).delete()
    rows = (
        (ontology_id, item, *(best[0] if best else (None, 0.0)), orjson.dumps(best).decode())
        for item, best in choices
    )
    insert_rows(Guess, ("ontology", "item", "concept", "confidence", "choices"), rows)
