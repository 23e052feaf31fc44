"""Importing files and undoing imports, as jobs."""

import hashlib
import time
from collections.abc import Callable, Sequence
from typing import Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction

from core.access import Account
from core.errors import ConflictError, InputError
from core.files import unpack
from core.jobs import JobRun, JobStopped, create_job, job_kind, run_here, start_job
from core.models import Job
from core.tables import BadRow, Table, csv_lines
from ontology_admin.models import Ontology
from propagation.imports.checking import interpret_for, writer_for
from propagation.imports.staging import change_staged, stage_upload, upload_content
from propagation.imports.undoing import delete_rows, prune, withdraw
from propagation.imports.writer import Writer, locked
from propagation.models import Batch
from propagation.reading import Interpretation, open_table

Progress = Callable[[float, str], None]


def start_import(
    batches: Sequence[Batch], user: Account | None = None, *, queue: bool = True, keep_uploads: bool = False
) -> Job:
    """One job for staged files of one ontology. Feedback goes last, as it may name the items.

    If the job fails or is cancelled its files are deleted or, with `keep_uploads`, wait again.
    """
    ordered = sorted(batches, key=lambda batch: (batch.kind == "feedback", batch.pk))
    arguments = {"batch_ids": [batch.pk for batch in ordered], "keep_uploads": keep_uploads}
    title = "Import " + ", ".join(batch.name for batch in ordered)
    make_job = start_job if queue else create_job
    with locked(ordered[0].ontology_id) as state:
        job = make_job(import_files, title, arguments, user=user, ontology_id=state.pk)
        for batch in ordered:
            change_staged(batch, state=Batch.State.IMPORTING, job=job)
    return job


def import_table(ontology: Ontology, name: str, data: bytes, chosen: Interpretation | None = None) -> Batch:
    """Import feedback, items or people in this process. Raises InputError."""
    batch = stage_upload(ontology, ContentFile(data, name), chosen=chosen)
    run_here(start_import([batch], queue=False), quiet=True)
    batch.refresh_from_db()
    return batch


def _abandon(batch_ids: list[int], keep_uploads: bool) -> None:
    """A file that waits again may already belong to a newer job, and is then left alone."""
    for batch in Batch.objects.filter(pk__in=batch_ids).exclude(job__state__in=Job.UNFINISHED):
        is_unfinished = batch.state == Batch.State.IMPORTING
        if batch.state == Batch.State.IMPORTED or (is_unfinished and not keep_uploads):
            batch.delete_file("upload")
        if is_unfinished:
            delete_rows(batch)
            batch.delete_file("rejected_rows")
            state = Batch.State.STAGED if keep_uploads else Batch.State.DISCARDED
            Batch.objects.filter(pk=batch.pk).update(state=state)
        prune(batch.ontology_id)


@job_kind(clean_up=_abandon)
def import_files(run: JobRun, batch_ids: list[int], keep_uploads: bool) -> dict[str, Any]:
    summaries = []
    for number, batch_id in enumerate(batch_ids):
        batch = Batch.objects.select_related("ontology").get(pk=batch_id)

        def progress(fraction: float, step: str, done: int = number, name: str = batch.name) -> None:
            run.progress((done + fraction) / len(batch_ids), f"{step} {name}")

        if batch.state == Batch.State.IMPORTING:  # an earlier attempt may have published it
            delete_rows(batch, lambda: _require_claim(run))
            store_in_chunks(run, _read(batch, progress), progress)
        batch.delete_file("upload")
        prune(batch.ontology_id)
        summaries.append({"id": batch.pk, "name": batch.name, "kind": batch.kind, **batch.counts})
    return {"imports": summaries}


def _require_claim(run: JobRun) -> None:
    if run.should_stop():
        raise JobStopped


