"""Stored events, tags and declarations as the engine's columns. People and items are primary keys here."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, islice
from typing import Any

import numpy as np
from django.db.models import Field, Func, Q, QuerySet
from numpy.typing import NDArray

from core.memo import Memo
from core.prepared import Prepared
from ontology_admin.models import Ontology
from propagation.engine import Declarations, EventLog, Tags
from propagation.imports.sql import one_of
from propagation.models import Declaration, Event, Tag
from propagation.profiles.columns import Columns
from propagation.profiles.estimates import without_overtaken

FETCH_ROWS = 500  # few enough that rows die young, which spares the garbage collector its long passes
FETCHES_PER_PART = 400
_FIELDS: dict[str, Any] = {
    "version": "batch__version",
    # As a boolean or an integer, Django would convert it row by row.
    "estimated": Func("batch__estimated", template="CAST(%(expressions)s AS integer)", output_field=Field()),
    **{name: name for name in ("pk", "person", "concept", "item", "value", "rating", "low", "high", "time")},
    "action": "action",
}
_ONLY_A_SCORE = Q(quality__isnull=False, action="", value=None, rating=None)
_DECLARED = ("person", "concept", "level", "start", "end")

_tags: Memo[Tags] = Memo(size=8)


def events_since(ontology: Ontology, version: int) -> QuerySet[Event]:
    """Those published after that version, up to `ontology.feedback`."""
    batches = ontology.batches.filter(version__range=(version + 1, ontology.feedback.version))
    # Given a join instead, PostgreSQL takes a new batch for an average one and scans all events.
    return Event.objects.filter(one_of("batch", list(batches.values_list("pk", flat=True))), duplicate=False)


def only_scores(ontology: Ontology) -> QuerySet[Event]:
    """The published events that columns leave out."""
    return events_since(ontology, 0).filter(_ONLY_A_SCORE)


def load_events(events: QuerySet[Event]) -> EventLog:
    return without_overtaken(load_columns(events)).log()


def load_columns(events: QuerySet[Event], actions: Sequence[str] = ()) -> Columns:
    """In the order of publication, without the rows that only score an item's quality.

    Their list of actions begins with `actions`.
    """
    return _columns_of(_event_rows(events).iterator(FETCH_ROWS), actions)


def columns_of_person(person_id: int, version: int) -> Columns:
    """Like `load_columns`, for all of one person's events as of a version."""
    return _columns_of(_events_of.rows(person_id, version), ())


@Prepared
def _events_of(person_id: int, version: int) -> QuerySet[Event, Any]:
    return _event_rows(Event.objects.filter(person=person_id, duplicate=False, batch__version__lte=version))


def _event_rows(events: QuerySet[Event]) -> QuerySet[Event, Any]:
    return events.exclude(_ONLY_A_SCORE).values_list(*_FIELDS.values())


def _columns_of(rows: Iterable[tuple[Any, ...]], actions: Sequence[str]) -> Columns:
    codes = {name: code for code, name in enumerate(actions)}
    fetches = (
        np.array([*numbers, [codes.setdefault(name, len(codes)) for name in names]], float)
        for *numbers, names in _column_blocks(rows)
    )
    parts: list[Columns] = []
    places = []
    while (tables := list(islice(fetches, FETCHES_PER_PART))) or not parts:
        cells = dict(zip(_FIELDS, np.hstack([np.empty((len(_FIELDS), 0)), *tables]), strict=True))
        parts.append(Columns.of(cells, list(codes)))
        places.append(np.array([cells["pk"], cells["version"]]))
    return Columns.joined(parts).take(np.lexsort(np.hstack(places)))


def tags_of(ontology: Ontology) -> Tags:
    def load() -> Tags:
        return Tags(*_columns(Tag.objects.published(ontology.pk), "item", "concept", "confidence"))

    return _tags.get((ontology.uid, ontology.feedback.tags_version), load)


def load_declarations(declarations: QuerySet[Declaration]) -> Declarations:
    return Declarations(*_columns(declarations.order_by("pk"), *_DECLARED))


def declarations_of_person(person_id: int) -> Declarations:
    return Declarations(*np.array(_declared_by.rows(person_id), float).reshape(-1, len(_DECLARED)).T)


@Prepared
def _declared_by(person_id: int) -> QuerySet[Declaration, Any]:
    return Declaration.objects.filter(person=person_id).order_by("pk").values_list(*_DECLARED)


def _columns(rows: QuerySet[Any], *fields: str) -> NDArray[np.float64]:
    fetched = rows.values_list(*fields).iterator(FETCH_ROWS)
    blocks = (np.array(block, float) for block in _column_blocks(fetched))
    return np.hstack([np.empty((len(fields), 0)), *blocks])


def _column_blocks(rows: Iterable[tuple[Any, ...]]) -> Iterator[list[tuple[Any, ...]]]:
    for block in batched(rows, FETCH_ROWS, strict=False):
        yield list(zip(*block, strict=True))
