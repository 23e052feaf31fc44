"""The pages that span all apps: the home page, and each ontology's overview."""

from pathlib import PurePath

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.access import Ability, may_create_ontologies
from core.errors import InputError
from core.jobs import cancel_job, send_job
from ontology_admin.access import OntologyRequest, ontologies_of, ontology_page
from ontology_admin.creating import create_ontology, free_slug
from ontology_admin.formats import ReadOptions
from ontology_admin.formats.summary import SUMMARY_TITLES
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.imports.staging import stage_upload
from propagation.models import Item, Person
from propagation.profiles.counting import event_count
from propagation.profiles.roster import roster_of
from propagation.reading.guessing import table_kind


def home(request: HttpRequest) -> HttpResponse:
    context = {"ontologies": ontologies_of(request.user), "may_create": may_create_ontologies(request.user)}
    return render(request, "site/home.html", context)


@require_POST
def new_ontology(request: HttpRequest) -> HttpResponse:
    """Takes dropped files. Tables of items, people and feedback among them wait on the Data page."""
    if not may_create_ontologies(request.user):
        raise PermissionDenied("Your role does not let you add ontologies.")
    files = request.FILES.getlist("file")
    tables = [file for file in files if _is_data_table(file)]
    sources = [file for file in files if file not in tables]
    if tables and not sources:
        raise InputError(
            f"{tables[0].name} holds items, people or feedback, which need an ontology. "
            "Drop it together with one, or open an ontology and drop it on its Data page."
        )
    name = request.POST.get("name", "").replace("\0", "").strip()[:200]
    slug = free_slug(name or (PurePath(sources[0].name or "").name.partition(".")[0] if sources else ""))
    options = ReadOptions(part_of="part_of" in request.POST, instances="no_instances" not in request.POST)
    job = create_ontology(slug, sources, name=name, options=options, user=request.user, queue=False)
    try:
        for table in tables:
            stage_upload(Ontology.objects.get(slug=slug), table, request.user)
    except BaseException:
        cancel_job(job)
        raise
    send_job(job)
    next_page = "imports:data" if tables else "overview" if sources else "editor:editor"
    return JsonResponse({"job": job.pk, "next": reverse(next_page, args=[slug])}, status=202)


def _is_data_table(file: UploadedFile) -> bool:
    kind = table_kind(file.name or "", file.read())
    file.seek(0)
    return kind is not None


@require_safe
@ontology_page(Ability.ENTER)
def overview(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    if Ability.VIEW not in request.abilities:
        own = Person.objects.published(ontology.pk).filter(account_id=request.user.pk or 0)
        return render(request, "site/participant.html", {"own": own})
    structure = snapshot_of(ontology).structure
    counts = ontology.report["counts"]
    context = {
        "concepts": int((~structure.removed & ~structure.deprecated).sum()),
        "people": len(roster_of(ontology)),
        "events": event_count(ontology),
        "items": Item.objects.published(ontology.pk).count(),
        "imported": [(title, counts[name]) for name, title in SUMMARY_TITLES.items() if counts.get(name)],
    }
    return render(request, "site/overview.html", context)
