"""Storing feedback.

A batch keeps every row that it supplied, and marks as a duplicate each one that a published batch
supplied first. Undoing that batch then only has to lift the marks.
"""

import time
from collections import Counter
from collections.abc import Collection
from itertools import compress
from typing import Any, cast

from django.db.models import F, QuerySet

from core.bulk import insert_rows
from propagation.imports.fingerprints import Fingerprinter
from propagation.imports.sql import among
from propagation.imports.writer import Subject, Writer, hidden, keys_of
from propagation.models import Batch, Event, FeedbackState, Item, Person
from propagation.reading import FeedbackRows

PLAIN_FIELDS = ("concept", "value", "rating", "low", "high", "quality")


class EventWriter(Writer):
    chunk_rows = 40_000

    def __init__(
        self, batch: Batch, rows: FeedbackRows, items: dict[str, int], file_digest: str = ""
    ) -> None:
        super().__init__(batch, len(rows), rows.bad_rows)
        self.rows = rows
        self.items = items
        self.people: dict[str, int] = {}
        self.now = time.time()
        self.fingerprinter = Fingerprinter(batch.ontology.uid.hex, file_digest)
        self.prints: list[int | None] = []
        self.firsts: list[bool] = []  # false where an earlier row of this batch has the same id
        self.supplied: set[int] = set()
        self.duplicates: set[int] = set()
        # What was published when the first duplicates were looked up.
        state = FeedbackState.objects.get(pk=batch.ontology_id)
        self.version, self.epoch = state.version, state.epoch
        self.may_repeat = state.newest_event is not None

    def prepare(self, chunk: slice) -> None:
        prints = self.fingerprinter.of_rows(self.rows, chunk)
        self._mark_exported(self.fingerprinter.returned)
        distinct = set(prints)
        if len(distinct) == len(prints) and None not in distinct and self.supplied.isdisjoint(distinct):
            self.firsts += [True] * len(prints)
            self.supplied.update(cast("set[int]", distinct))
        else:
            for fingerprint in prints:
                self.firsts.append(fingerprint not in self.supplied)
                if fingerprint is not None:
                    self.supplied.add(fingerprint)
        self.prints += prints
        if self.may_repeat:
            self.duplicates |= self._published([value for value in prints if value is not None])

    def write(self, chunk: slice, state: FeedbackState) -> None:
        rows, prints = self.rows, self.prints[chunk]
        self._add_people(rows.person[chunk])
        columns: dict[str, list[Any]] = {name: getattr(rows, name)[chunk] for name in PLAIN_FIELDS}
        columns |= {
            "batch": [self.batch.pk] * len(prints),
            "person": list(map(self.people.__getitem__, rows.person[chunk])),
            "item": list(map(self.items.get, rows.item[chunk])),
            "action": [action or "" for action in rows.action[chunk]],
            "time": [self.now if moment is None else moment for moment in rows.time[chunk]],
            "fingerprint": prints,
        }
        # sqlite3 binds None and booleans several times slower than other values.
        columns = {name: cells for name, cells in columns.items() if cells.count(None) < len(cells)}
        if not self.duplicates.isdisjoint(prints):
            columns["duplicate"] = [int(fingerprint in self.duplicates) for fingerprint in prints]
        insert_rows(Event, list(columns), compress(zip(*columns.values(), strict=True), self.firsts[chunk]))

    def _mark_exported(self, prints: list[int]) -> None:
        """An exported event that had no fingerprint gets one, so that its copy is found to be a duplicate."""
        if prints:
            named = Event.objects.filter(pk__in=among(prints)).values_list(
                "pk", "fingerprint", "batch__ontology"
            )
            own = [pk for pk, *found in named if found == [None, self.batch.ontology_id]]
            if own:
                Event.objects.filter(pk__in=among(own)).update(fingerprint=F("pk"))

    def _add_people(self, idents: list[str]) -> None:
        batch = self.batch
        everyone = Person.objects.filter(ontology_id=batch.ontology_id)
        wanted = [ident for ident in dict.fromkeys(idents) if ident not in self.people]
        self.people |= keys_of(everyone, wanted)
        if new := [ident for ident in wanted if ident not in self.people]:
            rows = ((batch.ontology_id, batch.pk, ident, "{}") for ident in new)
            insert_rows(Person, ("ontology", "batch", "ident", "attributes"), rows)
            self.people |= keys_of(everyone, new)

    def _others(self) -> QuerySet[Event]:
        # Fingerprints differ between ontologies. Naming none keeps the planner on their index.
        return Event.objects.filter(duplicate=False, batch__version__isnull=False).exclude(batch=self.batch)

    def _published(self, prints: Collection[int]) -> set[int]:
        if not prints:
            return set()
        found = self._others().filter(fingerprint__in=among(prints)).values_list("fingerprint", flat=True)
        return cast("set[int]", set(found))

    def settle(self, state: FeedbackState) -> None:
        self._catch_up(state)
        counted = [
            first and fingerprint not in self.duplicates
            for first, fingerprint in zip(self.firsts, self.prints, strict=True)
        ]
        batch, rows = self.batch, self.rows
        batch.accepted = sum(counted)
        batch.duplicates = self.size - batch.accepted
        self._reveal(Person, self.people.values())
        if self._reveal(Item, self.items.values()):
            state.tags_version += 1
        if Person.objects.filter(batch=batch).exists():
            state.people_version += 1
        actions = Counter(filter(None, compress(rows.action, counted)))
        state.actions = sorted({*state.actions, *actions})
        batch.report |= {"people": len(self.people), "actions": dict(actions.most_common(100))}
        if times := [self.now if moment is None else moment for moment in compress(rows.time, counted)]:
            times += [end for end in (state.oldest_event, state.newest_event) if end is not None]
            state.oldest_event, state.newest_event = min(times), max(times)

    def _catch_up(self, state: FeedbackState) -> None:
        """Mend the marks if other batches were published or undone while this one was written."""
        if not self.supplied or state.version == self.version + 1:
            return
        if state.epoch != self.epoch:
            now = self._published(self.supplied)
        else:
            newer = Batch.objects.filter(ontology_id=state.pk, version__gt=self.version).exclude(
                pk=self.batch.pk
            )
            theirs = Event.objects.filter(batch__in=newer).values_list("fingerprint", flat=True)
            now = self.duplicates | self.supplied.intersection(theirs.iterator())
        for changed, mark in (now - self.duplicates, True), (self.duplicates - now, False):
            if changed:
                self.batch.events.filter(fingerprint__in=among(changed)).update(duplicate=mark)
        self.duplicates = now

    def _reveal(self, model: Subject, keys: Any) -> int:
        """Take over the people or items that these events need and that an unpublished batch holds."""
        needed = set(hidden(model, self.batch.ontology_id).values_list("pk", flat=True)).intersection(keys)
        if not needed:
            return 0
        return model.objects.filter(pk__in=among(needed)).update(batch=self.batch, **model.UNDESCRIBED)
