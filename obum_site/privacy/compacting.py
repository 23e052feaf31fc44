"""Making the database give up what deleted rows left in its files."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

from core import limits
from core.errors import InputError

# Writers wait while SQLite rewrites its file, and give up after a minute.
LARGEST_REWRITTEN = 2048 * limits.MEGABYTE
CHECKPOINT_TRIES = 30
WAIT_FOR_READERS_MS = 2000


def compact() -> bool:
    """False if traces may remain, as the database is too large or the caller is in a transaction."""
    if connection.in_atomic_block:
        return False
    if connection.vendor == "postgresql":
        _run("VACUUM (ANALYZE)")  # the planner's statistics hold samples of values
        return True
    # The full-text index only marks words as deleted, until its segments are merged.
    _run("INSERT INTO item_search (item_search) VALUES ('optimize')")
    # secure_delete misses what older releases freed, and copies left in pages that were rebalanced.
    is_rewritten = _run("PRAGMA page_count")[0] * _run("PRAGMA page_size")[0] <= LARGEST_REWRITTEN
    if is_rewritten:
        with _pragma("temp_store", 1):  # on disk, as the copy is as large as the database
            _run("VACUUM")
    _empty_log()
    return bool(is_rewritten)


def _empty_log() -> None:
    """Writers wait while this waits for readers, so it waits briefly and often."""
    with _pragma("busy_timeout", WAIT_FOR_READERS_MS):
        for _ in range(CHECKPOINT_TRIES):
            if not _run("PRAGMA wal_checkpoint(TRUNCATE)")[0]:
                return
            time.sleep(0.2)
    raise InputError("The data is erased, but a long read keeps old pages in the database's log.")


@contextmanager
def _pragma(name: str, value: int) -> Iterator[None]:
    before = _run(f"PRAGMA {name}")[0]
    _run(f"PRAGMA {name}={value}")
    try:
        yield
    finally:
        _run(f"PRAGMA {name}={before}")


def _run(statement: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchone() if cursor.description else None
