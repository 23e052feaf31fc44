"""Telling an error of the machine from a fault in the code."""

import errno
import logging
from collections.abc import Iterator
from typing import NamedTuple

from billiard.exceptions import RestartFreqExceeded
from django.db import InterfaceError, OperationalError


class Outage(NamedTuple):
    status: int
    message: str


DISK_FULL = Outage(507, "The server's disk is full. Try again once its admin has freed some space.")
DATABASE_BUSY = Outage(503, "The database is busy with other work. Try again in a minute.")
DATABASE_DOWN = Outage(503, "The database cannot be reached. Try again in a minute.")

# SQLite's names of errors, and PostgreSQL's codes.
_DATABASE_ERRORS = {
    **dict.fromkeys(("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"), DISK_FULL),
    **dict.fromkeys(("SQLITE_BUSY", "40P01", "53300"), DATABASE_BUSY),
    **dict.fromkeys(("SQLITE_CANTOPEN", "57P01", "57P02", "57P03"), DATABASE_DOWN),
}


def outage_behind(error: BaseException | None) -> Outage | None:
    """Looks at the causes too, as a failed write is often followed by a failed attempt to undo it."""
    for cause in _with_causes(error):
        code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
        if code in _DATABASE_ERRORS:
            return _DATABASE_ERRORS[code]
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return DISK_FULL
        if isinstance(cause, OperationalError | InterfaceError) and _is_from_no_server(cause.__cause__):
            return DATABASE_DOWN
    return None


def _is_from_no_server(error: BaseException | None) -> bool:
    """Whatever a PostgreSQL server itself reports has a code."""
    return getattr(error, "sqlstate", "") is None


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


class ShortenOutages(logging.Filter):
    """Puts an outage's reason in place of its traceback."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and (outage := outage_behind(record.exc_info[1])):
            first_line = record.getMessage().partition("\n")[0]
            record.msg, record.args, record.exc_info = f"{first_line}: {outage.message}", (), None
        elif record.exc_info and isinstance(record.exc_info[1], RestartFreqExceeded):
            record.exc_info = None
        return True
