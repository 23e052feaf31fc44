"""Starting an export, and the job that writes it."""

import hashlib
import shutil
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from core import audit
from core.access import Account
from core.errors import ConflictError, InputError
from core.jobs import JobRun, JobStopped, create_job, job_kind, run_here, send_job
from core.models import Job
from obum_site.exports import formats
from obum_site.exports.describing import audit_text
from obum_site.exports.folders import delete_export_folder, exports_folder, scratch_folder
from obum_site.exports.tables import KINDS, table_of
from obum_site.exports.tables.source import Row
from obum_site.models import KEEP_EXPORTS, Export
from ontology_admin.models import Ontology
from propagation.imports.writer import locked
from propagation.models import FeedbackState
from recommender.recommending.daily import start_daily_run
from recommender.recommending.rankers import usable_run

MOST_UNFINISHED = 10
TRIES = 3


def start_export(
    ontology: Ontology,
    kind: str,
    as_format: str,
    options: dict[str, Any],
    user: Account | None = None,
    *,
    queue: bool = True,
) -> Export:
    """Options are checked here, so that most mistakes are answered at once and leave no failed job."""
    formats.check_fit(table_of(ontology, kind, **options), as_format)
    folder = f"{exports_folder(ontology.uid)}/{uuid.uuid4().hex}"
    with transaction.atomic():
        if ontology.exports.filter(job__state__in=Job.UNFINISHED).count() >= MOST_UNFINISHED:
            raise ConflictError(f"{MOST_UNFINISHED} exports are under way. Wait for one to finish.")
        title = f"Export: {KINDS[kind].title}"
        job = create_job(write_export, title, {"folder": folder}, user=user, ontology_id=ontology.pk)
        export = ontology.exports.create(
            user_id=job.user_id,
            job=job,
            kind=kind,
            format=as_format,
            options=options,
            folder=folder,
            expires=timezone.now() + KEEP_EXPORTS,
        )
        audit.record(audit.Action.EXPORT, audit_text(export), user=user, ontology=ontology)
        if queue:
            send_job(job)
    return export


def _discard(folder: str) -> None:
    Export.objects.filter(folder=folder).update(file="")
    delete_export_folder(folder)


@job_kind(clean_up=_discard)
def write_export(run: JobRun, folder: str) -> dict[str, Any]:
    """New data never disturbs an export. If data that it has read is taken away, it begins again."""
    for _ in range(TRIES):
        export = Export.objects.select_related("ontology__feedback").filter(folder=folder).first()
        if export is None:
            raise JobStopped
        if export.file or _attempt(run, export):
            return {"export": export.pk}
    raise InputError("The data kept changing while it was read. Export again once imports have ended.")


def _attempt(run: JobRun, export: Export) -> bool:
    scratch = scratch_folder(export.folder) / str(run.job.attempt)
    run.progress(0, "Reading")
    delete_export_folder(export.folder)
    scratch.mkdir(mode=0o700, parents=True)
    try:
        about = _write(run, export, scratch / "data")
        run.progress(0.97, "Storing the file")
        with (scratch / "data").open("rb") as content:
            stored = default_storage.save(f"{export.folder}/{uuid.uuid4().hex}", File(content))
    except FileNotFoundError:
        run.progress(0, "Stopping")  # deleting an export takes its folder away under the job
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    is_published = False
    try:
        is_published = _publish(run, export, stored, about)
    finally:
        if not is_published:
            default_storage.delete(stored)
    shutil.rmtree(scratch.parent, ignore_errors=True)
    return is_published


def _write(run: JobRun, export: Export, path: Path) -> dict[str, Any]:
    ontology, count = export.ontology, 0
    if export.kind == "recommendations" and not usable_run(ontology):
        run.progress(0, "Choosing everybody's items")
        run_here(start_daily_run(ontology), quiet=True)
    table = table_of(
        ontology, export.kind, progress=lambda done: run.progress(0.95 * done, "Writing"), **export.options
    )
    table.about |= {"format": export.format}

    def counted() -> Iterator[Row]:
        nonlocal count
        for row in table.rows:
            count += 1
            yield row

    formats.write(path, ontology, replace(table, rows=counted()), export.format)
    with path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    return table.about | {"rows": count, "bytes": path.stat().st_size, "sha256": digest}


def _publish(run: JobRun, export: Export, stored: str, about: dict[str, Any]) -> bool:
    """Under the lock that an erasure takes, so the erasure either finds this file or is noticed here."""
    before = export.ontology.feedback
    try:
        with locked(export.ontology_id) as now:
            if run.should_stop():
                raise JobStopped
            if now.epoch != before.epoch or (
                export.kind == "items" and now.tags_version != before.tags_version
            ):
                return False
            done = {"file": stored, "about": about, "expires": timezone.now() + KEEP_EXPORTS}
            return bool(Export.objects.filter(pk=export.pk).update(**done))
    except FeedbackState.DoesNotExist:
        raise JobStopped from None
