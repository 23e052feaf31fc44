"""What a context, saved or not, makes relevant and what becomes of the feedback in it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from propagation.engine import EventLog, Scope, coverage
from propagation.engine.arrays import Ints
from propagation.profiles.census import censuses_of
from propagation.profiles.setup import Setup
from propagation.profiles.stored import tags_of


def geometry(scope: Scope, c: float | None) -> dict[str, Any]:
    shortest, longest = scope.distance_range(c)
    return {
        "concepts": int(scope.hierarchy.live.sum()),
        "relevant": int(scope.relevant.sum()),
        "deepest": scope.deepest,
        "default_c": scope.default_c,
        "shortest_link": shortest,
        "distance_bound": longest,
        "crossing_distance": scope.crossing_distance(c),
    }


def preview_relevance(setup: Setup, marked: Iterable[str] = ()) -> dict[str, Any]:
    """`marked` are ids of concepts whose level is wanted."""
    scope, index = setup.scope, setup.snapshot.index
    levels = {concept: int(scope.level[index[concept]]) for concept in marked if concept in index}
    return {
        "geometry": geometry(scope, setup.parameters.c),
        "surface": _surface_concepts(setup),
        "levels": {concept: level for concept, level in levels.items() if level >= 0},
    }


def preview_feedback(setup: Setup) -> dict[str, Any]:
    fates, actions = Counter[str](), Counter[str]()
    for _, log, times in censuses_of(setup.ontology):
        fates.update(_fates(setup, log, times))
        actions.update(_events_per_action(log, times))
    return {"feedback": dict(fates), "actions": dict(actions)}


def _surface_concepts(setup: Setup) -> list[dict[str, Any]]:
    scope, snapshot = setup.scope, setup.snapshot
    return [
        {
            **snapshot.describe_with_parent(key := snapshot.index[concept]),
            "specificity": specificity,
            "below": len(scope.branch(key)) - 1,
            "island": key in scope.islands,
        }
        for concept, specificity in setup.surface.items()
    ]


def _fates(setup: Setup, log: EventLog, times: Ints) -> dict[str, int]:
    """The engine's coverage, with weights and the model taken into account. Each event counts once."""
    weightless = np.array([bool(name) and not setup.weights.get(name) for name in (*log.actions, "")])
    unweighted = weightless[log.action] & np.isnan(log.rating)
    fates = asdict(coverage(log, setup.scope, tags_of(setup.ontology), times * ~unweighted))
    if setup.parameters.model == "decay":  # it treats surface concepts like any other
        fates["effective"] += fates["surface"]
        fates["surface"] = 0
    return {**fates, "unweighted": int(times[unweighted].sum()), "total": int(times.sum())}


def _events_per_action(log: EventLog, times: Ints) -> dict[str, int]:
    counts = np.bincount(log.action + 1, times, len(log.actions) + 1)[1:].astype(int).tolist()
    return {action: count for action, count in zip(log.actions, counts, strict=True) if action and count}
