"""A table's rows as JSON that means the same to both databases. Each line is a list of rows."""

import base64
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, Any

import orjson
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model

from core.bulk import insert_rows

LINE_BYTES = 1 << 20
LINE_ROWS = 2000

# Both drivers give and take these as they are. A JSON column travels as its text.
PLAIN = {
    *(f"{size}{kind}Field" for size in ("", "Small", "Big") for kind in ("Auto", "Integer")),
    *(f"Positive{size}IntegerField" for size in ("", "Small", "Big")),
    *("BooleanField", "FloatField", "CharField", "SlugField", "TextField", "FileField", "JSONField"),
}
# These travel as text that the field parses.
PARSED = {"DateTimeField", "DateField", "TimeField", "UUIDField", "BinaryField"}


def columns_of(model: type[Model]) -> dict[str, Field[Any, Any]]:
    fields = [field for field in model._meta.local_fields if field.concrete and not field.generated]
    for field in fields:
        if _stored_as(field).get_internal_type() not in PLAIN | PARSED:
            raise TypeError(f"A backup cannot hold {field} yet: add its type to {__name__}.")
    return {str(field.column): field for field in fields}


def _stored_as(field: Any) -> Any:
    return _stored_as(field.target_field) if field.is_relation else field


def write_rows(database: BaseDatabaseWrapper, model: type[Model], member: IO[bytes]) -> int:
    """Returns their number. One line is compressed while the next is read."""
    quote = database.ops.quote_name
    columns, key = ", ".join(map(quote, columns_of(model))), quote(str(model._meta.pk.column))
    count, wanted = 0, 8
    written: Future[int] | None = None
    with database.chunked_cursor() as cursor, ThreadPoolExecutor(1) as writer:
        cursor.execute(f"SELECT {columns} FROM {quote(model._meta.db_table)} ORDER BY {key}")
        while rows := cursor.fetchmany(wanted):
            line = orjson.dumps(rows, _base64, option=orjson.OPT_NAIVE_UTC | orjson.OPT_APPEND_NEWLINE)
            count += len(rows)
            wanted = min(LINE_ROWS, 2 * wanted, 1 + wanted * LINE_BYTES // len(line))
            if written:
                written.result()
            written = writer.submit(member.write, line)
        if written:
            written.result()
    return count


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def load_rows(model: type[Model], columns: list[str], member: IO[bytes]) -> None:
    known = columns_of(model)
    fields = [known[column] for column in columns]
    insert_rows(model, [field.name for field in fields], _rows(fields, member))


def _rows(fields: list[Field[Any, Any]], member: IO[bytes]) -> Iterator[list[Any]]:
    kinds = map(_stored_as, fields)
    parsed = [(place, field) for place, field in enumerate(kinds) if field.get_internal_type() in PARSED]
    for line in member:
        rows = orjson.loads(line)
        for place, field in parsed:
            for row in rows:
                row[place] = field.get_db_prep_save(field.to_python(row[place]), connection)
        yield from rows
