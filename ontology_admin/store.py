"""Concept records to and from the database."""

from collections.abc import Collection, Iterator
from typing import Any

import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from ontology_admin.formats.labels import display_label
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.models import Concept, Ontology
from ontology_admin.search import search_text

_KEYS_PER_QUERY = 10_000
_JSON_FIELDS = ("labels", "synonyms", "definitions", "parents", "equivalents", "alt_ids")
_PLAIN_FIELDS = ("iri", "kind", "deprecated", "replaced_by")
ROW_FIELDS = (
    *("ontology", "key", "ident", "removed", "changed_in", "label", "search_text"),
    *_PLAIN_FIELDS,
    *_JSON_FIELDS,
)


def concept_row(
    ontology: Ontology, key: int, record: ConceptRecord, revision: int, *, removed: bool = False
) -> tuple[Any, ...]:
    """The values of ROW_FIELDS, for `insert_rows`."""
    label = display_label(record, ontology.language, ontology.language)
    return (
        *(ontology.pk, key, record.id, removed, revision, label, search_text(record, label)),
        *[getattr(record, name) for name in _PLAIN_FIELDS],
        *[orjson.dumps(getattr(record, name)).decode() for name in _JSON_FIELDS],
    )


def json_text(field: str) -> Cast:
    """Fetches a JSON column unparsed, since orjson is many times faster than Django's decoder."""
    return Cast(field, TextField())


def stored_concepts(concepts: QuerySet[Concept]) -> Iterator[tuple[int, ConceptRecord, bool, int]]:
    """Each row's key, its record, whether it is a tombstone, and its last revision, in key order."""
    plain = ("key", "removed", "changed_in", "ident", *_PLAIN_FIELDS)
    rows = concepts.order_by("key").values_list(*plain, *map(json_text, _JSON_FIELDS))
    for key, removed, changed_in, ident, iri, kind, deprecated, replaced_by, *texts in rows:
        parsed = dict(zip(_JSON_FIELDS, map(orjson.loads, texts), strict=True))
        record = ConceptRecord(ident, iri, kind, deprecated=deprecated, replaced_by=replaced_by, **parsed)
        yield key, record, removed, changed_in


def records_of(concepts: QuerySet[Concept]) -> Iterator[tuple[int, ConceptRecord]]:
    """Each row's key and record, in key order."""
    return ((key, record) for key, record, _, _ in stored_concepts(concepts))


def concepts_with_keys(ontology_id: int, keys: Collection[int]) -> Iterator[QuerySet[Concept]]:
    """The rows, in as many queries as the database's limit on parameters calls for."""
    ordered = sorted(keys)
    for start in range(0, len(ordered), _KEYS_PER_QUERY):
        yield Concept.objects.filter(
            ontology_id=ontology_id, key__in=ordered[start : start + _KEYS_PER_QUERY]
        )


def load_records(ontology_id: int, keys: Collection[int] | None = None) -> dict[int, ConceptRecord]:
    """The current concepts by key, all or a few, without tombstones."""
    everything = [Concept.objects.filter(ontology_id=ontology_id)]
    parts = everything if keys is None else concepts_with_keys(ontology_id, keys)
    return {key: record for part in parts for key, record in records_of(part.filter(removed=False))}
