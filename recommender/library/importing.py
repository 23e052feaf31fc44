"""Importing many documents and bibliographies, as one job and one import that can be undone."""

from collections.abc import Sequence
from typing import Any

from django.core.files import File

from core.access import Account
from core.jobs import JobRun, job_kind
from core.models import Job
from core.tables import BadRow
from ontology_admin.models import Ontology
from propagation.models import Batch
from recommender.documents import Unreadable, read_documents
from recommender.library import uploads
from recommender.library.intake import DocumentWriter, Intake
from recommender.library.topics import topic_key

LISTED = 200  # of the repeats and of the unreadable files, in a report


def start_documents(
    ontology: Ontology,
    files: Sequence[File[bytes]],
    *,
    concept: int | str | None = None,
    user: Account | None = None,
    queue: bool = True,
) -> Job:
    """`concept` tags every new item. Without it, tagging is left to the classifier."""
    key = topic_key(ontology, concept)
    # Bibliographies go first, as they know titles and authors better than the documents do.
    ordered = sorted(files, key=lambda file: ".bib" not in (file.name or "").lower())
    return uploads.start_on_files(import_documents, "items", ontology, ordered, user, queue, concept=key)


@job_kind(clean_up=uploads.tidy_up)
def import_documents(
    run: JobRun, batch_id: int, folder: str, names: list[str], concept: int | None
) -> dict[str, Any]:
    batch = Batch.objects.select_related("ontology").get(pk=batch_id)
    if batch.state == Batch.State.IMPORTING:  # an earlier attempt may have published it
        intake = Intake(batch.ontology, concept, completing=True)
        added, repeats, unreadable = _read(run, intake, folder, names)
        if unreadable:
            uploads.keep_unused(batch, ["file", "reason"], unreadable)
        batch.report = {
            "library": {
                "import": batch.pk,
                "added": added,
                "repeats": len(repeats),
                "completed": sum(repeat["completed"] for repeat in repeats),
                "unreadable": len(unreadable),
                "repeated_files": repeats[:LISTED],
                "unreadable_files": [{"file": name, "reason": why} for name, why in unreadable[:LISTED]],
            }
        }
        writer = DocumentWriter(batch, intake)
        writer.bad_rows = [BadRow(0, reason) for _, reason in unreadable]
        batch.duplicates = len(repeats)
        uploads.store(run, writer)
    uploads.tidy_up(batch_id, folder)
    return batch.report["library"]


def _read(
    run: JobRun, intake: Intake, folder: str, names: list[str]
) -> tuple[int, list[dict[str, Any]], list[Unreadable]]:
    added, repeats, unreadable = 0, [], []
    for number, (name, data) in enumerate(uploads.waiting_files(folder, names)):
        run.progress(uploads.READING_SHARE * number / len(names), f"Reading {name}")
        for count, found in enumerate(read_documents(name, data)):
            # How many documents a file holds is known only at its end.
            run.progress(uploads.READING_SHARE * (number + count / (count + 100)) / len(names))
            if isinstance(found, Unreadable):
                unreadable.append(found)
            elif (placed := intake.place(found)).repeat_by:
                repeats.append(
                    {
                        "file": found.source,
                        "item": placed.ident,
                        "by": placed.repeat_by,
                        "completed": placed.completed,
                    }
                )
            else:
                added += 1
    return added, repeats, unreadable
