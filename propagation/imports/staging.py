"""Uploads that wait to be imported."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import PurePath

from django.core.files import File
from django.utils import timezone

from core import limits
from core.access import Account
from core.errors import ConflictError, InputError
from ontology_admin.models import Ontology
from propagation.imports.undoing import prune
from propagation.models import Batch
from propagation.reading import Interpretation, interpret, open_table
from propagation.reading.rows import NOT_IN_IDS

LONGEST_WAIT = timedelta(days=7)


def stage_upload(
    ontology: Ontology,
    uploaded_file: File[bytes],
    user: Account | None = None,
    chosen: Interpretation | None = None,
) -> Batch:
    """Keep a table until somebody confirms its import. Raises InputError if it is no table."""
    name = NOT_IN_IDS.sub("", PurePath(uploaded_file.name or "table").name)
    if uploaded_file.size > limits.UPLOAD_BYTES:
        raise InputError(
            f"{name} is larger than {limits.UPLOAD_BYTES // limits.MEGABYTE:,} MB. Gzip or split it."
        )
    chosen = chosen or Interpretation()
    uploaded_file.seek(0)
    top = open_table(name, uploaded_file.read(), chosen, rows=20)
    if not top and not top.bad_rows:
        raise InputError(f"{name} has a header but no rows.")
    batch = Batch(
        ontology=ontology,
        name=name,
        user_id=user.pk if user else None,
        kind=interpret(top, chosen)[0].kind,
        state=Batch.State.STAGED,
        interpretation=chosen.to_json(),
    )
    uploaded_file.seek(0)
    batch.upload.save("upload", uploaded_file, save=False)
    try:
        batch.save()
    except Exception:
        batch.upload.delete(save=False)  # or no row would ever lead to it
        raise
    return batch


def upload_content(batch: Batch) -> bytes:
    with batch.upload.open("rb") as file:
        return file.read()


def change_staged(batch: Batch, **changes: object) -> None:
    """Of two people who act on one waiting file, only the first succeeds."""
    if not Batch.objects.filter(pk=batch.pk, state=Batch.State.STAGED).update(**changes):
        raise ConflictError(f"{batch.name} is no longer waiting to be imported.")
    batch.refresh_from_db()


def discard(batch: Batch) -> None:
    change_staged(batch, state=Batch.State.DISCARDED)
    batch.delete_file("upload")
    prune(batch.ontology_id)


def discard_abandoned() -> None:
    late = timezone.now() - LONGEST_WAIT
    for batch in Batch.objects.filter(state=Batch.State.STAGED, created__lt=late):
        with suppress(ConflictError):  # somebody has just come back to it
            discard(batch)


def stage_uploads(
    ontology: Ontology, files: Sequence[File[bytes]], user: Account | None, chosen: Interpretation
) -> list[Batch]:
    """Stage all of the files, or none."""
    batches: list[Batch] = []
    try:
        for file in files:
            batches.append(stage_upload(ontology, file, user, chosen))
    except BaseException:
        for batch in batches:
            discard(batch)
        raise
    return batches
