"""What the ORM does slowly for many rows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson
from django.db import connection, models
from django.db.models.expressions import RawSQL

ROWS_IN_USUAL_CACHE = 40_000
LARGE_CACHE_KB = 400_000


class _AnyOf(models.Lookup):
    """PostgreSQL's test against an array."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, parameters = self.process_lhs(compiler, connection)
        if isinstance(self.lhs.output_field, models.TextField):
            return f"{column} = ANY(%s::text[])", (*parameters, self.rhs)
        return f"{column} = ANY(%s::bigint[])", (*parameters, f"{{{','.join(map(str, self.rhs))}}}")


def one_of(field: str, values: Collection[int] | Collection[str]) -> models.Q:
    """Like `among`, for so many values that handling each as a parameter would take seconds."""
    if connection.vendor == "postgresql":
        return models.Q(_AnyOf(models.F(field), list(values)))
    return models.Q(**{f"{field}__in": among(values)})


def among(values: Collection[int] | Collection[str]) -> Any:
    """For `field__in=`, with any number of values. SQLite limits parameters, so there they go as one."""
    listed = list(values)
    if connection.vendor == "postgresql":
        return listed  # it hashes a list, but may rescan a subquery for every row of a table just filled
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


@contextmanager
def cache_for(rows: int) -> Iterator[None]:
    """Room for the index pages that inserting so many rows changes, or SQLite would write each many times."""
    if connection.vendor != "sqlite" or rows <= ROWS_IN_USUAL_CACHE:
        yield
        return
    run = connection.connection.execute
    usual = run("PRAGMA cache_size").fetchone()[0]
    run(f"PRAGMA cache_size=-{LARGE_CACHE_KB}")
    try:
        yield
    finally:
        run(f"PRAGMA cache_size={usual}")
