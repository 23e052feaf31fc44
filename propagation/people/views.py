"""The pages. Their scripts fetch the numbers from the API."""

from typing import Any, cast

from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from core.access import Ability
from core.errors import InputError
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.models import Person
from propagation.people.cohorts import list_cohorts
from propagation.people.distances import MOST_CONCEPTS, USUAL_CONCEPTS
from propagation.people.events import EFFECTS
from propagation.people.interests import MOST_LINES
from propagation.people.measures import MEASURES
from propagation.profiles.queries import PARAMETER_HELP, subject_of
from propagation.profiles.roster import MOST_VALUES_PER_ATTRIBUTE, SMALLEST_ANONYMOUS_COHORT


def _page(request: OntologyRequest, name: str, **values: Any) -> HttpResponse:
    contexts = request.ontology.contexts.values_list("name", flat=True)
    shared = {"slug": request.ontology.slug, "tab": name, "contexts": contexts}
    return render(request, f"people/{name}.html", shared | values)


@ontology_page(Ability.SEE_PEOPLE)
def heatmap(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    measures = {name: title for name, (title, _) in MEASURES.items()}
    return _page(request, "heatmap", cohorts=list_cohorts(ontology), measures=measures)


@ontology_page(Ability.SEE_PEOPLE)
def directory(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    return _page(request, "directory")


@ontology_page(Ability.SEE_PEOPLE)
def cohorts(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    limits = {"most_values": MOST_VALUES_PER_ATTRIBUTE, "smallest": SMALLEST_ANONYMOUS_COHORT}
    return _page(request, "cohorts", cohorts=list_cohorts(ontology), **limits)


@ontology_page(Ability.ENTER)
def person(request: OntologyRequest, ontology: Ontology) -> HttpResponseBase:
    """Without `person`, the page of whoever is signed in."""
    if not (ident := request.GET.get("person")):
        own = Person.objects.published(ontology.pk).filter(account_id=request.user.pk or 0).first()
        if own:
            return redirect(reverse("people:person", args=[ontology.slug], query={"person": own.ident}))
        if Ability.SEE_PEOPLE in request.abilities:
            return redirect("people:directory", ontology.slug)
        raise InputError("Your account is not linked to a person here. An administrator can link it.")
    shown = cast(Person, subject_of(ontology, {"person": ident}, request.user, request.abilities))
    facts = {"effects": EFFECTS, "zone": settings.TIME_ZONE, "mostLines": MOST_LINES}
    return _page(request, "person", person=shown, attributes=shown.attributes.items(), facts=facts)


@ontology_page(Ability.VIEW)
def distances(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    sizes = [USUAL_CONCEPTS // 2, USUAL_CONCEPTS, 2 * USUAL_CONCEPTS, MOST_CONCEPTS]
    return _page(request, "distances", sizes=sizes, usual_size=USUAL_CONCEPTS, c_help=PARAMETER_HELP["c"])
