"""A few people picked at random, with only their own events read."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine.arrays import Ints
from propagation.models import Declaration, Event
from propagation.profiles.groups import History
from propagation.profiles.roster import roster_of
from propagation.profiles.stored import load_declarations, load_events


class Sample(NamedTuple):
    people: Ints  # numbered as on the roster, here and in the history
    history: History


_samples: Memo[Sample] = Memo(size=4)


def sample_of(ontology: Ontology, size: int) -> Sample:
    def load() -> Sample:
        roster = roster_of(ontology)
        people = np.sort(np.random.default_rng(0).permutation(len(roster))[:size])
        pks = roster.pks[people].tolist()
        # Not `published`, with which SQLite would go through all the ontology's events.
        log = load_events(Event.objects.filter(person__in=pks, duplicate=False, batch__version__lte=version))
        drawn = load_declarations(Declaration.objects.filter(person__in=pks))
        log = replace(log, person=roster.numbers(log.person), people=len(roster))
        return Sample(people, History(log, replace(drawn, person=roster.numbers(drawn.person))))

    version = ontology.feedback.version
    return _samples.get((ontology.uid, version, size), load)
