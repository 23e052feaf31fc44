"""The export, reasoner and release pages. Their scripts change things through the API."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.access import Ability
from core.errors import InputError
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.curation import reasoning
from ontology_admin.curation.releases.comparing import CATEGORIES
from ontology_admin.curation.releases.pending import Release, comparing_jobs, pending_releases
from ontology_admin.curation.sources import sources_at
from ontology_admin.formats import EXPORT_FORMATS
from ontology_admin.formats.reasoner import MEGABYTES, SECONDS
from ontology_admin.models import Ontology

PAGE_ROWS = 50

_PURPOSES = {
    "turtle": "OWL and RDF that people can read and compare",
    "rdfxml": "What Protégé and most OWL tools open",
    "ntriples": "One statement a line, for triple stores",
    "jsonld": "RDF for web applications",
    "skos": "A thesaurus, for VocBench or Skosmos",
    "obo": "For the tools of the OBO Foundry",
    "csv": "A row for each link",
    "xlsx": "The same table, as a workbook",
}
# The export format that is closest to each source format. Any other source is RDF.
_OWN_FORMATS = {
    "RDF/XML": "rdfxml",
    "OWL/XML": "rdfxml",
    "N-Triples": "ntriples",
    "JSON-LD": "jsonld",
    "OBO": "obo",
    "OBO Graphs JSON": "obo",
    "Table": "csv",
    "List of paths": "csv",
}


def paged(request: HttpRequest, rows: Sequence[Any]) -> Page[Any]:
    return Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))


@ontology_page(Ability.VIEW)
def export(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    chosen = request.GET.get("as")
    context = {
        "formats": [(name, title, _PURPOSES[name]) for name, title in EXPORT_FORMATS.items()],
        "chosen": chosen
        if chosen in EXPORT_FORMATS
        else _OWN_FORMATS.get(ontology.report["format"], "turtle"),
        "revision": request.GET.get("revision") or ontology.revision,
    }
    return render(request, "curation/export.html", context)


@ontology_page(Ability.VIEW)
def reasoner(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    status = reasoning.reasoning_status(ontology)
    context = {
        "status": status,
        "page": paged(request, status["links"]),
        "job": reasoning.last_job(ontology),
        "has_logic": reasoning.has_logic(ontology),
        "limits": [
            ("seconds", "Seconds", SECONDS, 1, reasoning.MOST_SECONDS),
            ("megabytes", "Memory (MB)", MEGABYTES, 64, reasoning.MOST_MEGABYTES),
        ],
    }
    return render(request, "curation/reasoner.html", context)


@ontology_page(Ability.EDIT)
def release(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    context = {
        "sources": sources_at(ontology, ontology.revision),
        "pending": pending_releases(ontology),
    }
    return render(request, "curation/release.html", context)


@ontology_page(Ability.EDIT)
def review(request: OntologyRequest, ontology: Ontology, release: int) -> HttpResponse:
    job = comparing_jobs(ontology).filter(pk=release).first()
    if job is None or job.result.get("pending") is False:
        return redirect("curation:release", ontology.slug)
    if not job.result:
        return render(request, "curation/comparing.html", {"job": job})
    pending = Release(ontology, job)
    try:
        details = pending.review(pending.merge({}))
    except InputError as error:
        return render(request, "curation/comparing.html", {"job": job, "problem": error})
    counts = details["counts"]
    shown = request.GET.get("show", "")
    shown = shown if shown in counts else next((name for name in counts if counts[name]), "added")
    context = {
        **details,
        "categories": [(name, title, counts[name]) for name, title in CATEGORIES.items()],
        "changes_nothing": not any(counts.values()),
        "shown": shown,
        "page": paged(request, pending.comparison.changes[shown]),
    }
    return render(request, "curation/review.html", context)
