"""Loaded by every process of a Rig, through PYTHONPATH. It halts the first commit that springs the trap."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from django.db.backends.base.base import BaseDatabaseWrapper

FOLDER = Path(os.environ["TRAP_FOLDER"])
commit = BaseDatabaseWrapper._commit


def is_sprung(connection, trap):
    return connection.connection.execute(trap["query"]).fetchone()[0]


def halt(trap):
    if trap["how"] == "stall":  # as if the whole process hung, but with no lock held
        from core import leases

        leases.RENEWALS_PER_LEASE = 0.001
    (FOLDER / "catching").write_text(str(os.getpid()))
    (FOLDER / "catching").rename(FOLDER / "caught")
    while (FOLDER / "caught").exists():
        time.sleep(0.02)


def commit_or_halt(connection):
    trap = None
    with suppress(FileNotFoundError):
        armed = json.loads((FOLDER / "trap").read_text())
        if is_sprung(connection, armed):
            (FOLDER / "trap").unlink()
            trap = armed
    if trap and trap["how"] == "before":
        halt(trap)
    commit(connection)
    if trap and trap["how"] != "before":
        halt(trap)


BaseDatabaseWrapper._commit = commit_or_halt
