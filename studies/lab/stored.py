"""An ontology's stored feedback as data to test on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ontology_admin.models import Ontology
from propagation.engine import EventLog
from propagation.engine.arrays import Ints, places_in
from propagation.models import Event
from propagation.profiles.ledger import ledger_of
from propagation.profiles.setup import Setup
from propagation.profiles.stored import load_events, tags_of
from studies.evaluation.data import History
from studies.models import Respondent


class DataVersion(NamedTuple):
    revision: int
    structure_version: int
    version: int
    epoch: int
    tags_version: int
    events: int
    at: float
    people: int = 0
    last_person: int = 0  # the highest primary key among them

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


def load(setup: Setup, events: int | None = None, questionnaire: int | None = None) -> Stored:
    """The first `events` events, or all, of everybody or of a questionnaire's respondents.

    Estimates and drawn interests stay out.
    """
    ontology, state = setup.ontology, setup.ontology.feedback
    if questionnaire is None:
        log = ledger_of(ontology).log(estimated=False)
    else:
        people = Respondent.objects.filter(questionnaire=questionnaire).values("person")
        theirs = Event.objects.filter(person__in=people, duplicate=False, batch__estimated=False)
        log = load_events(theirs.filter(batch__version__lte=state.version))
    history, pks = as_history(setup, log.take(slice(events)))
    counters = (ontology.structure_version, state.version, state.epoch, state.tags_version, len(history.log))
    version = DataVersion(setup.snapshot.revision, *counters, setup.at, len(pks), int(pks.max(initial=0)))
    return Stored(history, pks, version)


def as_history(setup: Setup, log: EventLog) -> tuple[History, Ints]:
    """Only people who have events are numbered. Their primary keys come with it."""
    pks = np.flatnonzero(np.bincount(log.person))
    log = replace(log, person=places_in(pks, log.person), people=len(pks))
    return History(setup.scope, log, tags_of(setup.ontology), setup.weights, setup.at), pks
