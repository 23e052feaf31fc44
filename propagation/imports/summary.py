"""The actions in use and the span of event times, which must be found anew when events are taken away."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.db.models import Max, Min, QuerySet

from propagation.engine.arrays import Floats, numbered
from propagation.imports.sql import one_of
from propagation.imports.writer import locked
from propagation.models import Batch, Event, FeedbackState

# How often a reading of every event begins again, because others took events away, before it takes the lock.
UNLOCKED_TRIES = 3

Span = tuple[str, float, float]  # an action, with its first and last time


def published_between(ontology_id: int, after: int, until: int) -> QuerySet[Batch]:
    return Batch.objects.filter(ontology_id=ontology_id, version__gt=after, version__lte=until)


def spans_among(actions: list[str | None], times: Floats) -> list[Span]:
    names, codes = numbered(actions)
    firsts, lasts = np.full(len(names), np.inf), np.full(len(names), -np.inf)
    np.minimum.at(firsts, codes, times)
    np.maximum.at(lasts, codes, times)
    return list(zip((name or "" for name in names), firsts.tolist(), lasts.tolist(), strict=True))


def spans_of(batches: QuerySet[Batch]) -> list[Span]:
    """Events are read only where a batch has not noted its own spans."""
    noted = dict(batches.values_list("pk", "spans"))
    unknown = [key for key, spans in noted.items() if spans is None]
    events = Event.objects.filter(one_of("batch", unknown), duplicate=False)
    found = events.values_list("action").annotate(Min("time"), Max("time"))
    return [*found, *(tuple(span) for spans in noted.values() for span in spans or ())]


def forget_spans(events: QuerySet[Event]) -> None:
    """Before these events go. Only a span that begins or ends with one of them changes."""
    leaving = set(events.values_list("batch", "action", "time"))
    holders = Batch.objects.filter(one_of("pk", {key for key, _, _ in leaving}), spans__isnull=False)
    outdated = [
        key
        for key, spans in holders.values_list("pk", "spans")
        if any((key, action, end) in leaving for action, *ends in spans or () for end in ends)
    ]
    Batch.objects.filter(one_of("pk", outdated)).update(spans=None)


def widen_summary(state: FeedbackState, spans: list[Span]) -> None:
    times = [*ends for _, *ends in spans]
    times += [end for end in (state.oldest_event, state.newest_event) if end is not None]
    state.actions = sorted({*state.actions, *(action for action, _, _ in spans if action)})
    state.oldest_event, state.newest_event = min(times, default=None), max(times, default=None)


def set_summary(state: FeedbackState, spans: list[Span]) -> None:
    state.actions, state.oldest_event, state.newest_event = [], None, None
    widen_summary(state, spans)


@contextmanager
def summarised(ontology_id: int) -> Iterator[FeedbackState]:
    """The locked state with a true summary, unsaved. Only what arrived meanwhile is read under the lock."""
    for tries_left in reversed(range(UNLOCKED_TRIES)):
        seen = FeedbackState.objects.get(pk=ontology_id)
        spans, read_until = spans_of(published_between(ontology_id, -1, seen.version)), seen.version
        with locked(ontology_id) as state:
            if state.epoch != seen.epoch:
                if tries_left:
                    continue
                spans, read_until = [], -1
            set_summary(state, spans + spans_of(published_between(ontology_id, read_until, state.version)))
            yield state
            return