def _read(batch: Batch, progress: Progress) -> Writer:
    progress(0.02, "Reading")
    data = unpack(batch.name, upload_content(batch))[1]
    chosen = Interpretation.from_json(batch.interpretation)
    table = open_table(batch.name, data, chosen)
    interpretation, questions = interpret_for(batch.ontology, table, chosen)
    if questions:
        raise InputError(questions[0].message(batch.name))
    if interpretation.kind == "feedback":
        _wait_for_items(batch, progress)
    progress(0.15, "Checking")
    writer = writer_for(batch, table, interpretation, hashlib.sha256(data).hexdigest())
    if not writer.size:
        cause = f" Line {writer.bad_rows[0].line}: {writer.bad_rows[0].reason}." if writer.bad_rows else ""
        raise InputError(f"No row of {batch.name} can be used.{cause}")
    _keep_rejected_rows(batch, table, writer.bad_rows, interpretation.scale)
    batch.interpretation = interpretation.to_json()
    batch.report = {"warning": table.warning}
    return writer


def _wait_for_items(batch: Batch, progress: Progress) -> None:
    """Another worker may be importing the items that this feedback names."""
    running = Batch.objects.filter(
        ontology_id=batch.ontology_id, kind="items", state=Batch.State.IMPORTING, job__state=Job.State.RUNNING
    )
    for _ in range(600):
        if not running.filter(job__lt=batch.job_id).exists():
            return
        progress(0.1, "Waiting for the items of")
        time.sleep(0.2)


def _keep_rejected_rows(batch: Batch, table: Table, bad_rows: list[BadRow], scale: list[float]) -> None:
    """The rows carry their rating scale along, as a few of them alone would suggest another."""
    batch.delete_file("rejected_rows")
    if bad_rows:
        scale = scale if table.find("low", "high") is None else []
        header = ["line", "reason", *(("low", "high") if scale else ()), *table.header]
        lines = csv_lines(header, ([row.line, row.reason, *scale, *row.cells] for row in bad_rows))
        save_rejected_rows(batch, ContentFile("".join(lines).encode(errors="replace")))


def save_rejected_rows(batch: Batch, content: File[bytes]) -> None:
    """The batch names the file before it exists, so that no crash leaves one that nothing refers to."""
    name = batch.rejected_rows.field.generate_filename(batch, "rejected")
    batch.rejected_rows = name
    batch.save(update_fields=["rejected_rows"])
    default_storage.save(name, content)


def store_in_chunks(run: JobRun, writer: Writer, progress: Progress) -> None:
    ontology_id = writer.batch.ontology_id
    for chunk in writer.chunks():
        progress(0.3 + 0.7 * chunk.start / writer.size, "Storing")
        writer.prepare(chunk)
        with locked(ontology_id) as state:
            _require_claim(run)
            writer.write(chunk, state)
    with locked(ontology_id) as state:
        _require_claim(run)
        writer.publish(state)


@transaction.atomic
def start_undo(batch: Batch, user: Account | None = None, *, queue: bool = True) -> Job:
    if batch.state != Batch.State.IMPORTED or batch.kind not in ("feedback", "items", "people"):
        raise ConflictError(f"{batch} is not imported, so there is nothing to undo.")
    make_job = start_job if queue else create_job
    batch.job = make_job(
        undo, f"Undo {batch}", {"batch_id": batch.pk}, user=user, ontology_id=batch.ontology_id
    )
    batch.save(update_fields=["job"])
    return batch.job


def undo_import(batch: Batch) -> None:
    """Undo an import in this process."""
    run_here(start_undo(batch, queue=False), quiet=True)
    batch.refresh_from_db()


def _sweep_up(batch_id: int) -> None:
    """Once a batch is withdrawn there is no way back, so even a cancelled job deletes its rows."""
    for batch in Batch.objects.filter(pk=batch_id, state=Batch.State.UNDONE):
        delete_rows(batch)
        batch.delete_file("rejected_rows")
        prune(batch.ontology_id)


@job_kind(clean_up=_sweep_up)
def undo(run: JobRun, batch_id: int) -> dict[str, Any]:
    batch = Batch.objects.get(pk=batch_id)
    run.progress(0.1, f"Withdrawing {batch}")
    withdraw(batch)
    run.progress(0.4, "Deleting its rows")
    _sweep_up(batch_id)
    return {"kept": batch.report.get("kept", 0)}
