"""Items' concepts as the ontology has them today."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.engine.arrays import Ints
from propagation.imports.descriptions import CORRECTED, MACHINE
from propagation.imports.sql import among
from propagation.models import Tag
from propagation.profiles.setup import hierarchy_of, scope_of
from recommender.library.shelf import Shelf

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
