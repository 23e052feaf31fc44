"""How much a concept is used, in counts that name nobody."""

from threading import Lock
from typing import Any

import numpy as np

from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot
from propagation.engine import Tags
from propagation.engine.arrays import Mask
from propagation.profiles.setup import hierarchy_of, scope_of
from propagation.profiles.stored import all_events, tags_of

# A curator who walks through the tree asks many times before the first reading of a long log is done.
_reading = Lock()


def usage_of(ontology: Ontology, snapshot: Snapshot, key: int) -> dict[str, Any]:
    """`own` includes what reaches the concept from those that it replaced. `branch` adds its descendants."""
    key, hierarchy = snapshot.structure.survivor(key), hierarchy_of(snapshot)
    own = hierarchy.target == key
    own[key] = True
    below = scope_of(snapshot, {}).branch(key)
    heir = int(hierarchy.target[key])
    return {
        **snapshot.describe(key),
        "own": counts_for(ontology, own),
        "branch": counts_for(ontology, np.isin(hierarchy.target, below)) if len(below) > 1 else None,
        "counts_for": snapshot.describe(heir) if heir >= 0 else None,
        "contexts": _contexts(ontology, snapshot, key),
    }


def counts_for(ontology: Ontology, concepts: Mask) -> dict[str, int]:
    """An event on an item counts once, however many of the item's tags are among the concepts."""
    with _reading:
        log, tags = all_events(ontology), tags_of(ontology)
    items = _items_about(tags, concepts)
    chosen = np.append(concepts, False).take(np.minimum(log.concept, len(concepts)))
    if len(items):
        chosen |= (log.concept < 0) & np.isin(log.item, items)
    people = np.count_nonzero(np.bincount(log.person[chosen]))
    return {"events": int(chosen.sum()), "people": int(people), "items": len(items)}


def _items_about(tags: Tags, concepts: Mask) -> Any:
    return np.unique(tags.item[np.isin(tags.concept, np.flatnonzero(concepts))])


def _contexts(ontology: Ontology, snapshot: Snapshot, key: int) -> list[dict[str, Any]]:
    """The contexts in which the concept is relevant, and whether it is on the surface that they name."""
    found = []
    for context in ontology.contexts.all():
        scope = scope_of(snapshot, context.surface)
        if scope.relevant[key]:
            on_surface = bool(context.surface and scope.is_surface[key])
            found.append({"id": context.pk, "name": context.name, "surface": on_surface})
    return found
