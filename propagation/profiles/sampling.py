"""Random people who stand for many. The same people give the same sample each time."""

from ontology_admin.models import Ontology
from propagation.engine.arrays import Ints
from propagation.profiles.histories import event_counts
from propagation.profiles.picking import spread_out

SMALLEST_SAMPLE = 100


def with_at_most(events: int, ontology: Ontology, people: Ints) -> Ints:
    """All of `people`, or a sample that has about so many events, and that one more event rarely changes."""
    total = int(event_counts(ontology, people).sum())
    if total <= events:
        return people
    size = int(float(f"{len(people) * events / total:.2g}"))
    return people[spread_out(len(people), max(size, SMALLEST_SAMPLE))]
