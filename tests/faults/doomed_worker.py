"""The `worker` command, killed with signal 9 in every job, and started again until the job gets through.

A job's first attempt dies at its first step. Each later one gets one step further: it dies just before its
next commit, single write, or saving or deleting of a file. The last to die has done all the work, and is
about to mark the job done. The file that the argument names lists each death and what was then visible.
"""

import json
import os
import signal
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "obum_site.settings"
django.setup()

from django.core.files.storage import FileSystemStorage  # noqa: E402
from django.core.management import call_command, load_command_class  # noqa: E402
from django.db import connection  # noqa: E402
from django.db.backends.base.base import BaseDatabaseWrapper  # noqa: E402
from django.utils import timezone  # noqa: E402

from core.jobs import JobRun, queue, running  # noqa: E402
from core.models import Job  # noqa: E402
from core.turns import WRITES  # noqa: E402
from obum_site.compiling import compile_kernels  # noqa: E402
from ontology_admin import creating  # noqa: E402
from propagation.imports.events import EventWriter  # noqa: E402
from tests.faults import census  # noqa: E402

DEATHS = Path(sys.argv[1])
LAST_WORDS = DEATHS.with_suffix(".last")


class Doom:
    job, steps = None, 0

    def begin(self, run, job, *_):
        if self.job is None or job.pk > self.job.pk:
            self.job, self.steps = job, 0
            if job.attempt == 1:
                record({"job": job.pk, "kind": job.kind, "at": "start"})

    def step(self, name):
        if self.job and threading.current_thread() is threading.main_thread():
            self.steps += 1
            if self.steps == self.job.attempt and not self.has_died_at_the_end():
                self.die(name)

    def statement(self, execute, sql, params, many, context):
        if self.job and sql.startswith(running.REPORT) and not connection.in_atomic_block:
            if sql.startswith(f'{running.REPORT} SET "state"') and params[0] == "done":
                if not self.has_died_at_the_end():
                    self.die("end")
                self.job = None
            elif self.job.attempt == 1:
                self.step("progress")
        elif sql.startswith(WRITES) and not connection.in_atomic_block:
            self.step(sql[:50])
        return execute(sql, params, many, context)

    def has_died_at_the_end(self):
        return any(death["job"] == self.job.pk and death["at"] == "end" for death in deaths())

    def die(self, at):
        LAST_WORDS.write_text(json.dumps({"job": self.job.pk, "kind": self.job.kind, "at": at}))
        os.kill(os.getpid(), signal.SIGKILL)


def deaths():
    return [json.loads(line) for line in DEATHS.read_text().splitlines()]


def record(death):
    with DEATHS.open("a") as file:
        print(json.dumps(death | {"visible": census.visible()}), file=file)


def call_first(owner, name, hook):
    method = getattr(owner, name)
    setattr(owner, name, lambda *arguments: hook(*arguments) or method(*arguments))


def work_until_killed():
    doom = Doom()
    call_first(JobRun, "__init__", doom.begin)
    call_first(BaseDatabaseWrapper, "_commit", lambda *_: doom.step("commit"))
    call_first(FileSystemStorage, "_save", lambda *_: doom.step("saving a file"))
    call_first(FileSystemStorage, "delete", lambda *_: doom.step("deleting a file"))
    connection.execute_wrappers.append(doom.statement)
    try:
        call_command("worker")
    finally:
        os._exit(1)


def main():
    DEATHS.touch()
    queue.MOST_ATTEMPTS = 100
    EventWriter.chunk_rows, creating.CHUNK_ROWS = 150, 10  # so that small files have a middle
    # Once, not after each fork.
    census.job_kinds(), compile_kernels(), load_command_class("obum_site", "worker")
    import celery.apps.worker, celery.bin.celery, celery.worker.consumer, obum_site.urls  # noqa: E401, F401, I001

    while True:
        connection.close()
        if not (child := os.fork()):
            work_until_killed()
        began = time.monotonic()
        while not os.waitpid(child, os.WNOHANG)[0]:
            time.sleep(0.02)
            if time.monotonic() - began > 3:  # a dead worker may have taken a message with it
                began = time.monotonic()
                queue.sweep()
        death = json.loads(LAST_WORDS.read_text())
        LAST_WORDS.unlink()
        record(death)
        Job.objects.filter(finished=None).update(
            lease=timezone.now() - timedelta(seconds=1)
        )  # spares the wait
        queue.sweep()


if __name__ == "__main__":
    main()
