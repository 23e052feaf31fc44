"""Random people who stand for many. The same people give the same sample each time."""

import numpy as np

from ontology_admin.models import Ontology
from propagation.engine.arrays import Ints
from propagation.profiles.histories import event_counts

SMALLEST_SAMPLE = 100


def spread_out(size: int, wanted: int) -> Ints:
    """At most `wanted` of the numbers below `size`, rising."""
    if size <= wanted:
        return np.arange(size)
    return np.sort(np.random.default_rng(0).choice(size, wanted, replace=False))


def with_at_most(events: int, ontology: Ontology, people: Ints) -> Ints:
    """All of `people`, or a sample that has about so many events, and that one more event rarely changes."""
    total = int(event_counts(ontology, people).sum())
    if total <= events:
        return people
    size = int(float(f"{len(people) * events / total:.2g}"))
    return people[spread_out(len(people), max(size, SMALLEST_SAMPLE))]
