"""An installation whose processes a test can halt, kill and start again."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psycopg

from tests.conftest import missing
from tests.every_feature.transports import HttpBrowser
from tests.running_site import ROOT, Site, descendants, is_alive, wait_until
from tests.services import Redis, postgres, postgres_programs

LEASE_SECONDS = 6


@contextmanager
def rig_on(set_up, folder, **environment):
    """`set_up` is "embedded", or "services" for PostgreSQL and Redis."""
    with ExitStack() as stack:
        redis = None
        if set_up == "services":
            if not postgres_programs() or not shutil.which("redis-server"):
                missing("PostgreSQL or redis-server is not installed")
            redis = stack.enter_context(Redis())
            environment |= {"DATABASE_URL": stack.enter_context(postgres()), "REDIS_URL": redis.url}
        rig = Rig(folder, redis, **environment)
        stack.callback(rig.kill)
        yield rig


class Rig(Site):
    def __init__(self, folder, redis, **environment):
        super().__init__(
            folder,
            OBUM_LEASE_SECONDS=str(LEASE_SECONDS),
            OPENBLAS_NUM_THREADS="1",
            PYTHONPATH=os.pathsep.join([str(Path(__file__).parent / "traps"), str(ROOT)]),
            TRAP_FOLDER=str(folder),
            **environment,
        )
        self.redis, self.processes = redis, []

    def launch(self, *arguments):
        with self.log.open("a") as log:
            command = [sys.executable, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment, cwd=ROOT, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def serve(self, workers=2):
        """Starts `serve` unless it is running, and waits until every part works."""
        if not self.processes:
            self.process = self.launch(
                "manage.py", "serve", "--no-demo", "--port", self.port, "--workers", workers
            )
        wait_until(lambda: self.health().get("status") == "ok" or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log.read_text()
        self.token = self.token or self.command("token", "admin").strip()

    def family(self):
        return [
            pid
            for each in self.processes
            if each.poll() is None
            for pid in (each.pid, *descendants(each.pid))
        ]

    def children(self, command):
        """The processes in which `serve` runs this command."""
        found = []
        for pid in descendants(self.process.pid):
            with suppress(OSError):  # it has just ended
                found += [pid] * (command in Path(f"/proc/{pid}/cmdline").read_text().split("\0"))
        return found

    def kill(self):
        """kill -9 for everything at once."""
        family = self.family()
        for pid in family:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        while self.processes:
            self.processes.pop().wait()
        wait_until(lambda: not any(map(is_alive, family)))
        self.release()

    def set_trap(self, query, how="before"):
        """The first transaction that makes the query true halts just "before" or "after" its commit.

        With "stall" it halts after it, and its process renews no lease from then on.
        """
        (self.folder / "arming").write_text(json.dumps({"query": query, "how": how}))
        (self.folder / "arming").rename(self.folder / "trap")

    def caught(self):
        """Waits for the trap to spring, and returns the id of the halted process."""
        wait_until((self.folder / "caught").exists)
        return int((self.folder / "caught").read_text())

    def release(self):
        for name in "trap", "caught":
            (self.folder / name).unlink(missing_ok=True)

    def health(self):
        try:
            return HttpBrowser(self.port).ask("GET", "/healthz").json()
        except OSError, ValueError:
            return {}

    def job(self, started):
        return self.call("GET", f"jobs/{started['job']}/")

    def rows(self, query):
        """Reads the database directly."""
        if url := self.environment["DATABASE_URL"]:
            connection = psycopg.connect(url)
        else:
            connection = sqlite3.connect(self.folder / "data/obum.sqlite3", timeout=60)
        with closing(connection):
            return connection.execute(query).fetchall()

    def number(self, query):
        return self.rows(query)[0][0]

    def assert_all_jobs_end(self):
        """Done, or failed with a reason, and cleaned up."""
        query = "SELECT COUNT(*) FROM core_job WHERE id <= {} AND (finished IS NULL OR step = 'Cleaning up')"
        newest = self.number("SELECT COALESCE(MAX(id), 0) FROM core_job")
        wait_until(lambda: not self.number(query.format(newest)))
        for state, error in self.rows("SELECT state, error FROM core_job WHERE state = 'failed'"):
            assert error and not error.startswith("Unexpected"), (state, error)
        assert "database is locked" not in self.log.read_text()
