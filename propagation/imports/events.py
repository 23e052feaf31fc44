"""Storing feedback.

A batch keeps every row that it supplied, and marks as a duplicate each one that a published batch
supplied first. Undoing that batch then only has to lift the marks.

A commit rewrites each index page that it touches, and fingerprints touch them at random. So a long file
is written person by person, which confines a chunk to a stretch of the index by person, and in chunks
that grow with the table, which keeps the pages rewritten for each row about level.
"""

import time
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import F, Max, QuerySet
from numpy.typing import NDArray

from core.bulk import insert_rows
from propagation.engine.arrays import numbered
from propagation.imports.fingerprints import Fingerprints, fingerprints_of
from propagation.imports.sql import among, cache_for, one_of
from propagation.imports.summary import spans_among, widen_summary
from propagation.imports.writer import Subject, Writer, hidden, keys_of
from propagation.models import Batch, Event, FeedbackState, Item, Person
from propagation.reading import FeedbackRows

PLAIN_FIELDS = ("concept", "value", "rating", "low", "high", "quality")
EVENTS_PER_GROWTH = 1_200_000
MOST_GROWTH = 6  # other writers wait for a chunk
FEWEST_FOR_SPANS = 100  # fewer events are read about as quickly as a note of their spans


class EventWriter(Writer):
    chunk_rows = 40_000

    def __init__(
        self, batch: Batch, rows: FeedbackRows, items: dict[str, int], file_digest: str = ""
    ) -> None:
        super().__init__(batch, len(rows), rows.bad_rows)
        self.rows = rows
        self.items = items
        self.file_digest = file_digest
        self.people: dict[str, int] = {}
        self.prepared: dict[str, list[Any]] = {}
        self.now = time.time()
        self.is_duplicate = np.zeros(self.size, bool)
        # What was published when the first duplicates were looked up.
        state = FeedbackState.objects.get(pk=batch.ontology_id)
        self.version, self.epoch = state.version, state.epoch
        self.may_repeat = state.newest_event is not None
        if self.size > self.chunk_rows and connection.vendor == "sqlite":
            stored = Event.objects.aggregate(last=Max("pk"))["last"] or 0
            self.chunk_rows *= min(1 + (stored + self.size) // EVENTS_PER_GROWTH, MOST_GROWTH)

    @cached_property
    def prints(self) -> Fingerprints:
        return fingerprints_of(self.rows, self.batch.ontology.uid.hex, self.file_digest)

    @cached_property
    def _numbered_people(self) -> tuple[list[str], NDArray[np.int32]]:
        """The people's ids, and each row's place among them. New people come in file order."""
        idents, numbers = numbered(self.rows.person)
        if self.size <= self.chunk_rows:
            return idents, numbers
        stored = keys_of(self._everyone, idents)
        order = np.argsort([stored.get(ident, np.inf) for ident in idents], kind="stable")
        return [idents[at] for at in order.tolist()], order.argsort().astype(np.int32)[numbers]

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        """Each person's rows stay in file order."""
        is_long = self.size > self.chunk_rows
        return self._numbered_people[1].argsort(kind="stable") if is_long else np.arange(self.size)

    @cached_property
    def _numbers(self) -> dict[str, NDArray[np.float64]]:
        """The numeric columns in use, with NaN for a blank. Arrays are quicker to read out of order."""
        columns = {name: getattr(self.rows, name) for name in PLAIN_FIELDS}
        columns["item"] = list(map(self.items.get, self.rows.item)) if self.items else []
        times = np.nan_to_num(np.array(self.rows.time, float), nan=self.now)
        return {name: np.array(cells, float) for name, cells in _in_use(columns).items()} | {"time": times}

    @property
    def _everyone(self) -> QuerySet[Person]:
        return Person.objects.filter(ontology_id=self.batch.ontology_id)

    def _rows_of(self, chunk: slice) -> NDArray[np.intp]:
        chosen = self._order[chunk]
        return chosen[self.prints.is_first[chosen]]

    def prepare(self, chunk: slice) -> None:
        chosen, prints = self._rows_of(chunk), self.prints
        self._mark_exported(prints.value[chosen[prints.is_returned[chosen]]].tolist())
        if self.may_repeat:
            marked = chosen[prints.is_set[chosen]]
            self.is_duplicate[marked] = self._are_published(prints.value[marked])
        self.prepared = self._columns(chosen)

    def write(self, chunk: slice, state: FeedbackState) -> None:
        chosen, (idents, numbers) = self._rows_of(chunk), self._numbered_people
        if len(chosen):
            present, places = np.unique(numbers[chosen], return_inverse=True)
            keys = np.array(self._keys_of_people([idents[number] for number in present.tolist()]), object)
            columns, self.prepared = self.prepared | {"person": keys[places].tolist()}, {}
            with cache_for(len(chosen)):
                insert_rows(Event, list(columns), zip(*columns.values(), strict=True))

    def _columns(self, chosen: NDArray[np.intp]) -> dict[str, list[Any]]:
        """All but the person, who may first have to be stored."""
        actions, marks = map(self.rows.action.__getitem__, chosen.tolist()), self.is_duplicate[chosen]
        columns = {name: _cells(name, numbers[chosen]) for name, numbers in self._numbers.items()} | {
            "batch": [self.batch.pk] * len(chosen),
            "action": [action or "" for action in actions],
            "fingerprint": self.prints.cells(chosen),
            "duplicate": marks.astype(int).tolist() if marks.any() else [],
        }
        return _in_use(columns)

    def _mark_exported(self, prints: list[int]) -> None:
        """An exported event that had no fingerprint gets one, so that its copy is found to be a duplicate."""
        if prints:
            named = Event.objects.filter(pk__in=among(prints)).values_list(
                "pk", "fingerprint", "batch__ontology"
            )
            own = [pk for pk, *found in named if found == [None, self.batch.ontology_id]]
            if own:
                Event.objects.filter(pk__in=among(own)).update(fingerprint=F("pk"))

    def _keys_of_people(self, idents: list[str]) -> list[int]:
        """Stores those who are new."""
        batch = self.batch
        wanted = [ident for ident in idents if ident not in self.people]
        self.people |= keys_of(self._everyone, wanted)
        if new := [ident for ident in wanted if ident not in self.people]:
            rows = ((batch.ontology_id, batch.pk, ident, "{}") for ident in new)
            insert_rows(Person, ("ontology", "batch", "ident", "attributes"), rows)
            self.people |= keys_of(self._everyone, new)
        return [self.people[ident] for ident in idents]

    def _are_published(self, prints: NDArray[np.int64]) -> NDArray[np.bool_]:
        if not len(prints):
            return np.zeros(0, bool)
        # Fingerprints differ between ontologies. Naming none keeps the planner on their index.
        others = Event.objects.filter(duplicate=False, batch__version__isnull=False).exclude(batch=self.batch)
        return _are_among(prints, others.filter(one_of("fingerprint", np.sort(prints).tolist())))

    def settle(self, state: FeedbackState) -> None:
        self._catch_up(state)
        batch, counted = self.batch, self.prints.is_first & ~self.is_duplicate
        batch.accepted = int(counted.sum())
        batch.duplicates = self.size - batch.accepted
        self._reveal(Person, self.people.values())
        if self._reveal(Item, self.items.values()):
            state.tags_version += 1
        if Person.objects.filter(batch=batch).exists():
            state.people_version += 1
        actions = list(compress(self.rows.action, counted.tolist()))
        commonest = Counter(filter(None, actions)).most_common(100)
        batch.report |= {"people": len(self.people), "actions": dict(commonest)}
        spans = spans_among(actions, self._numbers["time"][counted])
        widen_summary(state, spans)
        if self.size >= FEWEST_FOR_SPANS and state.epoch == self.epoch:  # or some may have been erased
            batch.spans = spans

    def _catch_up(self, state: FeedbackState) -> None:
        """Mend the marks if other batches were published or undone while this one was written."""
        supplied = self.prints.is_first & self.prints.is_set
        if state.version == self.version + 1 or not supplied.any():
            return
        prints, before = self.prints.value[supplied], self.is_duplicate[supplied]
        if state.epoch != self.epoch:
            now = self._are_published(prints)
        else:
            newer = Batch.objects.filter(ontology_id=state.pk, version__gt=self.version).exclude(
                pk=self.batch.pk
            )
            now = before | _are_among(prints, Event.objects.filter(batch__in=newer).exclude(fingerprint=None))
        for changed, mark in (prints[now & ~before], True), (prints[before & ~now], False):
            if len(changed):
                self.batch.events.filter(fingerprint__in=among(changed.tolist())).update(duplicate=mark)
        self.is_duplicate[supplied] = now

    def _reveal(self, model: Subject, keys: Collection[int]) -> int:
        """Take over the people or items that these events need and that an unpublished batch holds."""
        if not keys:
            return 0
        needed = set(hidden(model, self.batch.ontology_id).values_list("pk", flat=True)).intersection(keys)
        if not needed:
            return 0
        return model.objects.filter(pk__in=among(needed)).update(batch=self.batch, **model.UNDESCRIBED)


def _cells(name: str, numbers: NDArray[np.float64]) -> list[Any]:
    given = ~np.isnan(numbers)
    cells = np.full(len(numbers), None)
    cells[given] = numbers[given].astype(int if name in ("concept", "item") else float)
    return list(cells.tolist())


def _in_use(columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """sqlite3 binds None and booleans several times slower than other values."""
    return {name: cells for name, cells in columns.items() if cells and not _is_blank(cells)}


def _is_blank(cells: list[Any]) -> bool:
    return cells[0] is None and cells.count(None) == len(cells)


def _are_among(prints: NDArray[np.int64], events: QuerySet[Event]) -> NDArray[np.bool_]:
    theirs = events.values_list("fingerprint", flat=True).iterator()
    return np.isin(prints, np.fromiter(theirs, np.int64))
