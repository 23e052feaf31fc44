"""The actions in use and the span of event times, which must be found anew when events are taken away."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Max, Min, QuerySet

from propagation.imports.writer import locked
from propagation.models import Batch, Event, FeedbackState

# How often a reading of every event begins again, because others took events away, before it takes the lock.
UNLOCKED_TRIES = 3

Span = tuple[str, float, float]  # an action, with its first and last time


def published_between(ontology_id: int, after: int, until: int) -> QuerySet[Batch]:
    return Batch.objects.filter(ontology_id=ontology_id, version__gt=after, version__lte=until)


def spans_of(batches: QuerySet[Batch]) -> list[Span]:
    events = Event.objects.filter(batch__in=batches, duplicate=False)
    return list(events.values_list("action").annotate(Min("time"), Max("time")))


def set_summary(state: FeedbackState, spans: list[Span]) -> None:
    state.actions = sorted({action for action, _, _ in spans if action})
    state.oldest_event = min((oldest for _, oldest, _ in spans), default=None)
    state.newest_event = max((newest for _, _, newest in spans), default=None)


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
