"""Files that wait for a library job, and the batch that the job fills."""

import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from core.access import Account
from core.errors import InputError
from core.jobs import JobKind, JobRun, create_job, start_job
from core.models import Job
from core.storage import delete_folder
from core.tables import csv_lines
from ontology_admin.models import Ontology
from propagation.imports.jobs import save_rejected_rows, store_in_chunks
from propagation.imports.undoing import delete_rows, prune
from propagation.imports.writer import Writer
from propagation.models import Batch
from recommender.documents.document import one_line

READING_SHARE = 0.7  # of a job's progress


def start_on_files(
    kind: JobKind,
    holds: str,
    ontology: Ontology,
    files: Sequence[File[bytes]],
    user: Account | None,
    queue: bool,
    **options: Any,
) -> Job:
    """The job gets `batch_id`, `folder`, `names` and the options. `holds` is the batch's kind."""
    if not files:
        raise InputError("Choose at least one file.")
    names = [one_line(PurePath(file.name or "file").name) for file in files]
    name = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"
    folder = f"{ontology.uid}/library/{uuid.uuid4().hex}"
    try:
        for number, file in enumerate(files):
            default_storage.save(f"{folder}/{number}", file)
        with transaction.atomic():
            batch = ontology.batches.create(
                name=name, kind=holds, state=Batch.State.IMPORTING, user_id=user.pk if user else None
            )
            arguments = {"batch_id": batch.pk, "folder": folder, "names": names, **options}
            make_job = start_job if queue else create_job
            batch.job = job = make_job(kind, f"Import {name}", arguments, user=user, ontology_id=ontology.pk)
            batch.save(update_fields=["job"])
    except BaseException:
        delete_folder(folder)
        raise
    return job


def waiting_files(folder: str, names: list[str]) -> Iterator[tuple[str, bytes]]:
    for number, name in enumerate(names):
        with default_storage.open(f"{folder}/{number}") as file:
            yield name, file.read()


def keep_unused(batch: Batch, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """What could not be used, as the batch's download of rejected rows."""
    batch.delete_file("rejected_rows")
    with tempfile.TemporaryFile() as file:
        file.writelines(line.encode(errors="replace") for line in csv_lines(header, rows))
        save_rejected_rows(batch, File(file))


def store(run: JobRun, writer: Writer) -> None:
    delete_rows(writer.batch)  # of an earlier attempt
    share = 1 - READING_SHARE
    store_in_chunks(run, writer, lambda fraction, step: run.progress(READING_SHARE + share * fraction, step))


def tidy_up(batch_id: int, folder: str, **_: Any) -> None:
    """Delete the files and, if the job has not published its batch, all that it wrote."""
    delete_folder(folder)
    for batch in Batch.objects.filter(pk=batch_id):
        if batch.state == Batch.State.IMPORTING:
            delete_rows(batch)
            batch.delete_file("rejected_rows")
            Batch.objects.filter(pk=batch_id).update(state=Batch.State.DISCARDED)
        prune(batch.ontology_id)
