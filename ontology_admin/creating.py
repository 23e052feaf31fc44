"""Making an ontology from files, as a job, and deleting one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils.text import slugify

from core import audit
from core.access import Account
from core.bulk import insert_rows
from core.errors import InputError
from core.jobs import JobRun, JobStopped, create_job, job_kind, start_job
from core.models import Grant, Job, Role
from core.storage import delete_folder, listing
from ontology_admin.formats import ReadOptions, read_ontology
from ontology_admin.formats.labels import display_label
from ontology_admin.formats.records import OntologyDocument
from ontology_admin.formats.summary import summarise
from ontology_admin.models import Concept, Ontology, Revision, SourceFile
from ontology_admin.signals import ontology_created
from ontology_admin.store import ROW_FIELDS, concept_row

CHUNK_ROWS = 25_000
DOOMED = "being-deleted"  # an empty file in the ontology's folder


def free_slug(name: str) -> str:
    base = slugify(name)[:50].strip("-_") or "ontology"
    taken = set(Ontology.objects.filter(slug__startswith=base).values_list("slug", flat=True))
    candidates = (base if number == 1 else f"{base}-{number}" for number in range(1, len(taken) + 2))
    return next(slug for slug in candidates if slug not in taken)


def create_ontology(
    slug: str,
    files: Sequence[File[bytes]],
    *,
    name: str = "",
    options: ReadOptions | None = None,
    user: Account | None = None,
    queue: bool = True,
) -> Job:
    """Keep the files and return the job that reads them. With no files the ontology starts empty."""
    ontology = Ontology(slug=slug, name=name, read_options=asdict(options or ReadOptions()))
    try:
        Ontology._meta.get_field("slug").clean(slug, ontology)
    except ValidationError:
        raise InputError("A slug has up to 60 letters, digits, hyphens and underscores.") from None
    sources = [SourceFile(ontology=ontology, name=file.name or "file") for file in files]
    title = f"Import {', '.join(source.name for source in sources) or name or slug}"
    make_job = start_job if queue else create_job
    try:
        for source, file in zip(sources, files, strict=True):
            source.file.save("source", file, save=False)
        with transaction.atomic():  # so that no crash leaves the slug taken and no job to fill it
            ontology.save()
            SourceFile.objects.bulk_create(sources)
            arguments = {"ontology_id": ontology.pk}
            return make_job(import_ontology, title, arguments, user=user, ontology_id=ontology.pk)
    except BaseException as error:
        delete_folder(str(ontology.uid))
        if isinstance(error, IntegrityError):
            raise InputError(f"An ontology with the slug “{slug}” exists already.") from None
        raise


def change_details(ontology: Ontology, **details: Any) -> None:
    """Writes only these columns, so that a revision committed meanwhile is not overwritten."""
    low, high = (details.get(end, getattr(ontology, end)) for end in ("rating_low", "rating_high"))
    if not -1e9 <= low < high <= 1e9:
        raise InputError("The lowest rating must be a number below the highest.")
    Ontology.objects.filter(pk=ontology.pk).update(**details)
    ontology.refresh_from_db()


def delete_ontology(ontology: Ontology) -> None:
    """Delete it with all its people, events and files."""
    with suppress(OSError):  # a full disk must not stop a deletion
        default_storage.save(f"{ontology.uid}/{DOOMED}", ContentFile(b""))
    with transaction.atomic():
        if ontology.revision:
            detail = f"Deleted the ontology “{ontology.name}” with its people, events and history."
            audit.record(audit.Action.DELETION, detail, user=audit.actor(), ontology=ontology)
        ontology.delete()
    delete_folder(str(ontology.uid))


def finish_deletions() -> None:
    """Delete the files of ontologies whose deletion was interrupted once their rows had gone."""
    doomed = {folder for folder in listing("").folders if default_storage.exists(f"{folder}/{DOOMED}")}
    for folder in doomed.difference(map(str, Ontology.objects.values_list("uid", flat=True))):
        delete_folder(folder)


def source_contents(sources: Sequence[SourceFile]) -> list[tuple[str, bytes]]:
    contents = []
    for source in sources:
        with source.file.open("rb") as file:
            contents.append((source.name, file.read()))
    return contents


def _discard(ontology_id: int) -> None:
    for ontology in Ontology.objects.filter(pk=ontology_id, revision=0):
        delete_folder(str(ontology.uid))  # while the row can still lead a second try to it
        delete_ontology(ontology)


@job_kind(clean_up=_discard)
def import_ontology(run: JobRun, ontology_id: int) -> dict[str, Any]:
    ontology = Ontology.objects.get(pk=ontology_id)
    if ontology.revision == 0:
        run.progress(0.05, "Reading")
        files = source_contents(list(ontology.sources.all()))
        options = ReadOptions(**ontology.read_options)
        document = read_ontology(files, options) if files else OntologyDocument({}, "no file")
        ontology.name = (ontology.name or document.title or _name_for(ontology.slug, document))[:200]
        ontology.language, ontology.namespace = document.language[:35], document.namespace
        ontology.report = import_report(document)
        _store_concepts(run, ontology, document)
        _publish(run, ontology, f"Imported {', '.join(name for name, _ in files)}" if files else "Created")
    return {"ontology": ontology.slug, **ontology.report}


def _name_for(slug: str, document: OntologyDocument) -> str:
    """A file called concepts.csv is better named after its root."""
    if slug.rstrip("-0123456789") not in ("concepts", "hierarchy", "ontology", "taxonomy"):
        return slug
    roots = [record for record in document.concepts.values() if not record.parents and not record.deprecated]
    return display_label(roots[0], document.language, document.language) if len(roots) == 1 else slug


def import_report(document: OntologyDocument) -> dict[str, Any]:
    return {
        "format": document.format,
        "counts": summarise(document.concepts.values()),
        "warnings": document.warnings,
        "missing_imports": document.missing_imports,
    }


def _store_concepts(run: JobRun, ontology: Ontology, document: OntologyDocument) -> None:
    ontology.concepts.all().delete()  # those of an attempt that was interrupted
    records = list(document.concepts.values())
    for start in range(0, len(records), CHUNK_ROWS):
        run.progress(0.5 + 0.5 * start / len(records), "Storing concepts")
        chunk = enumerate(records[start : start + CHUNK_ROWS], start)
        rows = [concept_row(ontology, key, record, revision=1) for key, record in chunk]
        with transaction.atomic():
            run.require_claim()
            insert_rows(Concept, ROW_FIELDS, rows)


@transaction.atomic
def _publish(run: JobRun, ontology: Ontology, message: str) -> None:
    if run.should_stop():
        raise JobStopped
    ontology.revision = ontology.structure_version = 1
    ontology.save()
    Revision.objects.create(ontology=ontology, number=1, author=run.job.user, message=message)
    if run.job.user:
        with audit.acting_as(lambda: run.job.user):
            Grant.objects.create(user=run.job.user, ontology=ontology, role=Role.ADMIN)
    ontology_created.send(Ontology, ontology=ontology)
