"""Propagating for everyone in a context: top interests, cohort means and the distances near the top."""

from collections.abc import Callable
from typing import Any

import numpy as np

from propagation.contexts.preview import geometry
from propagation.engine import TOP, Evidence, Scope, rank
from propagation.engine.arrays import Floats, Ints
from propagation.engine.ranking import PRECISION
from propagation.population.chunks import evidence_in_chunks
from propagation.population.results import TopInterests
from propagation.population.sharing import Shared, everyones_top_interests
from propagation.profiles.roster import Members, cohorts_of, roster_of
from propagation.profiles.setup import Setup

FAVOURITES = 3  # how many of a person's top interests count towards the most common ones
MOST_COMMON = 15
TOP_PER_COHORT = 5
MOST_COHORTS = 200
MOST_BRANCHES = 30

Progress = Callable[[float, str], None]


def compute(setup: Setup, progress: Progress) -> tuple[Shared, dict[str, Any]]:
    """Each person's top interests, and a summary that names concepts by key. It needs at least one person."""
    progress(0.0, "Measuring distances")
    scope, roster = setup.scope, roster_of(setup.ontology)
    branches = top_branches(scope)
    c = 1.0 if setup.parameters.model == "decay" else setup.parameters.c  # that model counts steps
    distances = scope.distances(branches, branches, c)
    progress(0.0, "Reading feedback")
    evidence = evidence_in_chunks(setup, roster, lambda done: progress(0.1 * done, ""))
    progress(0.1, "Propagating for everyone")
    shared = everyones_top_interests(setup, evidence, lambda done: progress(0.1 + 0.8 * done, ""))
    tops = shared.tops
    tops.interests[~_is_positive(tops.interests)] = 0
    cohorts = [cohort for cohort in cohorts_of(setup.ontology) if len(cohort.people)]
    return (
        shared,
        {
            "revision": setup.snapshot.revision,
            "as_of": setup.at,
            "people": len(roster),
            "people_with_interests": int((tops.interests > 0).any(axis=1).sum()),
            "geometry": geometry(scope, c),
            "branches": branches.tolist(),
            "distances": np.where(np.isfinite(distances), distances, None).tolist(),  # type: ignore[call-overload]
            "common": _most_common(scope, tops),
            "cohorts": _cohort_means(setup, evidence, cohorts[:MOST_COHORTS], branches, progress),
            "cohorts_left_out": len(cohorts[MOST_COHORTS:]),
        },
    )


def top_branches(scope: Scope) -> Ints:
    """The upper levels in outline order: all that fit, and if those are few, the largest of the next."""
    chosen: list[int] = []
    row = scope.tops
    while len(row) and len(chosen) + len(row) <= MOST_BRANCHES:
        chosen += row.tolist()
        row = np.setdiff1d(np.concatenate([scope.children(concept) for concept in row]), chosen)
    if len(chosen) <= MOST_BRANCHES // 3:
        chosen += rank(scope.leaf_count, scope.hierarchy, row, MOST_BRANCHES - len(chosen)).tolist()
    outline: list[int] = []
    waiting = [TOP]
    while waiting:
        if (concept := waiting.pop()) not in outline:
            outline.append(concept)
            waiting += np.intersect1d(scope.children(concept), chosen)[::-1].tolist()
    return np.array(outline[1:], np.int64)


def _most_common(scope: Scope, tops: TopInterests) -> list[tuple[int, int]]:
    """Concepts, with the number of people who have each among their favourites."""
    favourites = tops.concepts[:, :FAVOURITES][tops.interests[:, :FAVOURITES] > 0]
    people = np.bincount(favourites, minlength=len(scope.node))
    keys = rank(people.astype(float), scope.hierarchy, people > 0, MOST_COMMON)
    return [(int(key), int(people[key])) for key in keys]


def _cohort_means(
    setup: Setup, evidence: Evidence, cohorts: list[Members], branches: Ints, progress: Progress
) -> list[dict[str, Any]]:
    """The first cohort is everyone, with whom the others are compared."""
    means = []
    for number, cohort in enumerate(cohorts):
        progress(0.9 + 0.1 * number / len(cohorts), "Averaging cohorts")
        interest = setup.model.profile(evidence, cohort.people).interest
        if number == 0:
            everyone = interest
        means.append(
            {
                "name": cohort.name,
                "title": cohort.title,
                "people": len(cohort.people),
                "top": _highest(setup.scope, interest),
                "distinctive": _highest(setup.scope, interest - everyone),
                "branch_means": setup.scope.branch_mean(interest, branches).tolist(),
            }
        )
    return means


def _highest(scope: Scope, values: Floats) -> list[tuple[int, float]]:
    keys = rank(values, scope.hierarchy, scope.relevant & _is_positive(values), TOP_PER_COHORT)
    return [(int(key), float(values[key])) for key in keys]


def _is_positive(values: Floats) -> Any:
    """Rounding noise is no interest."""
    return values * PRECISION > 0.5
