"""What has been imported, for pages, API and commands."""

from django.db.models import QuerySet
from django.http import FileResponse, Http404

from ontology_admin.models import Ontology
from propagation.engine import DEFAULT_WEIGHTS
from propagation.imports.descriptions import CORRECTED, MACHINE
from propagation.models import Batch, Context, FeedbackState


def imports_of(ontology: Ontology) -> QuerySet[Batch]:
    """Files and API calls, newest first."""
    listed = ontology.batches.exclude(state=Batch.State.DISCARDED).exclude(name="", kind="")
    listed = listed.exclude(kind__in=(MACHINE, CORRECTED))
    return listed.select_related("user", "job").order_by("-pk")


def unweighted_actions(ontology: Ontology) -> list[tuple[Context, list[str]]]:
    """For each context, the stored actions that have no effect in it for lack of a weight."""
    unknown = [
        name for name in FeedbackState.objects.get(pk=ontology.pk).actions if name not in DEFAULT_WEIGHTS
    ]
    lacking = (
        (context, [name for name in unknown if name not in context.weights])
        for context in ontology.contexts.all()
    )
    return [(context, names) for context, names in lacking if names]


def rejected_rows_download(batch: Batch) -> FileResponse:
    if not batch.rejected_rows:
        raise Http404("This import has no rejected rows.")
    name = f"{batch.name.partition('.')[0]}-rejected.csv"
    return FileResponse(
        batch.rejected_rows.open("rb"),
        as_attachment=True,
        filename=name,
        content_type="text/csv; charset=utf-8",
    )
