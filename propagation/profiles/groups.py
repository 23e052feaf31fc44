"""Whose profile: one person, a cohort, or nobody yet, perhaps with pretended feedback."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet
from django.http import Http404
from numpy.typing import NDArray

from core.memo import Memo
from core.prepared import Prepared
from ontology_admin.models import Ontology
from propagation.engine import EventLog, Evidence, Explanation, Profile
from propagation.models import Person
from propagation.profiles.histories import History, evidence_from, evidence_of, history_of, own_history
from propagation.profiles.roster import Members
from propagation.profiles.setup import Setup


class Pretended(NamedTuple):
    """An action that is tried out and never stored."""

    concept: int
    action: str


Subject = Person | Members | None

_own_evidence: Memo[Evidence] = Memo(size=32)
_tried_evidence: Memo[Evidence] = Memo(size=2)
_profiles: Memo[Profile] = Memo(size=12)


@Prepared
def _people_named(ontology_id: int, ident: str) -> QuerySet[Person]:
    return Person.objects.published(ontology_id).filter(ontology_id=ontology_id, ident=ident)


def person_named(ontology: Ontology, ident: str) -> Person:
    person = _people_named.one(ontology.pk, ident)
    if person is None:
        raise Http404(f"There is no person “{ident}”.")
    return person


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
            return evidence_of(self.setup, self.people)
        memo = _tried_evidence if is_cohort else _own_evidence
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
            history = history_of(self.setup.ontology, self.people)
        if not self.pretended:
            return history
        once = EventLog.from_rows(action._asdict() for action in self.pretended)
        for_each = once.take(np.tile(np.arange(len(once)), len(self.people)))
        for_each = replace(for_each, person=np.repeat(self.people, len(once)), people=0)
        return history._replace(log=EventLog.concatenate([history.log, for_each]))
