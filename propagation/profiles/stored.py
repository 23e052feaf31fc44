"""Stored events, tags and declarations as the engine's columns. People and items are primary keys here."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine import Declarations, EventLog, Tags
from propagation.models import Declaration, Event, Tag

FETCH_ROWS = 500  # few enough that rows die young, which spares the garbage collector its long passes
_NUMBERS = ("batch__version", "pk", "person", "concept", "item", "value", "rating", "low", "high", "time")


@dataclass(frozen=True)
class _Loaded:
    epoch: int
    version: int
    log: EventLog


_whole_logs: Memo[_Loaded] = Memo(size=4)
_tags: Memo[Tags] = Memo(size=8)


def load_events(events: QuerySet[Event]) -> EventLog:
    """In the order of publication, without the rows that only score an item's quality."""
    events = events.exclude(quality__isnull=False, action="", value=None, rating=None)
    codes: dict[str, int] = {}
    blocks = [np.empty((len(_NUMBERS) + 1, 0))]
    for *numbers, actions in _column_blocks(events.values_list(*_NUMBERS, "action")):
        blocks.append(np.array([*numbers, [codes.setdefault(name, len(codes)) for name in actions]], float))
    table = np.concatenate(blocks, axis=1)
    table = table[2:, np.lexsort((table[1], table[0]))]
    np.nan_to_num(table[:3], copy=False, nan=-1)
    return EventLog(**dict(zip((*_NUMBERS[2:], "action"), table, strict=True)), actions=list(codes), people=0)


def all_events(ontology: Ontology, *, estimated: bool = True) -> EventLog:
    """Published events, with or without estimated ones. Only batches newer than the last call are read."""
    state = ontology.feedback
    estimated = estimated or not ontology.batches.filter(estimated=True, version__isnull=False).exists()
    known = _whole_logs.peek((ontology.uid, estimated))
    if known and known.epoch == state.epoch and known.version == state.version:
        return known.log
    events = Event.objects.published(ontology.pk).filter(batch__version__lte=state.version)
    if not estimated:
        events = events.filter(batch__estimated=False)
    if known and known.epoch == state.epoch and known.version < state.version:
        log = EventLog.concatenate([known.log, load_events(events.filter(batch__version__gt=known.version))])
    else:
        log = load_events(events)
    return _whole_logs.put((ontology.uid, estimated), _Loaded(state.epoch, state.version, log)).log


def tags_of(ontology: Ontology) -> Tags:
    def load() -> Tags:
        return Tags(*_columns(Tag.objects.published(ontology.pk), "item", "concept", "confidence"))

    return _tags.get((ontology.uid, ontology.feedback.tags_version), load)


def load_declarations(declarations: QuerySet[Declaration]) -> Declarations:
    return Declarations(*_columns(declarations.order_by("pk"), "person", "concept", "level", "start", "end"))


def _columns(rows: QuerySet[Any], *fields: str) -> NDArray[np.float64]:
    return np.array(list(rows.values_list(*fields)), float).reshape(-1, len(fields)).T


def _column_blocks(rows: QuerySet[Any, Any]) -> Iterator[list[tuple[Any, ...]]]:
    remaining = rows.iterator(chunk_size=FETCH_ROWS)
    while block := list(islice(remaining, FETCH_ROWS)):
        yield list(zip(*block, strict=True))
