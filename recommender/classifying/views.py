"""The curator's page. Its script fills it from the API."""

from django.http import HttpResponse
from django.shortcuts import render

from core.access import Ability
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from recommender.classifier import METHODS
from recommender.classifying.training import readable_items


@ontology_page(Ability.VIEW)
def classifier(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    context = {"methods": METHODS, "has_items": readable_items(ontology.pk).exists()}
    return render(request, "classifier/classifier.html", context)
