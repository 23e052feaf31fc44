"""Top lists, and the concepts that a what-if moves in them."""

from typing import Any

import numpy as np

from core.errors import InputError
from propagation.engine import rank
from propagation.engine.arrays import Ints, Mask
from propagation.explore.measure import Measure

# Far down a list, large jumps in rank mean nothing. A mover is this near the top, before or after.
MOVERS_WITHIN = 100


def chosen_concepts(measure: Measure, level: str) -> Mask:
    """`level` is empty for all, a number, `leaves`, or `new` for those with no feedback of their own."""
    scope = measure.group.setup.scope
    if not level:
        return scope.relevant
    if level == "leaves":
        return scope.is_leaf
    if level == "new":
        return scope.relevant & ~measure.is_direct
    if level.isdecimal() and len(level) < 9:
        return np.equal(scope.level, int(level))
    raise InputError(f"level must be a whole number, “leaves” or “new”, not “{level}”.")


def top_concepts(measure: Measure, level: str, count: int) -> Ints:
    return rank(measure.values, measure.group.setup.scope.hierarchy, chosen_concepts(measure, level), count)


def movers(after: Measure, before: Measure, level: str, count: int) -> dict[str, list[dict[str, Any]]]:
    among = chosen_concepts(after, level)
    was, now = (_places(measure, among) for measure in (before, after))
    near = np.flatnonzero(among & (np.minimum(was, now) <= MOVERS_WITHIN))
    near = near[np.lexsort((now[near], now[near] - was[near]))]
    describe = after.group.setup.snapshot.describe

    def listed(concepts: Ints) -> list[dict[str, Any]]:
        return [{**describe(c), "before": was[c], "after": now[c]} for c in concepts[:count].tolist()]

    return {"gains": listed(near[now[near] < was[near]]), "losses": listed(near[now[near] > was[near]][::-1])}


def _places(measure: Measure, among: Mask) -> Ints:
    order = rank(measure.values, measure.group.setup.scope.hierarchy, among)
    places = np.zeros(len(among), np.int64)
    places[order] = np.arange(1, len(order) + 1)
    return places
