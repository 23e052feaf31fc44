"""People with their attributes, and items with their concepts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from core.tables.typed import cell_text
from obum_site.exports.pseudonyms import without_rare_values
from obum_site.exports.tables.source import Row, Source, Table
from propagation.imports.descriptions import CORRECTED, MACHINE
from propagation.imports.sql import among
from propagation.models import Item, Tag

PAGE_ITEMS = 200
ITEM_FIELDS = ("title", "text", "url", "authors", "year")
PLAIN_NUMBER = re.compile(r"-?[0-9]{1,9}(\.[0-9]{1,6})?")
TAGGED_BY = {MACHINE: "classifier", CORRECTED: "curator"}


def people(source: Source) -> Table:
    columns = _attribute_columns(source)
    rows = zip(source.names, *columns.values(), strict=True)
    return Table(["person", *columns], rows, size=len(source.names))


def with_attributes(source: Source, table: Table) -> Table:
    """Adds the person's attributes to each row. With pseudonyms, nothing else could join the two."""
    columns = _attribute_columns(source)
    values = {name: own for name, *own in zip(source.names, *columns.values(), strict=True)}
    unknown = [None] * len(columns)
    rows = ([*row, *values.get(row[0], unknown)] for row in table.rows)
    return replace(table, header=[*table.header, *(f"attribute: {name}" for name in columns)], rows=rows)


def items(source: Source) -> Table:
    """A row for each item and concept."""
    header = ["item", "concept", "confidence", "tagged_by", *ITEM_FIELDS]
    return Table(header, _item_rows(source), {"tags_version": source.ontology.feedback.tags_version})


def _attribute_columns(source: Source) -> dict[str, list[Any]]:
    own = [source.roster.attributes(number) for number in source.people]
    columns = {name: [each.get(name, "") for each in own] for name in sorted(set().union(*own))}
    if source.options.pseudonyms:
        columns = without_rare_values(columns)
    return {name: _typed(texts) for name, texts in columns.items()}


def _typed(texts: list[str]) -> list[Any]:
    """Attributes are stored as text. A column becomes numbers only if each would be written as it is."""
    if all(PLAIN_NUMBER.fullmatch(text) and cell_text(float(text)) == text for text in set(texts) - {""}):
        return [(float(text) if "." in text else int(text)) if text else None for text in texts]
    return [text or None for text in texts]


def _item_rows(source: Source) -> Iterator[Row]:
    ids = source.current_ids
    pks = sorted(Item.objects.published(source.ontology.pk).values_list("pk", flat=True))
    for block in source.blocks(pks, PAGE_ITEMS):
        tags: dict[int, list[Row]] = defaultdict(list)
        stored = Tag.objects.filter(item__in=among(block), batch__version__isnull=False)
        for pk, key, confidence, kind in sorted(
            stored.values_list("item", "concept", "confidence", "batch__kind")
        ):
            if key < len(ids):
                tags[pk].append((ids[key], confidence, TAGGED_BY.get(kind, "import")))
        described = Item.objects.filter(pk__in=among(block)).order_by("pk")
        for pk, ident, *fields in described.values_list("pk", "ident", *ITEM_FIELDS):
            yield from ([ident, *tag, *fields] for tag in tags[pk] or [(None, None, None)])
