from django.urls import path

from ontology_admin.api import ConceptSearchAPI, OntologiesAPI, OntologyAPI

api = [
    path("ontologies/", OntologiesAPI.as_view(), name="ontologies"),
    path("ontologies/<slug:slug>/", OntologyAPI.as_view(), name="ontology"),
    path("ontologies/<slug:slug>/concepts/", ConceptSearchAPI.as_view(), name="concepts"),
]
