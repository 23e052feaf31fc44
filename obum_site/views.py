from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.access import Ability, may_create_ontologies
from ontology_admin.access import ontologies_of, ontology_page


def home(request: HttpRequest) -> HttpResponse:
    context = {"ontologies": ontologies_of(request.user), "may_create": may_create_ontologies(request.user)}
    return render(request, "site/home.html", context)


def new_ontology(request): ...


@ontology_page(Ability.ENTER)
def overview(request, ontology):
    return render(request, "base.html")
