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


def records_of(concepts: QuerySet[Concept]) -> Iterator[tuple[int, ConceptRecord]]:
    """Each row's key and record, in key order."""
    rows = concepts.order_by("key").values_list("key", "ident", *_PLAIN_FIELDS, *map(json_text, _JSON_FIELDS))
    for key, ident, iri, kind, deprecated, replaced_by, *texts in rows:
        parsed = dict(zip(_JSON_FIELDS, map(orjson.loads, texts), strict=True))
        yield key, ConceptRecord(ident, iri, kind, deprecated=deprecated, replaced_by=replaced_by, **parsed)


def load_records(ontology_id: int, keys: Collection[int] | None = None) -> dict[int, ConceptRecord]:
    """The current concepts by key, all or a few, without tombstones."""
    concepts = Concept.objects.filter(ontology_id=ontology_id, removed=False)
    return dict(records_of(concepts if keys is None else concepts.filter(key__in=keys)))
