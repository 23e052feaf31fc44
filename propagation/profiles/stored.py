"""Stored events, tags and declarations as the engine's columns. People and items are primary keys here."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import IntegerField, QuerySet
from django.db.models.functions import Cast
from numpy.typing import NDArray

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine import Declarations, EventLog, Tags
from propagation.models import Declaration, Event, Tag
from propagation.profiles.columns import Columns
from propagation.profiles.estimates import without_overtaken

FETCH_ROWS = 500  # few enough that rows die young, which spares the garbage collector its long passes
FETCHES_PER_PART = 400
_FIELDS: dict[str, Any] = {
    "version": "batch__version",
    "estimated": Cast("batch__estimated", IntegerField()),  # spares each row a conversion
    **{name: name for name in ("pk", "person", "concept", "item", "value", "rating", "low", "high", "time")},
    "action": "action",
}

_tags: Memo[Tags] = Memo(size=8)


def load_events(events: QuerySet[Event]) -> EventLog:
    return without_overtaken(load_columns(events)).log()


def load_columns(events: QuerySet[Event], actions: Sequence[str] = ()) -> Columns:
    """In the order of publication, without the rows that only score an item's quality.

    Their list of actions begins with `actions`.
    """
    events = events.exclude(quality__isnull=False, action="", value=None, rating=None)
    codes = {name: code for code, name in enumerate(actions)}
    fetches = (
        np.array([*numbers, [codes.setdefault(name, len(codes)) for name in names]], float)
        for *numbers, names in _column_blocks(events.values_list(*_FIELDS.values()))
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
    return Declarations(*_columns(declarations.order_by("pk"), "person", "concept", "level", "start", "end"))


def _columns(rows: QuerySet[Any], *fields: str) -> NDArray[np.float64]:
    blocks = (np.array(block, float) for block in _column_blocks(rows.values_list(*fields)))
    return np.hstack([np.empty((len(fields), 0)), *blocks])


def _column_blocks(rows: QuerySet[Any, Any]) -> Iterator[list[tuple[Any, ...]]]:
    remaining = rows.iterator(chunk_size=FETCH_ROWS)
    while block := list(islice(remaining, FETCH_ROWS)):
        yield list(zip(*block, strict=True))


def all_events(ontology: Ontology, *, estimated: bool = True) -> EventLog:
    """Published events, with or without estimated ones."""
    from propagation.profiles.ledger import ledger_of

    return ledger_of(ontology).log(estimated=estimated)
