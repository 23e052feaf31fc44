"""A few people picked at random, with only their own events read."""

from typing import NamedTuple

from ontology_admin.models import Ontology
from propagation.engine.arrays import Ints
from propagation.profiles.histories import History, history_of
from propagation.profiles.picking import spread_out
from propagation.profiles.roster import roster_of


class Sample(NamedTuple):
    people: Ints  # numbered as on the roster, here and in the history
    history: History


def sample_of(ontology: Ontology, size: int) -> Sample:
    people = spread_out(len(roster_of(ontology)), size)
    return Sample(people, history_of(ontology, people))
