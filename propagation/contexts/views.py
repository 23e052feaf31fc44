"""The list of contexts and the page of one. Both change things only through the API."""

from typing import Any

from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from core.access import Ability
from core.errors import InputError
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.contexts.api import describe_context
from propagation.engine import AS_PUBLISHED, CHOICES, DEFAULT_WEIGHTS, RANGES, SPECIFICITY_LIMIT, Parameters
from propagation.models import Context
from propagation.models.contexts import DEFAULT_CONTEXT
from propagation.population.inputs import data_inputs
from propagation.population.report import STATES, state_of
from propagation.population.scheduling import has_people
from propagation.profiles.queries import CHOICE_TITLES, PARAMETER_HELP
from propagation.profiles.roster import SMALLEST_ANONYMOUS_COHORT
from propagation.profiles.setup import scope_of

SURFACE_SHOWN = 5
_TITLES = {"k": "k", "c": "c", "max_p": "maxP", "sigma": "sigma"}
_PLACEHOLDERS = {"c": "automatic", "max_p": "unlimited"}
# The parameters that only one model reads.
_MODEL_OF = {
    **dict.fromkeys(("k", "c", "max_p", "sigma", "direction", "combine", "sensing"), "anisotropic"),
    "inference": "decay",
}


@ontology_page(Ability.VIEW)
def contexts(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    data, people = data_inputs(ontology), has_people(ontology)
    listed = ontology.contexts.select_related("population__job").defer("population__summary")
    listed = listed.annotate(fit_file=F("calibration__file"))
    return render(request, "contexts/contexts.html", {"cards": [_card(one, data, people) for one in listed]})


@ontology_page(Ability.VIEW)
def context(request: OntologyRequest, ontology: Ontology, context_id: int) -> HttpResponse:
    described = describe_context(get_object_or_404(ontology.contexts, pk=context_id))
    page_data = {
        "context": described,
        "actions": [action for action in ontology.feedback.actions if action],
        "default_weights": DEFAULT_WEIGHTS,
        "presets": {"defaults": Parameters().as_dict(), "published": Parameters(**AS_PUBLISHED).as_dict()},
        "specificity_limit": SPECIFICITY_LIMIT,
        "smallest_cohort": SMALLEST_ANONYMOUS_COHORT,
    }
    values = {
        "context": described,
        "is_default": described["name"] == DEFAULT_CONTEXT,
        "fields": [_field(name) for name in PARAMETER_HELP],
        "page_data": page_data,
    }
    return render(request, "contexts/context.html", values)


def _card(context: Context, data: str, people: bool) -> dict[str, Any]:
    snapshot, card = snapshot_of(context.ontology), describe_context(context)
    labels = [snapshot.labels[snapshot.index[concept]] for concept in card["surface"]]
    try:
        card["relevant"] = int(scope_of(snapshot, context.surface).relevant.sum())
    except InputError as error:  # an edit has made surface concepts equivalent
        card["problem"] = str(error)
    defaults, state = Parameters().as_dict(), state_of(context, data, people)
    return {
        **card,
        "labels": labels[:SURFACE_SHOWN],
        "more": len(labels[SURFACE_SHOWN:]),
        "tuned": [
            f"{_TITLES.get(name, name)} {value if isinstance(value, str) else f'{value:.4g}'}"
            for name, value in card["parameters"].items()
            if name != "model" and value != defaults[name]
        ],
        "unweighted": [
            name for name in context.ontology.feedback.actions if name and name not in card["weights"]
        ],
        "state": state,
        "state_text": STATES[state],
    }


def _field(name: str) -> dict[str, Any]:
    low, high = RANGES.get(name, (None, None))
    return {
        "name": name,
        "title": _TITLES.get(name, name.capitalize()),
        "help": PARAMETER_HELP[name],
        "model": _MODEL_OF.get(name, ""),
        "choices": {
            one: CHOICE_TITLES.get(name, {}).get(one, one.capitalize()) for one in CHOICES.get(name, ())
        },
        "low": low,
        "high": None if high == float("inf") else high,
        "placeholder": _PLACEHOLDERS.get(name, ""),
    }
