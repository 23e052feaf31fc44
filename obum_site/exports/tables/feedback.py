"""What people did and drew."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Count, Q, QuerySet

from obum_site.exports.tables.source import Row, Source, Table, written
from propagation.imports.fingerprints import exported_id_maker
from propagation.imports.sql import among
from propagation.models import Declaration, Event
from propagation.profiles.stored import FETCH_ROWS

PAGE_EVENTS = 20_000
PAGE_PEOPLE = 2_000
_PLAIN = ("action", "value", "rating", "low", "high", "quality")
_FIELDS = ("person", "batch__version", "pk", "fingerprint", "time", "concept")


def events(source: Source) -> Table:
    """Person by person, and for each in the order of publication, which decides between equal times."""
    header = ["person", "concept", "item", *_PLAIN, "time", "estimated", "id"]
    return Table(header[:-1] if source.options.pseudonyms else header, _event_rows(source))


def drawn(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        ids, labels = source.snapshot.ids, source.snapshot.labels
        stored = Declaration.objects.filter(person__ontology=source.ontology).order_by("pk")
        stored = stored.filter(person=source.person) if source.person else stored
        for person, key, level, *period in stored.values_list(
            "person__ident", "concept", "level", "start", "end"
        ):
            if key < len(ids):
                yield person, ids[key], labels[key], level, *map(written, period)

    return Table(["person", "concept", "label", "level", "start", "end"], source.wanted(rows()))


def _stored_counts(pks: list[int]) -> dict[int, int]:
    """Counted in the index alone, so with duplicates and unpublished rows."""
    counts: dict[int, int] = {}
    for first in range(0, len(pks), PAGE_PEOPLE):
        stored = Event.objects.filter(person__in=among(pks[first : first + PAGE_PEOPLE]))
        counts.update(stored.values_list("person").annotate(Count("person")))
    return counts


def _event_rows(source: Source) -> Iterator[Row]:
    pks = source.roster.pks[source.people].tolist()
    counts = _stored_counts(pks)
    names, ids = dict(zip(pks, source.names, strict=True)), source.current_ids
    id_of, has_ids = exported_id_maker(source.ontology.uid.hex), not source.options.pseudonyms
    # Not `published`: given the ontology's batches, SQLite would read all their events for every page.
    counted = Event.objects.filter(duplicate=False, batch__version__lte=source.ontology.feedback.version)
    guessing = source.ontology.batches.filter(estimated=True, version__isnull=False)
    guessed = set(guessing.values_list("version", flat=True))
    if guessed and not source.options.guesses:
        counted = counted.filter(batch__estimated=False)

    def rows_of(*columns: Sequence[Any]) -> Iterator[Row]:
        person, version, pk, fingerprint, time, concept, *plain = columns
        return zip(
            map(names.__getitem__, person),
            (None if key is None else ids[key] for key in concept),
            *plain,
            map(written, time),
            map(guessed.__contains__, version),
            *([map(id_of, pk, fingerprint, strict=True)] if has_ids else []),
            strict=True,
        )

    total, done = sum(counts.values()), 0
    for people in _runs([pk for pk in pks if pk in counts], counts):
        for page in _pages(counted, people, counts[people[0]]):
            source.progress(min(done / total, 1))
            done += len(page)
            for first in range(0, len(page), FETCH_ROWS):
                yield from rows_of(*zip(*page[first : first + FETCH_ROWS], strict=True))


def _runs(pks: list[int], counts: dict[int, int]) -> Iterator[list[int]]:
    """People whose events fit one page together. Someone with more stands alone."""
    run: list[int] = []
    load = 0
    for pk in pks:
        if run and (load + counts[pk] > PAGE_EVENTS or len(run) == PAGE_PEOPLE):
            yield run
            run, load = [], 0
        run.append(pk)
        load += counts[pk]
    if run:
        yield run


def _pages(counted: QuerySet[Event], people: list[int], first_count: int) -> Iterator[Sequence[Any]]:
    rows = counted.filter(person__in=among(people)).values_list(*_FIELDS, "item__ident", *_PLAIN)
    if first_count <= PAGE_EVENTS:
        place = {pk: at for at, pk in enumerate(people)}
        yield sorted(rows, key=lambda row: (place[row[0]], row[1], row[2]))
        return
    rows, later = rows.order_by("batch__version", "pk"), Q()
    while page := list(rows.filter(later)[:PAGE_EVENTS]):
        yield page
        version, pk = page[-1][1:3]
        later = Q(batch__version__gt=version) | Q(batch__version=version, pk__gt=pk)
