"""The one navigation that every page shows."""

from functools import partial
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from core.access import Ability
from ontology_admin.access import ontologies_of


class Section(NamedTuple):
    title: str
    icon: str
    view: str
    needs: Ability
    purpose: str = ""


SECTIONS = [
    Section("Overview", "home", "overview", Ability.ENTER),
    Section("Explore", "explore", "explore:explore", Ability.VIEW,
            "See a person's or a cohort's interest on the hierarchy, ask why, and try other settings."),
    Section("People", "people", "people:people", Ability.SEE_PEOPLE,
            "Compare everyone in one heatmap, form cohorts, and follow a person over time."),
    Section("Contexts", "sliders", "contexts:contexts", Ability.VIEW,
            "Choose which part of the hierarchy counts, and how much each action weighs."),
    Section("Ontology", "tree", "editor:editor", Ability.VIEW,
            "Edit concepts and see who is affected. Check quality, reason, undo and export."),
    Section("Library", "book", "library:library", Ability.VIEW,
            "Collect papers or products, let them classify themselves, and recommend them."),
    Section("Lab", "flask", "lab:lab", Ability.SEE_PEOPLE,
            "Measure which model and parameters predict these people, and collect ratings."),
    Section("Data", "table", "imports:data", Ability.IMPORT,
            "Bring in feedback, items and people, or undo an import."),
    Section("Manage", "shield", "exports:exports", Ability.MANAGE,
            "Export data, answer a person's request to see or erase theirs, and give roles."),
]  # fmt: skip
# Pages that belong to another section than their namespace says, by view name or by namespace.
BELONGS_TO = {
    "people:distances": "explore",
    "curation": "editor",
    "impact": "editor",
    "questionnaires": "lab",
    "trials": "lab",
    "classifier": "library",
    "recommending": "library",
    "participants": "library",
    "coldstart": "library",
    "settings": "exports",
    "privacy": "exports",
    "auditing": "exports",
}


def navigation(request: HttpRequest) -> dict[str, Any]:
    """Gives templates `navigation`, and `may`, as in `{% if may.edit %}`."""
    if not hasattr(request, "ontology") or not hasattr(request, "abilities"):
        return {}
    return {
        "navigation": {"sections": partial(_sections, request), "ontologies": ontologies_of(request.user)},
        "may": {ability.name.lower(): True for ability in request.abilities},
    }


def _sections(request: Any) -> list[dict[str, Any]]:
    match = request.resolver_match
    current = BELONGS_TO.get(match.view_name) or BELONGS_TO.get(match.namespace, match.namespace)
    sections = []
    for section in SECTIONS:
        if section.needs in request.abilities:
            url = reverse(section.view, args=[request.ontology.slug])
            is_current = section.view.rpartition(":")[0] == current
            sections.append({**section._asdict(), "url": url, "is_current": is_current})
    return sections
