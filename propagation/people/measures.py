"""Each person's interest in a few branches, on scales that can be compared."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from propagation.engine import Evidence
from propagation.engine.arrays import Floats, Ints, Mask
from propagation.profiles.setup import Setup

MEASURES = {
    "relative": (
        "Compared with everyone",
        "Orange marks a branch that takes more of a person's interest here than of everyone's, and blue one "
        "that takes less; 1 is the usual difference among people with feedback in that branch.",
    ),
    "branch": (
        "Branch mean",
        "Colour is a person's mean interest over each concept and all below it, on one scale for all.",
    ),
    "interest": (
        "Concept alone",
        "Colour is a person's interest in each concept itself, on one scale for all.",
    ),
}

BLOCK_CELLS = 1_000_000
# Rough costs in nanoseconds. They choose the method and the size of a sample, the same on every machine.
WORK_LIMIT = 0.5e9
SWEEP_COST, SWEEP_COST_PER_CONCEPT = 40_000, 15
TABLE_COST_PER_CONCEPT, TABLE_COST_PER_SOURCE_AND_CONCEPT = 15, 0.4
CROSSING_COST = 1  # of one source through one concept that has several parents or lies above one
FEWEST_SAMPLED = 100


class Interests(NamedTuple):
    """People × concepts, and each person's mean absolute interest over the parent's branch."""

    own: Floats
    branch: Floats
    overall: Floats
    touched: Mask  # whether the person has feedback in the branch

    @property
    def shares(self) -> Floats:
        return self.branch / np.where(self.overall > 0, self.overall, 1)[:, None]


def affordable_people(evidence: Evidence) -> int:
    """How many whole profiles one request may compute."""
    return max(FEWEST_SAMPLED, int(WORK_LIMIT / min(_costs(evidence))))


def has_feedback_in(evidence: Evidence, concepts: Ints) -> Mask:
    """For each person, whether any of their feedback lies on these concepts."""
    inside = np.zeros(len(evidence.scope.node), bool)
    inside[concepts] = True
    return np.diff(np.append(0, np.cumsum(inside[evidence.concept]))[evidence.start]) > 0


def interests_of(setup: Setup, evidence: Evidence, people: Ints, parent: int, concepts: Ints) -> Interests:
    """`concepts` lie in the branch of `parent`."""
    scope = setup.scope
    within, branches = scope.branch(parent), [scope.branch(concept) for concept in concepts]
    sizes = np.array([len(branch) for branch in branches])
    entries = np.repeat(1 / sizes, sizes), np.concatenate(branches), np.append(0, np.cumsum(sizes))
    averaging = csr_array(entries, shape=(len(concepts), len(scope.node)))
    places, averaging_within = np.searchsorted(within, concepts), averaging[:, within]
    parts = [
        (block[:, places], (averaging_within @ block.T).T, np.abs(block).mean(axis=1))
        for block in _profile_blocks(setup, evidence, people, within)
    ]
    own, branch, overall = map(np.concatenate, zip(*parts, strict=True))
    marks = np.ones(len(evidence.concept)), evidence.concept, evidence.start
    feedback = csr_array(marks, shape=(evidence.people, len(scope.node)))[people]
    return Interests(own, branch, overall, (feedback @ averaging.T).toarray() > 0)


def compared(people: Interests, everyone: Interests) -> Floats:
    """Each share less everyone's mean, in units of the branch's usual difference from that mean.

    That is the root mean square over the people with feedback in the branch, and at least the one over all.
    A plain standard deviation would blow up the faint echoes in a rarely touched branch to full colour.
    For the same reason, a branch that nobody has touched takes the largest unit.
    """
    shares = everyone.shares
    squares, touching = (shares - shares.mean(axis=0)) ** 2, everyone.touched.sum(axis=0)
    among_touching = (squares * everyone.touched).sum(axis=0) / np.maximum(touching, 1)
    unit = np.sqrt(np.maximum(among_touching, squares.mean(axis=0)))
    unit[touching == 0] = unit.max()
    varies = unit > 1e-9 * np.abs(shares).max()
    return (people.shares - shares.mean(axis=0)) / np.where(varies, unit, np.inf)


def robust_limit(values: Floats) -> float:
    """The end of a colour scale that a few extreme cells do not wash out."""
    sizes = np.abs(values[values != 0])
    return float(np.quantile(sizes, 0.97)) if len(sizes) else 1.0


def _costs(evidence: Evidence) -> tuple[float, float]:
    """Of one person's profile: by a sweep of their own, and by a table of distances that many share."""
    size, core = len(evidence.scope.node), evidence.scope.layout.core
    sources = len(evidence.concept) / max(1, int(np.count_nonzero(np.diff(evidence.start))))
    table = size * (TABLE_COST_PER_CONCEPT + sources * TABLE_COST_PER_SOURCE_AND_CONCEPT)
    crossing = min(sources, core) * core * CROSSING_COST
    table_fits = size * size <= BLOCK_CELLS  # it is built again for every block of people
    return SWEEP_COST + size * SWEEP_COST_PER_CONCEPT + crossing, table if table_fits else np.inf


def _profile_blocks(setup: Setup, evidence: Evidence, people: Ints, concepts: Ints) -> Iterator[Floats]:
    by_sweep, by_table = _costs(evidence)
    step = max(1, BLOCK_CELLS // len(concepts))
    for first in range(0, len(people), step):
        block = people[first : first + step]
        if by_table < by_sweep:
            yield setup.model.matrix(evidence, block, concepts)
        else:
            yield np.array([setup.model.profile(evidence, person).interest[concepts] for person in block])
