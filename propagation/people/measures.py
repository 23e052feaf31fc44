"""Each person's interest in a few branches, on scales that can be compared."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from propagation.engine import Evidence
from propagation.engine.arrays import Floats, Ints, Mask
from propagation.profiles.setup import Setup

MEASURES = {
    "relative": (
        "Compared with everyone",
        "Colour is a person's mean interest over each branch, divided by their overall interest so that "
        "busy and quiet people compare, in standard deviations from everyone's mean for that branch.",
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
WORK_LIMIT = 1.5e9
SWEEP_COST, SWEEP_COST_PER_CONCEPT = 40_000, 15
TABLE_COST_PER_CONCEPT, TABLE_COST_PER_SOURCE_AND_CONCEPT = 15, 0.4
FEWEST_SAMPLED = 200


class Interests(NamedTuple):
    """People × concepts, and each person's mean absolute interest over the whole context."""

    own: Floats
    branch: Floats
    overall: Floats

    @property
    def shares(self) -> Floats:
        return self.branch / np.where(self.overall > 0, self.overall, 1)[:, None]


def affordable_people(evidence: Evidence) -> int:
    """How many whole profiles one request may compute."""
    return max(FEWEST_SAMPLED, int(WORK_LIMIT / min(_costs(evidence))))


def interests_of(setup: Setup, evidence: Evidence, people: Ints, concepts: Ints) -> Interests:
    from scipy.sparse import csr_array

    scope = setup.scope
    relevant, place = np.flatnonzero(scope.relevant), np.cumsum(scope.relevant) - 1
    branches = [place[scope.branch(concept)] for concept in concepts]
    sizes = np.array([len(branch) for branch in branches])
    entries = np.repeat(1 / sizes, sizes), np.concatenate(branches), np.append(0, np.cumsum(sizes))
    averaging = csr_array(entries, shape=(len(concepts), len(relevant)))
    parts = [
        (block[:, place[concepts]], (averaging @ block.T).T, np.abs(block).mean(axis=1))
        for block in _profile_blocks(setup, evidence, people, relevant)
    ]
    return Interests(*map(np.concatenate, zip(*parts, strict=True)))


def standardised(shares: Floats, everyone: Floats, has_feedback: Mask) -> Floats:
    """Standard deviations from everyone's mean.

    A branch without feedback holds only faint echoes of the others. Its own deviation would blow those up
    to full colour, so it takes the largest one.
    """
    deviation = everyone.std(axis=0)
    deviation = np.where(has_feedback, deviation, deviation.max())
    varies = deviation > 1e-9 * np.abs(everyone).max()
    return (shares - everyone.mean(axis=0)) / np.where(varies, deviation, np.inf)


def robust_limit(values: Floats) -> float:
    """The end of a colour scale that a few extreme cells do not wash out."""
    sizes = np.abs(values[values != 0])
    return float(np.quantile(sizes, 0.97)) if len(sizes) else 1.0


def _costs(evidence: Evidence) -> tuple[float, float]:
    """Of one person's profile: by a sweep of their own, and by a table of distances that many share."""
    size = len(evidence.scope.node)
    sources = len(evidence.concept) / max(1, np.count_nonzero(np.diff(evidence.start)))
    table = size * (TABLE_COST_PER_CONCEPT + sources * TABLE_COST_PER_SOURCE_AND_CONCEPT)
    table_fits = size * size <= BLOCK_CELLS  # it is built again for every block of people
    return SWEEP_COST + size * SWEEP_COST_PER_CONCEPT, table if table_fits else np.inf


def _profile_blocks(setup: Setup, evidence: Evidence, people: Ints, concepts: Ints) -> Iterator[Floats]:
    by_sweep, by_table = _costs(evidence)
    step = max(1, BLOCK_CELLS // len(concepts))
    for first in range(0, len(people), step):
        block = people[first : first + step]
        if by_table < by_sweep:
            yield setup.model.matrix(evidence, block, concepts)
        else:
            yield np.array([setup.model.profile(evidence, person).interest[concepts] for person in block])
