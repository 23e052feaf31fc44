"""How much a concept is used, in counts that name nobody."""

from typing import Any

import numpy as np

from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot
from propagation.engine.arrays import Mask
from propagation.profiles.ledger import ledger_of
from propagation.profiles.setup import hierarchy_of, scope_of
from propagation.profiles.stored import tags_of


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
    tags = tags_of(ontology)
    people, events = ledger_of(ontology).people_on(concepts, tags)
    return {"events": events, "people": len(people), "items": len(tags.items_about(concepts))}


def _contexts(ontology: Ontology, snapshot: Snapshot, key: int) -> list[dict[str, Any]]:
    """The contexts in which the concept is relevant, and whether it is on the surface that they name."""
    found = []
    for context in ontology.contexts.all():
        scope = scope_of(snapshot, context.surface)
        if scope.relevant[key]:
            on_surface = bool(context.surface and scope.is_surface[key])
            found.append({"id": context.pk, "name": context.name, "surface": on_surface})
    return found
