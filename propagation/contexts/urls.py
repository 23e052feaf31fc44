from django.urls import URLPattern, path

from propagation.contexts.api import ContextAPI, ContextsAPI, PreviewAPI

pages: list[URLPattern] = []
api = [
    path("contexts/", ContextsAPI.as_view(), name="contexts"),
    path("contexts/preview/", PreviewAPI.as_view(), name="context_preview"),
    path("contexts/<int:context_id>/", ContextAPI.as_view(), name="context"),
]
