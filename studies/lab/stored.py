"""An ontology's stored feedback as data to test on."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine.arrays import Ints
from propagation.profiles.setup import Setup
from propagation.profiles.stored import all_events, tags_of
from studies.evaluation.data import History
from studies.evaluation.protocols import obstacles

_obstacles: Memo[dict[str, str]] = Memo(size=16)


class DataVersion(NamedTuple):
    revision: int
    structure_version: int
    version: int
    epoch: int
    tags_version: int
    events: int
    at: float

    def is_current(self, ontology: Ontology) -> bool:
        return self.version == ontology.feedback.version and not self.lost_by(ontology)

    def lost_by(self, ontology: Ontology) -> str:
        """Why this data can no longer be read, or "". New events are no obstacle: they come after the old."""
        if self.structure_version != ontology.structure_version:
            return "the hierarchy has been edited"
        if self.epoch != ontology.feedback.epoch:
            return "feedback has been removed"
        return (
            "the items' concepts have changed" if self.tags_version != ontology.feedback.tags_version else ""
        )


class Stored(NamedTuple):
    history: History
    person_pks: Ints
    version: DataVersion


def load(setup: Setup, events: int | None = None) -> Stored:
    """The first `events` events, or all. Only people who have any are numbered. Drawn interests stay out."""
    ontology, state = setup.ontology, setup.ontology.feedback
    log = all_events(ontology, estimated=False).take(slice(events))
    pks, person = np.unique(log.person, return_inverse=True)
    log = replace(log, person=person, people=len(pks))
    counters = (state.version, state.epoch, state.tags_version)
    version = DataVersion(setup.snapshot.revision, ontology.structure_version, *counters, len(log), setup.at)
    return Stored(History(setup.scope, log, tags_of(ontology), setup.weights, setup.at), pks, version)


def data_key(setup: Setup) -> Hashable:
    """Names what `load` gives."""
    ontology = setup.ontology
    return ontology.uid, ontology.feedback.version, setup.scope, frozenset(setup.weights.items()), setup.at


def obstacles_in(setup: Setup) -> dict[str, str]:
    return _obstacles.get(data_key(setup), lambda: obstacles(load(setup).history))
