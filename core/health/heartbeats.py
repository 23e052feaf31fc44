"""Telling the database that this process is alive."""

import os
import socket
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error
from django.db.models.functions import Now
from django.utils import timezone

from core.health.models import Heartbeat
from core.leases import new_lease, renewing

SHARE_OF_LEASE = 0.5  # a killed worker is reported before its job is taken over


@contextmanager
def beating(role: Heartbeat.Role) -> Iterator[None]:
    facts = {"role": role, "host": socket.gethostname(), "pid": os.getpid(), "started": timezone.now()}
    key = uuid.uuid4()

    def beat() -> None:
        Heartbeat(id=key, seen=Now(), expires=new_lease(SHARE_OF_LEASE), **facts).save()

    with suppress(Error):  # the database may come up later
        beat()
    try:
        with renewing(beat, f"the {role}'s heartbeat"):
            yield
    finally:
        with suppress(Error):
            Heartbeat.objects.filter(pk=key).delete()
