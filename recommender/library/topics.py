"""Items' concepts as the ontology has them today."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from core.errors import InputError
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.engine.arrays import Ints, entries, group_by
from propagation.engine.scope import TOP
from propagation.imports.descriptions import CORRECTED, MACHINE
from propagation.imports.sql import among
from propagation.models import Tag
from propagation.profiles.setup import hierarchy_of, scope_of
from recommender.library.shelf import Shelf

FACETS = 30
SOURCES = {MACHINE: "classifier", CORRECTED: "curator"}


class Topic(NamedTuple):
    key: int
    concept: str
    label: str
    confidence: float
    source: str  # import, classifier or curator


def topic_key(ontology: Ontology, topic: int | str | None) -> int | None:
    """A concept given by key or by name, or the one that took its place. None if none is given."""
    if topic is None or topic == "":
        return None
    snapshot = snapshot_of(ontology)
    key, target = (
        snapshot.names.resolve(topic) if isinstance(topic, str) else topic,
        hierarchy_of(snapshot).target,
    )
    if not 0 <= key < len(target) or target[key] < 0:
        raise InputError("That topic has been removed or deprecated. Choose another.")
    return int(target[key])


def items_below(ontology: Ontology, shelf: Shelf, topic: int) -> Ints:
    """The items, with repeats, that have this concept, a descendant, or one that was merged into those."""
    snapshot = snapshot_of(ontology)
    below = np.flatnonzero(np.isin(hierarchy_of(snapshot).target, scope_of(snapshot, {}).branch(topic)))
    items, concepts = shelf.tags
    return items[np.isin(concepts, below)]


def topics_of(ontology: Ontology, item_pks: Collection[int]) -> dict[int, list[Topic]]:
    """For each item, the surest first."""
    snapshot = snapshot_of(ontology)
    target = hierarchy_of(snapshot).target
    tags = Tag.objects.filter(item__in=among(item_pks), batch__version__isnull=False).order_by(
        "-confidence", "pk"
    )
    found: dict[int, dict[int, Topic]] = defaultdict(dict)
    for item, concept, confidence, kind in tags.values_list("item", "concept", "confidence", "batch__kind"):
        if concept < len(target) and (key := int(target[concept])) >= 0:
            topic = Topic(
                key, snapshot.ids[key], snapshot.labels[key], confidence, SOURCES.get(kind, "import")
            )
            found[item].setdefault(key, topic)
    return {item: list(found[item].values()) for item in item_pks}


def topic_trail(ontology: Ontology, topic: int | None) -> list[dict[str, str]]:
    """From a top concept down to this one."""
    snapshot = snapshot_of(ontology)
    scope, keys = scope_of(snapshot, {}), [] if topic is None else [topic]
    while keys and len(parents := scope.parents(keys[-1])):
        keys.append(int(parents[scope.level[parents].argmin()]))
    return [snapshot.describe(key) for key in reversed(keys)]


def narrower_topics(ontology: Ontology, shelf: Shelf, topic: int | None, items: Ints) -> list[dict[str, Any]]:
    """The topic's children that hold most of these items, with their counts."""
    snapshot = snapshot_of(ontology)
    scope, target = scope_of(snapshot, {}), hierarchy_of(snapshot).target
    children = scope.children(TOP if topic is None else topic)
    while topic is None and len(children) == 1 and len(lower := scope.children(children[0])):
        children = lower
    tagged, concepts = shelf.tags
    wanted = np.isin(tagged, items) & (concepts < len(target))
    tagged, concepts = tagged[wanted], target[concepts[wanted]]
    tagged, concepts = tagged[concepts >= 0], concepts[concepts >= 0]
    weight = scope.branch_mean(np.bincount(concepts, minlength=len(target)).astype(float), children)
    weight = weight * scope.leaf_count[children]  # about the number of tags, to choose which to count
    starts, by_concept = group_by(concepts, len(target))
    counted: list[dict[str, Any]] = []
    for child in children[np.argsort(-weight)[: min(2 * FACETS, np.count_nonzero(weight))]].tolist():
        below = tagged[by_concept[entries(starts, scope.branch(child))]]
        counted.append(
            {**snapshot.describe(child), "count": np.count_nonzero(np.bincount(below - below.min()))}
        )
    return sorted(counted, key=lambda facet: (-facet["count"], facet["label"]))[:FACETS]
