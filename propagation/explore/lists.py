"""Top lists, and the concepts that a what-if moves in them."""

from typing import Any

import numpy as np

from core.errors import InputError
from propagation.engine import Hierarchy, rank
from propagation.engine.arrays import Floats, Ints, Mask
from propagation.engine.ranking import PRECISION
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
    among, setup = chosen_concepts(after, level), after.group.setup
    hierarchy = setup.scope.hierarchy
    near = np.union1d(*(rank(measure.values, hierarchy, among, MOVERS_WITHIN) for measure in (before, after)))
    was, now = (_places(measure.values, hierarchy, among, near) for measure in (before, after))
    order = np.lexsort((now, now - was))

    def listed(rows: Ints) -> list[dict[str, Any]]:
        return [{**setup.snapshot.describe(near[r]), "before": was[r], "after": now[r]} for r in rows[:count]]

    return {"gains": listed(order[(now < was)[order]]), "losses": listed(order[(now > was)[order]][::-1])}


def _places(values: Floats, hierarchy: Hierarchy, among: Mask, concepts: Ints) -> Ints:
    """Where `rank` would put each of `concepts`, counted from 1, without ranking all the others."""
    keys, ids = -np.rint(values * PRECISION), hierarchy.id_order
    rivals, rival_ids = keys[among], ids[among]
    ordered = np.sort(rivals)
    ahead = np.searchsorted(ordered, keys[concepts], "left")
    through_ties = np.searchsorted(ordered, keys[concepts], "right")
    for key in np.unique(keys[concepts][through_ties - ahead > 1]):
        tied = keys[concepts] == key
        ahead[tied] += np.searchsorted(np.sort(rival_ids[rivals == key]), ids[concepts[tied]])
    return ahead + 1
