"""Taking turns at SQLite's one write lock.

SQLite's waiting writers sleep and retry, longest the ones that have waited most, so newcomers overtake them.
Here they queue for a file lock, and only the first in line asks SQLite.
"""

import fcntl
import os
from collections.abc import Callable
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

Execute = Callable[[str, Any, bool, dict[str, Any]], Any]

WRITES = ("INSERT", "UPDATE", "DELETE")


def install(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """Receives `connection_created`."""
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)  # others are taken off the end


def _in_turn(execute: Execute, sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    connection = context["connection"]
    if connection.connection.in_transaction or not sql.startswith(("BEGIN", *WRITES)):
        return execute(sql, params, many, context)
    line = os.open(f"{connection.settings_dict['NAME']}-turn", os.O_RDONLY | os.O_CREAT, 0o644)
    try:
        fcntl.flock(line, fcntl.LOCK_EX)
        return execute(sql, params, many, context)
    finally:
        fcntl.flock(line, fcntl.LOCK_UN)  # closing is not enough if another thread has forked meanwhile
        os.close(line)
