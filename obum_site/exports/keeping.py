"""How long exports are kept, and deleting them sooner."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.jobs import cancel_job
from core.models import Job
from core.storage import listing
from obum_site.exports.folders import delete_export_folder, exports_folder, scratch_folder
from obum_site.models import Export
from ontology_admin.models import Ontology


def exports_of(ontology: Ontology) -> QuerySet[Export]:
    """Newest first, without those that have expired."""
    return ontology.exports.filter(expires__gt=timezone.now()).select_related("job", "user")


def delete_exports(ontology: Ontology) -> int:
    """Delete every export, and stop those under way. Returns how many there were.

    For an erasure, call it within or after the transaction that raises the feedback's epoch.
    """
    count = delete(ontology.exports.all())
    transaction.on_commit(lambda: delete_export_folder(exports_folder(ontology.uid)))
    return count


def delete(exports: QuerySet[Export]) -> int:
    """A job that finds its export gone deletes what it has written."""
    for job in Job.objects.filter(pk__in=exports.values("job"), state__in=Job.UNFINISHED):
        cancel_job(job)
    return exports.delete()[0]


def delete_expired() -> None:
    """Also deletes what a killed worker left behind."""
    expired = Export.objects.filter(expires__lte=timezone.now())
    if expired.exists():
        delete(expired)
    found = {path.relative_to(scratch_folder()).as_posix() for path in scratch_folder().glob("*/exports/*")}
    for uid in Ontology.objects.values_list("uid", flat=True):
        parent = exports_folder(uid)
        found.update(f"{parent}/{name}" for name in listing(parent).folders)
    for folder in found.difference(Export.objects.values_list("folder", flat=True)):
        delete_export_folder(folder)
