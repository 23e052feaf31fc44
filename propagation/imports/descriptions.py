"""Storing items and people.

A batch keeps what it said about each one as a Description. An item or person is the sum of its published
descriptions, later over earlier, so any import can be undone in any order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import orjson

from core.bulk import insert_rows
from propagation.imports.sql import among, update_rows
from propagation.imports.writer import Subject, Writer, keys_of
from propagation.models import Batch, Description, FeedbackState, Item, Person, Tag
from propagation.reading import Records

SUBJECTS: dict[str, Subject] = {"items": Item, "people": Person}
TAG_FIELDS = ("batch", "item", "concept", "confidence")
# The kinds of the two batches that hold the tags that no import gave.
MACHINE, CORRECTED = "machine", "corrected"


def _json(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS).decode()


def _stored(model: Subject, fields: dict[str, Any]) -> list[Any]:
    """The values of the model's UNDESCRIBED fields."""
    if model is Person:
        return [_json({name: value for name, value in fields.items() if value})]
    return [fields.get(name) or blank for name, blank in Item.UNDESCRIBED.items()]


def _tags(batch_id: int, item: int, fields: dict[str, Any]) -> Iterator[tuple[int, int, int, float]]:
    return ((batch_id, item, int(concept), share) for concept, share in fields.get("tags", {}).items())


def rebuild(model: Subject, keys: Collection[int]) -> set[int]:
    """Set people or items from their published descriptions. Returns those that have none."""
    field = model.__name__.lower()
    published = Description.objects.filter(**{f"{field}__in": among(keys)}, batch__version__isnull=False)
    merged: dict[int, dict[str, Any]] = defaultdict(dict)
    latest, tagged_by = {}, {}
    for key, batch_id, fields in published.order_by("batch__version").values_list(field, "batch", "fields"):
        merged[key] |= fields
        latest[key] = batch_id
        if "tags" in fields:
            tagged_by[key] = batch_id
    rows = ([*_stored(model, fields), latest[key], key] for key, fields in merged.items())
    update_rows(model, [*model.UNDESCRIBED, "batch"], rows)
    undescribed = set(keys) - merged.keys()
    model.objects.filter(pk__in=among(undescribed)).update(**model.UNDESCRIBED)
    if model is Item:
        _retag(keys, {key: list(_tags(batch_id, key, merged[key])) for key, batch_id in tagged_by.items()})
        Tag.objects.filter(item__in=among(undescribed), batch__kind=MACHINE).delete()
    return undescribed


def _retag(keys: Collection[int], imported: dict[int, list[tuple[int, int, int, float]]]) -> None:
    """A curator's correction outranks an import's tags, and those outrank the classifier's."""
    stored = Tag.objects.filter(item__in=among(keys), batch__version__isnull=False)
    corrected = set(stored.filter(batch__kind=CORRECTED).values_list("item", flat=True))
    stored.filter(batch__kind="items").delete()
    tagged = [key for key, tags in imported.items() if tags and key not in corrected]
    Tag.objects.filter(item__in=among(tagged), batch__kind=MACHINE).delete()
    insert_rows(Tag, TAG_FIELDS, (*imported[key] for key in tagged))


class DescriptionWriter(Writer):
    chunk_rows = 15_000

    def __init__(self, batch: Batch, records: Records) -> None:
        super().__init__(batch, len(records), records.bad_rows)
        self.model = SUBJECTS[batch.kind]
        self.records = list(records.fields.items())
        self.keys: set[int] = set()
        self.created: set[int] = set()

    def write(self, chunk: slice, state: FeedbackState) -> None:
        batch, model, records = self.batch, self.model, dict(self.records[chunk])
        everything = model.objects.filter(ontology_id=batch.ontology_id)
        keys = keys_of(everything, records)
        new = [ident for ident in records if ident not in keys]
        rows = ([batch.ontology_id, batch.pk, ident, *_stored(model, records[ident])] for ident in new)
        insert_rows(model, ["ontology", "batch", "ident", *model.UNDESCRIBED], rows)
        keys |= keys_of(everything, new)
        self.keys.update(keys.values())
        self.created.update(keys[ident] for ident in new)
        described = ((batch.pk, keys[ident], _json(fields)) for ident, fields in records.items())
        insert_rows(Description, ("batch", model.__name__.lower(), "fields"), described)
        if model is Item:
            tags = (*_tags(batch.pk, keys[ident], records[ident]) for ident in new)
            insert_rows(Tag, TAG_FIELDS, tags)

    def settle(self, state: FeedbackState) -> None:
        batch = self.batch
        # Rows that this batch created are complete, unless another batch took them over meanwhile.
        untouched = self.created.intersection(
            self.model.objects.filter(batch=batch).values_list("pk", flat=True)
        )
        rebuild(self.model, self.keys - untouched)
        batch.accepted = self.size
        batch.report |= {"updated": self.size - len(untouched)}
        if self.model is Item:
            state.tags_version += 1
        else:
            state.people_version += 1
