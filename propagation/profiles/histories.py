"""What one person, some or all did and declared, and the evidence that it makes under a setup."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine import Declarations, EventLog, Evidence, gather
from propagation.engine.arrays import Ints, chunk_starts, places_in
from propagation.engine.joining import joined
from propagation.models import Declaration, Event, Person
from propagation.profiles.columns import Columns
from propagation.profiles.estimates import without_overtaken
from propagation.profiles.ledger import ledger_of
from propagation.profiles.roster import roster_of
from propagation.profiles.setup import Setup
from propagation.profiles.stored import (
    columns_of_person,
    declarations_of_person,
    load_columns,
    load_declarations,
    tags_of,
)

CHUNK_EVENTS = 60_000
LONG_EVENTS = 2_000_000


class History(NamedTuple):
    """What some people did and declared, with the people numbered from 0."""

    log: EventLog
    declarations: Declarations | None


_own_histories: Memo[History] = Memo(size=64)
_own_columns: Memo[tuple[int, Columns]] = Memo(size=64)
_declarations: Memo[Declarations] = Memo(size=4)
_shared_evidence: Memo[Evidence] = Memo(size=6)
_long_evidence: Memo[Evidence] = Memo(size=2)  # 16 bytes an event


def own_history(ontology: Ontology, person: Person) -> History:
    """One person's history, as person 0."""

    def load() -> History:
        log = without_overtaken(_own_events(ontology, person)).log()
        drawn = declarations_of_person(person.pk)
        return History(replace(log, person=log.person * 0, people=1), replace(drawn, person=drawn.person * 0))

    return _own_histories.get((ontology.uid, ontology.feedback.version, person.pk), load)


def _own_events(ontology: Ontology, person: Person) -> Columns:
    """Only what is newer than the last call is read, which matters for a person with a long history."""
    state = ontology.feedback
    key = ontology.uid, state.epoch, person.pk
    version, known = _own_columns.peek(key) or (0, None)
    if known is None or version > state.version:
        columns = columns_of_person(person.pk, state.version)
    else:
        events = Event.objects.filter(person=person, duplicate=False, batch__version__lte=state.version)
        newer = events.filter(batch__in=ontology.batches.filter(version__gt=version))
        columns = Columns.joined([known, load_columns(newer, known.actions)])
    return _own_columns.put(key, (state.version, columns))[1]


def whole_history(ontology: Ontology, *, estimated: bool = True) -> History:
    """Everybody's history in the order of publication, with people numbered as on the roster."""
    roster = roster_of(ontology)
    return _numbered(ontology, ledger_of(ontology).log(estimated=estimated), roster.pks, roster.pks)


def history_of(ontology: Ontology, people: Ints, among: slice = slice(None)) -> History:
    """The history of these people alone, numbered as in that stretch of the roster."""
    pks = roster_of(ontology).pks
    return _numbered(ontology, ledger_of(ontology).log_of(pks[people]), pks[people], pks[among])


def _numbered(ontology: Ontology, log: EventLog, chosen: Ints, listed: Ints) -> History:
    log = replace(log, person=places_in(listed, log.person), people=len(listed))
    drawn = _declarations.get(
        (ontology.uid, ontology.feedback.version),
        lambda: load_declarations(Declaration.objects.filter(person__ontology=ontology)),
    )
    drawers = np.where(np.isin(drawn.person, chosen), places_in(listed, drawn.person), -1)
    return History(
        log if log.person.min(initial=0) >= 0 else log.take(log.person >= 0), replace(drawn, person=drawers)
    )


def event_counts(ontology: Ontology, people: Ints) -> Ints:
    return ledger_of(ontology).sizes(roster_of(ontology).pks[people])


def evidence_from(setup: Setup, history: History) -> Evidence:
    tags = tags_of(setup.ontology) if history.log.item.max(initial=-1) >= 0 else None
    options = {"weights": setup.weights, "at": setup.at, "tags": tags, "declarations": history.declarations}
    return gather(history.log, setup.scope, setup.parameters, **options)  # type: ignore[arg-type]


def whole_evidence(setup: Setup) -> Evidence:
    """Everybody's evidence, with people numbered as on the roster."""
    return evidence_of(setup, np.arange(len(roster_of(setup.ontology))))


def evidence_of(setup: Setup, people: Ints) -> Evidence:
    """A row for everyone on the roster, empty but for `people`, who must be in rising order."""
    memo = _long_evidence if event_counts(setup.ontology, people).sum() > LONG_EVENTS else _shared_evidence
    return memo.get((setup.evidence_key, people.tobytes()), lambda: gather_in_chunks(setup, people))


def gather_in_chunks(
    setup: Setup, people: Ints, progress: Callable[[float], None] = lambda share: None
) -> Evidence:
    """Like `evidence_of`, and not kept. Of a long log only the sums are ever in memory as a whole."""
    ontology, size = setup.ontology, len(roster_of(setup.ontology))
    firsts = chunk_starts(event_counts(ontology, people), CHUNK_EVENTS)

    def chunk(members: Ints, start: int, end: int) -> Evidence:
        progress(start / max(size, 1))
        return evidence_from(setup, history_of(ontology, members, slice(start, end)))

    stretches = pairwise([0, *people[firsts].tolist(), size])
    return joined(
        chunk(members, *ends) for members, ends in zip(np.split(people, firsts), stretches, strict=True)
    )
