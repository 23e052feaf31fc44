"""An ontology's published items, tags and addresses in memory, each read when first needed."""

from functools import cached_property
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine.arrays import Ints
from propagation.models import FeedbackState, Item, Tag
from recommender.documents.addresses import is_web_address, normal_address
from recommender.models.library import Mark


def number_columns(sql: str, parameters: Any, *columns: str) -> list[Ints]:
    """A query's whole numbers. They travel as one text for each column, several times faster than rows."""
    joined = "string_agg({}::text, ',')" if connection.vendor == "postgresql" else "group_concat({})"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(map(joined.format, columns))} FROM ({sql}) AS found", parameters)
        return [np.fromstring(text or "", np.int64, sep=",") for text in cursor.fetchone()]


def _columns(rows: QuerySet[Any], *columns: str) -> list[Ints]:
    return number_columns(*rows.values(*columns).query.sql_with_params(), *columns)


class Shelf:
    def __init__(self, ontology_id: int) -> None:
        self.ontology_id = ontology_id

    @cached_property
    def items(self) -> Ints:
        """Primary keys, rising."""
        return np.sort(_columns(Item.objects.published(self.ontology_id), "id")[0])

    @cached_property
    def idents(self) -> set[str]:
        return set(Item.objects.published(self.ontology_id).values_list("ident", flat=True))

    @cached_property
    def tags(self) -> list[Ints]:
        """Each tag's item, and each tag's concept."""
        return _columns(Tag.objects.published(self.ontology_id), "item_id", "concept")

    def untagged(self, items: Ints) -> Ints:
        return items[~np.isin(items, self.tags[0])]

    @cached_property
    def marks(self) -> dict[str, str]:
        """Items' ids by the marks of added documents."""
        marks = Mark.objects.filter(batch__ontology_id=self.ontology_id, batch__version__isnull=False)
        return dict(marks.order_by("-pk").values_list("key", "item__ident"))

    @cached_property
    def addresses(self) -> dict[str, str]:
        """Items' ids by normal address. Of items that share one, the oldest has it."""
        found = {key: ident for key, ident in self.marks.items() if not key.startswith(("#", "?"))}
        for ident, url in (
            Item.objects.published(self.ontology_id).order_by("-pk").values_list("ident", "url")
        ):
            if is_web_address(ident) or ident.lower().startswith(("doi:", "arxiv:", "10.")):
                found[normal_address(ident)] = ident
            if url:
                found[normal_address(url)] = ident
        found.pop("", None)
        return found

    @cached_property
    def with_doi(self) -> set[str]:
        return {ident for address, ident in self.addresses.items() if address.startswith("doi:")}


_shelves: Memo[Shelf] = Memo(size=4)


def shelf_of(ontology: Ontology) -> Shelf:
    version = FeedbackState.objects.values_list("tags_version", flat=True).get(pk=ontology.pk)
    return _shelves.get((ontology.uid, version), lambda: Shelf(ontology.pk))
