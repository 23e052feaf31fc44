"""The steps that every import shares: write hidden rows in chunks, then publish them at once."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core.tables import BadRow
from propagation.imports.sql import one_of
from propagation.models import Batch, FeedbackState, Item, Person

Subject = type[Person] | type[Item]

REASONS_REPORTED = 5


@contextmanager
def locked(ontology_id: int) -> Iterator[FeedbackState]:
    """A transaction in which nobody else writes this ontology's data."""
    with transaction.atomic():
        yield FeedbackState.objects.select_for_update().get(ontology_id=ontology_id)


def keys_of(subjects: QuerySet[Any], idents: Collection[str]) -> dict[str, int]:
    return dict(subjects.filter(one_of("ident", idents)).values_list("ident", "pk")) if idents else {}


def hidden(model: Subject, ontology_id: int) -> QuerySet[Any]:
    return model.objects.filter(batch__in=Batch.objects.filter(ontology_id=ontology_id, version=None))


def summarise_rejections(bad_rows: list[BadRow]) -> list[dict[str, Any]]:
    """The commonest kinds of reason, each with its count and its first row."""
    counts: Counter[str] = Counter()
    first: dict[str, BadRow] = {}
    for row in bad_rows:
        kind = row.reason.partition("“")[0] + row.reason.rpartition("”")[2][:20]
        counts[kind] += 1
        first.setdefault(kind, row)
    return [
        {"count": count, "line": first[kind].line, "reason": first[kind].reason}
        for kind, count in counts.most_common(REASONS_REPORTED)
    ]


class Writer(ABC):
    """Stores one batch. `write` and `publish` are called inside `locked`."""

    chunk_rows: int

    def __init__(self, batch: Batch, size: int, bad_rows: list[BadRow]) -> None:
        self.batch = batch
        self.size = size
        self.bad_rows = bad_rows

    def chunks(self) -> list[slice]:
        return [slice(start, start + self.chunk_rows) for start in range(0, self.size, self.chunk_rows)]

    def prepare(self, chunk: slice) -> None:  # noqa: B027
        """Work for the next chunk that needs no lock."""

    @abstractmethod
    def write(self, chunk: slice, state: FeedbackState) -> None: ...

    @abstractmethod
    def settle(self, state: FeedbackState) -> None:
        """Fit the batch, which has just got its version, in with those published before it."""

    def publish(self, state: FeedbackState) -> None:
        batch = self.batch
        state.version += 1
        batch.version, batch.state = state.version, Batch.State.IMPORTED
        batch.save()
        self.settle(state)
        batch.rejected = len(self.bad_rows)
        batch.report["rejections"] = summarise_rejections(self.bad_rows)
        batch.save()
        state.save()
