"""What a backup or restore must say differently to SQLite and to PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from django.db import OperationalError, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from core.errors import InputError

IN_USE = "The database is in use. Stop OBUM, and any other program that has it open, and restore again."


class Database(ABC):
    begin_reading: str

    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        self.connection = connection
        self.quote = connection.ops.quote_name

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self.connection.cursor() as cursor:
            cursor.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else []

    def begin_snapshot(self) -> None:
        """From here on this connection sees one moment, and holds up no writer."""
        self.run(self.begin_reading)
        self.run("SELECT count(*) FROM django_migrations")  # the first read fixes the moment

    def end_snapshot(self) -> None:
        self.run("ROLLBACK")

    @abstractmethod
    def last_id(self, table: str, column: str) -> int | None: ...

    @abstractmethod
    def set_last_id(self, table: str, column: str, value: int) -> None: ...

    @abstractmethod
    def alone(self) -> AbstractContextManager[None]:
        """One transaction, in which migrations can run. Refuses while others are connected."""

    @abstractmethod
    def drop(self, tables: Collection[str]) -> None: ...

    @abstractmethod
    def loading(self, tables: Collection[str]) -> AbstractContextManager[None]:
        """Builds indexes and checks references once, at the end, which is many times faster."""


class SQLite(Database):
    begin_reading = "SAVEPOINT snapshot"  # begins a transaction without queuing among the writers

    def last_id(self, table: str, column: str) -> int | None:
        return self.run("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", table)[0][0]

    def set_last_id(self, table: str, column: str, value: int) -> None:
        self.run("DELETE FROM sqlite_sequence WHERE name = %s", table)
        self.run("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", table, value)

    @contextmanager
    def alone(self) -> Iterator[None]:
        try:
            # Only a lone connection can leave WAL mode, which would also write every page twice.
            self.run("PRAGMA busy_timeout = 1000")
            self.run("PRAGMA locking_mode = EXCLUSIVE")
            try:
                self.run("PRAGMA journal_mode = DELETE")
            except OperationalError as error:
                raise InputError(IN_USE if "locked" in str(error) else str(error)) from error
            self.run("PRAGMA temp_store = FILE")  # building an index sorts the whole table
            self.connection.disable_constraint_checking()
            with transaction.atomic():
                yield
        finally:
            self.connection.close()  # the next one has the usual settings

    def drop(self, tables: Collection[str]) -> None:
        virtual = self.run("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'")
        for table in [*(name for (name,) in virtual), *tables]:
            self.run(f"DROP TABLE IF EXISTS {self.quote(table)}")

    @contextmanager
    def loading(self, tables: Collection[str]) -> Iterator[None]:
        indexes = self.run("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")
        for name, _ in indexes:
            self.run(f"DROP INDEX {self.quote(name)}")
        yield
        for _, definition in indexes:
            self.run(definition)
        self.connection.check_constraints()


class PostgreSQL(Database):
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"

    def last_id(self, table: str, column: str) -> int | None:
        return self.run("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", table, column)[0][0]

    def set_last_id(self, table: str, column: str, value: int) -> None:
        self.run("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", table, column, value)

    @contextmanager
    def alone(self) -> Iterator[None]:
        if self.run(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        ):
            raise InputError(IN_USE)
        with transaction.atomic():
            yield

    def drop(self, tables: Collection[str]) -> None:
        self.run(f"DROP TABLE IF EXISTS {', '.join(map(self.quote, tables))} CASCADE")

    @contextmanager
    def loading(self, tables: Collection[str]) -> Iterator[None]:
        references = self.run(
            "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint "
            "WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
            list(tables),
        )
        indexes = self.run(
            "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index "
            "WHERE NOT indisunique AND indrelid = ANY(%s::regclass[])",
            list(tables),
        )
        for table, name, _ in references:
            self.run(f"ALTER TABLE {table} DROP CONSTRAINT {self.quote(name)}")
        for name, _ in indexes:
            self.run(f"DROP INDEX {name}")
        yield
        for _, definition in indexes:
            self.run(definition)
        self.run(f"ANALYZE {', '.join(map(self.quote, tables))}")
        for table, name, definition in references:
            self.run(f"ALTER TABLE {table} ADD CONSTRAINT {self.quote(name)} {definition}")


def database_of(connection: BaseDatabaseWrapper) -> Database:
    return PostgreSQL(connection) if connection.vendor == "postgresql" else SQLite(connection)
