"""Which concepts a figure shows for a branch, and the way down to it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from propagation.engine import TOP, Scope
from propagation.engine.arrays import Floats, Ints, ints
from propagation.profiles.setup import Setup

TOP_LABEL = "All concepts"


class Focus(NamedTuple):
    """A concept with children, or the implicit top. `pinned` is a child that must be shown."""

    concept: int
    pinned: int | None = None


def relevant_concept(setup: Setup, name: str) -> int:
    key = setup.snapshot.names.resolve(name)
    if not setup.scope.relevant[key]:
        raise InputError(f"“{setup.snapshot.labels[key]}” lies outside this context.")
    return key


def focus_on(setup: Setup, name: str) -> Focus:
    """The whole context if no concept is named. A leaf is shown among its siblings."""
    scope = setup.scope
    if not name:
        return Focus(int(scope.tops[0]) if len(scope.tops) == 1 else TOP)
    key = relevant_concept(setup, name)
    if not scope.is_leaf[key]:
        return Focus(key)
    parents = scope.parents(key)
    return Focus(int(parents[0]) if len(parents) else TOP, key)


def trail(setup: Setup, concept: int) -> list[dict[str, str]]:
    """Breadcrumbs from the top down to the concept. The implicit top has an empty id."""
    way = [] if concept == TOP else [concept]
    while way and len(parents := setup.scope.parents(way[-1])):
        way.append(int(parents[0]))
    has_top = concept == TOP or len(setup.scope.tops) > 1
    top = [{"concept": "", "label": TOP_LABEL}] if has_top else []
    return top + [setup.snapshot.describe(key) for key in reversed(way)]


def describe(setup: Setup, concepts: Iterable[int]) -> list[dict[str, object]]:
    counts, levels = setup.scope.child_count, setup.scope.level
    return [
        {**setup.snapshot.describe_with_parent(key), "level": int(levels[key]), "children": int(counts[key])}
        for key in concepts
    ]


def heaviest_first(scope: Scope, concepts: Ints, weights: Floats, pinned: int | None = None) -> Ints:
    return concepts[np.lexsort((scope.hierarchy.id_order[concepts], -weights, concepts != pinned))]


def distinct(parts: Iterable[Ints]) -> Ints:
    """The parts in one row, each concept at its first place."""
    joined = np.concatenate([ints([]), *parts])
    return joined[np.sort(np.unique(joined, return_index=True)[1])]
