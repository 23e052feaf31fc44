"""The one navigation that every page shows."""

from functools import partial
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse

from core.access import Ability
from ontology_admin.access import ontologies_of


class Section(NamedTuple):
    title: str
    icon: str
    view: str
    needs: Ability


SECTIONS = [
    Section("Overview", "home", "overview", Ability.ENTER),
    Section("Explore", "explore", "explore:explore", Ability.VIEW),
    Section("People", "people", "people:people", Ability.SEE_PEOPLE),
    Section("Contexts", "sliders", "contexts:contexts", Ability.VIEW),
    Section("Ontology", "tree", "editor:editor", Ability.VIEW),
    Section("Lab", "flask", "lab:lab", Ability.SEE_PEOPLE),
    Section("Data", "table", "imports:data", Ability.IMPORT),
]


def navigation(request: HttpRequest) -> dict[str, Any]:
    """Gives templates `navigation`, and `may`, as in `{% if may.edit %}`."""
    if not hasattr(request, "ontology") or not hasattr(request, "abilities"):
        return {}
    return {
        "navigation": {"sections": partial(_sections, request), "ontologies": ontologies_of(request.user)},
        "may": {ability.name.lower(): True for ability in request.abilities},
    }


def _sections(request: Any) -> list[dict[str, Any]]:
    sections = []
    for section in SECTIONS:
        if section.needs in request.abilities:
            try:
                url = reverse(section.view, args=[request.ontology.slug])
            except NoReverseMatch:
                continue
            is_current = section.view.rpartition(":")[0] == request.resolver_match.namespace
            sections.append({**section._asdict(), "url": url, "is_current": is_current})
    return sections
