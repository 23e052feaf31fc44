"""Whose profile: one person, a cohort, or nobody yet, perhaps with pretended feedback."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.http import Http404
from numpy.typing import NDArray

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine import Declarations, EventLog, Evidence, Explanation, Profile, gather
from propagation.models import Declaration, Event, Person
from propagation.profiles.roster import Members, roster_of
from propagation.profiles.setup import Setup
from propagation.profiles.stored import all_events, load_declarations, load_events, tags_of


class Pretended(NamedTuple):
    """An action that is tried out and never stored."""

    concept: int
    action: str


class History(NamedTuple):
    """What some people did and declared, with the people numbered from 0."""

    log: EventLog
    declarations: Declarations | None


Subject = Person | Members | None

_own_histories: Memo[History] = Memo(size=64)
_whole_histories: Memo[History] = Memo(size=3)
_own_evidence: Memo[Evidence] = Memo(size=32)
_whole_evidence: Memo[Evidence] = Memo(size=6)
_profiles: Memo[Profile] = Memo(size=12)


def person_named(ontology: Ontology, ident: str) -> Person:
    try:
        return Person.objects.published(ontology.pk).get(ontology=ontology, ident=ident)
    except Person.DoesNotExist:
        raise Http404(f"There is no person “{ident}”.") from None


def own_history(ontology: Ontology, person: Person) -> History:
    """One person's history, as person 0."""

    def load() -> History:
        log = load_events(Event.objects.published(ontology.pk).filter(person=person))
        drawn = load_declarations(Declaration.objects.filter(person=person))
        return History(replace(log, person=log.person * 0, people=1), replace(drawn, person=drawn.person * 0))

    return _own_histories.get((ontology.uid, ontology.feedback.version, person.pk), load)


def whole_history(ontology: Ontology, *, estimated: bool = True) -> History:
    """Everybody's history, with people numbered as on the roster."""

    def load() -> History:
        log, roster = all_events(ontology, estimated=estimated), roster_of(ontology)
        log = replace(log, person=roster.numbers(log.person), people=len(roster))
        drawn = load_declarations(Declaration.objects.filter(person__ontology=ontology))
        drawn = replace(drawn, person=roster.numbers(drawn.person))
        return History(log if log.person.min(initial=0) >= 0 else log.take(log.person >= 0), drawn)

    return _whole_histories.get((ontology.uid, ontology.feedback.version, estimated), load)


def evidence_from(setup: Setup, history: History) -> Evidence:
    tags = tags_of(setup.ontology) if history.log.item.max(initial=-1) >= 0 else None
    options = {"weights": setup.weights, "at": setup.at, "tags": tags, "declarations": history.declarations}
    return gather(history.log, setup.scope, setup.parameters, **options)  # type: ignore[arg-type]


def whole_evidence(setup: Setup) -> Evidence:
    """Everybody's evidence, with people numbered as on the roster."""
    return _whole_evidence.get(
        setup.evidence_key, lambda: evidence_from(setup, whole_history(setup.ontology))
    )


@dataclass(frozen=True, eq=False)
class Group:
    """A subject under a setup. For a cohort every answer is the mean over its members."""

    setup: Setup
    subject: Subject
    pretended: Sequence[Pretended] = ()

    @cached_property
    def people(self) -> NDArray[np.int64]:
        """The subject's rows in `evidence`."""
        return self.subject.people if isinstance(self.subject, Members) else np.zeros(1, np.int64)

    @cached_property
    def evidence(self) -> Evidence:
        is_cohort = isinstance(self.subject, Members)
        if is_cohort and not self.pretended:
            return whole_evidence(self.setup)
        memo = _whole_evidence if is_cohort else _own_evidence
        return memo.get((self.setup.evidence_key, self.key), lambda: evidence_from(self.setup, self.history))

    @cached_property
    def profile(self) -> Profile:
        model = self.setup.model
        return _profiles.get((self.setup.key, self.key), lambda: model.profile(self.evidence, self.people))

    def explain(self, concept: int, limit: int | None) -> Explanation:
        return self.setup.model.explain(self.evidence, self.people, concept, limit)

    @cached_property
    def key(self) -> Hashable:
        """Names the subject in caches."""
        who = self.subject.pk if isinstance(self.subject, Person) else self.subject and self.people.tobytes()
        return who, tuple(self.pretended)

    @cached_property
    def history(self) -> History:
        if self.subject is None:
            history = History(EventLog.from_rows([], people=1), None)
        elif isinstance(self.subject, Person):
            history = own_history(self.setup.ontology, self.subject)
        else:
            history = whole_history(self.setup.ontology)
        if not self.pretended:
            return history
        once = EventLog.from_rows(action._asdict() for action in self.pretended)
        for_each = once.take(np.tile(np.arange(len(once)), len(self.people)))
        for_each = replace(for_each, person=np.repeat(self.people, len(once)), people=0)
        return history._replace(log=EventLog.concatenate([history.log, for_each]))
