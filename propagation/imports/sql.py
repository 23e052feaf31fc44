"""Two things that the ORM does slowly for many rows."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import orjson
from django.db import connection, models
from django.db.models.expressions import RawSQL


def among(values: Collection[int] | Collection[str]) -> RawSQL:
    """For `field__in=`: any number of values as one parameter."""
    listed = list(values)
    if connection.vendor == "postgresql":
        kind = "text" if listed and isinstance(listed[0], str) else "bigint"
        return RawSQL(f"SELECT unnest(%s::{kind}[])", [listed])
    return RawSQL("SELECT value FROM json_each(%s)", [orjson.dumps(listed).decode()])


def update_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row holds the fields' values as the database takes them, then the primary key."""
    quote = connection.ops.quote_name
    column_of = {field.name: field.column for field in model._meta.fields}
    assignments = ", ".join(f"{quote(str(column_of[name]))} = %s" for name in fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {assignments} WHERE id = %s", list(rows)
        )
