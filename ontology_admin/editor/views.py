"""The editor and history pages. Their scripts read and change everything through the API."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from core.access import Ability
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.editor.labels import translations_of
from ontology_admin.models import Ontology

# Pages of other packages, which may not be installed.
_ADDRESSES = {
    "editor": "editor:editor",
    "history": "editor:history",
    "usage": "impact:usage",
    "export": "curation:export",
}


def _page_data(request: OntologyRequest, ontology: Ontology) -> dict[str, Any]:
    return {
        "revision": ontology.revision,
        "defaultLanguage": ontology.language,
        "mayEdit": Ability.EDIT in request.abilities,
        "user": request.user.get_username(),
        "addresses": {name: reverse(view, args=[ontology.slug]) for name, view in _ADDRESSES.items()},
    }


@ontology_page(Ability.VIEW)
def editor(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    data = {**_page_data(request, ontology), "languages": sorted(translations_of(ontology).languages)}
    return render(request, "editor/editor.html", {"data": data})


@ontology_page(Ability.VIEW)
def history(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    return render(request, "editor/history.html", {"data": _page_data(request, ontology)})
