"""Writing many rows quickly on either database."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any

from django.db import connection, models

ROWS_PER_STATEMENT = 200  # SQLite flushes a full-text index after each statement


def insert_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert values as the database takes them (JSON as text), several times faster than bulk_create."""
    quote = connection.ops.quote_name
    column_of = {field.name: field.column for field in model._meta.fields}
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(column_of[name])) for name in fields)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = f"({','.join('?' * len(fields))})"
            for block in batched(rows, ROWS_PER_STATEMENT, strict=False):
                # OR FAIL spares a copy of each page for undoing one statement. The transaction undoes all.
                statement = f"INSERT OR FAIL INTO {target} VALUES {','.join([marks] * len(block))}"
                connection.connection.execute(statement, [*row for row in block])
