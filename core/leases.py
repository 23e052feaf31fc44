"""Claims that lapse unless they are renewed: a worker's on its job, and a process's to be alive."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now

RENEWALS_PER_LEASE = 10

logger = logging.getLogger(__name__)


def lease_length() -> timedelta:
    return timedelta(seconds=settings.JOB_LEASE_SECONDS)


def new_lease(share: float = 1) -> Any:
    """By the database's clock, so neither a wait for its lock nor another machine's clock shortens it."""
    return Now() + share * lease_length()


@contextmanager
def renewing(renew: Callable[[], object], what: str) -> Iterator[None]:
    """Calls `renew` from a thread of its own, so it goes on however busy the caller is."""
    ended = Event()

    def keep_renewing() -> None:
        is_failing = False
        while not ended.wait(lease_length().total_seconds() / RENEWALS_PER_LEASE):
            try:
                renew()
                is_failing = False
            except (Error, OSError) as error:
                if not is_failing:
                    logger.warning("Could not renew %s: %s", what, error)
                is_failing = True
                connection.close()
        connection.close()

    Thread(target=keep_renewing, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
