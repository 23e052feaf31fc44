"""Every address. A feature's urls.py lists `pages` (below /o/SLUG/) and `api` (below ontologies/SLUG/).

It may also list `public` pages, which need no account and lie at the root.
"""

from importlib import import_module

from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

import core.urls
import ontology_admin.urls
from obum_site import settings_page, views

# The name of each feature is the namespace of its pages.
FEATURES = {
    "editor": "ontology_admin.editor.urls",
    "curation": "ontology_admin.curation.urls",
    "contexts": "propagation.contexts.urls",
    "explore": "propagation.explore.urls",
    "impact": "propagation.impact.urls",
    "imports": "propagation.imports.urls",
    "people": "propagation.people.urls",
    "library": "recommender.library.urls",
    "classifier": "recommender.classifying.urls",
    "recommending": "recommender.recommending.urls",
    "participants": "recommender.participants.urls",
    "coldstart": "recommender.coldstart.urls",
    "trials": "studies.trials.urls",
    "lab": "studies.urls",
    "questionnaires": "studies.questionnaires.urls",
    "exports": "obum_site.exports.urls",
    "privacy": "obum_site.privacy.urls",
    "auditing": "obum_site.auditing.urls",
}
_features = {name: import_module(module) for name, module in FEATURES.items()}

api: list[URLPattern | URLResolver] = [
    path("", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="reference"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    *core.urls.api,
    *ontology_admin.urls.api,
    *[path("ontologies/<slug:slug>/", include(feature.api)) for feature in _features.values()],
]

handler500 = "core.health.views.server_error"

urlpatterns = [
    path("api/v1/", include((api, "api"))),
    path("", views.home, name="home"),
    path("new/", views.new_ontology, name="new_ontology"),
    path("o/<slug:slug>/", views.overview, name="overview"),
    path("o/<slug:slug>/settings/", settings_page.settings, name="settings"),
    path(
        "o/<slug:slug>/settings/roles/<int:grant_id>/revoke/", settings_page.revoke_role, name="revoke_role"
    ),
    path("o/<slug:slug>/settings/delete/", settings_page.delete, name="delete_ontology"),
    *[path("o/<slug:slug>/", include((feature.pages, name))) for name, feature in _features.items()],
    *[*getattr(feature, "public", []) for feature in _features.values()],
    *core.urls.pages,
    path("admin/", admin.site.urls),
]
