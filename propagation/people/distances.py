"""The concepts of a branch in the order of the hierarchy, for its distance heatmap."""

import numpy as np

from propagation.engine import TOP, Scope
from propagation.engine.arrays import Ints, ints
from propagation.people import branches
from propagation.people.branches import Focus

USUAL_CONCEPTS = 60
MOST_CONCEPTS = 300


def outline(scope: Scope, focus: Focus, limit: int) -> list[tuple[int, int]]:
    """Up to `limit` concepts with their depth, each followed by its descendants and listed once."""
    chosen = _upper_levels(scope, focus, limit)
    waiting = np.zeros(len(scope.node), bool)
    waiting[chosen] = True
    stack, listed = [(focus.concept, -1 if focus.concept == TOP else 0)], []
    while stack:
        concept, depth = stack.pop()
        if concept != TOP:
            if not waiting[concept]:
                continue
            waiting[concept] = False
            listed.append((concept, depth))
        children = scope.children(concept)
        stack += [(child, depth + 1) for child in children[waiting[children]][::-1].tolist()]
    return listed


def _upper_levels(scope: Scope, focus: Focus, limit: int) -> Ints:
    """Level by level. Of the level that no longer fits, the concepts with the largest branches."""
    level = ints([focus.concept])
    chosen = level[level != TOP]
    while len(level) and len(chosen) < limit:
        level = np.setdiff1d(branches.distinct(map(scope.children, level)), chosen)
        level = branches.heaviest_first(scope, level, scope.leaf_count[level], focus.pinned)
        level = level[: limit - len(chosen)]
        chosen = np.concatenate([chosen, level])
    return chosen
