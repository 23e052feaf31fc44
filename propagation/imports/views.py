"""The Data page."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from core.access import Ability
from core.errors import InputError
from ontology_admin.access import ontology_page
from ontology_admin.models import Ontology
from propagation.imports.choices import controls, corrected
from propagation.imports.jobs import start_import, start_undo
from propagation.imports.preview import preview
from propagation.imports.reports import imports_of, rejected_rows_download, unweighted_actions
from propagation.imports.staging import change_staged, discard, stage_upload, upload_content
from propagation.models import Batch, Item, Person
from propagation.profiles.counting import event_count
from propagation.reading import Interpretation

IMPORTS_PER_PAGE = 25


@ontology_page(Ability.IMPORT)
def data(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    imports = imports_of(ontology)
    open_files = imports.filter(version=None, state__in=[Batch.State.STAGED, Batch.State.IMPORTING])
    staged = sorted(
        open_files.filter(state=Batch.State.STAGED), key=lambda batch: (batch.kind == "feedback", batch.pk)
    )
    job_id = request.GET.get("job", "")
    working = ontology.jobs.filter(kind__startswith="propagation.imports.", finished=None)
    context = {
        "staged": staged,
        "failures": {batch.job.error for batch in staged if batch.job and batch.job.error},
        "jobs": working.order_by("pk"),
        "reported": imports.filter(job=int(job_id), version__isnull=False).reverse()
        if job_id.isdecimal()
        else [],
        "history": Paginator(imports.exclude(pk__in=open_files), IMPORTS_PER_PAGE).get_page(
            request.GET.get("page")
        ),
        "totals": {
            "events": event_count(ontology),
            "people": Person.objects.published(ontology.pk).count(),
            "items": Item.objects.published(ontology.pk).count(),
        },
        "unweighted": unweighted_actions(ontology),
    }
    return render(request, "imports/data.html", context)


@require_POST
@ontology_page(Ability.IMPORT)
def upload(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    """Stages each file that is a table. The page then reloads, and names the others."""
    staged = []
    for file in request.FILES.getlist("file"):
        try:
            staged.append(stage_upload(ontology, file, request.user).pk)
        except InputError as error:
            messages.error(request, str(error))
    return JsonResponse({"staged": staged})


def _staged(ontology: Ontology, batch_id: int) -> Batch:
    return get_object_or_404(ontology.batches, pk=batch_id, state=Batch.State.STAGED)


@require_http_methods(["GET", "POST"])
@ontology_page(Ability.IMPORT)
def preview_card(request: HttpRequest, ontology: Ontology, batch_id: int) -> HttpResponse:
    """One waiting file. A POST corrects its interpretation."""
    batch = _staged(ontology, batch_id)
    content = upload_content(batch)
    whole = bool(batch.job and batch.job.error)  # the cause may lie far down the file
    chosen = Interpretation.from_json(batch.interpretation)
    context: dict[str, Any] = {"batch": batch}
    found = None
    if request.method == "POST":
        try:
            correction = corrected(chosen, request.POST)
            found = preview(ontology, batch.name, content, correction, whole=whole)
            change_staged(batch, interpretation=correction.to_json(), kind=found["interpretation"]["kind"])
        except InputError as error:
            context["problem"] = str(error)
    try:
        found = found or preview(ontology, batch.name, content, chosen, whole=whole)
        context |= {"preview": found, "guess": found["interpretation"], **controls(found)}
    except InputError as error:
        context["problem"] = str(error)
    context["is_ready"] = bool(
        found and "problem" not in context and found.get("rejected", found["rows"]) < found["rows"]
    )
    return render(request, "imports/preview.html", context)


@require_POST
@ontology_page(Ability.IMPORT)
def confirm(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    chosen = [int(text) for text in request.POST.getlist("batch") if text.isdecimal() and len(text) < 18]
    batches = list(ontology.batches.filter(pk__in=chosen, state=Batch.State.STAGED))
    query = {"job": start_import(batches, request.user, keep_uploads=True).pk} if batches else None
    return redirect(reverse("imports:data", args=[ontology.slug], query=query))


@require_POST
@ontology_page(Ability.IMPORT)
def discard_upload(request: HttpRequest, ontology: Ontology, batch_id: int) -> HttpResponse:
    discard(_staged(ontology, batch_id))
    return redirect("imports:data", ontology.slug)


@require_POST
@ontology_page(Ability.IMPORT)
def undo(request: HttpRequest, ontology: Ontology, batch_id: int) -> HttpResponse:
    start_undo(get_object_or_404(imports_of(ontology), pk=batch_id), request.user)
    return redirect("imports:data", ontology.slug)


@ontology_page(Ability.IMPORT)
def rejected_rows(request: HttpRequest, ontology: Ontology, batch_id: int) -> HttpResponseBase:
    return rejected_rows_download(get_object_or_404(imports_of(ontology), pk=batch_id))
