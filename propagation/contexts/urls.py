from django.urls import path

from propagation.contexts import views
from propagation.contexts.api import ContextAPI, ContextsAPI, PreviewAPI
from propagation.population.api import PopulationAPI, TopInterestsAPI

pages = [
    path("contexts/", views.contexts, name="contexts"),
    path("contexts/<int:context_id>/", views.context, name="context"),
]
api = [
    path("contexts/", ContextsAPI.as_view(), name="contexts"),
    path("contexts/preview/", PreviewAPI.as_view(), name="context_preview"),
    path("contexts/<int:context_id>/", ContextAPI.as_view(), name="context"),
    path("contexts/<int:context_id>/population/", PopulationAPI.as_view(), name="population"),
    path("contexts/<int:context_id>/population/people/", TopInterestsAPI.as_view(), name="population_people"),
]
