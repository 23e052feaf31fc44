"""Makes requests whose effects are taken back, and notes every crash and every number that is not finite."""

import gc
import logging
import os
import re
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import connection, models, transaction
from django.test import TestCase

from core.jobs import run_job
from core.memo import Memo
from core.models import Job
from tests.every_feature.transports import Answer

WRITING = re.compile(r'\s*(?:INSERT|UPDATE|DELETE)\b(?![^"]*"(?:core_tally|django_session)")')
IN_OTHER_PROCESSES = "run_reasoner"


class Sandbox(logging.Handler):
    """Use it within a transaction. `faults` holds the first request that met each fault."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.faults, self.statuses = {}, Counter()
        self.doing, self.wrote = "", False

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._memos = [memo for memo in gc.get_objects() if type(memo) is Memo]
        self._handlers, logging.root.handlers = logging.root.handlers, [self]
        self.keep()
        return self

    def __exit__(self, *_):
        logging.root.handlers = self._handlers
        self._folder.cleanup()

    def keep(self):
        """Makes the stored files of this moment the ones to go back to."""
        Path(settings.MEDIA_ROOT).mkdir(exist_ok=True)
        _mirror(settings.MEDIA_ROOT, self._folder.name)

    def emit(self, record):
        """Django logs each crash of a view, and the job runner each crash of a job."""
        kind, error, trace = record.exc_info or sys.exc_info()
        if error:
            frames = [frame for frame in traceback.extract_tb(trace) if "site-packages" not in frame.filename]
            places = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-3:]]
            self.faults.setdefault(f"{kind.__name__} at {places}", f"{error!r:.200} after {self.doing}")

    @contextmanager
    def undone(self):
        self.wrote = False
        try:
            with transaction.atomic():
                with connection.execute_wrapper(self._watch):
                    yield
                transaction.set_rollback(True)
        finally:
            if self.wrote:
                _mirror(self._folder.name, settings.MEDIA_ROOT)
                for memo in self._memos:
                    memo._values.clear()

    def send(self, client, method, address, content=b"", kind="application/json", then=None):
        """With `then`, a request that changed something has its jobs run, and these addresses are opened."""
        self.doing = f"{method} {address:.300} {content!r:.700}"
        with self.undone():
            answer = self._answer(client, method, address, content, kind)
            self.statuses[answer.status // 100] += 1
            if then is not None and self.wrote and answer.status < 400:
                self._run_jobs()
                for column in not_finite():
                    self.faults.setdefault(f"{column} is not finite", self.doing)
                for later in then:
                    self._answer(client, "GET", later, b"", kind)
        return answer

    def _answer(self, client, method, address, content, kind):
        client.raise_request_exception = False
        cookies = client.cookies.copy()
        with TestCase.captureOnCommitCallbacks(execute=True):
            response = client.generic(method, address, content, kind)
        client.cookies.clear()
        client.cookies.update(cookies)
        if response.status_code >= 500 and not response.exc_info and not address.startswith("/healthz"):
            self.faults.setdefault(f"{response.status_code} from {address:.80}", self.doing)
        return Answer(response.status_code, response.headers, response.getvalue())

    def _run_jobs(self):
        queued = Job.objects.filter(state=Job.State.QUEUED).exclude(kind__endswith=IN_OTHER_PROCESSES)
        while job := queued.order_by("pk").first():
            with TestCase.captureOnCommitCallbacks(execute=True):
                run_job(job.pk)

    def _watch(self, execute, sql, *arguments):
        self.wrote = self.wrote or bool(WRITING.match(sql))
        return execute(sql, *arguments)


def not_finite():
    """The columns that hold NaN or infinity. PostgreSQL sorts NaN last. Both databases refuse it in JSON."""
    numbers = [
        (model, field.column)
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, models.FloatField)
    ]
    tests = [
        f"SELECT '{model.__name__}.{column}' FROM {model._meta.db_table} WHERE abs(\"{column}\") > %s"
        for model, column in numbers
    ]
    with connection.cursor() as cursor:
        cursor.execute(" UNION ".join(tests), [sys.float_info.max] * len(tests))
        return [name for (name,) in cursor.fetchall()]


def _mirror(source, target):
    """Stored files are never changed in place, so their names are enough to compare."""
    wanted, present = (
        {os.path.relpath(f"{folder}/{name}", root) for folder, _, names in os.walk(root) for name in names}
        for root in (source, target)
    )
    for name in present - wanted:
        Path(target, name).unlink()
    for name in wanted - present:
        Path(target, name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(source, name), Path(target, name))
