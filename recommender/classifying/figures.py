"""The classifier's state and quality, as the curator's page and the API show them."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count, F

from core.memo import Memo
from core.models import Job
from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot, snapshot_of
from propagation.imports.tagging import machine_tags
from propagation.profiles.setup import hierarchy_of
from recommender.classifier.task import leaves_of
from recommender.classifying.lists import count_untagged
from recommender.classifying.training import example_tags, inputs_of
from recommender.models.classifying import Classification, Correction

ENOUGH_EXAMPLES = 7
LISTED = 50

_counts: Memo[dict[str, Any]] = Memo(size=8)
_reports: Memo[tuple[str, dict[str, Any] | None]] = Memo(size=8)


def overview(ontology: Ontology) -> dict[str, Any]:
    stored = Classification.objects.filter(ontology=ontology).defer("report")  # it lists every concept
    settings, snapshot = stored.first() or Classification(ontology=ontology), snapshot_of(ontology)
    job, training = settings.job, (ontology.uid, snapshot.revision, settings.trained)
    trained_on, validation = _reports.get(training, lambda: _digested(snapshot, settings.report))
    key = ontology.uid, snapshot.revision, ontology.feedback.tags_version
    waiting = Correction.objects.filter(ontology=ontology, state=Correction.State.PROPOSED)
    inputs = inputs_of(settings, ontology.revision, ontology.feedback.tags_version)
    return {
        "method": settings.method,
        "min_confidence": settings.min_confidence,
        "automatic": settings.automatic,
        "trained": settings.trained,
        "stale": trained_on not in ("", inputs),
        "job": job.pk if job and not job.is_finished else None,
        "error": job.error if job and job.state == Job.State.FAILED else "",
        **_counts.get(key, lambda: _count(ontology, snapshot)),
        "proposals": waiting.values("item", "concept").distinct().count(),
        "validation": validation,
        "corrected": most_corrected(ontology),
    }


def _count(ontology: Ontology, snapshot: Snapshot) -> dict[str, Any]:
    examples, tagged = _examples_by_concept(ontology, snapshot), machine_tags(ontology.pk).count()
    return {
        "examples": example_tags(ontology.pk).values("item").distinct().count(),
        "concepts": len(examples),
        "tagged": tagged,
        "untagged": count_untagged(ontology) - tagged,
        **_short_of_examples(snapshot, examples),
    }


def most_corrected(ontology: Ontology) -> list[dict[str, Any]]:
    """The concepts that people most often take off items, each with what they most often say instead."""
    snapshot = snapshot_of(ontology)
    survivor = snapshot.structure.survivor
    said = Correction.objects.filter(ontology=ontology, previous__isnull=False).exclude(previous=F("concept"))
    instead: dict[int, Counter[int]] = defaultdict(Counter)
    by_participants: Counter[int] = Counter()
    for previous, concept, by_participant, count in said.values_list(
        "previous", "concept", "by_participant"
    ).annotate(Count("pk")):
        if survivor(previous) != survivor(concept):
            instead[survivor(previous)][survivor(concept)] += count
            by_participants[survivor(previous)] += count * by_participant
    return [
        {
            **snapshot.describe_with_parent(key),
            "corrections": instead[key].total(),
            "by_participants": by_participants[key],
            "instead": snapshot.describe(instead[key].most_common(1)[0][0]),
        }
        for key in sorted(instead, key=lambda key: (-instead[key].total(), key))[:LISTED]
    ]


def _examples_by_concept(ontology: Ontology, snapshot: Snapshot) -> Counter[int]:
    target = hierarchy_of(snapshot).target
    counts: Counter[int] = Counter()
    for key, count in example_tags(ontology.pk).values_list("concept").annotate(Count("pk")):
        if key < len(target) and target[key] >= 0:
            counts[int(target[key])] += count
    return counts


def _short_of_examples(snapshot: Snapshot, examples: Counter[int]) -> dict[str, Any]:
    """Concepts with too few, fewest first, and then the leaves with none, which are never assigned."""
    leaves = leaves_of(hierarchy_of(snapshot)).tolist()
    few = sorted(
        (key for key in examples if examples[key] < ENOUGH_EXAMPLES), key=lambda key: (examples[key], key)
    )
    short = few + [key for key in leaves if key not in examples]
    listed = [{**snapshot.describe_with_parent(key), "examples": examples[key]} for key in short[:LISTED]]
    return {"short": listed, "short_count": len(short), "enough_examples": ENOUGH_EXAMPLES}


def _digested(snapshot: Snapshot, report: dict[str, Any]) -> tuple[str, dict[str, Any] | None]:
    return (report["inputs"], _validation(snapshot, report)) if report else ("", None)


def _validation(snapshot: Snapshot, report: dict[str, Any]) -> dict[str, Any]:
    examples = {key: count for key, count, _ in report["concepts"]}
    hardest = sorted(report["concepts"], key=lambda row: ((row[2] + 1) / (row[1] + 2), row[0]))[:LISTED]
    return {
        **{name: report[name] for name in ("accuracy", "coverage", "examples", "by_author", "thresholds")},
        "confusions": [
            {
                **snapshot.describe_with_parent(key),
                "taken_for": snapshot.describe_with_parent(other),
                "count": count,
                "examples": examples[key],
            }
            for key, other, count in report["confusions"]
        ],
        "hardest": [
            {**snapshot.describe_with_parent(key), "examples": count, "right": right}
            for key, count, right in hardest
            if right < count
        ],
    }
