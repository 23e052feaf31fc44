from datetime import datetime
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from core.access import Ability
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.engine import AS_PUBLISHED, DEFAULT_WEIGHTS, RANGES, Parameters
from propagation.profiles.queries import PARAMETER_HELP, parameter_choices
from propagation.profiles.roster import EVERYONE, SMALLEST_ANONYMOUS_COHORT, roster_of


@ontology_page(Ability.VIEW)
def explore(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    contexts = list(ontology.contexts.values("id", "name"))
    state = ontology.feedback
    data = {
        "contexts": contexts,
        "first_subject": _first_subject(request, ontology),
        "may_see_people": Ability.SEE_PEOPLE in request.abilities,
        "days": [_day(moment) for moment in (state.oldest_event, state.newest_event) if moment is not None],
        "as_published": Parameters(**AS_PUBLISHED).as_dict() | {"max_p": ""},
        "default_weights": DEFAULT_WEIGHTS,
    }
    page = {"data": data, "help": PARAMETER_HELP, "choices": parameter_choices(), "ranges": RANGES}
    return render(request, "explore/explore.html", page)


def _first_subject(request: OntologyRequest, ontology: Ontology) -> dict[str, Any]:
    """Who is shown when the address names nobody."""
    roster = roster_of(ontology)
    if len(roster) and Ability.SEE_PEOPLE in request.abilities:
        return {"person": roster.ids[0]}
    return {"cohort": EVERYONE} if len(roster) >= SMALLEST_ANONYMOUS_COHORT else {"person": ""}


def _day(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.get_current_timezone()).date().isoformat()
