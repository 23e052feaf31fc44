"""Queries that nearly every request makes, turned into SQL once. That is most of what a small one costs."""

from collections.abc import Callable
from inspect import signature
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import FETCH_ONE, Expression, Field, Model, QuerySet
from django.db.models.query import get_related_populators


class _Argument(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Compiled(NamedTuple):
    compiler: Any
    sql: str
    parameters: Any
    converters: Any


class Prepared[Row: Model]:
    """Decorates a function that returns a queryset, and that uses its arguments only as values in filters.

    They reach the database as they are, so they must be texts or whole numbers of up to 64 bits.
    """

    def __init__(self, build: Callable[..., QuerySet[Row, Any]]) -> None:
        self._build = build
        self._by_vendor: dict[str, _Compiled] = {}

    def rows(self, *arguments: str | int) -> list[tuple[Any, ...]]:
        """For a `values_list` of numbers, flags and texts."""
        _, sql, parameters, _ = self._compiled()
        with connection.cursor() as cursor:
            cursor.execute(sql, [arguments[p.position] if type(p) is _Argument else p for p in parameters])
            return list(cursor.fetchall())

    def one(self, *arguments: str | int) -> Row | None:
        """The first object, with those that `select_related` names."""
        compiler, _, _, converters = self._compiled()
        for row in compiler.apply_converters(self.rows(*arguments), converters):
            own = compiler.klass_info["select_fields"]
            names = [compiler.select[at][0].target.attname for at in own]
            found: Row = compiler.query.model.from_db(DEFAULT_DB_ALIAS, names, [row[at] for at in own])
            shape: Any = compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS, FETCH_ONE
            for related in get_related_populators(*shape):
                related.populate(row, found)
            return found
        return None

    def _compiled(self) -> _Compiled:
        if connection.vendor not in self._by_vendor:
            queryset = self._build(*map(_Argument, range(len(signature(self._build).parameters))))
            compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
            sql, parameters = compiler.as_sql()
            converters = compiler.get_converters([column for column, *_ in compiler.select])
            self._by_vendor[connection.vendor] = _Compiled(compiler, sql, parameters, converters)
        return self._by_vendor[connection.vendor]
