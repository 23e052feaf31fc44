"""Everybody's evidence, read a chunk of people at a time so that the whole log is never in memory."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from django.db.models import Count

from propagation.engine import Evidence
from propagation.engine.arrays import Ints
from propagation.engine.calibrated.observations import joined_rows, without_timeline
from propagation.engine.evidence import Declared
from propagation.models import Declaration, Event
from propagation.profiles.groups import History, evidence_from
from propagation.profiles.roster import Roster
from propagation.profiles.setup import Setup
from propagation.profiles.stored import load_declarations, load_events

CHUNK_EVENTS = 50_000


def evidence_in_chunks(setup: Setup, roster: Roster, progress: Callable[[float], None]) -> Evidence:
    """The same as `whole_evidence`. Only the sums are kept, at 16 bytes for each person and source."""
    chunks = []
    for start, end in pairwise(_boundaries(setup, roster)):
        progress(start / len(roster))
        chunks.append(without_timeline(evidence_from(setup, _history(setup, roster, start, end))))
    return _joined(chunks)


def _joined(chunks: Sequence[Evidence]) -> Evidence:
    drawn = [chunk.declared for chunk in chunks]
    declared = Declared(
        _joined_starts([part.start for part in drawn]),
        np.concatenate([part.concept for part in drawn]),
        np.concatenate([part.level for part in drawn]),
    )
    return replace(
        chunks[0],
        start=_joined_starts([chunk.start for chunk in chunks]),
        concept=np.concatenate([chunk.concept for chunk in chunks]),
        feedback=np.concatenate([chunk.feedback for chunk in chunks]),
        declared=declared,
        unweighted=sum((Counter(chunk.unweighted) for chunk in chunks), Counter()),
        **joined_rows(chunks),
    )


def _joined_starts(starts: Sequence[Ints]) -> Ints:
    return np.append(0, np.cumsum(np.concatenate([np.diff(start) for start in starts])))


def _boundaries(setup: Setup, roster: Roster) -> list[int]:
    """Cuts the roster into runs of about CHUNK_EVENTS events. A person counts as one more."""
    people = setup.ontology.people.values("pk")
    counted = Event.objects.filter(person__in=people).values_list("person").annotate(Count("person"))
    pks, counts = np.array(list(counted), np.int64).reshape(-1, 2).T
    load = 1 + np.bincount(roster.numbers(pks) + 1, counts, len(roster) + 1)[1:]
    chunk_of_person = (np.cumsum(load) - load) // CHUNK_EVENTS
    return [0, *(np.flatnonzero(np.diff(chunk_of_person)) + 1).tolist(), len(roster)]


def _history(setup: Setup, roster: Roster, start: int, end: int) -> History:
    ontology = setup.ontology
    people = ontology.people.filter(pk__range=(roster.pks[start], roster.pks[end - 1])).values("pk")
    # Not `published`: given the ontology's batches, SQLite would read all their events for every chunk.
    events = Event.objects.filter(person__in=people, duplicate=False)
    log = load_events(events.filter(batch__version__lte=ontology.feedback.version))
    log = replace(log, person=roster.numbers(log.person) - start, people=end - start)
    drawn = load_declarations(Declaration.objects.filter(person__in=people))
    drawn = replace(drawn, person=np.maximum(roster.numbers(drawn.person) - start, -1))
    return History(log if log.person.min(initial=0) >= 0 else log.take(log.person >= 0), drawn)
