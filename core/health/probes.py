"""Trying each part of the installation. A part that hangs holds nobody up."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing
from pathlib import Path
from threading import Lock, Thread
from typing import Literal, NamedTuple

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection
from django.template.defaultfilters import filesizeformat, pluralize
lazy from redis import Redis

from core.health.models import Heartbeat
from core.health.outages import DISK_FULL, outage_behind
from core.limits import MEGABYTE

PATIENCE_SECONDS = 1.5
FRESH_SECONDS = 1  # however often it is asked, a part is tried no more often than this
LOW_DISK_BYTES = 1000 * MEGABYTE
FULL_DISK_BYTES = MEGABYTE


class Finding(NamedTuple):
    state: Literal["ok", "low", "full", "down", "unknown"]
    detail: str  # for admins only

    @property
    def works(self) -> bool:
        return self.state in ("ok", "low")


def _database() -> Finding:
    Heartbeat.objects.exists()
    version = ".".join(map(str, connection.get_database_version()))
    return Finding("ok", f"{connection.display_name} {version} answers.")


def _queue() -> Finding:
    if not settings.REDIS_URL:
        address = f"{settings.QUEUE_FILE.as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, uri=True, timeout=1)) as queue:
            queue.execute("SELECT 1 FROM kombu_message LIMIT 1")
        return Finding("ok", "The built-in queue answers.")
    with Redis.from_url(settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1) as redis:
        redis.set("obum-health", 1, ex=60)  # a Redis that is out of memory or disk still answers a ping
    return Finding("ok", "Redis answers.")


def _processes(role: Heartbeat.Role) -> Finding:
    if count := Heartbeat.alive(role).count():
        return Finding("ok", f"{count} {role}{pluralize(count, ' is,s are')} alive.")
    return Finding("down", f"No {role} is alive.")


def _storage() -> Finding:
    default_storage.exists("health")
    folders = [settings.DATA_DIR]
    if isinstance(default_storage, FileSystemStorage) and Path(default_storage.location).exists():
        folders.append(Path(default_storage.location))
    disk = min(map(shutil.disk_usage, folders), key=lambda usage: usage.free)
    room = f"{filesizeformat(disk.free)} of {filesizeformat(disk.total)} free."
    if disk.free < FULL_DISK_BYTES:
        return Finding("full", room)
    for folder in folders:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"health")
    return Finding("low" if disk.free < min(LOW_DISK_BYTES, disk.total / 10) else "ok", room)


PROBES: dict[str, Callable[[], Finding]] = {
    "database": _database,
    "queue": _queue,
    "workers": lambda: _processes(Heartbeat.Role.WORKER),
    "scheduler": lambda: _processes(Heartbeat.Role.SCHEDULER),
    "storage": _storage,
}

_latest: dict[str, tuple[float, Future[Finding]]] = {}
_lock = Lock()


def examine() -> dict[str, Finding]:
    """Each part's state, within `PATIENCE_SECONDS`."""
    tries = {part: _try(part) for part in PROBES}
    wait(tries.values(), PATIENCE_SECONDS)
    silent = Finding("down", f"No answer within {PATIENCE_SECONDS:g} seconds.")
    found = {part: tried.result() if tried.done() else silent for part, tried in tries.items()}
    if not found["database"].works:
        found["workers"] = found["scheduler"] = Finding("unknown", "Heartbeats are kept in the database.")
    return found


def _try(part: str) -> Future[Finding]:
    """Starts no second try while one hangs, so threads cannot pile up."""
    with _lock:
        began, tried = _latest.get(part, (0.0, None))
        if tried is None or (tried.done() and time.monotonic() - began > FRESH_SECONDS):
            tried = Future()
            _latest[part] = time.monotonic(), tried
            Thread(target=_probe, args=(part, tried), daemon=True).start()
        return tried


def _probe(part: str, outcome: Future[Finding]) -> None:
    try:
        finding = PROBES[part]()
    except Exception as error:
        finding = Finding("full" if outage_behind(error) is DISK_FULL else "down", str(error))
    try:
        connection.close()
    finally:
        outcome.set_result(finding)
